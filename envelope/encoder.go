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
	// Each of these is a key header and then the context headers, with room for one more.
	newKeyHeaders, oldKeyHeaders []Header
	// noHeaders is empty, with room for one.
	noHeaders []Header
	records   []Record
	side      sidePrograms
}

// NewEncoder returns an Encoder that has read the clock.
func (f *Format) NewEncoder() *Encoder {
	headers := func(key string) []Header {
		return append(append(make([]Header, 0, len(f.context)+2), Header{Key: key}), f.context...)
	}
	e := &Encoder{
		format: f, newKeyHeaders: headers("__debezium.newkey"), oldKeyHeaders: headers("__debezium.oldkey"),
		noHeaders: make([]Header, 0, 1),
	}
	e.banks[rowBank] = make([]schemas.Value, rowSlots)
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
	const keptBytes = 4 << 20
	if cap(e.out) > keptBytes {
		e.out, e.converted, e.records = nil, schemas.Converted{}, nil
	}
}

// now is the time of the last Tick, in milliseconds since 1970.
func (e *Encoder) now() int64 { return int64(e.banks[clockBank][millisSlot].Bits) }

// Encode passes a change's Records to emit, in order, and returns the first error.
func (e *Encoder) Encode(c *Change, emit func(*Record) error) error {
	records, err := e.Records(c)
	for i := 0; err == nil && i < len(records); i++ {
		err = emit(&records[i])
	}
	return err
}

// Records returns all of a change's records, which are valid until the encoder's next use, or none and an error.
//
// A delete is followed by its tombstone. An update of the key becomes a delete, its tombstone
// and a create. As in Debezium, skipped.operations treats them together, as the update that they are.
func (e *Encoder) Records(c *Change) ([]Record, error) {
	e.begin(c)
	e.records = e.records[:0]
	switch c.Op {
	case OpSchema:
		e.addSchemaChange()
	case OpBegin, OpEnd:
		e.addBoundary()
	case OpHeartbeat:
		e.addHeartbeat()
	case OpNotification:
		e.addNotification()
	default:
		if err := e.turnTo(c.Table); err != nil {
			return nil, err
		}
		e.addEvents()
	}
	if e.failure != nil {
		return nil, e.failure
	}
	return e.records, nil
}

// Events returns the number of events that transaction metadata counts for a change, whether or not they can be
// published: two for an update of the key, and none for what is left out. Tombstones do not count.
func (e *Encoder) Events(c *Change) int64 {
	switch {
	case e.format.Skips(c.Op) || c.Op == OpRead:
		return 0
	case c.Op != OpUpdate:
		return 1
	}
	e.begin(c)
	if e.turnTo(c.Table) != nil {
		return 1
	}
	if !bytes.Equal(e.key(e.plan.oldKey), e.key(e.plan.newKey)) {
		return 2
	}
	if e.unchanged() {
		return 0
	}
	return 1
}

// Skips reports whether skipped.operations lists a row operation.
func (f *Format) Skips(op Op) bool {
	skipped := &f.settings.Skipped
	return op == OpCreate && skipped.Create || op == OpUpdate && skipped.Update || op == OpDelete && skipped.Delete
}

func (e *Encoder) turnTo(table *schemas.Table) error {
	if table == e.table {
		return nil
	}
	p, err := e.format.planOf(table, e.now())
	if err != nil {
		return fmt.Errorf("cannot publish %s: %w", e.format.Describe(e.change), err)
	}
	e.table, e.plan = table, p
	return nil
}

func (e *Encoder) addEvents() {
	p, op, context := e.plan, e.change.Op, e.newKeyHeaders[1:]
	if e.format.Skips(op) {
		return
	}
	switch op {
	case OpRead:
		e.add(RoleRead, e.key(p.newKey), e.event(p.read), context)
	case OpCreate:
		e.add(RoleCreate, e.key(p.newKey), e.event(p.create), context)
	case OpUpdate:
		if oldKey, newKey := e.key(p.oldKey), e.key(p.newKey); !bytes.Equal(oldKey, newKey) {
			e.addKeyChange(oldKey, newKey)
		} else if !e.unchanged() {
			e.add(RoleUpdate, newKey, e.event(p.update), context)
		}
	case OpDelete:
		e.addDelete(e.key(p.oldKey), context)
	case OpTruncate:
		e.add(RoleTruncate, nil, e.event(p.truncate), context)
	default:
		e.failure = fmt.Errorf("cannot publish %s: unknown operation %q", e.format.Describe(e.change), rune(op))
	}
}

// unchanged reports whether an update that keeps its key is left out. A value that has no text may have changed.
func (e *Encoder) unchanged() bool {
	return e.format.settings.SkipUnchanged && bytes.Equal(e.render(e.plan.oldRow()), e.render(e.plan.newRow())) && e.failure == nil
}

func (e *Encoder) addKeyChange(oldKey, newKey []byte) {
	e.newKeyHeaders[0].Value, e.oldKeyHeaders[0].Value = e.render(e.plan.newKeyHeader()), e.render(e.plan.oldKeyHeader())
	e.addDelete(oldKey, e.newKeyHeaders)
	e.add(RoleCreate, newKey, e.event(e.plan.create), e.oldKeyHeaders)
}

func (e *Encoder) addDelete(key []byte, headers []Header) {
	e.add(RoleDelete, key, e.event(e.plan.delete), headers)
	if e.format.settings.Tombstones {
		e.add(RoleTombstone, key, nil, headers)
	}
}

func (e *Encoder) key(compiled func() *program) []byte {
	if !e.plan.keyed {
		return nil
	}
	return e.render(compiled())
}

// event renders an envelope, which takes the next place in its transaction.
func (e *Encoder) event(compiled func() *program) []byte {
	e.banks[rowBank][totalOrderSlot].Bits++
	e.banks[rowBank][tableOrderSlot].Bits++
	return e.render(compiled())
}

func (e *Encoder) add(role Role, key, value []byte, headers []Header) {
	e.records = append(e.records, Record{})
	r := &e.records[len(e.records)-1]
	r.Topic, r.Key, r.Value, r.Headers, r.Role = e.plan.topic, key, value, headers, role
}
