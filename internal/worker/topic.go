package worker

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
)

// topic is one of Connect's compacted topics, seen as a map from key to value.
type topic struct {
	client *kafka.Client
	name   string
	shape  kafka.Topic

	// turn guards the rest. Unlike a mutex, the wait for it ends with a context.
	turn *semaphore.Weighted
	// values holds what the records before next add up to.
	values map[string][]byte
	next   map[kafka.TopicPartition]int64
	// view is a copy of values for readers, or nil if there is none that is up to date.
	view map[string][]byte
	// observe, if set, sees each record as it is read. The value is nil for a tombstone.
	observe  func(key string, value []byte)
	producer *kafka.Producer
}

// openTopic creates the topic that property names if it is missing, and refuses one that would forget.
func openTopic(ctx context.Context, client *kafka.Client, property string, settings config.StorageTopic) (*topic, error) {
	spec := kafka.CompactedTopic(settings.Name, settings.Partitions, settings.ReplicationFactor)
	maps.Copy(spec.Configs, settings.Settings)
	shape, err := client.EnsureTopic(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", property, err)
	}
	if !shape.Compacted {
		return nil, fmt.Errorf("%s: Kafka would delete old records of topic %s, which are still needed; "+
			"set cleanup.policy=compact on it, or name another topic", property, settings.Name)
	}
	return &topic{
		client: client, name: settings.Name, shape: shape,
		turn: semaphore.NewWeighted(1), values: map[string][]byte{}, next: map[kafka.TopicPartition]int64{},
	}, nil
}

// read catches up with the topic's end, and returns the last value of each key. A read that is cut
// short keeps its progress. The map is shared, and must not be changed.
func (t *topic) read(ctx context.Context) (map[string][]byte, error) {
	if err := t.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.turn.Release(1)
	partitions := kafka.AllPartitions(t.name, t.shape.Partitions)
	ends, err := t.client.EndOffsets(ctx, partitions)
	if err != nil {
		return nil, fmt.Errorf("read topic %s: %w", t.name, err)
	}
	for _, partition := range partitions {
		end, exists := ends[partition]
		if !exists || end < t.next[partition] {
			return nil, fmt.Errorf("topic %s has been deleted or has lost records; restart the worker to go on with what is left", t.name)
		}
		if err := t.readPartition(ctx, partition, end); err != nil {
			return nil, fmt.Errorf("read topic %s: %w", t.name, err)
		}
	}
	if t.view == nil {
		t.view = maps.Clone(t.values)
	}
	return t.view, nil
}

// watch calls grown whenever the topic may have more to read, until ctx ends. It leaves failures for a read to find.
func (t *topic) watch(ctx context.Context, grown func()) {
	var watchers sync.WaitGroup
	for _, partition := range kafka.AllPartitions(t.name, t.shape.Partitions) {
		watchers.Go(func() {
			for t.client.Watch(ctx, partition, grown) != nil {
				select {
				case <-time.After(followInterval):
				case <-ctx.Done():
					return
				}
			}
		})
	}
	watchers.Wait()
}

func (t *topic) readPartition(ctx context.Context, partition kafka.TopicPartition, end int64) error {
	if t.next[partition] == end {
		return nil
	}
	err := t.client.Read(ctx, partition, t.next[partition], end, kafka.Committed, func(record *kafka.Record) error {
		key := string(record.Key)
		if record.Value == nil {
			delete(t.values, key)
		} else {
			t.values[key] = bytes.Clone(record.Value)
		}
		if t.observe != nil {
			t.observe(key, t.values[key])
		}
		t.view, t.next[partition] = nil, record.Offset+1
		return nil
	})
	if err == nil {
		t.next[partition] = end
	}
	return err
}

// write appends records, each to the partition that Connect would choose. After an error, any of
// them may have been written.
func (t *topic) write(ctx context.Context, records []kafka.Record) error {
	if len(records) == 0 {
		return nil
	}
	if err := t.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.turn.Release(1)
	if t.producer == nil {
		identity, err := t.client.NewProducerID(ctx)
		if err != nil {
			return fmt.Errorf("write topic %s: %w", t.name, err)
		}
		t.producer = t.client.NewProducer(identity)
	}
	if err := t.producer.Send(t.batches(records)).Wait(ctx); err != nil {
		// Left open, the producer would go on trying after the caller has been told of the failure.
		t.producer.Close()
		t.producer = nil
		return fmt.Errorf("write topic %s: %w", t.name, err)
	}
	return nil
}

func (t *topic) batches(records []kafka.Record) []*kafka.Batch {
	byPartition := map[int32][]kafka.Record{}
	for _, record := range records {
		partition := kafka.PartitionFor(record.Key, t.shape.Partitions)
		byPartition[partition] = append(byPartition[partition], record)
	}
	var batches []*kafka.Batch
	for partition, records := range byPartition {
		batches = append(batches, kafka.BuildBatches(kafka.TopicPartition{Topic: t.name, Partition: partition}, records, t.shape.MaxBatchBytes)...)
	}
	return batches
}
