package ddl

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// columnClause defines a column: in CREATE TABLE, or by ADD, CHANGE or MODIFY.
type columnClause struct {
	spec     columnSpec
	replaces string
	first    bool
	after    string
	// conditional marks MariaDB's IF NOT EXISTS on a new column, and its IF EXISTS on another.
	conditional bool
}

// columnSlot is a place in the new table. It holds a clause, or else a column that is kept.
type columnSlot struct {
	clause *columnClause
	kept   schemas.Column
	// oldName is empty for a new column.
	oldName string
}

func (s *columnSlot) name() string {
	if s.clause != nil {
		return s.clause.spec.Name
	}
	return s.kept.Name
}

// findOrigin finds the slot that takes over from the old column of that name.
func findOrigin(slots []columnSlot, name string) int {
	for i := range slots {
		if sameName(cmp.Or(slots[i].oldName, slots[i].name()), name) {
			return i
		}
	}
	return -1
}

func findSlot(slots []columnSlot, name string) int {
	for i := range slots {
		if sameName(slots[i].name(), name) {
			return i
		}
	}
	return -1
}

func errNoColumn(name string) error {
	return fmt.Errorf("ALTER TABLE names the column %s, which is not in its tracked definition", schemas.QuoteName(name))
}

// arrangeColumns works in the server's two passes: first over the old columns, and then over
// the clauses that add or move one, in the order in which they were written.
func (a *alterTable) arrangeColumns(old []schemas.Column) ([]columnSlot, error) {
	if err := a.checkOldNames(old); err != nil {
		return nil, err
	}
	slots := make([]columnSlot, 0, len(old)+len(a.columns))
	for _, column := range old {
		if containsName(a.droppedColumns, column.Name) {
			continue
		}
		slot := columnSlot{kept: column, oldName: column.Name}
		slot.kept.Name = renamed(a.renamedColumns, column.Name)
		for i := range a.columns {
			if sameName(a.columns[i].replaces, column.Name) && (slot.clause == nil || !a.mariaDB) {
				slot.clause = &a.columns[i]
			}
		}
		slots = append(slots, slot)
	}
	for i := range a.columns {
		var err error
		if slots, err = a.place(slots, &a.columns[i]); err != nil {
			return nil, err
		}
	}
	return slots, nil
}

// checkOldNames notices a tracked definition that has drifted from the server's.
func (a *alterTable) checkOldNames(old []schemas.Column) error {
	names := slices.Clone(a.droppedColumns)
	for _, r := range a.renamedColumns {
		names = append(names, r.from)
	}
	for _, name := range names {
		if findColumn(old, name) < 0 {
			return errNoColumn(name)
		}
	}
	return nil
}

func (a *alterTable) place(slots []columnSlot, clause *columnClause) ([]columnSlot, error) {
	slot, at := columnSlot{clause: clause}, len(slots)
	if clause.replaces != "" {
		at = slices.IndexFunc(slots, func(s columnSlot) bool { return s.clause == clause })
		if at >= 0 {
			slot = slots[at]
			slots = slices.Delete(slots, at, at+1)
		} else if added := findSlot(slots, clause.spec.Name); a.mariaDB && added >= 0 && slots[added].oldName == "" {
			// MariaDB lets a clause define anew a column that the same statement has added.
			slots = slices.Delete(slots, added, added+1)
			at = len(slots)
		} else {
			return nil, errNoColumn(clause.replaces)
		}
	}
	switch {
	case clause.first:
		at = 0
	case clause.after != "":
		if at = findSlot(slots, clause.after) + 1; at == 0 {
			return nil, errNoColumn(clause.after)
		}
	}
	return slices.Insert(slots, at, slot), nil
}

// resolveColumns fills in the columns of a table whose character set is settled.
func (b *tableBody) resolveColumns(table *schemas.Table, slots []columnSlot, forced charset) error {
	table.Columns = make([]schemas.Column, len(slots))
	seenTimestamp := false
	for i, slot := range slots {
		if findSlot(slots, slot.name()) != i {
			return fmt.Errorf("its DDL adds the column %s, which its tracked definition already has", schemas.QuoteName(slot.name()))
		}
		var err error
		if slot.clause == nil {
			table.Columns[i], err = convertCharset(slot.kept, forced)
		} else {
			spec := slot.clause.spec
			if !b.explicitTimestamps {
				spec.implyTimestampDefaults(!seenTimestamp)
			}
			table.Columns[i], err = spec.resolve(charset(table.DeclaredCharset), forced)
		}
		if err != nil {
			return err
		}
		seenTimestamp = seenTimestamp || table.Columns[i].Type == schemas.Timestamp
	}
	return nil
}

// convertCharset applies CONVERT TO CHARACTER SET, if forced is set, to a column that is kept.
func convertCharset(column schemas.Column, forced charset) (schemas.Column, error) {
	if forced == "" || column.Charset == "" || column.Charset == binary {
		return column, nil
	}
	// The server keeps the bytes of the labels, and reads them in the new character set.
	for _, label := range column.Labels {
		if !sameBytes(label, column.Charset, forced.name()) {
			return column, fmt.Errorf("CONVERT TO garbled the labels of column %s", schemas.QuoteName(column.Name))
		}
	}
	setCharset(&column, forced)
	return column, nil
}

func (a *alterTable) applyDefaults(table *schemas.Table, slots []columnSlot) error {
	for _, clause := range a.defaults {
		at := findOrigin(slots, clause.column)
		if a.mariaDB && (at < 0 || slots[at].clause != nil) { // There a changed column goes by its new name.
			at = findSlot(slots, clause.column)
		}
		if at < 0 {
			return errNoColumn(clause.column)
		}
		setDefault(&table.Columns[at], clause.value)
	}
	return nil
}
