package connector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
)

const (
	// drainTimeout is how long a stopping connector waits for its sink.
	drainTimeout   = 8 * time.Second
	firstRetryWait = 100 * time.Millisecond
	// longestRetryWait keeps recovery within seconds of the end of an outage.
	longestRetryWait = 2 * time.Second
)

// Options are a connector's surroundings.
type Options struct {
	// Log is by default [slog.Default].
	Log *slog.Logger
	// OnStatus is told of each change of the status. It must not block.
	OnStatus func(Status)
	// StopAtEnd makes Run return once it has delivered all that the binlog holds.
	StopAtEnd bool
	// Monitor, if set, follows the run.
	Monitor *Monitor
}

// Phase is what a running connector is doing.
type Phase uint8

// The phases.
const (
	Starting Phase = iota
	// Streaming begins once the sink has the position, so no change made from then on can be missed.
	Streaming
	Retrying
)

// Status is a connector's state of health.
type Status struct {
	Phase Phase
	// Cause is the failure that is being retried.
	Cause error
	// Diverged says, by db.table, why what was delivered may no longer equal the table.
	Diverged map[string]string
	// Heartbeat is why heartbeat.action.query is failing or late, or nil.
	Heartbeat error
	// Snapshot is nil until there has been a table to read.
	Snapshot *SnapshotReport
	// BadSignal is the latest cause for which a signal, or a part of one, was skipped.
	BadSignal error
	// Channels says, by name, why a channel of signals cannot be read.
	Channels map[string]error
	// Unmatched describes the filters that match no table.
	Unmatched []string
	// Cascades names, by db.table, the foreign keys by which the server changes rows without row events.
	Cascades map[string][]string
}

// SnapshotReport is the progress of the tables that are to be read.
type SnapshotReport = agenda.Report

// Connector captures the changes of one server.
type Connector struct {
	settings *config.Connector
	sink     Sink
	options  Options
	signals  chan pendingSignal
	lapses   lapses
	// survey is set if the connector runs a [Survey], and is then its sink too.
	survey *surveying

	// reporting keeps the statuses in order. It is taken before mu.
	reporting sync.Mutex
	mu        sync.Mutex
	status    Status

	// The rest belongs to Run.
	startedAt time.Time
	// planned says that a session has stored the snapshot that this run begins with.
	planned bool
	// notified says that the notifications have told of the start of this run.
	notified bool
	// snapshotEnd is the report of the last session to have ended its tables. The next one shows it if that was stored after all.
	snapshotEnd *SnapshotReport
	// pursuit follows the streams of a run that is to stop at the binlog's end.
	pursuit binlog.Pursuit
	// failures counts those in a row at resumedAt, the offset from which the last session began.
	failures  int
	resumedAt string
	// behindSince is when the server was first found to lack transactions that we have seen.
	behindSince time.Time
	// halt is a change that the sink refused. One more session delivers all that precedes its transaction.
	halt *refusal
	// handover is set during a hand-back, and filled in by the session that completes it.
	handover *Handover
}

// New makes a connector. It does nothing until Run.
func New(settings *config.Connector, sink Sink, options Options) *Connector {
	if options.Log == nil {
		options.Log = slog.Default()
	}
	return &Connector{settings: settings, sink: sink, options: options, signals: make(chan pendingSignal, 1)}
}

// Status may be called at any time.
func (c *Connector) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// Run streams until ctx ends, and then drains, checkpoints and returns nil. It
// recovers from lost connections. An error names what has to be put right
// before another Run, which goes on with nothing lost.
func (c *Connector) Run(ctx context.Context) error {
	c.failures, c.halt, c.planned, c.notified, c.pursuit, c.startedAt = 0, nil, false, false, binlog.Pursuit{}, time.Now()
	c.options.Monitor.setRunning(true)
	defer c.options.Monitor.setRunning(false)
	var displaced displacements
	for {
		err := c.runSession(ctx)
		refused, isRefusal := errors.AsType[*refusal](err)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			if errors.Is(err, errUndrained) {
				c.options.Log.Warn("stopped without a last checkpoint", "cause", err)
			}
			return nil
		case errors.Is(err, errRest):
			c.rest(ctx)
			return nil
		case isRefusal && c.halt == nil:
			c.halt = refused
		case errors.Is(err, ErrReopen):
			c.options.Log.Info(err.Error())
		case !IsRetry(err), displaced.showRival(err):
			return err
		default:
			if err := c.pause(ctx, err); err != nil {
				return err
			}
		}
	}
}

// rest keeps a connector that has done its work in good standing, as Debezium's is.
func (c *Connector) rest(ctx context.Context) {
	c.options.Log.Info("the tables are read, and snapshot.mode does not stream")
	c.streaming()
	for !c.options.StopAtEnd {
		select {
		case signal := <-c.signals:
			signal.answer <- c.refuseAtRest(signal)
		case <-ctx.Done():
			return
		}
	}
}

// pause reports a failure and waits before the next attempt, unless there are to be no more.
func (c *Connector) pause(ctx context.Context, cause error) error {
	if limit := c.settings.MaxRetries; limit >= 0 && c.failures >= limit {
		return fmt.Errorf("gave up after %d retries (errors.max.retries): %w", limit, cause)
	}
	wait := min(firstRetryWait<<min(c.failures, 8), longestRetryWait, c.settings.MaxRetryWait)
	c.failures++
	if last := c.Status().Cause; last == nil || last.Error() != cause.Error() {
		if last == nil || withoutDigits(last) != withoutDigits(cause) {
			c.options.Log.Warn("retrying", "cause", cause)
		}
		c.report(func(s *Status) { s.Phase, s.Cause = Retrying, cause })
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return nil
}

// withoutDigits is the same for failures that differ only in a port or a position.
func withoutDigits(err error) string {
	return strings.Join(strings.FieldsFunc(err.Error(), unicode.IsDigit), "")
}

// resuming forgets the failures once they no longer recur at one place.
func (c *Connector) resuming(from offsets.Checkpoint) {
	if at := string(from.ConnectOffset()); at != c.resumedAt {
		c.resumedAt = at
		c.recovered()
	}
}

// recovered is for a session that has delivered all that the server has.
func (c *Connector) recovered() { c.failures = 0 }

func (c *Connector) streaming() {
	if c.halt == nil {
		c.report(func(s *Status) { s.Phase, s.Cause = Streaming, nil })
	}
}

func (c *Connector) report(change func(*Status)) {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	c.mu.Lock()
	change(&c.status)
	status := c.status
	c.mu.Unlock()
	if c.options.OnStatus != nil {
		c.options.OnStatus(status)
	}
}
