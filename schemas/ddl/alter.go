package ddl

import (
	"cmp"
	"errors"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// alterTable is ALTER TABLE. The server does not run its clauses one after another: drops,
// changes and renames all name the old columns, while positions and new indexes name the new ones.
type alterTable struct {
	id, newID schemas.TableID
	tableBody
	droppedColumns, droppedIndexes, droppedConstraints []string
	renamedColumns, renamedIndexes                     []renaming
	defaults                                           []defaultClause
	// converts marks CONVERT TO CHARACTER SET. conversion is empty for DEFAULT.
	converts   bool
	conversion charsetOptions
	emptied    []schemas.TableID
}

type renaming struct{ from, to string }

type defaultClause struct {
	column string
	value  literal
}

func (a *alterTable) apply(e *edit) error {
	e.markEmptied(a.emptied)
	id := cmp.Or(a.newID, a.id)
	table, err := a.build(e)
	e.drop(a.id)
	if err != nil {
		table = &schemas.Table{Unknown: err.Error()}
	}
	e.putTable(id, *table)
	e.describe("ALTER", e.statement.wording, id)
	return nil
}

func (a *alterTable) build(e *edit) (*schemas.Table, error) {
	old, err := e.catalog.knownTable(a.id)
	if err != nil {
		return nil, err
	}
	forced, err := a.forcedCharset(e)
	if err != nil {
		return nil, err
	}
	slots, err := a.arrangeColumns(old.Columns)
	if err != nil {
		return nil, err
	}
	table := &schemas.Table{}
	setTableCharset(table, cmp.Or(a.charset, forced, storedCharset(old.Charset, old.DeclaredCharset)))
	if err := a.resolveColumns(table, slots, forced); err != nil {
		return nil, err
	}
	if err := a.applyDefaults(table, slots); err != nil {
		return nil, err
	}
	a.keepIndexes(table, old, slots)
	return table, addIndexes(table, a.indexes, false)
}

// forcedCharset returns the target of CONVERT TO, if the statement has one.
func (a *alterTable) forcedCharset(e *edit) (charset, error) {
	if !a.converts || a.conversion.charset() != "" {
		return a.conversion.charset(), nil
	}
	own := e.catalog.databaseCharset(a.id.Database)
	if own == "" || own.name() != e.catalog.databaseCharset(e.statement.database).name() {
		return "", errors.New("it was converted to CHARACTER SET DEFAULT, and the binlog does not say which that was")
	}
	return own, nil
}

// keepIndexes carries over the old indexes and key, following their columns.
func (a *alterTable) keepIndexes(table, old *schemas.Table, slots []columnSlot) {
	for _, index := range old.Indexes {
		if containsName(a.droppedIndexes, index.Name) || index.Unique && containsName(a.droppedConstraints, index.Name) {
			continue
		}
		index.Name, index.Columns = renamed(a.renamedIndexes, index.Name), followColumns(index.Columns, slots)
		if len(index.Columns) > 0 {
			table.Indexes = append(table.Indexes, index)
		}
	}
	if findIndex(old.Indexes, primaryIndex) < 0 {
		table.Key = followColumns(old.Key, slots)
	}
}

// followColumns maps old column names to new ones, and leaves out those that are gone.
// A column that is dropped and added again in one statement keeps its place in an index.
func followColumns(names []string, slots []columnSlot) []string {
	var followed []string
	for _, name := range names {
		if name == "" {
			followed = append(followed, name)
		} else if at := findOrigin(slots, name); at >= 0 {
			followed = append(followed, slots[at].name())
		}
	}
	return followed
}

func containsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return sameName(other, name) })
}

func renamed(renamings []renaming, name string) string {
	for _, r := range renamings {
		if sameName(r.from, name) {
			return r.to
		}
	}
	return name
}

// indexChange is CREATE INDEX or DROP INDEX: an ALTER TABLE with a different record.
type indexChange struct {
	alter   *alterTable
	wording string
}

func (c *indexChange) apply(e *edit) error {
	id := c.alter.id
	table, err := c.alter.build(e)
	if err != nil {
		return err
	}
	// Debezium describes the table only when the index might become its key.
	mayBeKey := len(e.catalog.Table(id).Key) == 0 && len(c.alter.indexes) > 0 &&
		uniqueOver(c.alter.indexes[0].Index, func(string) bool { return true })
	if mayBeKey && e.catalog.Captured != nil && !e.catalog.Captured(e.catalog.fold(id)) {
		mayBeKey, table.Key = false, nil
	}
	e.putTable(id, *table)
	if mayBeKey {
		e.describe("ALTER", c.wording, id)
	} else {
		e.announce()
	}
	return nil
}
