//go:build faults

package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

type partition struct {
	topic string
	id    int32
}

func partitionOf(r *kgo.Record) partition { return partition{r.Topic, r.Partition} }

// news is the latest that a connector has told Kafka of itself.
type news struct {
	task   stack.State
	offset struct {
		GTIDs    string
		Snapshot any
	}
	// failure is the first that was not expected.
	failure error
}

// arrival says when a reader first had a partition's records up to an offset.
type arrival struct {
	offset int64
	at     time.Time
}

// watch follows a connector's status, its offset and its topics as a consumer, so it needs no worker that answers.
type watch struct {
	stop func()

	mu       sync.Mutex
	news     news
	arrivals map[partition][]arrival
	// expected, if set, is in the cause of a stop that is due.
	expected string
}

func (g *rig) startWatch(c *capture) (*watch, error) {
	client, err := g.client(kgo.ConsumeTopics(append([]string{c.name + "-offsets", c.name + "-status"}, c.topics...)...),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(250*time.Millisecond))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	w := &watch{stop: cancel, arrivals: map[partition][]arrival{}}
	go func() {
		defer client.Close()
		for ctx.Err() == nil {
			client.PollFetches(ctx).EachPartition(func(fetched kgo.FetchTopicPartition) { w.take(c.name, fetched.Records) })
			time.Sleep(20 * time.Millisecond) // spares the brokers a fetch for each record
		}
	}()
	return w, nil
}

func (w *watch) take(name string, records []*kgo.Record) {
	if len(records) == 0 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	last := records[len(records)-1]
	switch last.Topic {
	case name + "-offsets":
		w.news.offset.Snapshot = nil
		w.fail(json.Unmarshal(last.Value, &w.news.offset))
	case name + "-status":
		for _, r := range records {
			if string(r.Key) == "status-task-"+name+"-0" && r.Value != nil {
				w.takeStatus(name, r.Value)
			}
		}
	default:
		w.arrivals[partitionOf(last)] = append(w.arrivals[partitionOf(last)], arrival{last.Offset, time.Now()})
	}
}

func (w *watch) takeStatus(name string, value []byte) {
	task := &w.news.task
	*task = stack.State{}
	w.fail(json.Unmarshal(value, task))
	if task.State == "FAILED" && (w.expected == "" || !strings.Contains(task.Trace, w.expected)) {
		w.fail(fmt.Errorf("%s needs a restart by hand: %s", name, task.Trace))
	}
}

func (w *watch) fail(err error) {
	if w.news.failure == nil {
		w.news.failure = err
	}
}

func (w *watch) latest() news {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.news
}

func (w *watch) expectStop(cause string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.expected = cause
}

func (w *watch) inSnapshot() bool { return w.latest().offset.Snapshot != nil }

// reached succeeds once the connector's offset has passed some transactions.
func (w *watch) reached(gtids mysql.GTIDSet) error {
	latest := w.latest()
	passed, err := mysql.ParseMysqlGTIDSet(latest.offset.GTIDs)
	if err == nil && !passed.Contain(gtids) {
		err = fmt.Errorf("the offset is at %s, short of %s, and the task is %+v", passed, gtids, latest.task)
	}
	return err
}

// arrived says when a record was first read. It is zero if it has not been.
func (w *watch) arrived(p partition, offset int64) time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	arrivals := w.arrivals[p]
	i, _ := slices.BinarySearchFunc(arrivals, offset, func(a arrival, offset int64) int { return int(a.offset - offset) })
	if i == len(arrivals) {
		return time.Time{}
	}
	return arrivals[i].at
}
