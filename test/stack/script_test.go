package stack

import (
	"slices"
	"testing"
)

func TestStatements(t *testing.T) {
	for script, want := range map[string][]string{
		"a; b;;\n":                              {"a", "b"},
		`a ';' "\";" ` + "`\\`; b":              {`a ';' "\";" ` + "`\\`", "b"},
		"a 'it''s;'; b":                         {"a 'it''s;'", "b"},
		"-- it's;\n# x;\n--\na -- ;\n c; 1--1":  {"a -- ;\n c", "1--1"},
		"/* ; */ a /*!80000 b */; c /* open":    {"/* ; */ a /*!80000 b */", "c /* open"},
		"delimiter //\na; b//\nDELIMITER ;\nc;": {"a; b", "c"},
	} {
		if got := Statements(script); !slices.Equal(got, want) {
			t.Errorf("Statements(%q) = %q, want %q", script, got, want)
		}
	}
}
