package kafkasink

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

const (
	// mirrorHeader marks the offset records that are copies of our checkpoints.
	mirrorHeader = "__binwire.mirror"
	// firstLookBack is how many offsets the search for the connector's record covers at first.
	firstLookBack = 256
)

// mirror is the connector's record in Connect's offsets topic, which tools read, and write to move the connector.
type mirror struct {
	// partitions has the record's place in each of the connector's offsets topics.
	partitions []kafka.TopicPartition
	key        []byte
}

// offsetsTopics lists the connector's own offsets topic, if it has one, and the worker's. All are written, and
// the first that has a record counts.
func offsetsTopics(settings *config.Connector, worker *config.Worker) []string {
	if settings.OffsetsTopic == "" {
		return []string{worker.Offsets.Name}
	}
	return []string{settings.OffsetsTopic, worker.Offsets.Name}
}

// locateMirror also returns the record that counts, or nil.
func (s *Sink) locateMirror(ctx context.Context) (m mirror, last *offsetRecord, err error) {
	m.key = offsets.ConnectKey(s.settings.Name, s.settings.Format.TopicPrefix)
	for _, topic := range offsetsTopics(s.settings, s.worker) {
		counts, err := s.cluster.PartitionCounts(ctx, []string{topic})
		if err != nil {
			return m, nil, err
		}
		if counts[topic] == 0 {
			return m, nil, fmt.Errorf("the offsets topic %s is gone; restart the worker to create it again", topic)
		}
		partition := kafka.TopicPartition{Topic: topic, Partition: kafka.PartitionFor(m.key, counts[topic])}
		if m.partitions = append(m.partitions, partition); last == nil {
			if last, err = m.lastRecord(ctx, s.cluster, partition); err != nil {
				return m, nil, err
			}
		}
	}
	return m, last, nil
}

// readMirror finds out whether someone has moved the offset, and sets state.Move if so. The entries, once
// stored with a checkpoint, keep the move from being made a second time.
func (s *Sink) readMirror(ctx context.Context, log *stateLog, state *offsets.State) (m mirror, adoption []offsets.Entry, err error) {
	m, last, err := s.locateMirror(ctx)
	if err != nil || last == nil {
		return m, nil, err
	}
	adopted, noteKey := int64(-1), s.noteKey(last)
	if _, err := log.get(noteKey, &adopted); err != nil {
		return m, nil, err
	}
	if state.Checkpoint != nil && (last.ours || last.offset == adopted) {
		return m, nil, nil
	}
	state.Move = &offsets.Move{StateMissing: last.ours}
	if last.value != nil {
		to, err := offsets.ParseConnectOffset(last.value)
		if err != nil {
			return m, nil, fmt.Errorf("cannot adopt the record at offset %d of %s: %w; stop the connector, and change or delete its offsets", last.offset, last.partition, err)
		}
		state.Move.To, state.Move.Record = &to, last.value
	}
	return m, []offsets.Entry{offsets.NewEntry(noteKey, last.offset)}, nil
}

// noteKey is that of the state's entry which says that a record has been adopted.
func (s *Sink) noteKey(record *offsetRecord) string {
	if record.partition.Topic == s.worker.Offsets.Name {
		return adoptedKey
	}
	return adoptedKey + ":" + record.partition.Topic
}

// offsetRecord is one of the connector's records in the offsets topic. A nil value is a tombstone.
type offsetRecord struct {
	partition kafka.TopicPartition
	offset    int64
	value     []byte
	ours      bool
}

// lastRecord searches back from the log's end, since every checkpoint lengthens the log, and by default Kafka
// compacts it only by the gigabyte. It returns nil if the connector has no record.
func (m mirror) lastRecord(ctx context.Context, c cluster, partition kafka.TopicPartition) (last *offsetRecord, err error) {
	to, err := endOf(ctx, c, partition)
	for span := int64(firstLookBack); err == nil && last == nil && to > 0; to, span = to-span, 8*span {
		err = c.Read(ctx, partition, max(to-span, 0), to, kafka.Committed, func(record *kafka.Record) error {
			if bytes.Equal(record.Key, m.key) {
				ours := slices.ContainsFunc(record.Headers, func(h kafka.Header) bool { return h.Key == mirrorHeader })
				last = &offsetRecord{partition, record.Offset, bytes.Clone(record.Value), ours}
			}
			return nil
		})
	}
	return last, err
}

func (m mirror) batches(checkpoint offsets.Checkpoint) (batches []*kafka.Batch) {
	record := kafka.Record{Key: m.key, Value: checkpoint.ConnectOffset(), Headers: []kafka.Header{{Key: mirrorHeader, Value: []byte("1")}}}
	for _, partition := range m.partitions {
		batches = append(batches, kafka.BuildBatches(partition, []kafka.Record{record}, stateBatchBytes)...)
	}
	return batches
}
