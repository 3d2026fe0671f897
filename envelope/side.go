package envelope

import (
	"bytes"

	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

const commonSchemas = "io.debezium.connector.common."

// sideOutputs holds the outputs of the side topics. An encoder makes them when it first needs them.
type sideOutputs struct {
	heartbeat, begin *outputs
	changes          schemaChanges
	// ends holds the END of transactions that write few tables, by the number of tables.
	ends [32]*outputs
	// The rest is the working space of an END.
	tables []schemas.TableID
	events map[schemas.TableID]int64
	names  []byte
}

func (e *Encoder) addHeartbeat() {
	if e.side.heartbeat == nil {
		e.side.heartbeat = e.format.newOutputs(e.format.shapeHeartbeat)
	}
	e.add(RoleHeartbeat, e.side.heartbeat)
}

func (f *Format) shapeHeartbeat(r *shape.Record) {
	r.Topic, r.Partition = f.settings.HeartbeatTopic(), shape.Integer(0)
	r.Key = shape.Struct(commonSchemas+"ServerNameKey", 1, shape.Named("serverName", shape.Text(f.settings.TopicPrefix)))
	r.Value = shape.Struct(commonSchemas+"Heartbeat", 1, shape.Named("ts_ms", shape.Slot(shape.Required(schemas.ConnectInt64), shape.ClockBank, millisSlot)))
}

func (e *Encoder) addBoundary() {
	side := &e.side
	if side.begin == nil {
		side.begin, side.events = e.format.boundaryOutputs("BEGIN", 0), map[schemas.TableID]int64{}
	}
	if e.change.Op == OpBegin {
		e.add(RoleBegin, side.begin)
		return
	}
	e.setCounts(e.change.Counts)
	e.add(RoleEnd, e.endOutputs(len(e.change.Counts)))
}

func (e *Encoder) endOutputs(tables int) *outputs {
	ends := &e.side.ends
	if tables < len(ends) && ends[tables] != nil {
		return ends[tables]
	}
	made := e.format.boundaryOutputs("END", tables)
	if tables < len(ends) {
		ends[tables] = made
	}
	return made
}

func (f *Format) boundaryOutputs(status string, tables int) *outputs {
	return f.newOutputs(func(r *shape.Record) {
		r.Topic, r.Value = f.settings.TransactionTopic(), boundaryShape(status, tables)
		r.Key = shape.Struct(commonSchemas+"TransactionMetadataKey", 1, shape.Named("id", transactionIDShape()))
	})
}

func transactionIDShape() *shape.Shape {
	return shape.Slot(shape.Required(schemas.ConnectString), shape.SourceBank, transactionSlot)
}

func boundaryShape(status string, tables int) *shape.Shape {
	nameSlots := make([]int, tables)
	for i := range nameSlots {
		nameSlots[i] = rowSlots + 2*i
	}
	collections := shape.Array(nameSlots, func(slot int) *shape.Shape {
		return shape.Optionally(true, shape.Struct("event.collection", 1,
			shape.Named("data_collection", shape.Slot(shape.Required(schemas.ConnectString), shape.RowBank, slot)),
			shape.Named("event_count", shape.Slot(shape.Required(schemas.ConnectInt64), shape.RowBank, slot+1)),
		))
	})
	return shape.Struct(commonSchemas+"TransactionMetadataValue", 1,
		shape.Named("status", shape.Text(status)),
		shape.Named("id", transactionIDShape()),
		shape.Named("event_count", shape.Optionally(status == "END", shape.Slot(shape.Required(schemas.ConnectInt64), shape.RowBank, totalOrderSlot))),
		shape.Named("data_collections", shape.Optionally(status == "END", collections)),
		shape.Named("ts_ms", shape.Slot(shape.Required(schemas.ConnectInt64), shape.SourceBank, millisSlot)),
	)
}

// setCounts fills RowBank for an END. Debezium lists the tables as a Java HashMap yields them.
func (e *Encoder) setCounts(counts []TableCount) {
	side := &e.side
	side.tables, side.names = side.tables[:0], side.names[:0]
	clear(side.events)
	for _, count := range counts {
		side.tables, side.events[count.Table] = append(side.tables, count.Table), count.Events
	}
	schemas.SortInHashOrder(side.tables)
	slots, total := e.row.Banks[shape.RowBank][:rowSlots], int64(0)
	for _, id := range side.tables {
		start := len(side.names)
		side.names = append(append(append(side.names, id.Database...), '.'), id.Name...)
		slots = append(slots, schemas.TextValue(side.names[start:]), schemas.IntValue(side.events[id]))
		total += side.events[id]
	}
	setInt(&slots[totalOrderSlot], total)
	e.row.Banks[shape.RowBank] = slots
}

// appendTransactionID spells a transaction's id as Debezium does: its GTID, or else file=name,pos=number.
func appendTransactionID(dst []byte, s *Source) []byte {
	colon := bytes.LastIndexByte(s.Transaction, ':')
	if s.HasGTID || colon < 0 {
		return append(dst, s.Transaction...)
	}
	dst = append(append(dst, "file="...), s.Transaction[:colon]...)
	return append(append(dst, ",pos="...), s.Transaction[colon+1:]...)
}
