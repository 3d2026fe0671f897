package schemas

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/mysql"
)

// TableID names a table as the server spells it.
type TableID struct {
	Database string `json:"database"`
	Name     string `json:"name,omitempty"`
}

func (id TableID) String() string { return id.Database + "." + id.Name }

// Quoted names the table in SQL.
func (id TableID) Quoted() string { return QuoteName(id.Database) + "." + QuoteName(id.Name) }

// QuoteName writes an identifier so that none of it is read as SQL.
func QuoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Folded spells the names as a server does whose lower_case_table_names is not 0.
func (id TableID) Folded() TableID {
	return TableID{Database: mysql.FoldName(id.Database), Name: mysql.FoldName(id.Name)}
}

// Table is one version of a table's definition.
type Table struct {
	ID      TableID  `json:"id"`
	Columns []Column `json:"columns,omitempty"`
	// Key lists the columns of an event's key, in key order. It is empty when events have no key.
	Key     []string `json:"key,omitempty"`
	Charset string   `json:"charset,omitempty"`
	// DeclaredCharset is Charset as the DDL spelled it, such as UTF8 for utf8mb3.
	DeclaredCharset string `json:"declared_charset,omitempty"`
	// Indexes leaves out those that the server adds for foreign keys by itself.
	Indexes []Index `json:"indexes,omitempty"`
	// ForeignKeys are those of which the table is the child.
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	Comment     string       `json:"comment,omitempty"`
	// Engine is the storage engine in lower case. It is empty for InnoDB, and where the DDL names none.
	Engine string `json:"engine,omitempty"`
	// Period is MariaDB's application-time period.
	Period Period `json:"period,omitzero"`
	// RowStart and RowEnd name the columns in which a system-versioned table keeps the span of a row's life.
	RowStart string `json:"row_start,omitempty"`
	RowEnd   string `json:"row_end,omitempty"`
	// Sequence marks one of MariaDB's sequences, which the binlog treats as a table of one row.
	Sequence bool `json:"sequence,omitempty"`
	// Lookalike marks a table that has the name of a migration tool's working table, but was not made as one.
	Lookalike bool `json:"lookalike,omitempty"`
	// Origin is the start of the DDL that made this version, and its place. Only a connector with a schema registry keeps it.
	Origin string `json:"origin,omitempty"`
	// Unknown says why the definition is not known. When it is set, only ID has meaning.
	Unknown string `json:"unknown,omitempty"`
}

// Slot returns the place, in Columns and so in a row, of the column that has exactly that name, or -1.
func (t *Table) Slot(column string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == column })
}

// HowToLeaveOut is the way on from a column that cannot be published.
func (t *Table) HowToLeaveOut(column string) string {
	if slices.Contains(t.Key, column) {
		return "the column is part of the key, so leave the whole table out with table.exclude.list"
	}
	return "leave the column out with column.exclude.list"
}

// ForeignKey is one foreign key of a table.
type ForeignKey struct {
	Name string `json:"name"`
	// Cascades marks CASCADE and SET NULL, by which the server changes the table's rows without row events.
	Cascades bool `json:"cascades,omitempty"`
	// The rest is set only for such a key: its parent, the columns there as they were named then, and the changes that it carries on.
	Parent     TableID  `json:"parent,omitzero"`
	Referenced []string `json:"referenced,omitempty"`
	OnDelete   bool     `json:"on_delete,omitempty"`
	OnUpdate   bool     `json:"on_update,omitempty"`
}

// Period is a span of time that two columns of each row bound.
type Period struct {
	Name  string `json:"name"`
	Start string `json:"start"`
	End   string `json:"end"`
}

// Index is one index of a table. It leaves out the table's RowEnd, which the server adds.
type Index struct {
	// Name is PRIMARY for the primary key.
	Name string `json:"name"`
	// Columns has an empty name in the place of an expression.
	Columns []string `json:"columns"`
	Unique  bool     `json:"unique,omitempty"`
	// Prefixes has, for each of Columns, the length that is indexed, or 0 for the whole. It is nil if all are
	// whole, and on MySQL, where it has no bearing on rows.
	Prefixes []int `json:"prefixes,omitempty"`
	// Hashed marks a unique index that MariaDB keeps as a hash: in InnoDB and MyISAM, through a hidden column.
	Hashed bool `json:"hashed,omitempty"`
}

// Column is one column, with every synonym and inherited setting resolved.
type Column struct {
	Name     string `json:"name"`
	Type     Type   `json:"type"`
	Unsigned bool   `json:"unsigned,omitempty"`
	// Boolean marks a TINYINT that was declared BOOL or BOOLEAN.
	Boolean bool `json:"boolean,omitempty"`
	// Length counts characters for CHAR and VARCHAR, bytes for BINARY and VARBINARY, bits for BIT,
	// and digits for DECIMAL and FLOAT(M,D). It is 0 for a plain FLOAT.
	Length int `json:"length,omitempty"`
	// Scale counts the digits after the point, of a DECIMAL or of a time's seconds.
	Scale int `json:"scale,omitempty"`
	// Charset is MySQL's name for the character set of a text, ENUM or SET column.
	Charset string `json:"charset,omitempty"`
	// Labels are the members of an ENUM or SET, in UTF-8, as SELECT returns them.
	Labels   []string `json:"labels,omitempty"`
	Nullable bool     `json:"nullable,omitempty"`
	// Hidden marks a column that the server added. It is in row images, but never in SELECT * or
	// in events. A column that was declared INVISIBLE is an ordinary one.
	Hidden bool `json:"hidden,omitempty"`
	// Compressed marks MariaDB's COMPRESSED, whose stored values begin with a header.
	Compressed bool   `json:"compressed,omitempty"`
	Comment    string `json:"comment,omitempty"`
	// Declared is shared between columns, since it is as large as all the rest. It is nil if no DDL has named the column.
	Declared *Declaration `json:"declared,omitzero"`
}

// Declaration returns a copy of Declared, which is empty if there is none.
func (c *Column) Declaration() Declaration { return *cmp.Or(c.Declared, &Declaration{}) }

// Redeclare changes the declaration of this column alone.
func (c *Column) Redeclare(change func(*Declaration)) {
	c.Declared = new(c.Declaration())
	change(c.Declared)
}

// Declaration is a column in the words of its DDL, which the schema-change topic repeats,
// and from which Debezium takes a schema's default.
type Declaration struct {
	// Type is in upper case, with its modifiers and without its length: INTEGER UNSIGNED.
	Type string `json:"type,omitempty"`
	// JDBCType is the java.sql.Types constant of Type.
	JDBCType int    `json:"jdbc_type,omitempty"`
	Length   *int   `json:"length,omitempty"`
	Scale    *int   `json:"scale,omitempty"`
	Charset  string `json:"charset,omitempty"`
	// Labels keep their quotes and escapes.
	Labels []string `json:"labels,omitempty"`
	// Default keeps its escapes. It is nil for no default, for DEFAULT NULL and for an expression.
	Default *string `json:"default,omitempty"`
	// Automatic marks AUTO_INCREMENT and ON UPDATE CURRENT_TIMESTAMP.
	Automatic bool `json:"automatic,omitempty"`
	Invisible bool `json:"invisible,omitempty"`
}

// Type is the type that the server stores a column as.
type Type string

// The column types. Text stands for all four sizes of TEXT, and Blob for those of BLOB.
const (
	TinyInt   Type = "tinyint"
	SmallInt  Type = "smallint"
	MediumInt Type = "mediumint"
	Int       Type = "int"
	BigInt    Type = "bigint"
	Bit       Type = "bit"
	Decimal   Type = "decimal"
	Float     Type = "float"
	Double    Type = "double"
	Char      Type = "char"
	VarChar   Type = "varchar"
	Text      Type = "text"
	Binary    Type = "binary"
	VarBinary Type = "varbinary"
	Blob      Type = "blob"
	Enum      Type = "enum"
	Set       Type = "set"
	JSON      Type = "json"
	Year      Type = "year"
	Date      Type = "date"
	Time      Type = "time"
	DateTime  Type = "datetime"
	Timestamp Type = "timestamp"
	Point     Type = "point"
	Geometry  Type = "geometry" // every spatial type but POINT
	Vector    Type = "vector"
	UUID      Type = "uuid"
	Inet4     Type = "inet4"
	Inet6     Type = "inet6"
)
