package ddl

import (
	"strings"

	"github.com/binwire/binwire/schemas"
)

// The constants of java.sql.Types that the schema-change topic uses.
const (
	jdbcNChar          = -15
	jdbcNVarChar       = -9
	jdbcBit            = -7
	jdbcTinyInt        = -6
	jdbcBigInt         = -5
	jdbcVarBinary      = -3
	jdbcBinary         = -2
	jdbcChar           = 1
	jdbcNumeric        = 2
	jdbcDecimal        = 3
	jdbcInteger        = 4
	jdbcSmallInt       = 5
	jdbcFloat          = 6
	jdbcReal           = 7
	jdbcDouble         = 8
	jdbcVarChar        = 12
	jdbcBoolean        = 16
	jdbcDate           = 91
	jdbcTime           = 92
	jdbcTimestamp      = 93
	jdbcOther          = 1111
	jdbcBlob           = 2004
	jdbcZonedTimestamp = 2014
)

type dataType struct {
	stored schemas.Type
	jdbc   int
}

// dataTypes maps every spelling of a type to its meaning.
var dataTypes = func() map[string]dataType {
	spellings := map[dataType]string{
		{schemas.TinyInt, jdbcTinyInt}:          "TINYINT,INT1",
		{schemas.TinyInt, jdbcBoolean}:          "BOOL,BOOLEAN",
		{schemas.SmallInt, jdbcSmallInt}:        "SMALLINT,INT2",
		{schemas.MediumInt, jdbcInteger}:        "MEDIUMINT,MIDDLEINT,INT3",
		{schemas.Int, jdbcInteger}:              "INT,INTEGER,INT4",
		{schemas.BigInt, jdbcBigInt}:            "BIGINT,INT8,SERIAL",
		{schemas.Bit, jdbcBit}:                  "BIT",
		{schemas.Decimal, jdbcDecimal}:          "DECIMAL,DEC,FIXED",
		{schemas.Decimal, jdbcNumeric}:          "NUMERIC",
		{schemas.Float, jdbcFloat}:              "FLOAT,FLOAT4",
		{schemas.Double, jdbcReal}:              "REAL",
		{schemas.Double, jdbcDouble}:            "DOUBLE,DOUBLE PRECISION,FLOAT8,FLOAT8 PRECISION",
		{schemas.Char, jdbcChar}:                "CHAR,CHARACTER",
		{schemas.Char, jdbcNChar}:               "NCHAR,NATIONAL CHAR,NATIONAL CHARACTER",
		{schemas.VarChar, jdbcVarChar}:          "VARCHAR,VARCHARACTER,CHAR VARYING,CHARACTER VARYING",
		{schemas.Binary, jdbcBinary}:            "BINARY",
		{schemas.VarBinary, jdbcVarBinary}:      "VARBINARY",
		{schemas.Blob, jdbcBlob}:                "TINYBLOB,BLOB,MEDIUMBLOB,LONGBLOB,LONG VARBINARY",
		{schemas.Enum, jdbcChar}:                "ENUM",
		{schemas.Set, jdbcChar}:                 "SET",
		{schemas.JSON, jdbcOther}:               "JSON",
		{schemas.Year, jdbcInteger}:             "YEAR,SQL_TSI_YEAR",
		{schemas.Date, jdbcDate}:                "DATE",
		{schemas.Time, jdbcTime}:                "TIME",
		{schemas.DateTime, jdbcTimestamp}:       "DATETIME",
		{schemas.Timestamp, jdbcZonedTimestamp}: "TIMESTAMP",
		{schemas.Point, jdbcOther}:              "POINT",
		{schemas.UUID, jdbcOther}:               "UUID",
		{schemas.Inet4, jdbcOther}:              "INET4",
		{schemas.Inet6, jdbcOther}:              "INET6",
		{schemas.Vector, jdbcOther}:             "VECTOR",
		{schemas.VarChar, jdbcNVarChar}: "NVARCHAR,NATIONAL VARCHAR,NATIONAL VARCHARACTER,NCHAR VARCHAR," +
			"NCHAR VARCHARACTER,NCHAR VARYING,NATIONAL CHAR VARYING,NATIONAL CHARACTER VARYING",
		{schemas.Text, jdbcVarChar}: "TINYTEXT,TEXT,MEDIUMTEXT,LONGTEXT,LONG,LONG VARCHAR,LONG VARCHARACTER," +
			"LONG CHAR VARYING,LONG CHARACTER VARYING",
		{schemas.Geometry, jdbcOther}: "GEOMETRY,LINESTRING,POLYGON,MULTIPOINT,MULTILINESTRING,MULTIPOLYGON," +
			"GEOMETRYCOLLECTION,GEOMCOLLECTION",
	}
	types := make(map[string]dataType)
	for meaning, names := range spellings {
		for name := range strings.SplitSeq(names, ",") {
			types[name] = meaning
		}
	}
	return types
}()

// typeName reads the longest spelling of a type that comes next.
func (p *parser) typeName() string {
	const mostWords = 3
	var longest, words string
	ahead := *p
	for range mostWords {
		words += ahead.takeKeyword()
		if _, known := dataTypes[words]; known {
			longest, *p = words, ahead
		}
		words += " "
	}
	if longest == "" {
		p.unexpected()
	}
	return longest
}

func (p *parser) dataType(c *columnSpec) {
	name := p.dialectType()
	if name == "" {
		name = p.typeName()
	}
	meaning := dataTypes[name]
	c.Type, c.Boolean = meaning.stored, meaning.jdbc == jdbcBoolean
	c.Declared.Type, c.Declared.JDBCType = name, meaning.jdbc
	switch {
	case name == "SERIAL":
		c.Declared.Type, c.Unsigned = "BIGINT UNSIGNED", true
		c.makeSerial()
	case name == "JSON" && p.mariaDB:
		c.Type, c.charsets.named = schemas.Text, utf8mb4
	case name == "REAL" && p.mode&modeRealAsFloat != 0:
		c.Type = schemas.Float
	case meaning.jdbc == jdbcNChar, meaning.jdbc == jdbcNVarChar:
		c.charsets.named = "utf8"
	}
	switch {
	case c.Type == schemas.Enum, c.Type == schemas.Set:
		p.labels(c)
	case p.accept("("):
		c.Declared.Length = new(p.integer())
		if p.accept(",") {
			c.Declared.Scale = new(p.integer())
		}
		p.expect(")")
	}
	c.settleSize()
	p.signedness(c)
	p.textOptions(c)
}

func (p *parser) labels(c *columnSpec) {
	p.group(func() {
		c.Declared.Labels = append(c.Declared.Labels, p.display(singleQuoted(p.token)))
		c.labels = append(c.labels, p.stringLiteral())
	})
	// These are the lengths that Debezium reports.
	c.Declared.Length = new(1)
	if c.Type == schemas.Set {
		c.Declared.Length = new(2*len(c.labels) - 1)
	}
}

// settleSize works out the length and scale from those that were declared, if any were.
func (c *columnSpec) settleSize() {
	const defaultDigits, floatBits = 10, 24
	declared := c.Declared
	length := valueOr(declared.Length, 0)
	switch c.Type {
	case schemas.Char, schemas.Binary, schemas.VarChar, schemas.VarBinary, schemas.Bit:
		c.Length = valueOr(declared.Length, 1)
		if c.Type == schemas.Bit || declared.JDBCType == jdbcNChar {
			declared.Length = new(c.Length)
		}
		return
	case schemas.Time, schemas.DateTime, schemas.Timestamp:
		c.Scale = length
		return
	case schemas.Decimal:
		c.Length, c.Scale = length, valueOr(declared.Scale, 0)
		if length == 0 {
			c.Length = defaultDigits
		}
		declared.Length, declared.Scale = new(c.Length), new(c.Scale)
	case schemas.Float:
		if declared.Scale != nil {
			c.Length = length
		} else if length > floatBits {
			c.Type = schemas.Double
		}
	default:
	}
	// Debezium reports a width of 0, as in INT(0), as 10.
	if declared.Length != nil && length == 0 {
		declared.Length = new(defaultDigits)
	}
}

func valueOr[T any](n *T, absent T) T {
	if n == nil {
		return absent
	}
	return *n
}

func (p *parser) signedness(c *columnSpec) {
	var modifier string
	for p.at("SIGNED", "UNSIGNED", "ZEROFILL") {
		switch word := p.takeKeyword(); {
		case word == "ZEROFILL":
			modifier = " UNSIGNED ZEROFILL"
		case modifier == "", modifier == " SIGNED":
			modifier = " " + word
		}
	}
	c.Declared.Type += modifier
	if strings.HasPrefix(modifier, " UNSIGNED") && c.Type != schemas.Year {
		c.Unsigned = true
	}
}

func (p *parser) textOptions(c *columnSpec) {
	binaryCollation := false
	for {
		switch {
		case p.accept("BINARY"):
			binaryCollation = true
		case p.accept("ASCII"):
			c.charsets.named = "latin1"
		case p.accept("UNICODE"):
			c.charsets.named = "ucs2"
		case p.accept("BYTE"):
			c.charsets.named = binary
		case p.charsetOption(&c.charsets), p.compression(c):
		default:
			if binaryCollation {
				// Debezium lists the labels only of a type that is named plain ENUM or SET.
				c.Declared.Type, c.Declared.Labels = c.Declared.Type+" BINARY", nil
			}
			return
		}
	}
}
