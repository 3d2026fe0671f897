package config

// Format holds what decides a record's bytes.
type Format struct {
	TopicPrefix, TopicDelimiter string
	Key, Value                  Converter
	// MariaDB is set by the class MariaDbConnector, whose events are named after it.
	MariaDB bool
	// Tombstones is tombstones.on.delete.
	Tombstones bool
	// ContextHeaders is extended.headers.enabled.
	ContextHeaders bool
	Types          Types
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
}
