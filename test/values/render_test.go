package values_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

// exactly is the expression that selects a column without loss.
func exactly(c schemas.Column) string {
	switch c.Type {
	case schemas.Bit, schemas.Year:
		return "CAST(" + c.Name + " AS UNSIGNED)"
	case schemas.Float, schemas.Double:
		return "CAST(" + c.Name + " AS DOUBLE)"
	default:
		if c.Hidden {
			return "NULL"
		}
		return c.Name
	}
}

func renderRow(t *schemas.Table, slots []schemas.Value) []string {
	row := make([]string, len(slots))
	for i, v := range slots {
		row[i] = render(t.Columns[i], v)
		if want := kindOf(t.Columns[i]); v.Kind != want && v.Kind != schemas.KindNull {
			row[i] = fmt.Sprintf("kind %d in place of %d", v.Kind, want)
		}
	}
	return row
}

func kindOf(c schemas.Column) schemas.Kind {
	switch {
	case c.Type == schemas.Decimal && c.Length > 18:
		return schemas.KindBigDecimal
	case c.Unsigned:
		return schemas.KindUint
	case c.Charset != "":
		return schemas.KindText
	case strings.HasSuffix(string(c.Type), "int") && c.Type != schemas.Point:
		return schemas.KindInt
	}
	return map[schemas.Type]schemas.Kind{
		schemas.Bit: schemas.KindUint, schemas.Year: schemas.KindInt, schemas.Decimal: schemas.KindDecimal,
		schemas.Float: schemas.KindFloat32, schemas.Double: schemas.KindFloat64, schemas.JSON: schemas.KindText,
		schemas.Date: schemas.KindCivil, schemas.DateTime: schemas.KindCivil, schemas.Time: schemas.KindDuration,
		schemas.Timestamp: schemas.KindInstant, schemas.Binary: schemas.KindBytes, schemas.VarBinary: schemas.KindBytes,
		schemas.Blob: schemas.KindBytes, schemas.Point: schemas.KindBytes, schemas.Geometry: schemas.KindBytes,
		schemas.Vector: schemas.KindBytes, schemas.UUID: schemas.KindText, schemas.Inet4: schemas.KindText, schemas.Inet6: schemas.KindText,
	}[c.Type]
}

// render spells a value as the server does.
func render(c schemas.Column, v schemas.Value) string {
	switch v.Kind {
	case schemas.KindNull:
		return stack.Null
	case schemas.KindInt:
		return fmt.Sprint(int64(v.Bits))
	case schemas.KindUint:
		return fmt.Sprint(v.Bits)
	case schemas.KindFloat32:
		return fmt.Sprint(float64(math.Float32frombits(uint32(v.Bits))))
	case schemas.KindFloat64:
		return fmt.Sprint(math.Float64frombits(v.Bits))
	case schemas.KindDecimal:
		return renderDecimal(big.NewInt(int64(v.Bits)), c.Scale)
	case schemas.KindBigDecimal:
		return renderBigDecimal(v.Bytes, c.Scale)
	case schemas.KindCivil:
		return renderCivil(schemas.Civil(v.Bits), c)
	case schemas.KindDuration:
		return renderDuration(int64(v.Bits), c.Scale)
	case schemas.KindInstant:
		if v.Bits == 0 {
			return renderCivil(0, c)
		}
		return time.UnixMicro(int64(v.Bits)).UTC().Format(time.DateTime) + fraction(int(v.Bits%1e6), c.Scale)
	default:
		return string(v.Bytes)
	}
}

func renderDecimal(unscaled *big.Int, scale int) string {
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(unscaled, divisor).FloatString(scale)
}

func renderBigDecimal(b []byte, scale int) string {
	n := new(big.Int).SetBytes(b)
	magnitudeBits := n.BitLen()
	if b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		magnitudeBits = new(big.Int).Not(n).BitLen()
	}
	if len(b) != magnitudeBits/8+1 {
		return fmt.Sprintf("%x, which is not the shortest form", b)
	}
	return renderDecimal(n, scale)
}

func renderCivil(civil schemas.Civil, c schemas.Column) string {
	year, month, day := civil.Date()
	text := fmt.Sprintf("%04d-%02d-%02d", year, month, day)
	if c.Type == schemas.Date && civil == schemas.NewCivil(year, month, day, 0, 0, 0, 0) {
		return text
	}
	hour, minute, second, micros := civil.Clock()
	return text + fmt.Sprintf(" %02d:%02d:%02d", hour, minute, second) + fraction(micros, c.Scale)
}

func renderDuration(micros int64, scale int) string {
	if micros < 0 {
		return "-" + renderDuration(-micros, scale)
	}
	seconds := micros / 1e6
	return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60) + fraction(int(micros%1e6), scale)
}

// fraction has scale digits, or more if the value wrongly does.
func fraction(micros, scale int) string {
	digits := fmt.Sprintf("%06d", micros)
	return strings.TrimSuffix("."+digits[:scale]+strings.TrimRight(digits[scale:], "0"), ".")
}

func agree(c schemas.Column, decoded, selected string) bool {
	switch {
	case decoded == selected:
		return true
	case c.Type == schemas.Float || c.Type == schemas.Double:
		// MariaDB stores a negative zero, but prints it with no sign.
		return sameDouble(decoded, selected) || decoded == "-0" && selected == "0"
	default:
		return c.Type == schemas.JSON && json.Valid([]byte(decoded)) && sameJSON(decoded, selected)
	}
}

func sameDouble(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Float64bits(x) == math.Float64bits(y)
}

// sameJSON compares token by token, so the order of keys counts.
func sameJSON(decoded, selected string) bool {
	ours, theirs := json.NewDecoder(strings.NewReader(decoded)), json.NewDecoder(strings.NewReader(selected))
	ours.UseNumber()
	theirs.UseNumber()
	for {
		a, errA := ours.Token()
		b, errB := theirs.Token()
		if errA != nil || errB != nil {
			return errors.Is(errA, io.EOF) && errors.Is(errB, io.EOF)
		}
		if !sameToken(a, b) {
			return false
		}
	}
}

var (
	opaquePrefix = regexp.MustCompile(`^base64:type\d+:`)
	clockSuffix  = regexp.MustCompile(`:\d\d\.\d{6}$`)
)

// sameToken allows for the ways in which Debezium's spelling departs from the server's.
func sameToken(decoded, selected json.Token) bool {
	switch s := selected.(type) {
	case string:
		if prefix := opaquePrefix.FindString(s); prefix != "" {
			return decoded == strings.ReplaceAll(s[len(prefix):], "\n", "")
		}
		if clockSuffix.MatchString(s) {
			return decoded == strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
		}
	case json.Number:
		if d, ok := decoded.(json.Number); ok && d != s {
			return isRespelledDouble(string(d), string(s))
		}
	}
	return decoded == selected
}

// isRespelledDouble reports whether decoded is the exact value of the double that selected names.
func isRespelledDouble(decoded, selected string) bool {
	double, err := strconv.ParseFloat(selected, 64)
	exact, ok := new(big.Rat).SetString(decoded)
	return ok && err == nil && strings.ContainsAny(selected, ".e") && exact.Cmp(new(big.Rat).SetFloat64(double)) == 0
}
