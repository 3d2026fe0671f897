package kafkasink

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/schemas"
)

const (
	// recountInterval separates the looks for partitions that have been added, and for limits that have been raised.
	recountInterval = 30 * time.Second
	// batchBytes bounds a batch as it is stored, and rawBatchBytes before compression, which is what a consumer has to hold.
	// Only five batches of a partition can be in flight, so their size limits the rate to a distant broker.
	batchBytes, rawBatchBytes = 1 << 20, 4 << 20
	// clockMargin is more than what the time in a record can change of its compressed size, from one replay to the next.
	clockMargin = 64
)

// refusals holds, by topic, the smallest batch that a broker has refused although the topic's settings seemed to allow it.
type refusals map[string]refusal

type refusal struct {
	// Bytes is 0 if the topic was taken to be Verbatim. The broker may have judged the batch by another size than
	// the compressed one, so that says nothing of a single row, and only ends the filling of batches by it.
	Bytes int `json:"bytes"`
	// Stated is what max.message.bytes was read or taken to be. Once that changes, the refusal says nothing.
	Stated int `json:"stated"`
}

// topic is what a session goes by when it writes one.
type topic struct {
	kafka.Topic
	// refused is the size of a batch that the broker is known to refuse, or 0.
	refused int
}

// fill is how large a batch of several records may get. It halves with each refusal, so few are needed.
func (t topic) fill() int {
	if t.refused > 0 {
		return min(batchBytes, t.MaxBatchBytes, t.refused/2)
	}
	return min(batchBytes, t.MaxBatchBytes)
}

// rawFill is how large it may get before compression.
func (t topic) rawFill() int {
	if t.Verbatim {
		return rawBatchBytes
	}
	return t.fill()
}

// limit is the largest batch that is worth sending. If we may not read the topic's settings, the broker decides.
func (t topic) limit() int {
	limit := t.MaxBatchBytes
	if t.Assumed {
		limit = math.MaxInt
	}
	if t.refused > 0 {
		limit = min(limit, t.refused-clockMargin)
	}
	return limit
}

// topics remembers the topics that a session writes. Their partition counts and limits
// hold for the whole session, so that units which are prepared side by side,
// and a replay from the last checkpoint, all place a key alike.
type topics struct {
	sink *Sink
	// counted belongs to the goroutine that writes.
	counted time.Time

	// opening is held while topics are opened, so that none is asked for twice. It is taken before mu.
	opening sync.Mutex
	// mu also guards the sink's refusals.
	mu       sync.Mutex
	known    map[string]kafka.Topic
	expected map[schemas.TableID]struct{}
	// outgrown holds the topics that a record has been too large for.
	outgrown map[string]struct{}
	// learnt says that the refusal which ends the session has been noted. All who wait for the producer are told of it.
	learnt bool
}

func newTopics(s *Sink) *topics {
	return &topics{
		sink: s, counted: time.Now(),
		known: map[string]kafka.Topic{}, expected: map[schemas.TableID]struct{}{}, outgrown: map[string]struct{}{},
	}
}

// openDeadLetters comes first, so that a topic which cannot be made is found out before a row depends on it.
func (t *topics) openDeadLetters(ctx context.Context) error {
	letters := t.sink.settings.DeadLetters
	if letters.Topic == "" {
		return nil
	}
	opened, err := t.sink.cluster.EnsureTopic(ctx, kafka.TopicSpec{Name: letters.Topic, Partitions: 1, ReplicationFactor: letters.ReplicationFactor})
	if err != nil {
		return fmt.Errorf("create the dead-letter topic: %w", err)
	}
	t.known[letters.Topic] = opened
	return nil
}

// expect opens the topics of new tables in one go, and returns their partitions.
// A failure is left for use to meet again, at the change that it concerns.
func (t *topics) expect(ctx context.Context, tables iter.Seq[schemas.TableID]) (partitions []kafka.TopicPartition) {
	var names []string
	t.mu.Lock()
	for id := range tables {
		if _, expected := t.expected[id]; !expected {
			t.expected[id], names = struct{}{}, append(names, t.sink.Route(id))
		}
	}
	t.mu.Unlock()
	// A topic that the transforms may never write is not made.
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), t.sink.settings.Format.Doubts)
	if len(names) < 2 || t.sink.settings.Filter.Err() != nil || t.open(ctx, names...) != nil {
		return nil
	}
	for _, name := range names {
		opened, _ := t.find(name)
		partitions = append(partitions, kafka.AllPartitions(name, opened.Partitions)...)
	}
	return partitions
}

func (t *topics) use(ctx context.Context, name string) (topic, error) {
	if found, known := t.find(name); known {
		return found, nil
	}
	err := t.open(ctx, name)
	found, _ := t.find(name)
	return found, recoverable(err)
}

func (t *topics) find(name string) (_ topic, known bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	opened, known := t.known[name]
	found := topic{Topic: opened}
	if refused := t.sink.refusals[name]; refused.Stated == found.MaxBatchBytes {
		found.refused, found.Verbatim = refused.Bytes, false
	}
	return found, known
}

func (t *topics) open(ctx context.Context, names ...string) error {
	t.opening.Lock()
	defer t.opening.Unlock()
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, known := t.find(name)
		return known
	})
	if len(names) == 0 {
		return nil
	}
	opened, err := t.sink.cluster.UseTopics(ctx, names...)
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.Copy(t.known, opened)
	return err
}

// learn reports whether err is the refusal, for its size, of a batch of changes. That ends the session.
func (t *topics) learn(err error) bool {
	failed, named := errors.AsType[*kafka.PartitionError](err)
	size, sized := errors.AsType[*kafka.SizeError](err)
	if !named || !sized {
		return false
	}
	found, known := t.find(failed.Topic)
	t.mu.Lock()
	defer t.mu.Unlock()
	if known && !t.learnt {
		refused := refusal{Stated: found.MaxBatchBytes}
		if !found.Verbatim {
			refused.Bytes = size.Bytes
		}
		t.sink.refusals[failed.Topic], t.learnt = refused, true
	}
	return known
}

// outgrow notes that a record was too large for a topic, whose limit someone may now raise.
func (t *topics) outgrow(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outgrown[name] = struct{}{}
}

// outdated returns, now and then, a reason to end the session at the checkpoint that is being taken.
func (t *topics) outdated(ctx context.Context) error {
	if time.Since(t.counted) < recountInterval {
		return nil
	}
	t.counted = time.Now()
	t.mu.Lock()
	known, outgrown := maps.Clone(t.known), slices.Collect(maps.Keys(t.outgrown))
	t.mu.Unlock()
	if len(known) == 0 {
		return nil
	}
	counts, err := t.sink.cluster.PartitionCounts(ctx, slices.Collect(maps.Keys(known)))
	for name, count := range counts {
		if count != known[name].Partitions {
			return fmt.Errorf("topic %s now has %d partitions, and had %d: %w", name, count, known[name].Partitions, connector.ErrReopen)
		}
	}
	if err != nil || len(outgrown) == 0 {
		return err
	}
	present, err := t.sink.cluster.UseTopics(ctx, outgrown...)
	for name, found := range present {
		if found.MaxBatchBytes != known[name].MaxBatchBytes {
			return fmt.Errorf("topic %s now allows %d bytes, and allowed %d: %w", name, found.MaxBatchBytes, known[name].MaxBatchBytes, connector.ErrReopen)
		}
	}
	return recoverable(err)
}
