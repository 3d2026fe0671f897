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
	scale       int // digits after the point
	width       int // bytes of a BIT
	rule        rule
	adjustYears bool
	// lenient lets a stand-in take the place of a value that the schema cannot hold.
	lenient bool
	schema  *Schema
	// forNull, if set, takes the place of NULL and of a zero date.
	forNull *Value
	*concealment
}

type rule uint8

const (
	asIs rule = iota
	toBoolean
	toBits
	unsignedToSigned
	unsignedToWrapped
	unsignedToDecimal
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
	checkPoint
	checkGeometry
	pointToX
	pointToY
	spatialToWKB
	spatialToSRID
	checkVector
	positiveToOne
	realToDouble
	realToFloat
	toAsterisks
	toHash
	toPrefix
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

// Converted receives a Connect value. Using one again saves allocating for the value's bytes.
type Converted struct {
	Value
	buffer  []byte
	digests *digests
}

// Apply sets out to the Connect value of a slot that is not null.
// An error means that the schema cannot hold the value: see StandIn.
func (c *Conversion) Apply(slot *Value, out *Converted) error {
	switch c.rule {
	case toBoolean:
		out.setBits(KindInt, min(slot.Bits, 1))
	case toBits:
		out.setBytes(KindBytes, binary.LittleEndian.AppendUint64(out.buffer, slot.Bits)[:c.width])
	case unsignedToSigned:
		if slot.Bits > math.MaxInt64 {
			return errBeyondInt64
		}
		out.setBits(KindInt, slot.Bits)
	case unsignedToWrapped, durationToMicros:
		out.setBits(KindInt, slot.Bits)
	case unsignedToDecimal:
		if out.setBits(KindDecimal, slot.Bits); slot.Bits > math.MaxInt64 {
			out.setBytes(KindBigDecimal, binary.BigEndian.AppendUint64(append(out.buffer, 0), slot.Bits))
		}
	case positiveToOne:
		out.Value = BoolValue(slot.Bits != 0 && (slot.Kind == KindUint || int64(slot.Bits) > 0))
	case realToDouble:
		out.setBits(KindFloat64, math.Float64bits(c.asDouble(slot, out)))
	case realToFloat:
		out.setBits(KindFloat32, uint64(math.Float32bits(float32(c.asDouble(slot, out)))))
	case decimalToText:
		out.setBytes(KindText, AppendDecimal(out.buffer, slot, c.scale))
	case bytesToBase64:
		out.setBytes(KindText, base64.StdEncoding.AppendEncode(out.buffer, slot.Bytes))
	case bytesToBase64URL:
		out.setBytes(KindText, base64.URLEncoding.AppendEncode(out.buffer, slot.Bytes))
	case bytesToHex:
		out.setBytes(KindText, hex.AppendEncode(out.buffer, slot.Bytes))
	case civilToDays, civilToMillis, civilToMicros, civilToNanos, civilToDateText, civilToText:
		return c.fromCivil(Civil(slot.Bits), out)
	case durationToNanos:
		out.setInt(int64(slot.Bits) * 1000)
	case durationToMillis, durationToText:
		return c.fromTimeOfDay(int64(slot.Bits), out)
	case instantToText:
		c.fromInstant(slot.Bits, out)
	case checkPoint, checkGeometry, pointToX, pointToY, spatialToWKB, spatialToSRID:
		return c.fromSpatial(slot.Bytes, out)
	case toAsterisks:
		out.Value = *c.forNull
	case toHash:
		c.hash(slot.Bytes, out)
	case toPrefix:
		return c.prefix(slot, out)
	case checkVector:
		if out.Value = *slot; len(slot.Bytes)%4 != 0 {
			return errNoVector
		}
	case asIs:
		out.Value = *slot
	}
	return nil
}

// asDouble may overwrite work.
func (c *Conversion) asDouble(slot *Value, work *Converted) float64 {
	switch slot.Kind {
	case KindFloat32:
		return float64(math.Float32frombits(uint32(slot.Bits)))
	case KindFloat64:
		return math.Float64frombits(slot.Bits)
	default:
		return decimalAsDouble(slot, c.scale, work)
	}
}

// Null returns the Connect value of a null slot, which is null unless a mask or a converter replaces it. c may be nil.
func (c *Conversion) Null() Value {
	if c == nil || c.forNull == nil {
		return Value{}
	}
	return *c.forNull
}

// StandIn returns what to publish in place of a value for which Apply returned cause.
// It reports false if the connector must stop instead: because the failure mode says so,
// or because the column is required and Debezium has no stand-in for it either.
func (c *Conversion) StandIn(cause error) (Value, bool) {
	switch {
	case c.rule == toPrefix:
		value, ok := c.first.StandIn(cause)
		c.cut(&value)
		return value, ok
	case !c.lenient:
		return Value{}, false
	case c.schema.Optional || errors.Is(cause, errNoSuchDay):
		return c.zeroDate(), true
	default:
		return c.schema.Default, c.schema.Default.Kind != KindNull && !errors.Is(cause, errBeyondInt64)
	}
}

func (out *Converted) setInt(n int64) { out.setBits(KindInt, uint64(n)) }

func (out *Converted) setBits(kind Kind, bits uint64) { out.Kind, out.Bits = kind, bits }

// setBytes takes bytes that were appended to out.buffer, and keeps their array for the next value.
func (out *Converted) setBytes(kind Kind, bytes []byte) {
	out.Kind, out.Bytes, out.buffer = kind, bytes, bytes[:0]
}
