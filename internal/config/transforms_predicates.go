package config

import "slices"

// TopicNameMatches holds the options of the predicate of that name.
type TopicNameMatches struct{ Pattern Rewrite }

// HasHeaderKey holds the options of the predicate of that name.
type HasHeaderKey struct{ Name string }

// RecordIsTombstone stands for the predicate of that name.
type RecordIsTombstone struct{}

func predicateClasses() []pluginClass {
	const predicates = connectPackage + "predicates."
	return slices.Concat(
		class(predicates+"TopicNameMatches", table[TopicNameMatches]{
			require("pattern", "a regular expression for the whole topic", regexOf(func(o *TopicNameMatches) *Rewrite { return &o.Pattern })),
		}, nil),
		class(predicates+"HasHeaderKey", table[HasHeaderKey]{
			require("name", "a header's name", text(func(o *HasHeaderKey) *string { return &o.Name })),
		}, nil),
		class(predicates+"RecordIsTombstone", table[RecordIsTombstone]{}, nil),
	)
}
