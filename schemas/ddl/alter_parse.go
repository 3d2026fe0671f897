package ddl

import (
	"cmp"
	"strings"
)

func (p *parser) newAlter() *alterTable {
	p.statement.Kind = Definition
	a := &alterTable{id: p.subject(), tableBody: p.newBody()}
	p.statement.action = a
	return a
}

// alterTable reads on past a clause that it cannot follow, since a later one may name another table.
func (p *parser) alterTable(ignore bool) {
	ifExists := p.accept("IF", "EXISTS")
	a := p.newAlter()
	a.ifExists = ifExists
	p.lockWait()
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
	if ignore && (a.rebuilds || len(a.indexes)+len(a.columns) > 0) && len(a.emptied) == 0 { // It removes the rows that break a constraint.
		a.emptied = append(a.emptied, cmp.Or(a.newID, a.id))
	}
}

func (p *parser) alterClause(a *alterTable) {
	switch {
	case p.partitionClause(a), p.accept("ENABLE", "KEYS"), p.accept("DISABLE", "KEYS"):
	case p.accept("RENAME"):
		p.renameClause(a)
	case p.acceptAny("ALGORITHM", "LOCK"):
		a.rebuilds = strings.EqualFold(p.optionValue(), "COPY") || a.rebuilds
	default:
		a.rebuilds = a.rebuilds || !p.atConditionalClause()
		p.definitionClause(a)
	}
}

func (p *parser) definitionClause(a *alterTable) {
	switch {
	case p.accept("ADD"):
		p.addClause(a)
	case p.accept("DROP"):
		p.dropClause(a)
	case p.accept("CHANGE"):
		p.accept("COLUMN")
		conditional := p.accept("IF", "EXISTS")
		p.placedColumn(a, p.columnName(), conditional)
	case p.accept("MODIFY"):
		p.accept("COLUMN")
		conditional := p.accept("IF", "EXISTS")
		ahead := *p
		p.placedColumn(a, ahead.columnName(), conditional)
	case p.accept("ALTER"):
		p.alterColumnClause(a)
	case p.accept("CONVERT", "TO"):
		p.convertClause(a)
	case p.accept("ORDER", "BY"):
		p.list(func() { p.name(); p.skipUntil(",") })
	case p.accept("FORCE"):
	case p.accept("WITH", "VALIDATION"), p.accept("WITHOUT", "VALIDATION"):
	case p.acceptAny("SECONDARY_LOAD", "SECONDARY_UNLOAD"), p.tableOption(&a.tableBody):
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
	case p.accept("CONVERT", "PARTITION"):
		p.name()
		p.expect("TO", "TABLE")
		a.detached = p.subject()
		a.emptied = append(a.emptied, a.id, a.detached)
	case p.accept("CONVERT", "TABLE"):
		a.absorbed = p.subject()
		a.emptied = append(a.emptied, a.id, a.absorbed)
	case p.accept("PARTITION", "BY"):
		a.rebuilds, a.partitions = true, true
	case p.accept("REMOVE", "PARTITIONING"):
		a.rebuilds = true
	case p.at("ADD", "COALESCE", "REORGANIZE", "ANALYZE", "CHECK", "OPTIMIZE", "REBUILD", "REPAIR") && p.peek().is("PARTITION"):
	default:
		return false
	}
	p.skipUntil()
	return true
}

func (p *parser) addClause(a *alterTable) {
	if p.accept("SYSTEM", "VERSIONING") {
		a.addsVersioning = true
		return
	}
	if !p.accept("COLUMN") && (p.period(&a.tableBody) || p.constraint(&a.tableBody)) {
		return
	}
	conditional := p.accept("IF", "NOT", "EXISTS")
	if p.at("(") {
		p.group(func() { p.tableElement(&a.tableBody, conditional) })
		return
	}
	p.placedColumn(a, "", conditional)
}

// placedColumn reads a column's definition and position. replaces is empty for a new column.
func (p *parser) placedColumn(a *alterTable, replaces string, conditional bool) {
	clause := columnClause{replaces: replaces, spec: p.column(&a.tableBody, conditional), conditional: conditional}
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
		a.droppedIndexes = append(a.droppedIndexes, p.nameIfExists())
	case p.accept("CONSTRAINT"):
		a.droppedConstraints = append(a.droppedConstraints, p.nameIfExists())
	case p.accept("FOREIGN", "KEY"):
		a.droppedForeignKeys = append(a.droppedForeignKeys, p.nameIfExists())
	case p.accept("CHECK"):
		p.nameIfExists()
	case p.accept("SYSTEM", "VERSIONING"):
		a.dropsVersioning = true
	case p.accept("PERIOD", "FOR"), p.accept("PERIOD", "IF", "EXISTS", "FOR"):
		a.droppedPeriod = p.name()
	default:
		if p.accept("COLUMN"); p.accept("IF", "EXISTS") {
			a.droppedIfExists = append(a.droppedIfExists, p.columnName())
		} else {
			a.droppedColumns = append(a.droppedColumns, p.columnName())
		}
		p.acceptAny("RESTRICT", "CASCADE")
	}
}

// nameIfExists reads the name of something whose absence is no matter.
func (p *parser) nameIfExists() string {
	p.accept("IF", "EXISTS")
	return p.name()
}

func (p *parser) alterColumnClause(a *alterTable) {
	if p.acceptAny("INDEX", "KEY", "CHECK", "CONSTRAINT") {
		p.nameIfExists()
		p.accept("NOT")
		if !p.acceptAny("VISIBLE", "INVISIBLE", "ENFORCED", "IGNORED") {
			p.unexpected()
		}
		return
	}
	p.accept("COLUMN")
	clause := defaultClause{ifExists: p.accept("IF", "EXISTS"), column: p.columnName()}
	switch {
	case p.accept("SET", "DEFAULT"):
		clause.value = p.defaultValue()
		a.defaults = append(a.defaults, clause)
	case p.accept("DROP", "DEFAULT"):
		a.defaults = append(a.defaults, clause)
	case p.accept("SET", "VISIBLE"):
		a.madeVisible = append(a.madeVisible, clause.column)
	case p.accept("SET", "INVISIBLE"):
		a.madeInvisible = append(a.madeInvisible, clause.column)
	default:
		p.unexpected()
	}
}

func (p *parser) renameClause(a *alterTable) {
	switch {
	case p.accept("COLUMN"):
		a.renamedColumns, a.rebuilds = append(a.renamedColumns, p.renaming()), true
	case p.acceptAny("INDEX", "KEY"):
		a.renamedIndexes, a.rebuilds = append(a.renamedIndexes, p.renaming()), true
	default:
		p.acceptAny("TO", "AS", "=")
		a.newID = p.subject()
	}
}

func (p *parser) renaming() renaming {
	r := renaming{ifExists: p.accept("IF", "EXISTS"), from: p.name()}
	p.expect("TO")
	r.to = p.name()
	return r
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
func (p *parser) createIndex(index indexSpec, start int) {
	index.ifNotExists = p.accept("IF", "NOT", "EXISTS")
	index.Name = p.name()
	p.indexOptions(&index, "ON")
	p.expect("ON")
	a := p.newAlter()
	p.keyParts(&index)
	p.indexOptions(&index)
	a.indexes, a.rebuilds = []indexSpec{index}, !index.ifNotExists
	p.statement.action = &indexChange{alter: a, wording: p.wording(start, len(p.source))}
}

func (p *parser) dropIndex() {
	ifExists := p.accept("IF", "EXISTS")
	name := p.name()
	p.expect("ON")
	a := p.newAlter()
	p.skipUntil()
	a.droppedIndexes, a.rebuilds = []string{name}, !ifExists
	p.statement.action = &indexChange{alter: a}
}
