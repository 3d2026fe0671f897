package config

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
