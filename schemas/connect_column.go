package schemas

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/config"
)

// ConnectColumn returns the schema that Debezium gives a column under the handling
// modes, and the conversion of the column's slots into values of that schema.
// The conversion is nil if a slot is such a value already.
func ConnectColumn(column *Column, modes config.Types) (*Schema, *Conversion, error) {
	schema, rule := connectType(column, modes)
	if schema == nil {
		return nil, nil, fmt.Errorf("the type %s is unknown; upgrade binwire", column.typeName())
	}
	schema.Optional = schema.Optional || column.Nullable
	conversion := &Conversion{
		rule:        rule,
		scale:       column.Scale,
		width:       (column.Length + 7) / 8,
		adjustYears: modes.AdjustYears,
		lenient:     modes.Unconvertible == config.FailureWarns || modes.Unconvertible == config.FailureSkips,
		schema:      schema,
	}
	schema.Default = conversion.defaultOf(column)
	if rule == asIs {
		return schema, nil, nil
	}
	return schema, conversion, nil
}

func connectType(column *Column, modes config.Types) (*Schema, rule) {
	switch column.Type {
	case TinyInt, SmallInt, MediumInt, Int, BigInt:
		return integerType(column, modes.UnsignedBigInt)
	case Bit:
		if column.Length <= 1 {
			return &Schema{Type: ConnectBoolean}, toBoolean
		}
		return logicalType(ConnectBytes, "io.debezium.data.Bits", Parameter{"length", strconv.Itoa(column.Length)}), toBits
	case Decimal:
		return decimalType(column, modes.Decimal)
	case Float:
		if column.Length == 0 {
			return &Schema{Type: ConnectFloat32}, asIs
		}
		return &Schema{Type: ConnectFloat64}, realToDouble
	case Double:
		return &Schema{Type: ConnectFloat64}, asIs
	case Char, VarChar, Text, Inet4, Inet6:
		if column.Declaration().Type == "JSON" { // MariaDB's, which it stores as text
			return jsonType(), asIs
		}
		return &Schema{Type: ConnectString}, asIs
	case UUID:
		return logicalType(ConnectString, "io.debezium.data.Uuid"), asIs
	case Point:
		return pointType(), checkPoint
	case Geometry:
		return geometryType(), checkGeometry
	case Vector:
		return vectorType(), checkVector
	case Binary, VarBinary, Blob:
		return binaryType(modes.Binary)
	case Enum:
		return EnumSchema(column.Labels...), asIs
	case Set:
		return logicalType(ConnectString, "io.debezium.data.EnumSet", allowedLabels(column.Labels)), asIs
	case JSON:
		return jsonType(), asIs
	case Year:
		return logicalType(ConnectInt32, "io.debezium.time.Year"), asIs
	case Date:
		return dateType(modes.Time)
	case Time:
		return timeType(modes.Time)
	case DateTime:
		return dateTimeType(column, modes.Time)
	case Timestamp:
		return logicalType(ConnectString, DebeziumZonedTimestamp), instantToText
	default:
		return nil, asIs
	}
}

func jsonType() *Schema { return logicalType(ConnectString, "io.debezium.data.Json") }

// EnumSchema returns the schema of a required string that is one of labels.
func EnumSchema(labels ...string) *Schema {
	return logicalType(ConnectString, "io.debezium.data.Enum", allowedLabels(labels))
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `,`, `\,`)

func allowedLabels(labels []string) Parameter {
	escaped := make([]string, len(labels))
	for i, label := range labels {
		escaped[i] = labelEscaper.Replace(label)
	}
	return Parameter{"allowed", strings.Join(escaped, ",")}
}

func logicalType(base ConnectType, name string, parameters ...Parameter) *Schema {
	return &Schema{Type: base, Name: name, Version: 1, Parameters: parameters}
}

func integerType(column *Column, mode config.UnsignedBigIntMode) (*Schema, rule) {
	signed, unsigned := ConnectInt64, ConnectInt64
	switch {
	case column.Boolean:
		return &Schema{Type: ConnectBoolean}, toBoolean
	case column.Type == TinyInt:
		signed, unsigned = ConnectInt8, ConnectInt16
	case column.Type == SmallInt:
		signed, unsigned = ConnectInt16, ConnectInt32
	case column.Type == MediumInt:
		signed, unsigned = ConnectInt32, ConnectInt32
	case column.Type == Int:
		signed = ConnectInt32
	case column.Unsigned && mode == config.UnsignedPrecise:
		return decimalSchema(20, 0), unsignedToDecimal
	case column.Unsigned && mode == config.UnsignedLong:
		return &Schema{Type: ConnectInt64}, unsignedToWrapped
	}
	if column.Unsigned {
		return &Schema{Type: unsigned}, unsignedToSigned
	}
	return &Schema{Type: signed}, asIs
}

func decimalType(column *Column, mode config.DecimalMode) (*Schema, rule) {
	switch mode {
	case config.DecimalDouble:
		return &Schema{Type: ConnectFloat64}, realToDouble
	case config.DecimalString:
		return &Schema{Type: ConnectString}, decimalToText
	default:
		return decimalSchema(column.Length, column.Scale), asIs
	}
}

func decimalSchema(precision, scale int) *Schema {
	return logicalType(ConnectBytes, LogicalDecimal,
		Parameter{"scale", strconv.Itoa(scale)}, Parameter{"connect.decimal.precision", strconv.Itoa(precision)})
}

func binaryType(mode config.BinaryMode) (*Schema, rule) {
	switch mode {
	case config.BinaryBase64:
		return &Schema{Type: ConnectString}, bytesToBase64
	case config.BinaryBase64URL:
		return &Schema{Type: ConnectString}, bytesToBase64URL
	case config.BinaryHex:
		return &Schema{Type: ConnectString}, bytesToHex
	default:
		return &Schema{Type: ConnectBytes}, asIs
	}
}

func dateType(mode config.TimeMode) (*Schema, rule) {
	switch mode {
	case config.TimeConnect:
		return logicalType(ConnectInt32, LogicalDate), civilToDays
	case config.TimeISOString:
		return logicalType(ConnectString, "io.debezium.time.IsoDate"), civilToDateText
	default:
		return logicalType(ConnectInt32, DebeziumDate), civilToDays
	}
}

func timeType(mode config.TimeMode) (*Schema, rule) {
	switch mode {
	case config.TimeConnect:
		return logicalType(ConnectInt32, LogicalTime), durationToMillis
	case config.TimeISOString:
		return logicalType(ConnectString, "io.debezium.time.IsoTime"), durationToText
	case config.TimeNanoseconds:
		return logicalType(ConnectInt64, DebeziumNanoTime), durationToNanos
	default:
		return logicalType(ConnectInt64, DebeziumMicroTime), durationToMicros
	}
}

func dateTimeType(column *Column, mode config.TimeMode) (*Schema, rule) {
	switch {
	case mode == config.TimeConnect:
		return logicalType(ConnectInt64, LogicalTimestamp), civilToMillis
	case mode == config.TimeISOString:
		return logicalType(ConnectString, "io.debezium.time.IsoTimestamp"), civilToText
	case mode == config.TimeNanoseconds:
		return logicalType(ConnectInt64, DebeziumNanoTimestamp), civilToNanos
	case mode == config.TimeMicroseconds || column.Scale > 3:
		return logicalType(ConnectInt64, DebeziumMicroTimestamp), civilToMicros
	default:
		return logicalType(ConnectInt64, DebeziumTimestamp), civilToMillis
	}
}
