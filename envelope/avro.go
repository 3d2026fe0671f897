package envelope

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

var errSchemaless = errors.New("a transform gives a value without a schema, which Avro needs; keep the transform from such records with a predicate")

// compileAvro fails with an *UnknownSchema until the schema has its id, which is then a constant of the program.
func (f *Format) compileAvro(converter *config.Converter, topic string, isKey bool, s *shape.Shape) (*program, error) {
	if s.Schemaless {
		return nil, errSchemaless
	}
	options := converter.Avro
	var n notation = avroNotation{}
	switch apicurio := options.Registry.Apicurio; {
	case apicurio && s.Schema.Type == schemas.ConnectStruct: // it takes the schema from the record, not from the union around it
		s = s.WithSchema(func(schema *schemas.Schema) { schema.Optional = false })
	case !apicurio && s.Schema.Type == schemas.ConnectBytes && !s.Schema.Optional: // Confluent's leaves out the length
		n = unsizedAvroNotation{}
	}
	avro, err := schemas.AvroOf(s.Schema, options)
	if err != nil {
		return nil, err
	}
	schema := &UnknownSchema{Topic: topic, IsKey: isKey, Avro: avro}
	id, known := f.ids.get(schema)
	if !known {
		return nil, schema
	}
	frame, headers := carryID(id, isKey, options)
	p, err := compile(n, converter.Nulls, s, frame, "")
	p.headers = headers
	return p, err
}

// avroNotation is Avro's binary encoding, under the schema that schemas.AvroOf gives.
type avroNotation struct{}

// avroForms leaves out the integer types.
var avroForms = map[schemas.ConnectType]form{
	schemas.ConnectBoolean: asAvroBoolean, schemas.ConnectFloat32: asAvroFloat, schemas.ConnectFloat64: asAvroDouble,
	schemas.ConnectString: asAvroBytes, schemas.ConnectBytes: asAvroBytes, schemas.ConnectArray: asAvroVector,
}

func (avroNotation) styleOf(schema *schemas.Schema) style {
	if schema.Name == schemas.LogicalDecimal {
		return style{form: asAvroDecimal, branch: branchOf(schema)}
	}
	return style{form: cmp.Or(avroForms[schema.Type], asAvroLong), branch: branchOf(schema)}
}

func (avroNotation) null(schema *schemas.Schema) string {
	return string(appendAvroLong(nil, int64(schemas.AvroNullBranch(schema))))
}

func (avroNotation) addParts(c *compiler, s *shape.Shape) {
	c.pending = branchOf(s.Schema).append(c.pending)
	if s.Schema.Type == schemas.ConnectStruct {
		for i, part := range s.Parts {
			addAs(c, part, s.Schema.Fields[i].Schema)
		}
		return
	}
	// An array or a map is one block of items, and an empty one.
	if len(s.Parts) > 0 {
		c.pending = appendAvroLong(c.pending, int64(len(s.Parts)))
	}
	for i, part := range s.Parts {
		if s.Schema.Type == schemas.ConnectMap {
			c.pending = appendAvroBytes(c.pending, []byte(s.Schema.Fields[i].Name))
		}
		addAs(c, part, s.Schema.Items)
	}
	c.pending = append(c.pending, 0)
}

// addAs adds a part under the schema that its container declares for it, since that is the one by which it is read.
func addAs(c *compiler, part *shape.Shape, declared *schemas.Schema) {
	own := part.Schema
	if own == declared {
		c.add(part)
		return
	}
	if !part.AlwaysNull() && (own.Type != declared.Type || own.Type == schemas.ConnectStruct && len(part.Parts) != len(declared.Fields)) {
		c.err = cmp.Or(c.err, fmt.Errorf("a value of type %s does not match its schema, of type %s", own.Type, declared.Type))
		return
	}
	c.add(part.WithSchema(func(schema *schemas.Schema) {
		if *schema = *declared; own.Type == schemas.ConnectMap {
			schema.Fields = own.Fields // its keys
		}
	}))
}

// unsizedAvroNotation writes a whole key or value of bytes.
type unsizedAvroNotation struct{ avroNotation }

func (unsizedAvroNotation) styleOf(schema *schemas.Schema) style {
	if schema.Name == schemas.LogicalDecimal {
		return style{form: asUnscaled}
	}
	return style{form: asBareString}
}

// A branch is the place of a value's type in its union, counted from 1, or 0 if there is no union.
type branch uint8

func branchOf(schema *schemas.Schema) branch {
	if !schema.Optional {
		return 0
	}
	return branch(2 - schemas.AvroNullBranch(schema))
}

func (b branch) append(dst []byte) []byte {
	if b == 0 {
		return dst
	}
	return append(dst, byte(b-1)<<1)
}

func appendAvroLong(dst []byte, n int64) []byte { return binary.AppendUvarint(dst, uint64(n<<1^n>>63)) }

func appendAvroBytes(dst, data []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))<<1), data...)
}

func appendAvro(dst []byte, f form, v *schemas.Value) []byte {
	switch f {
	case asAvroBoolean:
		return append(dst, byte(min(v.Bits, 1)))
	case asAvroFloat:
		return binary.LittleEndian.AppendUint32(dst, uint32(v.Bits))
	case asAvroDouble:
		return binary.LittleEndian.AppendUint64(dst, v.Bits)
	case asAvroDecimal:
		var buf [32]byte
		return appendAvroBytes(dst, schemas.AppendUnscaled(buf[:0], v))
	default: // MySQL packs a vector's floats as Avro does
		if len(v.Bytes) > 0 {
			dst = append(appendAvroLong(dst, int64(len(v.Bytes)/4)), v.Bytes...)
		}
		return append(dst, 0)
	}
}
