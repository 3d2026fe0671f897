package schemas

import (
	"cmp"
	"slices"
	"unicode/utf16"
)

// SchemaChange is the content of one record on the schema-change topic.
type SchemaChange struct {
	Database string
	// Table is the record's source.table; it is empty for a statement about a database.
	Table string
	// BlankTable makes an empty Table the empty string on the wire, and not null. Debezium
	// writes that for a statement in which it found neither a table nor a database to describe.
	BlankTable bool
	// Subject is the one table that the record is about, under its new name, if there is one.
	Subject TableID
	DDL     string
	Tables  []TableChange
}

// TableChange is one item of a schema-change record's tableChanges.
type TableChange struct {
	// Kind is CREATE, ALTER or DROP.
	Kind string
	// ID is spelled as on the wire: "db"."table".
	ID string
	// Table is nil for DROP. The record has its [Table.Describe].
	Table *Table
}

// TableDescription is a table in the words of Debezium's schema-change topic. A nil pointer is a null.
type TableDescription struct {
	DefaultCharsetName    *string
	PrimaryKeyColumnNames []string
	Columns               []ColumnDescription
	Comment               *string
}

// ColumnDescription is a column in the words of Debezium's schema-change topic.
type ColumnDescription struct {
	Name, TypeName, TypeExpression       string
	JDBCType, Position                   int
	Length, Scale                        *int
	CharsetName, DefaultValueExpression  *string
	Optional, AutoIncremented, Generated bool
	Comment                              *string
	EnumValues                           []string
}

// Describe leaves out the hidden columns. The result points into t.
func (t *Table) Describe() *TableDescription {
	described := &TableDescription{
		DefaultCharsetName:    nullIfEmpty(&t.DeclaredCharset),
		PrimaryKeyColumnNames: append([]string{}, t.Key...),
		Columns:               make([]ColumnDescription, 0, len(t.Columns)),
		Comment:               nullIfEmpty(&t.Comment),
	}
	for i := range t.Columns {
		if column := &t.Columns[i]; !column.Hidden {
			described.Columns = append(described.Columns, column.describe(len(described.Columns)+1))
		}
	}
	return described
}

func (c *Column) describe(position int) ColumnDescription {
	declared := c.Declaration()
	return ColumnDescription{
		Name:                   c.Name,
		TypeName:               declared.Type,
		TypeExpression:         declared.Type,
		JDBCType:               declared.JDBCType,
		Position:               position,
		Length:                 declared.Length,
		Scale:                  declared.Scale,
		CharsetName:            nullIfEmpty(&declared.Charset),
		DefaultValueExpression: declared.Default,
		Optional:               c.Nullable,
		AutoIncremented:        declared.Automatic,
		Generated:              declared.Automatic,
		EnumValues:             declared.Labels,
		Comment:                nullIfEmpty(&c.Comment),
	}
}

func nullIfEmpty(s *string) *string {
	if *s == "" {
		return nil
	}
	return s
}

// SortInHashOrder puts distinct tables in the order in which a Java HashSet holds their names, db.table.
func SortInHashOrder(ids []TableID) {
	buckets := uint32(16)
	for int(buckets)*3 < len(ids)*4 {
		buckets *= 2
	}
	bucket := func(id TableID) uint32 {
		var hash uint32
		for _, unit := range utf16.Encode([]rune(id.String())) {
			hash = 31*hash + uint32(unit)
		}
		return (hash ^ hash>>16) % buckets
	}
	slices.SortStableFunc(ids, func(a, b TableID) int { return cmp.Compare(bucket(a), bucket(b)) })
}
