package transform

import (
	"errors"
	"fmt"
	"math"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

const millisPerDay = 86_400_000

// timestampConverter changes the form in which a field, or the whole, holds a time.
type timestampConverter struct {
	*config.TimestampConverter
	on side
}

func (t timestampConverter) Apply(r *shape.Record) (err error) {
	part := t.on.of(r)
	switch s := *part; {
	case s == nil:
		return nil
	case t.Field == "":
		*part, err = t.convert(r, shape.Named("", s))
	case s.AlwaysNull() && s.Schema.Type == schemas.ConnectStruct:
		if field := s.Field(t.Field); field != nil {
			*part = withField(s, t.Field, &shape.Shape{Schema: t.schemaFor(field)})
		}
	default:
		if err = requireFields(s, t.on); err == nil {
			*part, err = editFields(s, []string{t.Field}, t.Nulls, func(f shape.Field) (*shape.Shape, error) { return t.convert(r, f) })
		}
	}
	return err
}

func (t timestampConverter) schemaFor(old *shape.Shape) *schemas.Schema {
	schema := timeSchema(t.Target)
	schema.Optional = old.Schema.Optional
	return schema
}

func (t timestampConverter) convert(r *shape.Record, f shape.Field) (*shape.Shape, error) {
	from := f.Shape.Schema
	if !isConnectTime(from) && from.Type != schemas.ConnectString && from.Type != schemas.ConnectInt64 {
		return nil, fmt.Errorf("it is of type %s, and a time is an int64, a string or one of Connect's time types; "+
			"for a DATE column, set time.precision.mode to connect", from.Type)
	}
	return converted(r, f, t.schemaFor(f.Shape), func(row *shape.Row, v schemas.Value) (schemas.Value, error) {
		millis, err := t.read(v, from)
		if err != nil {
			return schemas.Value{}, err
		}
		return t.write(row, millis), nil
	}), nil
}

func (t timestampConverter) read(v schemas.Value, from *schemas.Schema) (millis int64, _ error) {
	switch n := int64(v.Bits); {
	case isConnectTime(from):
		return connectMillis(v, from), nil
	case from.Type == schemas.ConnectInt64:
		multiplier, divisor := unitInMillis(t.Precision)
		return saturated(n, multiplier) / divisor, nil
	case t.Format == nil:
		return 0, errors.New("it is a string; set format to its pattern")
	}
	millis, ok := t.Format.Parse(v.Bytes)
	if !ok {
		return 0, fmt.Errorf("its text does not match the format %s", t.Format)
	}
	return millis, nil
}

func (t timestampConverter) write(row *shape.Row, millis int64) schemas.Value {
	sinceMidnight := (millis%millisPerDay + millisPerDay) % millisPerDay
	switch t.Target {
	case config.TimeAsString:
		return row.Keep(schemas.KindText, t.Format.Append(row.Buffer(), millis))
	case config.TimeAsUnix:
		divisor, multiplier := unitInMillis(t.Precision)
		return schemas.IntValue(saturated(millis, multiplier) / divisor)
	case config.TimeAsDate:
		return narrowed((millis-sinceMidnight)/millisPerDay, 32)
	case config.TimeAsTime:
		return schemas.IntValue(sinceMidnight)
	default:
		return schemas.IntValue(millis)
	}
}

// unitInMillis returns a unit as a fraction of milliseconds.
func unitInMillis(unit config.UnixPrecision) (numerator, denominator int64) {
	switch unit {
	case config.UnixSeconds:
		return 1000, 1
	case config.UnixMicros:
		return 1, 1000
	case config.UnixNanos:
		return 1, 1_000_000
	default:
		return 1, 1
	}
}

// saturated multiplies as Java's TimeUnit does, which stops at the limits of a long.
func saturated(n, factor int64) int64 {
	switch {
	case n > math.MaxInt64/factor:
		return math.MaxInt64
	case n < math.MinInt64/factor:
		return math.MinInt64
	default:
		return n * factor
	}
}

// timeSchema returns a new, required schema.
func timeSchema(form config.TimeForm) *schemas.Schema {
	switch form {
	case config.TimeAsString:
		return shape.Required(schemas.ConnectString)
	case config.TimeAsUnix:
		return shape.Required(schemas.ConnectInt64)
	case config.TimeAsDate:
		return &schemas.Schema{Type: schemas.ConnectInt32, Name: schemas.LogicalDate, Version: 1}
	case config.TimeAsTime:
		return &schemas.Schema{Type: schemas.ConnectInt32, Name: schemas.LogicalTime, Version: 1}
	default:
		return &schemas.Schema{Type: schemas.ConnectInt64, Name: schemas.LogicalTimestamp, Version: 1}
	}
}

// isConnectTime reports whether Java holds the schema's values as a Date.
func isConnectTime(schema *schemas.Schema) bool {
	return schema.Name == schemas.LogicalDate || schema.Name == schemas.LogicalTime || schema.Name == schemas.LogicalTimestamp
}

// connectMillis returns the milliseconds of such a Date.
func connectMillis(v schemas.Value, schema *schemas.Schema) int64 {
	if schema.Name == schemas.LogicalDate {
		return int64(v.Bits) * millisPerDay
	}
	return int64(v.Bits)
}

// ticksPerSecond is the unit of a DATETIME's logical type, and 0 for any other schema.
func ticksPerSecond(schema *schemas.Schema) int64 {
	if count := schemas.TimeCountOf(schema.Name); count.Column == schemas.DateTime {
		return count.PerSecond()
	}
	return 0
}
