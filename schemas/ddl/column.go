package ddl

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// columnSpec is a column definition before its table's settings apply.
type columnSpec struct {
	schemas.Column
	charsets     charsetOptions
	labels       []literal
	defaultValue literal
	// saysNull is set by an explicit NULL, and hasDefault by any DEFAULT clause.
	saysNull, hasDefault bool
	generated            bool
	primary, unique      bool
	// versioned marks WITH SYSTEM VERSIONING, and the others AS ROW START and AS ROW END.
	versioned, startsRow, endsRow bool
}

func (c *columnSpec) makeSerial() {
	c.Nullable, c.unique, c.Declared.Automatic = false, true, true
}

// column reads a column's name and definition, and adds any key that it declares to body.
// Such a key shares the condition of its clause: IF EXISTS or IF NOT EXISTS.
func (p *parser) column(body *tableBody, conditional bool) columnSpec {
	c := columnSpec{Column: schemas.Column{Name: p.columnName(), Nullable: true, Declared: new(schemas.Declaration)}}
	p.dataType(&c)
	for !p.atEnd() && !p.at(",", ")", "FIRST", "AFTER", "PARTITION", "REMOVE") {
		if !p.columnAttribute(&c) && !p.versioningAttribute(&c) && !p.inlineReference(body) && !p.skipColumnAttribute() {
			p.unexpected()
		}
	}
	if c.primary {
		body.indexes = append(body.indexes, indexSpec{Index: schemas.Index{Name: primaryIndex, Columns: []string{c.Name}, Unique: true}, ifNotExists: conditional})
	}
	if c.unique {
		body.indexes = append(body.indexes, indexSpec{Index: schemas.Index{Columns: []string{c.Name}, Unique: true}, inline: true, ifNotExists: conditional})
	}
	return c
}

func (p *parser) columnAttribute(c *columnSpec) bool {
	switch {
	case p.accept("NOT", "NULL"):
		c.Nullable = false
	case p.accept("NULL"):
		c.Nullable, c.saysNull = true, true
	case p.accept("DEFAULT"):
		c.defaultValue, c.hasDefault = p.defaultValue(), true
		if p.mariaDB && p.accept("ON", "UPDATE") { // Debezium takes this for a part of the default.
			return p.acceptNow()
		}
	case p.accept("AUTO_INCREMENT"):
		c.Nullable, c.Declared.Automatic = c.Nullable && p.byServer, true
	case p.accept("ON", "UPDATE"):
		c.Declared.Automatic = true
		return p.acceptNow()
	case p.accept("SERIAL", "DEFAULT", "VALUE"):
		c.makeSerial()
	case p.accept("PRIMARY", "KEY"), p.accept("KEY"):
		c.primary, c.Nullable = true, false
	case p.accept("UNIQUE", "KEY"), p.accept("UNIQUE"):
		c.unique = true
	case p.accept("GENERATED", "ALWAYS", "AS"), p.accept("AS"):
		p.generation(c)
	case p.at("VISIBLE", "INVISIBLE"):
		c.Declared.Invisible = p.advance().is("INVISIBLE")
	case p.accept("COMMENT"):
		c.Comment = p.comment()
	case p.compression(c):
	default:
		return p.charsetOption(&c.charsets)
	}
	return true
}

// skipColumnAttribute passes an attribute that has no bearing on rows.
func (p *parser) skipColumnAttribute() bool {
	switch {
	case p.acceptAny("VIRTUAL", "STORED", "PERSISTENT", "ENFORCED"):
	case p.accept("NOT", "ENFORCED"), p.accept("NOT", "SECONDARY"):
	case p.acceptAny("COLUMN_FORMAT", "STORAGE", "SRID", "CHECK", "ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE"):
		p.accept("=")
		p.skip()
	case p.accept("CONSTRAINT"):
		p.skipUntil("CHECK")
	default:
		return p.engineAttribute()
	}
	return true
}

// columnName reads the name that a definition gives, which MariaDB lets the table's name qualify.
func (p *parser) columnName() string {
	name := p.name()
	for p.accept(".") {
		name = p.name()
	}
	return name
}

// implyTimestampDefaults adds what the server does under explicit_defaults_for_timestamp=OFF.
// first says that no TIMESTAMP column comes before this one.
func (c *columnSpec) implyTimestampDefaults(first bool) {
	if c.Type != schemas.Timestamp || c.generated {
		return
	}
	c.Nullable = c.Nullable && c.saysNull
	if c.Nullable || c.hasDefault {
		return
	}
	const zero = "0000-00-00 00:00:00"
	c.defaultValue = literal{kind: otherLiteral, wording: zero}
	if first && !c.Declared.Automatic {
		c.defaultValue = literal{kind: otherLiteral, wording: nowWording}
		c.Redeclare(func(d *schemas.Declaration) { d.Automatic = true }) // the statement may be applied again
	}
}

var errNoCharset = errors.New("its character set comes from a database whose definition is not known")

// resolve settles a column. It has the forced character set if there is one, as under
// CONVERT TO; else its own; else the inherited one.
func (c columnSpec) resolve(inherited, forced charset) (schemas.Column, error) {
	column := c.Column
	if holdsText(column.Type) {
		chosen := cmp.Or(c.charsets.charset(), inherited)
		if forced != "" && chosen.name() != binary {
			chosen = forced
		}
		if chosen == "" {
			return column, errNoCharset
		}
		setCharset(&column, chosen)
	}
	if column.Type == schemas.VarBinary && column.Length > maxVarBytes {
		column.Type, column.Length = schemas.Blob, 0
	}
	for _, label := range c.labels {
		text, err := resolveLabel(label, column.Charset)
		if err != nil {
			return column, fmt.Errorf("a label of column %s %w", schemas.QuoteName(column.Name), err)
		}
		column.Labels = append(column.Labels, text)
	}
	setDefault(&column, c.defaultValue)
	return column, nil
}

func setDefault(column *schemas.Column, value literal) {
	column.Redeclare(func(d *schemas.Declaration) { d.Default = value.declared() })
}

func holdsText(t schemas.Type) bool {
	return t == schemas.Char || t == schemas.VarChar || t == schemas.Text || t == schemas.Enum || t == schemas.Set
}

// maxVarBytes is the size beyond which the server, outside strict mode, makes a VARCHAR a TEXT.
const maxVarBytes = 65535

var binaryTypes = map[schemas.Type]schemas.Type{
	schemas.Char: schemas.Binary, schemas.VarChar: schemas.VarBinary, schemas.Text: schemas.Blob,
}

func setCharset(column *schemas.Column, c charset) {
	if column.Charset = c.name(); column.Declaration().JDBCType != jdbcOther { // MariaDB's JSON is described without one.
		column.Redeclare(func(d *schemas.Declaration) { d.Charset = string(c) })
	}
	if column.Type == schemas.VarChar && column.Length > maxVarBytes/max(1, schemas.MaxCharBytes(column.Charset)) {
		column.Type, column.Length = schemas.Text, 0
	}
	if twin, exists := binaryTypes[column.Type]; exists && column.Charset == binary {
		column.Type, column.Charset = twin, ""
	}
}

// resolveLabel returns a member of an ENUM or SET as SELECT would.
func resolveLabel(label literal, columnCharset string) (string, error) {
	from, asBytes := label.charset, label.kind != quotedLiteral || label.charset == binary || label.via == binary
	if asBytes || columnCharset == binary {
		from = columnCharset
	}
	raw := label.bytes()
	if unit := wideUnits[from]; unit > 0 {
		raw = strings.Repeat("\x00", (unit-len(raw)%unit)%unit) + raw // The server pads a short first character.
	}
	text, decoded := decodeText(raw, from)
	if !decoded {
		return "", fmt.Errorf("cannot be decoded from the character set %s", from)
	}
	if columnCharset == binary {
		return text, nil
	}
	if !asBytes {
		text = fitInto(blankInvalid(text, from), label.via)
	}
	return strings.TrimRight(fitInto(text, columnCharset), " "), nil
}
