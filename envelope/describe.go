package envelope

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/binwire/binwire/schemas"
)

// Describe names the change for an error or a log line: its table, its key and its place in the binlog,
// as in `shop.orders (id=7) at mysql-bin.000003:1290, GTID 3e11fa47-71ca-11e1-9e33-c80aa9429562:23`.
func (c *Change) Describe() string {
	description := fmt.Sprintf("%s at %s:%d", c.describeSubject(), c.Source.File, c.Source.Pos)
	if c.Source.HasGTID {
		description += ", GTID " + string(c.Source.Transaction)
	}
	return description
}

func (c *Change) describeSubject() string {
	switch {
	case c.Op == OpBegin || c.Op == OpEnd:
		return "the metadata of the transaction"
	case c.Op == OpHeartbeat:
		return "a heartbeat"
	case c.Op == OpSchema:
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
	if len(c.Table.Key) == 0 {
		return fmt.Sprintf("%s (no key; row %d of its event)", c.Table.ID, c.Row)
	}
	var key []string
	for _, name := range c.Table.Key {
		if slot := columnSlot(c.Table, name); slot >= 0 {
			key = append(key, name+"="+describeValue(&c.Table.Columns[slot], &row[slot]))
		}
	}
	return fmt.Sprintf("%s (%s)", c.Table.ID, strings.Join(key, ", "))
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
		return describeCivil(column, schemas.Civil(v.Bits))
	case schemas.KindDuration:
		sign, micros := "", int64(v.Bits)
		if micros < 0 {
			sign, micros = "-", -micros
		}
		return sign + describeClock(column, int(micros/3600e6), int(micros/60e6%60), int(micros/1e6%60), int(micros%1e6))
	case schemas.KindInstant:
		return time.UnixMicro(int64(v.Bits)).UTC().Format(time.RFC3339Nano)
	default:
		return "NULL"
	}
}

func describeCivil(column *schemas.Column, civil schemas.Civil) string {
	year, month, day := civil.Date()
	date := fmt.Sprintf("%04d-%02d-%02d", year, month, day)
	if column.Type == schemas.Date {
		return date
	}
	hour, minute, second, micros := civil.Clock()
	return date + " " + describeClock(column, hour, minute, second, micros)
}

func describeClock(column *schemas.Column, hour, minute, second, micros int) string {
	clock := fmt.Sprintf("%02d:%02d:%02d", hour, minute, second)
	if column.Scale == 0 {
		return clock
	}
	return fmt.Sprintf("%s.%.*s", clock, column.Scale, fmt.Sprintf("%06d", micros))
}
