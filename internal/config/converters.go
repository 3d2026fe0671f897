package config

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// ColumnConverter is what one of Debezium's built-in converters does to a column.
type ColumnConverter struct {
	Kind ConverterKind
	// Property is the one that picked the column.
	Property string
	// Fallback is the time, in UTC, that [ZeroDateFallback] publishes for a zero date or NULL. Nil stands for null.
	Fallback *time.Time
}

// ConverterKind names a conversion.
type ConverterKind uint8

// The conversions: TinyIntOneToBooleanConverter's, JdbcSinkDataTypesConverter's four, and ZeroDateFallbackConverter's.
const (
	NoConverter ConverterKind = iota
	TinyIntAsBoolean
	BooleanAsInt16
	RealAsDouble
	RealAsFloat
	StringWithCharset
	ZeroDateFallback
)

// converterRule applies a converter to the columns that its selector picks.
type converterRule struct {
	selected[ColumnConverter]
	// types lists the declared types that it takes, or is nil for all.
	types []string
	// lengthOne takes only the columns that were declared with a length of 1.
	lengthOne bool
	// fallbacks holds the columns' own, by db.table.column.
	fallbacks map[string]*time.Time
}

// Converter returns the first converter that takes a column of db.table, whose type and length are as in its DDL.
func (r *ColumnRules) Converter(table, column, declaredType string, length *int) (ColumnConverter, error) {
	if r == nil {
		return ColumnConverter{}, nil
	}
	name := table + "." + column
	for _, rule := range r.converters {
		if rule.types != nil && !slices.Contains(rule.types, declaredType) || rule.lengthOne && (length == nil || *length != 1) {
			continue
		}
		if matched, err := rule.Matches(name); matched || err != nil {
			if own, ok := rule.fallbacks[name]; ok {
				rule.setting.Fallback = own
			}
			return rule.setting, err
		}
	}
	return ColumnConverter{}, nil
}

const (
	tinyIntConverter  = "TinyIntOneToBooleanConverter"
	jdbcSinkConverter = "JdbcSinkDataTypesConverter"
	zeroDateConverter = "ZeroDateFallbackConverter"
)

var (
	converterNames    = []string{tinyIntConverter, jdbcSinkConverter, zeroDateConverter}
	converterPackages = []string{"io.debezium.connector.binlog.converters.", "io.debezium.connector.mysql.converters."}
)

func parseConverters(types *Types, found *findings) {
	for _, alias := range commaList(found.given["converters"]) {
		rules := types.rules()
		rules.converters = append(rules.converters, converterOptions{alias + ".", found}.rules()...)
	}
}

// converterOptions reads the properties under one converter's alias.
type converterOptions struct {
	prefix string
	found  *findings
}

// option reads one property, or else its default, and counts it as used.
func option[T any](o converterOptions, name, fallback string, read func(string) (T, error)) T {
	key := o.prefix + name
	o.found.unused = slices.DeleteFunc(o.found.unused, func(unused string) bool { return unused == key })
	if isSet(o.found.given, key) {
		fallback = strings.TrimSpace(o.found.given[key])
	}
	value, err := read(fallback)
	if err != nil {
		o.found.refuse(key, err.Error())
	}
	return value
}

func (o converterOptions) isOn(name string) bool {
	return option(o, name, "true", oneOf("true", "false")) == "true"
}

func (o converterOptions) rule(kind ConverterKind, selectorName, fallback string) converterRule {
	key := o.prefix + selectorName
	s := option(o, selectorName, fallback, func(list string) (Names, error) {
		if list == "" {
			return Names{}, nil
		}
		return parseNames(key, list)
	})
	return converterRule{selected: selected[ColumnConverter]{s, ColumnConverter{Kind: kind, Property: key}}}
}

const everyColumn = "(?s).*"

func (o converterOptions) rules() []converterRule {
	switch option(o, "type", "", converterClass) {
	case tinyIntConverter:
		rule := o.rule(TinyIntAsBoolean, "selector", everyColumn)
		rule.types, rule.lengthOne = []string{"TINYINT", "TINYINT UNSIGNED"}, o.isOn("length.checker")
		return []converterRule{rule}
	case jdbcSinkConverter:
		reals := RealAsFloat
		if o.isOn("treat.real.as.double") {
			reals = RealAsDouble
		}
		return []converterRule{
			o.rule(BooleanAsInt16, "selector.boolean", ""), o.rule(reals, "selector.real", ""), o.rule(StringWithCharset, "selector.string", ""),
		}
	case zeroDateConverter:
		return o.zeroDateRules()
	default:
		return nil
	}
}

func converterClass(class string) (string, error) {
	for _, prefix := range converterPackages {
		if name, ok := strings.CutPrefix(class, prefix); ok && slices.Contains(converterNames, name) {
			return name, nil
		}
	}
	return "", errors.New("binwire runs no Java classes; name one of Debezium's own converters in the package " +
		strings.TrimSuffix(converterPackages[0], ".") + ": " + strings.Join(converterNames, ", "))
}

var fallbackLayouts = map[string][]string{
	"DATE":      {time.DateOnly},
	"DATETIME":  {time.DateTime},
	"TIMESTAMP": {time.RFC3339, "2006-01-02T15:04Z07:00"},
}

var dateTypes = []string{"DATE", "DATETIME", "TIMESTAMP"}

func (o converterOptions) zeroDateRules() []converterRule {
	targets := option(o, "target.types", strings.Join(dateTypes, ","), dateTypeList)
	common := o.rule(ZeroDateFallback, "selector", everyColumn)
	common.fallbacks = o.columnFallbacks()
	var rules []converterRule
	for _, target := range dateTypes {
		rule := common
		rule.types = []string{target}
		rule.setting.Fallback = option(o, "fallback."+strings.ToLower(target), "", fallbackTime(target))
		if slices.Contains(targets, target) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// columnFallbacks reads each ALIAS.column.db.table.column.fallback.
func (o converterOptions) columnFallbacks() map[string]*time.Time {
	fallbacks := map[string]*time.Time{}
	for key := range o.found.given {
		rest, isColumn := strings.CutPrefix(key, o.prefix+"column.")
		if column, isFallback := strings.CutSuffix(rest, ".fallback"); isColumn && isFallback {
			fallbacks[column] = option(o, "column."+rest, "", fallbackTime(dateTypes...))
		}
	}
	return fallbacks
}

func dateTypeList(list string) ([]string, error) {
	var types []string
	for item := range strings.SplitSeq(strings.Trim(list, ", "), ",") {
		name, err := oneOf(dateTypes...)(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		types = append(types, name)
	}
	return types, nil
}

// fallbackTime reads NULL, or a time in the layout of one of types.
func fallbackTime(types ...string) func(string) (*time.Time, error) {
	return func(value string) (*time.Time, error) {
		if value == "" || strings.EqualFold(value, "NULL") {
			return nil, nil
		}
		examples := []string{"NULL"}
		for _, name := range types {
			for _, layout := range fallbackLayouts[name] {
				if parsed, err := time.Parse(layout, value); err == nil {
					return new(parsed.UTC()), nil
				}
			}
			examples = append(examples, time.Unix(0, 0).UTC().Format(fallbackLayouts[name][0]))
		}
		return nil, errors.New("write it like " + strings.Join(examples, " or "))
	}
}
