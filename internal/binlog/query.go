package binlog

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/binwire/binwire/schemas/ddl"
)

// Statement is a Query or ExecuteLoadQuery event. Its bytes are the event's.
type Statement struct {
	Thread uint32
	Text   []byte

	database, status               []byte
	server                         uint32
	mariaDB, failed, usesTemporary bool
}

// queryFixedSize is that of the fields before the status variables.
const queryFixedSize = 13

// ParseStatement reads a Query or ExecuteLoadQuery event.
func ParseStatement(e *Event) (Statement, error) {
	fixed := queryFixedSize
	if e.Type == ExecuteLoadQuery {
		fixed += 13 // the loaded file's id, its place in the text, and what to do with duplicates
	}
	if len(e.Body) < fixed {
		return Statement{}, cutShort(e)
	}
	databaseAt := fixed + int(binary.LittleEndian.Uint16(e.Body[11:]))
	textAt := databaseAt + int(e.Body[8]) + 1
	if len(e.Body) < textAt {
		return Statement{}, cutShort(e)
	}
	return Statement{
		Thread:        binary.LittleEndian.Uint32(e.Body),
		Text:          e.Body[textAt:],
		database:      e.Body[databaseAt : textAt-1],
		status:        e.Body[fixed:databaseAt],
		server:        e.ServerID,
		mariaDB:       e.MariaDB,
		usesTemporary: e.usesTemporary,
		failed:        binary.LittleEndian.Uint16(e.Body[9:]) != 0,
	}, nil
}

// The status variables that decide how a statement reads, and those whose size varies.
const (
	statusOptions           = 0
	statusSQLMode           = 1
	statusCharsets          = 4
	statusTimeZone          = 5
	statusCatalog           = 6
	statusInvoker           = 11
	statusUpdatedDatabases  = 12
	statusExplicitTimestamp = 16
)

// statusSizes gives the size of each status variable that has a fixed one.
var statusSizes = map[byte]int{statusOptions: 4, statusSQLMode: 8, 3: 4, statusCharsets: 6, 7: 2, 8: 2, 9: 8, 10: 4, 13: 3, statusExplicitTimestamp: 1, 17: 8, 18: 2, 19: 1, 20: 1}

// Query gives the statement with the session settings under which it ran.
func (s Statement) Query() ddl.Query {
	// MySQL logs explicit_defaults_for_timestamp only where it made a difference.
	query := ddl.Query{Database: string(s.database), Text: s.Text, ExplicitTimestampDefaults: true, MariaDB: s.mariaDB, Failed: s.failed}
	query.Session, query.UsesTemporary = ddl.Session{Server: s.server, Thread: s.Thread}, s.usesTemporary
	for rest := s.status; len(rest) > 1; {
		code, value := rest[0], rest[1:]
		size := statusSize(code, value)
		if size == 0 || size > len(value) {
			break // variables come in the order of their codes, so those that we need have passed
		}
		switch code {
		case statusOptions:
			const explicitTimestampOption = 1 << 24 // MariaDB's
			query.ExplicitTimestampDefaults = !s.mariaDB || binary.LittleEndian.Uint32(value)&explicitTimestampOption != 0
		case statusSQLMode:
			query.SQLMode = binary.LittleEndian.Uint64(value)
		case statusCharsets:
			query.ClientCollation, query.ServerCollation = binary.LittleEndian.Uint16(value), binary.LittleEndian.Uint16(value[4:])
			query.ConnectionCollation = binary.LittleEndian.Uint16(value[2:])
		case statusExplicitTimestamp:
			query.ExplicitTimestampDefaults = value[0] != 0
		}
		rest = value[size:]
	}
	return query
}

// statusSize is the size of the variable at the start of value, or 0 if that is not known.
func statusSize(code byte, value []byte) int {
	switch code {
	case statusTimeZone, statusCatalog:
		return 1 + int(value[0])
	case statusInvoker: // a user and a host
		if user := 1 + int(value[0]); user < len(value) {
			return user + 1 + int(value[user])
		}
		return 0
	case statusUpdatedDatabases:
		const tooManyToList = 254
		size := 1
		for n := 0; value[0] != tooManyToList && n < int(value[0]); n++ {
			size += bytes.IndexByte(value[size:], 0) + 1
		}
		return size
	}
	return statusSizes[code]
}

// Control is a statement that steers a transaction.
type Control uint8

// The controls.
const (
	NoControl Control = iota
	Begin
	Commit
	Rollback
	Savepoint
	RollbackTo
	XAStart
	XAEnd
	XACommit
	XARollback
)

// The server writes these statements itself, so each has one spelling.
var controlPrefixes = []struct {
	prefix  string
	control Control
}{
	{"SAVEPOINT ", Savepoint}, {"ROLLBACK TO ", RollbackTo},
	{"XA START ", XAStart}, {"XA END ", XAEnd}, {"XA COMMIT ", XACommit}, {"XA ROLLBACK ", XARollback},
}

// Control says whether the statement steers its transaction, and gives the savepoint or XA id that it names.
func (s Statement) Control() (control Control, name string) {
	switch string(s.Text) {
	case "BEGIN":
		return Begin, ""
	case "COMMIT":
		return Commit, ""
	case "ROLLBACK":
		return Rollback, ""
	}
	for _, candidate := range controlPrefixes {
		if name, ok := bytes.CutPrefix(s.Text, []byte(candidate.prefix)); ok {
			return candidate.control, string(name)
		}
	}
	return NoControl, ""
}

// StatementText gives the text of a RowsQuery event: the statement whose rows follow.
func StatementText(e *Event) []byte {
	if e.MariaDB || len(e.Body) == 0 {
		return e.Body
	}
	return e.Body[1:] // a length, cut to one byte
}

// CommitsInOnePhase reports whether an XAPrepare event is also the transaction's commit.
func CommitsInOnePhase(e *Event) (bool, error) {
	if len(e.Body) == 0 {
		return false, cutShort(e)
	}
	return e.Body[0] != 0, nil
}

// IncidentError describes an Incident event, by which the server says that changes are missing from its binlog.
func IncidentError(e *Event) error {
	const messageAt = 3
	return fmt.Errorf("the server logged an incident, so changes are missing from its binlog: %q", e.Body[min(messageAt, len(e.Body)):])
}
