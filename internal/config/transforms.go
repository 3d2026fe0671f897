package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Transform is one link of a connector's chain of transforms.
type Transform struct {
	// Name is the alias that the transforms property lists.
	Name string
	// Options points to the options of the transform's class, whose type tells the class.
	Options any
	// OnKey is set by a class's $Key form.
	OnKey bool
	// Predicate is nil, or points to the options of the predicate's class.
	Predicate any
	Negate    bool
}

var transformRows = table[connectorDraft]{
	honour("transforms", "", "the names of the transforms that each record passes through, in order", check[connectorDraft](aliases)),
	honourEach("transforms.*", "NAME.type, NAME.predicate, NAME.negate and the options of a transform: see [Transforms](transforms.md)", readElsewhere[connectorDraft]),
	honour("predicates", "", "the names of the predicates that transforms can depend on", check[connectorDraft](aliases)),
	honourEach("predicates.*", "NAME.type and the options of a predicate", readElsewhere[connectorDraft]),
}

// maxAliases keeps the work of parsing small.
const maxAliases = 1000

func aliases(value string) ([]string, error) {
	names := commaList(value)
	if len(names) > maxAliases {
		return nil, fmt.Errorf("it lists more than %d names; use fewer", maxAliases)
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("it lists %.200s twice; give each its own name", name)
		}
	}
	return names, nil
}

// parseTransforms reads the chain. What belongs to no listed transform or predicate is unused.
func parseTransforms(c *Connector, found *findings) {
	read := map[string]bool{}
	predicates := map[string]any{}
	names, _ := aliases(found.given["predicates"])
	for _, name := range names {
		p := plugin{"predicate", name, found, read}
		predicates[name], _ = p.parse(predicateClasses())
	}
	names, _ = aliases(found.given["transforms"])
	for _, name := range names {
		p, t := plugin{"transform", name, found, read}, Transform{Name: name}
		p.parseCondition(&t, predicates)
		t.Options, t.OnKey = p.parse(transformClasses())
		c.Format.Transforms = append(c.Format.Transforms, t)
	}
	for key := range found.given {
		if (strings.HasPrefix(key, "transforms.") || strings.HasPrefix(key, "predicates.")) && !read[key] && isSet(found.given, key) {
			found.unused = append(found.unused, shownKey(key))
		}
	}
	slices.Sort(found.unused)
}

// plugin is a transform or predicate while it is parsed.
type plugin struct {
	kind, name string
	found      *findings
	// read collects the keys that have had an effect.
	read map[string]bool
}

func (p plugin) key(option string) string { return p.kind + "s." + p.name + "." + option }

func (p plugin) take(option string) string {
	p.read[p.key(option)] = true
	return strings.TrimSpace(p.found.given[p.key(option)])
}

func (p plugin) refuse(option, cause string) {
	p.found.refuse(p.key(option), fmt.Sprintf("%s %.200s: %s", p.kind, p.name, cause))
}

func (p plugin) parseCondition(t *Transform, predicates map[string]any) {
	name, negate := p.take("predicate"), p.take("negate")
	var listed bool
	if t.Predicate, listed = predicates[name]; name != "" && !listed {
		p.refuse("predicate", "no such predicate is defined; list its name in predicates")
	}
	if negate == "" {
		return
	}
	err := boolean(func(t *Transform) *bool { return &t.Negate }).set(t, negate)
	if err == nil && t.Negate && name == "" {
		err = errors.New("there is no predicate to negate; set " + p.key("predicate") + ", or remove this")
	}
	if err != nil {
		p.refuse("negate", err.Error())
	}
}

func (p plugin) parse(classes []pluginClass) (options any, onKey bool) {
	class, err := findClass(classes, p.take("type"))
	if err != nil {
		p.refuse("type", err.Error())
		return nil, false
	}
	given := map[string]string{}
	for key, value := range p.found.given {
		if option, ours := strings.CutPrefix(key, p.key("")); ours && !p.read[key] {
			given[option] = value
		}
	}
	options, found := class.parse(given)
	for _, problem := range found.problems {
		p.refuse(problem.Key, problem.Cause)
	}
	for option := range maps.Keys(given) {
		p.read[p.key(option)] = !slices.Contains(found.unused, shownKey(option))
	}
	return options, class.onKey
}
