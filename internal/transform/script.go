package transform

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/config/script"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// scripted is Debezium's Filter or ContentBasedRouter.
type scripted struct{ *config.Script }

func (s scripted) Apply(r *shape.Record) error {
	if _, matched, err := s.Topics.Apply(r.Topic); err != nil || s.Limited && !matched {
		return err
	}
	if r.Value.AlwaysNull() && s.OnNull != "evaluate" {
		r.Dropped = s.OnNull == "drop"
		return nil
	}
	evaluate := s.evaluator(r)
	if !s.Routes {
		r.Dropped = !r.Test(func(row *shape.Row) (bool, error) {
			result, err := evaluate(row)
			keep, isBool := result.(bool)
			if !isBool && err == nil {
				err = fmt.Errorf("its condition gives %T; make it true or false", result)
			}
			return keep, err
		})
		return nil
	}
	old := r.Topic
	r.Topic = r.Ask(func(row *shape.Row, dst []byte) ([]byte, error) {
		switch result, err := evaluate(row); topic := result.(type) {
		case nil:
			return append(dst, old...), err
		case string:
			return append(dst, topic...), nil
		default:
			return dst, fmt.Errorf("its expression gives %T; make it give a topic's name, or nil", result)
		}
	})
	return nil
}

func (s scripted) evaluator(r *shape.Record) func(*shape.Row) (any, error) {
	key, value, headers := r.Key, r.Value, headersShape(r.Headers)
	constant := script.Record{Topic: r.Topic, KeySchema: schemaView(key), ValueSchema: schemaView(value)}
	return func(row *shape.Row) (any, error) {
		record := constant
		record.Key, record.Value, record.Header = scriptValue(row, key), scriptValue(row, value), scriptValue(row, headers)
		result, err := s.Program.Run(&record)
		if err != nil {
			return nil, fmt.Errorf("its expression fails: %w", err)
		}
		return result, nil
	}
}

// headersShape gives header.NAME.value, of the last header of each name.
func headersShape(headers []shape.Field) *shape.Shape {
	var fields []shape.Field
	for i := len(headers) - 1; i >= 0; i-- {
		value := headers[i].Shape
		if value == nil {
			value = shape.Null(schemas.ConnectString)
		}
		fields = append(fields, shape.Named(headers[i].Name, shape.Struct("", 0, shape.Named("value", value))))
	}
	return shape.Struct("", 0, fields...).WithSchema(func(schema *schemas.Schema) { schema.Type = schemas.ConnectMap })
}

func schemaView(s *shape.Shape) any {
	if s == nil || s.Schemaless {
		return nil
	}
	return map[string]any{"name": s.Schema.Name, "type": string(s.Schema.Type), "version": s.Schema.Version, "fields": scriptStruct{shape: s}.Names()}
}

// scriptStruct is a struct or map of the row in hand.
type scriptStruct struct {
	row   *shape.Row
	shape *shape.Shape
}

// Names implements script.Struct.
func (s scriptStruct) Names() []string {
	names := make([]string, len(s.shape.Schema.Fields))
	for i, f := range s.shape.Schema.Fields {
		names[i] = f.Name
	}
	return names
}

// Field implements script.Struct. A map has nil for any other key.
func (s scriptStruct) Field(name string) (any, bool) {
	field := s.shape.Field(name)
	if field == nil {
		return nil, s.shape.Schema.Type == schemas.ConnectMap
	}
	return scriptValue(s.row, field.OrDefault(config.NullsTruthful)), true
}

func scriptValue(row *shape.Row, s *shape.Shape) any {
	if s.AlwaysNull() {
		return nil
	}
	switch value := row.Value(s); {
	case value.Kind == schemas.KindNull:
		return nil
	case !s.Composite:
		return scriptScalar(s.Schema, &value)
	case s.Schema.Type != schemas.ConnectArray:
		return scriptStruct{row, s}
	}
	items := make([]any, len(s.Parts))
	for i, part := range s.Parts {
		items[i] = scriptValue(row, part)
	}
	return items
}

func scriptScalar(schema *schemas.Schema, value *schemas.Value) any {
	switch {
	case schema.Type == schemas.ConnectBoolean:
		return value.Bits != 0
	case schema.Type == schemas.ConnectFloat32:
		return widened(uint32(value.Bits))
	case schema.Type == schemas.ConnectFloat64:
		return math.Float64frombits(value.Bits)
	case schema.Name == schemas.LogicalDecimal:
		text := string(schemas.AppendDecimal(nil, value, decimalScale(schema)))
		if whole, err := strconv.Atoi(text); err == nil {
			return whole
		}
		nearest, _ := strconv.ParseFloat(text, 64)
		return nearest
	case schema.Name == schemas.LogicalFloatVector:
		items := make([]any, len(value.Bytes)/4)
		for i := range items {
			items[i] = widened(binary.LittleEndian.Uint32(value.Bytes[4*i:]))
		}
		return items
	case schema.Type == schemas.ConnectString, schema.Type == schemas.ConnectBytes:
		return string(value.Bytes)
	default:
		return int(value.Bits)
	}
}

// widened keeps a float's digits, so that a FLOAT of 0.1 equals the literal.
func widened(bits uint32) float64 {
	f, _ := strconv.ParseFloat(strconv.FormatFloat(float64(math.Float32frombits(bits)), 'g', -1, 32), 64)
	return f
}
