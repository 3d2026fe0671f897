package schemas

import (
	"bytes"
	"math"
	"strconv"
)

// AppendJavaFloat appends v as Java 19 and later print a double, or a float when bits is 32:
// the shortest digits that read back as v, always with a fraction, and with an exponent
// (1.0E7, 4.9E-324) outside 0.001 to 10^7. It may overwrite dst's spare capacity.
func AppendJavaFloat(dst []byte, v float64, bits int) []byte {
	if bits == 64 {
		if short, ok := appendShortDouble(dst, v); ok {
			return short
		}
	}
	size := math.Abs(v)
	switch {
	case size >= 1e-3 && size < 1e7 || size == 0:
		if whole := int64(v); float64(whole) == v && whole != 0 {
			return append(strconv.AppendInt(dst, whole, 10), ".0"...)
		}
		dst = strconv.AppendFloat(dst, v, 'f', -1, bits)
		if size == 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	}
	if v < 0 {
		dst = append(dst, '-')
	}
	if math.IsInf(v, 0) {
		return append(dst, "Infinity"...)
	}
	return appendJavaScientific(dst, size, bits)
}

func appendJavaScientific(dst []byte, v float64, bits int) []byte {
	var buf [32]byte
	text := strconv.AppendFloat(buf[:0], v, 'e', -1, bits)
	if text[1] != '.' {
		// Java prints two digits anyway, so it takes the nearest two: 4.9E-324, not 5.0E-324.
		text = strconv.AppendFloat(buf[:0], v, 'e', 1, bits)
	}
	e := bytes.IndexByte(text, 'e')
	dst = append(append(dst, text[:e]...), 'E')
	if text[e+1] == '-' {
		dst = append(dst, '-')
	}
	exponent := text[e+2:]
	if exponent[0] == '0' {
		exponent = exponent[1:]
	}
	return append(dst, exponent...)
}
