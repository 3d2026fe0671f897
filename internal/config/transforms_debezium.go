package config

import (
	"fmt"
	"reflect"
	"slices"
)

const debeziumPackage = "io.debezium.transforms."

func debeziumTransforms() []pluginClass {
	return slices.Concat(
		class(debeziumPackage+"ExtractNewRecordState", unwrapRows(), (*Unwrap).complete),
		class(debeziumPackage+"outbox.EventRouter", outboxRows(), (*Outbox).complete),
		scriptClass("Filter", "condition", "an expression that is true for the records to keep", reflect.Bool),
		scriptClass("ContentBasedRouter", "topic.expression", "an expression that gives a record's topic, or nil to leave it", reflect.String),
		class(debeziumPackage+"ByLogicalTableRouter", tableRouterRows("__dbz__physicalTableIdentifier"), (*TableRouter).complete),
		class(debeziumPackage+"ToLogicalTopicRouter", tableRouterRows("__dbz__sourceIdentifier"), (*TableRouter).complete),
	)
}

// TableRouter holds the options of ByLogicalTableRouter.
type TableRouter struct {
	// Topic gives the new topic, and KeyValue the value of KeyField, from the old topic.
	Topic, KeyValue Rewrite
	// UniqueKeys is key.enforce.uniqueness.
	UniqueKeys  bool
	KeyField    string
	SchemaNames NameMode
}

func tableRouterRows(keyField string) table[TableRouter] {
	topic, keyValue := func(o *TableRouter) *Rewrite { return &o.Topic }, func(o *TableRouter) *Rewrite { return &o.KeyValue }
	return table[TableRouter]{
		require("topic.regex", "a regular expression for the whole of each topic that is routed", regexOf(topic)),
		require("topic.replacement", "the new topic, with $1 for the first group", replacementOf(topic)),
		honour("key.enforce.uniqueness", "true", "whether keys get a field that tells the tables apart",
			boolean(func(o *TableRouter) *bool { return &o.UniqueKeys })),
		honour("key.field.name", keyField, "that field's name", text(func(o *TableRouter) *string { return &o.KeyField })),
		honour("key.field.regex", "", "a regular expression for the old topic, which is otherwise that field's value", regexOf(keyValue)),
		honour("key.field.replacement", "", "that field's value, with $1 for the first group", replacementOf(keyValue)),
		honour("schema.name.adjustment.mode", string(NamesKept), "how the new schema names are made to fit Avro",
			choice(func(o *TableRouter) *NameMode { return &o.SchemaNames }, NamesKept, NamesAvro, NamesAvroUnicode)),
		ignore[TableRouter]("nothing needs caching", "logical.table.cache.size", "logical.destination.cache.size"),
	}
}

func (*TableRouter) complete(found *findings) {
	if isSet(found.given, "key.field.regex") && !isSet(found.given, "key.field.replacement") {
		found.refuse("key.field.replacement", "it is required beside key.field.regex; write the field's value, with $1 for the first group")
	}
}

// refusalOfClass explains the absence of a class that Debezium has. It is nil for any other.
func refusalOfClass(name string) error {
	feature, refused := map[string]string{
		debeziumPackage + "tracing.ActivateTracingSpan": "OpenTelemetry tracing",
		debeziumPackage + "openlineage.OpenLineage":     "OpenLineage",
	}[name]
	if !refused {
		return nil
	}
	return fmt.Errorf("binwire does not support %s; take this transform out of the chain", feature)
}
