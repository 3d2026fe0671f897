package config

import (
	"errors"
	"strings"
)

// Unwrap holds the options of ExtractNewRecordState.
type Unwrap struct {
	Deletes        DeleteHandling
	KeepTombstones bool
	// Fields and Headers are what is copied from the envelope.
	Fields, Headers []EnvelopeField
	// RouteBy is the column that names the topic, or empty.
	RouteBy string
	// DropHeader is the header that lists fields to leave out, or empty.
	DropHeader string
	// DropFromKey applies that list to the key too, and DropOnlyOptional spares the required fields.
	DropFromKey, DropOnlyOptional bool
	Nulls                         NullHandling

	mode, fieldPrefix, headerPrefix string
	dropTombstones                  bool
}

// DeleteHandling is what becomes of a delete that is unwrapped.
type DeleteHandling string

// The ways to unwrap a delete. The first three are the values of delete.handling.mode.
const (
	DeleteDropped DeleteHandling = "drop"
	// DeleteRewritten gives the row as it was, and every row a field __deleted.
	DeleteRewritten DeleteHandling = "rewrite"
	// DeleteNulled gives a null that has the row's schema.
	DeleteNulled DeleteHandling = "none"
	// DeleteTombstoned gives a null that has no schema.
	DeleteTombstoned DeleteHandling = "delete-to-tombstone"
)

// EnvelopeField names a field of the envelope, or of the struct Parent in it, and the name As of its copy.
type EnvelopeField struct{ Parent, Name, As string }

const deleteModeKey = "delete.tombstone.handling.mode"

func unwrapRows() table[Unwrap] {
	superseded := func(given map[string]string) bool { return isSet(given, deleteModeKey) }
	return table[Unwrap]{
		honour(deleteModeKey, "tombstone", "what becomes of a delete and its tombstone",
			choice(func(o *Unwrap) *string { return &o.mode }, "tombstone", "drop", "rewrite", "rewrite-with-tombstone", "delete-to-tombstone")),
		honour("delete.handling.mode", string(DeleteDropped), "what becomes of a delete, as up to Debezium 3.1",
			choice(func(o *Unwrap) *DeleteHandling { return &o.Deletes }, DeleteDropped, DeleteRewritten, DeleteNulled)).mootIf(superseded),
		honour("drop.tombstones", "true", "whether tombstones are dropped, as up to Debezium 3.1",
			boolean(func(o *Unwrap) *bool { return &o.dropTombstones })).mootIf(superseded),
		honour("add.fields", "", "the envelope's fields to add to the value, such as op, source.ts_ms or table:alias",
			into(func(o *Unwrap) *[]EnvelopeField { return &o.Fields }, envelopeFields)),
		honour("add.fields.prefix", "__", "what starts their names; it may be empty", text(func(o *Unwrap) *string { return &o.fieldPrefix })),
		honour("add.headers", "", "the envelope's fields to add as headers",
			into(func(o *Unwrap) *[]EnvelopeField { return &o.Headers }, envelopeFields)),
		honour("add.headers.prefix", "__", "what starts their names; it may be empty", text(func(o *Unwrap) *string { return &o.headerPrefix })),
		honour("route.by.field", "", "a text column whose value, unless blank, is the topic", text(func(o *Unwrap) *string { return &o.RouteBy })),
		honour("drop.fields.header.name", "", "a header that lists fields to leave out", text(func(o *Unwrap) *string { return &o.DropHeader })),
		honour("drop.fields.from.key", "false", "whether they are left out of the key too", boolean(func(o *Unwrap) *bool { return &o.DropFromKey })),
		honour("drop.fields.keep.schema.compatible", "true", "whether only optional fields are left out",
			boolean(func(o *Unwrap) *bool { return &o.DropOnlyOptional })),
		nullsRow(func(o *Unwrap) *NullHandling { return &o.Nulls }),
	}
}

func (o *Unwrap) complete(found *findings) {
	addPrefix := func(fields []EnvelopeField, key, prefix string) {
		if isBlank(found, key) {
			return
		}
		for i := range fields {
			fields[i].As = prefix + fields[i].As
		}
	}
	addPrefix(o.Fields, "add.fields.prefix", o.fieldPrefix)
	addPrefix(o.Headers, "add.headers.prefix", o.headerPrefix)

	if !isSet(found.given, deleteModeKey) && (isSet(found.given, "delete.handling.mode") || isSet(found.given, "drop.tombstones")) {
		o.KeepTombstones = !o.dropTombstones
		return
	}
	mode, keep := strings.CutSuffix(o.mode, "-with-tombstone")
	if o.Deletes, o.KeepTombstones = DeleteHandling(mode), keep; mode == "tombstone" {
		o.Deletes = DeleteNulled
	}
}

func envelopeFields(value string) ([]EnvelopeField, error) {
	var fields []EnvelopeField
	for _, item := range commaList(value) {
		path, alias, _ := strings.Cut(item, ":")
		parent, name, nested := strings.Cut(path, ".")
		if !nested {
			parent, name = impliedParent(path), path
		}
		if name == "" || strings.Contains(alias, ":") || strings.Contains(name, ".") {
			return nil, errors.New("write each as field, struct.field or either with :alias, with commas between them")
		}
		if alias == "" {
			alias = strings.ReplaceAll(path, ".", "_")
		}
		fields = append(fields, EnvelopeField{parent, name, alias})
	}
	return fields, nil
}

func impliedParent(name string) string {
	switch name {
	case "op", "ts_ms", "ts_us", "ts_ns":
		return ""
	case "id", "total_order", "data_collection_order":
		return "transaction"
	default:
		return "source"
	}
}
