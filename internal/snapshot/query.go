package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/schemas"
)

// span is the keys after one key, up to and including another. An empty key is no limit.
type span struct{ after, through Key }

// source is what follows FROM in the queries for the table's rows. It has no alias unless it has
// to, since a lock and a condition know the table by its own name.
func (t *table) source() string {
	if t.Select != "" {
		return "(\n" + strings.TrimRight(t.Select, "; \t\r\n") + "\n) AS " + schemas.QuoteName(t.Table.ID.Name)
	}
	return t.indexed()
}

func (t *table) indexed() string {
	if t.whole() {
		return t.Table.ID.Quoted()
	}
	return t.Table.ID.Quoted() + " FORCE INDEX (" + schemas.QuoteName(t.index) + ")"
}

// column qualifies a name, so that neither a field's alias nor a subquery's column can hide it.
func (t *table) column(name string) string {
	return schemas.QuoteName(t.Table.ID.Name) + "." + schemas.QuoteName(name)
}

// rowsQuery selects the rows of a span in order, or all of a whole table.
func (t *table) rowsQuery(s span, limit int, jsonTypes bool) (string, error) {
	conditions, err := t.within(s)
	conditions = append(conditions, t.filter()...)
	query := "SELECT " + t.selectList(t.fields, jsonTypes) + " FROM " + t.source() + where(conditions) + t.orderBy()
	if limit > 0 {
		query += " LIMIT " + strconv.Itoa(limit)
	}
	return query, err
}

// filter is the user's condition, if there is one.
func (t *table) filter() []string {
	if t.Where == "" {
		return nil
	}
	return []string{"(\n" + t.Where + "\n)"}
}

// boundaryQuery selects the key that lies so many rows of the table after another.
func (t *table) boundaryQuery(after Key, rows int) (string, error) {
	conditions, err := t.within(span{after: after})
	return fmt.Sprintf("SELECT %s FROM %s%s%s LIMIT %d,1", t.selectList(t.keyFields(), false), t.indexed(), where(conditions), t.orderBy(), rows-1), err
}

func (t *table) keyFields() []rowimage.ResultField {
	fields := make([]rowimage.ResultField, len(t.key))
	for i, column := range t.key {
		fields[i].Column = column
	}
	return fields
}

func (t *table) selectList(fields []rowimage.ResultField, jsonTypes bool) string {
	var list []string
	for _, field := range fields {
		c := &t.Table.Columns[field.Column]
		expression := t.column(c.Name)
		switch {
		case t.Select != "" && !slices.Contains(t.key, field.Column):
			expression = t.coerce(expression, c)
		case c.Type == schemas.Enum || c.Type == schemas.Set || c.Type == schemas.Bit:
			expression = "CAST(" + expression + " AS UNSIGNED)"
		case c.Type == schemas.Year && c.Declaration().Length != nil && *c.Declaration().Length == 2: // MariaDB would leave out the century
			expression = "YEAR(" + expression + ")"
		}
		if field.Note {
			expression = note(expression, c, jsonTypes)
		}
		list = append(list, expression)
	}
	return strings.Join(list, ",")
}

// note asks for what the server leaves out of a value.
func note(value string, c *schemas.Column, jsonTypes bool) string {
	switch {
	case c.Type != schemas.JSON:
		return fmt.Sprintf("IF(%[1]s=0 AND ATAN2(%[1]s,-1)<0,'-',NULL)", value)
	case jsonTypes:
		return rowimage.JSONTypesQuery(value)
	}
	return "NULL"
}

// coerce gives its column's type to a field of the user's SELECT, which may be any expression.
func (t *table) coerce(expression string, c *schemas.Column) string {
	var as string
	switch c.Type {
	case schemas.Char, schemas.VarChar, schemas.Text:
		return "CONVERT(" + expression + " USING " + schemas.QuoteName(c.Charset) + ")"
	case schemas.Enum, schemas.Set:
		return "CONVERT(" + expression + " USING utf8mb4)"
	case schemas.TinyInt, schemas.SmallInt, schemas.MediumInt, schemas.Int, schemas.BigInt, schemas.Year, schemas.Bit:
		if as = "SIGNED"; c.Unsigned || c.Type == schemas.Bit {
			as = "UNSIGNED"
		}
	case schemas.Decimal:
		as = fmt.Sprintf("DECIMAL(%d,%d)", c.Length, c.Scale)
	case schemas.DateTime, schemas.Timestamp:
		as = fmt.Sprintf("DATETIME(%d)", c.Scale)
	case schemas.Time:
		as = fmt.Sprintf("TIME(%d)", c.Scale)
	case schemas.Float, schemas.Double, schemas.Date:
		as = string(c.Type)
	case schemas.JSON:
		return "JSON_EXTRACT(" + expression + ",'$')"
	default:
		return expression
	}
	return "CAST(" + expression + " AS " + as + ")"
}

func where(conditions []string) string {
	if len(conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

func (t *table) orderBy() string {
	if t.whole() {
		return ""
	}
	terms := make([]string, len(t.order.Columns))
	for i, c := range t.order.Columns {
		if terms[i] = t.column(c.Name); c.Descending {
			terms[i] += " DESC"
		}
	}
	return " ORDER BY " + strings.Join(terms, ",")
}

func (t *table) within(s span) (conditions []string, err error) {
	for i, key := range []Key{s.after, s.through} {
		if key == "" {
			continue
		}
		parts, err := key.appendParts(nil, len(t.key))
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, t.beside(parts, i == 0))
	}
	return conditions, nil
}

// beside is the condition for the keys after one, or else for those up to and including it.
// It is spelled out as (a>1 OR a=1 AND b>2), since the server finds no range in (a,b)>(1,2).
func (t *table) beside(key []part, after bool) string {
	var terms []string
	var equal string
	for i, c := range t.order.Columns {
		terms = append(terms, equal+cmp.Or(t.unequal(i, key[i], after != c.Descending), t.never(key, i)))
		equal += t.column(c.Name) + "=" + c.literal(key[i]) + " AND "
	}
	if !after {
		terms = append(terms, equal+"TRUE")
	}
	return "(" + strings.Join(terms, " OR ") + ")"
}

// unequal is the condition for the values of one of the key's columns that are greater, or else less, if there are any.
// Those of an ENUM or SET are listed, since the server finds a range only in their equalities.
func (t *table) unequal(at int, value part, greater bool) string {
	c := t.order.Columns[at]
	count, listed := countValues(&t.Table.Columns[t.key[at]])
	switch {
	case !listed && greater:
		return t.column(c.Name) + ">" + c.literal(value)
	case !listed:
		return t.column(c.Name) + "<" + c.literal(value)
	}
	var list []string
	for n := range count {
		if n != value.number && n > value.number == greater {
			list = append(list, strconv.FormatUint(n, 10))
		}
	}
	if list == nil {
		return ""
	}
	return t.column(c.Name) + " IN (" + strings.Join(list, ",") + ")"
}

// never stands in for FALSE where an ENUM or SET has no further value, at the cost of one look-up.
// If the server saw that only one value is left, it would sort all rows that have it.
func (t *table) never(key []part, at int) string {
	name := t.column(t.order.Columns[at].Name)
	condition := fmt.Sprintf("%s=%d AND RAND()<0", name, 1-min(key[at].number, 1))
	for i, c := range t.order.Columns[at+1:] {
		condition += " AND " + t.column(c.Name) + "=" + c.literal(key[at+1+i])
	}
	return condition
}

// maxSetMembers is the size of the largest SET whose values are few enough to be listed.
const maxSetMembers = 12

func countValues(c *schemas.Column) (count uint64, listed bool) {
	if c.Type == schemas.Set {
		return 1 << len(c.Labels), true
	}
	return uint64(1 + len(c.Labels)), c.Type == schemas.Enum
}

// hasRanges reports whether the server can be asked for a range of a column's values.
func hasRanges(c *schemas.Column) bool {
	return c.Type != schemas.JSON && (c.Type != schemas.Set || len(c.Labels) <= maxSetMembers)
}
