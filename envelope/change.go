package envelope

import "github.com/binwire/binwire/schemas"

// Op is what happened. The row operations have the letter of an envelope's op field.
type Op byte

// The operations.
const (
	OpRead      Op = 'r' // a row of a snapshot
	OpCreate    Op = 'c'
	OpUpdate    Op = 'u'
	OpDelete    Op = 'd'
	OpTruncate  Op = 't'
	OpSchema    Op = 's' // a record for the schema-change topic
	OpBegin     Op = 'B' // the start of Source's transaction, for the transaction topic
	OpEnd       Op = 'E' // its end
	OpHeartbeat Op = 'h' // a sign of life, whose Source may be empty
	// OpNotification is a step of a snapshot, for the notification topic. Its Source is empty.
	OpNotification Op = 'n'
	// OpRepair mends one key of Table's topic, with records that are encoded already. Its Source is empty.
	OpRepair Op = 'R'
)

// HasBefore reports whether a change of this kind has a row as it was.
func (op Op) HasBefore() bool { return op == OpUpdate || op == OpDelete }

// HasAfter reports whether a change of this kind has a row as it is.
func (op Op) HasAfter() bool { return op == OpCreate || op == OpUpdate || op == OpRead }

// Change is one row, one DDL statement, a transaction's boundary, a heartbeat or a notification.
// It and all that it points to, except Table, are borrowed until the call that received it returns.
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
	// Preceding counts the transaction's events before this change, if transaction metadata is on.
	Preceding EventCount
	// Counts is set for OpEnd: the tables that have had events, in the order of their first.
	Counts []TableCount
	// Notification is set for OpNotification.
	Notification *Notification
	// Repair is set for OpRepair, in place of Before and After.
	Repair []Record
}

// EventCount counts a transaction's events: all of them, and those of one table.
type EventCount struct{ Total, Table int64 }

// Plus returns the count after n more events of the table.
func (c EventCount) Plus(n int64) EventCount { return EventCount{c.Total + n, c.Table + n} }

// TableCount is the number of a transaction's events in one table.
type TableCount struct {
	Table  schemas.TableID
	Events int64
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
	// Query is the statement that made the change, for include.query, or empty.
	Query string
}

// NoThread is the Thread of a change whose session is not known.
const NoThread = -1

// SnapshotMarker is the source.snapshot field. It is empty while streaming.
type SnapshotMarker string

// The markers.
const (
	SnapshotTrue         SnapshotMarker = "true"
	SnapshotFirst        SnapshotMarker = "first"
	SnapshotLast         SnapshotMarker = "last"
	SnapshotFirstInTable SnapshotMarker = "first_in_data_collection"
	SnapshotLastInTable  SnapshotMarker = "last_in_data_collection"
	SnapshotIncremental  SnapshotMarker = "incremental"
)

// Record is one Kafka record, borrowed until the call that received it returns.
type Record struct {
	Topic string
	// Key is nil for a table without one, and Value is nil for a tombstone.
	Key, Value []byte
	// Headers has room for the receiver to append one of its own.
	Headers []Header
	Role    Role
	// Partition, if HasPartition, is where the record belongs whatever its key.
	Partition int32
	// HasPartition and HasTimestamp are false where the choice is the producer's.
	HasPartition, HasTimestamp bool
	// Timestamp is in milliseconds since 1970.
	Timestamp int64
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
	RoleRead         Role = "r"
	RoleCreate       Role = "c"
	RoleUpdate       Role = "u"
	RoleDelete       Role = "d"
	RoleTruncate     Role = "t"
	RoleTombstone    Role = "tombstone"
	RoleDDL          Role = "ddl"
	RoleBegin        Role = "begin"
	RoleEnd          Role = "end"
	RoleDeadLetter   Role = "dead"
	RoleHeartbeat    Role = "heartbeat"
	RoleNotification Role = "notification"
)
