package envelope

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/linkedin/goavro/v2"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

func avroConverter(nulls config.NullHandling) config.Converter {
	return config.Converter{Encoding: config.AvroEncoding, Nulls: nulls, Avro: &config.Avro{MetaData: true, ShortID: true}}
}

// identified calls try until it lacks no id, and returns the schemas that it lacked, which get the ids from 1 on.
func identified(t *testing.T, f *Format, try func() error) (texts []string) {
	t.Helper()
	for {
		err := try()
		unknown, lacks := errors.AsType[*UnknownSchema](err)
		if !lacks {
			if err != nil {
				t.Fatal(err)
			}
			return texts
		}
		texts = append(texts, unknown.Avro.Text)
		f.Identify(unknown, int64(len(texts)))
	}
}

// writeValue gives the bytes of a value whose slots are ComputedBank's.
func writeValue(t *testing.T, converter config.Converter, s *shape.Shape, slots ...schemas.Value) (written []byte, texts []string) {
	t.Helper()
	settings := plain
	settings.Value = converter
	f := newFormat(settings)
	var p *program
	texts = identified(t, f, func() (err error) { p, err = f.compilePart("topic", false, s); return err })
	if p == nil {
		return nil, texts
	}
	e := f.NewEncoder()
	e.begin(&Change{Op: OpHeartbeat, Source: someSource()})
	e.row.Banks[shape.ComputedBank] = slots
	if written = e.render(p); e.failure != nil {
		t.Fatal(e.failure)
	}
	return written, texts
}

// shapeMaker makes random shapes, together with what goavro should read for them.
type shapeMaker struct {
	*rand.Rand
	slots   []schemas.Value
	structs int
}

func (m *shapeMaker) leaf() (schema *schemas.Schema, value schemas.Value, branch string, native any) {
	n := int64(m.Uint64()) >> m.IntN(64)
	text := strings.Repeat("é🌵", m.IntN(30))
	switch m.IntN(9) {
	case 0:
		return shape.Required(schemas.ConnectInt64), schemas.IntValue(n), "long", n
	case 1:
		return shape.Required(schemas.ConnectInt16), schemas.IntValue(int64(int16(n))), "int", int32(int16(n))
	case 2:
		return shape.Required(schemas.ConnectBoolean), schemas.BoolValue(n < 0), "boolean", n < 0
	case 3:
		return shape.Required(schemas.ConnectFloat32), schemas.Value{Kind: schemas.KindFloat32, Bits: uint64(math.Float32bits(float32(n)))}, "float", float32(n)
	case 4:
		return shape.Required(schemas.ConnectFloat64), schemas.Value{Kind: schemas.KindFloat64, Bits: math.Float64bits(float64(n))}, "double", float64(n)
	case 5:
		return shape.Required(schemas.ConnectBytes), schemas.Value{Kind: schemas.KindBytes, Bytes: []byte(text)}, "bytes", []byte(text)
	case 6:
		decimal := &schemas.Schema{Type: schemas.ConnectBytes, Name: schemas.LogicalDecimal, Parameters: []schemas.Parameter{{Name: "scale", Value: "2"}}}
		return decimal, schemas.Value{Kind: schemas.KindDecimal, Bits: uint64(n)}, "bytes.decimal", big.NewRat(n, 100)
	case 7:
		vector := &schemas.Schema{Type: schemas.ConnectArray, Name: schemas.LogicalFloatVector, Items: shape.Required(schemas.ConnectFloat32)}
		size := m.IntN(3)
		return vector, schemas.Value{Kind: schemas.KindBytes, Bytes: []byte{0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0}[:4*size]}, "array", []any{float32(1), float32(-2)}[:size]
	}
	return shape.Required(schemas.ConnectString), schemas.TextValue([]byte(text)), "string", text
}

func (m *shapeMaker) record(depth int) (*shape.Shape, map[string]any) {
	fields, native := make([]shape.Field, m.IntN(6)), map[string]any{}
	for i := range fields {
		fields[i].Name = fmt.Sprint("f", i)
		fields[i].Shape, native[fields[i].Name] = m.any(depth + 1)
	}
	m.structs++
	return shape.Struct(fmt.Sprint([]string{"a.R", "a.b.R"}[m.IntN(2)], m.structs), 0, fields...), native
}

func (m *shapeMaker) any(depth int) (*shape.Shape, any) {
	schema, value, branch, native := m.leaf()
	s := &shape.Shape{Schema: schema, Constant: value}
	optional, null := m.IntN(2) == 0, m.IntN(3) == 0
	switch kind := m.IntN(8); {
	case kind == 0 && depth < 4:
		s, native = m.record(depth)
		branch = s.Schema.Name
	case kind == 1:
		item, count := s, m.IntN(3)
		s, branch, native = shape.Array(make([]int, count), func(int) *shape.Shape { return item }), "array", []any{native, native}[:count]
	case kind == 2: // an entry that is required, in a map whose values are not
		entries := shape.Shape{Composite: true, Schema: &schemas.Schema{
			Type: schemas.ConnectMap, Keys: shape.Required(schemas.ConnectString), Items: shape.Optionally(true, s).Schema,
		}}
		s, branch, native = entries.WithFields(shape.Named("k", s)), "map", map[string]any{"k": goavro.Union(branch, native)}
	case kind > 4:
		if optional && branch == "int" {
			schema.Default = schemas.IntValue(7) // which puts null second
		}
		if optional && null {
			value, native, null = schemas.Value{}, nil, false
		}
		s, m.slots = shape.Slot(schema, shape.ComputedBank, len(m.slots)), append(m.slots, value)
	}
	switch {
	case !optional:
		return s, native
	case null || native == nil:
		return shape.Optionally(!null, s), nil
	}
	return shape.Optionally(true, s), goavro.Union(branch, native)
}

func TestGoavroReadsAnyShape(t *testing.T) {
	sameNumber := cmp.Comparer(func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
	for seed := range uint64(500) {
		m := &shapeMaker{Rand: rand.New(rand.NewPCG(seed, 7))}
		s, want := m.record(0)
		written, texts := writeValue(t, avroConverter(config.NullsTruthful), s, m.slots...)
		codec, err := goavro.NewCodec(texts[0])
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, texts[0])
		}
		have, rest, err := codec.NativeFromBinary(written[5:])
		if diff := cmp.Diff(any(want), have, sameNumber); err != nil || len(rest) > 0 || diff != "" || string(written[:5]) != "\x00\x00\x00\x00\x01" {
			t.Fatalf("seed %d: %v, with %d bytes left of %q\n%s\n%s", seed, err, len(rest), written, texts[0], diff)
		}
	}
}

func TestWholeValuesUnderEachConverter(t *testing.T) {
	defaulted := shape.Optional(schemas.ConnectInt32)
	defaulted.Default = schemas.IntValue(7)
	var (
		null, blob = schemas.Value{}, schemas.Value{Kind: schemas.KindBytes, Bytes: []byte{0xff, 0}}
		column     = shape.Struct("R", 0, shape.Named("n", shape.Slot(defaulted, shape.ComputedBank, 0)))
		bytes      = shape.Slot(shape.Required(schemas.ConnectBytes), shape.ComputedBank, 0)
		gap        = shape.Slot(shape.Optional(schemas.ConnectString), shape.ComputedBank, 0)
		thread     = shape.Slot(shape.Optional(schemas.ConnectInt64), shape.SourceBank, threadSlot)
		text       = config.Converter{Encoding: config.StringEncoding}
		raw        = config.Converter{Encoding: config.NoEncoding, PassesBytes: true}
		avro       = avroConverter(config.NullsTruthful)
	)
	const frame = "\x00\x00\x00\x00\x01"
	for name, c := range map[string]struct {
		converter config.Converter
		shape     *shape.Shape
		slot      schemas.Value
		want      []byte
	}{
		"a NULL stays null":         {avro, column, null, []byte(frame + "\x02")},
		"unless it is replaced":     {avroConverter(config.NullsReplaced), column, null, []byte(frame + "\x00\x0e")},
		"bytes have no length":      {avro, bytes, blob, []byte(frame + "\xff\x00")},
		"optional bytes have one":   {avro, shape.Optionally(true, bytes), blob, []byte(frame + "\x02\x04\xff\x00")},
		"null with a schema":        {avro, shape.Optionally(false, column), null, nil},
		"a struct of nulls":         {text, column, null, []byte("Struct{}")},
		"nulls around a comma":      {text, shape.Struct("", 0, shape.Named("a", gap), shape.Named("b", shape.Text(",")), shape.Named("c", gap)), null, []byte("Struct{b=,}")},
		"a source's optional field": {text, shape.Struct("", 0, shape.Named("t", thread)), null, []byte("Struct{t=47}")},
		"an empty string":           {text, shape.Text(""), null, []byte{}},
		"bytes as text":             {text, bytes, blob, []byte("/wA=")},
		"raw bytes":                 {raw, bytes, blob, []byte{0xff, 0}},
		"a delegate's value":        {config.Converter{PassesBytes: true}, column, null, []byte(`{"n":null}`)},
	} {
		if have, _ := writeValue(t, c.converter, c.shape, c.slot); !cmp.Equal(have, c.want) {
			t.Errorf("%s: %q, want %q", name, have, c.want)
		}
	}
	settings := plain
	settings.Value = raw
	if _, err := newFormat(settings).compilePart("topic", false, column); err == nil || !strings.Contains(err.Error(), "delegate.converter.type") {
		t.Errorf("a struct under ByteArrayConverter: %v", err)
	}
}

func TestNoConverterAllocatesForARow(t *testing.T) {
	rows := orderRows(2)
	for _, converter := range []config.Converter{
		avroConverter(config.NullsTruthful), {Encoding: config.StringEncoding}, {Encoding: config.CloudEventsEncoding, Schemas: true, Extensions: true},
	} {
		settings := plain
		settings.Key, settings.Value = avroConverter(config.NullsTruthful), converter
		f := newFormat(settings)
		e, change := f.NewEncoder(), &Change{Op: OpUpdate, Table: orders, Before: rows[0], After: rows[1], Source: someSource()}
		identified(t, f, func() error { return e.Encode(change, discard) })
		if allocations := testing.AllocsPerRun(100, func() {
			change.Source.Pos++
			if err := e.Encode(change, discard); err != nil {
				t.Fatal(err)
			}
		}); allocations > 0 {
			t.Errorf("encoding %d allocates %v times", converter.Encoding, allocations)
		}
	}
}

func TestIDsOfValuesAreBoundedAndThoseOfKeysStay(t *testing.T) {
	numbered := func(n int) *UnknownSchema { return &UnknownSchema{Topic: "t", Avro: schemas.Avro{Text: fmt.Sprint(n)}} }
	f, key := newFormat(plain), numbered(0)
	key.IsKey = true
	f.Identify(key, 1)
	for n := range maxValueIDs + 1 {
		f.Identify(numbered(n), int64(n+2))
	}
	if f.Knows(numbered(0)) || !f.Knows(numbered(maxValueIDs)) {
		t.Errorf("the first value is known: %t, and the last: %t", f.Knows(numbered(0)), f.Knows(numbered(maxValueIDs)))
	}
	if id, _ := f.ids.get(key); id != 1 {
		t.Errorf("the key has the id %d, want 1", id)
	}
}
