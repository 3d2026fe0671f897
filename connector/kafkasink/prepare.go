package kafkasink

import (
	"context"
	"fmt"
	"iter"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
)

// batchBytes bounds a batch before compression, which is what a consumer has to hold, and a broker that compresses anew.
const batchBytes = 1 << 20

// prepared is a unit's records, as finished batches.
type prepared struct {
	batches []*kafka.Batch
	write   func(context.Context, []*kafka.Batch) (connector.Pending, error)
}

func (p prepared) Size() int {
	size := 0
	for _, batch := range p.batches {
		size += batch.Size()
	}
	return size
}

func (p prepared) Write(ctx context.Context) (connector.Pending, error) {
	return p.write(ctx, p.batches)
}

// preparer encodes changes and sorts their records into batches. It belongs to one goroutine at a time.
type preparer struct {
	topics         *topics
	maxRecordBytes int
	encoder        *envelope.Encoder
	ids            idWriter
	outputs        map[string]*topicOutput
	last           *topicOutput
	open           []*kafka.BatchBuilder
	sealed         []*kafka.Batch
}

// topicOutput is a preparer's batches for one topic.
type topicOutput struct {
	name string
	kafka.Topic
	builders []kafka.BatchBuilder
}

func (s *session) prepare(ctx context.Context, changes iter.Seq[*envelope.Change]) ([]*kafka.Batch, error) {
	p, reused := s.preparers.Get().(*preparer)
	if !reused {
		p = &preparer{topics: s.topics, maxRecordBytes: s.sink.settings.MaxRecordBytes, encoder: s.sink.format.NewEncoder(), outputs: map[string]*topicOutput{}}
	}
	p.encoder.Tick()
	var change *envelope.Change
	add := func(record *envelope.Record) error { return p.add(ctx, change, record) }
	for change = range changes {
		if err := p.encoder.Encode(change, add); err != nil {
			return nil, err
		}
	}
	for _, builder := range p.open {
		if builder.Len() > 0 {
			p.sealed = append(p.sealed, builder.Seal())
		}
	}
	batches := p.sealed
	p.open, p.sealed = p.open[:0], nil
	s.preparers.Put(p)
	return batches, nil
}

func (p *preparer) add(ctx context.Context, change *envelope.Change, record *envelope.Record) error {
	if p.last == nil || p.last.name != record.Topic {
		if err := p.turnTo(ctx, record.Topic); err != nil {
			return err
		}
	}
	headers := record.Headers
	if len(change.Source.Transaction) > 0 && change.Op != envelope.OpHeartbeat {
		headers = append(headers, kafka.Header{Key: idHeader, Value: p.ids.write(change, record.Role)})
	}
	size := kafka.RecordSize(record.Key, record.Value, headers)
	if size > p.maxRecordBytes {
		return fmt.Errorf("%s makes a record of %d bytes, and the limit is %d; raise producer.override.max.request.size, and the topic's max.message.bytes to match, or leave the large column out with column.exclude.list",
			change.Describe(), size, p.maxRecordBytes)
	}
	builder, limit := &p.last.builders[p.last.partitionOf(record)], min(batchBytes, p.last.MaxBatchBytes)
	if builder.Len() == 0 {
		p.open = append(p.open, builder)
	} else if builder.Size()+size > limit {
		p.sealed = append(p.sealed, builder.Seal())
	}
	builder.Append(record.Key, record.Value, headers)
	if builder.Size() <= limit {
		return nil
	}
	// The record is alone in its batch, and only compression can make it fit. If we may not read the limit, the broker decides.
	alone := builder.Seal()
	if p.sealed = append(p.sealed, alone); alone.Size() > p.last.MaxBatchBytes && !p.last.Assumed {
		return fmt.Errorf("%s takes %d bytes when compressed, and topic %s allows %d; raise the topic's max.message.bytes, or leave the large column out with column.exclude.list",
			change.Describe(), alone.Size(), record.Topic, p.last.MaxBatchBytes)
	}
	return nil
}

func (p *preparer) turnTo(ctx context.Context, name string) error {
	if p.last = p.outputs[name]; p.last != nil {
		return nil
	}
	topic, err := p.topics.use(ctx, name)
	if err != nil {
		return err
	}
	p.last = &topicOutput{name, topic, make([]kafka.BatchBuilder, topic.Partitions)}
	for i := range p.last.builders {
		p.last.builders[i].Reset(kafka.TopicPartition{Topic: name, Partition: int32(i)})
	}
	p.outputs[name] = p.last
	return nil
}

// partitionOf gives the records that have no key one partition, which keeps them in order and alike in every replay.
func (t *topicOutput) partitionOf(record *envelope.Record) int32 {
	switch {
	case record.FirstPartition || t.Partitions == 1:
		return 0
	case record.Key == nil:
		return kafka.PartitionFor([]byte(t.name), t.Partitions)
	}
	return kafka.PartitionFor(record.Key, t.Partitions)
}
