package rowimage

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

var jsonLiterals = [...]string{"null", "true", "false"}

// scalar prints a literal or number from the first bytes of w.
func (p *jsonPrinter) scalar(typ byte, w uint64) bool {
	size := jsonScalarSizes[typ]
	switch typ {
	case jsonLiteral:
		if w &= 0xFF; w >= uint64(len(jsonLiterals)) {
			return false
		}
		p.text = append(p.text, jsonLiterals[w]...)
	case jsonInt16, jsonInt32, jsonInt64:
		p.text = schemas.AppendInt(p.text, signed(w, size))
	case jsonDouble:
		if w&doubleExponent == doubleExponent {
			return false
		}
		p.text = appendJSONDouble(p.text, math.Float64frombits(w))
	default:
		p.text = strconv.AppendUint(p.text, littleEndian(w, size), 10)
	}
	return true
}

// appendJSONDouble prints v as Java does, unless that takes an exponent: then Debezium writes out
// the exact value, so that 1e23 is 99999999999999991611392.
func appendJSONDouble(dst []byte, v float64) []byte {
	java := schemas.AppendJavaFloat(dst, v, 64)
	if bytes.IndexByte(java[len(dst):], 'E') < 0 {
		return java
	}
	// A fraction has as many decimal places as binary ones.
	const mantissaBits = 53
	fraction, exponent := math.Frexp(math.Abs(v))
	places := mantissaBits - exponent - bits.TrailingZeros64(uint64(fraction*(1<<mantissaBits)))
	return strconv.AppendFloat(java[:len(dst)], v, 'f', max(places, 0), 64)
}

func appendJSONString(dst, text []byte) []byte {
	// Most keys and many values are shorter than a word, and a document has more bytes after them.
	if n := len(text); n < 8 && cap(text) >= 8 {
		inside := uint64(1)<<(8*n&63) - 1
		if w := binary.LittleEndian.Uint64(text[:8]); (escapeMarks(w)|w)&highBits&inside == 0 {
			return append(binary.LittleEndian.AppendUint64(append(dst, '"'), w)[:len(dst)+1+n], '"')
		}
	}
	dst = append(dst, '"')
	for {
		plain, ascii := plainPrefix(text)
		if ascii || utf8.Valid(text[:plain]) {
			dst = append(dst, text[:plain]...)
		} else {
			dst = appendValidUTF8(dst, text[:plain])
		}
		if plain == len(text) {
			return append(dst, '"')
		}
		dst, text = appendJSONEscape(dst, text[plain]), text[plain+1:]
	}
}

// plainPrefix counts the bytes before the first that needs an escape, and tells if they are surely ASCII.
func plainPrefix(text []byte) (n int, ascii bool) {
	var all uint64
	for ; n+8 <= len(text); n += 8 {
		w := binary.LittleEndian.Uint64(text[n:])
		all |= w
		if found := escapeMarks(w); found != 0 {
			return n + bits.TrailingZeros64(found)/8, all&highBits == 0
		}
	}
	for ; n < len(text) && text[n] >= ' ' && text[n] != '"' && text[n] != '\\'; n++ {
		all |= uint64(text[n])
	}
	return n, all&highBits == 0
}

var shortEscapes = [...]byte{'\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '"': '"', '\\': '\\'}

func appendJSONEscape(dst []byte, b byte) []byte {
	if short := shortEscapes[b]; short != 0 {
		return append(dst, '\\', short)
	}
	return append(dst, '\\', 'u', '0', '0', '0'+b>>4, "0123456789ABCDEF"[b&15])
}

// opaque prints a value of an SQL type that JSON lacks.
func (p *jsonPrinter) opaque(typ storedType, stored []byte) bool {
	if typ == typeDecimal {
		return p.decimal(stored)
	}
	ok := len(stored) == 8 // as all temporal values are
	p.text = append(p.text, '"')
	switch typ {
	case typeOldTime:
		ok = ok && p.time(int64(word(stored)))
	case typeDate, typeOldDateTime, typeOldTimestamp:
		ok = ok && p.civil(schemas.Civil(word(stored)), typ != typeDate)
	default:
		p.text, ok = base64.StdEncoding.AppendEncode(p.text, stored), true
	}
	p.text = append(p.text, '"')
	return ok
}

// decimal prints a DECIMAL that is preceded by its precision and scale.
func (p *jsonPrinter) decimal(stored []byte) bool {
	if len(stored) < 2 {
		return false
	}
	scale := int(stored[1])
	layout, ok := newDecimalLayout(int(stored[0]), scale)
	if !ok || len(stored)-2 < int(layout.size) {
		return false
	}
	p.text, ok = layout.appendText(p.text, stored[2:], scale)
	return ok
}

func (p *jsonPrinter) civil(c schemas.Civil, withClock bool) bool {
	year, month, day := c.Date()
	p.text = append(appendDigits(p.text, uint64(year), 4), '-')
	p.text = append(appendDigits(p.text, uint64(month), 2), '-')
	p.text = appendDigits(p.text, uint64(day), 2)
	if withClock {
		hour, minute, second, micros := c.Clock()
		p.text = appendClock(append(p.text, ' '), uint64(hour), uint64(minute), uint64(second), uint64(micros))
	}
	return possibleCivil(c)
}

func (p *jsonPrinter) time(packed int64) bool {
	if packed < 0 {
		p.text, packed = append(p.text, '-'), -packed
	}
	whole, micros := splitFraction(uint64(packed), microsBits/8)
	hours, minutes, seconds, ok := splitTime(whole)
	p.text = appendClock(p.text, hours, minutes, seconds, micros)
	return ok && micros < microsPerSecond
}

// appendClock prints a time without the zeros at the end of its fraction.
func appendClock(dst []byte, hours, minutes, seconds, micros uint64) []byte {
	if hours >= 100 {
		dst = appendDigits(dst, hours/100, 1)
	}
	dst = append(appendDigits(dst, hours, 2), ':')
	dst = append(appendDigits(dst, minutes, 2), ':')
	dst = appendDigits(dst, seconds, 2)
	if micros == 0 {
		return dst
	}
	return bytes.TrimRight(appendDigits(append(dst, '.'), micros, maxFractionDigits), "0")
}

// escapeMarks sets the high bit of the first byte that needs an escape, and perhaps of later ones.
// A subtraction borrows from the high bit of a byte that is below a space, or that XOR made 0.
func escapeMarks(w uint64) uint64 {
	const ones = highBits >> 7
	return ((w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) &^ w & highBits
}
