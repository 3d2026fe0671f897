package schemas

// Definition is what one statement made of one table or database. Replaying
// definitions in order, the last for each ID winning, rebuilds a catalog.
type Definition struct {
	// ID has an empty Name for a database.
	ID      TableID `json:"id"`
	Dropped bool    `json:"dropped,omitempty"`
	Table   *Table  `json:"table,omitempty"`
	// Charset is a database's default character set.
	Charset string `json:"charset,omitempty"`
	// DeclaredCharset is Charset as the DDL spelled it.
	DeclaredCharset string `json:"declared_charset,omitempty"`
}

// SchemaChange is the content of one record on the schema-change topic.
type SchemaChange struct {
	Database string
	// Table is the record's source.table; it is empty for a statement about a database.
	Table string
	// BlankTable makes an empty Table the empty string on the wire, and not null. Debezium
	// writes that for a statement in which it found neither a table nor a database to describe.
	BlankTable bool
	DDL        string
	Tables     []TableChange
}

// TableChange is one item of a schema-change record's tableChanges.
type TableChange struct {
	// Kind is CREATE, ALTER or DROP.
	Kind string
	// ID is spelled as on the wire: "db"."table".
	ID string
	// Table is nil for DROP.
	Table *TableDescription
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
