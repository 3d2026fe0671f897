package schemas

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"unsafe"
)

// AppendDecimal appends a decimal in plain notation, with scale digits after the point.
func AppendDecimal(dst []byte, decimal *Value, scale int) []byte {
	var buf [digitsCapacity]byte
	digits, negative := decimalDigits(buf[:0], decimal)
	if negative {
		dst = append(dst, '-')
	}
	return appendPointed(dst, digits, scale)
}

// AppendJavaDecimal appends a decimal as Java's BigDecimal prints itself:
// in plain notation down to 0.000001, and below that with an exponent (1.0E-7, 0E-8).
func AppendJavaDecimal(dst []byte, decimal *Value, scale int) []byte {
	var buf [digitsCapacity]byte
	digits, negative := decimalDigits(buf[:0], decimal)
	if negative {
		dst = append(dst, '-')
	}
	exponent := len(digits) - 1 - scale
	if exponent >= -6 {
		return appendPointed(dst, digits, scale)
	}
	return strconv.AppendInt(append(appendPointed(dst, digits, len(digits)-1), 'E'), int64(exponent), 10)
}

// AppendUnscaled appends a decimal's unscaled value in shortest big-endian two's complement.
func AppendUnscaled(dst []byte, decimal *Value) []byte {
	if decimal.Kind == KindBigDecimal {
		return append(dst, decimal.Bytes...)
	}
	n := int64(decimal.Bits)
	size := bits.Len64(uint64(n^n>>63))/8 + 1
	return binary.BigEndian.AppendUint64(dst, decimal.Bits<<(64-8*size))[:len(dst)+size]
}

// digitsCapacity keeps the 65 digits of the longest DECIMAL on the stack.
const digitsCapacity = 80

func appendPointed(dst, digits []byte, scale int) []byte {
	whole := len(digits) - scale
	switch {
	case scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	dst = append(dst, "0."...)
	for range -whole {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// decimalDigits returns the digits of the unscaled value, in the empty slice buf, and its sign.
func decimalDigits(buf []byte, decimal *Value) (digits []byte, negative bool) {
	if decimal.Kind == KindDecimal {
		if int64(decimal.Bits) < 0 {
			return strconv.AppendUint(buf, -decimal.Bits, 10), true
		}
		return strconv.AppendUint(buf, decimal.Bits, 10), false
	}
	var stack [4]uint64
	words, negative := magnitudeWords(stack[:0], decimal.Bytes)
	for len(words) > 0 {
		var rest uint64
		for i := len(words) - 1; i >= 0; i-- {
			words[i], rest = bits.Div64(rest, words[i], 1e18)
		}
		for range 18 {
			buf = append(buf, '0'+byte(rest%10))
			rest /= 10
		}
		for len(words) > 0 && words[len(words)-1] == 0 {
			words = words[:len(words)-1]
		}
	}
	if buf = bytes.TrimRight(buf, "0"); len(buf) == 0 {
		return append(buf, '0'), false
	}
	slices.Reverse(buf)
	return buf, negative
}

// magnitudeWords appends the absolute value of a two's complement number to words, lowest word first.
func magnitudeWords(words []uint64, number []byte) (magnitude []uint64, negative bool) {
	negative = len(number) > 0 && number[0] >= 0x80
	var flip byte
	var carry uint64
	if negative {
		flip, carry = 0xff, 1
	}
	for end := len(number); end > 0; end -= 8 {
		var word uint64
		for _, b := range number[max(end-8, 0):end] {
			word = word<<8 | uint64(b^flip)
		}
		word, carry = bits.Add64(word, 0, carry)
		words = append(words, word)
	}
	return words, negative
}

// decimalAsDouble returns the double nearest to a decimal. It may overwrite work.
func decimalAsDouble(decimal *Value, scale int, work *Converted) float64 {
	// A double holds both operands exactly, so their quotient is rounded only once.
	if n := int64(decimal.Bits); decimal.Kind == KindDecimal && -1<<53 < n && n < 1<<53 && scale <= 22 {
		return float64(n) / math.Pow10(scale)
	}
	work.setBytes(KindText, AppendDecimal(work.buffer, decimal, scale))
	// The text is well formed and far inside a double's range. Copying it would allocate.
	nearest, _ := strconv.ParseFloat(unsafe.String(&work.Bytes[0], len(work.Bytes)), 64)
	return nearest
}
