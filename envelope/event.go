package envelope

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/binwire/binwire/schemas"
)

// Event is a change of one row in Go's own types. It owns all that it points to, unless it is only lent to a format.
type Event struct {
	// Op is OpRead, OpCreate, OpUpdate, OpDelete or OpTruncate.
	Op              Op
	Database, Table string
	// Before is nil unless the row was updated or deleted, and After is nil unless it exists now.
	Before, After Row
	// Time is that of the commit, or of the snapshot.
	Time time.Time
	// File and Pos are the place in the binlog. GTID is empty in a snapshot, and if the server has none.
	File string
	Pos  uint64
	GTID string
}

// Row returns the row as the change left it or, after a delete, as it was.
func (e *Event) Row() Row {
	if e.After == nil {
		return e.Before
	}
	return e.After
}

// String names a row operation: read, create, update, delete or truncate.
func (op Op) String() string {
	switch op {
	case OpRead:
		return "read"
	case OpCreate:
		return "create"
	case OpUpdate:
		return "update"
	case OpDelete:
		return "delete"
	case OpTruncate:
		return "truncate"
	}
	return string(rune(op))
}

// Row is the captured columns of a row, in the table's order.
type Row []Field

// Field is one column's value.
type Field struct {
	Name string
	// Type is the column's. An event that was parsed has it only for the types of time.
	Type schemas.Type
	// Value is nil for NULL, or else:
	//
	//	int64             signed integers, BOOLEAN and YEAR
	//	uint64            unsigned integers and BIT
	//	float32, float64  FLOAT and DOUBLE
	//	Decimal           DECIMAL
	//	string            text, ENUM, SET, JSON, UUID and INET; and a date that no calendar has, such as 0000-00-00
	//	[]byte            binary strings, and spatial values as SELECT gives them
	//	time.Time         DATE, DATETIME and TIMESTAMP, in UTC
	//	time.Duration     TIME
	//	[]float32         VECTOR
	//
	// A parsed event, or one that went through transforms, can also hold a bool, a Row or a []any.
	Value any
}

// Decimal is an exact number, in digits.
type Decimal string

// Get returns the value of the column that has exactly that name. It is nil for NULL, and if there is none.
func (r Row) Get(name string) any {
	for i := range r {
		if r[i].Name == name {
			return r[i].Value
		}
	}
	return nil
}

// MarshalJSON implements json.Marshaler, as AppendJSON.
func (r Row) MarshalJSON() ([]byte, error) { return r.AppendJSON(nil), nil }

// AppendJSON appends an object. Numbers keep all their digits, bytes are in base64, and times are as String has them.
func (r Row) AppendJSON(dst []byte) []byte {
	if r == nil {
		return append(dst, "null"...)
	}
	dst = append(dst, '{')
	for i := range r {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = r[i].appendJSON(append(schemas.AppendJSONText(dst, r[i].Name), ':'))
	}
	return append(dst, '}')
}

func (f *Field) appendJSON(dst []byte) []byte {
	switch v := f.Value.(type) {
	case nil:
		return append(dst, "null"...)
	case int64:
		return schemas.AppendInt(dst, v)
	case uint64:
		return strconv.AppendUint(dst, v, 10)
	case float64:
		return appendFloat(dst, v, 64)
	case float32:
		return appendFloat(dst, float64(v), 32)
	case Decimal:
		return append(dst, v...)
	case string:
		return schemas.AppendJSONText(dst, v)
	case []byte:
		return appendBase64(dst, v)
	case time.Time, time.Duration:
		return append(f.appendTime(append(dst, '"')), '"')
	case Row:
		return v.AppendJSON(dst)
	case []any:
		return appendArray(dst, v)
	case []float32:
		return appendArray(dst, v)
	}
	text, _ := json.Marshal(f.Value) // a bool, or whatever a caller has put here
	return append(dst, text...)
}

func appendArray[T any](dst []byte, items []T) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = (&Field{Value: item}).appendJSON(dst)
	}
	return append(dst, ']')
}

// String spells the value much as SELECT does, but bytes in hex, and a TIMESTAMP as in RFC 3339.
func (f Field) String() string {
	switch v := f.Value.(type) {
	case nil:
		return "NULL"
	case string:
		return v
	case []byte:
		return fmt.Sprintf("0x%x", v)
	case time.Time, time.Duration:
		return string(f.appendTime(nil))
	}
	return string(f.appendJSON(nil))
}

func (f *Field) appendTime(dst []byte) []byte {
	if span, ok := f.Value.(time.Duration); ok {
		if span < 0 {
			dst, span = append(dst, '-'), -span
		}
		return time.Time{}.Add(span).AppendFormat(fmt.Appendf(dst, "%02d", int64(span/time.Hour)), ":04:05.999999")
	}
	// The library has a quick path for RFC 3339 alone, of which the other forms are parts.
	start := len(dst)
	dst = f.Value.(time.Time).AppendFormat(dst, time.RFC3339Nano)
	switch day := start + len(time.DateOnly); f.Type {
	case schemas.Date:
		return dst[:day]
	case schemas.DateTime:
		dst[day] = ' '
		return dst[:len(dst)-len("Z")]
	}
	return dst
}
