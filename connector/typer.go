package connector

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"math"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

const (
	// eventSize and fieldSize are about what those take in memory, beside their text.
	eventSize, fieldSize = 192, 72
	// typedTables bounds the table versions whose columns a typer remembers.
	typedTables = 4096
)

// typer turns changes into events. One goroutine at a time may use it.
type typer struct {
	settings *config.Connector
	format   *envelope.Format
	encoder  *envelope.Encoder
	tables   map[*schemas.Table][]typedColumn
	// gtid is the last event's, which the rest of its transaction shares.
	gtid      string
	concealed schemas.Converted
	// size adds up the memory of the events.
	size int
	// lent is set if no event outlives the call that receives it, and is then room for them all.
	lent *loan
}

type loan struct {
	event         envelope.Event
	before, after envelope.Row
}

type typedColumn struct {
	*schemas.Column
	slot int
	// conceal is the column's mask or truncation, if it has one.
	conceal *schemas.Conversion
}

func newTyper(settings *config.Connector, log *slog.Logger) *typer {
	format := envelope.NewFormat(settings.Format, settings.Filter.Column, log)
	return &typer{settings: settings, format: format, encoder: format.NewEncoder(), tables: map[*schemas.Table][]typedColumn{}}
}

func (t *typer) writer(format func([]byte, *envelope.Event) ([]byte, error)) textEncoder {
	t.lent = new(loan)
	return func(dst *[]byte, changes iter.Seq[*envelope.Change]) error {
		return t.each(changes, func(e *envelope.Event) error { return appendTo(dst, format, e) })
	}
}

func (t *typer) each(changes iter.Seq[*envelope.Change], emit func(*envelope.Event) error) (err error) {
	t.encoder.Tick()
	for c := range changes {
		switch settings := &t.settings.Format; {
		case c.Table == nil || t.format.Skips(c.Op):
		case len(settings.Transforms) > 0:
			err = t.transform(c, emit)
		case c.Op != envelope.OpUpdate || !settings.SkipUnchanged || t.encoder.Events(c) > 0:
			err = t.convert(c, emit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// room returns the memory for the next event and its rows.
func (t *typer) room() (e *envelope.Event, before, after *envelope.Row) {
	if t.lent != nil {
		return &t.lent.event, &t.lent.before, &t.lent.after
	}
	e = new(envelope.Event)
	return e, &e.Before, &e.After
}

// begin makes e the event of a change, as yet without rows.
func (t *typer) begin(e *envelope.Event, c *envelope.Change) {
	*e = envelope.Event{
		Op: c.Op, Database: c.Table.ID.Database, Table: c.Table.ID.Name,
		Time: time.UnixMicro(c.Source.Micros).UTC(), File: c.Source.File, Pos: c.Source.Pos,
	}
	if t.size += eventSize; c.Source.HasGTID {
		if t.gtid != string(c.Source.Transaction) {
			t.gtid = string(c.Source.Transaction)
		}
		e.GTID = t.gtid
	}
}

// transform passes over a tombstone that follows its delete. One whose delete was dropped stands for it.
func (t *typer) transform(c *envelope.Change, emit func(*envelope.Event) error) error {
	records, err := t.encoder.Records(c)
	for i := 0; err == nil && i < len(records); i++ {
		if i == 0 || records[i].Role != envelope.RoleTombstone {
			err = t.readBack(c, &records[i], emit)
		}
	}
	return err
}

// readBack makes an event of what transforms have left of a change. A value that is no longer an envelope is taken for the row.
func (t *typer) readBack(c *envelope.Change, r *envelope.Record, emit func(*envelope.Event) error) error {
	t.size += len(r.Value)
	e, err := envelope.Parse(r.Value)
	if errors.Is(err, envelope.ErrNotAChange) {
		e = new(envelope.Event)
		t.begin(e, c)
		// The role gives the operation, since a change of the key is a delete and a create.
		switch r.Role {
		case envelope.RoleDelete, envelope.RoleTombstone:
			e.Op = envelope.OpDelete
			if e.Before, err = parseRow(r.Value, "value"); err == nil && e.Before == nil {
				e.Before, err = parseRow(r.Key, "key")
			}
		default:
			e.Op = envelope.Op(r.Role[0])
			e.After, err = parseRow(r.Value, "value")
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.format.Describe(c), err)
	}
	return emit(e)
}

// parseRow makes what is no struct the one field of a row, under a name.
func parseRow(text []byte, name string) (envelope.Row, error) {
	value, err := envelope.ParseValue(text)
	row, isRow := value.(envelope.Row)
	if !isRow && value != nil {
		row = envelope.Row{{Name: name, Value: value}}
	}
	return row, err
}

func (t *typer) convert(c *envelope.Change, emit func(*envelope.Event) error) error {
	columns, err := t.columnsOf(c.Table)
	e, before, after := t.room()
	t.begin(e, c)
	if err == nil {
		e.Before, err = t.row(before, columns, c.Before)
	}
	if err == nil {
		e.After, err = t.row(after, columns, c.After)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.format.Describe(c), err)
	}
	return emit(e)
}

func (t *typer) columnsOf(table *schemas.Table) ([]typedColumn, error) {
	columns, known := t.tables[table]
	if known {
		return columns, nil
	}
	for slot := range table.Columns {
		column, types := typedColumn{Column: &table.Columns[slot], slot: slot}, t.settings.Format.Types
		if column.Hidden || !t.settings.Filter.Column(table.ID.Database, table.ID.Name, column.Name) {
			continue
		}
		if types.Rules.Conceals(table.ID.String(), column.Name) {
			_, conversion, err := table.ValueField(column.Column, types)
			if err != nil {
				return nil, fmt.Errorf("column %s: %w", column.Name, err)
			}
			if conversion.Conceals() {
				column.conceal = conversion
			}
		}
		columns = append(columns, column)
	}
	if len(t.tables) == typedTables {
		clear(t.tables)
	}
	t.tables[table] = columns
	return columns, nil
}

func (t *typer) row(room *envelope.Row, columns []typedColumn, slots []schemas.Value) (envelope.Row, error) {
	if slots == nil {
		return nil, nil
	}
	if *room == nil || cap(*room) < len(columns) {
		*room = make(envelope.Row, len(columns))
	}
	row := (*room)[:len(columns):len(columns)]
	t.size += fieldSize * len(row)
	for i, column := range columns {
		v := &slots[column.slot]
		if column.conceal != nil {
			if err := t.conceal(column.conceal, v); err != nil {
				return nil, fmt.Errorf("column %s: %w", column.Name, err)
			}
			v = &t.concealed.Value
		}
		if v.Kind == schemas.KindText || v.Kind == schemas.KindBytes {
			t.size += len(v.Bytes)
		}
		row[i] = envelope.Field{Name: column.Name, Type: column.Type, Value: goValue(column.Column, v)}
	}
	return row, nil
}

// conceal leaves a value's masked or truncated form in concealed.
func (t *typer) conceal(conversion *schemas.Conversion, v *schemas.Value) error {
	if t.concealed.Value = conversion.Null(); v.Kind == schemas.KindNull {
		return nil
	}
	return conversion.Apply(v, &t.concealed)
}

func goValue(column *schemas.Column, v *schemas.Value) any {
	switch v.Kind {
	case schemas.KindInt:
		return int64(v.Bits)
	case schemas.KindUint:
		return v.Bits
	case schemas.KindFloat32:
		return math.Float32frombits(uint32(v.Bits))
	case schemas.KindFloat64:
		return math.Float64frombits(v.Bits)
	case schemas.KindDecimal, schemas.KindBigDecimal:
		return envelope.Decimal(schemas.AppendDecimal(make([]byte, 0, 24), v, column.Scale))
	case schemas.KindText:
		return string(v.Bytes)
	case schemas.KindBytes:
		if column.Type == schemas.Vector {
			vector := make([]float32, len(v.Bytes)/4)
			_, _ = binary.Decode(v.Bytes, binary.LittleEndian, vector) // it has the bytes
			return vector
		}
		return append([]byte{}, v.Bytes...)
	case schemas.KindCivil:
		return civilValue(column, schemas.Civil(v.Bits))
	case schemas.KindDuration:
		return time.Duration(v.Bits) * time.Microsecond
	case schemas.KindInstant:
		if v.Bits == 0 {
			return civilValue(column, 0)
		}
		return time.UnixMicro(int64(v.Bits)).UTC()
	}
	return nil
}

func civilValue(column *schemas.Column, civil schemas.Civil) any {
	year, month, day := civil.Date()
	hour, minute, second, micros := civil.Clock()
	at := time.Date(year, time.Month(month), day, hour, minute, second, micros*1000, time.UTC)
	if month > 0 && day > 0 && (day <= 28 || at.Day() == day) {
		return at
	}
	return civil.Text(column.Type)
}
