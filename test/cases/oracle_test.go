package cases

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/binwire/binwire/test/stack"
)

// table is what the server says that a table holds.
type table struct {
	key  []string
	rows []row
}

// tables are those of one database at one moment, by name.
type tables map[string]table

// oracle reads a database with SELECT.
type oracle struct {
	session  *stack.Session
	database string
}

// The oracle's isolation levels.
const (
	committed   = "READ COMMITTED"
	uncommitted = "READ UNCOMMITTED"
)

func (o oracle) read(isolation string) (tables, error) {
	if err := o.session.Exec("SET time_zone = '+00:00'; SET SESSION TRANSACTION ISOLATION LEVEL " + isolation); err != nil {
		return nil, err
	}
	names, err := o.session.Query("SHOW FULL TABLES FROM " + o.database + " WHERE Table_type NOT IN ('VIEW', 'SEQUENCE')")
	if err != nil {
		return nil, err
	}
	all := tables{}
	for _, name := range names {
		if all[name[0]], err = o.readTable(o.database + "." + quoted(name[0])); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (o oracle) readTable(name string) (t table, err error) {
	columns, err := o.columns(name)
	if err != nil {
		return t, err
	}
	if t.key, err = o.primaryKey(name, columns); err != nil {
		return t, err
	}
	var expressions []string
	for _, c := range columns {
		expressions = append(expressions, c.expression())
	}
	selected, err := o.session.Query("SELECT " + strings.Join(expressions, ", ") + " FROM " + name)
	for _, values := range selected {
		var r row
		for i, c := range columns {
			r = append(r, cell{c.name, c.plain(values[i])})
		}
		t.rows = append(t.rows, r)
	}
	return t, err
}

func (o oracle) columns(table string) (columns []column, err error) {
	described, err := o.session.Query("SHOW COLUMNS FROM " + table)
	for _, d := range described {
		columns = append(columns, column{name: d[0], kind: typeName.FindString(d[1]), nullable: d[2] == "YES", primary: d[3] == "PRI"})
	}
	return columns, err
}

// primaryKey is the index that the server lists first, if it calls its columns primary. It does
// so for a unique index of NOT NULL columns too, where the table has nothing better.
func (o oracle) primaryKey(table string, columns []column) (key []string, err error) {
	const indexName, columnName = 2, 4
	parts, err := o.session.Query("SHOW KEYS FROM " + table)
	for _, part := range parts {
		primary := slices.ContainsFunc(columns, func(c column) bool { return c.primary && c.name == part[columnName] })
		if primary && part[indexName] == parts[0][indexName] {
			key = append(key, part[columnName])
		}
	}
	return key, err
}

func quoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

type column struct {
	name, kind        string
	nullable, primary bool
}

var (
	typeName   = regexp.MustCompile(`^[a-z0-9]+`)
	exactType  = regexp.MustCompile(`^((tiny|small|medium|big)?int|year|bit|decimal)$`)
	binaryType = regexp.MustCompile(`binary|blob|geom|point|linestring|polygon`)
)

// expression selects numbers without padding, and floats with all their digits.
func (c column) expression() string {
	switch {
	case exactType.MatchString(c.kind):
		return quoted(c.name) + " + 0"
	case c.kind == "float", c.kind == "double":
		return fmt.Sprintf("CAST(%s AS DOUBLE)", quoted(c.name))
	}
	return quoted(c.name)
}

// plain puts a selected value in the form in which it is compared.
func (c column) plain(value string) string {
	switch {
	case value == stack.Null:
		return null
	case binaryType.MatchString(c.kind):
		return plainBytes([]byte(value))
	case exactType.MatchString(c.kind):
		return value
	}
	switch c.kind {
	case "float", "double":
		return plainFloat(value, 64)
	case "date":
		return c.plainTime(time.DateOnly, value)
	case "datetime", "timestamp":
		return c.plainTime(time.DateTime, value)
	case "json":
		return plainJSON(value)
	}
	return plainText(value)
}

// plainTime follows the documented rule for a date that no calendar has.
func (c column) plainTime(layout, value string) string {
	moment, err := time.Parse(layout, value)
	switch {
	case err == nil:
		return plainTime(moment)
	case c.nullable:
		return null
	}
	return plainTime(time.Unix(0, 0))
}
