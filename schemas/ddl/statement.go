// Package ddl follows table definitions through the statements of a binlog.
//
// [Parse] reads a logged statement, in MySQL's dialect or MariaDB's, without knowing any table, and
// [Catalog.Apply] works out what it did. [ReadServer] builds the first catalog from SHOW CREATE
// TABLE. The parser reads columns, keys, character sets and names, and skips the rest. The server
// has already accepted each statement, so nothing is validated; but nothing is guessed either.
// What cannot be followed makes its tables unknown, which matters only if their rows are wanted.
//
// A catalog also keeps the names that views, triggers and routines use, so that [Catalog.Writes]
// can tell which tables a statement-format write reaches.
//
// The package does no I/O of its own. A Catalog belongs to one goroutine, and the tables that
// it hands out never change.
package ddl

import (
	"cmp"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// Query is a statement as a query event logs it.
type Query struct {
	// Database is the session's default database.
	Database string
	// Text is in the character set of ClientCollation, and is UTF-8 if that is 0.
	Text                             []byte
	SQLMode                          uint64
	ClientCollation, ServerCollation uint16
	// ConnectionCollation is what the server converts strings to as it reads them.
	ConnectionCollation uint16
	// ExplicitTimestampDefaults is explicit_defaults_for_timestamp, which the server logs only
	// with a statement that defines a TIMESTAMP column. It has no effect on other statements.
	ExplicitTimestampDefaults bool
	// MariaDB says that the server speaks that dialect.
	MariaDB bool
	// Failed says that the event has an error code. The server logs a failure that left a trace.
	Failed bool
	// Session ran the statement. UsesTemporary says that it may have opened a temporary table for it.
	Session       Session
	UsesTemporary bool

	// shown marks the output of SHOW CREATE TABLE.
	shown bool
}

// The bits of sql_mode that change how a statement reads.
const (
	modeRealAsFloat        = 1 << 0
	modeANSIQuotes         = 1 << 2
	modeOracle             = 1 << 9  // MariaDB
	modeMSSQL              = 1 << 10 // MariaDB
	modeMaxDB              = 1 << 12 // MariaDB
	modeNoAutoValueOnZero  = 1 << 19
	modeNoBackslashEscapes = 1 << 20
)

// Kind says what a statement means to a reader of the binlog.
type Kind uint8

// The kinds of statement.
const (
	// Irrelevant touches no base table: accounts, views, routines, FLUSH, temporary tables.
	// A catalog has to see it all the same: see [Statement.Defines].
	Irrelevant Kind = iota
	// Definition may change the definitions of Tables and Databases.
	Definition
	// Truncate empties Tables.
	Truncate
	// Write changes rows of Tables without row events. Tables is empty when the text does not
	// tell. [Catalog.Writes] sees through views, triggers and functions.
	Write
)

// Statement is a parsed query. Its names are spelled as they were written.
type Statement struct {
	Kind      Kind
	Tables    []schemas.TableID
	Databases []string
	// IfNotExists marks a CREATE ... IF NOT EXISTS.
	IfNotExists bool
	// WritesRows marks a CREATE TABLE ... SELECT whose rows are not in the binlog.
	WritesRows bool

	action action
	// uses holds what a statement that writes rows reads and calls.
	uses schemas.Program
	// callsOnly marks the SELECT or DO that stands for the call of a function.
	callsOnly bool
	// event is INSERT, UPDATE or DELETE if the statement does nothing else to Tables, and is else empty.
	event string
	// An UPDATE of a join sets bareColumns without naming their tables, and names no other column of joinedOnly.
	bareColumns []string
	joinedOnly  map[schemas.TableID]bool
	// session and usesTemporary are as in Query.
	session       Session
	usesTemporary bool
	// problem says why the statement cannot be followed.
	problem error
	// garbledNames is set when a name could not be decoded, so that it may be any non-ASCII name.
	garbledNames bool
	// database is the session's default.
	database string
	// text is the whole statement in UTF-8, or empty if no schema-change record is due.
	text string
	// wording is the statement as a record that describes its table or database words it.
	wording string
}

// Defines reports whether the statement may change a catalog.
func (s *Statement) Defines() bool { return s.Kind == Definition || s.action != nil }

// action is what a statement does to a catalog. Its error makes the statement's tables unknown.
type action interface {
	apply(*edit) error
}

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

// distinct removes repeats, keeping the order of first appearance.
func distinct(ids []schemas.TableID) []schemas.TableID {
	seen := make(map[schemas.TableID]bool, len(ids))
	return slices.DeleteFunc(slices.Clone(ids), func(id schemas.TableID) bool {
		repeat := seen[id]
		seen[id] = true
		return repeat
	})
}
