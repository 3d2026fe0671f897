// Package ddl follows table definitions through the statements of a binlog.
//
// [Parse] reads a logged statement without knowing any table, and [Catalog.Apply] works out
// what it did. [ReadServer] builds the first catalog from SHOW CREATE TABLE. The parser reads
// columns, keys, character sets and names, and skips the rest. The server has already accepted
// each statement, so nothing is validated; but nothing is guessed either. What cannot be
// followed makes its tables unknown, which matters only if their rows are wanted.
//
// The package does no I/O of its own. A Catalog belongs to one goroutine, and the tables that
// it hands out never change.
package ddl

import (
	"cmp"
	"slices"
	"strings"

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

	// shown marks the output of SHOW CREATE TABLE.
	shown bool
}

// The bits of sql_mode that change how a statement reads.
const (
	modeRealAsFloat        = 1 << 0
	modeANSIQuotes         = 1 << 2
	modeNoBackslashEscapes = 1 << 20
)

// Kind says what a statement means to a reader of the binlog.
type Kind uint8

// The kinds of statement.
const (
	// Irrelevant touches no base table: accounts, views, routines, FLUSH, temporary tables.
	Irrelevant Kind = iota
	// Definition may change the definitions of Tables and Databases.
	Definition
	// Truncate empties Tables.
	Truncate
	// Write changes rows of Tables without row events. Tables is empty when the text does not
	// tell. It can name a view, and it leaves out whatever triggers and functions write.
	Write
)

// Statement is a parsed query. Its names are spelled as they were written.
type Statement struct {
	Kind      Kind
	Tables    []schemas.TableID
	Databases []string
	// IfNotExists marks a CREATE ... IF NOT EXISTS.
	IfNotExists bool
	// StartsTransaction marks CREATE TABLE ... START TRANSACTION: its rows and a commit follow.
	StartsTransaction bool
	// WritesRows marks a CREATE TABLE ... SELECT whose rows are not in the binlog.
	WritesRows bool

	action       action
	droppedViews []schemas.TableID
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

// action is what a Definition does to a catalog. Its error makes the statement's tables unknown.
type action interface {
	apply(*edit) error
}

// Parse reads a statement, in linear time. It keeps no reference to q.Text.
// Transaction control (BEGIN, COMMIT, ROLLBACK, SAVEPOINT, XA) is left to the caller.
func Parse(q Query) *Statement {
	p := newParser(q)
	s := p.statement
	first := p.token
	p.dispatch()
	if s.Kind == Definition && !p.atEnd() {
		p.unexpected()
	}
	s.problem = cmp.Or(p.charsetProblem, p.err)
	switch {
	case s.Kind == Write && (p.err != nil || s.garbledNames):
		s.Tables = nil
	case s.Kind == Definition:
		s.text = p.wholeText()
		s.wording = p.wording(first.start, len(p.source))
	case s.Kind == Irrelevant && announced(p.source, first):
		s.text = p.wholeText()
	}
	s.Tables = distinct(s.Tables)
	return s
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
	case "GRANT", "REVOKE", "SET", "FLUSH", "ANALYZE", "OPTIMIZE", "REPAIR", "INSTALL", "UNINSTALL":
	default:
		p.write(verb)
	}
}

func (p *parser) create() {
	start := p.token.start
	switch {
	case p.accept("TABLE"):
		p.createTable()
	case p.acceptAny("DATABASE", "SCHEMA"):
		p.createDatabase()
	case p.accept("UNIQUE", "INDEX"):
		p.createIndex(true, start)
	case p.accept("INDEX"), p.accept("FULLTEXT", "INDEX"), p.accept("SPATIAL", "INDEX"):
		p.createIndex(false, start)
	}
}

func (p *parser) alter() {
	switch {
	case p.accept("TABLE"):
		p.alterTable()
	case p.acceptAny("DATABASE", "SCHEMA"):
		p.alterDatabase()
	}
}

func (p *parser) drop() {
	switch {
	case p.acceptAny("TABLE", "TABLES"):
		p.dropTables()
	case p.acceptAny("DATABASE", "SCHEMA"):
		p.dropDatabase()
	case p.accept("INDEX"):
		p.dropIndex()
	case p.accept("VIEW"):
		p.accept("IF", "EXISTS")
		p.list(func() { p.statement.droppedViews = append(p.statement.droppedViews, p.tableID()) })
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

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func quoteTable(id schemas.TableID) string { return quoteName(id.Database) + "." + quoteName(id.Name) }
