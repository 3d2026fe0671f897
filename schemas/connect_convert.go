package schemas

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
)

// Conversion turns one column's slots into Connect values. It is where the handling
// modes act, whatever the wire format. Any goroutine may use it.
type Conversion struct {
	rule        rule
	scale       int // digits after the point
	width       int // bytes of a BIT
	adjustYears bool
	// lenient lets a stand-in take the place of a value that the schema cannot hold.
	lenient bool
	schema  *Schema
}

type rule uint8

const (
	asIs rule = iota
	toBoolean
	toBits
	unsignedToSigned
	unsignedToWrapped
	unsignedToDecimal
	floatToDouble
	decimalToDouble
	decimalToText
	bytesToBase64
	bytesToBase64URL
	bytesToHex
	civilToDays
	civilToMillis
	civilToMicros
	civilToNanos
	civilToDateText
	civilToText
	durationToMillis
	durationToMicros
	durationToNanos
	durationToText
	instantToText
)

// Why a value cannot be converted, each with its way on.
var (
	errBeyondInt64 = errors.New("it does not fit a signed 64-bit integer; set bigint.unsigned.handling.mode " +
		"to precise to publish it as a decimal, or to long to publish it as a negative number")
	errNoSuchDay = errors.New("no calendar has that day; set event.converting.failure.handling.mode " +
		"to warn to publish it as a zero date")
	errOutsideDay = errors.New("this time.precision.mode holds only times within one day; " +
		"set it to adaptive_time_microseconds")
	errBeyondNanos = errors.New("time.precision.mode=nanoseconds holds only the years 1678 to 2261; " +
		"set it to microseconds")
)

// Apply returns the Connect value of a slot that is not null. The result may borrow
// the slot's bytes or *scratch, which Apply overwrites and grows.
//
// An error means that the schema cannot hold the value: see StandIn.
func (c *Conversion) Apply(slot *Value, scratch *[]byte) (Value, error) {
	switch c.rule {
	case toBoolean:
		return BoolValue(slot.Bits != 0), nil
	case toBits:
		*scratch = binary.LittleEndian.AppendUint64((*scratch)[:0], slot.Bits)
		return Value{Kind: KindBytes, Bytes: (*scratch)[:c.width]}, nil
	case unsignedToSigned:
		if slot.Bits > math.MaxInt64 {
			return Value{}, errBeyondInt64
		}
		return IntValue(int64(slot.Bits)), nil
	case unsignedToWrapped, durationToMicros:
		return IntValue(int64(slot.Bits)), nil
	case unsignedToDecimal:
		if slot.Bits <= math.MaxInt64 {
			return Value{Kind: KindDecimal, Bits: slot.Bits}, nil
		}
		*scratch = binary.BigEndian.AppendUint64(append((*scratch)[:0], 0), slot.Bits)
		return Value{Kind: KindBigDecimal, Bytes: *scratch}, nil
	case floatToDouble:
		return doubleValue(float64(math.Float32frombits(uint32(slot.Bits)))), nil
	case decimalToDouble:
		return doubleValue(decimalAsDouble(slot, c.scale, scratch)), nil
	case decimalToText:
		return textIn(scratch, AppendDecimal((*scratch)[:0], slot, c.scale)), nil
	case bytesToBase64:
		return textIn(scratch, base64.StdEncoding.AppendEncode((*scratch)[:0], slot.Bytes)), nil
	case bytesToBase64URL:
		return textIn(scratch, base64.URLEncoding.AppendEncode((*scratch)[:0], slot.Bytes)), nil
	case bytesToHex:
		return textIn(scratch, hex.AppendEncode((*scratch)[:0], slot.Bytes)), nil
	case civilToDays, civilToMillis, civilToMicros, civilToNanos, civilToDateText, civilToText:
		return c.fromCivil(Civil(slot.Bits), scratch)
	case durationToNanos:
		return IntValue(int64(slot.Bits) * 1000), nil
	case durationToMillis, durationToText:
		return c.fromTimeOfDay(int64(slot.Bits), scratch)
	case instantToText:
		return c.fromInstant(slot.Bits, scratch), nil
	default:
		return *slot, nil
	}
}

// StandIn returns what to publish in place of a value for which Apply returned cause.
// It reports false if the connector must stop instead: because the failure mode says so,
// or because the column is required and Debezium has no stand-in for it either.
func (c *Conversion) StandIn(cause error) (Value, bool) {
	switch {
	case !c.lenient:
		return Value{}, false
	case c.schema.Optional || errors.Is(cause, errNoSuchDay):
		return c.zeroDate(), true
	default:
		return c.schema.Default, c.schema.Default.Kind != KindNull && !errors.Is(cause, errBeyondInt64)
	}
}

// textIn keeps text's array, which may have outgrown *scratch, for the next call.
func textIn(scratch *[]byte, text []byte) Value {
	*scratch = text
	return TextValue(text)
}

func doubleValue(f float64) Value { return Value{Kind: KindFloat64, Bits: math.Float64bits(f)} }
