package envelope

import "github.com/binwire/binwire/schemas"

const (
	// DebeziumVersion is the release whose events these are. Consumers read it to tell formats apart.
	DebeziumVersion = "3.7.1.Final"
	connectorName   = "mysql"
)

// valueShape returns the envelope of one operation. Every operation's has the same schema.
func (t *tableShapes) valueShape(op Op) *shape {
	return structOf(t.topic+".Envelope", 2,
		field{"before", optionally(op == OpUpdate || op == OpDelete, rowShape(t.topic+".Value", t.value, beforeBank))},
		field{"after", optionally(op == OpUpdate || op == OpCreate, rowShape(t.topic+".Value", t.value, afterBank))},
		field{"source", sourceShape(t.prefix, t.id, true)},
		field{"transaction", optionally(false, structOf("event.block", 1,
			field{"id", &shape{schema: required(schemas.ConnectString)}},
			field{"total_order", &shape{schema: required(schemas.ConnectInt64)}},
			field{"data_collection_order", &shape{schema: required(schemas.ConnectInt64)}},
		))},
		field{"op", text(string(rune(op)))},
		field{"ts_ms", slotOf(optional(schemas.ConnectInt64), clockBank, millisSlot)},
		field{"ts_us", slotOf(optional(schemas.ConnectInt64), clockBank, microsSlot)},
		field{"ts_ns", slotOf(optional(schemas.ConnectInt64), clockBank, nanosSlot)},
	)
}

func sourceShape(prefix string, id schemas.TableID, hasTable bool) *shape {
	snapshot := schemas.EnumSchema("true", "first", "first_in_data_collection", "last_in_data_collection", "last", "false", "incremental")
	snapshot.Optional, snapshot.Default = true, schemas.TextValue([]byte("false"))
	return structOf("io.debezium.connector.mysql.Source", 1,
		field{"version", text(DebeziumVersion)},
		field{"connector", text(connectorName)},
		field{"name", text(prefix)},
		field{"ts_ms", slotOf(required(schemas.ConnectInt64), sourceBank, millisSlot)},
		field{"snapshot", slotOf(snapshot, sourceBank, snapshotSlot)},
		field{"db", text(id.Database)},
		field{"sequence", null(schemas.ConnectString)},
		field{"ts_us", slotOf(optional(schemas.ConnectInt64), sourceBank, microsSlot)},
		field{"ts_ns", slotOf(optional(schemas.ConnectInt64), sourceBank, nanosSlot)},
		field{"table", optionally(hasTable, text(id.Name))},
		field{"server_id", slotOf(required(schemas.ConnectInt64), sourceBank, serverSlot)},
		field{"gtid", slotOf(optional(schemas.ConnectString), sourceBank, gtidSlot)},
		field{"file", slotOf(required(schemas.ConnectString), sourceBank, fileSlot)},
		field{"pos", slotOf(required(schemas.ConnectInt64), sourceBank, posSlot)},
		field{"row", slotOf(required(schemas.ConnectInt32), rowBank, 0)},
		field{"thread", slotOf(optional(schemas.ConnectInt64), sourceBank, threadSlot)},
		field{"query", null(schemas.ConnectString)},
	)
}
