package config

import "time"

// Connector is a connector's properties, parsed, with defaults filled in.
type Connector struct {
	Name     string
	Database Database
	Filter   *Filter
	Format   Format
	Snapshot Snapshot
	Startup  Startup
	Signals  Signals
	// LogsNotifications says that notification.enabled.channels lists log.
	LogsNotifications bool
	// SchemaChanges is include.schema.changes.
	SchemaChanges bool
	Capture       Capture
	Delivery
	// Unused names the properties that were accepted but have no effect.
	Unused []string
	// OldNames gives today's name for each property, or property=value, that has one of Debezium's earlier names.
	OldNames map[string]string
}

// Operations is a set of an envelope's operations.
type Operations struct{ Create, Update, Delete, Truncate bool }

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
