package worker

import (
	"context"
	"errors"
	"fmt"

	"github.com/binwire/binwire/connector"
)

// Signal has a running connector act on a signal, and returns once the effect is stored.
func (w *Worker) Signal(ctx context.Context, name string, signal connector.Signal) error {
	t, err := w.runningTask(ctx, name)
	if err != nil {
		return err
	}
	t.mu.Lock()
	running := t.connector
	t.mu.Unlock()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-t.done:
			cancel(fmt.Errorf("%w any more; send the signal again once it is", ErrNotRunning))
		case <-ctx.Done():
		}
	}()
	if err = running.Signal(ctx, signal); errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the connector is busy, and has not confirmed the signal, though it may still take effect; send it again under the same id")
	}
	return err
}

func (w *Worker) runningTask(ctx context.Context, name string) (*task, error) {
	if err := w.route(ctx, name); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stored[name] == nil {
		return nil, ErrNotFound
	}
	c := w.describeLocked(name)
	if state := c.Overall().State; state != Running || w.tasks[name] == nil || c.Task == nil {
		return nil, fmt.Errorf("%w: it is %s; send the signal once its task is RUNNING", ErrNotRunning, state)
	}
	return w.tasks[name], nil
}
