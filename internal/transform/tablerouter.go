package transform

import (
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
)

// tableRouter is ByLogicalTableRouter: it sends the tables of several shards to one topic, under that topic's schema names.
type tableRouter struct{ *config.TableRouter }

func (t tableRouter) Apply(r *shape.Record) error {
	topic, matched, err := t.Topic.Apply(r.Topic)
	if !matched || err != nil {
		return err
	}
	if r.Key, err = t.routedKey(r, topic); err != nil {
		return err
	}
	if r.Topic = topic; !holdsChange(r) {
		return nil
	}
	fields := r.Value.Fields()
	for i, f := range fields {
		if f.Name == "before" || f.Name == "after" {
			fields[i].Shape = renamed(f.Shape, t.SchemaNames.Schema(topic+".Value"))
		}
	}
	r.Value = renamed(r.Value.WithFields(fields...), t.SchemaNames.Schema(topic+".Envelope"))
	return nil
}

func (t tableRouter) routedKey(r *shape.Record, topic string) (*shape.Shape, error) {
	if r.Key.AlwaysNull() {
		return nil, nil
	}
	if err := requireStruct(r.Key, "key"); err != nil {
		return nil, err
	}
	key := renamed(r.Key, t.SchemaNames.Schema(topic+".Key"))
	if !t.UniqueKeys {
		return key, nil
	}
	table, _, err := t.KeyValue.Apply(r.Topic)
	if err != nil {
		return nil, err
	}
	return extended(key, shape.Named(t.KeyField, shape.Text(table)))
}
