package ddl

import "github.com/binwire/binwire/schemas"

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
