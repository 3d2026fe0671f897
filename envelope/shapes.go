package envelope

import (
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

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

// eventKind is one of the records that a table gives.
type eventKind struct {
	op                   Op
	keyChange, tombstone bool
}

func (f *Format) shapeEvent(r *shape.Record, t *tableShapes, kind eventKind, withQuery bool) {
	image, otherImage, otherKey := shape.AfterBank, shape.BeforeBank, "__debezium.oldkey"
	if kind.op == OpDelete {
		image, otherImage, otherKey = shape.BeforeBank, shape.AfterBank, "__debezium.newkey"
	}
	r.Topic = t.topic
	if key := f.routedKeyShape(t, image); len(key.Parts) > 0 && kind.op != OpTruncate {
		r.Key = key
	}
	r.Value = f.valueShape(t, kind.op, withQuery)
	if kind.keyChange {
		r.Headers = append(r.Headers, shape.Named(otherKey, f.routedKeyShape(t, otherImage)))
	}
	if r.Headers = append(r.Headers, f.context...); kind.tombstone {
		f.chain.Entomb(r)
	}
}

// routedKeyShape adds to a key what tells it from those of the other tables in its topic.
func (f *Format) routedKeyShape(t *tableShapes, image shape.Bank) *shape.Shape {
	key := t.keyShape(image)
	if name, value := f.settings.KeyField(t.id.Database, t.id.Name); name != "" {
		return key.WithFields(append(key.Fields(), shape.Named(name, shape.Text(value)))...)
	}
	return key
}

// valueShape returns the envelope of one operation. Every operation's has the same schema.
func (f *Format) valueShape(t *tableShapes, op Op, withQuery bool) *shape.Shape {
	counted := f.settings.Transactions && (op == OpCreate || op == OpUpdate || op == OpDelete)
	return shape.Struct(t.schemaName("Envelope"), 2,
		shape.Named("before", shape.Optionally(op.HasBefore(), rowShape(t.schemaName("Value"), t.value, shape.BeforeBank))),
		shape.Named("after", shape.Optionally(op.HasAfter(), rowShape(t.schemaName("Value"), t.value, shape.AfterBank))),
		shape.Named("source", f.sourceShape(shape.Text(t.id.Database), shape.Optionally(true, shape.Text(t.id.Name)), withQuery)),
		shape.Named("transaction", shape.Optionally(counted, shape.Struct("event.block", 1,
			shape.Named("id", transactionIDShape()),
			shape.Named("total_order", shape.Slot(shape.Required(schemas.ConnectInt64), shape.RowBank, totalOrderSlot)),
			shape.Named("data_collection_order", shape.Slot(shape.Required(schemas.ConnectInt64), shape.RowBank, tableOrderSlot)),
		))),

		shape.Named("op", shape.Text(string(rune(op)))),
		shape.Named("ts_ms", shape.Slot(shape.Optional(schemas.ConnectInt64), shape.ClockBank, millisSlot)),
		shape.Named("ts_us", shape.Slot(shape.Optional(schemas.ConnectInt64), shape.ClockBank, microsSlot)),
		shape.Named("ts_ns", shape.Slot(shape.Optional(schemas.ConnectInt64), shape.ClockBank, nanosSlot)),
	)
}

func (f *Format) sourceShape(db, table *shape.Shape, withQuery bool) *shape.Shape {
	snapshot := schemas.EnumSchema("true", "first", "first_in_data_collection", "last_in_data_collection", "last", "false", "incremental")
	snapshot.Optional, snapshot.Default = true, schemas.TextValue([]byte("false"))
	thread, query := shape.Null(schemas.ConnectInt64), shape.Null(schemas.ConnectString)
	if !f.settings.MariaDB {
		thread = shape.Slot(thread.Schema, shape.SourceBank, threadSlot)
	}
	if withQuery {
		query = shape.Slot(query.Schema, shape.SourceBank, querySlot)
	}
	return shape.Struct(f.schemaName("Source"), 1,
		shape.Named("version", shape.Text(DebeziumVersion)),
		shape.Named("connector", shape.Text(f.connectorName())),
		shape.Named("name", shape.Text(f.settings.TopicPrefix)),
		shape.Named("ts_ms", shape.Slot(shape.Required(schemas.ConnectInt64), shape.SourceBank, millisSlot)),
		shape.Named("snapshot", shape.Slot(snapshot, shape.SourceBank, snapshotSlot)),
		shape.Named("db", db),
		shape.Named("sequence", shape.Null(schemas.ConnectString)),
		shape.Named("ts_us", shape.Slot(shape.Optional(schemas.ConnectInt64), shape.SourceBank, microsSlot)),
		shape.Named("ts_ns", shape.Slot(shape.Optional(schemas.ConnectInt64), shape.SourceBank, nanosSlot)),
		shape.Named("table", table),
		shape.Named("server_id", shape.Slot(shape.Required(schemas.ConnectInt64), shape.SourceBank, serverSlot)),
		shape.Named("gtid", shape.Slot(shape.Optional(schemas.ConnectString), shape.SourceBank, gtidSlot)),
		shape.Named("file", shape.Slot(shape.Required(schemas.ConnectString), shape.SourceBank, fileSlot)),
		shape.Named("pos", shape.Slot(shape.Required(schemas.ConnectInt64), shape.SourceBank, posSlot)),
		shape.Named("row", shape.Slot(shape.Required(schemas.ConnectInt32), shape.RowBank, rowSlot)),
		shape.Named("thread", thread),
		shape.Named("query", query),
	)
}
