package config

import "time"

// Connector is a connector's properties, parsed, with defaults filled in.
type Connector struct {
	Name        string
	Database    Database
	TopicGroups TopicGroups
	Clients     Clients
	Filter      *Filter
	Format      Format
	Snapshot    Snapshot
	Startup     Startup
	Signals     Signals
	History     History
	// OffsetsTopic is the connector's own offsets.storage.topic, or empty if it uses the worker's alone.
	OffsetsTopic string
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
	// Provided has the values that config providers gave, which are kept out of logs and statuses.
	Provided Provided
}

// Operations is a set of an envelope's operations.
type Operations struct{ Create, Update, Delete, Truncate bool }

// Worker is a worker's properties, parsed, with defaults filled in.
type Worker struct {
	// Kafka is the worker's own client, and Clients are those of connectors that override nothing.
	Kafka     Kafka
	Clients   Clients
	Overrides Overrides
	// IgnoresTopicGroups is topic.creation.enable=false.
	IgnoresTopicGroups         bool
	Group                      string
	Configs, Offsets, Statuses StorageTopic
	// ExactlyOnce is exactly.once.source.support=enabled.
	ExactlyOnce bool
	// JSONLog is log.format=json.
	JSONLog bool
	// Key, Value and MaxRecordBytes serve the connectors that do not set their own.
	Key, Value     Converter
	MaxRecordBytes int
	// Header is nil for SimpleHeaderConverter.
	Header *Converter
	// TrackTopics is topic.tracking.enable, and ResetTopics topic.tracking.allow.reset.
	TrackTopics, ResetTopics bool
	// Standalone is nil for a distributed worker.
	Standalone *Standalone
	// SessionTimeout, HeartbeatInterval and RebalanceTimeout pace the worker's Kafka group.
	SessionTimeout, HeartbeatInterval, RebalanceTimeout time.Duration
	REST                                                REST
	Providers                                           Providers
	// ConnectorPaths is connector.allowed.paths.
	ConnectorPaths Paths
	// Unused names the properties that were accepted but have no effect.
	Unused []string
}
