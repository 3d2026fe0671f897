package flink

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

const (
	// flinkDigits is the most that a DECIMAL of Flink's holds, and doubleDigits the most that a double keeps.
	flinkDigits, doubleDigits = 38, 15
	unsignedBigInt            = "DECIMAL(20, 0)"
)

// reading is how Flink gets a column: the type that its field is declared as, and the expression for MySQL's value.
type reading struct{ declared, value string }

var plainTypes = map[schemas.ConnectType]string{
	schemas.ConnectInt8: "TINYINT", schemas.ConnectInt16: "SMALLINT", schemas.ConnectInt32: "INT", schemas.ConnectInt64: "BIGINT",
	schemas.ConnectFloat32: "FLOAT", schemas.ConnectFloat64: "DOUBLE", schemas.ConnectBoolean: "BOOLEAN",
	schemas.ConnectString: "STRING", schemas.ConnectBytes: "BYTES",
	schemas.ConnectArray: "ARRAY<FLOAT>", schemas.ConnectStruct: "ROW<wkb BYTES, srid INT>",
}

// readingOf takes the quoted name of the column's field. Its error names the setting that stands in the way.
func readingOf(table *schemas.Table, column *schemas.Column, field string, format *config.Format) (reading, error) {
	schema, _, err := table.ValueField(column, format.Types)
	switch {
	case err != nil:
		return reading{}, err
	case !fitsInQuotes(column.Name):
		return reading{}, errors.New("no name in Flink can hold a line break; " + table.HowToLeaveOut(column.Name))
	case format.Value.Nulls == config.NullsReplaced && column.Nullable && schema.Default.Kind != schemas.KindNull:
		return reading{}, errors.New("its NULL is published as its default; remove value.converter.replace.null.with.default")
	}
	plain := reading{plainTypes[schema.Type], field}
	switch column.Type {
	case schemas.TinyInt:
		return tinyInt(column, schema, plain), nil
	case schemas.BigInt:
		return bigInt(column, format, plain)
	case schemas.Decimal:
		return decimal(column, format, field)
	case schemas.Float: // FLOAT(M,D) is published as a double
		if schema.Type == schemas.ConnectFloat64 {
			plain.value = cast(field, "FLOAT")
		}
	case schemas.Bit:
		if schema.Type == schemas.ConnectBytes {
			plain.value = bits(column, field)
		}
	case schemas.Binary, schemas.VarBinary, schemas.Blob:
		if mode := format.Types.Binary; mode != config.BinaryBytes && mode != config.BinaryBase64 {
			return reading{}, errors.New("Flink reads bytes only from base64; set binary.handling.mode=bytes") //nolint:staticcheck // a name
		}
		plain.declared = "BYTES"
	case schemas.Date, schemas.DateTime, schemas.Time, schemas.Timestamp:
		return temporal(column, schema, format, field)
	}
	return plain, nil
}

func cast(value, to string) string { return "CAST(" + value + " AS " + to + ")" }

// tinyInt allows for both forms of a BOOLEAN in one topic: it is a number if its table was first seen in a snapshot, and true or false after DDL that names it.
func tinyInt(column *schemas.Column, schema *schemas.Schema, plain reading) reading {
	if length := column.Declaration().Length; schema.Type != schemas.ConnectBoolean && !column.Boolean && (length == nil || *length != 1) {
		return plain
	}
	to := "TINYINT"
	if column.Unsigned {
		to = "SMALLINT"
	}
	return reading{"STRING", cast(fmt.Sprintf("CASE %[1]s WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE %[1]s END", plain.value), to)}
}

func bigInt(column *schemas.Column, format *config.Format, plain reading) (reading, error) {
	field := plain.value
	switch mode := format.Types.UnsignedBigInt; {
	case !column.Unsigned:
		return plain, nil
	case mode == config.UnsignedPrecise && !format.Value.NumericDecimals:
		return reading{}, errors.New("it is published in base64; set value.converter.decimal.format=NUMERIC, beside value.converter")
	case mode == config.UnsignedPrecise:
		return reading{unsignedBigInt, field}, nil
	case mode == config.UnsignedLong:
		wrap := cast("'18446744073709551616'", unsignedBigInt) // no literal can be so large
		return reading{"BIGINT", cast(fmt.Sprintf("%s + CASE WHEN %s < 0 THEN %s ELSE 0 END", cast(field, unsignedBigInt), field, wrap), unsignedBigInt)}, nil
	}
	return reading{"BIGINT", cast(field, unsignedBigInt)}, nil
}

func decimal(column *schemas.Column, format *config.Format, field string) (reading, error) {
	exact := reading{fmt.Sprintf("DECIMAL(%d, %d)", column.Length, column.Scale), field}
	switch mode := format.Types.Decimal; {
	case mode == config.DecimalString && column.Length > flinkDigits:
		return reading{"STRING", field}, nil
	case mode == config.DecimalString,
		mode == config.DecimalDouble && column.Length <= doubleDigits,
		mode == config.DecimalPrecise && format.Value.NumericDecimals && column.Length <= flinkDigits:
		return exact, nil
	}
	return reading{}, errors.New("its digits do not reach Flink; set decimal.handling.mode=string")
}

// everyByte is a string in which each byte stands at its own number. Flink has no function for a byte's value.
var everyByte = func() string {
	var digits strings.Builder
	for b := range 256 {
		fmt.Fprintf(&digits, "%02x", b)
	}
	return "DECODE(x'" + digits.String() + "', 'ISO-8859-1')"
}()

// bits adds up the bytes of a BIT, of which the lowest comes first.
func bits(column *schemas.Column, field string) string {
	to := "BIGINT"
	if column.Length == 64 {
		to = unsignedBigInt
	}
	terms := make([]string, (column.Length+7)/8)
	for i := range terms {
		value := fmt.Sprintf("POSITION(SUBSTR(DECODE(%s, 'ISO-8859-1'), %d, 1) IN %s) - 1", field, i+1, everyByte)
		terms[i] = fmt.Sprintf("%s * %d", cast(value, to), new(big.Int).Lsh(big.NewInt(1), uint(8*i)))
	}
	return cast(strings.Join(terms, "\n    + "), to)
}

func temporal(column *schemas.Column, schema *schemas.Schema, format *config.Format, field string) (reading, error) {
	ticks := schemas.TimeCountOf(schema.Name).PerSecond()
	digits := len(strconv.FormatInt(ticks, 10)) - 1
	switch {
	case column.Type == schemas.Timestamp:
		return reading{fmt.Sprintf("TIMESTAMP_LTZ(%d)", column.Scale), field}, nil
	case column.Type != schemas.Time && format.Types.AdjustYears:
		return reading{}, errors.New("its years below 100 are moved; set enable.time.adjuster=false")
	case column.Type == schemas.Date && schema.Type == schemas.ConnectInt32:
		return reading{"INT", "TIMESTAMPADD(DAY, " + field + ", DATE '1970-01-01')"}, nil
	case ticks == 0 || digits < column.Scale:
		return reading{}, fmt.Errorf("it does not reach Flink whole; set time.precision.mode=%s", config.TimeAdaptive)
	case column.Type == schemas.Time:
		return reading{"BIGINT", duration(field, digits, column.Scale)}, nil
	}
	return reading{"BIGINT", dateTime(field, digits, column.Scale)}, nil
}

func perSecond(digits int) string { return "1" + strings.Repeat("0", digits) }

func padded(number string, digits int) string {
	return fmt.Sprintf("LPAD(%s, %d, '0')", cast(number, "STRING"), digits)
}

// dateTime counts from 1970 by whole days and seconds. Flink's own functions would shift it by the job's zone, or drop microseconds.
func dateTime(field string, digits, scale int) string {
	fraction := fmt.Sprintf("MOD(MOD(%s, %s) + %[2]s, %[2]s)", field, perSecond(digits))
	seconds := fmt.Sprintf("(%s - %s) / %s", field, fraction, perSecond(digits))
	whole := fmt.Sprintf("TIMESTAMPADD(SECOND, %s,\n    TIMESTAMPADD(DAY, %s, TIMESTAMP '1970-01-01 00:00:00'))",
		cast("MOD("+seconds+", 86400)", "INT"), cast(seconds+" / 86400", "INT"))
	if scale > 0 {
		whole = cast(whole, "STRING") + "\n    || '.' || " + padded(fraction, digits)
	}
	return cast(whole, fmt.Sprintf("TIMESTAMP(%d)", scale))
}

// duration is text, as SELECT prints it, because Flink's TIME has no sign, no 25th hour and no fraction.
func duration(field string, digits, scale int) string {
	seconds := fmt.Sprintf("ABS(%s) / %s", field, perSecond(digits))
	text := fmt.Sprintf("CASE WHEN %s < 0 THEN '-' ELSE %s END || CASE WHEN %s < 36000 THEN '0' ELSE %[2]s END || %[4]s\n    || ':' || %s || ':' || %s",
		field, cast("''", "STRING"), seconds, cast(seconds+" / 3600", "STRING"), padded("MOD("+seconds+" / 60, 60)", 2), padded("MOD("+seconds+", 60)", 2))
	if scale > 0 {
		text += fmt.Sprintf("\n    || '.' || SUBSTR(%s, 1, %d)", padded(fmt.Sprintf("MOD(ABS(%s), %s)", field, perSecond(digits)), digits), scale)
	}
	return text
}
