package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/createtopics"
	"github.com/segmentio/kafka-go/protocol/describeconfigs"
)

const (
	// defaultMaxBatchBytes is Kafka's default for max.message.bytes.
	defaultMaxBatchBytes = 1<<20 + 12
	// autoCreationWait is how long a broker gets to create a topic on demand. Its answer is the same whether it has
	// started to or never will.
	autoCreationWait = time.Second
	// maxTopicName is Kafka's limit on the length of a topic's name.
	maxTopicName = 249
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

// Topic is what a writer needs to know about a topic.
type Topic struct {
	Partitions    int32
	MaxBatchBytes int
	// Compacted says whether cleanup.policy is compact alone, so that no key's last value is ever deleted.
	Compacted bool
	// Assumed says that the topic's settings may not be read, and are taken to be Kafka's default size and compaction.
	Assumed bool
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
	return c.openTopic(ctx, spec, false)
}

// UseTopic returns a topic once all its partitions have leaders. As with Kafka's Java producer, the broker may
// create it on demand. If it does not, the topic is created with the broker's defaults.
func (c *Client) UseTopic(ctx context.Context, name string) (Topic, error) {
	return c.openTopic(ctx, TopicSpec{Name: name, Partitions: -1, ReplicationFactor: -1}, true)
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

func (c *Client) openTopic(ctx context.Context, spec TopicSpec, autoCreate bool) (Topic, error) {
	// The protocol's fields are narrower than these values, and would wrap round.
	if len(spec.Name) > maxTopicName || spec.Partitions > math.MaxInt32 || spec.ReplicationFactor > math.MaxInt16 {
		return Topic{}, fmt.Errorf("topic %.300q: Kafka allows at most %d characters in a name, %d partitions and %d replicas",
			spec.Name, maxTopicName, math.MaxInt32, math.MaxInt16)
	}
	opening := topicOpening{client: c, spec: spec, autoCreate: autoCreate}
	var topic Topic
	err := c.retry(ctx, func() (err error) {
		if topic, err = opening.attempt(ctx); err != nil {
			return fmt.Errorf("topic %q: %w", spec.Name, err)
		}
		return nil
	})
	return topic, err
}

// topicOpening is what one attempt to get a topic ready hands to the next.
type topicOpening struct {
	client       *Client
	spec         TopicSpec
	autoCreate   bool
	missingSince time.Time
	created      bool
}

func (o *topicOpening) attempt(ctx context.Context) (Topic, error) {
	name := o.spec.Name
	view, err := o.client.describe(ctx, []string{name}, o.autoCreate)
	if err != nil {
		return Topic{}, err
	}
	if errors.Is(view.topics[name].err, ErrNoTopic) && o.mustCreate() {
		if o.spec.ReplicationFactor == 0 {
			o.spec.ReplicationFactor = min(usualReplicas, view.brokers)
		}
		if err := o.create(ctx, view.controller); err != nil {
			return Topic{}, err
		}
	}
	partitions := int32(len(view.topics[name].leaders))
	for i := range max(partitions, 1) {
		if _, err := view.leader(TopicPartition{name, i}); err != nil {
			return Topic{}, err
		}
	}
	return o.client.readTopicSettings(ctx, view.source, name, partitions)
}

// mustCreate is asked each time that the topic turns out to be missing.
func (o *topicOpening) mustCreate() bool {
	if o.missingSince.IsZero() {
		o.missingSince = time.Now()
	}
	leftToBroker := o.autoCreate && !o.client.createsNothing.Load() && time.Since(o.missingSince) < autoCreationWait
	return !o.created && !leftToBroker
}

func (o *topicOpening) create(ctx context.Context, controller string) error {
	wished := map[string]string{}
	maps.Copy(wished, o.spec.Wishes)
	maps.Copy(wished, o.spec.Configs)
	err := o.client.createTopic(ctx, controller, o.spec, wished)
	if len(o.spec.Wishes) > 0 && err != nil && !retriable(err) && !errors.Is(err, kafkago.TopicAlreadyExists) {
		err = o.client.createTopic(ctx, controller, o.spec, o.spec.Configs)
	}
	if err != nil && !errors.Is(err, kafkago.TopicAlreadyExists) {
		return fmt.Errorf("create it: %w", err)
	}
	if err == nil && o.autoCreate {
		o.client.createsNothing.Store(true)
	}
	o.created = true
	return nil
}

func (c *Client) createTopic(ctx context.Context, broker string, spec TopicSpec, configs map[string]string) error {
	topic := createtopics.RequestTopic{
		Name: spec.Name, NumPartitions: int32(spec.Partitions), ReplicationFactor: int16(spec.ReplicationFactor),
	}
	for name, value := range configs {
		topic.Configs = append(topic.Configs, createtopics.RequestConfig{Name: name, Value: value})
	}
	request := &createtopics.Request{Topics: []createtopics.RequestTopic{topic}, TimeoutMs: milliseconds(brokerTimeout)}
	answer, err := call[*createtopics.Response](ctx, c, broker, request)
	if err != nil {
		return err
	}
	for _, result := range answer.Topics {
		err = errors.Join(err, refused(broker, result.ErrorCode, result.ErrorMessage, aclCreate))
	}
	return err
}

func (c *Client) readTopicSettings(ctx context.Context, broker, name string, partitions int32) (Topic, error) {
	const sizeSetting, cleanupSetting = "max.message.bytes", "cleanup.policy"
	request := &describeconfigs.Request{Resources: []describeconfigs.RequestResource{{
		ResourceType: int8(kafkago.ResourceTypeTopic), ResourceName: name, ConfigNames: []string{sizeSetting, cleanupSetting},
	}}}
	answer, err := call[*describeconfigs.Response](ctx, c, broker, request)
	if err != nil {
		return Topic{}, err
	}
	topic := Topic{Partitions: partitions, MaxBatchBytes: defaultMaxBatchBytes, Compacted: true}
	for _, resource := range answer.Resources {
		err := refused(broker, resource.ErrorCode, resource.ErrorMessage, aclDescribeConfigs)
		if topic.Assumed = errors.Is(err, ErrDenied); err != nil && !topic.Assumed {
			return Topic{}, err
		}
		for _, entry := range resource.ConfigEntries {
			switch entry.ConfigName {
			case sizeSetting:
				if topic.MaxBatchBytes, err = strconv.Atoi(entry.ConfigValue); err != nil {
					return Topic{}, fmt.Errorf("read its %s: %w", sizeSetting, err)
				}
			case cleanupSetting:
				topic.Compacted = strings.TrimSpace(entry.ConfigValue) == "compact"
			}
		}
	}
	return topic, nil
}
