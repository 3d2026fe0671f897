package envelope

import "github.com/binwire/binwire/schemas"

// DebeziumVersion is the release whose events these are. Consumers read it to tell formats apart.
const DebeziumVersion = "3.7.1.Final"

// connectorName is Debezium's name for the connector's class.
func (f *Format) connectorName() string {
	if f.settings.MariaDB {
		return "mariadb"
	}
	return "mysql"
}

// schemaName completes the name of a schema that each class has its own of.
func (f *Format) schemaName(name string) string {
	return "io.debezium.connector." + f.connectorName() + "." + name
}

// routedKeyShape adds to a key what tells it from those of the other tables in its topic.
func (f *Format) routedKeyShape(t *tableShapes, image bank) *shape {
	key := t.keyShape(image)
	if name, value := f.settings.KeyField(t.id.Database, t.id.Name); name != "" {
		table := text(value)
		key.schema.Fields, key.parts = append(key.schema.Fields, schemas.Field{Name: name, Schema: table.schema}), append(key.parts, table)
	}
	return key
}

// valueShape returns the envelope of one operation. Every operation's has the same schema.
func (f *Format) valueShape(t *tableShapes, op Op, withQuery bool) *shape {
	counted := f.settings.Transactions && (op == OpCreate || op == OpUpdate || op == OpDelete)
	return structOf(t.schemaName("Envelope"), 2,
		field{"before", optionally(op.HasBefore(), rowShape(t.schemaName("Value"), t.value, beforeBank))},
		field{"after", optionally(op.HasAfter(), rowShape(t.schemaName("Value"), t.value, afterBank))},
		field{"source", f.sourceShape(t.id, true, withQuery)},
		field{"transaction", optionally(counted, structOf("event.block", 1,
			field{"id", transactionIDShape()},
			field{"total_order", slotOf(required(schemas.ConnectInt64), rowBank, totalOrderSlot)},
			field{"data_collection_order", slotOf(required(schemas.ConnectInt64), rowBank, tableOrderSlot)},
		))},
		field{"op", text(string(rune(op)))},
		field{"ts_ms", slotOf(optional(schemas.ConnectInt64), clockBank, millisSlot)},
		field{"ts_us", slotOf(optional(schemas.ConnectInt64), clockBank, microsSlot)},
		field{"ts_ns", slotOf(optional(schemas.ConnectInt64), clockBank, nanosSlot)},
	)
}

func (f *Format) sourceShape(id schemas.TableID, hasTable, withQuery bool) *shape {
	snapshot := schemas.EnumSchema("true", "first", "first_in_data_collection", "last_in_data_collection", "last", "false", "incremental")
	snapshot.Optional, snapshot.Default = true, schemas.TextValue([]byte("false"))
	thread, query := null(schemas.ConnectInt64), null(schemas.ConnectString)
	if !f.settings.MariaDB {
		thread = slotOf(thread.schema, sourceBank, threadSlot)
	}
	if withQuery {
		query = slotOf(query.schema, sourceBank, querySlot)
	}
	return structOf(f.schemaName("Source"), 1,
		field{"version", text(DebeziumVersion)},
		field{"connector", text(f.connectorName())},
		field{"name", text(f.settings.TopicPrefix)},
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
		field{"row", slotOf(required(schemas.ConnectInt32), rowBank, rowSlot)},
		field{"thread", thread},
		field{"query", query},
	)
}
