package schemas

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/config"
)

// KeyField is [ConnectColumn] for a column of an event's key, with the connector's converters and comments applied.
func (t *Table) KeyField(column *Column, types config.Types) (*Schema, *Conversion, error) {
	converter, err := types.Rules.Converter(t.ID.String(), column.Name, column.Declaration().Type, column.Declaration().Length)
	if err != nil {
		return nil, nil, err
	}
	schema, conversion, err := convertedColumn(column, types, converter)
	if err == nil && types.Comments && column.Comment != "" {
		schema.Doc = column.Comment
	}
	return schema, conversion, err
}

// ValueField is [Table.KeyField] for a column of an event's value, which can also be masked, truncated or given its declared type.
func (t *Table) ValueField(column *Column, types config.Types) (*Schema, *Conversion, error) {
	schema, conversion, err := t.KeyField(column, types)
	if err != nil {
		return nil, nil, err
	}
	treatment, err := types.Rules.Treatment(t.ID.String(), column.Name, column.Declaration().Type)
	switch {
	case err != nil:
	case treatment.Mask != nil:
		conversion, err = mask(column, schema, treatment.Mask)
	case treatment.TruncateTo != nil:
		conversion = truncate(column, schema, conversion, *treatment.TruncateTo)
	case treatment.Propagate:
		propagate(column, schema, types.Comments)
	}
	return schema, conversion, err
}

const sourceParameter = "__debezium.source.column."

func propagate(column *Column, schema *Schema, comments bool) {
	declared := column.Declaration()
	schema.addParameter(sourceParameter+"type", declared.Type)
	if declared.Length != nil {
		schema.addParameter(sourceParameter+"length", strconv.Itoa(*declared.Length))
	}
	if declared.Scale != nil {
		schema.addParameter(sourceParameter+"scale", strconv.Itoa(*declared.Scale))
	}
	if comments && column.Comment != "" {
		schema.addParameter(sourceParameter+"comment", column.Comment)
	}
	schema.addParameter(sourceParameter+"name", column.Name)
}

func (s *Schema) addParameter(name, value string) {
	s.Parameters = append(s.Parameters, Parameter{name, value})
}

var (
	integerTypes = []Type{TinyInt, SmallInt, MediumInt, Int, BigInt}
	textTypes    = []Type{Char, VarChar, Text, Enum, Set}
	// convertibleTypes lists what each converter can take that is chosen by a column's name alone.
	convertibleTypes = map[config.ConverterKind][]Type{
		config.BooleanAsInt16:    integerTypes,
		config.RealAsDouble:      {Float, Double, Decimal},
		config.RealAsFloat:       {Float, Double, Decimal},
		config.StringWithCharset: textTypes,
	}
)

func convertedColumn(column *Column, types config.Types, converter config.ColumnConverter) (*Schema, *Conversion, error) {
	if takes, limited := convertibleTypes[converter.Kind]; limited && !slices.Contains(takes, column.Type) {
		return nil, nil, fmt.Errorf("%s picks it, but cannot convert a %s; narrow that property", converter.Property, column.typeName())
	}
	switch converter.Kind {
	case config.TinyIntAsBoolean:
		return recast(column, ConnectBoolean, toBoolean)
	case config.BooleanAsInt16:
		return recast(column, ConnectInt16, positiveToOne)
	case config.RealAsDouble:
		return recast(column, ConnectFloat64, realToDouble)
	case config.RealAsFloat:
		return recast(column, ConnectFloat32, realToFloat)
	case config.StringWithCharset:
		schema, _, err := recast(column, ConnectString, asIs)
		schema.addParameter(sourceParameter+"character_set", column.Declaration().Charset)
		return schema, nil, err
	case config.ZeroDateFallback:
		return withFallback(column, types, converter)
	default:
		return ConnectColumn(column, types)
	}
}

func (c *Column) typeName() string { return strings.ToUpper(string(c.Type)) }

// recast gives a column a plain type, by a rule that can read both its slots and its usual default.
func recast(column *Column, to ConnectType, by rule) (*Schema, *Conversion, error) {
	usual, _, err := ConnectColumn(column, config.Types{})
	if err != nil {
		return nil, nil, err
	}
	schema := &Schema{Type: to, Optional: column.Nullable}
	conversion := &Conversion{rule: by, scale: column.Scale, schema: schema}
	schema.Default = conversion.convertDefault(usual.Default)
	return schema, conversion, nil
}

// withFallback is ZeroDateFallbackConverter. It heeds no time mode, trims a TIMESTAMP's
// fraction, and puts the fallback in the place of NULL and of the column's default too.
func withFallback(column *Column, types config.Types, converter config.ColumnConverter) (*Schema, *Conversion, error) {
	schema, conversion, err := ConnectColumn(column, config.Types{Unconvertible: types.Unconvertible})
	if err != nil {
		return nil, nil, err
	}
	conversion.scale, conversion.forNull = 0, new(conversion.fromTime(converter.Fallback))
	schema.Optional = schema.Optional || converter.Fallback == nil
	if schema.Default.Kind != KindNull {
		schema.Default = *conversion.forNull
	}
	return schema, conversion, nil
}
