package envelope

import (
	"bytes"
	"fmt"
	"time"

	"github.com/binwire/binwire/schemas"
)

// Encoder turns changes into records. One goroutine at a time may use it.
type Encoder struct {
	format *Format
	// table is the version of the last row, and plan is its plan.
	table *schemas.Table
	plan  *plan

	change *Change
	// failure is the first reason why change cannot be published.
	failure error

	banks [bankCount][]schemas.Value
	// editions count the changes of each steady bank.
	editions [bankCount]uint64
	memos    []memo
	// source is what sourceBank was filled from. Its Transaction is our own copy.
	source         Source
	file, snapshot []byte

	// out holds the keys, values and headers of change, end to end.
	out       []byte
	converted schemas.Converted
	// headers is a key header and then the context headers, with room for one more.
	headers []Header
	record  Record
}

// NewEncoder returns an Encoder that has read the clock.
func (f *Format) NewEncoder() *Encoder {
	e := &Encoder{format: f, headers: append(make([]Header, 1, len(f.context)+2), f.context...)}
	e.banks[rowBank] = make([]schemas.Value, 1)
	e.banks[sourceBank] = make([]schemas.Value, sourceSlots)
	e.banks[clockBank] = make([]schemas.Value, clockSlots)
	e.Tick()
	return e
}

// Tick reads the clock for the ts_ms, ts_us and ts_ns of the envelopes that follow.
func (e *Encoder) Tick() {
	setTime(e.banks[clockBank], time.Now().UnixNano())
	e.editions[clockBank]++
	// One huge row must not hold its memory for good.
	const keptBytes = 1 << 20
	if cap(e.out) > keptBytes {
		e.out, e.converted = nil, schemas.Converted{}
	}
}

// Encode passes a change's records to emit, in order, and returns emit's first error.
// It emits nothing for a change that cannot be published.
//
// A delete is followed by its tombstone. An update of the key becomes a delete, its
// tombstone and a create, which skipped.operations treats together, as the update they are.
func (e *Encoder) Encode(c *Change, emit func(*Record) error) error {
	e.begin(c)
	if c.Op == OpSchema {
		return e.encodeSchemaChange(emit)
	}
	if c.Table != e.table {
		p, err := e.format.planOf(c.Table)
		if err != nil {
			return fmt.Errorf("cannot publish %s: %w", c.Describe(), err)
		}
		e.table, e.plan = c.Table, p
	}
	p := e.plan
	switch c.Op {
	case OpCreate:
		return e.emit(emit, RoleCreate, e.key(p.newKey), e.render(p.create()), e.headers[1:])
	case OpUpdate:
		oldKey, newKey := e.key(p.oldKey), e.key(p.newKey)
		if !bytes.Equal(oldKey, newKey) {
			return e.encodeKeyChange(emit, oldKey, newKey)
		}
		return e.emit(emit, RoleUpdate, newKey, e.render(p.update()), e.headers[1:])
	case OpDelete:
		return e.emitDelete(emit, e.key(p.oldKey), e.render(p.delete()), e.headers[1:])
	case OpTruncate:
		return e.emit(emit, RoleTruncate, nil, e.render(p.truncate()), e.headers[1:])
	default:
		return fmt.Errorf("cannot publish %s: unknown operation %q", c.Describe(), rune(c.Op))
	}
}

func (e *Encoder) encodeKeyChange(emit func(*Record) error, oldKey, newKey []byte) error {
	p := e.plan
	deleted, created := e.render(p.delete()), e.render(p.create())
	oldHeader, newHeader := e.render(p.oldKeyHeader()), e.render(p.newKeyHeader())
	e.headers[0] = Header{Key: "__debezium.newkey", Value: newHeader}
	if err := e.emitDelete(emit, oldKey, deleted, e.headers); err != nil {
		return err
	}
	e.headers[0] = Header{Key: "__debezium.oldkey", Value: oldHeader}
	return e.emit(emit, RoleCreate, newKey, created, e.headers)
}

func (e *Encoder) encodeSchemaChange(emit func(*Record) error) error {
	f, change := e.format, e.change.Schema
	e.record = Record{
		Topic:   f.settings.TopicPrefix,
		Key:     e.render(f.keyNotation().compile(schemaChangeKey(change))),
		Value:   e.render(f.valueNotation().compile(schemaChangeValue(f.settings.TopicPrefix, change))),
		Headers: e.headers[1:], Role: RoleDDL, FirstPartition: true,
	}
	return emit(&e.record)
}

func (e *Encoder) key(compiled func() *program) []byte {
	if !e.plan.keyed {
		return nil
	}
	return e.render(compiled())
}

func (e *Encoder) emitDelete(emit func(*Record) error, key, value []byte, headers []Header) error {
	if err := e.emit(emit, RoleDelete, key, value, headers); err != nil || !e.format.settings.Tombstones {
		return err
	}
	return e.emit(emit, RoleTombstone, key, nil, headers)
}

func (e *Encoder) emit(emit func(*Record) error, role Role, key, value []byte, headers []Header) error {
	if e.failure != nil {
		return e.failure
	}
	r := &e.record
	r.Topic, r.Key, r.Value, r.Headers, r.Role, r.FirstPartition = e.plan.topic, key, value, headers, role, false
	return emit(r)
}

// begin points the banks at a change.
func (e *Encoder) begin(c *Change) {
	e.change, e.failure, e.out = c, nil, e.out[:0]
	e.banks[beforeBank], e.banks[afterBank] = c.Before, c.After
	setInt(&e.banks[rowBank][0], int64(c.Row))

	s, last, micros := c.Source, &e.source, c.Source.Micros
	if c.Op == OpSchema || c.Op == OpTruncate {
		micros -= micros % 1000 // Debezium times a statement to the millisecond
	}
	same := s.Pos == last.Pos && micros == last.Micros && s.ServerID == last.ServerID && s.Thread == last.Thread &&
		s.HasGTID == last.HasGTID && s.File == last.File && s.Snapshot == last.Snapshot &&
		bytes.Equal(s.Transaction, last.Transaction)
	if !same || e.editions[sourceBank] == 0 {
		e.setSource(s, micros)
	}
}

func (e *Encoder) setSource(s *Source, micros int64) {
	transaction := append(e.source.Transaction[:0], s.Transaction...)
	e.source = *s
	e.source.Transaction, e.source.Micros = transaction, micros
	e.file, e.snapshot = append(e.file[:0], s.File...), append(e.snapshot[:0], s.Snapshot...)
	e.editions[sourceBank]++

	slots := e.banks[sourceBank]
	setTime(slots, micros*1000)
	setText(&slots[snapshotSlot], e.snapshot, s.Snapshot != "")
	setInt(&slots[serverSlot], int64(s.ServerID))
	setText(&slots[gtidSlot], transaction, s.HasGTID)
	setText(&slots[fileSlot], e.file, true)
	setInt(&slots[posSlot], int64(s.Pos))
	setInt(&slots[threadSlot], s.Thread)
	if s.Thread == NoThread {
		slots[threadSlot].Kind = schemas.KindNull
	}
}

func setTime(slots []schemas.Value, nanos int64) {
	setInt(&slots[millisSlot], nanos/1e6)
	setInt(&slots[microsSlot], nanos/1e3)
	setInt(&slots[nanosSlot], nanos)
}

func setInt(slot *schemas.Value, n int64) { slot.Kind, slot.Bits = schemas.KindInt, uint64(n) }

func setText(slot *schemas.Value, text []byte, present bool) {
	slot.Kind, slot.Bytes = schemas.KindNull, text
	if present {
		slot.Kind = schemas.KindText
	}
}
