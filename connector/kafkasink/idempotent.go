package kafkasink

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// checkpointInterval keeps the tails short.
const checkpointInterval = 100 * time.Millisecond

// idempotent delivers without transactions.
type idempotent struct {
	*session
	ends *ends
	// introducing is held while partitions get their first ends.
	introducing sync.Mutex
	// lost lists the partitions whose ends tell of a loss. It belongs to the goroutine that waits for acknowledgements.
	lost []kafka.TopicPartition
	// replaying says that tails are left.
	replaying atomic.Bool

	// The rest belongs to the goroutine that writes.
	tails tails
	// history is the first version of the definitions that the tails were made with. A connector that starts over replaces them.
	history uint64
	// withheld is the updates that wait for the tails to be used up.
	withheld offsets.Update
	// ending is set once a checkpoint is to be the last, and refuses what follows it.
	ending error
}

// Expect leaves a failure for write to meet again.
func (d *idempotent) Expect(ctx context.Context, tables iter.Seq[schemas.TableID]) {
	_ = d.introduce(ctx, d.topics.expect(ctx, tables))
}

func (d *idempotent) Prepare(ctx context.Context, changes iter.Seq[*envelope.Change]) (connector.Batch, error) {
	if d.replaying.Load() && len(d.sink.settings.Format.Transforms) > 0 {
		changes = withoutHeartbeats(changes)
	}
	return d.prepare(ctx, changes, d.write)
}

// withoutHeartbeats is for a replay. A transform may send them to a partition that has a tail, which they would put in doubt.
func withoutHeartbeats(changes iter.Seq[*envelope.Change]) iter.Seq[*envelope.Change] {
	return func(yield func(*envelope.Change) bool) {
		for change := range changes {
			if change.Op != envelope.OpHeartbeat && !yield(change) {
				return
			}
		}
	}
}

func (d *idempotent) write(ctx context.Context, batches []*kafka.Batch) (_ connector.Pending, err error) {
	if d.ending != nil {
		return nil, d.ending
	}
	if len(d.tails) > 0 {
		if batches, err = d.tails.skip(batches, d.sink.settings.DeadLetters.Topic); err != nil {
			return nil, d.distrust(err)
		}
		d.replaying.Store(len(d.tails) > 0)
	}
	partitions := make([]kafka.TopicPartition, len(batches))
	for i, batch := range batches {
		partitions[i] = batch.TopicPartition
	}
	if err := d.introduce(ctx, partitions); err != nil {
		return nil, d.recoverable(err)
	}
	d.track(batches)
	sent := d.producer.send(batches)
	return func(ctx context.Context) error { return d.acknowledge(sent(ctx)) }, nil
}

// introduce stores the ends of partitions before their first use, so that a successor knows where to look for tails.
func (d *idempotent) introduce(ctx context.Context, partitions []kafka.TopicPartition) error {
	if len(d.ends.unknown(partitions)) == 0 {
		return nil
	}
	d.introducing.Lock()
	defer d.introducing.Unlock()
	if partitions = d.ends.unknown(partitions); len(partitions) == 0 {
		return nil
	}
	present, err := d.sink.cluster.EndOffsets(ctx, partitions)
	if err != nil {
		return err
	}
	ids, err := d.sink.cluster.TopicIDs(ctx, topicsOf(partitions))
	if err != nil {
		return err
	}
	firsts, entries := make([]end, len(partitions)), make([]offsets.Entry, len(partitions))
	for i, tp := range partitions {
		firsts[i] = end{Topic: tp.Topic, Partition: tp.Partition, TopicID: ids[tp.Topic]}.at(present[tp])
		entries[i] = firsts[i].entry()
	}
	if err := d.log.write(ctx, d.producer, entries...); err != nil {
		return err
	}
	// Only now, since a partition that has an end may be written at once.
	for _, first := range firsts {
		d.ends.set(first, true)
	}
	return nil
}

func (d *idempotent) acknowledge(placements []placement, err error) error {
	for _, placed := range placements {
		if !d.ends.advance(placed) {
			err = &kafka.PartitionError{TopicPartition: placed.TopicPartition, Err: kafka.ErrSequence}
		}
	}
	if failed, named := errors.AsType[*kafka.PartitionError](err); named && errors.Is(err, kafka.ErrSequence) {
		d.sink.lessons.lost = failed.TopicPartition
	}
	return d.recoverable(err)
}

// Commit puts the checkpoint off while any tail is left: it would move that partition's end past records yet to be matched.
func (d *idempotent) Commit(ctx context.Context, update offsets.Update) (connector.Pending, error) {
	if d.ending != nil {
		return nil, d.ending
	}
	update, d.withheld = update.After(d.withheld), offsets.Update{}
	if len(d.tails) > 0 {
		if d.withheld = update; update.Checkpoint.History.First != d.history {
			return nil, d.distrust(doubtf("the connector has started over, and will not replay what it sent before"))
		}
		return nil, d.distrust(d.tails.checkAhead(update.Checkpoint.Position))
	}
	if d.ending = d.topics.outdated(ctx); d.sink.worker.ExactlyOnce {
		d.ending = fmt.Errorf("switching to transactions: %w", connector.ErrReopen)
	}
	ending := d.ending
	return func(ctx context.Context) error {
		if err := d.sendAndWait(ctx, d.checkpointBatches(update, d.ends.takeChanged())); err != nil {
			return fmt.Errorf("store a checkpoint: %w", err)
		}
		// Once a stored checkpoint tells of the losses, the ends no longer do, so that a repair can end them.
		if len(update.Checkpoint.Diverged) > 0 {
			d.ends.forgetLosses(d.lost)
			d.lost = nil
		}
		if err := d.sendAndWait(ctx, d.mirror.batches(update.Checkpoint)); err != nil {
			return fmt.Errorf("store the offset: %w", err)
		}
		return ending
	}, nil
}

// distrust ends the delivery if err is a doubt, and has the next one replay without skipping.
func (d *idempotent) distrust(err error) error {
	cause, doubted := errors.AsType[*doubt](err)
	if !doubted {
		return err
	}
	d.sink.warnOfRepeats(cause)
	d.sink.lessons.doubted = true
	return connector.Retry(err)
}

func (d *idempotent) Cadence() connector.Cadence {
	return connector.Cadence{Interval: checkpointInterval, Replaying: d.replaying.Load()}
}
