package envelope

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/binwire/binwire/schemas"
)

// Describe names the change for an error or a log line: its table, its key and its place in the binlog,
// as in `shop.orders (id=7) at mysql-bin.000003:1290, GTID 3e11fa47-71ca-11e1-9e33-c80aa9429562:23`.
func (f *Format) Describe(c *Change) string {
	if c.Op == OpHeartbeat {
		return "a heartbeat"
	}
	if c.Op == OpNotification {
		return "a notification"
	}
	return f.describeSubject(c) + " at " + c.Source.Place()
}

// describedValues finds a value, as describeValue spells it, in a key and where a column is said to hold it.
var describedValues = sync.OnceValues(func() (inKey, held *regexp.Regexp) {
	const value = `(?:"(?:[^"\\]|\\.)*"|0x[0-9a-f]*|[-+]?(?:Inf|\d(?:[-+.:\deT]*[\dZ])?(?: \d\d:[.:\d]*\d)?))`
	return regexp.MustCompile(`=` + value + `(, |\) at )`), regexp.MustCompile(`(?s)(column .*? holds )` + value)
})

// WithoutValues takes out of an error's text the values by which it has named a row. Its table and place stay.
func WithoutValues(text string) string {
	if strings.Contains(text, ") at ") {
		inKey, _ := describedValues()
		text = inKey.ReplaceAllString(text, "=?$1")
	}
	if strings.Contains(text, " holds ") {
		_, held := describedValues()
		text = held.ReplaceAllString(text, "${1}?")
	}
	return text
}

// Place spells the file and position, and the GTID if there is one.
func (s *Source) Place() string {
	place := fmt.Sprintf("%s:%d", s.File, s.Pos)
	if s.HasGTID {
		place += ", GTID " + string(s.Transaction)
	}
	return place
}

// withholds reports whether a column's values are to be kept out of errors, logs and dead letters.
// The column lists and ReplaceField do not apply to a key, without which nobody could find the row.
func (f *Format) withholds(table *schemas.Table, column string) bool {
	masked, dropped := f.settings.Hides(f.Topic(table.ID), f.settings.Types.FieldNames.Field(column))
	excluded := (dropped || !f.captures(table.ID.Database, table.ID.Name, column)) && !slices.Contains(f.keyOf(table), column)
	return masked || excluded || f.settings.Types.Rules.Conceals(table.ID.String(), column)
}

// keyOf names the columns by which a row is described.
func (f *Format) keyOf(table *schemas.Table) []string {
	key, err := table.MessageKey(f.settings.Types)
	if err != nil { // which is then the failure that is being described
		return table.Key
	}
	return key
}

func (f *Format) describeSubject(c *Change) string {
	if c.Op == OpBegin || c.Op == OpEnd {
		return "the metadata of the transaction"
	}
	if c.Op == OpSchema {
		if c.Schema.Table == "" {
			return fmt.Sprintf("a schema change of database %q", c.Schema.Database)
		}
		return "a schema change of " + c.Schema.Database + "." + c.Schema.Table
	}
	row := c.After
	if row == nil {
		row = c.Before
	}
	if row == nil {
		return c.Table.ID.String()
	}
	names := f.keyOf(c.Table)
	if len(names) == 0 {
		return fmt.Sprintf("%s (no key; row %d of its event)", c.Table.ID, c.Row)
	}
	var key []string
	for _, name := range names {
		if slot := c.Table.Slot(name); slot >= 0 {
			key = append(key, name+"="+f.describeColumn(c.Table, slot, &row[slot]))
		}
	}
	return fmt.Sprintf("%s (%s)", c.Table.ID, strings.Join(key, ", "))
}

func (f *Format) describeColumn(table *schemas.Table, slot int, v *schemas.Value) string {
	if f.withholds(table, table.Columns[slot].Name) {
		return "<masked>"
	}
	return describeValue(&table.Columns[slot], v)
}

// describeValue spells a slot much as SELECT would, on one line, and cuts a long one short.
func describeValue(column *schemas.Column, v *schemas.Value) string {
	const maxLength = 200
	switch v.Kind {
	case schemas.KindInt:
		return strconv.FormatInt(int64(v.Bits), 10)
	case schemas.KindUint:
		return strconv.FormatUint(v.Bits, 10)
	case schemas.KindFloat32:
		return fmt.Sprint(math.Float32frombits(uint32(v.Bits)))
	case schemas.KindFloat64:
		return fmt.Sprint(math.Float64frombits(v.Bits))
	case schemas.KindDecimal, schemas.KindBigDecimal:
		return string(schemas.AppendDecimal(nil, v, column.Scale))
	case schemas.KindText:
		return fmt.Sprintf("%.*q", maxLength, v.Bytes)
	case schemas.KindBytes:
		return fmt.Sprintf("0x%.*x", maxLength, v.Bytes)
	case schemas.KindCivil:
		return schemas.Civil(v.Bits).Text(column.Type)
	case schemas.KindDuration:
		return describeDuration(column, int64(v.Bits))
	case schemas.KindInstant:
		return time.UnixMicro(int64(v.Bits)).UTC().Format(time.RFC3339Nano)
	default:
		return "NULL"
	}
}

func describeDuration(column *schemas.Column, micros int64) string {
	sign := ""
	if micros < 0 {
		sign, micros = "-", -micros
	}
	clock := fmt.Sprintf("%s%02d:%02d:%02d", sign, micros/3600e6, micros/60e6%60, micros/1e6%60)
	if column.Scale == 0 {
		return clock
	}
	return fmt.Sprintf("%s.%.*s", clock, column.Scale, fmt.Sprintf("%06d", micros%1e6))
}
