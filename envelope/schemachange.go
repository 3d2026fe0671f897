package envelope

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// maxOutlineSlots bounds the slots of all the outlines whose outputs an encoder keeps, at about 100 bytes each.
const maxOutlineSlots = 1 << 14

// schemaChanges keeps the outputs of schema-change records. Their content is in slots, so all records
// with the same outline, which is the lengths of their arrays and which structs are null, share one.
type schemaChanges struct {
	byOutline map[string]*outputs
	slots     int
	walk      changeWalk
}

func (e *Encoder) addSchemaChange() {
	f, change, kept := e.format, e.change.Schema, &e.side.changes
	w := &kept.walk
	*w = changeWalk{format: f, slots: e.row.Banks[shape.RowBank][:rowSlots], text: w.text[:0], outline: w.outline[:0]}
	w.record(change)
	e.row.Banks[shape.RowBank] = w.slots
	kind := kept.byOutline[string(w.outline)]
	if kind == nil {
		if kept.slots += len(w.slots); kept.byOutline == nil || kept.slots > maxOutlineSlots {
			kept.byOutline, kept.slots = map[string]*outputs{}, len(w.slots)
		}
		kind = f.schemaChangeOutputs(*change)
		kept.byOutline[string(w.outline)] = kind
	}
	e.add(RoleDDL, kind)
}

// schemaChangeOutputs takes any change that has the outline.
func (f *Format) schemaChangeOutputs(like schemas.SchemaChange) *outputs {
	return f.newOutputs(func(r *shape.Record) {
		w := changeWalk{format: f, shaping: true, slots: make([]schemas.Value, rowSlots)}
		r.Topic, r.Partition, r.Headers = f.settings.TopicPrefix, shape.Integer(0), slices.Clone(f.context)
		r.Key, r.Value = w.record(&like)
	})
}

// changeWalk puts a schema change into slots of RowBank. If it is shaping, its methods
// also return the shapes that read those slots, and otherwise they return nil.
type changeWalk struct {
	format        *Format
	shaping       bool
	slots         []schemas.Value
	text, outline []byte
}

func (w *changeWalk) record(change *schemas.SchemaChange) (key, value *shape.Shape) {
	var table *string
	if change.Table != "" || change.BlankTable {
		table = &change.Table
	}
	inKey, db, inSource := w.requiredText(change.Database), w.requiredText(change.Database), w.optionalText(table)
	database, ddl, tables := w.optionalText(&change.Database), w.optionalText(&change.DDL), walkArray(w, change.Tables, (*changeWalk).tableChange)
	if !w.shaping {
		return nil, nil
	}
	f := w.format
	return shape.Struct(f.schemaName("SchemaChangeKey"), 1, shape.Named("databaseName", inKey)),
		shape.Struct(f.schemaName("SchemaChangeValue"), 1,
			shape.Named("source", f.sourceShape(db, inSource, f.settings.Query)),
			shape.Named("ts_ms", shape.Slot(shape.Required(schemas.ConnectInt64), shape.ClockBank, millisSlot)),
			shape.Named("databaseName", database),
			shape.Named("schemaName", shape.Null(schemas.ConnectString)),
			shape.Named("ddl", ddl),
			shape.Named("tableChanges", tables),
		)
}

func (w *changeWalk) tableChange(change schemas.TableChange) *shape.Shape {
	described := new(schemas.TableDescription)
	if change.Table != nil {
		described = change.Table.Describe()
	}
	return w.object("io.debezium.connector.schema.Change",
		shape.Named("type", w.requiredText(change.Kind)),
		shape.Named("id", w.requiredText(change.ID)),
		shape.Named("table", w.optionally(change.Table != nil, w.table(described))),
	)
}

func (w *changeWalk) table(table *schemas.TableDescription) *shape.Shape {
	return w.object("io.debezium.connector.schema.Table",
		shape.Named("defaultCharsetName", w.optionalText(table.DefaultCharsetName)),
		shape.Named("primaryKeyColumnNames", w.optionally(true, walkArray(w, table.PrimaryKeyColumnNames, (*changeWalk).requiredText))),
		shape.Named("columns", walkArray(w, table.Columns, (*changeWalk).column)),
		shape.Named("comment", w.comment(table.Comment)),
	)
}

func (w *changeWalk) column(column schemas.ColumnDescription) *shape.Shape {
	return w.object("io.debezium.connector.schema.Column",
		shape.Named("name", w.requiredText(column.Name)),
		shape.Named("jdbcType", w.requiredInteger(column.JDBCType)),
		shape.Named("nativeType", w.optionalInteger(nil)),
		shape.Named("typeName", w.requiredText(column.TypeName)),
		shape.Named("typeExpression", w.optionalText(&column.TypeExpression)),
		shape.Named("charsetName", w.optionalText(column.CharsetName)),
		shape.Named("length", w.optionalInteger(column.Length)),
		shape.Named("scale", w.optionalInteger(column.Scale)),
		shape.Named("position", w.requiredInteger(column.Position)),
		shape.Named("optional", w.flag(column.Optional)),
		shape.Named("autoIncremented", w.flag(column.AutoIncremented)),
		shape.Named("generated", w.flag(column.Generated)),
		shape.Named("comment", w.comment(column.Comment)),
		shape.Named("defaultValueExpression", w.optionalText(column.DefaultValueExpression)),
		shape.Named("enumValues", w.optionally(len(column.EnumValues) > 0, walkArray(w, column.EnumValues, (*changeWalk).requiredText))),
	)
}

func (w *changeWalk) comment(comment *string) *shape.Shape {
	if !w.format.settings.Types.Comments {
		comment = nil
	}
	return w.optionalText(comment)
}

func (w *changeWalk) object(name string, fields ...shape.Field) *shape.Shape {
	if !w.shaping {
		return nil
	}
	return shape.Struct(name, 1, fields...)
}

func (w *changeWalk) optionally(present bool, s *shape.Shape) *shape.Shape {
	if w.outline = append(w.outline, byte(schemas.BoolValue(present).Bits)); !w.shaping {
		return nil
	}
	return shape.Optionally(present, s)
}

func walkArray[T any](w *changeWalk, items []T, walk func(*changeWalk, T) *shape.Shape) *shape.Shape {
	w.outline = binary.AppendUvarint(w.outline, uint64(len(items)))
	var array *shape.Shape
	if w.shaping { // the schema of an item is that of one whose slots go nowhere
		array = shape.Array(nil, func(item T) *shape.Shape { return walk(&changeWalk{format: w.format, shaping: true}, item) })
	}
	for _, item := range items {
		if part := walk(w, item); w.shaping {
			array.Parts = append(array.Parts, part)
		}
	}
	return array
}

func (w *changeWalk) leaf(of schemas.ConnectType, optional bool, value schemas.Value) *shape.Shape {
	if w.slots = append(w.slots, value); !w.shaping {
		return nil
	}
	return shape.Slot(&schemas.Schema{Type: of, Optional: optional}, shape.RowBank, len(w.slots)-1)
}

func (w *changeWalk) textValue(text string) schemas.Value {
	if !utf8.ValidString(text) {
		return schemas.TextValue(validText(text))
	}
	start := len(w.text)
	w.text = append(w.text, text...)
	return schemas.TextValue(w.text[start:])
}

func (w *changeWalk) requiredText(text string) *shape.Shape {
	return w.leaf(schemas.ConnectString, false, w.textValue(text))
}

func (w *changeWalk) optionalText(text *string) *shape.Shape {
	if text == nil {
		return w.leaf(schemas.ConnectString, true, schemas.Value{})
	}
	return w.leaf(schemas.ConnectString, true, w.textValue(*text))
}

func (w *changeWalk) requiredInteger(n int) *shape.Shape {
	return w.leaf(schemas.ConnectInt32, false, schemas.IntValue(int64(n)))
}

func (w *changeWalk) optionalInteger(n *int) *shape.Shape {
	if n == nil {
		return w.leaf(schemas.ConnectInt32, true, schemas.Value{})
	}
	return w.leaf(schemas.ConnectInt32, true, schemas.IntValue(int64(*n)))
}

func (w *changeWalk) flag(set bool) *shape.Shape {
	return w.leaf(schemas.ConnectBoolean, true, schemas.BoolValue(set))
}
