package envelope

import (
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// tableShapes makes the shapes of one table version's records.
type tableShapes struct {
	topic string
	id    schemas.TableID
	names config.NameMode
	// key and value hold the shapes of the columns, with no bank yet.
	key, value []shape.Field
}

func (f *Format) shapesOf(table *schemas.Table) (*tableShapes, error) {
	key, err := table.MessageKey(f.settings.Types)
	if err != nil {
		return nil, err
	}
	var keySlots, valueSlots []int
	for _, name := range key {
		slot := table.Slot(name)
		if slot < 0 {
			return nil, fmt.Errorf("the definition of %s has no column %s, which its key names", table.ID, name)
		}
		keySlots = append(keySlots, slot)
	}
	for slot := range table.Columns {
		if column := &table.Columns[slot]; !column.Hidden && f.captures(table.ID.Database, table.ID.Name, column.Name) {
			valueSlots = append(valueSlots, slot)
		}
	}
	t := &tableShapes{topic: f.Topic(table.ID), id: table.ID, names: f.settings.Types.SchemaNames}
	if t.key, err = f.columnFields(table, keySlots, table.KeyField, "leave the table out with table.exclude.list, since the column is part of the key"); err != nil {
		return nil, err
	}
	t.value, err = f.columnFields(table, valueSlots, table.ValueField, "leave the column out with column.exclude.list")
	return t, err
}

type fieldMaker func(*schemas.Column, config.Types) (*schemas.Schema, *schemas.Conversion, error)

func (f *Format) columnFields(table *schemas.Table, slots []int, fieldOf fieldMaker, wayOut string) ([]shape.Field, error) {
	fields, owners := make([]shape.Field, len(slots)), make(map[string]string, len(slots))
	for i, slot := range slots {
		column := &table.Columns[slot]
		schema, conversion, err := fieldOf(column, f.settings.Types)
		if err != nil {
			return nil, fmt.Errorf("column %s of %s: %w, or %s", column.Name, table.ID, err, wayOut)
		}
		name := f.settings.Types.FieldNames.Field(column.Name)
		if owner, taken := owners[name]; taken {
			return nil, fmt.Errorf("field.name.adjustment.mode gives the columns %s and %s of %s the one name %s; choose another mode, or %s",
				owner, column.Name, table.ID, name, wayOut)
		}
		owners[name] = column.Name
		fields[i] = shape.Named(name, columnShape(schema, conversion, slot))
	}
	return fields, nil
}

// columnShape gives a spatial column's struct parts that all read the column's slot.
func columnShape(schema *schemas.Schema, conversion *schemas.Conversion, slot int) *shape.Shape {
	s := &shape.Shape{Schema: schema, Slot: slot, Conversion: conversion, Composite: schema.Type == schemas.ConnectStruct}
	for _, f := range schema.Fields {
		s.Parts = append(s.Parts, columnShape(f.Schema, f.Part(), slot))
	}
	return s
}

// reading returns a column's shape with its slot in one image of the row.
func reading(s *shape.Shape, image shape.Bank) *shape.Shape {
	bound := *s
	bound.Bank, bound.Parts = image, slices.Clone(s.Parts)
	for i, part := range s.Parts {
		if part.Conversion != nil { // any other part is always null
			bound.Parts[i] = reading(part, image)
		}
	}
	return &bound
}

func rowShape(name string, columns []shape.Field, image shape.Bank) *shape.Shape {
	fields := make([]shape.Field, len(columns))
	for i, column := range columns {
		fields[i] = shape.Named(column.Name, reading(column.Shape, image))
	}
	return shape.Struct(name, 0, fields...)
}

// schemaName returns the name of the table's Key, Value or Envelope.
func (t *tableShapes) schemaName(part string) string { return t.names.Schema(t.topic + "." + part) }

func (t *tableShapes) keyShape(image shape.Bank) *shape.Shape {
	return rowShape(t.schemaName("Key"), t.key, image)
}
