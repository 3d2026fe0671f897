package envelope

import (
	"fmt"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// tableShapes makes the shapes of one table version's records.
type tableShapes struct {
	topic string
	id    schemas.TableID
	// key and value hold the leaves of the columns, with no bank yet.
	key, value []field
}

func (f *Format) shapesOf(table *schemas.Table) (*tableShapes, error) {
	t := &tableShapes{topic: f.Topic(table.ID), id: table.ID}
	for _, name := range table.Key {
		slot := columnSlot(table, name)
		if slot < 0 {
			return nil, fmt.Errorf("the definition of %s has no column %s, which its key names", table.ID, name)
		}
		leaf, err := f.columnLeaf(table, slot)
		if err != nil {
			return nil, err
		}
		t.key = append(t.key, leaf)
	}
	for slot := range table.Columns {
		name := table.Columns[slot].Name
		if !f.captures(table.ID.Database, table.ID.Name, name) {
			continue
		}
		leaf, err := f.columnLeaf(table, slot)
		if err != nil {
			return nil, err
		}
		t.value = append(t.value, leaf)
	}
	return t, nil
}

func columnSlot(table *schemas.Table, name string) int {
	return slices.IndexFunc(table.Columns, func(c schemas.Column) bool { return c.Name == name })
}

func (f *Format) columnLeaf(table *schemas.Table, slot int) (field, error) {
	column := &table.Columns[slot]
	schema, conversion, err := schemas.ConnectColumn(column, f.settings.Types)
	if err != nil {
		return field{}, fmt.Errorf("column %s of %s: %w; %s", column.Name, table.ID, err, table.HowToLeaveOut(column.Name))
	}
	return field{column.Name, &shape{schema: schema, slot: slot, column: column.Name, conversion: conversion}}, nil
}

func rowShape(name string, columns []field, image bank) *shape {
	fields := make([]field, len(columns))
	for i, column := range columns {
		leaf := *column.shape
		leaf.bank = image
		fields[i] = field{column.name, &leaf}
	}
	return structOf(name, 0, fields...)
}

func (t *tableShapes) keyShape(image bank) *shape { return rowShape(t.topic+".Key", t.key, image) }
