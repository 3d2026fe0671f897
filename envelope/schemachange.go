package envelope

import "github.com/binwire/binwire/schemas"

// A statement is published once, so its shapes hold its content as constants.

func (f *Format) schemaChangeKey(change *schemas.SchemaChange) *shape {
	return structOf(f.schemaName("SchemaChangeKey"), 1, field{"databaseName", text(change.Database)})
}

func (f *Format) schemaChangeValue(change *schemas.SchemaChange) *shape {
	id := schemas.TableID{Database: change.Database, Name: change.Table}
	return structOf(f.schemaName("SchemaChangeValue"), 1,
		field{"source", f.sourceShape(id, change.Table != "" || change.BlankTable, f.settings.Query)},
		field{"ts_ms", slotOf(required(schemas.ConnectInt64), clockBank, millisSlot)},
		field{"databaseName", optionally(true, text(change.Database))},
		field{"schemaName", null(schemas.ConnectString)},
		field{"ddl", optionally(true, text(change.DDL))},
		field{"tableChanges", arrayOf(change.Tables, f.tableChangeShape)},
	)
}

func (f *Format) tableChangeShape(change schemas.TableChange) *shape {
	return structOf("io.debezium.connector.schema.Change", 1,
		field{"type", text(change.Kind)},
		field{"id", text(change.ID)},
		field{"table", pointee(change.Table, f.tableDescriptionShape)},
	)
}

func (f *Format) tableDescriptionShape(table schemas.TableDescription) *shape {
	return structOf("io.debezium.connector.schema.Table", 1,
		field{"defaultCharsetName", pointee(table.DefaultCharsetName, text)},
		field{"primaryKeyColumnNames", optionally(true, arrayOf(table.PrimaryKeyColumnNames, text))},
		field{"columns", arrayOf(table.Columns, f.columnDescriptionShape)},
		field{"comment", f.commentShape(table.Comment)},
	)
}

func (f *Format) columnDescriptionShape(column schemas.ColumnDescription) *shape {
	return structOf("io.debezium.connector.schema.Column", 1,
		field{"name", text(column.Name)},
		field{"jdbcType", integer(column.JDBCType)},
		field{"nativeType", null(schemas.ConnectInt32)},
		field{"typeName", text(column.TypeName)},
		field{"typeExpression", optionally(true, text(column.TypeExpression))},
		field{"charsetName", pointee(column.CharsetName, text)},
		field{"length", pointee(column.Length, integer)},
		field{"scale", pointee(column.Scale, integer)},
		field{"position", integer(column.Position)},
		field{"optional", optionally(true, boolean(column.Optional))},
		field{"autoIncremented", optionally(true, boolean(column.AutoIncremented))},
		field{"generated", optionally(true, boolean(column.Generated))},
		field{"comment", f.commentShape(column.Comment)},
		field{"defaultValueExpression", pointee(column.DefaultValueExpression, text)},
		field{"enumValues", optionally(len(column.EnumValues) > 0, arrayOf(column.EnumValues, text))},
	)
}

func (f *Format) commentShape(comment *string) *shape {
	if !f.settings.Types.Comments {
		comment = nil
	}
	return pointee(comment, text)
}

// pointee returns the optional shape of *p, which is null if p is nil.
func pointee[T any](p *T, shapeOf func(T) *shape) *shape {
	var value T
	if p != nil {
		value = *p
	}
	return optionally(p != nil, shapeOf(value))
}
