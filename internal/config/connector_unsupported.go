package config

import "strings"

const history = "schema.history.internal"

var (
	refuseInConnector = refuse[connectorDraft]
	ignoreInConnector = ignore[connectorDraft]
)

var refusedConnectorRows = table[connectorDraft]{
	refuseInConnector("certificates for MySQL",
		"database.ssl.keystore", "database.ssl.keystore.password", "database.ssl.truststore", "database.ssl.truststore.password"),
	refuseInConnector("the JDBC driver's TLS options", driverKeys("useSSL", "requireSSL", "verifyServerCertificate")...).unless("false"),
	refuseInConnector("the JDBC driver's security options", driverKeys("ssl*", "tls*", "enabledTLS*", "enabledSSL*", "trust*",
		"clientCertificate*", "serverRSAPublicKeyFile", "socks*", "*uthenticationPlugins")...),
	refuseInConnector("other JDBC drivers", "database.jdbc.driver").unless("com.mysql.cj.jdbc.Driver", "com.mysql.jdbc.Driver"),
	refuseInConnector("other JDBC drivers", "database.protocol").unless("jdbc:mysql"),
	refuseInConnector("statements on connecting", "database.initial.statements"),
	refuseInConnector("other timeouts for the server's side of the stream", "binlog.net.read.timeout", "binlog.net.write.timeout").unless("0"),

	refuseInConnector("keys other than the table's own", "message.key.columns"),
	refuseInConnector("dropping updates that change nothing", "skip.messages.without.change").unless("false"),
	refuseInConnector("column masks and truncation", "column.mask.*", "column.truncate.*").
		advise("leave the column out with column.exclude.list"),
	refuseInConnector("source types in schemas", "column.propagate.source.type", "datatype.propagate.source.type"),
	refuseInConnector("filters on GTID sources", "gtid.source.includes", "gtid.source.excludes"),
	refuseInConnector("resuming by file and position despite GTIDs", "gtid.ignore.on.recovery").unless("false"),
	refuseInConnector("resuming at an unchecked position", "internal.log.position.check.enable").unless("true"),
	refuseInConnector("a cap on captured tables", "guardrail.collections.max").unless("0"),
	refuseInConnector("a chosen start position", "scan.startup.*").
		advise("remove the property; to move a stopped connector, PATCH its offsets"),

	refuseInConnector("the SQL statement in events", "include.query").unless("false"),
	refuseInConnector("comments in schemas", "include.schema.comments").unless("false"),
	refuseInConnector("transaction metadata", "provide.transaction.metadata").unless("false"),
	refuseInConnector("name adjustment", "schema.name.adjustment.mode", "field.name.adjustment.mode").unless("none"),
	refuseInConnector("heartbeats", "heartbeat.interval.ms").unless("0").
		advise("remove the property: binwire's position advances without them"),
	refuseInConnector("heartbeats", "heartbeat.action.query"),
	refuseInConnector("other topic naming strategies", "topic.naming.strategy").unless("io.debezium.schema.DefaultTopicNamingStrategy"),
	refuseInConnector("custom type converters", "converters"),
	refuseInConnector("post processors", "post.processors"),
	refuseInConnector("transforms", "transforms", "predicates"),
	headerConverterRow[connectorDraft](),
	refuseInConnector("narrowing the schema-change topic", history+".store.only.captured.tables.ddl", history+".store.only.captured.databases.ddl").
		unless("false").advise("remove the property, or set include.schema.changes=false").mootIf(noSchemaChanges),
	refuseInConnector("filters on DDL", "internal."+history+".ddl.filter", history+".ddl.filter"),

	refuseInConnector("signals", "signal.enabled.channels").unless("source"),
	refuseInConnector("signals", "signal.data.collection", "signal.file", "signal.kafka.*", "signal.consumer.*"),
	refuseInConnector("notifications", "notification.enabled.channels", "notification.sink.topic.name"),

	refuseInConnector("passing over events that cannot be read", "event.processing.failure.handling.mode",
		"event.deserialization.failure.handling.mode", "inconsistent.schema.handling.mode").unless("fail"),
	refuseInConnector("passing over records that fail", "errors.tolerance").unless("none"),
	refuseInConnector("dead-letter topics", "errors.deadletterqueue.*"),
	refuseInConnector("topic creation rules", "topic.creation.*").
		advise("remove the property, and create the topics beforehand or let the broker's defaults apply"),
	refuseInConnector("transactions cut by the connector", "transaction.boundary").unless("poll", "interval"),

	refuseInConnector("Java classes", "sourceinfo.struct.maker").unless("io.debezium.connector.mysql.MySqlSourceInfoStructMaker"),
	refuseInConnector("Java classes", "transaction.metadata.factory").unless("io.debezium.pipeline.txmetadata.DefaultTransactionMetadataFactory"),
	refuseInConnector("Java classes", "*.custom.name"),
}

var unusedConnectorRows = table[connectorDraft]{
	ignoreInConnector("table definitions live in the connector's state topic, and DDL that cannot be parsed matters only for a captured table",
		history, history+".*"),
	ignoreInConnector("binwire sizes its own batches, buffers and transactions, and does not poll",
		"max.batch.size", "max.queue.size", "max.queue.size.in.bytes", "poll.interval.ms", "binlog.buffer.size", "query.fetch.size",
		"min.row.count.to.stream.results", "topic.cache.size", "transaction.boundary.interval.ms", "streaming.delay.ms"),
	ignoreInConnector("binwire watches its own connections",
		"connect.keep.alive", "connect.keep.alive.*", "connection.validation.timeout.ms", "database.query.timeout.ms",
		"use.nongraceful.disconnect", "internal.custom.retriable.exception"),
	ignoreInConnector("no rows are snapshotted, no locks are taken and nothing is written to MySQL",
		"snapshot.*", "legacy.snapshot.max.threads", "incremental.snapshot.*", "read.only",
		"database.connectionTimeZone", "database.timezone", "database.server.id.offset"),
	ignoreInConnector("they only tune a feature that is off, since turning it on is refused",
		"transforms.*", "predicates.*", "reselect.*", "topic.transaction", "topic.heartbeat.*", "topic.regex", "topic.regex.*",
		"topic.replacement", "topic.key.*", "gtid.source.filter.dml.events", "guardrail.collections.limit.action",
		"signal.*", "notification.*", "config.action.reload"),
	ignoreInConnector("a record that cannot be written always stops the connector, and is logged", "errors.retry.*", "errors.log.*"),
	ignoreInConnector("JsonConverter has no other option that changes a record", "key.converter.*", "value.converter.*", "header.converter.*"),
	ignoreInConnector("they concern the JVM, its plugins or other databases",
		"queue.provider.type", "executor.shutdown.timeout.ms", "ddl.parser.type", "resolve.create.table.like.schema", "memory.management.*",
		"custom.metric.tags", "statistics.metrics.enabled", "internal.advanced.metrics.enable", "openlineage.*", "custom.sanitize.pattern",
		"unavailable.value.placeholder", "tasks.max.enforce", "*.plugin.version"),
	ignoreInConnector("there is no JDBC driver", driverKeys("*")...),
}

// driverKeys gives the keys under which Debezium hands options to the JDBC driver.
func driverKeys(options ...string) []string {
	var keys []string
	for _, option := range options {
		keys = append(keys, "database."+option, "driver."+option)
	}
	return keys
}

func noSchemaChanges(given map[string]string) bool {
	return strings.EqualFold(strings.TrimSpace(given["include.schema.changes"]), "false")
}

// oldNameRows covers the names of Debezium 1.x. Beside topic.prefix, Debezium ignores them. An old
// filter list without its successor is ambiguous, because ignoring it would publish everything.
func oldNameRows() table[connectorDraft] {
	renamed := func(old, now, supersededBy string) property[connectorDraft] {
		return refuseInConnector("Debezium 1.x's names", old).advise("use " + now).
			mootIf(func(given map[string]string) bool { return isSet(given, supersededBy) })
	}
	rows := table[connectorDraft]{
		renamed("database.server.name", "topic.prefix", "topic.prefix"),
		renamed("heartbeat.topics.prefix", "topic.heartbeat.prefix", "topic.prefix"),
		renamed("transaction.topic", "topic.transaction", "topic.prefix"),
		renamed("sanitize.field.names", "field.name.adjustment.mode", "topic.prefix").unless("false"),
		ignoreInConnector("Debezium dropped them, or renamed them to a property that is unused too",
			"database.history", "database.history.*", "database.serverTimezone",
			"snapshot.new.tables", "gtid.new.channel.position", "source.struct.version"),
	}
	for _, kind := range filterKinds {
		include, exclude := kind+".include.list", kind+".exclude.list"
		rows = append(rows, renamed(kind+".whitelist", include, include), renamed(kind+".blacklist", exclude, exclude))
	}
	return rows
}
