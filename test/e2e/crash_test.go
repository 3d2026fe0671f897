package e2e

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

// variant is a delivery mode and a kind of position, and the reader that is promised exactness.
type variant struct {
	name      string
	seed      uint64
	setup     setup
	isolation stack.Isolation
}

var withoutGTIDs = stack.MySQLConfig{WithoutGTIDs: true}

var (
	plainByGTID      = variant{"default with GTIDs", 1, setup{}, stack.Uncommitted}
	plainByFile      = variant{"default without GTIDs", 2, setup{mysql: withoutGTIDs}, stack.Uncommitted}
	transactedByGTID = variant{"transactions with GTIDs", 3, setup{worker: []string{exactlyOnce}}, stack.Committed}
	transactedByFile = variant{"transactions without GTIDs", 4, setup{mysql: withoutGTIDs, worker: []string{exactlyOnce}}, stack.Committed}

	everyVariant = []variant{plainByGTID, plainByFile, transactedByGTID, transactedByFile}
)

// survive lets faults strike a trial of each variant, and expects every change exactly once.
func survive(t *testing.T, variants []variant, faults func(*trial)) {
	t.Parallel()
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, v.seed, v.setup)
			faults(tr)
			tr.finish()
			tr.expectExactlyOnce(v.isolation)
		})
	}
}

func TestWorkerKilled(t *testing.T) {
	survive(t, everyVariant, func(tr *trial) {
		for _, s := range []size{small, large, small, small, large, large, small, small} {
			tr.round(s, tr.crash)
			tr.exec("FLUSH BINARY LOGS")
		}
	})
}

func TestModeSwitchedAfterKill(t *testing.T) {
	byCommittedReader := variant{"there and back", 5, setup{}, stack.Committed}
	survive(t, []variant{byCommittedReader}, func(tr *trial) {
		for _, s := range []size{large, small} {
			for _, mode := range []string{exactlyOnce, "exactly.once.source.support=disabled"} {
				tr.round(s, func() {
					tr.check(tr.worker.AddProperties(mode))
					tr.crash()
				})
			}
		}
	})
}

func TestSIGTERMDrainsAndCheckpoints(t *testing.T) {
	survive(t, []variant{plainByFile, transactedByGTID}, func(tr *trial) {
		tr.write(small)
		for _, s := range []size{small, small, large} {
			tr.round(s, func() {
				tr.check(tr.worker.Stop())
				if code := tr.worker.ExitCode(); code != 0 {
					tr.t.Errorf("the worker exited with status %d", code)
				}
				if s == small { // Inside a large transaction, the offset is its beginning.
					tr.expectOffsetBeyondEveryRow()
				}
				tr.check(tr.worker.Start())
			})
		}
	})
}

// expectOffsetBeyondEveryRow compares positions in the one binlog file that its test writes.
func (tr *trial) expectOffsetBeyondEveryRow() {
	tr.t.Helper()
	offsets := stack.Must(tr.broker.Await(1, tr.worker.Group+"-offsets"))(tr.t)
	var stored struct{ Pos int64 }
	tr.check(json.Unmarshal(offsets[len(offsets)-1].Value, &stored))

	// Reading uncommitted also finds a transaction that the worker left open or aborted.
	for _, r := range stack.Must(tr.broker.Read(stack.Uncommitted, tr.topic("item"), tr.topic("note")))(tr.t) {
		var event struct{ Source struct{ Pos int64 } }
		if r.Value != nil {
			tr.check(json.Unmarshal(r.Value, &event))
		}
		if event.Source.Pos >= stored.Pos {
			tr.t.Fatalf("the offset is at %d, but a row from %d was published", stored.Pos, event.Source.Pos)
		}
	}
}

// kafka-go's Reader hands its caller transaction markers and aborted records as messages.
func TestNaiveReaderSeesOnlyEvents(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, 6, setup{})
	for _, s := range []size{small, large, small} {
		tr.round(s, tr.crash)
	}
	tr.finish()

	var records []*kgo.Record
	stack.Must(tr.admin.ListEndOffsets(t.Context(), tr.topics()...))(t).Each(func(end kadm.ListedOffset) {
		records = slices.Concat(records, tr.readWithKafkaGo(end))
	})
	tr.expectLedger(records)
}

func (tr *trial) readWithKafkaGo(end kadm.ListedOffset) (records []*kgo.Record) {
	ctx, cancel := context.WithTimeout(tr.t.Context(), stack.Patience)
	defer cancel()
	reader := kafka.NewReader(kafka.ReaderConfig{
		Brokers: []string{tr.broker.Addr()}, Topic: end.Topic, Partition: int(end.Partition), MaxWait: 50 * time.Millisecond,
	})
	defer func() { _ = reader.Close() }()
	for range end.Offset {
		m := stack.Must(reader.ReadMessage(ctx))(tr.t)
		records = append(records, &kgo.Record{Topic: m.Topic, Partition: end.Partition, Offset: m.Offset, Key: m.Key, Value: m.Value})
	}
	return records
}
