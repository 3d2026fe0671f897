package envelope

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

// A style writes the Connect values of one schema.
type style struct {
	form  form
	scale uint8 // of asDecimalNumber
}

type form uint8

const (
	asInteger form = iota
	asString
	asBoolean
	asFloat32
	asFloat64
	asBytes
	asDecimalBytes
	asDecimalNumber
	asHeaderString
	asHeaderDays
	asHeaderMillis
)

const millisPerDay = 86_400_000

// append appends a Connect value that is not null.
func (s style) append(dst []byte, v *schemas.Value) []byte {
	switch s.form {
	case asString:
		return appendString(dst, v.Bytes)
	case asBoolean:
		return strconv.AppendBool(dst, v.Bits != 0)
	case asFloat32:
		return schemas.AppendJavaFloat(dst, float64(math.Float32frombits(uint32(v.Bits))), 32)
	case asFloat64:
		return appendDouble(dst, math.Float64frombits(v.Bits))
	case asBytes:
		return appendBase64(dst, v.Bytes)
	case asDecimalBytes:
		var buf [32]byte
		return appendBase64(dst, schemas.AppendUnscaled(buf[:0], v))
	case asDecimalNumber:
		return schemas.AppendJavaDecimal(dst, v, int(s.scale))
	case asHeaderString:
		return appendHeaderString(dst, v.Bytes)
	case asHeaderDays:
		return appendHeaderTime(dst, int64(v.Bits)*millisPerDay)
	case asHeaderMillis:
		return appendHeaderTime(dst, int64(v.Bits))
	default:
		return appendInt(dst, int64(v.Bits))
	}
}

func appendBase64(dst, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"')
}

// eachByte, times a byte, is a word of eight of them.
const eachByte = 0x0101010101010101

// appendString quotes UTF-8 as JsonConverter does. It escapes only quotes,
// backslashes, control characters and the characters of four bytes.
func appendString(dst, s []byte) []byte {
	dst = append(dst, '"')
	for {
		n := plainPrefix(s)
		dst = append(dst, s[:n]...)
		if n == len(s) {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRune(s[n:])
		dst, s = appendEscape(dst, r), s[n+size:]
	}
}

// plainPrefix counts the bytes before the first that needs an escape.
func plainPrefix(s []byte) int {
	if len(s) < 8 {
		for i, b := range s {
			if b < ' ' || b == '"' || b == '\\' || b >= 0xf0 {
				return i
			}
		}
		return len(s)
	}
	// The last word overlaps the one before it.
	for i, last := 0, len(s)-8; ; i = min(i+8, last) {
		if marks := escapeMarks(binary.LittleEndian.Uint64(s[i:])); marks != 0 {
			return i + bits.TrailingZeros64(marks)/8
		}
		if i == last {
			return len(s)
		}
	}
}

// escapeMarks sets the top bit of the lowest byte that needs an escape, and perhaps of higher ones.
// Subtracting n from an ASCII byte sets that bit only if the byte is below n.
func escapeMarks(word uint64) uint64 {
	control := word - ' '*eachByte
	quote := (word ^ '"'*eachByte) - eachByte
	backslash := (word ^ '\\'*eachByte) - eachByte
	pairs := word & (word << 1)
	fourByteLead := pairs & (pairs << 2)
	return ((control|quote|backslash)&^word | fourByteLead) & (0x80 * eachByte)
}

var shortEscapes = [...]byte{'\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '"': '"', '\\': '\\'}

func appendEscape(dst []byte, r rune) []byte {
	switch {
	case int(r) < len(shortEscapes) && shortEscapes[r] != 0:
		return append(dst, '\\', shortEscapes[r])
	case r > 0xffff:
		high, low := utf16.EncodeRune(r)
		return appendCodeUnit(appendCodeUnit(dst, high), low)
	default:
		return appendCodeUnit(dst, r)
	}
}

func appendCodeUnit(dst []byte, unit rune) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, '\\', 'u', digits[unit>>12&15], digits[unit>>8&15], digits[unit>>4&15], digits[unit&15])
}

// appendHeaderString quotes as SimpleHeaderConverter does, which leaves control characters raw.
func appendHeaderString(dst, s []byte) []byte {
	dst = append(dst, '"')
	for _, b := range s {
		if b == '"' || b == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, b)
	}
	return append(dst, '"')
}

// appendHeaderTime writes one of Connect's own time types as SimpleHeaderConverter does:
// unquoted, and in a layout that it picks from the value, not from the schema.
func appendHeaderTime(dst []byte, millis int64) []byte {
	layout := "2006-01-02T15:04:05.000Z"
	if millis < millisPerDay {
		layout = "15:04:05.000Z"
	} else if millis%millisPerDay == 0 {
		layout = time.DateOnly
	}
	return time.UnixMilli(millis).UTC().AppendFormat(dst, layout)
}
