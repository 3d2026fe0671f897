package worker

import (
	"context"
	"errors"
	"time"
)

const (
	// followInterval separates the rounds for which nothing asks. They pass on a task's details, and repeat what has failed.
	followInterval = 2 * time.Second
	// joinGrace is how long a start waits for the group. A coordinator refuses a worker at once, but holds one that
	// it accepts for seconds while it waits for others, and only the calls that need the group should wait with it.
	joinGrace = 75 * time.Millisecond
)

// follow keeps the tasks in step with the group and the config topic, and the status topic in step
// with the tasks, until ctx ends. Once the worker has started and stored its connector files, a failure only
// makes it unhealthy, because running connectors do not depend on these topics.
func (w *Worker) follow(ctx context.Context) error {
	defer time.AfterFunc(joinGrace, w.markStarted).Stop()
	for ticks := time.Tick(followInterval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-w.news:
		case <-ticks:
			w.detailsDue = true
		}
		err := w.round(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil && w.isStarting() {
			return err
		}
		w.setFault(err)
	}
}

func (w *Worker) wake() {
	select {
	case w.news <- struct{}{}:
	default:
	}
}

func (w *Worker) round(ctx context.Context) error {
	w.mu.Lock()
	generation := w.seating.generation
	w.mu.Unlock()
	if generation == 0 {
		// Nothing is written before the group has shown that it is not a Java cluster's.
		return w.inTurn(ctx, w.refresh)
	}
	if err := w.storePending(ctx); err != nil {
		return err
	}
	if err := w.inTurn(ctx, w.refresh); err != nil {
		return err
	}
	w.mu.Lock()
	if w.filesDue {
		w.filesDue = false
		w.announceLocked()
	}
	if w.seating.generation == generation {
		w.seating.current = true
		if w.reconcileLocked(); w.outgrownLocked() {
			w.group.Rebalance(generation)
		}
	}
	w.mu.Unlock()
	w.markStarted()
	return errors.Join(w.shareKey(ctx), w.report(ctx))
}

func (w *Worker) inTurn(ctx context.Context, act func(context.Context) error) error {
	if err := w.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.turn.Release(1)
	return act(ctx)
}

// reconcileLocked cancels the tasks that should not run, and starts those that should. It does not wait.
func (w *Worker) reconcileLocked() {
	wanted := func(name string) bool { return !w.stopping && w.seating.owned[name] && w.stored[name].shouldRun() }
	for name, t := range w.tasks {
		if !wanted(name) || w.stored[name].settings != t.stored.settings {
			t.cancel()
		}
		if t.isCancelled() && t.isDone() {
			delete(w.tasks, name)
		}
	}
	w.pruneMonitorsLocked()
	for name := range w.seating.owned {
		if last := w.tasks[name]; w.seating.current && wanted(name) && (last == nil || last.isCancelled()) {
			w.tasks[name] = w.startTask(w.stored[name], last)
		}
	}
}
