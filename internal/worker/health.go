package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
)

// Health is nil once the worker has started, for as long as it can follow Kafka.
func (w *Worker) Health() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.servingLocked(); err != nil {
		return err
	}
	return errors.Join(w.trouble, w.fault)
}

func (w *Worker) setTrouble(cause error) {
	w.mu.Lock()
	w.trouble = cause
	w.mu.Unlock()
	logTrouble(w.log, cause)
}

func logTrouble(log *slog.Logger, cause error) {
	if cause == nil {
		log.Info("no longer waiting for Kafka")
	} else {
		log.Warn("waiting for Kafka", "cause", cause)
	}
}

// serving holds a call until the connector files are stored, which has to wait for the group.
func (w *Worker) serving() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), kafkaTimeout)
	defer cancel()
	settled := func() bool {
		err = w.servingLocked()
		return err != nil || !w.filesDue
	}
	if w.await(ctx, settled) != nil {
		return fmt.Errorf("%w: it waits for its group, to store its connector files", ErrStarting)
	}
	return err
}

func (w *Worker) servingLocked() error {
	switch {
	case w.stopping:
		return ErrStopping
	case w.started:
		return nil
	case w.trouble != nil:
		return fmt.Errorf("%w: %w", ErrStarting, w.trouble)
	}
	return ErrStarting
}

func (w *Worker) setFault(fault error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if fault != nil && w.fault == nil {
		w.log.Error("cannot follow the worker's topics", "error", fault)
	}
	w.fault = fault
}

func (w *Worker) isStarting() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return !w.started || w.filesDue
}

func (w *Worker) markStarted() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.started && !w.stopping {
		w.started = true
		w.log.Info("ready", "connectors", len(w.stored))
	}
}
