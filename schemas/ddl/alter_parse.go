package ddl

import (
	"cmp"

	"github.com/binwire/binwire/schemas"
)

func (p *parser) newAlter() *alterTable {
	p.statement.Kind = Definition
	a := &alterTable{id: p.subject(), tableBody: tableBody{explicitTimestamps: p.explicitTimestamps}}
	p.statement.action = a
	return a
}

// alterTable reads on past a clause that it cannot follow, since a later one may name another table.
func (p *parser) alterTable() {
	a := p.newAlter()
	var firstErr error
	for !p.atEnd() {
		if p.accept(",") {
			continue
		}
		start := *p
		p.alterClause(a)
		if p.err != nil {
			firstErr = cmp.Or(firstErr, p.err)
			failedAt := p.consumed
			*p = start
			for p.skip(); !p.atEnd() && (p.token.start < failedAt || !p.at(",")); {
				p.skip()
			}
		}
	}
	p.err = cmp.Or(firstErr, p.err)
}

func (p *parser) alterClause(a *alterTable) {
	switch {
	case p.partitionClause(a), p.tableOption(&a.tableBody):
	case p.accept("ADD"):
		p.addClause(a)
	case p.accept("DROP"):
		p.dropClause(a)
	case p.accept("CHANGE"):
		p.accept("COLUMN")
		p.placedColumn(a, p.name())
	case p.accept("MODIFY"):
		p.accept("COLUMN")
		ahead := *p
		p.placedColumn(a, ahead.name())
	case p.accept("ALTER"):
		p.alterColumnClause(a)
	case p.accept("RENAME"):
		p.renameClause(a)
	case p.accept("CONVERT", "TO"):
		p.convertClause(a)
	case p.acceptAny("ALGORITHM", "LOCK"):
		p.optionValue()
	case p.accept("ORDER", "BY"):
		p.list(func() { p.name(); p.skipUntil(",") })
	case p.accept("FORCE"), p.accept("ENABLE", "KEYS"), p.accept("DISABLE", "KEYS"):
	case p.accept("WITH", "VALIDATION"), p.accept("WITHOUT", "VALIDATION"):
	case p.acceptAny("SECONDARY_LOAD", "SECONDARY_UNLOAD"):
	default:
		p.unexpected()
	}
}

// partitionClause reads a clause about partitions or tablespaces, which always comes last.
func (p *parser) partitionClause(a *alterTable) bool {
	switch {
	case p.accept("EXCHANGE", "PARTITION"):
		p.name()
		p.expect("WITH", "TABLE")
		a.emptied = append(a.emptied, a.id, p.tableID())
	case p.accept("DROP", "PARTITION"), p.accept("TRUNCATE", "PARTITION"), p.acceptAny("DISCARD", "IMPORT"):
		a.emptied = append(a.emptied, a.id)
	case p.accept("PARTITION", "BY"), p.accept("REMOVE", "PARTITIONING"):
	case p.at("ADD", "COALESCE", "REORGANIZE", "ANALYZE", "CHECK", "OPTIMIZE", "REBUILD", "REPAIR") && p.peek().is("PARTITION"):
	default:
		return false
	}
	p.skipUntil()
	return true
}

func (p *parser) addClause(a *alterTable) {
	if !p.accept("COLUMN") && p.constraint(&a.tableBody) {
		return
	}
	if p.at("(") {
		p.group(func() { p.tableElement(&a.tableBody) })
		return
	}
	p.placedColumn(a, "")
}

// placedColumn reads a column's definition and position. replaces is empty for a new column.
func (p *parser) placedColumn(a *alterTable, replaces string) {
	clause := columnClause{replaces: replaces, spec: p.column(&a.tableBody)}
	if p.accept("AFTER") {
		clause.after = p.name()
	} else {
		clause.first = p.accept("FIRST")
	}
	a.columns = append(a.columns, clause)
}

func (p *parser) dropClause(a *alterTable) {
	switch {
	case p.accept("PRIMARY", "KEY"):
		a.droppedIndexes = append(a.droppedIndexes, primaryIndex)
	case p.acceptAny("INDEX", "KEY"):
		a.droppedIndexes = append(a.droppedIndexes, p.name())
	case p.accept("CONSTRAINT"):
		a.droppedConstraints = append(a.droppedConstraints, p.name())
	case p.accept("FOREIGN", "KEY"), p.accept("CHECK"):
		p.name()
	default:
		p.accept("COLUMN")
		a.droppedColumns = append(a.droppedColumns, p.name())
		p.acceptAny("RESTRICT", "CASCADE")
	}
}

func (p *parser) alterColumnClause(a *alterTable) {
	if p.acceptAny("INDEX", "CHECK", "CONSTRAINT") {
		p.name()
		p.accept("NOT")
		if !p.acceptAny("VISIBLE", "INVISIBLE", "ENFORCED") {
			p.unexpected()
		}
		return
	}
	p.accept("COLUMN")
	column := p.name()
	switch {
	case p.accept("SET", "DEFAULT"):
		a.defaults = append(a.defaults, defaultClause{column, p.defaultValue()})
	case p.accept("DROP", "DEFAULT"):
		a.defaults = append(a.defaults, defaultClause{column: column})
	case p.accept("SET", "VISIBLE"), p.accept("SET", "INVISIBLE"):
	default:
		p.unexpected()
	}
}

func (p *parser) renameClause(a *alterTable) {
	switch {
	case p.accept("COLUMN"):
		a.renamedColumns = append(a.renamedColumns, p.renaming())
	case p.acceptAny("INDEX", "KEY"):
		a.renamedIndexes = append(a.renamedIndexes, p.renaming())
	default:
		p.acceptAny("TO", "AS", "=")
		a.newID = p.subject()
	}
}

func (p *parser) renaming() renaming {
	from := p.name()
	p.expect("TO")
	return renaming{from, p.name()}
}

func (p *parser) convertClause(a *alterTable) {
	if !p.acceptCharsetKeyword() {
		p.unexpected()
	}
	a.converts = true
	if !p.accept("DEFAULT") {
		a.conversion.named = p.knownCharset(p.optionValue())
	}
	if p.at("COLLATE") {
		p.charsetOption(&a.conversion)
	}
}

// createIndex reads CREATE INDEX, whose second word is at start.
func (p *parser) createIndex(unique bool, start int) {
	index := schemas.Index{Name: p.name(), Unique: unique}
	p.skipUntil("ON")
	p.expect("ON")
	a := p.newAlter()
	index.Columns = p.keyParts()
	p.skipUntil()
	a.indexes = []indexSpec{{Index: index}}
	p.statement.action = &indexChange{alter: a, wording: p.wording(start, len(p.source))}
}

func (p *parser) dropIndex() {
	name := p.name()
	p.expect("ON")
	a := p.newAlter()
	p.skipUntil()
	a.droppedIndexes = []string{name}
	p.statement.action = &indexChange{alter: a}
}
