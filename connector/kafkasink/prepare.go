package kafkasink

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
)

const (
	// A broker spends as much on a batch as on dozens of records, so a unit should give each partition wantedBytes
	// before compression, and them all requestBytes, which nearly fills one batch. That waits in memory, so it may
	// not come to more than spreadBytes. None of these is a limit: a topic's fill cuts the batches.
	wantedBytes  = 64 << 10
	requestBytes = rawBatchBytes * 7 / 8
	spreadBytes  = 6 << 20
	// batchMargin is more than a batch takes beside its records.
	batchMargin = 128
)

type writeFunc func(context.Context, []*kafka.Batch) (connector.Pending, error)

// prepared is a unit's records, as finished batches.
type prepared struct {
	batches  []*kafka.Batch
	findings connector.Findings
	write    writeFunc
}

func (p *prepared) Size() int {
	size := 0
	for _, batch := range p.batches {
		size += batch.Size()
	}
	return size
}

func (p *prepared) Findings() connector.Findings { return p.findings }

func (p *prepared) Write(ctx context.Context) (connector.Pending, error) {
	return p.write(ctx, p.batches)
}

// preparer encodes changes and sorts their records into batches. It belongs to one goroutine at a time.
type preparer struct {
	sink    *Sink
	topics  *topics
	encoder *envelope.Encoder
	ids     idWriter
	outputs map[string]*topicOutput
	last    *topicOutput
	// staged has an item for each record of the change in hand.
	staged []stagedRecord

	result *prepared
	tally  *connector.Tally
	// open lists the builders that have had records, and bytes is about the size of those before compression.
	open  []*kafka.BatchBuilder
	bytes int
}

// stagedRecord is a record that has been found to fit.
type stagedRecord struct {
	out  *topicOutput
	size int
	// alone is the record's own batch, if it is so large that only compression could tell.
	alone *kafka.Batch
}

// topicOutput is a preparer's batches for one topic.
type topicOutput struct {
	name string
	topic
	// fill and rawFill are the topic's, and a record of up to roomy bytes is certain to fit.
	fill, rawFill, roomy int
	builders             []kafka.BatchBuilder
}

func (s *session) prepare(ctx context.Context, changes iter.Seq[*envelope.Change], write writeFunc) (connector.Batch, error) {
	p, reused := s.preparers.Get().(*preparer)
	if !reused {
		p = &preparer{sink: s.sink, topics: s.topics, encoder: s.sink.format.NewEncoder(), outputs: map[string]*topicOutput{}}
	}
	p.encoder.Tick()
	result := &prepared{write: write}
	p.result, p.tally = result, connector.TallyOf(ctx)
	for change := range changes {
		if err := p.publish(ctx, change); err != nil {
			return nil, err
		}
	}
	for _, builder := range p.open {
		p.seal(builder)
	}
	result.findings.Stretch = float64(min(max(len(p.open)*wantedBytes, requestBytes), spreadBytes)) / float64(max(p.bytes, 1))
	p.result, p.open, p.bytes = nil, p.open[:0], 0
	p.encoder.Tick() // which lets go of a huge row
	s.preparers.Put(p)
	return result, nil
}

// publish adds all of a change's records, or none. As on Connect, a tombstone that fails does not take the others along.
func (p *preparer) publish(ctx context.Context, change *envelope.Change) error {
	p.ids.turnTo(change)
	records, err := p.encoder.Records(change)
	if unknown, ok := errors.AsType[*envelope.UnknownSchema](err); ok {
		if err := p.sink.schemas.identify(ctx, change, unknown); err != nil {
			return err
		}
		return p.publish(ctx, change)
	}
	badTombstone, alone := errors.AsType[*envelope.TombstoneError](err)
	if err != nil && !alone {
		return p.omit(ctx, change, flawOf(err), err)
	}
	if err := p.stage(ctx, records); err != nil {
		return err
	}
	if err := p.checkPartitions(records); err != nil {
		return p.omit(ctx, change, untransformable, fmt.Errorf("cannot publish %s: %w", p.sink.format.Describe(change), err))
	}
	if err := p.add(records); err != nil {
		return p.omit(ctx, change, tooLarge, fmt.Errorf("%s %w, or leave the large column out with column.exclude.list", p.sink.format.Describe(change), err))
	}
	if len(records) > 0 {
		p.tally.Add(change)
	}
	if alone {
		return p.omit(ctx, change, flawOf(badTombstone), badTombstone)
	}
	return nil
}

// stage opens the topics of a change's records, which transforms may have sent different ways.
func (p *preparer) stage(ctx context.Context, records []envelope.Record) error {
	p.staged = p.staged[:0]
	for i := range records {
		if err := p.turnTo(ctx, records[i].Topic); err != nil {
			return err
		}
		p.staged = append(p.staged, stagedRecord{out: p.last})
	}
	return nil
}

func (p *preparer) checkPartitions(records []envelope.Record) error {
	for i := range records {
		if r, out := &records[i], p.staged[i].out; r.HasPartition && r.Partition >= out.Partitions {
			return fmt.Errorf("the transforms give it partition %d, and topic %s has %d; add partitions to the topic", r.Partition, out.name, out.Partitions)
		}
	}
	return nil
}

// add adds the staged records, unless one is too large. Its error is the rest of a sentence about their change.
func (p *preparer) add(records []envelope.Record) (err error) {
	for i := range records {
		r, staged := &records[i], &p.staged[i]
		if staged.size = kafka.RecordSize(r.Key, r.Value, r.Headers) + p.ids.stem + idMargin; staged.size > staged.out.roomy {
			if staged.alone, err = p.sealAlone(staged.out, r); err != nil {
				return err
			}
		}
	}
	for i := range records {
		p.place(&records[i], p.staged[i])
	}
	clear(p.staged)
	return nil
}

func (p *preparer) sealAlone(out *topicOutput, record *envelope.Record) (*kafka.Batch, error) {
	headers := p.ids.headers(record)
	if size, limit := kafka.RecordSize(record.Key, record.Value, headers), p.sink.settings.MaxRecordBytes; size > limit {
		return nil, fmt.Errorf("makes a record of %d bytes, and the limit is %d; raise producer.override.max.request.size, and the topic's max.message.bytes to match", size, limit)
	}
	var builder kafka.BatchBuilder
	builder.Reset(kafka.TopicPartition{Topic: out.name, Partition: out.partitionOf(record)})
	builder.AppendAt(timestampOf(record), record.Key, record.Value, headers)
	alone := builder.Seal()
	if alone.Size() <= out.limit() {
		return alone, nil
	}
	defer alone.Release()
	p.topics.outgrow(out.name)
	if out.refused > 0 {
		return nil, fmt.Errorf("takes %d bytes when compressed, and the broker has refused %d for topic %s; raise the topic's max.message.bytes, and its segment.bytes if that is smaller",
			alone.Size(), out.refused, out.name)
	}
	return nil, fmt.Errorf("takes %d bytes when compressed, and topic %s allows %d; raise the topic's max.message.bytes", alone.Size(), out.name, out.MaxBatchBytes)
}

func (p *preparer) place(record *envelope.Record, staged stagedRecord) {
	builder := &staged.out.builders[staged.out.partitionOf(record)]
	p.bytes += staged.size
	switch {
	case staged.alone != nil:
		p.seal(builder)
		p.result.batches = append(p.result.batches, staged.alone)
		return
	case builder.Len() == 0:
		p.open = append(p.open, builder)
	case builder.PackedSize()+staged.size > staged.out.fill || builder.Size()+staged.size > staged.out.rawFill:
		p.seal(builder)
	}
	builder.AppendAt(timestampOf(record), record.Key, record.Value, p.ids.headers(record))
}

func timestampOf(record *envelope.Record) int64 {
	if record.HasTimestamp {
		return record.Timestamp
	}
	return kafka.Now
}

func (p *preparer) seal(builder *kafka.BatchBuilder) {
	if builder.Len() > 0 {
		p.result.batches = append(p.result.batches, builder.Seal())
	}
}

func (p *preparer) turnTo(ctx context.Context, name string) error {
	if p.last != nil && p.last.name == name {
		return nil
	}
	if p.last = p.outputs[name]; p.last != nil {
		return nil
	}
	topic, err := p.topics.use(ctx, name)
	if err != nil {
		return err
	}
	p.last = &topicOutput{
		name: name, topic: topic, builders: make([]kafka.BatchBuilder, topic.Partitions),
		fill: topic.fill(), rawFill: topic.rawFill(), roomy: min(topic.fill()-batchMargin, p.sink.settings.MaxRecordBytes),
	}
	for i := range p.last.builders {
		p.last.builders[i].Reset(kafka.TopicPartition{Topic: name, Partition: int32(i)})
	}
	p.outputs[name] = p.last
	return nil
}

// partitionOf gives the records that have no key one partition, which keeps them in order and alike in every replay.
func (t *topicOutput) partitionOf(record *envelope.Record) int32 {
	switch {
	case record.HasPartition:
		return record.Partition
	case t.Partitions == 1:
		return 0
	case record.Key == nil:
		return kafka.PartitionFor([]byte(t.name), t.Partitions)
	}
	return kafka.PartitionFor(record.Key, t.Partitions)
}
