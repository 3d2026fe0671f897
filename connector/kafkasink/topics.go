package kafkasink

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/kafka"
)

// recountInterval separates the looks for partitions that have been added.
const recountInterval = 30 * time.Second

// topics remembers the topics that a session writes. Their partition counts
// hold for the whole session, so that units which are prepared side by side,
// and a replay from the last checkpoint, all place a key alike.
type topics struct {
	cluster cluster

	mu      sync.Mutex
	known   map[string]kafka.Topic
	counted time.Time
}

func newTopics(s *Sink) *topics {
	return &topics{cluster: s.cluster, known: map[string]kafka.Topic{}, counted: time.Now()}
}

func (t *topics) use(ctx context.Context, name string) (kafka.Topic, error) {
	t.mu.Lock()
	topic, known := t.known[name]
	t.mu.Unlock()
	if known {
		return topic, nil
	}
	topic, err := t.cluster.UseTopic(ctx, name)
	if err != nil {
		return topic, recoverable(err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if first, known := t.known[name]; known {
		return first, nil
	}
	t.known[name] = topic
	return topic, nil
}

// outdated returns, now and then, a reason to end the session at the checkpoint that is being taken.
func (t *topics) outdated(ctx context.Context) error {
	if time.Since(t.counted) < recountInterval {
		return nil
	}
	t.counted = time.Now()
	t.mu.Lock()
	known := maps.Clone(t.known)
	t.mu.Unlock()
	if len(known) == 0 {
		return nil
	}
	counts, err := t.cluster.PartitionCounts(ctx, slices.Collect(maps.Keys(known)))
	for name, count := range counts {
		if count != known[name].Partitions {
			return fmt.Errorf("topic %s now has %d partitions, and had %d: %w", name, count, known[name].Partitions, connector.ErrReopen)
		}
	}
	return err
}
