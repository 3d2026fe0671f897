package kafkasink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/kafka"
)

// broker is Kafka in memory, with its rules for epochs, sequences and transactions. Nothing in it runs by itself.
type broker struct {
	partitionsPerTopic int32
	topics             map[string][]*partitionLog
	lastProducerID     int64
	// transactor is the current holder of the one transactional id, and open is its transaction.
	transactor kafka.Identity
	open       *outcome
	// wires holds every producer's requests that have been sent but not answered.
	wires []*wire
	// denied is a topic on which the connector has no ACL.
	denied string
	// recreations counts the earlier topics of each name.
	recreations map[string]int
	// gone is a topic that has no id, since it has been deleted.
	gone string
	// hiddenLimit, if set, is the largest batch of changes that is accepted, whatever the topics' settings say.
	hiddenLimit int
	// recordsRead counts what all reads have visited.
	recordsRead int
}

type outcome struct{ ended, committed bool }

type storedRecord struct {
	kafka.Record
	transaction *outcome
}

type partitionLog struct {
	records   []storedRecord
	end       int64
	producers map[int64]*producerState
}

type producerState struct {
	epoch int16
	// ends gives where each of this epoch's batches ended, by its sequence.
	ends []int64
}

// wire carries one producer's batches to one partition, in order.
type wire struct {
	from      *fakeProducer
	partition kafka.TopicPartition
	queue     []*request
	sent      int
}

type request struct {
	records  []kafka.Record
	size     int
	sequence int
	answered bool
	end      int64
}

func (b *broker) topic(name string, partitions int32) kafka.Topic {
	for int32(len(b.topics[name])) < partitions {
		b.topics[name] = append(b.topics[name], &partitionLog{producers: map[int64]*producerState{}})
	}
	return kafka.Topic{Partitions: int32(len(b.topics[name])), MaxBatchBytes: 1 << 20, Compacted: true}
}

func (b *broker) log(tp kafka.TopicPartition) *partitionLog { return b.topics[tp.Topic][tp.Partition] }

// deliver lets the broker handle a wire's oldest request. If the answer is lost, the request stays to be sent again.
func (b *broker) deliver(w *wire, loseAnswer bool) {
	r := w.queue[0]
	if b.hiddenLimit > 0 && r.size > b.hiddenLimit && strings.HasPrefix(w.partition.Topic, "p.") {
		w.from.failure = &kafka.PartitionError{TopicPartition: w.partition, Err: &kafka.SizeError{Bytes: r.size, Err: kafka.ErrTooLarge}}
		w.queue = nil
		return
	}
	end, err := b.append(w, r)
	switch {
	case err != nil:
		w.from.failure, w.queue = &kafka.PartitionError{TopicPartition: w.partition, Err: err}, nil
	case !loseAnswer:
		r.answered, r.end, w.queue = true, end, w.queue[1:]
	}
}

func (b *broker) append(w *wire, r *request) (end int64, err error) {
	who, log := w.from.identity, b.log(w.partition)
	state := log.producers[who.ID]
	switch {
	case w.from.transactional && who != b.transactor, state != nil && who.Epoch < state.epoch:
		return 0, kafka.ErrFenced
	case state == nil || who.Epoch > state.epoch:
		state = &producerState{epoch: who.Epoch}
		log.producers[who.ID] = state
	}
	if r.sequence < len(state.ends) {
		return state.ends[r.sequence], nil
	}
	if r.sequence > len(state.ends) {
		return 0, kafka.ErrSequence
	}
	for _, record := range r.records {
		record.Offset, record.Producer, record.Transactional = log.end, who, w.from.transactional
		stored := storedRecord{Record: record}
		if w.from.transactional {
			stored.transaction = b.open
		}
		log.records = append(log.records, stored)
		log.end++
	}
	state.ends = append(state.ends, log.end)
	return log.end, nil
}

func (b *broker) endTransaction(commit bool) {
	if b.open != nil {
		*b.open = outcome{true, commit}
	}
	b.open = &outcome{}
}

// compact keeps the last record of each key, up to the first open transaction.
func (l *partitionLog) compact() {
	stable := slices.IndexFunc(l.records, func(r storedRecord) bool { return r.transaction != nil && !r.transaction.ended })
	if stable < 0 {
		stable = len(l.records)
	}
	last := map[string]int64{}
	for _, record := range l.records[:stable] {
		if record.visible() {
			last[string(record.Key)] = record.Offset
		}
	}
	kept := slices.DeleteFunc(slices.Clone(l.records[:stable]), func(r storedRecord) bool { return !r.visible() || last[string(r.Key)] != r.Offset })
	l.records = append(kept, l.records[stable:]...)
}

func (r storedRecord) visible() bool { return r.transaction == nil || r.transaction.committed }

var errKilled = errors.New("the process was killed")

// client is one process's view of the broker. Every call first lets the rest of the world move.
type client struct {
	*broker
	// pause returns false once the process has been killed.
	pause     func() bool
	producers []*fakeProducer
	// loseCommitAnswer is asked at each commit.
	loseCommitAnswer func() bool
}

func (c *client) turn() error {
	if !c.pause() {
		return errKilled
	}
	return nil
}

func (c *client) EnsureTopic(_ context.Context, spec kafka.TopicSpec) (kafka.Topic, error) {
	return c.topic(spec.Name, int32(spec.Partitions)), c.turn()
}

func (c *client) UseTopics(_ context.Context, names ...string) (map[string]kafka.Topic, error) {
	topics := map[string]kafka.Topic{}
	for _, name := range names {
		topics[name] = c.topic(name, c.partitionsPerTopic)
	}
	return topics, c.turn()
}

func (c *client) TopicIDs(_ context.Context, topics []string) (map[string]string, error) {
	ids := map[string]string{}
	for _, name := range topics {
		if name != c.gone {
			ids[name] = fmt.Sprint(name, c.recreations[name])
		}
	}
	return ids, nil
}

func (c *client) PartitionCounts(_ context.Context, topics []string) (map[string]int32, error) {
	counts := map[string]int32{}
	for _, name := range topics {
		counts[name] = int32(len(c.topics[name]))
	}
	return counts, c.turn()
}

func (c *client) EndOffsets(_ context.Context, partitions []kafka.TopicPartition) (map[kafka.TopicPartition]int64, error) {
	ends := map[kafka.TopicPartition]int64{}
	for _, tp := range partitions {
		if tp.Topic == c.denied {
			return nil, kafka.ErrDenied
		}
		ends[tp] = c.log(tp).end
	}
	return ends, c.turn()
}

func (c *client) Read(_ context.Context, tp kafka.TopicPartition, from, to int64, isolation kafka.Isolation, visit func(*kafka.Record) error) error {
	for _, record := range c.log(tp).records {
		if record.Offset < from || record.Offset >= to {
			continue
		}
		for isolation == kafka.Committed && record.transaction != nil && !record.transaction.ended {
			if err := c.turn(); err != nil {
				return err
			}
		}
		if isolation == kafka.Uncommitted || record.visible() {
			c.recordsRead++
			if err := visit(&record.Record); err != nil {
				return err
			}
		}
	}
	return c.turn()
}

func (c *client) NewProducerID(context.Context) (kafka.Identity, error) {
	c.lastProducerID++
	return kafka.Identity{ID: c.lastProducerID}, c.turn()
}

func (c *client) idempotentProducer(identity kafka.Identity) producer {
	p := &fakeProducer{client: c, identity: identity, wires: map[kafka.TopicPartition]*wire{}}
	c.producers = append(c.producers, p)
	return p
}

func (c *client) transactionalProducer(context.Context, string) (producer, error) {
	const transactorID = 1 << 40
	c.transactor = kafka.Identity{ID: transactorID, Epoch: c.transactor.Epoch + 1}
	c.endTransaction(false)
	p := &fakeProducer{client: c, identity: c.transactor, transactional: true, wires: map[kafka.TopicPartition]*wire{}}
	c.producers = append(c.producers, p)
	return p, c.turn()
}

type fakeProducer struct {
	client        *client
	identity      kafka.Identity
	transactional bool
	wires         map[kafka.TopicPartition]*wire
	requests      []*request
	failure       error
}

func (p *fakeProducer) send(batches []*kafka.Batch) receipt {
	var requests []*request
	for _, batch := range batches {
		w := p.wires[batch.TopicPartition]
		if w == nil {
			w = &wire{from: p, partition: batch.TopicPartition}
			p.wires[w.partition], p.client.wires = w, append(p.client.wires, w)
		}
		r := &request{records: copyRecords(batch), size: batch.Size(), sequence: w.sent}
		if requests = append(requests, r); p.failure == nil {
			w.queue, w.sent = append(w.queue, r), w.sent+1
		}
	}
	p.requests = append(p.requests, requests...)
	return func(context.Context) ([]placement, error) {
		if err := p.await(requests); err != nil {
			return nil, err
		}
		placements := make([]placement, len(batches))
		for i, batch := range batches {
			placements[i] = placement{batch.TopicPartition, requests[i].end, batch.Len()}
		}
		return placements, nil
	}
}

func (p *fakeProducer) await(requests []*request) error {
	for {
		if err := p.client.turn(); err != nil || p.failure != nil && !p.landing() {
			return errors.Join(err, p.failure)
		}
		if p.failure == nil && !slices.ContainsFunc(requests, func(r *request) bool { return !r.answered }) {
			return nil
		}
	}
}

// landing reports whether a producer that has had a batch refused for its size still waits for other answers.
func (p *fakeProducer) landing() bool {
	return errors.Is(p.failure, kafka.ErrTooLarge) &&
		slices.ContainsFunc(p.client.wires, func(w *wire) bool { return w.from == p && len(w.queue) > 0 })
}

func (p *fakeProducer) Commit(context.Context) error {
	if err := p.await(p.requests); err != nil {
		return err
	}
	p.requests = nil
	if p.identity != p.client.transactor {
		return kafka.ErrFenced
	}
	if p.client.loseCommitAnswer() {
		if p.client.loseCommitAnswer() {
			p.client.endTransaction(true)
		}
		return kafka.ErrUnanswered
	}
	p.client.endTransaction(true)
	return p.client.turn()
}

// Close leaves what has been sent on its way, as closing a socket does.
func (p *fakeProducer) Close() {}

func copyRecords(batch *kafka.Batch) []kafka.Record {
	var records []kafka.Record
	err := batch.Records(func(record *kafka.Record) error {
		copied := kafka.Record{Key: bytes.Clone(record.Key), Value: bytes.Clone(record.Value)}
		for _, header := range record.Headers {
			copied.Headers = append(copied.Headers, kafka.Header{Key: header.Key, Value: bytes.Clone(header.Value)})
		}
		records = append(records, copied)
		return nil
	})
	if err != nil {
		panic(err)
	}
	return records
}
