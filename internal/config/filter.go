package config

import (
	"slices"
	"strings"
	"sync/atomic"
)

var builtinDatabases = []string{"mysql", "sys", "performance_schema", "information_schema"}

// BuiltInDatabase reports whether db is one of the server's own. Like Debezium, it ignores case.
func BuiltInDatabase(db string) bool { return slices.Contains(builtinDatabases, strings.ToLower(db)) }

// Filter decides which databases, tables and columns are captured. The zero Filter captures
// everything outside MySQL's built-in databases. It is safe for concurrent use.
//
// An expression can backtrack for longer than anyone will wait. The answer is then a guess, so
// check [Filter.Err] before anything that rests on an answer is published or checkpointed.
type Filter struct {
	databases, tables, columns selection
	// captureBuiltin is table.ignore.builtin=false.
	captureBuiltin bool
	// signalTables, as db.table, are captured whatever the lists say.
	signalTables []string
	failure      atomic.Pointer[error]
}

// selection is an include list or an exclude list. With no patterns it selects every name.
type selection struct {
	Names
	include bool
}

// Database reports whether db passes table.ignore.builtin and the database lists.
func (f *Filter) Database(db string) bool {
	if !f.captureBuiltin && BuiltInDatabase(db) {
		return false
	}
	return f.selects(&f.databases, db)
}

// Table reports whether a table's rows are captured.
func (f *Filter) Table(db, table string) bool {
	return f.Database(db) && f.selects(&f.tables, db+"."+table) || f.Signals(db, table)
}

// SpellsOut reports whether table.include.list has a table's very name, and not just an expression that matches it.
func (f *Filter) SpellsOut(db, table string) bool {
	name := db + "." + table
	return f.tables.include && slices.ContainsFunc(f.tables.patterns, func(p pattern) bool {
		return p.text == Literal(name) || strings.EqualFold(unescapeDots.Replace(p.text), name)
	})
}

var unescapeDots = strings.NewReplacer(`\.`, ".", "[.]", ".")

// Signals reports whether the rows that are inserted into a table are signals.
func (f *Filter) Signals(db, table string) bool {
	return f.signalTables != nil && slices.ContainsFunc(f.signalTables, func(name string) bool { return strings.EqualFold(name, db+"."+table) })
}

// Column reports whether a column passes the column lists, whether or not its table is captured.
func (f *Filter) Column(db, table, column string) bool {
	return f.selects(&f.columns, db+"."+table+"."+column)
}

// Err returns the first failure to match a name. It is set before the guessed answer is returned.
func (f *Filter) Err() error {
	if err := f.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (f *Filter) selects(list *selection, name string) bool {
	return list.Empty() || (f.index(list, name) >= 0) == list.include && f.Err() == nil
}

func (f *Filter) index(list *selection, name string) int {
	if f.Err() != nil {
		return -1
	}
	i, err := list.index(name)
	if err != nil {
		f.failure.CompareAndSwap(nil, &err)
	}
	return i
}

// HasIncludeList reports whether tables are captured for being listed, and not merely for not being left out.
func (f *Filter) HasIncludeList() bool { return f.databases.include || f.tables.include }
