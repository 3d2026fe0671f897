package config

import "cmp"

// Format holds what decides a record's bytes.
type Format struct {
	TopicPrefix, TopicDelimiter string
	Key, Value                  Converter
	// Header is nil for SimpleHeaderConverter.
	Header *Converter
	// MariaDB is set by the class MariaDbConnector, whose events are named after it.
	MariaDB bool
	// Tombstones is tombstones.on.delete.
	Tombstones bool
	// ContextHeaders is extended.headers.enabled.
	ContextHeaders bool
	// Transactions is provide.transaction.metadata.
	Transactions bool
	// Query is include.query.
	Query bool
	// SkipUnchanged is skip.messages.without.change.
	SkipUnchanged bool
	// Skipped is skipped.operations.
	Skipped Operations
	// TransactionSuffix is topic.transaction.
	TransactionSuffix string
	// HeartbeatPrefix and HeartbeatName are topic.heartbeat.prefix and topic.heartbeat.name.
	HeartbeatPrefix, HeartbeatName string
	Naming                         Naming
	// NotificationTopic is empty unless notification.enabled.channels lists sink.
	NotificationTopic string
	// reserved gives the use of each topic that is not a table's.
	reserved map[string]string
	Types    Types
	// Transforms is the chain that every record passes through.
	Transforms []Transform
}

// TransactionTopic names the topic of transactions' BEGIN and END records.
func (f *Format) TransactionTopic() string {
	return f.TopicPrefix + f.TopicDelimiter + f.TransactionSuffix
}

// HeartbeatTopic names the topic of heartbeats.
func (f *Format) HeartbeatTopic() string {
	return cmp.Or(f.HeartbeatName, f.HeartbeatPrefix+f.TopicDelimiter+f.TopicPrefix)
}

var formatRows = table[connectorDraft]{
	honour("topic.delimiter", ".", "what joins the parts of a topic's name",
		into(func(c *connectorDraft) *string { return &c.Format.TopicDelimiter }, topicName)),
	honour("tombstones.on.delete", "true", "whether a tombstone follows each delete",
		boolean(func(c *connectorDraft) *bool { return &c.Format.Tombstones })),
	honour("include.schema.changes", "true", "whether DDL is published to the topic named by topic.prefix",
		boolean(func(c *connectorDraft) *bool { return &c.SchemaChanges })),
	honour("extended.headers.enabled", "true", "whether records carry Debezium's context headers",
		boolean(func(c *connectorDraft) *bool { return &c.Format.ContextHeaders })),
	honour("provide.transaction.metadata", "false", "whether events are numbered within their transaction, whose BEGIN and END go to the transaction topic",
		boolean(func(c *connectorDraft) *bool { return &c.Format.Transactions })),
	honour("topic.transaction", "transaction", "what follows topic.prefix in the transaction topic's name",
		into(func(c *connectorDraft) *string { return &c.Format.TransactionSuffix }, topicName)),
	honour("topic.heartbeat.prefix", "__debezium-heartbeat", "what precedes topic.prefix in the heartbeat topic's name",
		into(func(c *connectorDraft) *string { return &c.Format.HeartbeatPrefix }, topicName)),
	honour("topic.heartbeat.name", "", "the heartbeat topic's whole name",
		into(func(c *connectorDraft) *string { return &c.Format.HeartbeatName }, topicName)),
	honour("include.query", "false", "whether source.query holds the statement, if the server logs it; it stays null if the statement writes a table with a masked or truncated column",
		boolean(func(c *connectorDraft) *bool { return &c.Format.Query })),
	honour("skip.messages.without.change", "false", "whether an update is left out if its key and published values stay the same",
		boolean(func(c *connectorDraft) *bool { return &c.Format.SkipUnchanged })),
}

// SideTopics lists the topics of the records that are no table's, as the transforms route them. One is "" if each record decides.
func (c *Connector) SideTopics() (topics []string) {
	f := &c.Format
	add := func(written bool, topic string) {
		if written {
			topics = append(topics, f.Destination(topic))
		}
	}
	add(c.SchemaChanges, f.TopicPrefix)
	add(f.Transactions, f.TransactionTopic())
	add(c.Capture.HeartbeatInterval > 0, f.HeartbeatTopic())
	add(f.NotificationTopic != "", f.NotificationTopic)
	return topics
}
