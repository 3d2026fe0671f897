package kafkasink

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

const (
	// commitShare keeps commits, during which nothing is sent, to a tenth of the time.
	commitShare = 10
	// longestInterval keeps a slow commit from stretching the next transaction towards its timeout.
	longestInterval = 5 * time.Second
)

// transactional commits records and checkpoint in one Kafka transaction.
type transactional struct {
	*session
	lastCommit atomic.Int64 // how long it took
}

// openTransactional first recovers as the last owner wrote. If that left tails, it stays in the
// idempotent mode until they are used up, so that transactions never meet them.
func (s *Sink) openTransactional(ctx context.Context, log *stateLog, p producer) (connector.Delivery, *offsets.State, error) {
	if err := log.check(); err != nil {
		return nil, nil, err
	}
	var previous owner
	if _, err := log.get(ownerKey, &previous); err != nil {
		return nil, nil, err
	}
	if previous.Transactional {
		session, state, err := s.load(ctx, log, p)
		if err != nil {
			return nil, nil, err
		}
		return &transactional{session: session}, state, nil
	}
	old, state, err := s.recoverIdempotent(ctx, log)
	if err != nil {
		return nil, nil, err
	}
	if len(old.tails) > 0 {
		return old, state, nil
	}
	old.Close()
	old.producer = p
	old.withFirstCheckpoint = slices.Concat(old.withFirstCheckpoint, old.ends.erased(), []offsets.Entry{offsets.NewEntry(ownerKey, owner{Transactional: true})})
	return &transactional{session: old.session}, state, nil
}

func (t *transactional) Prepare(ctx context.Context, changes iter.Seq[*envelope.Change]) (connector.Batch, error) {
	return t.prepare(ctx, changes, t.write)
}

func (t *transactional) write(_ context.Context, batches []*kafka.Batch) (connector.Pending, error) {
	t.track(batches)
	sent := t.producer.send(batches)
	return func(ctx context.Context) error {
		_, err := sent(ctx)
		return t.recoverable(err)
	}, nil
}

// Commit does not return until it is done, since what is written meanwhile would join the transaction.
func (t *transactional) Commit(ctx context.Context, update offsets.Update) (connector.Pending, error) {
	start := time.Now()
	if err := t.sendAndWait(ctx, append(t.checkpointBatches(update, nil), t.mirror.batches(update.Checkpoint)...)); err != nil {
		return nil, err
	}
	if err := t.producer.Commit(ctx); err != nil {
		return nil, t.recoverable(err)
	}
	t.lastCommit.Store(int64(time.Since(start)))
	return nil, t.topics.outdated(ctx)
}

func (t *transactional) Cadence() connector.Cadence {
	return connector.Cadence{Interval: min(max(checkpointInterval, commitShare*time.Duration(t.lastCommit.Load())), longestInterval), Atomic: true}
}
