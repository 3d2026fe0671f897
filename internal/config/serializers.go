package config

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// The converters' classes.
const (
	JSONConverter      = "org.apache.kafka.connect.json.JsonConverter"
	StringConverter    = "org.apache.kafka.connect.storage.StringConverter"
	ByteArrayConverter = "org.apache.kafka.connect.converters.ByteArrayConverter"
	ConfluentConverter = "io.confluent.connect.avro.AvroConverter"
	ApicurioConverter  = "io.apicurio.registry.utils.converter.AvroConverter"

	simpleHeaderConverter = "org.apache.kafka.connect.storage.SimpleHeaderConverter"
	binaryDataConverter   = "io.debezium.converters.BinaryDataConverter"
	debeziumByteConverter = "io.debezium.converters.ByteArrayConverter"
	cloudEventsConverter  = "io.debezium.converters.CloudEventsConverter"
	delegateOption        = "delegate.converter.type"
)

// Converter says how a key, a value or a header becomes bytes.
type Converter struct {
	Encoding Encoding
	// PassesBytes lets a value that is bytes already go out as it is, whatever the Encoding.
	PassesBytes bool
	// Schemas is JsonConverter's schemas.enable, and NumericDecimals its decimal.format=NUMERIC.
	Schemas, NumericDecimals bool
	Nulls                    NullHandling
	// Extensions is CloudEventsConverter's extension.attributes.enable.
	Extensions bool
	// Avro is set for AvroEncoding.
	Avro *Avro
}

// Encoding is the kind of a converter.
type Encoding uint8

// The encodings.
const (
	JSONEncoding Encoding = iota
	AvroEncoding
	StringEncoding
	CloudEventsEncoding
	// NoEncoding is that of a converter that takes only bytes.
	NoEncoding
)

// NullHandling is replace.null.with.default.
type NullHandling string

// The ways to write a null in a field that has a default.
const (
	// NullsTruthful keeps a column's NULL, and gives the envelope's own fields their defaults.
	NullsTruthful NullHandling = ""
	NullsReplaced NullHandling = "true"
	NullsKept     NullHandling = "false"
)

// converters points to those of a worker or a connector.
type converters struct {
	key, value *Converter
	// header points to nil for SimpleHeaderConverter.
	header **Converter
}

// A serializerClass stands in for one of Connect's converters.
type serializerClass struct {
	name  string
	start Converter
	// rows gives its options, under a prefix that starts with key.converter, value.converter or header.converter.
	rows func(prefix string) table[Converter]
	// body and header say whether it serves keys and values, and headers.
	body, header bool
}

// serializerClasses lists first the class that an ambiguous short name stands for.
func serializerClasses() []serializerClass {
	return []serializerClass{
		{JSONConverter, Converter{}, jsonRows, true, true},
		{ConfluentConverter, Converter{Encoding: AvroEncoding}, confluentRows, true, false},
		{ApicurioConverter, Converter{Encoding: AvroEncoding}, apicurioRows, true, false},
		{StringConverter, Converter{Encoding: StringEncoding, Nulls: NullsKept}, stringRows, true, true},
		{ByteArrayConverter, Converter{Encoding: NoEncoding, PassesBytes: true}, noConverterRows, true, true},
		{binaryDataConverter, Converter{Encoding: NoEncoding, PassesBytes: true}, delegateRows, true, true},
		{debeziumByteConverter, Converter{Encoding: NoEncoding, PassesBytes: true}, delegateRows, true, true},
		{cloudEventsConverter, Converter{Encoding: CloudEventsEncoding}, cloudEventsRows, true, false},
		{simpleHeaderConverter, Converter{}, noConverterRows, false, true},
	}
}

func jsonRows(prefix string) table[Converter] {
	return table[Converter]{
		honour(prefix+"schemas.enable", "true", "whether each record carries its schema", boolean(func(c *Converter) *bool { return &c.Schemas })),
		honour(prefix+"decimal.format", "BASE64", "how a precise decimal is written",
			toggle(func(c *Converter) *bool { return &c.NumericDecimals }, "NUMERIC", "BASE64")),
		honour(prefix+"replace.null.with.default", "", "unset, a column's NULL stays null; true writes its default, as Debezium does",
			choice(func(c *Converter) *NullHandling { return &c.Nulls }, NullsReplaced, NullsKept)),
	}
}

func stringRows(prefix string) table[Converter] {
	return table[Converter]{honour(prefix+"converter.encoding", "UTF-8", "the character set", check[Converter](oneOf("UTF-8", "UTF8"), "UTF-8"))}
}

func cloudEventsRows(prefix string) table[Converter] {
	return append(jsonRows(prefix+"json."),
		honour(prefix+"extension.attributes.enable", "true", "whether an event has the operation, the source and the transaction as attributes",
			boolean(func(c *Converter) *bool { return &c.Extensions })),
		refuse[Converter]("CloudEvents in Avro", prefix+"serializer.type", prefix+"data.serializer.type").unless("json"),
		refuse[Converter]("tracing", prefix+"opentelemetry.tracing.attributes.enable").unless("false"),
		refuse[Converter]("an event's metadata from headers", prefix+"schema.data.name.source.header.enable").unless("false"),
		refuse[Converter]("an event's metadata from headers", prefix+"metadata.source").
			unless("value", "value,id:generate,type:generate", "value,id:generate,type:generate,traceparent:header,dataSchemaName:generate"),
	)
}

func delegateRows(prefix string) table[Converter] {
	return table[Converter]{
		serializerRow[Converter](prefix+delegateOption, "", "the converter of what is not bytes; its options follow this name and a dot"),
	}
}

func noConverterRows(string) table[Converter] { return nil }

func isHeaderKey(key string) bool { return strings.HasPrefix(key, "header.") }

func serializerClassesFor(key string) []serializerClass {
	return slices.DeleteFunc(serializerClasses(), func(c serializerClass) bool {
		return isHeaderKey(key) && !c.header || !isHeaderKey(key) && !c.body || c.name == cloudEventsConverter && key != "value.converter"
	})
}

// findSerializerClass takes a class's full name or, as Connect does, its simple one with or without the word Converter.
func findSerializerClass(key, name string) (serializerClass, error) {
	var names []string
	for _, class := range serializerClassesFor(key) {
		simple := simpleName(class.name)
		if _, err := oneOf(class.name, simple, strings.TrimSuffix(simple, "Converter"))(name); err == nil {
			return class, nil
		}
		names = append(names, class.name)
	}
	return serializerClass{}, errors.New("binwire does not support this converter yet; use one of " + strings.Join(names, ", "))
}

// serializerRow only checks the class. Its options decide which rows there are, so parseConverter reads both.
func serializerRow[S any](key, fallback, about string) property[S] {
	var names []string
	for _, class := range serializerClassesFor(key) {
		names = append(names, class.name)
	}
	return honour(key, fallback, about, check[S](func(name string) (serializerClass, error) { return findSerializerClass(key, name) }, names...))
}

const (
	converterAbout = "the converter's class; docs/converters.md has its options"
	inheritedAbout = "unset, the worker's converter applies with the worker's options"
	notAnOption    = "they are no option of the converter that is named beside them, or none that changes a record"
)

var converterWildcards = []string{"key.converter.*", "value.converter.*", "header.converter.*"}

var workerConverterRows = table[Worker]{
	serializerRow[Worker]("key.converter", JSONConverter, converterAbout),
	serializerRow[Worker]("value.converter", JSONConverter, converterAbout),
	serializerRow[Worker]("header.converter", simpleHeaderConverter, converterAbout),
	ignore[Worker](notAnOption, converterWildcards...),
}

var connectorConverterRows = table[connectorDraft]{
	serializerRow[connectorDraft]("key.converter", "", inheritedAbout),
	serializerRow[connectorDraft]("value.converter", "", inheritedAbout),
	serializerRow[connectorDraft]("header.converter", "", inheritedAbout+", as for keys and values"),
	ignoreInConnector(notAnOption, converterWildcards...),
}

// parse reads each converter whose class is named, and else fallback's. With no fallback a converter stays as it is
// and its options are unused, as in Connect, where a connector that names no class takes the worker's converter whole.
func (c converters) parse(fallback string, found *findings) {
	if parsed := parseConverter("key.converter", fallback, found); parsed != nil {
		*c.key = *parsed
	}
	if parsed := parseConverter("value.converter", fallback, found); parsed != nil {
		*c.value = *parsed
	}
	if isSet(found.given, "header.converter") {
		*c.header = parseConverter("header.converter", "", found)
	}
}

// parseConverter returns nil for no class, an unknown one and SimpleHeaderConverter.
func parseConverter(key, fallback string, found *findings) *Converter {
	name, prefix := fallback, key+"."
	if isSet(found.given, key) {
		name = strings.TrimSpace(found.given[key])
	}
	class, err := findSerializerClass(key, name)
	if err != nil || class.name == simpleHeaderConverter {
		return nil
	}
	converter, options := class.start, maps.Clone(found.given)
	maps.DeleteFunc(options, func(key, _ string) bool { return !strings.HasPrefix(key, prefix) })
	if converter.Encoding == AvroEncoding {
		converter.Avro = newAvro(class.name == ApicurioConverter)
	}
	rows := class.rows(prefix)
	own := rows.parse(options, &converter)
	if converter.Avro != nil {
		converter.Avro.Registry.complete(prefix, own)
	}
	found.problems = append(found.problems, own.problems...)
	found.unused = slices.DeleteFunc(found.unused, func(key string) bool { return strings.HasPrefix(key, prefix) && !slices.Contains(own.unused, key) })

	if _, delegates := rows.named(prefix + delegateOption); delegates && !isHeaderKey(key) {
		if delegate := parseConverter(prefix+delegateOption, "", found); delegate != nil {
			converter = *delegate
			converter.PassesBytes = true
		}
	}
	return &converter
}

func converterPlugins() []Plugin {
	const prefix = "value.converter."
	var plugins []Plugin
	for _, class := range serializerClasses() {
		options := class.rows(prefix).options(prefix)
		if class.body {
			plugins = append(plugins, Plugin{class.name, ConverterPlugin, options})
		}
		if class.header {
			plugins = append(plugins, Plugin{class.name, HeaderConverterPlugin, options})
		}
	}
	return plugins
}
