package worker

import (
	"bytes"
	"context"
	"errors"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/savepoint"
	"github.com/binwire/binwire/offsets"
)

// Savepoint reads a connector's state from Kafka, so any worker can, and the connector need not be running.
func (w *Worker) Savepoint(ctx context.Context, name, version string) (savepoint.Savepoint, error) {
	var state *offsets.State
	var settings *config.Connector
	err := w.bounded(ctx, func(ctx context.Context) (err error) {
		current := w.lookup(name)
		if current == nil {
			return ErrNotFound
		}
		if settings, err = w.parse(name, current.properties); err != nil {
			return err
		}
		return w.withSink(ctx, current, settings, func(sink *kafkasink.Sink) (err error) {
			state, err = sink.Saved(ctx)
			return err
		})
	})
	if err != nil {
		return savepoint.Savepoint{}, err
	}
	return savepoint.New(settings, state, version)
}

// Restore gives a stopped connector the state of a savepoint, once its server has shown that it can go on from there.
func (w *Worker) Restore(ctx context.Context, name string, saved savepoint.Savepoint) error {
	// MySQL is asked between two turns, so that other changes need not wait for it.
	var checked *stored
	if err := w.whileStopped(ctx, name, func(_ context.Context, current *stored) error {
		checked = current
		return nil
	}); err != nil {
		return err
	}
	settings, err := w.parse(name, checked.properties)
	if err != nil {
		return err
	}
	if err := connector.CheckSavepoint(ctx, settings, *saved.State.Checkpoint); err != nil {
		return conceal(err, settings.Provided)
	}
	return w.whileStopped(ctx, name, func(ctx context.Context, current *stored) error {
		if !bytes.Equal(current.value, checked.value) {
			return errors.New("the connector's config was changed meanwhile, so nothing was restored; repeat the call")
		}
		w.log.Info("restoring a savepoint", "connector", name, "position", saved.State.Checkpoint.Position.String())
		return w.withSink(ctx, current, settings, func(sink *kafkasink.Sink) error { return sink.Restore(ctx, saved.State) })
	})
}

// withSink lends a sink that is never opened, on a client of its own.
func (w *Worker) withSink(ctx context.Context, current *stored, settings *config.Connector, use func(*kafkasink.Sink) error) error {
	if _, err := w.offsetTopics(ctx, current); err != nil {
		return conceal(err, settings.Provided)
	}
	client := w.clientFor(settings)
	defer client.Close()
	sink := kafkasink.New(kafkasink.Options{Client: client, Home: w.client, Connector: settings, Worker: w.settings, Log: settings.Provided.Logger(w.log)})
	return conceal(use(sink), settings.Provided)
}
