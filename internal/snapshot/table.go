package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

// Target is a table to be read.
type Target struct {
	Table *schemas.Table
	// Wanted marks the columns to read, or is nil for all. The key is always read.
	Wanted []bool
	// After is the frontier, or "" for the start. A table that is read whole ignores it.
	After Key
	// Where is a condition on the rows, in SQL.
	Where string
	// Select is a whole SELECT that stands in for the table. Its fields are matched to columns by name.
	Select string
	// Key stands in for KeyColumns.
	Key []string
	// Watched is the caller's promise that, if the table is read whole, it reads it only when the
	// binlog shows no change to it between the pass's start and High. Its views then need no lock.
	Watched bool
	// Distant says that much is to be read before the table. If it needs a lock, it gets ErrLater instead.
	Distant bool
}

// firstRangeRows is the size of a range until the size of the rows is known.
const firstRangeRows = 1000

// table is a target in one pass.
type table struct {
	Target
	number  int
	problem error
	// held says that the table has no views, and so stays locked while it is read.
	held bool
	// glanced says that the table was seen to exist, and occupied that it had a row.
	glanced, occupied bool
	fields            []rowimage.ResultField

	// These are empty if the table is read whole.
	index string
	key   []int
	order Order
	// large says that there are rows for more than one range.
	large bool
	// delimited counts the rows that this pass has cut into ranges. unranged says that the rest is read by one query.
	delimited             int
	planChecked, unranged bool

	rangeRows atomic.Int64
	// jsonTypes says that the last range needed the types of its documents' scalars.
	jsonTypes atomic.Bool
	omit      map[Key]struct{}

	planned  sync.Once
	decoders decoders
}

func (t *table) whole() bool { return t.key == nil }

func (t *table) locked() bool { return t.held || t.whole() && !t.Watched }

func (t *table) filtered() bool { return t.Where != "" || t.Select != "" }

// plan decides how a table is read.
func (r *Reader) plan(t *table, stored storage) error {
	t.held = !stored.hasViews()
	t.rangeRows.Store(int64(min(firstRangeRows, r.options.RangeRows)))
	for _, name := range t.Key {
		if findColumn(t.Table, name) < 0 {
			return fmt.Errorf("table %s has no column %q to serve as its surrogate key", t.Table.ID, name)
		}
	}
	t.chooseIndex(stored)
	t.chooseFields(!r.server.MariaDB)
	return nil
}

// confirm completes the plan of a table that has been probed, and has the server check the user's SQL for it.
func (r *Reader) confirm(conn *mysql.Conn, t *table, stored storage) error {
	if r.server.MariaDB && slices.ContainsFunc(t.order.Columns, sortsPadded) {
		t.readWhole()
	}
	if stored.engine == "" {
		return fmt.Errorf("table %s: %w: it was not there a moment ago", t.Table.ID, ErrGone)
	}
	if err := t.enterDatabase(conn); err != nil {
		return t.explain(err)
	}
	if err := t.checkSelect(conn); err != nil {
		return t.blame("its snapshot.select.statement.overrides", err)
	}
	if err := t.checkWhere(conn); err != nil {
		return t.blame("the condition of its snapshot", err)
	}
	if t.whole() {
		t.After = ""
	}
	return nil
}

// enterDatabase lets the user's SQL name tables without their database.
func (t *table) enterDatabase(conn *mysql.Conn) error {
	if !t.filtered() {
		return nil
	}
	return execute(conn, "USE "+schemas.QuoteName(t.Table.ID.Database))
}

// blame words the server's refusal of the user's SQL.
func (t *table) blame(what string, err error) error {
	if mysql.IsLost(err) {
		return t.explain(err)
	}
	return fmt.Errorf("table %s cannot be read with %s: %w", t.Table.ID, what, err)
}

func (t *table) chooseIndex(stored storage) {
	names := t.Key
	if len(names) == 0 {
		names = KeyColumns(t.Table)
	}
	found, ok := stored.indexOver(names, t.Table.RowEnd)
	if t.held || !ok || !neverNull(t.Table, names) {
		return
	}
	t.index = found.name
	for i, name := range names {
		at := findColumn(t.Table, name)
		c := &t.Table.Columns[at]
		if !hasRanges(c) {
			t.readWhole()
			return
		}
		t.key, t.order.Columns = append(t.key, at), append(t.order.Columns, newOrderColumn(c, found.parts[i].descending))
	}
}

// sortsPadded matches a column that MariaDB's index sorts with its padding, but that it compares
// without. A range of it misses rows.
func sortsPadded(c OrderColumn) bool {
	return c.Type == schemas.Char && strings.Contains(c.Collation, "_nopad_")
}

func (t *table) readWhole() { t.index, t.key, t.order = "", nil, Order{} }

// chooseFields lists the fields to select. MySQL leaves out the types in a document, and MariaDB the sign of a zero.
func (t *table) chooseFields(isMySQL bool) {
	for i, c := range t.Table.Columns {
		if c.Hidden || t.Wanted != nil && !t.Wanted[i] && !slices.Contains(t.key, i) {
			continue
		}
		if isMySQL && c.Type == schemas.JSON || !isMySQL && (c.Type == schemas.Float || c.Type == schemas.Double) {
			t.fields = append(t.fields, rowimage.ResultField{Column: i, Note: true})
		}
		t.fields = append(t.fields, rowimage.ResultField{Column: i})
	}
	if t.fields == nil { // a SELECT needs a field, even where only the number of rows matters
		t.fields = []rowimage.ResultField{{Column: 0}}
	}
}

// checkSelect drops the columns that the user's SELECT lacks. It is read whole if one of them is
// the key's, or if the server would run all of it again for each range.
func (t *table) checkSelect(conn *mysql.Conn) error {
	if t.Select == "" {
		return nil
	}
	// Only a query that can stand both with and without brackets is unable to break out of them.
	if _, err := conn.FieldNames(t.Select); err != nil {
		return err
	}
	all := "SELECT * FROM " + t.source()
	names, err := conn.FieldNames(all)
	if err != nil {
		return err
	}
	lacks := func(column int) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, t.Table.Columns[column].Name) })
	}
	if t.fields = slices.DeleteFunc(t.fields, func(f rowimage.ResultField) bool { return lacks(f.Column) }); len(t.fields) == 0 {
		return errors.New("none of its fields is named like a captured column")
	}
	plan, err := conn.Query("EXPLAIN FORMAT=TRADITIONAL " + all)
	if slices.ContainsFunc(t.key, lacks) || slices.ContainsFunc(plan, func(step []string) bool { return slices.Contains(step, "DERIVED") }) {
		t.readWhole()
	}
	return err
}

// checkWhere makes sure that the condition is one expression: only that can stand both with and without brackets.
func (t *table) checkWhere(conn *mysql.Conn) error {
	if t.Where == "" {
		return nil
	}
	_, err := conn.FieldNames("SELECT 1 FROM " + t.source() + " WHERE TRUE AND " + t.Where)
	if err == nil {
		_, err = conn.FieldNames("SELECT 1 FROM " + t.source() + where(t.filter()))
	}
	return err
}
