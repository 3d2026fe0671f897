package config

import (
	"errors"
	"slices"
	"strings"
)

const connectPackage = "org.apache.kafka.connect.transforms."

// A pluginClass is the Java class of a transform or predicate, with its options.
type pluginClass struct {
	name    string
	onKey   bool
	options func() []Option
	parse   func(given map[string]string) (options any, found *findings)
}

func transformClasses() []pluginClass {
	return slices.Concat(debeziumTransforms(), fieldTransforms(), recordTransforms(), eventTransforms())
}

// class describes a class whose rows, named without any prefix, fill options of type S.
// complete, which may be nil, checks them together once each is right.
func class[S any](name string, rows table[S], complete func(*S, *findings)) []pluginClass {
	return []pluginClass{{
		name:    name,
		options: func() []Option { return rows.options("") },
		parse: func(given map[string]string) (any, *findings) {
			options := new(S)
			found := rows.parse(given, options)
			if complete != nil && len(found.problems) == 0 {
				complete(options, found)
			}
			return options, found
		},
	}}
}

// sidedClass is class for one that has a $Key and a $Value form.
func sidedClass[S any](name string, rows table[S], complete func(*S, *findings)) []pluginClass {
	forms := append(class(name+"$Key", rows, complete), class(name+"$Value", rows, complete)...)
	forms[0].onKey = true
	return forms
}

func findClass(classes []pluginClass, name string) (pluginClass, error) {
	if name == "" {
		return pluginClass{}, errors.New("its class is required; docs/transforms.md lists the classes")
	}
	if err := refusalOfClass(name); err != nil {
		return pluginClass{}, err
	}
	hint := "docs/transforms.md lists those that it has"
	for _, c := range classes {
		if c.name == name {
			return c, nil
		}
		if strings.EqualFold(simpleName(c.name), simpleName(name)) {
			hint = "write " + c.name
		} else if c.name == name+"$Value" {
			hint = "end it in $Key or $Value"
		}
	}
	return pluginClass{}, errors.New("binwire has no such class, and cannot load Java plugins; " + hint)
}

// simpleName is a class's name without its package.
func simpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

func transformPlugins() []Plugin {
	var plugins []Plugin
	for _, c := range transformClasses() {
		plugins = append(plugins, Plugin{c.name, TransformPlugin, c.options()})
	}
	for _, c := range predicateClasses() {
		plugins = append(plugins, Plugin{c.name, PredicatePlugin, c.options()})
	}
	return plugins
}

// nullsRow is a transform's replace.null.with.default.
func nullsRow[S any](field func(*S) *NullHandling) property[S] {
	return honour("replace.null.with.default", "", "unset, a column's NULL stays null; true reads its default, as Connect does",
		choice(field, NullsReplaced, NullsKept))
}

// Rewrite changes the texts that a Java regular expression matches whole, as Matcher.replaceFirst does.
type Rewrite struct{ rewrite rewrite }

// regexOf parses a Rewrite's expression, and replacementOf, in a later row, its replacement.
func regexOf[S any](field func(*S) *Rewrite) parser[S] {
	return parser[S]{set: func(options *S, value string) error {
		return field(options).rewrite.compile(strings.TrimSpace(value), &Filter{})
	}}
}

func replacementOf[S any](field func(*S) *Rewrite) parser[S] {
	return parser[S]{set: func(options *S, value string) error {
		r := &field(options).rewrite
		r.replacement = strings.TrimSpace(value)
		return r.parseReplacement()
	}}
}

// Apply returns text itself unless it matches. A Rewrite without an expression matches nothing.
func (r *Rewrite) Apply(text string) (_ string, matched bool, err error) {
	text, matched = r.rewrite.apply(text)
	if r.rewrite.filter != nil && r.rewrite.filter.failure.Load() != nil {
		err = errors.New("its regular expression " + backtracking)
	}
	return text, matched, err
}
