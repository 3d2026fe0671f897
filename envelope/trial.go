package envelope

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// SampleRow returns a row of a table that holds no null, and that every handling mode can convert.
func SampleRow(table *schemas.Table) []schemas.Value {
	row := make([]schemas.Value, len(table.Columns))
	for i := range row {
		row[i] = sampleValue(&table.Columns[i])
	}
	return row
}

func sampleValue(column *schemas.Column) schemas.Value {
	const origin = "\x00\x00\x00\x00" + "\x01\x01\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" // SRID, and WKB
	switch column.Type {
	case schemas.TinyInt, schemas.SmallInt, schemas.MediumInt, schemas.Int, schemas.BigInt, schemas.Bit, schemas.Year:
		if column.Type == schemas.Bit || column.Unsigned && column.Type != schemas.Year {
			return schemas.Value{Kind: schemas.KindUint}
		}
		return schemas.IntValue(0)
	case schemas.Decimal:
		return schemas.Value{Kind: schemas.KindDecimal}
	case schemas.Float:
		return schemas.Value{Kind: schemas.KindFloat32}
	case schemas.Double:
		return schemas.Value{Kind: schemas.KindFloat64}
	case schemas.Binary, schemas.VarBinary, schemas.Blob, schemas.Vector:
		return schemas.Value{Kind: schemas.KindBytes, Bytes: make([]byte, 4)}
	case schemas.Point, schemas.Geometry:
		return schemas.Value{Kind: schemas.KindBytes, Bytes: []byte(origin)}
	case schemas.Date, schemas.DateTime:
		return schemas.Value{Kind: schemas.KindCivil, Bits: uint64(schemas.NewCivil(2000, 1, 1, 0, 0, 0, 0))}
	case schemas.Time:
		return schemas.Value{Kind: schemas.KindDuration}
	case schemas.Timestamp:
		return schemas.Value{Kind: schemas.KindInstant, Bits: 1e6}
	default:
		return schemas.TextValue([]byte("0"))
	}
}

// trials are what the transforms make of one row in each kind of change. All else differs from one trial to the next,
// so what their records have in common comes from the row, or is constant.
type trials struct {
	// upserts are a read, an insert, an update and the arrival at a new key.
	upserts            []*tried
	deleted, tombstone *tried
}

const updateTrial = 2

// tried is the record of one trial.
type tried struct {
	dropped    bool
	key, value *outcome
	headers    []*outcome
}

// outcome is a shape, with the value that it had in a trial.
type outcome struct {
	name  string
	shape *shape.Shape
	text  string
	parts []*outcome
}

func (f *Format) newTrials(table *schemas.Table) (*trials, error) {
	shapes, err := f.shapesOf(table)
	if err != nil {
		return nil, err
	}
	kinds := []eventKind{{op: OpRead}, {op: OpCreate}, {op: OpUpdate}, {op: OpCreate, keyChange: true}, {op: OpDelete}, {op: OpDelete, tombstone: true}}
	e, row, records := f.NewEncoder(), SampleRow(table), make([]*tried, len(kinds))
	for i, kind := range kinds {
		e.beginTrial(&Change{Op: kind.op, Table: table, Before: row, After: row}, int64(i+1))
		if err := e.turnTo(table); err != nil {
			return nil, err
		}
		record, err := shape.NewPlan(new(shape.Memory), func(r *shape.Record) (*shape.Record, int, error) {
			f.shapeEvent(r, shapes, kind, true)
			return r, 0, f.transform(r)
		}).Run(&e.row)
		switch {
		case err == nil:
			records[i] = e.note(record)
		case kind.tombstone: // its delete is published without it
			records[i] = &tried{dropped: true}
		default:
			return nil, fmt.Errorf("the transforms fail on a sample row: %w", err)
		}
	}
	return &trials{upserts: records[:4], deleted: records[4], tombstone: records[5]}, nil
}

// beginTrial gives a change a source and a clock that share nothing with those of another number.
func (e *Encoder) beginTrial(c *Change, n int64) {
	const apart = 400*24*time.Hour + time.Hour + time.Minute + time.Second + time.Millisecond + time.Microsecond
	text, at := fmt.Sprint(n), time.Duration(n)*apart
	c.Row, c.Preceding = int(n), EventCount{n, n}
	c.Source = &Source{Micros: at.Microseconds(), ServerID: uint32(n), Transaction: []byte(text), HasGTID: true, File: text, Pos: uint64(n), Thread: n, Query: text}
	if c.Op == OpRead {
		c.Source.Snapshot = SnapshotTrue
	}
	e.begin(c)
	setTime(e.row.Banks[shape.ClockBank], at.Nanoseconds())
}

func (e *Encoder) note(r *shape.Record) *tried {
	record := &tried{dropped: r.Dropped}
	if !r.Dropped {
		record.key, record.value = e.outcomeOf("", r.Key), e.outcomeOf("", r.Value)
		for _, header := range r.Headers {
			record.headers = append(record.headers, e.outcomeOf(header.Name, header.Shape))
		}
	}
	return record
}

func (e *Encoder) outcomeOf(name string, s *shape.Shape) *outcome {
	o := &outcome{name: name, shape: s}
	switch {
	case s.AlwaysNull():
	case o.isStruct():
		for i, part := range s.Parts {
			var name string
			if i < len(s.Schema.Fields) { // an array's have none
				name = s.Schema.Fields[i].Name
			}
			o.parts = append(o.parts, e.outcomeOf(name, part))
		}
	case o.isConstant():
		o.text = string(s.Constant.Bytes)
	default:
		switch value := e.row.Value(s); value.Kind {
		case schemas.KindNull:
		case schemas.KindText, schemas.KindBytes, schemas.KindBigDecimal:
			o.text = "=" + string(value.Bytes)
		default:
			o.text = fmt.Sprint(value.Bits)
		}
	}
	return o
}

func (o *outcome) null() bool { return o.shape.AlwaysNull() }

// isStruct is false for a spatial column, which is one value.
func (o *outcome) isStruct() bool {
	return !o.null() && o.shape.Composite && o.shape.Bank == shape.NoBank
}

// isConstant is true only for text.
func (o *outcome) isConstant() bool {
	return !o.null() && !o.shape.Composite && o.shape.Bank == shape.NoBank && o.shape.Constant.Kind == schemas.KindText
}

// at gives the named field, or o itself for no name. A field that it lacks is null.
func (o *outcome) at(name string) *outcome {
	if name == "" {
		return o
	}
	if i := slices.IndexFunc(o.parts, func(part *outcome) bool { return part.name == name }); i >= 0 {
		return o.parts[i]
	}
	return &outcome{}
}

func (o *outcome) reads(bank shape.Bank) bool {
	return !o.null() && o.shape.Bank == bank || slices.ContainsFunc(o.parts, func(part *outcome) bool { return part.reads(bank) })
}

func (o *outcome) equal(other *outcome) bool {
	return o.null() == other.null() && o.text == other.text && slices.EqualFunc(o.parts, other.parts, (*outcome).equal)
}

// holdsRow reports whether a field of the value's named struct depends on the row, and on nothing else.
func (t *trials) holdsRow(parent, name string) bool {
	field := t.upserts[0].value.at(parent).at(name)
	if !field.reads(shape.AfterBank) && !field.reads(shape.ComputedBank) {
		return false
	}
	return !slices.ContainsFunc(t.upserts, func(r *tried) bool { return !r.value.at(parent).at(name).equal(field) })
}

// rowField names the struct that has the most of the row's values. That is the value itself if the name is empty.
func (t *trials) rowField() string {
	count := func(parent *outcome) (values int) {
		for _, field := range parent.parts {
			if !field.isStruct() && t.holdsRow(parent.name, field.name) {
				values++
			}
		}
		return values
	}
	value := t.upserts[0].value
	return slices.MaxFunc(append([]*outcome{value}, value.parts...), func(a, b *outcome) int { return cmp.Compare(count(a), count(b)) }).name
}
