package config

import "time"

// Connector is a connector's properties, parsed, with defaults filled in.
type Connector struct {
	Name     string
	Database Database
	Filter   *Filter
	Format   Format
	Snapshot SnapshotMode
	// Skipped is skipped.operations.
	Skipped Operations
	// SchemaChanges is include.schema.changes.
	SchemaChanges bool
	// WarnOnStatements is statement.events.handling.mode=warn.
	WarnOnStatements bool
	// MaxRetries is errors.max.retries; -1 means no limit.
	MaxRetries int
	// MaxRetryWait is retriable.restart.connector.wait.ms: the longest pause between attempts.
	MaxRetryWait time.Duration
	// MaxRecordBytes is the producer's max.request.size.
	MaxRecordBytes int
	// Unused names the properties that were accepted but have no effect.
	Unused []string
}

// Database says how to reach MySQL.
type Database struct {
	Host           string
	Port           int
	User, Password string
	ServerID       uint32
	SSLMode        SSLMode
	ConnectTimeout time.Duration
}

// SSLMode is database.ssl.mode.
type SSLMode string

// The SSL modes.
const (
	SSLPreferred SSLMode = "preferred"
	SSLDisabled  SSLMode = "disabled"
)

// SnapshotMode is snapshot.mode.
type SnapshotMode string

// The snapshot modes.
const (
	SnapshotNoData   SnapshotMode = "no_data"
	SnapshotRecovery SnapshotMode = "recovery"
)

// Operations is a set of an envelope's operations.
type Operations struct{ Create, Update, Delete, Truncate bool }

// Format holds what decides a record's bytes.
type Format struct {
	TopicPrefix, TopicDelimiter string
	Key, Value                  Converter
	// Tombstones is tombstones.on.delete.
	Tombstones bool
	// ContextHeaders is extended.headers.enabled.
	ContextHeaders bool
	Types          Types
}

// Converter holds a JsonConverter's options.
type Converter struct {
	// Schemas is schemas.enable.
	Schemas bool
	// NumericDecimals is decimal.format=NUMERIC.
	NumericDecimals bool
	Nulls           NullHandling
}

// NullHandling is replace.null.with.default.
type NullHandling string

// The ways to write a null in a field that has a default.
const (
	// NullsTruthful keeps a column's NULL, and gives the envelope's own fields their defaults.
	NullsTruthful NullHandling = ""
	NullsReplaced NullHandling = "true"
	NullsKept     NullHandling = "false"
)

// Types holds the handling modes of column types.
type Types struct {
	Decimal        DecimalMode
	UnsignedBigInt UnsignedBigIntMode
	Time           TimeMode
	Binary         BinaryMode
	// AdjustYears is enable.time.adjuster.
	AdjustYears bool
	// Unconvertible is event.converting.failure.handling.mode.
	Unconvertible FailureMode
}

// DecimalMode is decimal.handling.mode.
type DecimalMode string

// The decimal modes.
const (
	DecimalPrecise DecimalMode = "precise"
	DecimalDouble  DecimalMode = "double"
	DecimalString  DecimalMode = "string"
)

// UnsignedBigIntMode is bigint.unsigned.handling.mode.
type UnsignedBigIntMode string

// The modes of BIGINT UNSIGNED.
const (
	// UnsignedChecked publishes an int64, and stops at a value that does not fit one.
	UnsignedChecked UnsignedBigIntMode = ""
	UnsignedLong    UnsignedBigIntMode = "long"
	UnsignedPrecise UnsignedBigIntMode = "precise"
)

// TimeMode is time.precision.mode.
type TimeMode string

// The time modes.
const (
	TimeAdaptive     TimeMode = "adaptive_time_microseconds"
	TimeConnect      TimeMode = "connect"
	TimeISOString    TimeMode = "isostring"
	TimeMicroseconds TimeMode = "microseconds"
	TimeNanoseconds  TimeMode = "nanoseconds"
)

// BinaryMode is binary.handling.mode.
type BinaryMode string

// The binary modes.
const (
	BinaryBytes     BinaryMode = "bytes"
	BinaryBase64    BinaryMode = "base64"
	BinaryBase64URL BinaryMode = "base64-url-safe"
	BinaryHex       BinaryMode = "hex"
)

// FailureMode says what a value that cannot be converted does.
type FailureMode string

// The failure modes.
const (
	FailureStops FailureMode = "fail"
	FailureWarns FailureMode = "warn"
	FailureSkips FailureMode = "skip"
)

// Worker is a worker's properties, parsed, with defaults filled in.
type Worker struct {
	Brokers                    []string
	Group                      string
	Configs, Offsets, Statuses StorageTopic
	// ExactlyOnce is exactly.once.source.support=enabled.
	ExactlyOnce bool
	// Key, Value and MaxRecordBytes serve the connectors that do not set their own.
	Key, Value     Converter
	MaxRecordBytes int
	// SessionTimeout, HeartbeatInterval and RebalanceTimeout pace the worker's Kafka group.
	SessionTimeout, HeartbeatInterval, RebalanceTimeout time.Duration
	REST                                                REST
	// Unused names the properties that were accepted but have no effect.
	Unused []string
}

// REST says where the REST API is served.
type REST struct {
	// Host and Port are the listener's. Port 0 takes any free port.
	Host string
	Port int
	// Open is rest.auth=none: anyone who can reach the listener may use it.
	Open bool
	// AdvertisedHost and AdvertisedPort stand for the listener's in the worker's id, if set.
	AdvertisedHost string
	AdvertisedPort int
}

// StorageTopic is one of Connect's three compacted topics.
type StorageTopic struct {
	Name string
	// Partitions and ReplicationFactor are -1 for the broker's default. A ReplicationFactor of 0
	// is unset: 3, or the number of brokers if that is fewer.
	Partitions, ReplicationFactor int
}
