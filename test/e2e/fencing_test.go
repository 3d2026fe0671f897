package e2e

import (
	"slices"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// TestStaleWorkerIsFenced freezes a worker with batches in hand, lets another take its
// connector and publish newer changes to every partition, and then wakes the first.
func TestStaleWorkerIsFenced(t *testing.T) {
	survive(t, []variant{plainByGTID, transactedByFile}, func(tr *trial) {
		stale := tr.worker
		tr.write(small)
		tr.round(large, func() { tr.check(stale.Freeze()) })

		tr.worker = stack.Use(stack.StartWorker(tr.broker, stack.WorkerConfig{
			Group: stale.Group, Properties: slices.Concat(withoutSchemas, tr.setup.worker),
		}))(tr.t)
		tr.write(small)
		tr.awaitAll()

		tr.check(stale.Thaw())
		tr.write(small)
		tr.awaitAll()
		tr.check(stale.Stop())
	})
}
