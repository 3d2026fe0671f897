package schemas

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// defaultOf returns the default in a column's schema, or null.
//
// A key's schema text decides its partition, so a literal is read as Debezium reads it, which
// is not always as the server does: a string keeps its escapes, hexadecimal digits are taken
// for text, an integer passes through a double, and few spellings of a date count.
func (c *Conversion) defaultOf(column *Column) Value {
	if column.Declaration().Default == nil {
		return Value{}
	}
	literal := introduced.ReplaceAllString(*column.Declaration().Default, "$1")
	text := strings.TrimSpace(literal)
	switch column.Type {
	case Char, VarChar, Text, Enum, Set, JSON:
		return TextValue([]byte(string([]rune(literal))))
	case UUID, Inet4, Inet6, Point, Geometry, Vector:
		return Value{}
	case Binary, VarBinary, Blob:
		return c.convertDefault(Value{Kind: KindBytes, Bytes: []byte(literal)})
	case Date, DateTime:
		return c.civilDefault(text)
	case Timestamp:
		return c.instantDefault(text)
	case Time:
		return c.convertDefault(durationLiteral(text))
	default:
		return c.numberDefault(column, truthAsDigit.Replace(strings.ToLower(text)))
	}
}

// introduced is a string after the name of its character set.
var introduced = regexp.MustCompile(`^_[A-Za-z0-9]+'(.*)'$`)

func (c *Conversion) convertDefault(slot Value) Value {
	var out Converted
	if slot.Kind == KindNull || c.Apply(&slot, &out) != nil {
		return Value{}
	}
	return out.Value
}

var truthAsDigit = strings.NewReplacer("true", "1", "false", "0")

// The short exponent bounds the size of the exact value.
var numberLiteral = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)

func (c *Conversion) numberDefault(column *Column, text string) Value {
	if !numberLiteral.MatchString(text) {
		return Value{}
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return Value{}
	case c.rule == toBoolean:
		return BoolValue(number != 0 && !strings.ContainsAny(text, ".e"))
	case c.rule == toBits:
		return c.convertDefault(bitsLiteral(text))
	case column.Type == Decimal || c.rule == unsignedToDecimal:
		return c.decimalDefault(text)
	case c.schema.Type == ConnectFloat32:
		return Value{Kind: KindFloat32, Bits: uint64(math.Float32bits(float32(number)))}
	case c.schema.Type == ConnectFloat64:
		return Value{Kind: KindFloat64, Bits: math.Float64bits(number)}
	case column.Type == Year:
		if number == 0 && !c.adjustYears {
			return IntValue(0)
		}
		return IntValue(int64(widenYear(int(number))))
	case number >= math.MaxInt64:
		return IntValue(math.MaxInt64)
	case number-math.Floor(number) >= 0.5:
		return IntValue(int64(math.Ceil(number)))
	default:
		return IntValue(int64(math.Floor(number)))
	}
}

func bitsLiteral(text string) Value {
	n, err := strconv.ParseUint(text, 2, 64)
	if err != nil {
		return Value{}
	}
	return Value{Kind: KindUint, Bits: n}
}

func (c *Conversion) decimalDefault(text string) Value {
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return Value{}
	}
	// FloatString rounds halves away from zero, as the server does.
	unscaled, _ := new(big.Int).SetString(strings.Replace(exact.FloatString(c.scale), ".", "", 1), 10)
	slot := Value{Kind: KindDecimal, Bits: uint64(unscaled.Int64())}
	if !unscaled.IsInt64() {
		slot = Value{Kind: KindBigDecimal, Bytes: twosComplementOf(unscaled)}
	}
	if c.rule == unsignedToDecimal {
		return slot
	}
	return c.convertDefault(slot)
}

func twosComplementOf(n *big.Int) []byte {
	if n.Sign() >= 0 {
		return n.FillBytes(make([]byte, n.BitLen()/8+1))
	}
	number := twosComplementOf(new(big.Int).Not(n))
	for i := range number {
		number[i] = ^number[i]
	}
	return number
}

var (
	strictDateTime = regexp.MustCompile(`^(\d{4})-(\d\d)-(\d\d)(?: (\d\d):(\d\d)(?::(\d\d)(?:\.(\d{0,9}))?)?)?$`)
	looseDateTime  = regexp.MustCompile(`^(\d{1,4})\D+(\d\d?)\D+(\d\d?)(?:\D+(\d\d?)(?:\D+(\d\d?)(?:\D+(\d\d?)(?:\.(\d{0,9}))?)?)?)?$`)
	zeroDateTime   = regexp.MustCompile(`^(0|1970-01-01 00:00:00|(\d{4}-\d\d-00|\d{4}-00-\d\d|0000-\d\d-\d\d) 00:00:00(\.\d{1,6})?)$`)
	timeLiteral    = regexp.MustCompile(`^(?:\d+-\d+-\d+ )?(-?)(\d{1,3}):(\d\d?)(?::(\d\d?)(?:\.(\d{0,9}))?)?$`)
)

// civilDefault treats a date that it cannot read as a zero date.
func (c *Conversion) civilDefault(text string) Value {
	civil, ok := civilLiteral(strictDateTime, text)
	if !ok {
		return c.zeroDate()
	}
	return c.convertDefault(Value{Kind: KindCivil, Bits: uint64(civil)})
}

// instantDefault reads a literal in UTC. CURRENT_TIMESTAMP arrives spelled as the epoch.
func (c *Conversion) instantDefault(text string) Value {
	if zeroDateTime.MatchString(text) {
		return c.zeroDate()
	}
	civil, ok := civilLiteral(looseDateTime, text)
	year, month, day := civil.Date()
	if !ok || year < 1970 {
		return Value{}
	}
	hour, minute, second, micros := civil.Clock()
	instant := time.Date(year, time.Month(month), day, hour, minute, second, micros*1000, time.UTC)
	return c.convertDefault(Value{Kind: KindInstant, Bits: uint64(instant.UnixMicro())})
}

// civilLiteral reads a real date and time, with a pattern that has a group for each of the seven parts.
func civilLiteral(pattern *regexp.Regexp, text string) (Civil, bool) {
	parts := pattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	year, month, day := digitsValue(parts[1]), digitsValue(parts[2]), digitsValue(parts[3])
	hour, minute, second := digitsValue(parts[4]), digitsValue(parts[5]), digitsValue(parts[6])
	if year < 1 || month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month) || hour > 23 || minute > 59 || second > 59 {
		return 0, false
	}
	return NewCivil(year, month, day, hour, minute, second, fractionMicros(parts[7])), true
}

func durationLiteral(text string) Value {
	parts := timeLiteral.FindStringSubmatch(text)
	if parts == nil {
		return Value{}
	}
	seconds := digitsValue(parts[2])*3600 + digitsValue(parts[3])*60 + digitsValue(parts[4])
	micros := int64(seconds)*microsPerSecond + int64(fractionMicros(parts[5]))
	if parts[1] == "-" {
		micros = -micros
	}
	return Value{Kind: KindDuration, Bits: uint64(micros)}
}

// digitsValue reads a few decimal digits, or none as 0.
func digitsValue(digits string) int {
	n := 0
	for _, digit := range digits {
		n = n*10 + int(digit-'0')
	}
	return n
}

func fractionMicros(digits string) int { return digitsValue((digits + "000000")[:6]) }
