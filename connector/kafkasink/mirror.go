package kafkasink

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

// mirrorHeader marks the offset records that are copies of our checkpoints.
const mirrorHeader = "__binwire.mirror"

// mirror is the connector's record in Connect's offsets topic, which tools read, and write to move the connector.
type mirror struct {
	partition kafka.TopicPartition
	key       []byte
}

// readMirror finds out whether someone has moved the offset, and sets state.Move if so. The entries, once
// stored with a checkpoint, keep the move from being made a second time.
func (s *Sink) readMirror(ctx context.Context, log *stateLog, state *offsets.State) (m mirror, adoption []offsets.Entry, err error) {
	topic := s.worker.Offsets.Name
	counts, err := s.cluster.PartitionCounts(ctx, []string{topic})
	if err != nil {
		return m, nil, err
	}
	if counts[topic] == 0 {
		return m, nil, fmt.Errorf("the offsets topic %s is gone; restart the worker to create it again", topic)
	}
	m.key = offsets.ConnectKey(s.settings.Name, s.settings.Format.TopicPrefix)
	m.partition = kafka.TopicPartition{Topic: topic, Partition: kafka.PartitionFor(m.key, counts[topic])}

	var value []byte
	at, adopted, ours := int64(-1), int64(-1), false
	_, err = readToEnd(ctx, s.cluster, m.partition, 0, kafka.Committed, func(record *kafka.Record) error {
		if bytes.Equal(record.Key, m.key) {
			at, value = record.Offset, bytes.Clone(record.Value)
			ours = slices.ContainsFunc(record.Headers, func(h kafka.Header) bool { return h.Key == mirrorHeader })
		}
		return nil
	})
	if err != nil {
		return m, nil, err
	}
	if _, err := log.get(adoptedKey, &adopted); err != nil {
		return m, nil, err
	}
	if at < 0 || state.Checkpoint != nil && (ours || at == adopted) {
		return m, nil, nil
	}
	state.Move = &offsets.Move{StateMissing: ours}
	if value != nil {
		to, err := offsets.ParseConnectOffset(value)
		if err != nil {
			return m, nil, fmt.Errorf("cannot adopt the record at offset %d of %s: %w; stop the connector, and change or delete its offsets", at, m.partition, err)
		}
		state.Move.To = &to
	}
	return m, []offsets.Entry{offsets.NewEntry(adoptedKey, at)}, nil
}

func (m mirror) batches(checkpoint offsets.Checkpoint) []*kafka.Batch {
	record := kafka.Record{Key: m.key, Value: checkpoint.ConnectOffset(), Headers: []kafka.Header{{Key: mirrorHeader, Value: []byte("1")}}}
	return kafka.BuildBatches(m.partition, []kafka.Record{record}, stateBatchBytes)
}
