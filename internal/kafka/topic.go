package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go/protocol/createtopics"
)

const (
	// defaultMaxBatchBytes is Kafka's default for max.message.bytes.
	defaultMaxBatchBytes = 1<<20 + 12
	// autoCreationWait is how long a broker gets to create a topic on demand. Its answer is the same whether it has
	// started to or never will.
	autoCreationWait = time.Second
	// maxTopicName is Kafka's limit on the length of a topic's name.
	maxTopicName = 249
	// These keep a request well below the 10,000 partitions that a controller creates in one step.
	topicsAtOnce, partitionsAtOnce = 100, 2000
)

const usualReplicas = 3

// TopicSpec describes a topic to create.
type TopicSpec struct {
	Name string
	// Partitions and ReplicationFactor are -1 for the broker's default. A ReplicationFactor of 0
	// means 3, or the number of brokers if there are fewer.
	Partitions, ReplicationFactor int
	// Configs are the topic's settings. Wishes are further ones, which are dropped if the broker refuses them.
	Configs, Wishes map[string]string
}

// among settles an unset replication factor for a cluster of so many brokers.
func (s TopicSpec) among(brokers int) TopicSpec {
	s.ReplicationFactor = cmp.Or(s.ReplicationFactor, min(usualReplicas, brokers))
	return s
}

func (s TopicSpec) request(names []string, configs map[string]string) *createtopics.Request {
	topic := createtopics.RequestTopic{NumPartitions: int32(s.Partitions), ReplicationFactor: int16(s.ReplicationFactor)}
	for name, value := range configs {
		topic.Configs = append(topic.Configs, createtopics.RequestConfig{Name: name, Value: value})
	}
	request := &createtopics.Request{TimeoutMs: milliseconds(brokerTimeout)}
	for _, topic.Name = range names {
		request.Topics = append(request.Topics, topic)
	}
	return request
}

// atOnce is how many such topics one request may name.
func (s TopicSpec) atOnce() int {
	return max(1, min(topicsAtOnce, partitionsAtOnce/max(1, s.Partitions)))
}

// Topic is what a writer needs to know about a topic.
type Topic struct {
	Partitions    int32
	MaxBatchBytes int
	// Compacted says whether cleanup.policy is compact alone, so that no key's last value is ever deleted.
	Compacted bool
	// Verbatim says that the broker stores our batches as they are, so MaxBatchBytes limits only their compressed size.
	Verbatim bool
	// Assumed says that the topic's settings may not be read, and are taken to be Kafka's default size and compaction.
	Assumed bool
}

// assumedTopic is a topic whose settings have not been read.
func assumedTopic(partitions int32) Topic {
	return Topic{Partitions: partitions, MaxBatchBytes: defaultMaxBatchBytes, Compacted: true}
}

// CompactedTopic describes a topic that is read whole at each start. It has small segments, since only closed ones are compacted.
func CompactedTopic(name string, partitions, replicationFactor int) TopicSpec {
	return TopicSpec{
		Name: name, Partitions: partitions, ReplicationFactor: replicationFactor,
		Configs: map[string]string{"cleanup.policy": "compact"},
		Wishes:  map[string]string{"segment.bytes": "4194304", "min.cleanable.dirty.ratio": "0.2"},
	}
}

// EnsureTopic creates a topic if it is missing, and returns once all its partitions have leaders.
func (c *Client) EnsureTopic(ctx context.Context, spec TopicSpec) (Topic, error) {
	topics := map[string]Topic{}
	err := c.openTopics(ctx, topicOpening{names: []string{spec.Name}, spec: spec, opened: topics})
	return topics[spec.Name], err
}

// UseTopics returns topics once all their partitions have leaders. As with Kafka's Java producer, the broker may
// create them on demand. If it does not, they are created with the broker's defaults.
func (c *Client) UseTopics(ctx context.Context, names ...string) (map[string]Topic, error) {
	return c.openAll(ctx, names, topicOpening{spec: TopicSpec{Partitions: -1, ReplicationFactor: -1}, autoCreate: true})
}

// EnsureTopics is EnsureTopic for several topics, whose names take the place of the one in spec.
func (c *Client) EnsureTopics(ctx context.Context, spec TopicSpec, names ...string) (map[string]Topic, error) {
	return c.openAll(ctx, names, topicOpening{spec: spec})
}

func (c *Client) openAll(ctx context.Context, names []string, opening topicOpening) (map[string]Topic, error) {
	topics := make(map[string]Topic, len(names))
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(names))), opening.spec.atOnce()) {
		opening.names, opening.opened = some, topics
		if err := c.openTopics(ctx, opening); err != nil {
			return nil, err
		}
	}
	return topics, nil
}

// PartitionCounts returns how many partitions each topic has now. Topics that do not exist are left out.
func (c *Client) PartitionCounts(ctx context.Context, topics []string) (map[string]int32, error) {
	var counts map[string]int32
	err := c.retry(ctx, func() error {
		view, err := c.describe(ctx, topics, false)
		if err != nil {
			return err
		}
		counts = make(map[string]int32, len(topics))
		for name, topic := range view.topics {
			switch {
			case topic.err == nil:
				counts[name] = int32(len(topic.leaders))
			case !errors.Is(topic.err, ErrNoTopic):
				return fmt.Errorf("topic %q: %w", name, topic.err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("count partitions: %w", err)
	}
	return counts, nil
}
