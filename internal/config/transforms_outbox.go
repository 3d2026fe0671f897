package config

import (
	"errors"
	"strings"
)

// Outbox holds the options of outbox.EventRouter.
type Outbox struct {
	// These name columns. Timestamp and Version may be empty.
	ID, Key, Payload, Timestamp, Version, RouteBy string
	// Topic gives the topic from RouteBy's value.
	Topic Rewrite
	// Extras are the further columns that are published, and SkipMissing passes over those that a table lacks.
	Extras      []OutboxExtra
	SkipMissing bool
	// EmptyIsTombstone is route.tombstone.on.empty.payload.
	EmptyIsTombstone bool
	// OnUpdate is warn, error or fatal.
	OnUpdate string
	Nulls    NullHandling

	// Expand turns a JSON payload into a struct, whose fields are named by FieldNames.
	// KeepNulls and KeepEmptyArrays give a field to what has no type of its own.
	Expand, KeepNulls, KeepEmptyArrays bool
	FieldNames                         NameMode
}

// OutboxExtra is a column that goes to a Place under the name As.
type OutboxExtra struct {
	Column, As string
	Place      OutboxPlace
}

// OutboxPlace is a part of a record.
type OutboxPlace string

// The places.
const (
	InHeader    OutboxPlace = "header"
	InEnvelope  OutboxPlace = "envelope"
	InPartition OutboxPlace = "partition"
)

func outboxRows() table[Outbox] {
	topic := func(o *Outbox) *Rewrite { return &o.Topic }
	return table[Outbox]{
		honour("table.field.event.id", "id", "the column that gives the header id", text(func(o *Outbox) *string { return &o.ID })),
		honour("table.field.event.key", "aggregateid", "the column that gives the key", text(func(o *Outbox) *string { return &o.Key })),
		honour("table.field.event.payload", "payload", "the column that gives the value", text(func(o *Outbox) *string { return &o.Payload })),
		honour("table.field.event.timestamp", "", "a DATETIME column that gives the record's timestamp", text(func(o *Outbox) *string { return &o.Timestamp })),
		honour("table.field.event.schema.version", "", "an INT column that gives the version of the value's schema, if a column is placed in the envelope",
			text(func(o *Outbox) *string { return &o.Version })),
		honour("table.fields.additional.placement", "", "further columns, each as column:place or column:place:alias; the places are header, envelope and partition",
			into(func(o *Outbox) *[]OutboxExtra { return &o.Extras }, outboxExtras)),
		honour("table.field.additional.missing", "error", "what happens if a table lacks one of them", toggle(func(o *Outbox) *bool { return &o.SkipMissing }, "ignore", "error")),
		honour("table.fields.additional.error.on.missing", "true", "the older form of that; false ignores", checkOneOf[Outbox]("true", "false")),
		honour("route.by.field", "aggregatetype", "the column that gives the topic", text(func(o *Outbox) *string { return &o.RouteBy })),
		honour("route.topic.regex", "(?<routedByValue>.*)", "a regular expression for that column's value", regexOf(topic)),
		honour("route.topic.replacement", "outbox.event.${routedByValue}", "the topic, with $1 or ${name} for a group", replacementOf(topic)),
		honour("route.tombstone.on.empty.payload", "false", "whether a null or blank payload gives a tombstone", boolean(func(o *Outbox) *bool { return &o.EmptyIsTombstone })),
		honour("table.op.invalid.behavior", "warn", "whether an update of the table is logged or stops the connector",
			choice(func(o *Outbox) *string { return &o.OnUpdate }, "warn", "error", "fatal")),
		honour("table.expand.json.payload", "false", "whether a JSON payload becomes a struct", boolean(func(o *Outbox) *bool { return &o.Expand })),
		honour("table.json.payload.null.behavior", "ignore", "whether a JSON null is left out",
			toggle(func(o *Outbox) *bool { return &o.KeepNulls }, "optional_bytes", "ignore")),
		honour("table.json.payload.empty.array.behavior", "ignore", "whether an empty JSON array is left out",
			toggle(func(o *Outbox) *bool { return &o.KeepEmptyArrays }, "optional_string", "ignore")),
		honour("field.name.adjustment.mode", string(NamesKept), "how the payload's names are made to fit Avro",
			choice(func(o *Outbox) *NameMode { return &o.FieldNames }, NamesKept, NamesAvro, NamesAvroUnicode)),
		nullsRow(func(o *Outbox) *NullHandling { return &o.Nulls }),
		ignore[Outbox]("Debezium does not read it either", "table.field.event.type"),
		ignore[Outbox]("binwire does no tracing", "tracing.*"),
	}
}

func (o *Outbox) complete(found *findings) {
	if older := strings.TrimSpace(found.given["table.fields.additional.error.on.missing"]); !isSet(found.given, "table.field.additional.missing") {
		o.SkipMissing = strings.EqualFold(older, "false")
	}
}

func outboxExtras(value string) ([]OutboxExtra, error) {
	var extras []OutboxExtra
	for _, item := range commaList(value) {
		column, rest, _ := strings.Cut(item, ":")
		place, alias, aliased := strings.Cut(rest, ":")
		if !aliased {
			alias = column
		}
		place, err := oneOf(string(InHeader), string(InEnvelope), string(InPartition))(strings.TrimSpace(place))
		extra := OutboxExtra{Column: strings.TrimSpace(column), As: strings.TrimSpace(alias), Place: OutboxPlace(place)}
		if err != nil || extra.Column == "" || extra.As == "" || strings.Contains(alias, ":") {
			return nil, errors.New("write each as column:place or column:place:alias, where the place is header, envelope or partition")
		}
		extras = append(extras, extra)
	}
	return extras, nil
}
