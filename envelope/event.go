package envelope

import (
	"fmt"
	"slices"

	"github.com/binwire/binwire/schemas"
)

const (
	// DebeziumVersion is the release whose events these are. Consumers read it to tell formats apart.
	DebeziumVersion = "3.7.1.Final"
	connectorName   = "mysql"
)

// tableShapes makes the shapes of one table version's records.
type tableShapes struct {
	prefix, topic string
	id            schemas.TableID
	// key and value hold the leaves of the columns, with no bank yet.
	key, value []field
}

func (f *Format) shapesOf(table *schemas.Table) (*tableShapes, error) {
	t := &tableShapes{prefix: f.settings.TopicPrefix, topic: f.Topic(table.ID), id: table.ID}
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

// valueShape returns the envelope of one operation. Every operation's has the same schema.
func (t *tableShapes) valueShape(op Op) *shape {
	return structOf(t.topic+".Envelope", 2,
		field{"before", optionally(op == OpUpdate || op == OpDelete, rowShape(t.topic+".Value", t.value, beforeBank))},
		field{"after", optionally(op == OpUpdate || op == OpCreate, rowShape(t.topic+".Value", t.value, afterBank))},
		field{"source", sourceShape(t.prefix, t.id, true)},
		field{"transaction", optionally(false, structOf("event.block", 1,
			field{"id", &shape{schema: required(schemas.ConnectString)}},
			field{"total_order", &shape{schema: required(schemas.ConnectInt64)}},
			field{"data_collection_order", &shape{schema: required(schemas.ConnectInt64)}},
		))},
		field{"op", text(string(rune(op)))},
		field{"ts_ms", slotOf(optional(schemas.ConnectInt64), clockBank, millisSlot)},
		field{"ts_us", slotOf(optional(schemas.ConnectInt64), clockBank, microsSlot)},
		field{"ts_ns", slotOf(optional(schemas.ConnectInt64), clockBank, nanosSlot)},
	)
}

func sourceShape(prefix string, id schemas.TableID, hasTable bool) *shape {
	snapshot := schemas.EnumSchema("true", "first", "first_in_data_collection", "last_in_data_collection", "last", "false", "incremental")
	snapshot.Optional, snapshot.Default = true, schemas.TextValue([]byte("false"))
	return structOf("io.debezium.connector.mysql.Source", 1,
		field{"version", text(DebeziumVersion)},
		field{"connector", text(connectorName)},
		field{"name", text(prefix)},
		field{"ts_ms", slotOf(required(schemas.ConnectInt64), sourceBank, millisSlot)},
		field{"snapshot", slotOf(snapshot, sourceBank, snapshotSlot)},
		field{"db", text(id.Database)},
		field{"sequence", null(schemas.ConnectString)},
		field{"ts_us", slotOf(optional(schemas.ConnectInt64), sourceBank, microsSlot)},
		field{"ts_ns", slotOf(optional(schemas.ConnectInt64), sourceBank, nanosSlot)},
		field{"table", optionally(hasTable, text(id.Name))},
		field{"server_id", slotOf(required(schemas.ConnectInt64), sourceBank, serverSlot)},
		field{"gtid", slotOf(optional(schemas.ConnectString), sourceBank, gtidSlot)},
		field{"file", slotOf(required(schemas.ConnectString), sourceBank, fileSlot)},
		field{"pos", slotOf(required(schemas.ConnectInt64), sourceBank, posSlot)},
		field{"row", slotOf(required(schemas.ConnectInt32), rowBank, 0)},
		field{"thread", slotOf(optional(schemas.ConnectInt64), sourceBank, threadSlot)},
		field{"query", null(schemas.ConnectString)},
	)
}
