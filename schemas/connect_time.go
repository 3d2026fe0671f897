package schemas

import (
	"math"
	"time"
)

const (
	microsPerSecond = 1_000_000
	secondsPerDay   = 86_400
	microsPerDay    = secondsPerDay * microsPerSecond
)

var epochDateText, epochText = []byte("1970-01-01Z"), []byte("1970-01-01T00:00:00Z")

// zeroDate is Debezium's rule for a date with a zero in it: null, or else the column's default, or else the epoch.
func (c *Conversion) zeroDate() Value {
	switch {
	case c.forNull != nil:
		return *c.forNull
	case c.schema.Optional:
		return Value{}
	case c.schema.Default.Kind != KindNull:
		return c.schema.Default
	case c.rule == civilToDateText:
		return TextValue(epochDateText)
	case c.schema.Type == ConnectString:
		return TextValue(epochText)
	default:
		return IntValue(0)
	}
}

func (c *Conversion) fromCivil(civil Civil, out *Converted) error {
	year, month, day := civil.Date()
	if year == 0 || month == 0 || day == 0 {
		out.Value = c.zeroDate()
		return nil
	}
	if day > 28 && day > daysInMonth(year, month) {
		return errNoSuchDay
	}
	if c.adjustYears {
		year = widenYear(year)
	}
	hour, minute, second, fraction := civil.Clock()
	seconds := hour*3600 + minute*60 + second
	switch c.rule {
	case civilToDays:
		out.setInt(epochDay(year, month, day))
	case civilToDateText:
		out.setBytes(KindText, append(appendISODate(out.buffer, year, month, day), 'Z'))
	case civilToText:
		text := append(appendISODate(out.buffer, year, month, day), 'T')
		out.setBytes(KindText, appendISOTime(text, uint32(seconds), uint32(fraction), 0))
	default:
		return c.sinceEpoch(epochDay(year, month, day)*secondsPerDay+int64(seconds), int64(fraction), out)
	}
	return nil
}

func (c *Conversion) sinceEpoch(seconds, fraction int64, out *Converted) error {
	micros := seconds*microsPerSecond + fraction
	switch {
	case c.rule == civilToMillis:
		out.setInt(seconds*1000 + fraction/1000)
	case c.rule == civilToMicros:
		out.setInt(micros)
	case micros < math.MinInt64/1000 || micros > math.MaxInt64/1000:
		return errBeyondNanos
	default:
		out.setInt(micros * 1000)
	}
	return nil
}

func (c *Conversion) fromTimeOfDay(micros int64, out *Converted) error {
	switch {
	case micros < 0 || micros > microsPerDay:
		return errOutsideDay
	case c.rule == durationToMillis:
		out.setInt(micros / 1000)
	case micros == microsPerDay && !c.lenient:
		// As text, Debezium turns 24:00:00 into 00:00:00.
		return errOutsideDay
	default:
		seconds, fraction := micros%microsPerDay/microsPerSecond, micros%microsPerSecond
		out.setBytes(KindText, appendISOTime(out.buffer, uint32(seconds), uint32(fraction), 0))
	}
	return nil
}

func (c *Conversion) fromInstant(micros uint64, out *Converted) {
	if micros == 0 {
		out.Value = c.zeroDate()
		return
	}
	seconds := micros / microsPerSecond
	year, month, day := time.Unix(int64(seconds), 0).UTC().Date()
	text := append(appendISODate(out.buffer, year, int(month), day), 'T')
	out.setBytes(KindText, appendISOTime(text, uint32(seconds%secondsPerDay), uint32(micros%microsPerSecond), c.scale))
}

// fromTime returns the Connect value of a time in UTC, under the default time mode. It is null for nil.
func (c *Conversion) fromTime(t *time.Time) Value {
	switch {
	case t == nil:
		return Value{}
	case c.rule == civilToDays:
		return IntValue(t.Truncate(secondsPerDay*time.Second).Unix() / secondsPerDay)
	case c.rule == civilToMillis:
		return IntValue(t.UnixMilli())
	case c.rule == civilToMicros:
		return IntValue(t.UnixMicro())
	default:
		return TextValue(t.AppendFormat(nil, time.RFC3339Nano))
	}
}

// widenYear reads a year below 100 as one from 1970 to 2069.
func widenYear(year int) int {
	switch {
	case year < 70:
		return year + 2000
	case year < 100:
		return year + 1900
	default:
		return year
	}
}

func daysInMonth(year, month int) int {
	return int(epochDay(year+month/12, month%12+1, 1) - epochDay(year, month, 1))
}

// epochDay counts the days from 1970-01-01 to a date of year 1 or later, in the proleptic Gregorian calendar.
func epochDay(year, month, day int) int64 {
	// In a year that starts in March the leap day comes last, and every five months have 153 days.
	y, m := uint32(year), uint32(month)-3
	if month < 3 {
		y, m = y-1, m+12
	}
	const daysBeforeEpoch = 719_468 // from 0000-03-01
	return int64(y*365+y/4-y/100+y/400+(153*m+2)/5) + int64(day) - 1 - daysBeforeEpoch
}

func appendISODate(dst []byte, year, month, day int) []byte {
	c, y, m, d := uint8(uint(year)/100), uint8(uint(year)%100), uint8(month), uint8(day)
	return append(dst, '0'+c/10, '0'+c%10, '0'+y/10, '0'+y%10, '-', '0'+m/10, '0'+m%10, '-', '0'+d/10, '0'+d%10)
}

// appendISOTime appends a time of day in UTC. Its fraction has the given
// number of digits or, if that is 0, as few as it needs.
func appendISOTime(dst []byte, seconds, micros uint32, digits int) []byte {
	h, m, s := uint8(seconds/3600), uint8(seconds/60%60), uint8(seconds%60)
	dst = append(dst, '0'+h/10, '0'+h%10, ':', '0'+m/10, '0'+m%10, ':', '0'+s/10, '0'+s%10)
	if digits > 0 || micros > 0 {
		dst = append(dst, '.')
	}
	for written := 0; written < digits || digits == 0 && micros > 0; written++ {
		dst = append(dst, '0'+uint8(micros/100_000))
		micros = micros % 100_000 * 10
	}
	return append(dst, 'Z')
}
