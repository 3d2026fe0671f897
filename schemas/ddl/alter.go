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
	droppedForeignKeys                                 []string
	renamedColumns, renamedIndexes                     []renaming
	defaults                                           []defaultClause
	// madeVisible and madeInvisible list the columns of SET VISIBLE and SET INVISIBLE.
	madeVisible, madeInvisible []string
	// partitions marks PARTITION BY.
	partitions bool
	// ifExists marks ALTER TABLE IF EXISTS, and droppedIfExists lists the columns of DROP IF EXISTS.
	ifExists        bool
	droppedIfExists []string
	dropsVersioning bool
	// hidesSystemTime is set if its columns are dropped from a table that stays versioned.
	hidesSystemTime bool
	droppedPeriod   string
	// rebuilds is set unless the statement only renames the table, switches its keys on or off,
	// or has clauses whose conditions are yet to be tested.
	rebuilds bool
	// absorbed is the table that becomes a partition, and detached the one that a partition becomes.
	absorbed, detached schemas.TableID
	// converts marks CONVERT TO CHARACTER SET. conversion is empty for DEFAULT.
	converts   bool
	conversion charsetOptions
	emptied    []schemas.TableID
}

type renaming struct {
	from, to string
	ifExists bool
}

type defaultClause struct {
	column   string
	value    literal
	ifExists bool
}

func (a *alterTable) apply(e *edit) error {
	if e.moveTemporary(a.id, cmp.Or(a.newID, a.id)) {
		e.announce()
		return nil
	}
	if a.ifExists && e.catalog.definition(a.id).Dropped {
		e.announce()
		return nil
	}
	e.markEmptied(a.emptied)
	id := cmp.Or(a.newID, a.id)
	table, err := a.build(e)
	if err != nil {
		table = &schemas.Table{Unknown: err.Error()}
	}
	if e.catalog.fold(id) == e.catalog.fold(a.id) {
		e.putTable(id, *table)
	} else {
		e.rename(a.id, id, table)
	}
	if a.absorbed.Name != "" {
		e.dropTable(a.absorbed)
	}
	if a.detached.Name != "" {
		e.create(a.detached, *table)
	}
	e.describe("ALTER", e.statement.wording, id)
	return nil
}

func (a *alterTable) build(e *edit) (*schemas.Table, error) {
	old, err := e.catalog.knownTable(a.id)
	if err != nil {
		return nil, err
	}
	if a = a.unconditional(old); !a.rebuilds {
		return new(*old), nil
	}
	forced, err := a.forcedCharset(e)
	if err != nil {
		return nil, err
	}
	slots, err := a.arrangeColumns(visibleColumns(old))
	if err != nil {
		return nil, err
	}
	table := &schemas.Table{Comment: old.Comment, Engine: old.Engine, Sequence: old.Sequence}
	inherited := storedCharset(old.Charset, old.DeclaredCharset)
	if a.charsets.inherited {
		inherited = e.catalog.databaseCharset(a.id.Database)
	}
	a.setOptions(table, cmp.Or(a.charsets.named, forced, inherited))
	if !a.mariaDB && !a.partitions && table.Engine == "" && hasGeneratedKey(old) {
		slots = keepFirst(slots, generatedKey)
	}
	if err := a.resolveColumns(table, slots, forced); err != nil {
		return nil, err
	}
	if err := a.applyDefaults(table, slots); err != nil {
		return nil, err
	}
	a.applyVisibility(table, slots)
	e.noteFormerColumns(cmp.Or(a.newID, a.id), slots)
	if len(a.emptied) == 0 && (roundsValues(old, table, slots) || valueOr(a.engine, "") == "blackhole") {
		e.markEmptied([]schemas.TableID{cmp.Or(a.newID, a.id)})
	}
	table.ForeignKeys = joinForeignKeys(old.ID.Name, old.ForeignKeys, slices.Concat(a.droppedForeignKeys, a.droppedConstraints), a.foreignKeys)
	a.keepPeriods(table, old, slots)
	a.keepIndexes(table, old, slots)
	var systemTime []schemas.Column
	if a.addsVersioning || old.RowEnd != "" && !a.dropsVersioning {
		systemTime = implicitSystemTime(old)
	}
	return table, a.complete(table, systemTime, false)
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
	follow := func(column string) (string, bool) { return followColumn(column, slots) }
	for _, index := range old.Indexes {
		if containsName(a.droppedIndexes, index.Name) || index.Unique && containsName(a.droppedConstraints, index.Name) {
			continue
		}
		if a.mariaDB {
			index.Prefixes = inheritedPrefixes(old, index, slots)
		}
		index = mapParts(index, follow)
		index.Name, index.Hashed = renamed(a.renamedIndexes, index.Name), index.Hashed && !hashesByColumn(old)
		if len(index.Columns) > 0 {
			table.Indexes = append(table.Indexes, index)
		}
	}
	if findIndex(old.Indexes, primaryIndex) < 0 {
		table.Key = mapParts(schemas.Index{Columns: old.Key}, follow).Columns
	}
}

// followColumn maps a column's old name to its new one, unless it is gone.
// A column that is dropped and added again in one statement keeps its place in an index.
func followColumn(name string, slots []columnSlot) (string, bool) {
	if at := findOrigin(slots, name); at >= 0 {
		return slots[at].name(), true
	}
	return "", name == ""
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
	if e.catalog.isTemporary(e.statement, id) {
		e.announce()
		return nil
	}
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
