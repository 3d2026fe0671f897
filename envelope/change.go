package envelope

import "github.com/binwire/binwire/schemas"

// Op is what happened. The row operations have the letter of an envelope's op field.
type Op byte

// The operations.
const (
	OpCreate   Op = 'c'
	OpUpdate   Op = 'u'
	OpDelete   Op = 'd'
	OpTruncate Op = 't'
	OpSchema   Op = 's' // a record for the schema-change topic
)

// Change is one changed row, or one DDL statement. It and all that it points
// to, except Table, are borrowed until the call that received it returns.
type Change struct {
	Op    Op
	Table *schemas.Table
	// Before and After have a slot for each of the table's columns, or are nil.
	// The slot of a column that is neither captured nor part of the key is null.
	Before, After []schemas.Value
	// Schema is set for OpSchema, in place of the three fields above.
	Schema *schemas.SchemaChange
	Source *Source
	// Row is the row's index in its rows event.
	Row int
	// Ordinal counts, from 0 and before any filter, the transaction's rows in this table.
	// For OpSchema it counts the statement's records.
	Ordinal int64
}

// Source says where in the binlog a change was found.
type Source struct {
	// Micros is the commit time, in microseconds since 1970.
	Micros   int64
	ServerID uint32
	// Transaction is the GTID, or else file:position. It is empty for what was not read from the binlog.
	Transaction []byte
	HasGTID     bool
	File        string
	Pos         uint64
	// Thread is the session that wrote the change, or NoThread.
	Thread   int64
	Snapshot SnapshotMarker
}

// NoThread is the Thread of a change whose session is not known.
const NoThread = -1

// SnapshotMarker is the source.snapshot field. It is empty while streaming.
type SnapshotMarker string

// The markers.
const (
	SnapshotTrue  SnapshotMarker = "true"
	SnapshotFirst SnapshotMarker = "first"
	SnapshotLast  SnapshotMarker = "last"
)

// Record is one Kafka record, borrowed until the call that received it returns.
type Record struct {
	Topic string
	// Key is nil for a table without one, and Value is nil for a tombstone.
	Key, Value []byte
	// Headers has room for the receiver to append one of its own.
	Headers []Header
	Role    Role
	// FirstPartition is set for a record that belongs in partition 0 whatever its key.
	FirstPartition bool
}

// Header is one of a record's headers.
type Header = struct {
	Key   string
	Value []byte
}

// Role tells apart the records that one change gives.
type Role string

// The roles.
const (
	RoleCreate    Role = "c"
	RoleUpdate    Role = "u"
	RoleDelete    Role = "d"
	RoleTruncate  Role = "t"
	RoleTombstone Role = "tombstone"
	RoleDDL       Role = "ddl"
)
