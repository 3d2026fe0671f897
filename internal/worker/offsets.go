package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

// Offset is a source partition and Debezium's offset in it, both as JSON.
type Offset struct {
	Partition json.RawMessage `json:"partition"`
	// Offset is JSON's null to erase the offset.
	Offset json.RawMessage `json:"offset"`
}

// Offsets reads a connector's offsets from Connect's offsets topic. It has one for each
// topic.prefix that it has run under.
func (w *Worker) Offsets(ctx context.Context, name string) ([]Offset, error) {
	if _, err := w.Connector(name); err != nil {
		return nil, err
	}
	var list []Offset
	err := w.bounded(ctx, func(ctx context.Context) error {
		byKey, err := w.readOffsets(ctx, name)
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			if json.Valid(byKey[key].Offset) {
				list = append(list, byKey[key])
			}
		}
		return err
	})
	return list, err
}

// readOffsets returns a connector's offsets by their records' keys, which are [name, partition].
func (w *Worker) readOffsets(ctx context.Context, name string) (map[string]Offset, error) {
	values, err := w.offsets.read(ctx)
	byKey := map[string]Offset{}
	for key, value := range values {
		var parts []json.RawMessage
		var owner string
		if json.Unmarshal([]byte(key), &parts) == nil && len(parts) == 2 && json.Unmarshal(parts[0], &owner) == nil && owner == name {
			byKey[key] = Offset{Partition: parts[1], Offset: value}
		}
	}
	return byKey, err
}

// AlterOffsets writes offsets for a stopped connector.
func (w *Worker) AlterOffsets(ctx context.Context, name string, list []Offset) error {
	return w.moveOffsets(ctx, name, func(_ context.Context, topicPrefix string) ([]kafka.Record, error) {
		records := make([]kafka.Record, len(list))
		for i, offset := range list {
			var err error
			if records[i], err = offset.record(name, topicPrefix); err != nil {
				return nil, fmt.Errorf("%w: %w", ErrBadOffset, err)
			}
		}
		return records, nil
	})
}

// ResetOffsets erases all offsets of a stopped connector.
func (w *Worker) ResetOffsets(ctx context.Context, name string) error {
	return w.moveOffsets(ctx, name, func(ctx context.Context, topicPrefix string) ([]kafka.Record, error) {
		byKey, err := w.readOffsets(ctx, name)
		// The state topic may hold a checkpoint that was never mirrored, and only a tombstone resets that.
		byKey[string(offsets.ConnectKey(name, topicPrefix))] = Offset{}
		var records []kafka.Record
		for key := range byKey {
			records = append(records, tombstone(key))
		}
		return records, err
	})
}

// moveOffsets writes plain records to the offsets topic. They lack the header with which the
// connector marks its own, so it adopts them at its next start.
func (w *Worker) moveOffsets(ctx context.Context, name string, decide func(ctx context.Context, topicPrefix string) ([]kafka.Record, error)) error {
	move := func(ctx context.Context) error {
		current := w.stored[name]
		switch {
		case current == nil:
			return ErrNotFound
		case current.target != targetStopped:
			return ErrNotStopped
		case current.refusal != nil:
			return fmt.Errorf("connector %s cannot run: %w", name, current.refusal)
		}
		// A draining task would write its last offset over ours.
		if err := w.awaitDrained(ctx, name); err != nil {
			return err
		}
		records, err := decide(ctx, current.settings.Format.TopicPrefix)
		if err != nil {
			return err
		}
		w.log.Info("moving offsets", "connector", name)
		return w.offsets.write(ctx, records)
	}
	return w.bounded(ctx, func(ctx context.Context) error { return w.asOwner(ctx, move) })
}

// record validates an offset that a user gave. Only an erasure may name an earlier topic.prefix.
func (o Offset) record(name, topicPrefix string) (kafka.Record, error) {
	var partition map[string]string
	erase := string(o.Offset) == "null"
	if json.Unmarshal(o.Partition, &partition) != nil || len(partition) != 1 || partition["server"] == "" ||
		!erase && partition["server"] != topicPrefix {
		return kafka.Record{}, fmt.Errorf(`"partition" has to be {"server": %q}, after the connector's topic.prefix`, topicPrefix)
	}
	key := offsets.ConnectKey(name, partition["server"])
	if erase {
		return kafka.Record{Key: key}, nil
	}
	var value bytes.Buffer
	if json.Compact(&value, o.Offset) != nil {
		return kafka.Record{}, fmt.Errorf(`there is no "offset" for %s; give {"file": ..., "pos": ...}, or null to erase it`, topicPrefix)
	}
	_, err := offsets.ParseConnectOffset(value.Bytes())
	return kafka.Record{Key: key, Value: value.Bytes()}, err
}
