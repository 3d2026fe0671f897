package config

import (
	"regexp"
	"slices"
	"strings"
)

// PluginKind is what a class does, in Connect's words.
type PluginKind string

// The kinds of plugin.
const (
	SourcePlugin          PluginKind = "source"
	TransformPlugin       PluginKind = "transformation"
	PredicatePlugin       PluginKind = "predicate"
	ConverterPlugin       PluginKind = "converter"
	HeaderConverterPlugin PluginKind = "header_converter"
)

// Plugin is a Java class that binwire stands in for.
type Plugin struct {
	Class   string
	Kind    PluginKind
	Options []Option
}

// Option describes an honoured property to a tool that builds a form from it.
type Option struct {
	Name string
	// Type is the name of one of Connect's ConfigDef types.
	Type string
	// Default is empty if there is none.
	Default  string
	Required bool
	// Values lists the accepted values, where there are few.
	Values []string
	About  string
}

// Plugins lists every class that a config may name, connectors first.
func Plugins() []Plugin {
	return slices.Concat(
		connectorPlugins(),
		converterPlugins(),
		transformPlugins(),
	)
}

// FindPlugin finds a class by its full name or, as in Connect, by its simple name with or without the name of its kind.
func FindPlugin(name string) (Plugin, bool) {
	for _, plugin := range Plugins() {
		simple := simpleName(plugin.Class)
		if name == plugin.Class || name == simple || name == kindSuffix.ReplaceAllString(simple, "$1") {
			return plugin, true
		}
	}
	return Plugin{}, false
}

var kindSuffix = regexp.MustCompile(`^(.+?)(Connector|HeaderConverter|Converter|Transformation|Predicate)$`)

// maxDescribedStages keeps a short list from asking for a huge form. The stages beyond it are validated all the same.
const maxDescribedStages = 200

// StageOptions describes the options of the transforms and predicates that a connector's properties list, under their full keys.
func StageOptions(properties map[string]string) []Option {
	classes := map[string]Plugin{}
	for _, plugin := range Plugins() {
		classes[plugin.Class] = plugin
	}
	var options []Option
	for _, list := range []string{"transforms", "predicates"} {
		aliases := strings.FieldsFunc(properties[list], func(r rune) bool { return r == ',' || r == ' ' })
		slices.Sort(aliases)
		aliases = slices.Compact(aliases)
		for _, alias := range aliases[:min(len(aliases), maxDescribedStages)] {
			prefix := list + "." + alias + "."
			options = append(options, Option{Name: prefix + "type", Type: "CLASS", Required: true, About: "the class"})
			for _, option := range classes[strings.TrimSpace(properties[prefix+"type"])].Options {
				option.Name = prefix + option.Name
				options = append(options, option)
			}
		}
	}
	return options
}

func connectorPlugins() []Plugin {
	options := connectorTable.options("")
	return []Plugin{{MariaDBConnector, SourcePlugin, options}, {MySQLConnector, SourcePlugin, options}}
}

// options describes the table's honoured properties that start with prefix, under their names without it.
func (t table[S]) options(prefix string) []Option {
	var options []Option
	for _, p := range t {
		for _, key := range p.keys {
			name, hasPrefix := strings.CutPrefix(key, prefix)
			if p.treatment == honoured && hasPrefix && !strings.Contains(name, "*") {
				options = append(options, Option{
					Name: name, Type: p.optionType(name), Default: p.fallback, Required: p.required, Values: p.parser.accepts, About: p.about,
				})
			}
		}
	}
	return options
}

var (
	numberKey = regexp.MustCompile(`\.(ms|port|server\.id|factor|partitions|size|bytes)$|Timeout$`)
	number    = regexp.MustCompile(`^-?\d+$`)
)

func (p property[S]) optionType(key string) string {
	switch {
	case len(p.parser.accepts) == 2 && slices.Contains(p.parser.accepts, "true") && slices.Contains(p.parser.accepts, "false"):
		return "BOOLEAN"
	case number.MatchString(p.fallback), numberKey.MatchString(key):
		return "LONG"
	case isSecretKey(key):
		return "PASSWORD"
	case strings.HasSuffix(key, ".list"):
		return "LIST"
	}
	return "STRING"
}
