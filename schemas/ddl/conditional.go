package ddl

import (
	"cmp"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// unconditional settles MariaDB's IF EXISTS, IF NOT EXISTS and OR REPLACE. As the server does,
// it tests each against the old table and the clauses of its own kind before it.
func (a *alterTable) unconditional(old *schemas.Table) *alterTable {
	if !a.mariaDB {
		return a
	}
	lacks := func(column string) bool { return findColumn(visibleColumns(old), column) < 0 }
	settled := *a
	settled.droppedColumns = append(slices.DeleteFunc(slices.Clone(a.droppedIfExists), lacks), a.droppedColumns...)
	settled.renamedColumns = slices.DeleteFunc(slices.Clone(a.renamedColumns), func(r renaming) bool { return r.ifExists && lacks(r.from) })
	settled.defaults = slices.DeleteFunc(slices.Clone(a.defaults), func(d defaultClause) bool { return d.ifExists && lacks(d.column) })
	settled.columns = nil
	for _, clause := range a.columns {
		void := lacks(clause.replaces)
		if clause.replaces == "" {
			void = !lacks(clause.spec.Name) ||
				slices.ContainsFunc(settled.columns, func(c columnClause) bool { return sameName(c.spec.Name, clause.spec.Name) })
		}
		if !clause.conditional || !void {
			settled.columns = append(settled.columns, clause)
		}
	}
	settled.settleIndexes(old)
	settled.settleSystemTime(old)
	return &settled
}

func (a *alterTable) settleIndexes(old *schemas.Table) {
	specs := a.indexes
	a.indexes, a.droppedIndexes = nil, slices.Clone(a.droppedIndexes)
	for _, spec := range specs {
		name := spec.likelyName()
		exists := findIndex(old.Indexes, name) >= 0 && !containsName(a.droppedIndexes, name) ||
			slices.ContainsFunc(a.indexes, func(other indexSpec) bool {
				return other.Unique == spec.Unique && sameName(other.likelyName(), name)
			})
		if spec.replaces {
			a.droppedIndexes = append(a.droppedIndexes, name)
		}
		if !spec.ifNotExists || !exists {
			a.indexes = append(a.indexes, spec)
		}
	}
}

func (s *indexSpec) likelyName() string { return cmp.Or(s.Name, s.Columns[0]) }

// settleSystemTime sees to a versioned table's dropped start and end, which the server only hides, in their places.
func (a *alterTable) settleSystemTime(old *schemas.Table) {
	if a.hidesSystemTime = !a.dropsVersioning && containsName(a.droppedColumns, old.RowEnd); a.hidesSystemTime {
		a.droppedColumns = slices.DeleteFunc(a.droppedColumns, func(name string) bool {
			return sameName(name, old.RowStart) || sameName(name, old.RowEnd)
		})
		a.renamedColumns = append(a.renamedColumns, renaming{from: old.RowStart, to: implicitRowStart}, renaming{from: old.RowEnd, to: implicitRowEnd})
	}
}
