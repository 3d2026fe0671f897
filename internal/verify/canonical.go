package verify

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/schemas"
)

// reading is the way in which a column's content is made ready to be compared.
type reading uint8

const (
	asWritten reading = iota
	// asDocument and asInstant even out the two forms in which Debezium writes JSON and a TIMESTAMP, in a snapshot and in the stream.
	asDocument
	asInstant
	// These find the same value in different types. They are slow, and only for a column whose type has changed.
	asNumber
	asReal
	asMoment
)

// isPlain reports whether a field is its column's value, as the handling modes give it.
func isPlain(leaf *envelope.Leaf) bool { return leaf.Column != nil && !leaf.Computed && !leaf.Withheld }

// usualReading is for a column that has kept its type.
func usualReading(leaf *envelope.Leaf) reading {
	switch {
	case !isPlain(leaf):
	case leaf.Column.Type == schemas.JSON:
		return asDocument
	case leaf.Column.Type == schemas.Timestamp:
		return asInstant
	}
	return asWritten
}

// widestReading is that under which a field can be compared with those of the most other types.
func widestReading(leaf *envelope.Leaf) reading {
	switch s := leaf.Schema; {
	case !isPlain(leaf):
	case schemas.TimeCountOf(s.Name).IsMoment():
		return asMoment
	case leaf.Column.Type == schemas.Decimal, s.Name == schemas.LogicalDecimal, s.Type == schemas.ConnectBoolean, signatureOfLeaf(leaf) == signatureOf("int", "", ""):
		return asNumber
	case s.Type == schemas.ConnectFloat32, s.Type == schemas.ConnectFloat64:
		return asReal
	}
	return usualReading(leaf)
}

func signatureOfLeaf(leaf *envelope.Leaf) string {
	return signatureOf(string(leaf.Schema.Type), leaf.Schema.Name, leaf.Schema.Parameter("scale"))
}

// classOf is the same for two versions of a column if ALTER TABLE leaves the published form of its values as it is.
func classOf(leaf *envelope.Leaf) string {
	class, c := signatureOfLeaf(leaf), leaf.Column
	switch {
	case c == nil:
		return class
	case !isPlain(leaf):
		return fmt.Sprint(class, c.Type, c.Length, c.Scale, c.Unsigned)
	}
	switch c.Type {
	case schemas.Char, schemas.VarChar, schemas.Text, schemas.Enum, schemas.Set:
		return class + " text"
	case schemas.Binary, schemas.VarBinary, schemas.Blob:
		return class + " binary"
	case schemas.Decimal:
		return fmt.Sprint(class, " decimal ", c.Scale)
	case schemas.Bit, schemas.Float:
		return fmt.Sprint(class, c.Type, c.Length)
	case schemas.TinyInt, schemas.SmallInt, schemas.MediumInt, schemas.Int, schemas.BigInt:
		return class
	default:
		return class + string(c.Type)
	}
}

// canonical gives a value's content under a reading other than asWritten. It may use scratch.
func canonical(scratch *[]byte, how reading, f form, content []byte, s *schemas.Schema) []byte {
	switch how {
	case asDocument:
		if bytes.IndexByte(content, ' ') >= 0 {
			*scratch = appendWithoutSpaces((*scratch)[:0], content, f == jsonText)
			return *scratch
		}
	case asInstant:
		if content = bytes.TrimSuffix(content, []byte("Z")); bytes.IndexByte(content, '.') >= 0 {
			return bytes.TrimSuffix(bytes.TrimRight(content, "0"), []byte("."))
		}
	default:
		if number := numberOf(how, f, content, s); number != nil {
			*scratch, _ = number.AppendText((*scratch)[:0]) // it cannot fail
			return *scratch
		}
	}
	return content
}

// appendWithoutSpaces leaves out those of a JSON document that are in none of its strings. escaped says that it is a JSON string itself.
func appendWithoutSpaces(dst, document []byte, escaped bool) []byte {
	inString, afterBackslash := false, false
	for i := 0; i < len(document); i++ {
		if escaped && document[i] == '\\' && i+1 < len(document) {
			dst = append(dst, '\\')
			i++
		}
		c := document[i]
		if c == '"' && !afterBackslash {
			inString = !inString
		}
		if afterBackslash = c == '\\' && !afterBackslash; c != ' ' || inString {
			dst = append(dst, c)
		}
	}
	return dst
}

// numberOf gives nil for what is no number. A moment is counted in nanoseconds.
func numberOf(how reading, f form, content []byte, s *schemas.Schema) *big.Rat {
	const longest = 400 // DBL_MAX, spelled out
	if len(content) > longest {
		return nil
	}
	if s.Type == schemas.ConnectBytes && f != jsonLiteral {
		return decimalOf(f, content, s)
	}
	text := literalOf(f, content)
	switch {
	case text == "true":
		text = "1"
	case text == "false":
		text = "0"
	case how == asReal:
		exact, err := strconv.ParseFloat(text, map[bool]int{true: 32, false: 64}[s.Type == schemas.ConnectFloat32])
		if err != nil {
			return nil
		}
		return new(big.Rat).SetFloat64(exact)
	}
	number, _ := new(big.Rat).SetString(text)
	if number != nil && how == asMoment {
		number.Mul(number, big.NewRat(int64(schemas.TimeCountOf(s.Name).Unit), 1))
	}
	return number
}

func decimalOf(f form, unscaled []byte, s *schemas.Schema) *big.Rat {
	scale, err := strconv.Atoi(s.Parameter("scale"))
	if err == nil && f == jsonText {
		unscaled, err = base64.StdEncoding.AppendDecode(nil, unscaled)
	}
	if err != nil || len(unscaled) == 0 {
		return nil
	}
	number, _ := new(big.Rat).SetString(string(schemas.AppendDecimal(nil, &schemas.Value{Kind: schemas.KindBigDecimal, Bytes: unscaled}, scale)))
	return number
}

// literalOf spells Avro's numbers and booleans as JSON does, and leaves any other content as it is.
func literalOf(f form, content []byte) string {
	switch f {
	case avroBoolean:
		return strconv.FormatBool(content[0] != 0)
	case avroLong:
		number, _ := binary.Varint(content)
		return strconv.FormatInt(number, 10)
	case avroFloat:
		return strconv.FormatFloat(float64(math.Float32frombits(binary.LittleEndian.Uint32(content))), 'g', -1, 32)
	case avroDouble:
		return strconv.FormatFloat(math.Float64frombits(binary.LittleEndian.Uint64(content)), 'g', -1, 64)
	default:
		return string(content)
	}
}
