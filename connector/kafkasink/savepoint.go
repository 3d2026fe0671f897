package kafkasink

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

// ErrNoState is wrapped when a connector has no state that is worth saving.
var ErrNoState = errors.New("the connector has nothing to save")

// Saved reads the state from which the connector would go on, running or not. It writes nothing and fences nobody.
func (s *Sink) Saved(ctx context.Context) (*offsets.State, error) {
	name := StateTopicOf(s.settings, s.worker.Group)
	log := newStateLog(s.cluster, name)
	state, err := log.peek(ctx)
	if err != nil {
		return nil, err
	}
	_, _, err = s.readMirror(ctx, log, state)
	switch {
	case err != nil:
		return nil, err
	case state.Move != nil && state.Move.StateMissing:
		return nil, fmt.Errorf("%w, since its state topic %s is empty or gone; restore an earlier savepoint, or set snapshot.mode=recovery", ErrNoState, name)
	case state.Checkpoint == nil:
		return nil, fmt.Errorf("%w, since it has never run; start it, and wait until its task is RUNNING", ErrNoState)
	case state.Move != nil:
		return nil, fmt.Errorf("%w, since its offsets have been changed or deleted; resume it, and wait until its task is RUNNING", ErrNoState)
	}
	return state, nil
}

// Restore replaces the state of a connector that is not running, whatever is left of that, with a saved one.
// It takes effect with one batch, and what follows only tidies up.
func (s *Sink) Restore(ctx context.Context, saved *offsets.State) error {
	log, err := s.openStateLog(ctx)
	if err != nil {
		return err
	}
	p, err := s.fenceAll(ctx, log)
	if err != nil {
		return err
	}
	defer p.Close()
	m, last, err := s.locateMirror(ctx)
	if err != nil {
		return err
	}
	update := saved.Whole().Above(log.values)
	before, together := update.Replacement()
	if last != nil { // someone's earlier move must not be adopted over the savepoint
		together = append(together, offsets.NewEntry(s.noteKey(last), last.offset))
	}
	for _, batches := range [][]*kafka.Batch{log.batches(before), log.batches(together, log.erasures(before, together)), m.batches(update.Checkpoint)} {
		if _, err := p.send(batches)(ctx); err != nil {
			return fmt.Errorf("the restore was interrupted, so the connector has either its old state or the savepoint's; repeat it: %w", err)
		}
	}
	return nil
}

// fenceAll shuts out an earlier owner in either mode, and claims the log as a first start would.
func (s *Sink) fenceAll(ctx context.Context, log *stateLog) (producer, error) {
	log.forgiving = true
	if s.worker.ExactlyOnce {
		p, err := s.fenceTransactions(ctx, log)
		if err != nil {
			return nil, err
		}
		p.Close()
	} else if err := s.readAsIdempotent(ctx, log); err != nil {
		return nil, err
	}
	p, _, err := claim(ctx, log, s.worker.ExactlyOnce)
	return p, err
}

// erasures removes all but the claim, the topic's label, and what has been written anew. The ends go first, and with them the tails.
func (l *stateLog) erasures(written ...[]offsets.Entry) []offsets.Entry {
	kept := map[string]bool{ownerKey: true}
	for _, entry := range slices.Concat(written...) {
		kept[entry.Key] = true
	}
	var ends, others []offsets.Entry
	for _, key := range slices.Sorted(maps.Keys(l.values)) {
		switch {
		case kept[key], strings.HasPrefix(key, labelPrefix):
		case strings.HasPrefix(key, endPrefix):
			ends = append(ends, offsets.Entry{Key: key})
		default:
			others = append(others, offsets.Entry{Key: key})
		}
	}
	return append(ends, others...)
}
