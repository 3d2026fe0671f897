package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

// trial is a running pipeline that suffers faults while a seeded workload writes.
type trial struct {
	*pipeline
	workload *ledger.Workload
	writer   *ledger.Writer
	// moments draws when the faults strike.
	moments *rand.Rand
	admin   *kadm.Client
}

func newTrial(t *testing.T, seed uint64, s setup) *trial {
	t.Helper()
	p := newPipeline(t, s)
	p.exec(ledger.WriterSchema)
	p.register()
	admin := stack.Must(p.broker.Admin())(t)
	t.Cleanup(admin.Close)
	workload := ledger.NewWorkload(seed, "shop", ledger.Table{Name: "item", Key: ledger.IntegerKey}, ledger.Table{Name: "note"})
	writer := &ledger.Writer{Server: func() *stack.MySQL { return p.db }}
	return &trial{p, workload, writer, rand.New(rand.NewPCG(seed, 1)), admin}
}

func (tr *trial) topics() []string { return tr.workload.Topics(tr.prefix) }

// size says whether a round of writes has a large transaction.
type size bool

const small, large size = false, true

// round writes some steps, and calls fault when a seeded share of their events is in Kafka.
// Most of a large round's events come from one transaction, so the fault strikes inside it.
func (tr *trial) round(s size, fault func()) {
	tr.t.Helper()
	before := tr.workload.Size()
	steps := tr.workload.Draw(bool(s))
	share := tr.moments.IntN(tr.workload.Size() - before)
	target := tr.endOffsets() + int64(share)

	written := make(chan error, 1)
	go func() { written <- tr.writer.Write(steps...) }()
	tr.awaitOffsets(target)
	fault()
	tr.check(<-written)
}

// write is a round with no fault.
func (tr *trial) write(s size) {
	tr.t.Helper()
	tr.check(tr.writer.Write(tr.workload.Draw(bool(s))...))
}

// endOffsets sums the end offsets of those partitions that exist so far.
func (tr *trial) endOffsets() (sum int64) {
	ends, _ := tr.admin.ListEndOffsets(tr.t.Context(), tr.topics()...)
	ends.Each(func(end kadm.ListedOffset) { sum += max(end.Offset, 0) })
	return sum
}

// awaitOffsets polls far more often than stack.Eventually, or the moment would be missed.
func (tr *trial) awaitOffsets(target int64) {
	tr.t.Helper()
	tr.check(stack.Eventually(func() error {
		for range 100 {
			if tr.endOffsets() >= target {
				return nil
			}
			time.Sleep(2 * time.Millisecond)
		}
		return cmp.Or(tr.failure(), fmt.Errorf("the topics have not reached %d records", target))
	}))
}

// failure is a reason to stop waiting: a worker or a task that will not go on by itself.
func (tr *trial) failure() error {
	if !tr.worker.Running() {
		return stack.GiveUp(fmt.Errorf("the worker exited with status %d", tr.worker.ExitCode()))
	}
	if status, _ := tr.worker.Status(connector); len(status.Tasks) > 0 && status.Tasks[0].State == "FAILED" {
		return stack.GiveUp(fmt.Errorf("the task failed: %s", status.Tasks[0].Trace))
	}
	return nil
}

// crash kills the worker and starts it again. Every other time, it is also killed in the
// middle of its start or its recovery.
func (tr *trial) crash() {
	tr.t.Helper()
	tr.worker.Kill()
	if tr.moments.IntN(2) == 0 {
		tr.check(tr.worker.Spawn())
		time.Sleep(time.Duration(tr.moments.IntN(400)) * time.Millisecond)
		tr.worker.Kill()
	}
	tr.check(tr.worker.Start())
}

// finish waits until the last change is in Kafka and stops the worker, so that the topics are final.
func (tr *trial) finish() {
	tr.t.Helper()
	tr.write(small)
	tr.awaitAll()
	tr.check(tr.worker.Stop())
}

// awaitAll writes one more row and waits for it. Offsets alone cannot tell, because markers
// and aborted records take some too.
func (tr *trial) awaitAll() {
	tr.t.Helper()
	last, key := tr.workload.Marker("item")
	tr.check(tr.writer.Write(last))
	tr.awaitOffsets(int64(tr.workload.Size()))

	tr.check(stack.Eventually(func() error {
		missing := fmt.Errorf("the last row, %s, has not arrived", key)
		err := tr.broker.Scan(stack.Committed, func(r *kgo.Record) {
			if string(r.Key) == key {
				missing = nil
			}
		}, tr.topic("item"))
		return cmp.Or(tr.failure(), err, missing)
	}))
}

// expectExactlyOnce checks that franz-go reads the ledger's events and no others, each
// history in order and from one partition.
func (tr *trial) expectExactlyOnce(isolation stack.Isolation) {
	tr.t.Helper()
	tr.expectLedger(stack.Must(tr.broker.Read(isolation, tr.topics()...))(tr.t))
}

func (tr *trial) expectLedger(records []*kgo.Record) {
	tr.t.Helper()
	tr.check(tr.workload.Judge(tr.prefix, records, ledger.ExactlyOnce{}).Err())
}
