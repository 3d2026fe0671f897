package ddl

import (
	"cmp"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// atConditionalClause looks for IF [NOT] EXISTS among the words that open a clause of ALTER TABLE.
func (p *parser) atConditionalClause() bool {
	const mostWords = 5 // ADD CONSTRAINT name UNIQUE KEY IF
	ahead := p.lexer
	for range mostWords {
		if t := ahead.next(); !t.isName() || t.is("IF") {
			return p.mariaDB && t.is("IF")
		}
	}
	return false
}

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
	for i, clause := range a.columns {
		void := lacks(clause.replaces)
		if clause.replaces == "" {
			void = !lacks(clause.spec.Name) ||
				slices.ContainsFunc(a.columns[:i], func(c columnClause) bool { return sameName(c.spec.Name, clause.spec.Name) })
		}
		// The server rebuilds the table for a position, even if its clause is void.
		settled.rebuilds = settled.rebuilds || clause.first || clause.after != ""
		if !clause.conditional || !void {
			settled.columns = append(settled.columns, clause)
		}
	}
	settled.settleIndexes(old)
	settled.rebuilds = settled.rebuilds || settled.hasWork(old)
	settled.settleSystemTime(old)
	return &settled
}

// hasWork reports whether any clause that had a condition is left.
func (a *alterTable) hasWork(old *schemas.Table) bool {
	dropped := slices.Concat(a.droppedIndexes, a.droppedConstraints, a.droppedForeignKeys)
	return len(a.columns)+len(a.droppedColumns)+len(a.defaults)+len(a.indexes)+len(a.foreignKeys) > 0 ||
		a.period.Name != "" || a.droppedPeriod != "" ||
		slices.ContainsFunc(old.Indexes, func(index schemas.Index) bool { return containsName(dropped, index.Name) }) ||
		slices.ContainsFunc(old.ForeignKeys, func(key schemas.ForeignKey) bool { return containsName(dropped, key.Name) })
}

func (a *alterTable) settleIndexes(old *schemas.Table) {
	specs := a.indexes
	a.indexes, a.droppedIndexes = nil, slices.Clone(a.droppedIndexes)
	for _, spec := range specs {
		name := spec.likelyName()
		exists := findIndex(old.Indexes, name) >= 0 ||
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

// settleSystemTime turns the drop of a versioned table's start and end into their renaming:
// the server keeps them in their places, hidden and under the implicit names.
func (a *alterTable) settleSystemTime(old *schemas.Table) {
	if a.hidesSystemTime = !a.dropsVersioning && containsName(a.droppedColumns, old.RowEnd); a.hidesSystemTime {
		a.droppedColumns = slices.DeleteFunc(a.droppedColumns, func(name string) bool {
			return sameName(name, old.RowStart) || sameName(name, old.RowEnd)
		})
		a.renamedColumns = append(a.renamedColumns, renaming{from: old.RowStart, to: implicitRowStart}, renaming{from: old.RowEnd, to: implicitRowEnd})
	}
}
