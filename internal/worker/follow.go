package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/binwire/binwire/internal/config"
)

// followInterval is how soon a worker sees what another one wrote, and that Kafka is gone.
const followInterval = time.Second

// stored is a connector as the config topic has it. It does not change.
type stored struct {
	// value is the connector's record, from which the fields below target are derived.
	value      []byte
	target     target
	properties map[string]string
	// refusal, if set, is why the connector cannot run. Otherwise settings is set.
	refusal  error
	settings *config.Connector
}

func (s *stored) shouldRun() bool {
	return s != nil && s.target == targetStarted && s.refusal == nil
}

// follow keeps the tasks in step with the group and the config topic, and the status topic in step
// with the tasks, until ctx ends. Once the worker has started, a failure only makes it unhealthy,
// because running connectors do not depend on these topics.
func (w *Worker) follow(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-w.news:
		case <-time.After(followInterval):
		}
		err := w.round(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil && (w.serving() != nil || errors.Is(err, errConnectorFile)) {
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

func (w *Worker) setFault(fault error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if fault != nil && w.fault == nil {
		w.log.Error("cannot follow the worker's topics", "error", fault)
	}
	w.fault = fault
}

func (w *Worker) round(ctx context.Context) error {
	p, _ := w.placed()
	if p.generation == 0 {
		return nil
	}
	if p.Owner == w.id {
		if err := w.storePending(ctx); errors.Is(err, ErrStandby) {
			return nil
		} else if err != nil {
			return err
		}
	}
	if err := w.inTurn(ctx, w.refresh); err != nil {
		return err
	}
	w.mu.Lock()
	if w.placement == p {
		w.active = p.Owner == w.id
		w.reconcileLocked()
	}
	w.mu.Unlock()
	if err := w.report(ctx); err != nil {
		return err
	}
	w.markStarted()
	return nil
}

func (w *Worker) markStarted() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.started {
		return
	}
	w.started = true
	w.log.Info("ready", "connectors", len(w.stored), "standing_by", !w.active)
	if len(w.pending) > 0 {
		w.log.Warn("the connector files are not stored until this worker takes over", "connectors_run_on", w.placement.Owner)
	}
}

var errConnectorFile = errors.New("cannot store a connector file")

// storePending runs before any task starts, so that no connector starts on properties that its file replaces.
func (w *Worker) storePending(ctx context.Context) error {
	for ; len(w.pending) > 0; w.pending = w.pending[1:] {
		definition := w.pending[0]
		if err := w.commit(ctx, definition.Name, w.define(definition)); err != nil {
			return fmt.Errorf("%w, that of %s: %w", errConnectorFile, definition.Name, err)
		}
	}
	return nil
}

func (w *Worker) inTurn(ctx context.Context, act func(context.Context) error) error {
	if err := w.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.turn.Release(1)
	return act(ctx)
}

// refresh reads the config topic to its end and acts on it. The caller holds the turn, which is
// enough to read w.stored.
func (w *Worker) refresh(ctx context.Context) error {
	values, err := w.configs.read(ctx)
	if err != nil {
		return err
	}
	connectors := map[string]*stored{}
	for key, value := range values {
		name, isConnector := strings.CutPrefix(key, connectorPrefix)
		if !isConnector {
			continue
		}
		var s stored
		if known := w.stored[name]; known != nil && bytes.Equal(known.value, value) {
			s = *known
		} else if s = w.decode(value); s.refusal != nil {
			w.log.Error("a stored connector cannot run", "connector", name, "error", s.refusal)
		}
		s.target = decodeTarget(values[targetPrefix+name])
		connectors[name] = &s
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stored = connectors
	w.reconcileLocked()
	return nil
}

func (w *Worker) decode(value []byte) stored {
	var decoded propertiesValue
	if json.Unmarshal(value, &decoded) != nil || decoded.Properties == nil {
		return stored{value: value, properties: map[string]string{}, refusal: fmt.Errorf(
			"its record in topic %s is corrupt; PUT its config again, or delete it", w.configs.name)}
	}
	settings, refusal := config.ParseConnector(decoded.Properties, w.settings)
	return stored{value: value, properties: decoded.Properties, refusal: refusal, settings: settings}
}

// reconcileLocked cancels the tasks that should not run, and starts those that should. It does not wait.
func (w *Worker) reconcileLocked() {
	mayRun := w.active && !w.stopping
	for name, t := range w.tasks {
		if s := w.stored[name]; !mayRun || !s.shouldRun() || s.settings != t.stored.settings {
			t.cancel()
		}
		if t.isCancelled() && t.isDone() {
			delete(w.tasks, name)
		}
	}
	for name, s := range w.stored {
		if last := w.tasks[name]; mayRun && s.shouldRun() && (last == nil || last.isCancelled()) {
			w.tasks[name] = w.startTask(s, last)
		}
	}
}
