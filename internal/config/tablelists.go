package config

import "slices"

// TableLists is the part of a Filter that chooses tables, in a form that can be stored: by
// property, its expressions. A connector compares it with its last run's to find added tables.
type TableLists map[string][]string

const (
	builtinKey     = "table.ignore.builtin"
	signalTableKey = "signal.data.collection"
)

// TableLists returns what the filter's choice of tables rests on.
func (f *Filter) TableLists() TableLists {
	lists := TableLists{}
	for _, list := range []*selection{&f.databases, &f.tables} {
		for _, p := range list.patterns {
			lists[list.key] = append(lists[list.key], p.text)
		}
	}
	if f.captureBuiltin {
		lists[builtinKey] = []string{"false"}
	}
	if f.signalTables != nil {
		lists[signalTableKey] = f.signalTables
	}
	return lists
}

// Filter makes the filter again, but for its columns.
func (lists TableLists) Filter() (*Filter, error) {
	f := &Filter{captureBuiltin: lists[builtinKey] != nil, signalTables: lists[signalTableKey]}
	for kind, list := range map[string]*selection{"database": &f.databases, "table": &f.tables} {
		if list.key, list.include = kind+".include.list", true; lists[list.key] == nil {
			list.key, list.include = kind+".exclude.list", false
		}
		var err error
		if list.Names, err = NewNames(list.key, lists[list.key]...); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// Rank is the place of the first expression of table.include.list that names a table, or -1.
func (f *Filter) Rank(db, table string) int {
	if !f.tables.include {
		return -1
	}
	return f.index(&f.tables, db+"."+table)
}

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
