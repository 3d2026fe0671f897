package envelope

import (
	"slices"
	"strconv"
	"unique"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// A program writes one shape: its head, then each step, then its tail.
type program struct {
	// head holds the schema, which is long and the same for all of a table's operations.
	head  unique.Handle[string]
	steps []step
	tail  string
}

// A step writes its lead and then one slot, or else runs an inner program. Each table has dozens, so it is kept small.
type step struct {
	lead string
	// null is what to write for a null slot. It is empty if the schema allows none.
	null       string
	conversion *schemas.Conversion
	// inner writes the struct that a column's slot holds. With a steady bank it holds neighbouring steps
	// that all read that bank, whose text the encoder keeps, in its memo number slot, until the bank changes.
	inner *program
	slot  int32
	bank  bank
	style style
}

// A notation is a way to write Connect values as text: that of JsonConverter or,
// for a struct in a header, the near-JSON of SimpleHeaderConverter.
type notation struct {
	config.Converter
	header bool
}

func (n notation) compile(s *shape) *program {
	c := compiler{notation: n}
	c.add(s)
	var head []byte
	if n.Schemas {
		head = append(n.appendSchema([]byte(`{"schema":`), s.schema), `},"payload":`...)
		c.pending = append(c.pending, '}')
	}
	return &program{head: unique.Make(string(head)), steps: groupSteadySteps(c.steps), tail: string(c.pending)}
}

type compiler struct {
	notation
	steps []step
	// pending is the constant text since the last step.
	pending []byte
}

func (c *compiler) add(s *shape) {
	switch {
	case s.bank != noBank:
		c.addStep(s)
	case s.composite:
		c.addParts(s)
	case s.constant.Kind == schemas.KindNull:
		c.pending = append(c.pending, c.nullText(s)...)
	default:
		c.pending = c.styleOf(s.schema).append(c.pending, &s.constant)
	}
}

func (c *compiler) addStep(s *shape) {
	next := step{
		lead: string(c.pending), bank: s.bank, slot: int32(s.slot), style: c.styleOf(s.schema),
		conversion: s.conversion, null: c.nullText(s),
	}
	if s.composite {
		inner := compiler{notation: c.notation}
		inner.addParts(s)
		next.inner = &program{steps: inner.steps, tail: string(inner.pending)}
	}
	c.steps, c.pending = append(c.steps, next), c.pending[:0]
}

func (c *compiler) addParts(s *shape) {
	named := s.schema.Type != schemas.ConnectArray
	brackets := "[]"
	if named {
		brackets = "{}"
	}
	c.pending = append(c.pending, brackets[0])
	for i, part := range s.parts {
		if i > 0 {
			c.pending = append(c.pending, ',')
		}
		if named {
			c.pending = append(c.appendName(c.pending, s.schema.Fields[i].Name), ':')
		}
		c.add(part)
	}
	c.pending = append(c.pending, brackets[1])
}

func groupSteadySteps(steps []step) []step {
	var grouped []step
	var memos int32
	for len(steps) > 0 {
		next, length := steps[0], 1
		if next.bank.steady() {
			for length < len(steps) && steps[length].bank == next.bank {
				length++
			}
			next = step{bank: next.bank, slot: memos, inner: &program{steps: slices.Clone(steps[:length])}}
			memos++
		}
		grouped, steps = append(grouped, next), steps[length:]
	}
	return slices.Clone(grouped)
}

func (n notation) nullText(s *shape) string {
	replaced := n.Nulls == config.NullsReplaced || n.Nulls == config.NullsTruthful && !s.bank.isRow()
	switch forNull := s.conversion.Null(); {
	case forNull.Kind != schemas.KindNull:
		return string(n.styleOf(s.schema).append(nil, &forNull))
	case !s.schema.Optional:
		return ""
	case replaced && s.schema.Default.Kind != schemas.KindNull:
		return string(n.styleOf(s.schema).append(nil, &s.schema.Default))
	default:
		return "null"
	}
}

func (n notation) styleOf(schema *schemas.Schema) style {
	switch {
	case schema.Name == schemas.LogicalDecimal && (n.NumericDecimals || n.header):
		scale, _ := strconv.Atoi(schema.Parameter("scale")) // written by schemas.ConnectColumn
		return style{form: asDecimalNumber, scale: uint8(scale)}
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

func (n notation) appendName(dst []byte, name string) []byte {
	if n.header {
		return appendHeaderString(dst, []byte(name))
	}
	return schemas.AppendJSONString(dst, []byte(name))
}

// appendSchema leaves the schema's object open, because a field's name goes last in it.
func (n notation) appendSchema(dst []byte, s *schemas.Schema) []byte {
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

func (n notation) appendFields(dst []byte, fields []schemas.Field) []byte {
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

func (n notation) appendParameters(dst []byte, parameters []schemas.Parameter) []byte {
	dst = append(dst, '{')
	for i, p := range parameters {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = n.appendName(append(n.appendName(dst, p.Name), ':'), p.Value)
	}
	return append(dst, '}')
}
