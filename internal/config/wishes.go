package config

import (
	"slices"
	"strings"
)

// Wish is one expression of an include list, a mask or a truncation.
type Wish struct {
	Property, Expression string
	names                Names
	ofDatabase           bool
}

// Wishes lists the expressions of the include lists of databases and tables, and of the tables to snapshot.
func (c *Connector) Wishes() (wishes []Wish) {
	for _, list := range []*selection{&c.Filter.databases, &c.Filter.tables, {c.Snapshot.Tables, c.Snapshot.ReadsRows}} {
		if list.include {
			wishes = append(wishes, list.wishes(list == &c.Filter.databases)...)
		}
	}
	return wishes
}

// Wishes lists the expressions of the masks and truncations.
func (r *ColumnRules) Wishes() (wishes []Wish) {
	if r == nil {
		return nil
	}
	for _, mask := range r.masks {
		wishes = append(wishes, mask.wishes(false)...)
	}
	for _, truncation := range r.truncations {
		wishes = append(wishes, truncation.wishes(false)...)
	}
	return wishes
}

func (n Names) wishes(ofDatabase bool) (wishes []Wish) {
	for one := range slices.Chunk(n.patterns, 1) {
		wishes = append(wishes, Wish{n.key, one[0].text, Names{n.key, one}, ofDatabase})
	}
	return wishes
}

// NamesColumn reports whether the expression matches a column.
func (w Wish) NamesColumn(db, table, column string) bool { return w.Names(db, table+"."+column) }

// Names reports whether the expression matches a table. One that backtracks too much is the Filter's to report.
func (w Wish) Names(db, table string) bool {
	name := db + "." + table
	if w.ofDatabase {
		name = db
	}
	matched, err := w.names.Matches(name)
	return matched || err != nil
}

// Exclusions lists the expressions of table.exclude.list, if that is set.
func (f *Filter) Exclusions() []Wish {
	if f.tables.include {
		return nil
	}
	return f.tables.wishes(false)
}

// ColumnWishes lists the expressions of column.include.list or column.exclude.list.
func (f *Filter) ColumnWishes() []Wish { return f.columns.wishes(false) }

// OfDatabase reports whether the expression is for a database's name alone.
func (w Wish) OfDatabase() bool { return w.ofDatabase }

// Matches reports whether the expression matches a name as it stands.
func (w Wish) Matches(name string) bool {
	matched, _ := w.names.Matches(name) // one that backtracks too much is the Filter's to report
	return matched
}

// Nearest returns the first of some names that the expression is the fewest typos away from, if any is near.
func (w Wish) Nearest(names []string) string {
	spellings := make([]spelling, len(names))
	for i, name := range names {
		spellings[i] = spelling{strings.ToLower(name), name}
	}
	return nearest(strings.ToLower(unescapeDots.Replace(w.Expression)), spellings)
}
