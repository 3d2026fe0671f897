package ddl

import (
	"cmp"

	"github.com/binwire/binwire/schemas"
)

// Parse reads a statement, in linear time. It keeps no reference to q.Text.
// Transaction control (BEGIN, COMMIT, ROLLBACK, SAVEPOINT, XA) is left to the caller.
func Parse(q Query) *Statement {
	p := newParser(q)
	s := p.statement
	p.statementSettings()
	first, start := p.token, *p
	p.dispatch()
	if s.Kind == Write || s.WritesRows {
		start.survey(&s.uses, false)
	}
	if s.Kind == Definition && !p.atEnd() {
		p.unexpected()
	}
	s.problem = cmp.Or(p.charsetProblem, p.err)
	switch {
	case s.Kind == Write && (p.err != nil || s.garbledNames):
		s.Tables, s.callsOnly = nil, false
	case s.Kind == Definition:
		s.text = p.wholeText()
		s.wording = p.wording(first.start, len(p.source))
	case s.Kind == Irrelevant && announced(p.source, first) && !holdsPassword(start.lexer, first):
		s.text = p.wholeText()
	}
	s.Tables = distinct(s.Tables)
	return s
}

// ParseShown reads the output of SHOW CREATE TABLE, or a statement that spells out as much.
func ParseShown(q Query) *Statement {
	q.shown = true
	return Parse(q)
}

// statementSettings passes MariaDB's SET STATEMENT ... FOR. If that sets sql_mode, the event has
// the new mode, but the text was read under the session's, which was most likely a plain one.
func (p *parser) statementSettings() {
	for p.accept("SET", "STATEMENT") {
		for !p.atEnd() && !p.accept("FOR") {
			if p.at("SQL_MODE") {
				p.mode, p.modeUntold = 0, true
			}
			p.skip()
		}
	}
}

func (p *parser) dispatch() {
	if p.atEnd() {
		return
	}
	switch verb := p.takeKeyword(); verb {
	case "CREATE":
		p.create()
	case "ALTER":
		p.alter()
	case "DROP":
		p.drop()
	case "RENAME":
		if p.acceptAny("TABLE", "TABLES") {
			p.renameTables()
		}
	case "TRUNCATE":
		p.statement.Kind = Truncate
		p.accept("TABLE")
		p.subject()
	case "ANALYZE":
		p.analyze()
	case "OPTIMIZE":
		p.optimize()
	case "GRANT", "REVOKE", "SET", "FLUSH", "REPAIR", "INSTALL", "UNINSTALL", "RELEASE":
	default:
		p.write(verb)
	}
}

func (p *parser) create() {
	start := p.token.start
	replaces := p.accept("OR", "REPLACE")
	switch {
	case p.accept("TABLE"):
		p.createTable(replaces)
	case p.accept("SEQUENCE"):
		p.createSequence()
	case p.accept("TEMPORARY", "TABLE"), p.accept("TEMPORARY", "SEQUENCE"):
		p.createTemporary()
	case p.acceptAny("DATABASE", "SCHEMA"):
		p.createDatabase(replaces)
	case p.accept("UNIQUE", "INDEX"):
		p.createIndex(indexSpec{Index: schemas.Index{Unique: true}, replaces: replaces}, start)
	case p.accept("INDEX"), p.accept("FULLTEXT", "INDEX"), p.accept("SPATIAL", "INDEX"), p.accept("VECTOR", "INDEX"):
		p.createIndex(indexSpec{replaces: replaces}, start)
	default:
		p.createProgram(false)
	}
}

func (p *parser) alter() {
	ignore := false
	for p.at("ONLINE", "IGNORE") {
		ignore = p.advance().is("IGNORE") || ignore
	}
	switch {
	case p.accept("TABLE"):
		p.alterTable(ignore)
	case p.acceptAny("DATABASE", "SCHEMA"):
		p.alterDatabase()
	default:
		p.createProgram(true)
	}
}

func (p *parser) drop() {
	switch {
	case p.acceptAny("TABLE", "TABLES"):
		p.dropTables()
	case p.accept("SEQUENCE"):
		p.dropSequences()
	case p.accept("TEMPORARY"):
		p.advance()
		p.dropTemporaries()
	case p.acceptAny("DATABASE", "SCHEMA"):
		p.dropDatabase()
	case p.accept("INDEX"):
		p.dropIndex()
	default:
		p.dropPrograms()
	}
}
