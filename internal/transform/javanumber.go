package transform

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unsafe"

	"github.com/binwire/binwire/schemas"
)

// integerBits is the size of an integer type, and 0 for any other.
func integerBits(t schemas.ConnectType) int {
	switch t {
	case schemas.ConnectInt8:
		return 8
	case schemas.ConnectInt16:
		return 16
	case schemas.ConnectInt32:
		return 32
	case schemas.ConnectInt64:
		return 64
	default:
		return 0
	}
}

// floatBits is the size of a floating-point type, and 0 for any other.
func floatBits(t schemas.ConnectType) int {
	switch t {
	case schemas.ConnectFloat32:
		return 32
	case schemas.ConnectFloat64:
		return 64
	default:
		return 0
	}
}

func isNumberType(t schemas.ConnectType) bool { return integerBits(t)+floatBits(t) > 0 }

// narrowed keeps the low bits of n, as a Java cast does.
func narrowed(n int64, bits int) schemas.Value {
	return schemas.IntValue(n << (64 - bits) >> (64 - bits))
}

func floatValue(f float64, bits int) schemas.Value {
	if bits == 32 {
		return schemas.Value{Kind: schemas.KindFloat32, Bits: uint64(math.Float32bits(float32(f)))}
	}
	return schemas.Value{Kind: schemas.KindFloat64, Bits: math.Float64bits(f)}
}

// floatOf returns the number in a Value of a floating-point kind, and its size.
func floatOf(v schemas.Value) (f float64, bits int) {
	if v.Kind == schemas.KindFloat32 {
		return float64(math.Float32frombits(uint32(v.Bits))), 32
	}
	return math.Float64frombits(v.Bits), 64
}

// truncated is Java's cast of a double to an int or a long: it stops at their limits, and takes NaN for 0.
func truncated(f float64, bits int) int64 {
	most := int64(math.MaxInt64) >> (64 - bits)
	switch {
	case math.IsNaN(f):
		return 0
	case f >= float64(most):
		return most
	case f <= float64(-most-1):
		return -most - 1
	default:
		return int64(f)
	}
}

// wholePart returns the low 64 bits of the number before the point of a plain decimal.
func wholePart(text []byte) (n int64) {
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	digits, _, _ = bytes.Cut(digits, []byte("."))
	for _, digit := range digits {
		n = n*10 + int64(digit-'0')
	}
	if negative {
		return -n
	}
	return n
}

// borrowed returns text as a string without a copy, for a function that does not keep it.
func borrowed(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// parseJavaFloat is Double.parseDouble, or Float.parseFloat when bits is 32.
func parseJavaFloat(text string, bits int) (_ float64, ok bool) {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	switch text {
	case "NaN", "+NaN", "-NaN":
		return math.NaN(), true
	case "Infinity", "+Infinity":
		return math.Inf(1), true
	case "-Infinity":
		return math.Inf(-1), true
	}
	if last := len(text) - 1; last >= 0 && strings.IndexByte("fFdD", text[last]) >= 0 {
		text = text[:last]
	}
	f, err := strconv.ParseFloat(text, bits)
	// Go also reads inf, nan and digits with underscores.
	return f, (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.ContainsAny(text, "nN_")
}

// A javaDecimal is a number from an option, as a BigDecimal holds it.
type javaDecimal struct {
	value *big.Rat
	scale int
}

// maxExponent keeps a number's digits few.
const maxExponent = 1000

func parseJavaDecimal(text string) (_ javaDecimal, ok bool) {
	mantissa, power, scientific := strings.Cut(strings.ToLower(text), "e")
	exponent, err := strconv.Atoi(power)
	if scientific && (err != nil || exponent < -maxExponent || exponent > maxExponent) || strings.Trim(mantissa, "+-.0123456789") != "" {
		return javaDecimal{}, false
	}
	_, fraction, _ := strings.Cut(mantissa, ".")
	value, ok := new(big.Rat).SetString(text)
	return javaDecimal{value, len(fraction) - exponent}, ok
}

// as returns the number in a floating-point type, or else its whole part in an integer or boolean.
func (d javaDecimal) as(t schemas.ConnectType) schemas.Value {
	switch t {
	case schemas.ConnectFloat32:
		f, _ := d.value.Float32()
		return floatValue(float64(f), 32)
	case schemas.ConnectFloat64:
		f, _ := d.value.Float64()
		return floatValue(f, 64)
	default:
		whole := new(big.Int).Quo(d.value.Num(), d.value.Denom())
		return narrowed(wholePart(whole.Append(nil, 10)), max(integerBits(t), 8))
	}
}

// atScale returns the Connect value of the number in a decimal with that many digits after the point.
func (d javaDecimal) atScale(scale int) (_ schemas.Value, exact bool) {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	scaled := new(big.Rat).Mul(d.value, new(big.Rat).SetInt(power))
	unscaled := scaled.Num()
	if unscaled.IsInt64() {
		return schemas.Value{Kind: schemas.KindDecimal, Bits: uint64(unscaled.Int64())}, scaled.IsInt()
	}
	negative := unscaled.Sign() < 0
	if negative {
		unscaled.Not(unscaled)
	}
	number := unscaled.FillBytes(make([]byte, unscaled.BitLen()/8+1))
	for i := 0; negative && i < len(number); i++ {
		number[i] = ^number[i]
	}
	return schemas.Value{Kind: schemas.KindBigDecimal, Bytes: number}, scaled.IsInt()
}

func decimalScale(schema *schemas.Schema) int {
	scale, _ := strconv.Atoi(schema.Parameter("scale")) // Only a decimal has one.
	return scale
}
