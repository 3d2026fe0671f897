package envelope

import (
	"strconv"
	"sync"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// jsonNotation is that of JsonConverter or, in a header, the near-JSON of SimpleHeaderConverter.
type jsonNotation struct {
	config.Converter
	header bool
	// bare is set for a header that is one plain value, which takes no quotes.
	bare bool
}

// wrappers keeps the buffers in which schemas are written, as compilers does the rest of the working space.
var wrappers = sync.Pool{New: func() any { return new([]byte) }}

func (n jsonNotation) compile(s *shape.Shape) (*program, error) {
	if !n.Schemas {
		return compile(n, n.Nulls, s, nil, "")
	}
	wrapper := wrappers.Get().(*[]byte)
	defer wrappers.Put(wrapper)
	*wrapper = n.appendWrapper((*wrapper)[:0], s)
	return compile(n, n.Nulls, s, *wrapper, "}")
}

// appendWrapper writes what precedes a payload.
func (n jsonNotation) appendWrapper(dst []byte, s *shape.Shape) []byte {
	if s.Schemaless {
		return append(dst, `{"schema":null,"payload":`...)
	}
	return append(n.appendSchema(append(dst, `{"schema":`...), s.Schema), `},"payload":`...)
}

func (jsonNotation) null(*schemas.Schema) string { return "null" }

func (n jsonNotation) addParts(c *compiler, s *shape.Shape) {
	named := s.Schema.Type != schemas.ConnectArray
	brackets := "[]"
	if named {
		brackets = "{}"
	}
	c.pending = append(c.pending, brackets[0])
	for i, part := range s.Parts {
		if i > 0 {
			c.pending = append(c.pending, ',')
		}
		if named {
			c.pending = append(n.appendName(c.pending, s.Schema.Fields[i].Name), ':')
		}
		c.add(part)
	}
	c.pending = append(c.pending, brackets[1])
}

func decimalStyle(schema *schemas.Schema) style {
	scale, _ := strconv.Atoi(schema.Parameter("scale")) // written by schemas.ConnectColumn
	return style{form: asDecimalNumber, scale: uint8(scale)}
}

func (n jsonNotation) styleOf(schema *schemas.Schema) style {
	switch {
	case n.bare && schema.Type == schemas.ConnectString:
		return style{form: asBareString}
	case n.bare && schema.Type == schemas.ConnectBytes && schema.Name != schemas.LogicalDecimal:
		return style{form: asBareBase64}
	case schema.Name == schemas.LogicalDecimal && (n.NumericDecimals || n.header):
		return decimalStyle(schema)
	case schema.Name == schemas.LogicalDecimal:
		return style{form: asDecimalBytes}
	case schema.Name == schemas.LogicalFloatVector:
		return style{form: asVector}
	case n.header && schema.Name == schemas.LogicalDate:
		return style{form: asHeaderDays}
	case n.header && (schema.Name == schemas.LogicalTime || schema.Name == schemas.LogicalTimestamp):
		return style{form: asHeaderMillis}
	case n.header && schema.Type == schemas.ConnectString:
		return style{form: asHeaderString}
	case n.header && schema.Type == schemas.ConnectFloat32:
		return style{form: asJavaFloat32}
	case n.header && schema.Type == schemas.ConnectFloat64:
		return style{form: asJavaFloat64}
	default:
		return style{form: plainForms[schema.Type]}
	}
}

// plainForms leaves out the integer types, whose form is the zero one.
var plainForms = map[schemas.ConnectType]form{
	schemas.ConnectBoolean: asBoolean,
	schemas.ConnectFloat32: asFloat32,
	schemas.ConnectFloat64: asFloat64,
	schemas.ConnectString:  asString,
	schemas.ConnectBytes:   asBytes,
}

func (n jsonNotation) appendName(dst []byte, name string) []byte {
	if n.header {
		return appendHeaderString(dst, []byte(name))
	}
	return schemas.AppendJSONText(dst, name)
}

// appendSchema leaves the schema's object open, because a field's name goes last in it.
func (n jsonNotation) appendSchema(dst []byte, s *schemas.Schema) []byte {
	dst = n.appendName(append(dst, `{"type":`...), string(s.Type))
	switch s.Type {
	case schemas.ConnectStruct:
		dst = n.appendFields(append(dst, `,"fields":`...), s.Fields)
	case schemas.ConnectArray:
		dst = append(n.appendSchema(append(dst, `,"items":`...), s.Items), '}')
	case schemas.ConnectMap:
		dst = n.appendSchema(append(dst, `,"keys":`...), s.Keys)
		dst = append(n.appendSchema(append(dst, `},"values":`...), s.Items), '}')
	default:
	}
	dst = strconv.AppendBool(append(dst, `,"optional":`...), s.Optional)
	if s.Name != "" {
		dst = n.appendName(append(dst, `,"name":`...), s.Name)
	}
	if s.Version != 0 {
		dst = schemas.AppendInt(append(dst, `,"version":`...), int64(s.Version))
	}
	if s.Doc != "" {
		dst = n.appendName(append(dst, `,"doc":`...), s.Doc)
	}
	if len(s.Parameters) > 0 {
		dst = n.appendParameters(append(dst, `,"parameters":`...), s.Parameters)
	}
	if s.Default.Kind != schemas.KindNull {
		dst = n.styleOf(s).append(append(dst, `,"default":`...), &s.Default)
	}
	return dst
}

func (n jsonNotation) appendFields(dst []byte, fields []schemas.Field) []byte {
	dst = append(dst, '[')
	for i, f := range fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(n.appendSchema(dst, f.Schema), `,"field":`...)
		dst = append(n.appendName(dst, f.Name), '}')
	}
	return append(dst, ']')
}

func (n jsonNotation) appendParameters(dst []byte, parameters []schemas.Parameter) []byte {
	dst = append(dst, '{')
	for i, p := range parameters {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = n.appendName(append(n.appendName(dst, p.Name), ':'), p.Value)
	}
	return append(dst, '}')
}
