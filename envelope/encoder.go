package envelope

import (
	"bytes"
	"fmt"
	"time"

	"github.com/binwire/binwire/internal/shape"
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
	// badTombstone is why its tombstone alone cannot.
	badTombstone error

	row shape.Row
	// editions count the changes of each steady bank.
	editions [len(shape.Row{}.Banks)]uint64
	memos    []memo
	// source is what SourceBank was filled from. Its Transaction is our own copy.
	source         Source
	file, snapshot []byte

	// out holds the keys, values and headers of change, end to end.
	out       []byte
	converted schemas.Converted
	// headers holds those of records, with a free place after the last of each.
	headers []Header
	records []Record
	side    sideOutputs
}

// NewEncoder returns an Encoder that has read the clock.
func (f *Format) NewEncoder() *Encoder {
	e := &Encoder{format: f, out: []byte{}} // not nil, or an empty value would be taken for null
	e.row.StandIn = func(s *shape.Shape, cause error) schemas.Value {
		return e.standIn(&step{bank: s.Bank, slot: int32(s.Slot), conversion: s.Conversion}, cause)
	}
	e.row.Banks[shape.RowBank] = make([]schemas.Value, rowSlots)
	e.row.Banks[shape.SourceBank] = make([]schemas.Value, sourceSlots)
	e.row.Banks[shape.ClockBank] = make([]schemas.Value, clockSlots)
	e.Tick()
	return e
}

// Tick reads the clock for the ts_ms, ts_us and ts_ns of the envelopes that follow.
func (e *Encoder) Tick() {
	setTime(e.row.Banks[shape.ClockBank], time.Now().UnixNano())
	e.editions[shape.ClockBank]++
	// One huge row must not hold its memory for good.
	const keptBytes = 4 << 20
	if cap(e.out) > keptBytes {
		e.out, e.converted, e.records, e.headers = []byte{}, schemas.Converted{}, nil, nil
		e.row.Release()
	}
}

// now is the time of the last Tick, in milliseconds since 1970.
func (e *Encoder) now() int64 { return int64(e.row.Banks[shape.ClockBank][millisSlot].Bits) }

// Encode passes a change's Records to emit, in order, and returns the first error.
func (e *Encoder) Encode(c *Change, emit func(*Record) error) error {
	records, err := e.Records(c)
	for i := 0; err == nil && i < len(records); i++ {
		err = emit(&records[i])
	}
	return err
}

// Records returns all of a change's records, which are valid until the encoder's next use, or none and an error.
// Only a [TombstoneError] comes with the other records.
//
// A delete is followed by its tombstone. An update of the key becomes a delete, its tombstone
// and a create. As in Debezium, skipped.operations treats them together, as the update that they are.
func (e *Encoder) Records(c *Change) ([]Record, error) {
	e.begin(c)
	e.records, e.headers, e.badTombstone = e.records[:0], e.headers[:0], nil
	switch c.Op {
	case OpSchema:
		e.addSchemaChange()
	case OpBegin, OpEnd:
		e.addBoundary()
	case OpHeartbeat:
		e.addHeartbeat()
	case OpNotification:
		e.addNotification()
	case OpRepair:
		e.records = append(e.records, c.Repair...)
	default:
		if err := e.turnTo(c.Table); err != nil {
			return nil, err
		}
		e.addEvents()
	}
	if e.failure != nil {
		return nil, e.failure
	}
	return e.records, e.badTombstone
}

// TombstoneError is why a delete's tombstone cannot be published, although the delete can.
type TombstoneError struct{ Cause error }

func (e *TombstoneError) Error() string {
	return e.Cause.Error() + " (only the tombstone fails, and tombstones.on.delete=false leaves those out)"
}

func (e *TombstoneError) Unwrap() error { return e.Cause }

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
	if e.changesKey() {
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
	p, op := e.plan, e.change.Op
	if e.format.Skips(op) {
		return
	}
	switch op {
	case OpRead:
		e.addEvent(RoleRead, p.read)
	case OpCreate:
		e.addEvent(RoleCreate, p.create)
	case OpUpdate:
		if e.changesKey() {
			e.addDelete(p.departure, p.departureTombstone)
			e.addEvent(RoleCreate, p.arrival)
		} else if !e.unchanged() {
			e.addEvent(RoleUpdate, p.update)
		}
	case OpDelete:
		e.addDelete(p.delete, p.tombstone)
	case OpTruncate:
		e.addEvent(RoleTruncate, p.truncate)
	default:
		e.refuse(fmt.Errorf("unknown operation %q", rune(op)))
	}
}

// changesKey goes by what is published, which may be the same for different slots.
func (e *Encoder) changesKey() bool {
	for _, slot := range e.plan.keySlots {
		if !sameSlot(&e.change.Before[slot], &e.change.After[slot]) {
			return !bytes.Equal(e.render(e.plan.oldKey()), e.render(e.plan.newKey()))
		}
	}
	return false
}

func sameSlot(a, b *schemas.Value) bool {
	if a.Kind == schemas.KindText || a.Kind == schemas.KindBytes || a.Kind == schemas.KindBigDecimal {
		return a.Kind == b.Kind && bytes.Equal(a.Bytes, b.Bytes)
	}
	return a.Kind == b.Kind && a.Bits == b.Bits
}

// unchanged reports whether an update that keeps its key is left out. A value that has no text may have changed.
func (e *Encoder) unchanged() bool {
	return e.format.settings.SkipUnchanged && bytes.Equal(e.render(e.plan.oldRow()), e.render(e.plan.newRow())) && e.failure == nil
}

func (e *Encoder) addDelete(event, tombstone *outputs) {
	e.addEvent(RoleDelete, event)
	if !e.format.settings.Tombstones || e.failure != nil {
		return
	}
	sound := len(e.records)
	if e.add(RoleTombstone, tombstone); e.failure != nil {
		e.records, e.badTombstone, e.failure = e.records[:sound], &TombstoneError{e.failure}, nil
	}
}

// addEvent adds an envelope, which takes the next place in its transaction.
func (e *Encoder) addEvent(role Role, kind *outputs) {
	e.row.Banks[shape.RowBank][totalOrderSlot].Bits++
	e.row.Banks[shape.RowBank][tableOrderSlot].Bits++
	e.add(role, kind)
}
