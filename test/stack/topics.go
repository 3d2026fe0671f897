package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Isolation says whether a reader sees the records of open and aborted transactions.
type Isolation int

// The isolation levels.
const (
	Uncommitted Isolation = iota
	Committed
)

// Topics lists the broker's topics in order, without its internal ones.
func (k *Kafka) Topics() ([]string, error) {
	admin, err := k.Admin()
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	topics, err := admin.ListTopics(ctx)
	return topics.Names(), err
}

// Await waits until some topics hold at least count committed records between them, and
// returns all that they hold, as Read does.
func (k *Kafka) Await(count int, topics ...string) (records []*kgo.Record, err error) {
	err = Eventually(func() (err error) {
		if records, err = k.Read(Committed, topics...); err == nil && len(records) < count {
			err = fmt.Errorf("%v hold %d records, want %d", topics, len(records), count)
		}
		return err
	})
	return records, err
}

// Read returns all that some topics hold now, by topic, partition and offset. A topic
// that does not exist is an error.
func (k *Kafka) Read(isolation Isolation, topics ...string) ([]*kgo.Record, error) {
	var records []*kgo.Record
	err := k.Scan(isolation, func(r *kgo.Record) { records = append(records, r) }, topics...)
	slices.SortFunc(records, func(a, b *kgo.Record) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
	return records, err
}

type partition struct {
	topic string
	id    int32
}

// Scan is Read for topics too large to hold. It visits each partition's records in order.
func (k *Kafka) Scan(isolation Isolation, visit func(*kgo.Record), topics ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	ends, err := k.ends(ctx, isolation, topics)
	if err != nil {
		return fmt.Errorf("find the end of %v: %w", topics, err)
	}
	level := map[Isolation]kgo.IsolationLevel{Uncommitted: kgo.ReadUncommitted(), Committed: kgo.ReadCommitted()}[isolation]
	// A partition may end in a transaction's marker, so those must be seen too.
	client, err := k.Client(kgo.ConsumeTopics(topics...), kgo.FetchIsolationLevel(level), kgo.KeepControlRecords())
	if err != nil {
		return err
	}
	defer client.Close()
	for len(ends) > 0 {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("read up to %v: %w", ends, err)
		}
		for r := range fetches.RecordsAll() {
			p := partition{r.Topic, r.Partition}
			if r.Offset < ends[p] && !r.Attrs.IsControl() {
				visit(r)
			}
			if r.Offset+1 >= ends[p] {
				delete(ends, p)
			}
		}
	}
	return nil
}

// ends returns the end offset of each partition that is not empty.
func (k *Kafka) ends(ctx context.Context, isolation Isolation, topics []string) (map[partition]int64, error) {
	admin, err := k.Admin()
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	listEnds := admin.ListEndOffsets
	if isolation == Committed {
		listEnds = admin.ListCommittedOffsets
	}
	first, startErr := admin.ListStartOffsets(ctx, topics...)
	last, endErr := listEnds(ctx, topics...)
	if err := cmp.Or(errors.Join(startErr, endErr), first.Error(), last.Error()); err != nil {
		return nil, err
	}
	ends := map[partition]int64{}
	last.Each(func(end kadm.ListedOffset) {
		if start, _ := first.Lookup(end.Topic, end.Partition); start.Offset < end.Offset {
			ends[partition{end.Topic, end.Partition}] = end.Offset
		}
	})
	return ends, nil
}
