package kafkasink

import (
	"context"
	"slices"
	"sync"

	"github.com/binwire/binwire/internal/kafka"
)

// awayCluster serves a connector that writes to other brokers than its worker's. Its events and its state are there, so
// that one producer fences both. Connect's offsets topic stays at home, where the worker and tools read it.
type awayCluster struct {
	cluster
	home          cluster
	offsetsTopics []string
}

func (c awayCluster) of(topic string) cluster {
	if slices.Contains(c.offsetsTopics, topic) {
		return c.home
	}
	return c.cluster
}

// PartitionCounts relies, like EndOffsets, on the offsets topic being asked about alone.
func (c awayCluster) PartitionCounts(ctx context.Context, topics []string) (map[string]int32, error) {
	if len(topics) == 1 {
		return c.of(topics[0]).PartitionCounts(ctx, topics)
	}
	return c.cluster.PartitionCounts(ctx, topics)
}

func (c awayCluster) EndOffsets(ctx context.Context, partitions []kafka.TopicPartition) (map[kafka.TopicPartition]int64, error) {
	if len(partitions) > 0 {
		return c.of(partitions[0].Topic).EndOffsets(ctx, partitions)
	}
	return c.cluster.EndOffsets(ctx, partitions)
}

func (c awayCluster) Read(ctx context.Context, tp kafka.TopicPartition, from, to int64, isolation kafka.Isolation, visit func(*kafka.Record) error) error {
	return c.of(tp.Topic).Read(ctx, tp, from, to, isolation, visit)
}

func (c awayCluster) idempotentProducer(identity kafka.Identity) producer {
	return &awayProducer{producer: c.cluster.idempotentProducer(identity), cluster: c}
}

func (c awayCluster) transactionalProducer(ctx context.Context, id string) (producer, error) {
	p, err := c.cluster.transactionalProducer(ctx, id)
	if err != nil {
		return nil, err
	}
	return &awayProducer{producer: p, cluster: c, transactional: true}, nil
}

// awayProducer sends offset records home. They come with checkpoints, of which one at a time is under way.
type awayProducer struct {
	producer
	cluster       awayCluster
	transactional bool

	// held waits for the commit, since a transaction cannot span two clusters and the offset must not run ahead.
	held []*kafka.Batch
	// mu guards the rest, since Close may come while a receipt is waited for.
	mu     sync.Mutex
	home   producer
	closed bool
}

func (p *awayProducer) send(batches []*kafka.Batch) receipt {
	first := slices.IndexFunc(batches, func(batch *kafka.Batch) bool { return slices.Contains(p.cluster.offsetsTopics, batch.Topic) })
	if first < 0 {
		return p.producer.send(batches)
	}
	sent, offsets := p.producer.send(batches[:first]), batches[first:] // they always come last
	if p.transactional {
		p.held = offsets
		return sent
	}
	return func(ctx context.Context) ([]placement, error) {
		placed, err := sent(ctx)
		if err != nil {
			return nil, err
		}
		return placed, p.sendHome(ctx, offsets)
	}
}

func (p *awayProducer) Commit(ctx context.Context) error {
	offsets := p.held
	p.held = nil
	if err := p.producer.Commit(ctx); err != nil || len(offsets) == 0 {
		return err
	}
	return p.sendHome(ctx, offsets)
}

func (p *awayProducer) sendHome(ctx context.Context, batches []*kafka.Batch) error {
	home, err := p.homeProducer(ctx)
	if err == nil {
		_, err = home.send(batches)(ctx)
	}
	return err
}

func (p *awayProducer) homeProducer(ctx context.Context) (producer, error) {
	p.mu.Lock()
	home := p.home
	p.mu.Unlock()
	if home != nil {
		return home, nil
	}
	identity, err := p.cluster.home.NewProducerID(ctx)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, kafka.ErrClosed
	}
	p.home = p.cluster.home.idempotentProducer(identity)
	return p.home, nil
}

func (p *awayProducer) Close() {
	p.producer.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.home != nil {
		p.home.Close()
	}
}
