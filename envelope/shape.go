package envelope

import "github.com/binwire/binwire/schemas"

// A shape is a schema together with the origin of its value. It is a struct
// or an array with parts, or else a leaf: a slot of a bank, or a constant.
type shape struct {
	schema *schemas.Schema

	// composite is set for a struct or array that is not null.
	// A struct has a part for each field of its schema, and so has a map, whose keys are constant.
	// One with a bank is null when its slot is.
	composite bool
	parts     []*shape

	bank     bank
	slot     int
	constant schemas.Value // a Connect value, if bank is noBank

	// conversion is nil if the slot is a Connect value already.
	conversion *schemas.Conversion
}

// A bank is a set of slots that change together.
type bank uint8

const (
	noBank     bank = iota
	beforeBank      // a slot for each column
	afterBank
	rowBank // what else differs from one change to the next
	sourceBank
	clockBank
	bankCount
)

// steady reports whether many rows in a run see the same slots.
func (b bank) steady() bool { return b == sourceBank || b == clockBank }

// isRow reports whether the slots are a table's columns.
func (b bank) isRow() bool { return b == beforeBank || b == afterBank }

type field struct {
	name  string
	shape *shape
}

func required(t schemas.ConnectType) *schemas.Schema { return &schemas.Schema{Type: t} }

func optional(t schemas.ConnectType) *schemas.Schema {
	return &schemas.Schema{Type: t, Optional: true}
}

func structOf(name string, version int, fields ...field) *shape {
	s := &shape{schema: &schemas.Schema{Type: schemas.ConnectStruct, Name: name, Version: version}, composite: true}
	for _, f := range fields {
		s.schema.Fields = append(s.schema.Fields, schemas.Field{Name: f.name, Schema: f.shape.schema})
		s.parts = append(s.parts, f.shape)
	}
	return s
}

// arrayOf gives each item the shape that shapeOf makes, whose schema must not depend on the item.
func arrayOf[T any](items []T, shapeOf func(T) *shape) *shape {
	var zero T
	s := &shape{schema: &schemas.Schema{Type: schemas.ConnectArray, Items: shapeOf(zero).schema}, composite: true}
	for _, item := range items {
		s.parts = append(s.parts, shapeOf(item))
	}
	return s
}

// optionally returns s with an optional schema, and null unless present.
func optionally(present bool, s *shape) *shape {
	schema := *s.schema
	schema.Optional = true
	if !present {
		return &shape{schema: &schema}
	}
	result := *s
	result.schema = &schema
	return &result
}

func slotOf(schema *schemas.Schema, b bank, slot int) *shape {
	return &shape{schema: schema, bank: b, slot: slot}
}

func null(t schemas.ConnectType) *shape { return &shape{schema: optional(t)} }

// text replaces each byte that is not UTF-8, as a statement's binary literals can be.
func text(s string) *shape {
	return &shape{schema: required(schemas.ConnectString), constant: schemas.TextValue([]byte(string([]rune(s))))}
}

func integer(n int) *shape {
	return &shape{schema: required(schemas.ConnectInt32), constant: schemas.IntValue(int64(n))}
}

func boolean(b bool) *shape {
	return &shape{schema: required(schemas.ConnectBoolean), constant: schemas.BoolValue(b)}
}
