package worker

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/fault"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/internal/signals"
)

// task is one run of a connector. One that has failed is done but not cancelled, and stays so
// until the connector is restarted or changed.
type task struct {
	stored    *stored
	cancel    context.CancelFunc
	cancelled <-chan struct{}
	// done is closed once this run and all earlier ones of the connector have ended.
	done chan struct{}
	// changed is called after each change of the fields below.
	changed func()
	// handover is set if the run is a hand-back, and receives its result.
	handover *connector.Handover
	// monitor is nil for a hand-back.
	monitor *connector.Monitor

	mu sync.Mutex
	// connector is nil until the run begins.
	connector *connector.Connector
	status    connector.Status
	// trouble is what its Kafka client is retrying.
	trouble error
	failure error
	// provided are the values from config providers, which no status may show.
	provided config.Provided
}

// startTask starts a run that waits for the last one, if any, since the two share a server id. The caller holds the lock.
func (w *Worker) startTask(s *stored, last *task) *task {
	ctx, cancel := context.WithCancel(context.Background())
	t := &task{stored: s, cancel: cancel, cancelled: ctx.Done(), done: make(chan struct{}), changed: w.wake}
	t.status.Phase = connector.Starting
	seen := w.monitorLocked(s.settings.Name)
	t.monitor = seen.Monitor
	log := slog.New(connectorLog{Handler: w.loggers.connector(s.settings).With("connector", s.settings.Name).Handler(), recent: seen.log})
	go func() {
		defer w.wake()
		defer close(t.done)
		if last != nil {
			<-last.done
		}
		if t.isCancelled() {
			return
		}
		if err := w.runTask(ctx, t, log); err != nil {
			t.provided.Logger(log).Error("the connector has failed", "error", err)
			t.update(func() { t.failure = err })
			return
		}
		log.Info("the connector has stopped")
	}()
	return t
}

func (w *Worker) runTask(ctx context.Context, t *task, log *slog.Logger) (err error) {
	defer fault.Recover(&err)
	// A filter remembers its failure, so each run parses its own.
	settings, err := w.parse(t.stored.settings.Name, t.stored.properties)
	if err != nil {
		return err
	}
	t.update(func() { t.provided = settings.Provided })
	log = settings.Provided.Logger(log)
	log.Info("the connector starts")
	if len(settings.Unused) > 0 {
		log.Info("these properties have no effect", "properties", settings.Unused)
	}
	if len(settings.OldNames) > 0 {
		log.Info("these properties have newer names", "names", settings.OldNames)
	}
	if _, err := w.offsetTopics(ctx, t.stored); err != nil && ctx.Err() == nil {
		return err
	}
	client := kafka.NewClient(kafka.Options{
		Cluster: settings.Clients.Producer, Admin: settings.Clients.Admin,
		ClientID: "connector-producer-" + settings.Name + taskSuffix,
		OnTrouble: func(cause error) {
			if !t.isDone() {
				logTrouble(log, cause)
				t.update(func() { t.trouble = cause })
			}
		},
	})
	defer client.Close()
	sink := kafkasink.New(kafkasink.Options{
		Client: client, Home: w.client, Connector: settings, Worker: w.settings, Log: log, OnWrite: w.topicTracker(settings.Name),
		Confirm: func(ctx context.Context) error { return w.confirmOwner(ctx, settings.Name) },
	})
	running := connector.New(settings, sink, connector.Options{Log: log, OnStatus: t.setStatus, Monitor: t.monitor})
	t.update(func() { t.connector = running })
	if t.handover != nil {
		*t.handover, err = running.HandBack(ctx)
		return err
	}
	defer signals.Listen(ctx, running, settings, log)()
	return running.Run(ctx)
}

// setStatus wakes the worker only for what the status topic holds, and not for each step of a snapshot.
func (t *task) setStatus(status connector.Status) {
	var before connector.Status
	t.change(func() { before, t.status = t.status, status })
	if status.Phase != before.Phase || status.Cause != nil {
		t.changed()
	}
}

func (t *task) update(change func()) {
	t.change(change)
	t.changed()
}

// change counts a reconnect each time that the task begins to retry.
func (t *task) change(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	retrying := func() bool { return t.trouble != nil || t.status.Phase == connector.Retrying }
	before := retrying()
	if change(); retrying() && !before {
		t.monitor.CountReconnect()
	}
}

// state returns the task's state, the cause of it if there is one, and all else that its connector says.
func (t *task) state() (state State, trace string, status connector.Status) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.failure != nil:
		state, trace = Failed, t.failure.Error()
	case t.trouble != nil:
		state, trace = Restarting, t.trouble.Error()
	case t.status.Phase == connector.Retrying:
		state, trace = Restarting, fmt.Sprint(t.status.Cause)
	case t.status.Phase == connector.Streaming:
		state = Running
	default:
		state = Unassigned
	}
	return state, t.provided.Conceal(trace), concealed(t.status, t.provided)
}

func (t *task) isCancelled() bool { return isClosed(t.cancelled) }
func (t *task) isDone() bool      { return isClosed(t.done) }

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
