package transform

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// outbox is outbox.EventRouter: each row that is inserted into an outbox table is a message, which names its own topic.
type outbox struct {
	*config.Outbox
	log *slog.Logger
}

func (o outbox) Apply(r *shape.Record) error {
	if r.Dropped = r.Value.AlwaysNull(); r.Dropped || !isEnvelope(r.Value) {
		return nil
	}
	opField, err := typedField(r.Value, "op", schemas.ConnectString)
	if err != nil {
		return err
	}
	switch op, _ := r.Text(opField); op {
	case "d", "t": // how an outbox is emptied
		r.Dropped = true
		return nil
	case "u":
		r.Dropped = true
		return o.reportUpdate(r.Topic)
	}
	row := r.Settle(r.Value.Field("after"))
	if err := requireStruct(row, "after"); err != nil {
		return err
	}
	return o.publish(r, row)
}

func (o outbox) reportUpdate(topic string) error {
	if o.OnUpdate == "fatal" {
		return errors.New("an outbox row was updated; only insert and delete them, or set table.op.invalid.behavior to warn to pass over updates")
	}
	level := slog.LevelWarn
	if o.OnUpdate == "error" {
		level = slog.LevelError
	}
	o.log.Log(context.Background(), level, "an outbox row was updated, which publishes nothing; not every further update is logged", "topic", topic)
	return nil
}

func (o outbox) publish(r *shape.Record, row *shape.Shape) error {
	for _, name := range []string{o.Payload, o.ID, o.Key} {
		if _, err := requireField(row, name); err != nil {
			return err
		}
	}
	route, err := o.route(r, row)
	if err != nil {
		return err
	}
	if r.Timestamp, err = o.timestamp(r, row); err != nil {
		return err
	}
	r.Key, r.Partition = row.Field(o.Key).OrDefault(o.Nulls), nil
	r.Headers = append(r.Headers, shape.Named("id", row.Field(o.ID).OrDefault(o.Nulls)))
	beside, err := o.placeExtras(r, row)
	if err != nil {
		return err
	}
	switch payload := row.Field(o.Payload).OrDefault(o.Nulls); {
	case o.EmptyIsTombstone && isBlank(r, payload):
		r.Value = nil
	case slices.ContainsFunc(o.Extras, func(e config.OutboxExtra) bool { return e.Place == config.InEnvelope }):
		r.Value, err = o.wrapped(r, row, route, append([]shape.Field{shape.Named("payload", o.expanded(r, payload))}, beside...))
	default:
		r.Value = o.expanded(r, payload)
	}
	return err
}

// route sets the topic, and returns the value that it is named after.
func (o outbox) route(r *shape.Record, row *shape.Shape) (string, error) {
	column, err := typedField(row, o.RouteBy, schemas.ConnectString)
	if err != nil {
		return "", err
	}
	value, present := r.Text(column)
	if !present {
		return "", fmt.Errorf("the column %s is NULL, so the event has no topic; make it NOT NULL", o.RouteBy)
	}
	r.Topic, _, err = o.Topic.Apply(value)
	return value, err
}

// timestamp is the envelope's where the row has none.
func (o outbox) timestamp(r *shape.Record, row *shape.Shape) (*shape.Shape, error) {
	processed, err := typedField(r.Value, "ts_ms", schemas.ConnectInt64)
	if o.Timestamp == "" || err != nil {
		return processed, err
	}
	column, err := typedField(row, o.Timestamp, schemas.ConnectInt64)
	if err != nil {
		return nil, err
	}
	perMilli := ticksPerSecond(column.Schema) / 1000
	return r.Compute(processed.Schema, func(row *shape.Row) (schemas.Value, error) {
		switch value := row.Value(column); {
		case value.Kind == schemas.KindNull:
			return row.Value(processed), nil
		case perMilli == 0:
			return value, fmt.Errorf("the column %s is no time; name a DATETIME in table.field.event.timestamp", o.Timestamp)
		default:
			return schemas.IntValue(int64(value.Bits) / perMilli), nil
		}
	}), nil
}

// placeExtras returns those that go beside the payload.
func (o outbox) placeExtras(r *shape.Record, row *shape.Shape) (beside []shape.Field, err error) {
	for _, extra := range o.Extras {
		column, err := requireField(row, extra.Column)
		switch {
		case err != nil && o.SkipMissing:
			continue
		case err != nil:
		case extra.Place == config.InHeader:
			r.Headers = append(r.Headers, shape.Named(extra.As, column.OrDefault(o.Nulls)))
		case extra.Place == config.InEnvelope:
			beside = append(beside, shape.Named(extra.As, column.OrDefault(o.Nulls)))
		default:
			r.Partition, err = typedField(row, extra.Column, schemas.ConnectInt32)
		}
		if err != nil {
			return nil, err
		}
	}
	return beside, nil
}

// wrapped names its struct like the row, with the route before the last part.
func (o outbox) wrapped(r *shape.Record, row *shape.Shape, route string, fields []shape.Field) (*shape.Shape, error) {
	last := strings.LastIndexByte(row.Schema.Name, '.') + 1
	name := row.Schema.Name[:last] + route + "." + row.Schema.Name[last:]
	if o.Version == "" {
		return rebuilt(shape.Struct(name, 0), fields)
	}
	column, err := typedField(row, o.Version, schemas.ConnectInt32)
	if err != nil {
		return nil, err
	}
	version, _ := strconv.Atoi(r.Ask(func(row *shape.Row, dst []byte) ([]byte, error) { // no answer is no version
		if value := row.Value(column); value.Kind != schemas.KindNull {
			dst = schemas.AppendInt(dst, int64(value.Bits))
		}
		return dst, nil
	}))
	return rebuilt(shape.Struct(name, version), fields)
}

// isBlank takes every control character for a space, as Java's String.trim does.
func isBlank(r *shape.Record, payload *shape.Shape) bool {
	return r.Test(func(row *shape.Row) (bool, error) {
		value := row.Value(payload)
		return value.Kind == schemas.KindNull || value.Kind == schemas.KindText && !bytes.ContainsFunc(value.Bytes, func(c rune) bool { return c > ' ' }), nil
	})
}
