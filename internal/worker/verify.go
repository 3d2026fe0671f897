package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/binwire/binwire/internal/verify"
)

// verificationLife is how long a result is kept.
const verificationLife = time.Hour

var (
	// ErrVerifying refuses a second verification of a connector.
	ErrVerifying = errors.New("a verification of the connector is under way")
	// ErrNoVerification is the error for one that this worker does not have.
	ErrNoVerification = errors.New("there is no such verification; it is forgotten after an hour, at the next one, and when the connector moves to another worker")

	errCancelled = errors.New("it was cancelled")
	errTaskEnded = errors.New("the connector's task has stopped, restarted or moved meanwhile; verify it again")
)

// verifications holds each connector's latest.
type verifications struct {
	mu     sync.Mutex
	latest map[string]*verify.Verification
	turn   chan struct{}
}

// StartVerification begins to compare a connector's tables with its topics, on its owner.
func (w *Worker) StartVerification(ctx context.Context, name string, request verify.Request) (*verify.Verification, error) {
	if err := w.route(ctx, name); err != nil {
		return nil, err
	}
	options, t, err := w.verifyOptions(name)
	if err != nil {
		return nil, err
	}
	if options.Connector == nil && request.Repair {
		return nil, fmt.Errorf("%w: it %s, and only a running one can publish a repair", ErrNotRunning, options.Idle)
	}
	all := &w.verifications
	all.mu.Lock()
	defer all.mu.Unlock()
	if last := all.latest[name]; last != nil {
		if report := last.Report(); report.State != verify.Done {
			return nil, fmt.Errorf("%w, since %s; wait for it, or cancel it with DELETE on this path", ErrVerifying, report.StartedAt.Format(time.RFC3339))
		}
		last.Close()
	}
	if all.latest == nil {
		all.latest, all.turn = map[string]*verify.Verification{}, make(chan struct{}, 1)
	}
	options.Turn = all.turn
	v := verify.Start(options, request)
	all.latest[name] = v
	go all.attend(name, v, t)
	return v, nil
}

// verifyOptions gives no task for a connector that is idle.
func (w *Worker) verifyOptions(name string) (options verify.Options, t *task, err error) {
	w.mu.Lock()
	current, t := w.stored[name], w.tasks[name]
	w.mu.Unlock()
	if current == nil {
		return options, nil, ErrNotFound
	}
	// A filter remembers its failure, so this use parses its own.
	settings, err := w.parse(name, current.properties)
	if err != nil {
		return options, nil, err
	}
	options = verify.Options{Settings: settings, Group: w.settings.Group, Log: settings.Provided.Logger(w.log.With("connector", name))}
	switch {
	case !current.shouldRun():
		options.Idle = "is " + string(current.target)
	case t != nil && !t.isCancelled() && t.isDone():
		options.Idle = "is " + string(Failed)
	case t != nil && !t.isCancelled():
		t.mu.Lock()
		defer t.mu.Unlock()
		if options.Connector = t.connector; t.connector != nil {
			return options, t, nil
		}
		fallthrough
	default:
		return options, nil, ErrRebalancing // its task is about to start
	}
	return options, nil, nil
}

// attend ends a verification with its task, and forgets it in time.
func (all *verifications) attend(name string, v *verify.Verification, t *task) {
	if t != nil {
		select {
		case <-t.cancelled:
		case <-t.done:
		case <-v.Done():
		}
		v.Cancel(errTaskEnded)
	}
	<-v.Done()
	id := v.Report().ID // so that the timer does not keep a result that has been replaced
	time.AfterFunc(verificationLife, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if latest := all.latest[name]; latest != nil && latest.Report().ID == id {
			latest.Close()
			delete(all.latest, name)
		}
	})
}

// Verification returns a connector's latest, which has to have the id unless that is empty.
func (w *Worker) Verification(ctx context.Context, name, id string) (*verify.Verification, error) {
	w.verifications.mu.Lock()
	v := w.verifications.latest[name]
	w.verifications.mu.Unlock()
	if v != nil && v.Report().ID == id { // even if the connector has moved since
		return v, nil
	}
	if err := w.route(ctx, name); err != nil {
		return nil, err
	}
	if v == nil || id != "" {
		return nil, ErrNoVerification
	}
	return v, nil
}

// CancelVerification returns once it has ended.
func (w *Worker) CancelVerification(ctx context.Context, name, id string) error {
	v, err := w.Verification(ctx, name, id)
	if err != nil {
		return err
	}
	v.Cancel(errCancelled)
	select {
	case <-v.Done():
		return nil
	case <-ctx.Done():
		return errors.New("the verification has been told to end, and is still doing so; give it a moment")
	}
}
