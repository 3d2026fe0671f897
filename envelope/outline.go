package envelope

import (
	"errors"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// Outline says where the records of one table version hold its rows once the transforms have run, so that they can be read back.
type Outline struct {
	// Key is nil if records have none. A key that is no struct has one leaf, with no name.
	Key []Leaf
	// After names the value's field that holds the row, and is empty if the value is the row.
	// Before names the one that holds the row as it was, and is empty if there is none.
	After, Before string
	// Row lists the row's fields, and Others those among them that tell of the change, such as its time.
	Row    []Leaf
	Others []string
	// Deleted is the field by which a delete that keeps its row shows. It has no Path if there is none.
	Deleted Constant
	// Names are the constants that can tell the table's records from those of others in its topic.
	Names []Constant
	// RowHeaders names the headers of a delete that are made from its row.
	RowHeaders []string
}

// Leaf is a field whose value comes from the row.
type Leaf struct {
	Name   string
	Schema *schemas.Schema
	// Column is nil if it cannot be told which one a transform has made the field of.
	Column *schemas.Column
	// Computed says that a transform has changed the value, and Withheld that it is to be kept out of messages.
	Computed, Withheld bool
}

// Constant is a text that records have in one place.
type Constant struct {
	InKey bool
	Path  []string
	Text  string
}

var (
	errDropsRows    = errors.New("a transform drops its inserts or updates")
	errDropsDeletes = errors.New("a transform drops its deletes, or what shows them to be deletes; keep their tombstones, or have them rewritten")
	errScatters     = errors.New("a transform takes its rows apart, so that they cannot be read back")
)

// Outline tries the transforms on a sample row. Its error says what they leave out that a replay of the records would need.
func (f *Format) Outline(table *schemas.Table) (*Outline, error) {
	t, err := f.newTrials(table)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(t.upserts, func(r *tried) bool { return r.dropped || r.value.null() }) {
		return nil, errDropsRows
	}
	o := &Outline{After: t.rowField()}
	row := t.upserts[0].value.at(o.After)
	for _, field := range row.parts {
		if t.holdsRow(o.After, field.name) {
			o.Row = append(o.Row, f.leafOf(table, field))
		} else {
			o.Others = append(o.Others, field.name)
		}
	}
	if len(o.Row) == 0 {
		return nil, errScatters
	}
	o.addKey(f, table, t.upserts[0].key)
	o.addNames(t.upserts[0].value, nil, table.ID.Database, table.ID.Name, f.settings.TopicPrefix)
	return o, o.addDelete(t, f.settings.Tombstones)
}

func (f *Format) leafOf(table *schemas.Table, field *outcome) Leaf {
	leaf := Leaf{Name: field.name, Schema: field.shape.Schema, Computed: field.shape.Bank != shape.AfterBank}
	slot := field.shape.Slot
	if leaf.Computed {
		slot = slices.IndexFunc(table.Columns, func(c schemas.Column) bool { return f.settings.Types.FieldNames.Field(c.Name) == field.name })
	}
	if slot < 0 {
		leaf.Withheld = slices.ContainsFunc(table.Columns, func(c schemas.Column) bool { return f.withholds(table, c.Name) })
		return leaf
	}
	leaf.Column, leaf.Withheld = &table.Columns[slot], f.withholds(table, table.Columns[slot].Name)
	return leaf
}

func (o *Outline) addKey(f *Format, table *schemas.Table, key *outcome) {
	if !key.null() && !key.isStruct() {
		o.Key = []Leaf{f.leafOf(table, key)}
		return
	}
	for _, field := range key.parts {
		if field.isConstant() {
			o.Names = append(o.Names, Constant{InKey: true, Path: []string{field.name}, Text: field.text})
		} else if !field.null() {
			o.Key = append(o.Key, f.leafOf(table, field))
		}
	}
}

func (o *Outline) addNames(parent *outcome, path []string, names ...string) {
	for _, field := range parent.parts {
		at := append(slices.Clone(path), field.name)
		if field.isStruct() {
			o.addNames(field, at, names...)
		} else if field.isConstant() && slices.Contains(names, field.text) && field.name != "connector" && field.name != "op" {
			o.Names = append(o.Names, Constant{Path: at, Text: field.text})
		}
	}
}

func (o *Outline) addDelete(t *trials, tombstones bool) error {
	deleted := t.deleted
	if deleted.dropped {
		if deleted = t.tombstone; deleted.dropped || !tombstones {
			return errDropsDeletes
		}
	}
	for _, header := range deleted.headers {
		if header.reads(shape.BeforeBank) || header.reads(shape.ComputedBank) {
			o.RowHeaders = append(o.RowHeaders, header.name)
		}
	}
	if row := deleted.value.at(o.After); !row.null() {
		return o.addDeleteMark(t, row)
	}
	for _, field := range deleted.value.parts {
		if !field.reads(shape.BeforeBank) {
			continue
		}
		if o.Before != "" || !field.isStruct() || !t.upserts[updateTrial].value.at(field.name).isStruct() {
			return errScatters
		}
		o.Before = field.name
	}
	return nil
}

// addDeleteMark is for a delete that has its row where the other changes have theirs.
func (o *Outline) addDeleteMark(t *trials, row *outcome) error {
	for _, field := range row.parts {
		if !slices.Contains(o.Others, field.name) {
			continue
		}
		if field.reads(shape.BeforeBank) {
			return errScatters
		}
		marks := field.isConstant() && !slices.ContainsFunc(t.upserts, func(r *tried) bool {
			other := r.value.at(o.After).at(field.name)
			return !other.isConstant() || other.text == field.text
		})
		if marks && o.Deleted.Path == nil {
			o.Deleted = Constant{Path: []string{field.name}, Text: field.text}
		}
	}
	if o.Deleted.Path == nil {
		return fmt.Errorf("%w, with their field __deleted or __op", errDropsDeletes)
	}
	return nil
}
