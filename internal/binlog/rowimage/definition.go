package rowimage

import (
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// Definition returns the table as the map describes it under binlog_row_metadata=FULL, and reports
// whether that is enough to decode its rows rightly. It has no defaults and no index but the primary
// key, and takes a BOOLEAN for the TINYINT that it is.
func (m *TableMap) Definition() (*schemas.Table, bool) {
	t := &schemas.Table{ID: m.Table}
	d, err := m.describe(t)
	if err != nil || m.MariaDB && d.isAmbiguousInMariaDB() {
		return nil, false
	}
	for i := range d.columns {
		s := &d.columns[i]
		c, ok := s.define()
		if !ok || s.isInteger() && s.afterYear && !d.signsYears {
			return nil, false
		}
		t.Columns = append(t.Columns, c)
	}
	for _, place := range d.key {
		if !t.Columns[place].Hidden {
			t.Key = append(t.Key, t.Columns[place].Name)
		}
	}
	if len(t.Key) > 0 {
		t.Indexes = []schemas.Index{{Name: "PRIMARY", Columns: t.Key, Unique: true}}
	}
	return t, true
}

// isAmbiguousInMariaDB reports whether a column may be a UUID, an address or an old time with a
// fraction, or whether two may be the period of system versioning, whose end is part of any key.
func (d *description) isAmbiguousInMariaDB() bool {
	bounds, boundInKey := 0, false
	for i := range d.columns {
		s := &d.columns[i]
		if s.isOldTemporal() || s.typ == typeChar && s.charset == binaryCharset && (s.length == inet4Size || s.length == uuidSize) {
			return true
		}
		if s.typ == typeTimestamp && s.scale == maxFractionDigits && !s.nullable {
			bounds, boundInKey = bounds+1, boundInKey || slices.Contains(d.key, i)
		}
	}
	return bounds >= 2 && (boundInKey || len(d.key) == 0)
}

// define returns the column's definition, and reports whether the map had all of it.
func (s *storedColumn) define() (c schemas.Column, whole bool) {
	declared := storedTypes[s.typ].declared
	c = schemas.Column{
		Name: s.name, Type: declared[0], Length: s.length, Scale: s.scale, Nullable: s.nullable,
		Unsigned: s.typ != typeYear && s.unsigned != nil && *s.unsigned, Hidden: s.addedByServer(), Compressed: s.compressed,
	}
	whole = s.name != "" && (s.unsigned != nil || !s.isInteger())
	switch s.typ {
	case typeChar, typeVarChar, typeBlob:
		if whole = whole && s.charset != ""; s.charset == binaryCharset {
			c.Type = declared[1]
		} else if whole {
			c.Charset, c.Length = s.charset, s.length/schemas.MaxCharBytes(s.charset)
		}
	case typeEnum, typeSet:
		c.Charset, whole = s.charset, whole && s.charset != "" && s.labels != nil
		for _, label := range s.labels {
			c.Labels = append(c.Labels, labelText(label, s.charset))
		}
	case typeGeometry:
		if s.point {
			c.Type = schemas.Point
		}
	default:
	}
	c.Declared = new(s.declaration(&c))
	return c, whole
}

var labelEscapes = strings.NewReplacer(`'`, `''`, `\`, `\\`)

func (s *storedColumn) declaration(c *schemas.Column) schemas.Declaration {
	d := schemas.Declaration{Type: strings.ToUpper(string(c.Type)), Charset: c.Charset}
	if s.typ == typeBlob {
		d.Type = [...]string{1: "TINY", 3: "MEDIUM", 4: "LONG"}[s.size] + d.Type
	}
	if c.Unsigned {
		d.Type += " UNSIGNED"
	}
	switch {
	case s.typ == typeDecimal:
		d.Length, d.Scale = new(c.Length), new(c.Scale)
	case c.Length+c.Scale > 0: // a time's digits are declared as its length
		d.Length = new(c.Length + c.Scale)
	}
	for _, label := range c.Labels {
		d.Labels = append(d.Labels, "'"+labelEscapes.Replace(label)+"'")
	}
	return d
}
