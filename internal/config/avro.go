package config

import (
	"slices"
	"strings"
)

// Avro holds the options of Confluent's or Apicurio's AvroConverter.
type Avro struct {
	// MetaData is connect.meta.data, ScrubNames scrub.invalid.names, and FieldDocs discard.type.doc.default.
	MetaData, ScrubNames, FieldDocs bool
	// ShortID says that a schema's id takes four bytes, as in Confluent's framing, and not eight.
	ShortID bool
	// IDInHeaders puts the id into Apicurio's headers, in place of a frame.
	IDInHeaders bool
	Registry    Registry
}

// SubjectStrategy says what a schema is registered under.
type SubjectStrategy uint8

// The strategies.
const (
	// ByTopic is the topic's name, and -key or -value.
	ByTopic SubjectStrategy = iota
	ByBareTopic
	ByRecord
	ByTopicAndRecord
)

func newAvro(apicurio bool) *Avro {
	return &Avro{ShortID: !apicurio, Registry: Registry{Apicurio: apicurio}}
}

func registryOf(c *Converter) *Registry { return &c.Avro.Registry }

func avroDataRows(prefix string) table[Converter] {
	return table[Converter]{
		honour(prefix+"connect.meta.data", "true", "whether schemas keep Connect's names, defaults and parameters as properties",
			boolean(func(c *Converter) *bool { return &c.Avro.MetaData })),
		honour(prefix+"scrub.invalid.names", "false", "whether the characters that Avro forbids in a name are replaced",
			boolean(func(c *Converter) *bool { return &c.Avro.ScrubNames })),
		honour(prefix+"discard.type.doc.default", "false", "whether a column's comment is also its field's doc",
			boolean(func(c *Converter) *bool { return &c.Avro.FieldDocs })),
		honour(prefix+"ignore.default.for.nullables", "", "unset, a column's NULL stays null; false writes its default, as Debezium does",
			into(func(c *Converter) *NullHandling { return &c.Nulls },
				lookUp([]string{"true", "false"}, NullsKept, NullsReplaced), "true", "false")),
	}
}

func subjectParser(classes []string, strategies ...SubjectStrategy) parser[Converter] {
	return into(func(c *Converter) *SubjectStrategy { return &c.Avro.Registry.Strategy }, lookUp(classes, strategies...), classes...)
}

func confluentRows(prefix string) table[Converter] {
	const (
		serializers = "io.confluent.kafka.serializers."
		subjects    = serializers + "subject."
	)
	part := "value"
	if strings.HasPrefix(prefix, "key.") {
		part = "key"
	}
	rows := table[Converter]{
		require(prefix+"schema.registry.url", "the registry's URLs, with commas between them",
			into(func(c *Converter) *[]string { return &c.Avro.Registry.URLs }, registryURLs)),
		honour(prefix+"auto.register.schemas", "true", "whether schemas are registered; if not, the registry has to hold them",
			boolean(func(c *Converter) *bool { return &c.Avro.Registry.Registers })),
		honour(prefix+"use.latest.version", "false", "without auto-registration, whether the subject's latest version is used if it has the same layout",
			boolean(func(c *Converter) *bool { return &c.Avro.Registry.UsesLatest })),
		honour(prefix+"normalize.schemas", "false", "whether the registry normalizes a schema before it compares it",
			boolean(func(c *Converter) *bool { return &c.Avro.Registry.Normalizes })),
		honour(prefix+part+".subject.name.strategy", subjects+"TopicNameStrategy", "what a schema is registered under",
			subjectParser([]string{subjects + "TopicNameStrategy", subjects + "RecordNameStrategy", subjects + "TopicRecordNameStrategy"},
				ByTopic, ByRecord, ByTopicAndRecord)),
		refuse[Converter]("a fixed schema id", prefix+"use.schema.id").unless("-1"),
		refuse[Converter]("choosing a schema by its GUID or metadata", prefix+"use.schema.guid", prefix+"use.latest.with.metadata"),
		refuse[Converter]("other framings", prefix+part+".schema.id.serializer").unless(serializers + "schema.id.PrefixSchemaIdSerializer"),
		refuse[Converter]("context strategies", prefix+"context.name.strategy").unless(serializers + "context.NullContextNameStrategy").
			advise("end schema.registry.url in /contexts/ and the context's name"),
		refuse[Converter]("data contract rules", prefix+"rule.executors", prefix+"rule.actions"),
	}
	return slices.Concat(rows, avroDataRows(prefix), confluentClientRows(prefix), confluentClientRows(prefix+"schema.registry."),
		tlsRows(prefix+"schema.registry.", func(c *Converter) *TLS { return &registryOf(c).TLS }))
}

func apicurioRows(prefix string) table[Converter] {
	const serde = "io.apicurio.registry.serde."
	own := prefix + "apicurio.registry."
	handlers := []string{serde + "DefaultIdHandler", serde + "Legacy4ByteIdHandler"}
	rows := table[Converter]{
		require(own+"url", "the URL of the registry's own API, which ends in /apis/registry/v2",
			into(func(c *Converter) *[]string { return &c.Avro.Registry.URLs }, apicurioURLs)),
		honour(own+"auto-register", "false", "whether schemas are registered; if not, the registry has to hold them",
			boolean(func(c *Converter) *bool { return &c.Avro.Registry.Registers })),
		honour(own+"find-latest", "false", "without auto-registration, whether the artifact's latest version is used if it has the same layout",
			boolean(func(c *Converter) *bool { return &c.Avro.Registry.UsesLatest })),
		honour(own+"headers.enabled", "true", "whether a schema's id is in a header, and not before the data",
			boolean(func(c *Converter) *bool { return &c.Avro.IDInHeaders })),
		honour(own+"id-handler", handlers[0], "whether an id before the data takes eight bytes or four",
			into(func(c *Converter) *bool { return &c.Avro.ShortID }, lookUp(handlers, false, true), handlers...)),
		honour(own+"as-confluent", "false", "true makes that four bytes", parser[Converter]{[]string{"true", "false"}, func(c *Converter, value string) error {
			var short bool
			err := boolean(func(*Converter) *bool { return &short }).set(c, value)
			c.Avro.ShortID = c.Avro.ShortID || short
			return err
		}}),
		honour(own+"use-id", "globalId", "which of a schema's ids a record carries",
			toggle(func(c *Converter) *bool { return &c.Avro.Registry.ContentIDs }, "contentId", "globalId")),
		honour(own+"artifact-resolver-strategy", serde+"strategy.TopicIdStrategy", "what a schema is registered under",
			subjectParser([]string{
				serde + "strategy.TopicIdStrategy", serde + "strategy.SimpleTopicIdStrategy",
				serde + "avro.strategy.RecordIdStrategy", serde + "avro.strategy.TopicRecordIdStrategy",
			}, ByTopic, ByBareTopic, ByRecord, ByTopicAndRecord)),
		honour(own+"artifact.group-id", "", "the group, in place of the strategy's", text(func(c *Converter) *string { return &c.Avro.Registry.Group })),
		honour(own+"artifact.artifact-id", "", "the artifact, in place of the strategy's", text(func(c *Converter) *string { return &c.Avro.Registry.Artifact })),
		refuse[Converter]("other ways to register", own+"auto-register.if-exists").unless("RETURN_OR_UPDATE"),
		refuse[Converter]("a fixed version", own+"artifact.version"),
		refuse[Converter]("Avro's JSON encoding", own+"avro.encoding").unless("BINARY"),
		refuse[Converter]("schemas with references", own+"dereference-schema").unless("true"),
		refuse[Converter]("other headers", own+"headers.handler").unless(serde + "headers.DefaultHeadersHandler"),
		refuse[Converter]("other headers", own+"headers.*.name"),
		refuse[Converter]("other resolvers", own+"schema-resolver").unless("io.apicurio.registry.resolver.DefaultSchemaResolver"),
	}
	return slices.Concat(rows, avroDataRows(prefix), apicurioClientRows(prefix))
}
