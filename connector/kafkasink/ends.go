package kafkasink

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

// end says where one partition stood at the checkpoint.
type end struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	// Offset is where the records that follow the checkpoint begin.
	Offset int64 `json:"offset"`
	// Seen is how far the partition reached when the last sender looked. Beyond it, only that sender should have written.
	Seen int64 `json:"seen"`
	// TopicID tells the topic from an earlier one of its name. It is empty if the broker has no ids, or the topic was gone at the last start.
	TopicID string `json:"topic_id,omitempty"`
	// Lost says that Kafka has lost records here that it had acknowledged.
	Lost bool `json:"lost,omitempty"`
}

func (e end) partition() kafka.TopicPartition {
	return kafka.TopicPartition{Topic: e.Topic, Partition: e.Partition}
}

func (e end) key() string { return fmt.Sprintf("%s%s/%d", endPrefix, e.Topic, e.Partition) }

func (e end) entry() offsets.Entry { return offsets.NewEntry(e.key(), e) }

// at is the end of a partition that has no tail.
func (e end) at(offset int64) end {
	e.Offset, e.Seen = offset, offset
	return e
}

func readEnds(log *stateLog) ([]end, error) {
	var stored []end
	for _, key := range slices.Sorted(maps.Keys(log.values)) {
		if strings.HasPrefix(key, endPrefix) {
			stored = append(stored, end{})
			if _, err := log.get(key, &stored[len(stored)-1]); err != nil {
				return nil, err
			}
		}
	}
	return stored, nil
}

func partitionsOf(stored []end) []kafka.TopicPartition {
	partitions := make([]kafka.TopicPartition, len(stored))
	for i, e := range stored {
		partitions[i] = e.partition()
	}
	return partitions
}

func topicsOf(partitions []kafka.TopicPartition) []string {
	names := make([]string, len(partitions))
	for i, tp := range partitions {
		names[i] = tp.Topic
	}
	return names
}

// ends follows the acknowledged end of every partition that the connector has ever written.
type ends struct {
	mu      sync.Mutex
	known   map[kafka.TopicPartition]end
	changed map[kafka.TopicPartition]struct{}
}

func newEnds() *ends {
	return &ends{known: map[kafka.TopicPartition]end{}, changed: map[kafka.TopicPartition]struct{}{}}
}

// set takes an end, which is stored with the next checkpoint unless it has been already.
func (e *ends) set(latest end, stored bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.known[latest.partition()] = latest; !stored {
		e.changed[latest.partition()] = struct{}{}
	}
}

// unknown lists those of some partitions that have no end yet.
func (e *ends) unknown(among []kafka.TopicPartition) []kafka.TopicPartition {
	e.mu.Lock()
	defer e.mu.Unlock()
	var partitions []kafka.TopicPartition
	for _, tp := range among {
		if _, known := e.known[tp]; !known {
			partitions = append(partitions, tp)
		}
	}
	slices.SortFunc(partitions, comparePartitions)
	return slices.Compact(partitions)
}

func comparePartitions(a, b kafka.TopicPartition) int {
	return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
}

// advance notes an acknowledged batch. It reports false if the batch lies where earlier ones had been put.
func (e *ends) advance(placed placement) bool {
	e.mu.Lock()
	before := e.known[placed.TopicPartition]
	e.mu.Unlock()
	least := before.Offset + int64(placed.records)
	// Where the broker did not say, an end that is too low can cause only a doubt.
	e.set(before.at(max(placed.end, least)), false)
	return placed.end < 0 || placed.end >= least
}

func (e *ends) forgetLosses(partitions []kafka.TopicPartition) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, tp := range partitions {
		sound := e.known[tp]
		sound.Lost = false
		e.known[tp], e.changed[tp] = sound, struct{}{}
	}
}

// takeChanged gives the entries that a checkpoint has to store.
func (e *ends) takeChanged() []offsets.Entry {
	e.mu.Lock()
	defer e.mu.Unlock()
	var entries []offsets.Entry
	for _, partition := range slices.SortedFunc(maps.Keys(e.changed), comparePartitions) {
		entries = append(entries, e.known[partition].entry())
	}
	clear(e.changed)
	return entries
}

// erased gives the entries that remove every end.
func (e *ends) erased() []offsets.Entry {
	var entries []offsets.Entry
	for _, partition := range slices.SortedFunc(maps.Keys(e.known), comparePartitions) {
		entries = append(entries, offsets.Entry{Key: e.known[partition].key()})
	}
	return entries
}
