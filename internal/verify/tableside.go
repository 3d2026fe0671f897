package verify

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/schemas"
)

// tableSide takes a survey's changes, on several goroutines. It has a lock.
type tableSide struct {
	c *comparison
	// format gives Avro schemas ids of its own, since a verification registers nothing.
	format       *envelope.Format
	keys, values notation
	readers      sync.Pool
	batches      sync.Pool

	mu      sync.Mutex
	schemas []string
	layouts map[*schemas.Table]*layout
	// failures are for the comparison to take over once the survey has ended.
	failures map[*subject]error
}

func newTableSide(ctx context.Context, c *comparison) *tableSide {
	t := &tableSide{c: c, format: c.newFormat(), layouts: map[*schemas.Table]*layout{}, failures: map[*subject]error{}}
	format := &c.Settings.Format
	t.keys, t.values = newNotation(ctx, &format.Key, true, t.schema), newNotation(ctx, &format.Value, false, t.schema)
	t.readers.New = func() any {
		return &tableReader{tableSide: t, encoder: t.format.NewEncoder(), digester: digester{seeds: &c.seeds, key: document{notation: t.keys}, value: document{notation: t.values}}}
	}
	t.batches.New = func() any { return &batch{side: t} }
	return t
}

func (t *tableSide) schema(_ context.Context, id int64) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.schemas[id], nil
}

func (t *tableSide) number(_ context.Context, schema *envelope.UnknownSchema) (int64, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.schemas = append(t.schemas, schema.Avro.Text)
	return int64(len(t.schemas) - 1), nil
}

// encode gives a change's records, once the format has the ids of their schemas. A tombstone that fails is left out, as it is by the connector.
func encode(ctx context.Context, format *envelope.Format, encoder *envelope.Encoder, change *envelope.Change,
	identify func(context.Context, *envelope.UnknownSchema) (int64, error),
) ([]envelope.Record, error) {
	for {
		records, err := encoder.Records(change)
		if err == nil {
			return records, nil
		}
		schema, unknown := errors.AsType[*envelope.UnknownSchema](err)
		if _, alone := errors.AsType[*envelope.TombstoneError](err); alone && !unknown {
			return records, nil
		} else if !unknown {
			return nil, err
		}
		id, err := identify(ctx, schema)
		if err != nil {
			return nil, err
		}
		format.Identify(schema, id)
	}
}

func (t *tableSide) prepare(ctx context.Context, changes iter.Seq[*envelope.Change]) (connector.Batch, error) {
	r, b := t.readers.Get().(*tableReader), t.batches.Get().(*batch) // the pools hold nothing else
	defer t.readers.Put(r)
	r.encoder.Tick()
	r.items = b.items[:0]
	for change := range changes {
		if err := r.read(ctx, change); err != nil {
			t.mu.Lock()
			if t.failures[r.subject] == nil {
				t.failures[r.subject] = err
			}
			t.mu.Unlock()
		}
	}
	b.items, r.items = r.items, nil
	return b, nil
}

// batch is the entries of one unit.
type batch struct {
	side  *tableSide
	items []byte
}

func (b *batch) Size() int { return len(b.items) }

func (b *batch) Findings() connector.Findings { return connector.Findings{} }

func (b *batch) Write(context.Context) (connector.Pending, error) {
	defer b.side.batches.Put(b)
	return nil, b.side.c.ledger.addAll(b.items)
}

// tableReader belongs to one call of prepare at a time.
type tableReader struct {
	*tableSide
	digester
	encoder *envelope.Encoder

	change *envelope.Change
	role   envelope.Role
	// subject and layout are those of table. The layout is nil until a row has been seen.
	table   *schemas.Table
	subject *subject
	layout  *layout
}

func (r *tableReader) read(ctx context.Context, change *envelope.Change) error {
	if r.change = change; change.Table != r.table {
		r.table, r.subject, r.layout = change.Table, r.c.byID[change.Table.ID], nil
	}
	records, err := encode(ctx, r.format, r.encoder, change, r.number)
	for i := 0; i < len(records) && err == nil; i++ {
		record := &records[i]
		r.role = record.Role
		if err = r.key.open(record.Key, record.Headers); err == nil {
			err = r.digest(r.subject, r, r.value.open(record.Value, record.Headers))
		}
		if err != nil {
			err = fmt.Errorf("cannot read back the record of %s: %w", r.format.Describe(change), err)
		}
	}
	return err
}

var errShapeless = errors.New("a transform gives its rows different fields")

func (r *tableReader) layoutOf(s *subject) (_ *layout, err error) {
	if r.layout == nil {
		if r.layout, err = r.newLayout(s); err != nil {
			return nil, err
		}
	}
	for i := range r.layout.columns {
		if c := &r.layout.columns[i]; c.member >= len(r.row) || string(r.row[c.member].name) != c.leaf.Name {
			return nil, errShapeless
		}
	}
	return r.layout, nil
}

// newLayout goes by the names that columns had when the comparison began. Their threads are put right once the DDL since is known.
func (r *tableReader) newLayout(s *subject) (*layout, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.layouts[r.table]; known != nil {
		return known, nil
	}
	outline, err := r.c.outline(r.table)
	if err != nil {
		return nil, err
	}
	fields, threads := fieldsOf(outline), s.lineage.latest().threads
	columns := columnsOf(r.row, r.value.head.schema.field(outline.After), func(field string) (c column, known bool) {
		switch leaf := fields[field]; {
		case leaf == nil:
			return c, false
		case leaf.Column == nil:
			return s.columnOf(leaf, 0), true
		default:
			return s.columnOf(leaf, threads[leaf.Column.Name]), true
		}
	})
	if len(columns) != len(fields) {
		return nil, errShapeless
	}
	r.layouts[r.table] = r.c.register(&layout{subject: s, columns: columns, table: r.table})
	return r.layouts[r.table], nil
}

func (r *tableReader) add(_ *subject, l *layout) {
	e := &r.entry
	if e.layout, e.payload = l.number, e.payload[:0]; e.traits&removes == 0 {
		if r.role == envelope.RoleRead || r.role == envelope.RoleCreate {
			e.traits |= inserts
		}
		if r.c.mending {
			e.payload = appendSlots(e.payload, r.change.After)
		}
	}
	r.keep()
}

func appendSlots(dst []byte, row []schemas.Value) []byte {
	for i := range row {
		slot := &row[i]
		if dst = append(dst, byte(slot.Kind)); hasBytes(slot.Kind) {
			dst = appendSized(dst, slot.Bytes)
		} else {
			dst = binary.AppendUvarint(dst, slot.Bits)
		}
	}
	return dst
}

func parseSlots(data []byte) (row []schemas.Value) {
	for len(data) > 0 {
		slot := schemas.Value{Kind: schemas.Kind(data[0])}
		if hasBytes(slot.Kind) {
			slot.Bytes, data = cutSized(data[1:])
		} else {
			slot.Bits, data = cutNumber(data[1:])
		}
		row = append(row, slot)
	}
	return row
}

func hasBytes(kind schemas.Kind) bool {
	return kind == schemas.KindText || kind == schemas.KindBytes || kind == schemas.KindBigDecimal
}
