package cases

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// image is a row or a key as it is published.
type image map[string]json.RawMessage

// event is a change, as a consumer understands it from the schemas that come with it.
type event struct {
	Op            string
	Before, After image
	Source        struct{ DB, Table, GTID string }

	columns, keyColumns []field
	key                 image
	// tombstoned says that a tombstone with the same key came next.
	tombstoned bool
}

// field is a Connect schema.
type field struct {
	Field, Type, Name string
	Parameters        map[string]string
	Fields            []field
}

// eventsOf reads the records of one partition.
func eventsOf(records []*kgo.Record) (events []*event, err error) {
	for i, r := range records {
		if r.Value == nil && i > 0 && records[i-1].Value != nil && slices.Equal(r.Key, records[i-1].Key) {
			events[len(events)-1].tombstoned = true
			continue
		}
		e, err := eventOf(r)
		if err != nil {
			return nil, fmt.Errorf("record %d of %s is neither an event nor its tombstone: %w", r.Offset, r.Topic, err)
		}
		events = append(events, e)
	}
	return events, nil
}

func eventOf(r *kgo.Record) (*event, error) {
	e := &event{}
	envelope, err := unwrap(r.Value, e)
	if err != nil {
		return nil, err
	}
	e.columns = envelope.Fields[0].Fields
	if r.Key == nil {
		return e, nil
	}
	key, err := unwrap(r.Key, &e.key)
	e.keyColumns = key.Fields
	return e, err
}

func unwrap(message []byte, payload any) (field, error) {
	wrapped := struct {
		Schema  field
		Payload any
	}{Payload: payload}
	err := json.Unmarshal(message, &wrapped)
	return wrapped.Schema, err
}

// subject is the image that the key is taken from.
func (e *event) subject() image {
	if e.Op == "d" {
		return e.Before
	}
	return e.After
}

func (e *event) String() string {
	return fmt.Sprintf("%s of %s (before %v, after %v)", e.Op, e.Source.Table, e.row(e.Before), e.row(e.After))
}

func (e *event) row(published image) (r row) {
	if published == nil {
		return nil
	}
	for _, f := range e.columns {
		value, err := f.plain(published[f.Field])
		if err != nil {
			value = fmt.Sprintf("%.100s is no %s %s: %v", published[f.Field], f.Type, f.Name, err)
		}
		r = append(r, cell{f.Field, value})
	}
	return r
}

// plain puts a published value in the form in which it is compared.
func (f field) plain(raw json.RawMessage) (string, error) {
	if string(raw) == "null" {
		return null, nil
	}
	switch f.Type {
	case "boolean":
		return convert(raw, strconv.FormatBool)
	case "float":
		return plainFloat(string(raw), 32), nil
	case "double":
		return plainFloat(string(raw), 64), nil
	case "bytes":
		return convert(raw, f.plainBytes)
	case "struct":
		return convert(raw, geometry.plain)
	case "string":
		return f.plainString(raw)
	}
	return convert(raw, f.plainInteger)
}

func convert[T any](raw json.RawMessage, plain func(T) string) (string, error) {
	var value T
	err := json.Unmarshal(raw, &value)
	return plain(value), err
}

func (f field) plainString(raw json.RawMessage) (string, error) {
	switch f.Name {
	case "io.debezium.time.ZonedTimestamp":
		return convert(raw, plainTime)
	case "io.debezium.data.Json":
		return convert(raw, plainJSON)
	}
	return convert(raw, plainText)
}

func (f field) plainInteger(value int64) string {
	switch f.Name {
	case "io.debezium.time.Date":
		return plainTime(time.Unix(value*24*60*60, 0))
	case "io.debezium.time.Timestamp":
		return plainTime(time.UnixMilli(value))
	case "io.debezium.time.MicroTimestamp":
		return plainTime(time.UnixMicro(value))
	}
	return strconv.FormatInt(value, 10)
}

func (f field) plainBytes(value []byte) string {
	switch f.Name {
	case "io.debezium.data.Bits":
		slices.Reverse(value)
		return new(big.Int).SetBytes(value).String()
	case "org.apache.kafka.connect.data.Decimal":
		return plainDecimal(value, f.Parameters["scale"])
	}
	return plainBytes(value)
}

// plainDecimal reads a big-endian number in two's complement.
func plainDecimal(unscaled []byte, scale string) string {
	number := new(big.Int).SetBytes(unscaled)
	if number.BitLen() == 8*len(unscaled) {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(number.BitLen())))
	}
	digits, err := strconv.Atoi(scale)
	if err != nil {
		return err.Error()
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits)), nil)
	return new(big.Rat).SetFrac(number, unit).FloatString(digits)
}

type geometry struct {
	WKB  []byte
	SRID uint32
}

// plain gives the bytes that SELECT does.
func (g geometry) plain() string {
	return plainBytes(append(binary.LittleEndian.AppendUint32(nil, g.SRID), g.WKB...))
}
