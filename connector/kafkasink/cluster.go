package kafkasink

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
)

// transactionTimeout is Kafka's default. The connector commits well within it.
const transactionTimeout = time.Minute

// cluster is what the sink asks of Kafka. The simulation of recovery has one in memory.
type cluster interface {
	EnsureTopic(context.Context, kafka.TopicSpec) (kafka.Topic, error)
	UseTopics(ctx context.Context, names ...string) (map[string]kafka.Topic, error)
	TopicIDs(ctx context.Context, topics []string) (map[string]string, error)
	PartitionCounts(ctx context.Context, topics []string) (map[string]int32, error)
	EndOffsets(context.Context, []kafka.TopicPartition) (map[kafka.TopicPartition]int64, error)
	Read(ctx context.Context, tp kafka.TopicPartition, from, to int64, isolation kafka.Isolation, visit func(*kafka.Record) error) error
	NewProducerID(context.Context) (kafka.Identity, error)
	idempotentProducer(kafka.Identity) producer
	transactionalProducer(ctx context.Context, id string) (producer, error)
}

type producer interface {
	// send takes the batches over.
	send([]*kafka.Batch) receipt
	Commit(context.Context) error
	Close()
}

// receipt waits for Kafka's acknowledgement, and says where each batch went.
type receipt func(context.Context) ([]placement, error)

type placement struct {
	kafka.TopicPartition
	// end is the offset past the batch, or -1 if the broker did not say.
	end     int64
	records int
}

type realCluster struct {
	*kafka.Client
	groups config.TopicGroups
}

// UseTopics creates the missing topics by the connector's rules, if it has any.
func (c realCluster) UseTopics(ctx context.Context, names ...string) (map[string]kafka.Topic, error) {
	if len(c.groups) == 0 {
		return c.Client.UseTopics(ctx, names...)
	}
	members := map[*config.TopicGroup][]string{}
	for _, name := range names {
		group, err := c.groups.For(name)
		if err != nil {
			return nil, err
		}
		members[group] = append(members[group], name)
	}
	topics := map[string]kafka.Topic{}
	for group, names := range members {
		spec := kafka.TopicSpec{Partitions: group.Partitions, ReplicationFactor: group.ReplicationFactor, Configs: group.Configs}
		opened, err := c.EnsureTopics(ctx, spec, names...)
		if err != nil {
			return nil, fmt.Errorf("by the rules in topic.creation.%s.*: %w", group.Name, err)
		}
		maps.Copy(topics, opened)
	}
	return topics, nil
}

// MakeTopics creates those of a connector's topics that are missing, as its first record for each would.
func MakeTopics(ctx context.Context, client *kafka.Client, settings *config.Connector, names []string) error {
	_, err := realCluster{client, settings.TopicGroups}.UseTopics(ctx, names...)
	return err
}

func (c realCluster) idempotentProducer(identity kafka.Identity) producer {
	return realProducer{c.NewProducer(identity)}
}

func (c realCluster) transactionalProducer(ctx context.Context, id string) (producer, error) {
	p, err := c.NewTransactionalProducer(ctx, id, transactionTimeout)
	if err != nil {
		return nil, err
	}
	return realProducer{p}, nil
}

type realProducer struct{ *kafka.Producer }

func (p realProducer) send(batches []*kafka.Batch) receipt {
	sent := p.Send(batches)
	return func(ctx context.Context) ([]placement, error) {
		if err := sent.Wait(ctx); err != nil {
			return nil, err
		}
		placements := make([]placement, len(batches))
		for i, batch := range batches {
			placements[i] = placement{batch.TopicPartition, batch.End(), batch.Len()}
			batch.Release()
		}
		return placements, nil
	}
}

// recoverable marks the failures that fencing and reading the state again can cure.
func recoverable(err error) error {
	for _, curable := range []error{kafka.ErrFenced, kafka.ErrSequence, kafka.ErrUnanswered, kafka.ErrNoTopic} {
		if errors.Is(err, curable) {
			return connector.Retry(err)
		}
	}
	return err
}
