package transform

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// unwrap is ExtractNewRecordState: it publishes the row in place of its envelope.
type unwrap struct{ *config.Unwrap }

func (u unwrap) Apply(r *shape.Record) error {
	envelope := r.Value
	if envelope.AlwaysNull() {
		u.passTombstone(r)
		return nil
	}
	if !isEnvelope(envelope) {
		return nil
	}
	headers, err := copiesOf(r, envelope, u.Headers)
	if err != nil {
		return err
	}
	r.Headers = append(r.Headers, headers...)
	after, err := requireField(envelope, "after")
	if err != nil {
		return err
	}
	if r.IsNull(after) {
		return u.unwrapDelete(r, envelope, after)
	}
	if r.Value, err = u.marked(after, false); err != nil {
		return err
	}
	if err := u.route(r, r.Value); err != nil {
		return err
	}
	if err := u.addFields(r, envelope); err != nil {
		return err
	}
	return u.dropFields(r)
}

func (u unwrap) passTombstone(r *shape.Record) {
	r.Dropped = !u.KeepTombstones
	for _, header := range u.Headers {
		if header.Name == "op" {
			r.Headers = append(r.Headers, shape.Named(header.As, shape.Text("d")))
		}
	}
}

func (u unwrap) unwrapDelete(r *shape.Record, envelope, after *shape.Shape) error {
	before, err := requireField(envelope, "before")
	if err != nil {
		return err
	}
	if r.Dropped = u.Deletes == config.DeleteDropped || r.IsNull(before); r.Dropped { // a truncation has neither row
		return nil
	}
	switch u.Deletes {
	case config.DeleteRewritten:
		if r.Value, err = u.marked(before, true); err != nil {
			return err
		}
	case config.DeleteTombstoned:
		r.Value = nil
	default:
		r.Value = &shape.Shape{Schema: after.Schema}
	}
	if err := u.route(r, before); err != nil {
		return err
	}
	if err := u.dropFields(r); err != nil || r.Value.AlwaysNull() {
		return err
	}
	return u.addFields(r, envelope)
}

// marked adds __deleted to a row, if deletes are rewritten.
func (u unwrap) marked(row *shape.Shape, deleted bool) (*shape.Shape, error) {
	if err := requireStruct(row, "row"); err != nil || u.Deletes != config.DeleteRewritten {
		return row, err
	}
	return rebuilt(row, append(readFields(row, u.Nulls), shape.Named("__deleted", shape.Optionally(true, shape.Text(strconv.FormatBool(deleted))))))
}

func (u unwrap) route(r *shape.Record, row *shape.Shape) error {
	if u.RouteBy == "" {
		return nil
	}
	column, err := typedField(row, u.RouteBy, schemas.ConnectString)
	if err != nil {
		return err
	}
	if topic, _ := r.Text(column); strings.TrimSpace(topic) != "" {
		r.Topic = topic
	}
	return nil
}

func (u unwrap) addFields(r *shape.Record, envelope *shape.Shape) error {
	added, err := copiesOf(r, envelope, u.Fields)
	if err == nil {
		r.Value, err = extended(basics(r.Value), added...)
	}
	return err
}

// copiesOf leaves out what the envelope lacks. A field that its struct lacks may be one that a transform has added to the envelope.
func copiesOf(r *shape.Record, envelope *shape.Shape, wanted []config.EnvelopeField) (copies []shape.Field, err error) {
	for _, w := range wanted {
		parent := envelope
		if w.Parent != "" {
			if parent, err = requireField(envelope, w.Parent); err != nil {
				return nil, err
			}
		}
		field := parent.Field(w.Name)
		if field == nil {
			field = envelope.Field(w.Name)
		}
		if field != nil {
			copies = append(copies, shape.Named(w.As, shape.Optionally(!r.IsNull(parent), basics(field))))
		}
	}
	return copies, nil
}

func (u unwrap) dropFields(r *shape.Record) error {
	i := slices.IndexFunc(r.Headers, func(h shape.Field) bool { return h.Name == u.DropHeader })
	if u.DropHeader == "" || i < 0 || r.IsNull(r.Headers[i].Shape) {
		return nil
	}
	list := r.Headers[i].Shape
	if list.Schema.Type != schemas.ConnectArray || list.Schema.Items.Type != schemas.ConnectString {
		return fmt.Errorf("the header %s is no list of names; name one that ExtractChangedRecordState makes", u.DropHeader)
	}
	names := map[string]bool{}
	for _, item := range list.Parts {
		if name, present := r.Text(item); present {
			names[name] = true
		}
	}
	if u.DropFromKey {
		r.Key = u.without(r.Key, names)
	}
	r.Value = u.without(r.Value, names)
	return nil
}

func (u unwrap) without(s *shape.Shape, names map[string]bool) *shape.Shape {
	if s.AlwaysNull() {
		return s
	}
	kept := slices.DeleteFunc(readFields(s, u.Nulls), func(f shape.Field) bool { return names[f.Name] && (f.Shape.Schema.Optional || !u.DropOnlyOptional) })
	if len(kept) == len(s.Schema.Fields) {
		return s
	}
	return basics(s).WithFields(kept...)
}
