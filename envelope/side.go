package envelope

import (
	"bytes"

	"github.com/binwire/binwire/schemas"
)

const commonSchemas = "io.debezium.connector.common."

// sidePrograms write the transaction topic's records. An encoder compiles them when it first needs them.
type sidePrograms struct {
	topic      string
	key, begin *program
	// ends holds the END of transactions that write few tables, by the number of tables.
	ends [32]*program
	// The rest is the working space of an END.
	tables []schemas.TableID
	events map[schemas.TableID]int64
	names  []byte
}

func (e *Encoder) addSchemaChange() {
	f, change := e.format, e.change.Schema
	e.records = append(e.records, Record{
		Topic:   f.settings.TopicPrefix,
		Key:     e.render(f.keyNotation().compile(f.schemaChangeKey(change))),
		Value:   e.render(f.valueNotation().compile(f.schemaChangeValue(change))),
		Headers: e.newKeyHeaders[1:], Role: RoleDDL, FirstPartition: true,
	})
}

func (e *Encoder) addHeartbeat() {
	f := e.format
	key := structOf(commonSchemas+"ServerNameKey", 1, field{"serverName", text(f.settings.TopicPrefix)})
	value := structOf(commonSchemas+"Heartbeat", 1, field{"ts_ms", slotOf(required(schemas.ConnectInt64), clockBank, millisSlot)})
	e.records = append(e.records, Record{
		Topic: f.settings.HeartbeatTopic(), Key: e.render(f.keyNotation().compile(key)), Value: e.render(f.valueNotation().compile(value)),
		Headers: e.noHeaders, Role: RoleHeartbeat, FirstPartition: true,
	})
}

func (e *Encoder) addBoundary() {
	f, side := e.format, &e.side
	if side.key == nil {
		side.topic, side.events = f.settings.TransactionTopic(), map[schemas.TableID]int64{}
		side.key = f.keyNotation().compile(structOf(commonSchemas+"TransactionMetadataKey", 1, field{"id", transactionIDShape()}))
		side.begin = f.valueNotation().compile(boundaryShape("BEGIN", 0))
	}
	role, value := RoleBegin, side.begin
	if e.change.Op == OpEnd {
		e.setCounts(e.change.Counts)
		role, value = RoleEnd, e.endProgram(len(e.change.Counts))
	}
	e.records = append(e.records, Record{Topic: side.topic, Key: e.render(side.key), Value: e.render(value), Headers: e.noHeaders, Role: role})
}

func (e *Encoder) endProgram(tables int) *program {
	ends := &e.side.ends
	if tables < len(ends) && ends[tables] != nil {
		return ends[tables]
	}
	compiled := e.format.valueNotation().compile(boundaryShape("END", tables))
	if tables < len(ends) {
		ends[tables] = compiled
	}
	return compiled
}

func transactionIDShape() *shape {
	return slotOf(required(schemas.ConnectString), sourceBank, transactionSlot)
}

func boundaryShape(status string, tables int) *shape {
	nameSlots := make([]int, tables)
	for i := range nameSlots {
		nameSlots[i] = rowSlots + 2*i
	}
	collections := arrayOf(nameSlots, func(slot int) *shape {
		return optionally(true, structOf("event.collection", 1,
			field{"data_collection", slotOf(required(schemas.ConnectString), rowBank, slot)},
			field{"event_count", slotOf(required(schemas.ConnectInt64), rowBank, slot+1)},
		))
	})
	return structOf(commonSchemas+"TransactionMetadataValue", 1,
		field{"status", text(status)},
		field{"id", transactionIDShape()},
		field{"event_count", optionally(status == "END", slotOf(required(schemas.ConnectInt64), rowBank, totalOrderSlot))},
		field{"data_collections", optionally(status == "END", collections)},
		field{"ts_ms", slotOf(required(schemas.ConnectInt64), sourceBank, millisSlot)},
	)
}

// setCounts fills rowBank for an END. Debezium lists the tables as a Java HashMap yields them.
func (e *Encoder) setCounts(counts []TableCount) {
	side := &e.side
	side.tables, side.names = side.tables[:0], side.names[:0]
	clear(side.events)
	for _, count := range counts {
		side.tables, side.events[count.Table] = append(side.tables, count.Table), count.Events
	}
	schemas.SortInHashOrder(side.tables)
	slots, total := e.banks[rowBank][:rowSlots], int64(0)
	for _, id := range side.tables {
		start := len(side.names)
		side.names = append(append(append(side.names, id.Database...), '.'), id.Name...)
		slots = append(slots, schemas.TextValue(side.names[start:]), schemas.IntValue(side.events[id]))
		total += side.events[id]
	}
	setInt(&slots[totalOrderSlot], total)
	e.banks[rowBank] = slots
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
