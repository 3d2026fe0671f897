package schemas

import (
	"fmt"
	"time"
)

// Value is one slot of a row: what the database holds, before any handling mode applies.
// Bytes is borrowed, and valid only until the call that received the row returns.
type Value struct {
	Kind  Kind
	Bits  uint64
	Bytes []byte
}

// Kind says how to read a Value. Fields that a kind does not name hold nothing of use.
type Kind uint8

// The kinds of value.
const (
	KindNull       Kind = iota
	KindInt             // Bits is an int64: signed integers, and YEAR (0 or 1901 to 2155)
	KindUint            // Bits: unsigned integers and BIT
	KindFloat32         // Bits is math.Float32bits
	KindFloat64         // Bits is math.Float64bits
	KindDecimal         // Bits is the unscaled int64: a DECIMAL column of up to 18 digits
	KindBigDecimal      // Bytes is the unscaled value, in shortest big-endian two's complement
	KindText            // Bytes is valid UTF-8: text, ENUM, SET and JSON
	KindBytes           // Bytes; a BINARY(n) has its padding
	KindCivil           // Bits is a Civil: DATE and DATETIME
	KindDuration        // Bits is an int64 of microseconds: TIME
	KindInstant         // Bits is microseconds since 1970 in UTC, and 0 for the zero TIMESTAMP
)

// Civil is a date and time of day as MySQL packs a DATETIME. Unlike a count of
// days, it can hold the zero and impossible dates that MySQL can.
//
// From the top: year*13+month, then 5 bits of day, 5 of hour, 6 of minute, 6 of
// second and 24 of microseconds.
type Civil uint64

// NewCivil packs its arguments without checking that the day exists.
func NewCivil(year, month, day, hour, minute, second, micros int) Civil {
	return Civil(uint64(year*13+month)<<46 | uint64(day)<<41 | uint64(hour)<<36 | uint64(minute)<<30 | uint64(second)<<24 | uint64(micros))
}

// Date returns the date's parts, any of which may be 0.
func (c Civil) Date() (year, month, day int) {
	months := int(c >> 46)
	return months / 13, months % 13, int(c >> 41 & 31)
}

// Clock returns the time of day.
func (c Civil) Clock() (hour, minute, second, micros int) {
	return int(c >> 36 & 31), int(c >> 30 & 63), int(c >> 24 & 63), int(c & (1<<24 - 1))
}

// Text spells a value of a type as SQL does, whether or not a calendar has the day.
func (c Civil) Text(of Type) string {
	year, month, day := c.Date()
	date := fmt.Sprintf("%04d-%02d-%02d", year, month, day)
	if of == Date {
		return date
	}
	hour, minute, second, micros := c.Clock()
	return date + time.Date(1, 1, 1, hour, minute, second, micros*1000, time.UTC).Format(" 15:04:05.999999")
}
