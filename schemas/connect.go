package schemas

// Schema is a Kafka Connect schema. It is not changed once built.
//
// A value of a Schema, a "Connect value", is held in a Value of one of these kinds:
//
//	any optional schema    KindNull
//	integers and boolean   KindInt
//	float32, float64       KindFloat32, KindFloat64
//	string                 KindText
//	bytes                  KindBytes
//	bytes named Decimal    KindDecimal or KindBigDecimal, unscaled
//	array of float32       KindBytes, four little-endian bytes for each
//	spatial struct         KindBytes, as stored: see [Field.Part]
type Schema struct {
	Type     ConnectType
	Optional bool
	// Name and Version are those of a struct or a logical type, or are zero.
	Name    string
	Version int
	Doc     string
	// Parameters are in wire order.
	Parameters []Parameter
	// Default is a Connect value, and null when there is no default.
	Default Value
	// Fields are a struct's.
	Fields []Field
	// Items is the schema of an array's elements or of a map's values, and Keys that of a map's keys.
	Items, Keys *Schema
}

// Field is one field of a struct.
type Field struct {
	Name   string
	Schema *Schema
}

// Parameter is one of a logical type's parameters.
type Parameter struct{ Name, Value string }

// Parameter returns the value of the named parameter, or "".
func (s *Schema) Parameter(name string) string {
	for _, p := range s.Parameters {
		if p.Name == name {
			return p.Value
		}
	}
	return ""
}

// ConnectType is a Connect type, as JsonConverter spells it.
type ConnectType string

// The Connect types.
const (
	ConnectInt8    ConnectType = "int8"
	ConnectInt16   ConnectType = "int16"
	ConnectInt32   ConnectType = "int32"
	ConnectInt64   ConnectType = "int64"
	ConnectFloat32 ConnectType = "float"
	ConnectFloat64 ConnectType = "double"
	ConnectBoolean ConnectType = "boolean"
	ConnectString  ConnectType = "string"
	ConnectBytes   ConnectType = "bytes"
	ConnectArray   ConnectType = "array"
	ConnectMap     ConnectType = "map"
	ConnectStruct  ConnectType = "struct"
)

// The names of the logical types that converters write in a way of their own.
const (
	LogicalDecimal     = "org.apache.kafka.connect.data.Decimal"
	LogicalDate        = "org.apache.kafka.connect.data.Date"
	LogicalTime        = "org.apache.kafka.connect.data.Time"
	LogicalTimestamp   = "org.apache.kafka.connect.data.Timestamp"
	LogicalFloatVector = "io.debezium.data.FloatVector"
)

// IntValue returns n as a Value.
func IntValue(n int64) Value { return Value{Kind: KindInt, Bits: uint64(n)} }

// BoolValue returns the Connect value of b.
func BoolValue(b bool) Value {
	if b {
		return IntValue(1)
	}
	return IntValue(0)
}

// TextValue returns a Value that borrows text, which must be valid UTF-8.
func TextValue(text []byte) Value { return Value{Kind: KindText, Bytes: text} }
