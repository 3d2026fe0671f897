package config

import (
	"maps"
	"slices"
	"strings"
)

// Hides tells whether a MaskField masks, or a ReplaceField drops, a field of the rows of a table's topic.
// It goes by names, since it has to answer for a row that the chain fails on. In doubt it says yes.
func (f *Format) Hides(topic, field string) (masked, dropped bool) {
	trail := fieldTrail{names: []string{field}}
	for _, t := range f.Transforms {
		if applies, known := t.appliesTo(topic); applies || !known || topic == "" {
			trail.follow(&t)
		}
		topic = t.destination(topic)
	}
	return trail.masked, trail.dropped
}

// Conceals tells whether a column is masked or truncated, by the connector's own rules or by a MaskField.
func (f *Format) Conceals(database, table, column string) bool {
	masked, _ := f.Hides(f.Topic(database, table), f.Types.FieldNames.Field(column))
	return masked || f.Types.Rules.Conceals(database+"."+table, column)
}

// A fieldTrail is what has become of a field along a chain.
type fieldTrail struct {
	// names are all that it may have by now, its own first.
	names []string
	// tails end the names that a Flatten may have given it, in whatever struct it stood by then.
	tails []string
	// expanded is set once it is an outbox's payload, whose members can have any name.
	expanded        bool
	masked, dropped bool
}

func (f *fieldTrail) follow(t *Transform) {
	switch o := t.Options.(type) {
	case *MaskField:
		f.masked = f.masked || f.mayBeIn(o.Fields)
	case *ReplaceField:
		included := len(o.Include) == 0 || !f.expanded && (slices.ContainsFunc(o.Include, f.hasName) || slices.Contains(o.Include, "after"))
		f.dropped = f.dropped || !t.OnKey && (f.mayBeIn(o.Exclude) || !included)
		for _, old := range slices.DeleteFunc(slices.Collect(maps.Keys(o.Renames)), func(old string) bool { return !f.mayHaveName(old) }) {
			f.mayBe(o.Renames[old])
		}
	case *Flatten:
		for _, name := range f.names {
			f.tails = append(f.tails, o.Delimiter+name)
		}
		slices.Sort(f.tails)
		f.tails = slices.Compact(f.tails)
		f.mayBe("before" + o.Delimiter + f.names[0])
		f.mayBe("after" + o.Delimiter + f.names[0])
	case *Outbox:
		if o.Payload == f.names[0] {
			f.expanded = f.expanded || o.Expand
			f.mayBe("payload")
		}
		for _, extra := range o.Extras {
			if extra.Column == f.names[0] {
				f.mayBe(extra.As)
			}
		}
	}
}

func (f *fieldTrail) mayBe(name string) {
	if name != "" && !slices.Contains(f.names, name) {
		f.names = append(f.names, name)
	}
}

func (f *fieldTrail) hasName(name string) bool { return slices.Contains(f.names, name) }

func (f *fieldTrail) mayHaveName(name string) bool {
	return f.hasName(name) || slices.ContainsFunc(f.tails, func(tail string) bool { return strings.HasSuffix(name, tail) })
}

func (f *fieldTrail) mayBeIn(list []string) bool {
	return slices.ContainsFunc(list, func(name string) bool { return f.expanded || f.mayHaveName(name) })
}
