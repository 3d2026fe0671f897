package envelope

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/binwire/binwire/schemas"
)

// ErrNotAChange is Parse's error for a tombstone, and for a record that is sound but holds no change of a row:
// a heartbeat, a schema change, a transaction's marker, or a row that a transform has unwrapped.
var ErrNotAChange = errors.New("the record is not a change event")

// maxDepth is far beyond any event's, even with an outbox's payload in it.
const maxDepth = 200

// Parse reads the value of a record that binwire or Debezium wrote as JSON.
//
// If the value has its schema, fields come in the types that [Field] lists, as far as the connector's handling modes
// have kept them. Without one nothing tells a date from a number, or bytes from text: an integer is then an
// int64, any other number a [Decimal], and whatever is quoted a string.
func Parse(value []byte) (*Event, error) {
	parsed, err := ParseValue(value)
	if err != nil {
		return nil, err
	}
	fields, _ := parsed.(Row)
	source, hasSource := fields.Get("source").(Row)
	op, _ := fields.Get("op").(string)
	if !hasSource || len(op) != 1 || !strings.Contains("rcudt", op) {
		return nil, ErrNotAChange
	}
	e := &Event{
		Op: Op(op[0]), Database: get[string](source, "db"), Table: get[string](source, "table"),
		Before: get[Row](fields, "before"), After: get[Row](fields, "after"),
		File: get[string](source, "file"), Pos: uint64(get[int64](source, "pos")), GTID: get[string](source, "gtid"),
	}
	e.Time = time.UnixMicro(cmp.Or(get[int64](source, "ts_us"), 1000*get[int64](source, "ts_ms"))).UTC()
	return e, nil
}

func get[T any](r Row, name string) T {
	value, _ := r.Get(name).(T)
	return value
}

// ParseValue reads any key or value that was written as JSON, in the types that [Parse] gives. A key, and a row that
// was unwrapped, is a [Row]. A tombstone is nil.
func ParseValue(text []byte) (any, error) {
	if len(text) == 0 {
		return nil, nil
	}
	if text[0] == 0 {
		return nil, errors.New("the record starts with a zero, as Avro does; read it with its schema from the registry")
	}
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	value, err := readJSON(tokens, 0)
	if err == nil && len(bytes.TrimSpace(text[tokens.InputOffset():])) > 0 {
		err = errors.New("text follows its end")
	}
	if err != nil {
		return nil, fmt.Errorf("the record is not JSON: %w", err)
	}
	field := Field{Value: value}
	var schema Row
	if r, _ := value.(Row); len(r) == 2 && r[0].Name == "schema" && r[1].Name == "payload" {
		schema, field.Value = get[Row](r, "schema"), r[1].Value
	}
	if err := field.interpret(schema); err != nil {
		return nil, fmt.Errorf("the record does not fit its schema: %w", err)
	}
	return field.Value, nil
}

// readJSON keeps the order of an object's members, and the digits of numbers.
func readJSON(tokens *json.Decoder, depth int) (any, error) {
	token, err := tokens.Token()
	opening, composite := token.(json.Delim)
	if !composite {
		return token, err
	}
	if depth == maxDepth {
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	row, items := Row{}, []any{}
	for tokens.More() {
		var name json.Token
		if opening == '{' {
			if name, err = tokens.Token(); err != nil {
				return nil, err
			}
		}
		value, err := readJSON(tokens, depth+1)
		if err != nil {
			return nil, err
		}
		if name, named := name.(string); named {
			row = append(row, Field{Name: name, Value: value})
		} else {
			items = append(items, value)
		}
	}
	if _, err = tokens.Token(); opening == '{' {
		return row, err
	}
	return items, err
}

// interpret turns what readJSON gave into the type of its schema, which may be nil.
func (f *Field) interpret(schema Row) (err error) {
	switch v := f.Value.(type) {
	case Row:
		fields := get[[]any](schema, "fields")
		for i := range v {
			part := get[Row](schema, "values")
			if i < len(fields) {
				part, _ = fields[i].(Row)
			}
			if err := v[i].interpret(part); err != nil {
				return fmt.Errorf("%s: %w", v[i].Name, err)
			}
		}
	case []any:
		return f.interpretItems(v, schema)
	case json.Number:
		return f.interpretNumber(string(v), schema)
	case string:
		return f.interpretText(v, schema)
	}
	return nil
}

func (f *Field) interpretItems(items []any, schema Row) error {
	vector := make([]float32, 0, len(items))
	for i := range items {
		item := Field{Value: items[i]}
		if err := item.interpret(get[Row](schema, "items")); err != nil {
			return err
		}
		items[i] = item.Value
		if number, ok := item.Value.(float32); ok {
			vector = append(vector, number)
		}
	}
	if get[string](schema, "name") == schemas.LogicalFloatVector && len(vector) == len(items) {
		f.Value = vector
	}
	return nil
}

func (f *Field) interpretNumber(digits string, schema Row) error {
	if isFloat, err := f.interpretFloat(digits, schema); isFloat {
		return err
	}
	name := get[string](schema, "name")
	n, err := strconv.ParseInt(digits, 10, 64)
	counted := schemas.TimeCountOf(name)
	switch f.Type = counted.Column; {
	case name == schemas.LogicalDecimal || schema == nil && err != nil:
		f.Value, err = Decimal(digits), nil
	case counted.Unit == 0:
		f.Value = n
	case counted.Column == schemas.Time:
		f.Value = time.Duration(n) * counted.Unit
	case counted.Column == schemas.Date:
		f.Value = time.Unix(n*int64(counted.Unit/time.Second), 0).UTC()
	default:
		perSecond := counted.PerSecond()
		f.Value = time.Unix(n/perSecond, n%perSecond*int64(counted.Unit)).UTC()
	}
	return err
}

// interpretFloat also takes the words in which what is no number is written.
func (f *Field) interpretFloat(text string, schema Row) (isFloat bool, err error) {
	switch schemas.ConnectType(get[string](schema, "type")) {
	case schemas.ConnectFloat32:
		number, err := strconv.ParseFloat(text, 32)
		f.Value = float32(number)
		return true, err
	case schemas.ConnectFloat64:
		f.Value, err = strconv.ParseFloat(text, 64)
		return true, err
	}
	return false, nil
}

func (f *Field) interpretText(text string, schema Row) (err error) {
	if isFloat, err := f.interpretFloat(text, schema); isFloat {
		return err
	}
	name := get[string](schema, "name")
	if name == schemas.DebeziumZonedTimestamp {
		at, err := time.Parse(time.RFC3339Nano, text)
		f.Type, f.Value = schemas.Timestamp, at.UTC()
		return err
	}
	if get[string](schema, "type") != string(schemas.ConnectBytes) {
		return nil
	}
	data, err := base64.StdEncoding.DecodeString(text)
	switch f.Value = data; {
	case err != nil:
	case name == "io.debezium.data.Bits" && len(data) <= 8:
		f.Value = binary.LittleEndian.Uint64(slices.Concat(data, make([]byte, 8)))
	case name == schemas.LogicalDecimal:
		f.Value, err = decimalOf(data, get[string](get[Row](schema, "parameters"), "scale"))
	}
	return err
}

func decimalOf(unscaled []byte, scaleText string) (Decimal, error) {
	const mostDigits = 1000 // MySQL's is 65
	scale, err := strconv.Atoi(scaleText)
	if err != nil || scale < 0 || scale > mostDigits || len(unscaled) > mostDigits {
		return "", errors.New("it is no decimal that MySQL could hold")
	}
	n := new(big.Int).SetBytes(unscaled)
	if len(unscaled) > 0 && unscaled[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
	}
	return Decimal(new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)), nil
}
