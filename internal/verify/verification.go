package verify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/fault"
	"github.com/binwire/binwire/internal/kafka"
)

// kafkaPatience is how long Kafka may fail to answer before a verification gives up.
const kafkaPatience = 30 * time.Second

// ErrUnfinished is the error for asking for differences too early.
var ErrUnfinished = errors.New("the verification is still running; ask for its differences once it is done")

// Options are what a verification works with.
type Options struct {
	// Settings are the connector's, parsed for this use alone. Group is its worker's.
	Settings *config.Connector
	Group    string
	// Connector is nil if none is running, and Idle then says why, as in "is PAUSED".
	Connector *connector.Connector
	Idle      string
	// Turn has room for one. Verifications that share it run one at a time, which bounds their memory.
	Turn chan struct{}
	Log  *slog.Logger
}

// Verification is one comparison of a connector's tables with its topics, and its result.
type Verification struct {
	cancel context.CancelCauseFunc
	done   chan struct{}

	mu      sync.Mutex
	report  Report
	listing listing
}

// Start begins a verification, which goes on until it is done or cancelled.
func Start(options Options, request Request) *Verification {
	ctx, cancel := context.WithCancelCause(context.Background())
	v := &Verification{cancel: cancel, done: make(chan struct{})}
	v.report = Report{ID: uuid.NewString(), State: Running, Repair: request.Repair, StartedAt: time.Now().UTC(), Progress: Progress{Phase: Waiting}}
	go func() {
		defer close(v.done)
		defer cancel(nil)
		err := v.run(ctx, options, request)
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		v.conclude(err, options)
	}()
	return v
}

func (v *Verification) run(ctx context.Context, options Options, request Request) (err error) {
	defer fault.Recover(&err)
	select {
	case options.Turn <- struct{}{}:
		defer func() { <-options.Turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	settings := options.Settings
	client := kafka.NewClient(kafka.Options{
		Cluster: settings.Clients.Producer, Admin: settings.Clients.Admin, ClientID: "connector-verify-" + settings.Name, OnTrouble: v.impatience(),
	})
	defer client.Close()
	return newCheck(ctx, v, options, client, request.Repair).run(ctx, request.Tables)
}

// impatience ends the verification if Kafka's trouble lasts, since its client would try again for ever.
func (v *Verification) impatience() func(cause error) {
	var timer *time.Timer
	return func(cause error) {
		v.mu.Lock()
		defer v.mu.Unlock()
		switch {
		case cause == nil && timer != nil:
			timer.Stop()
			timer = nil
		case cause != nil && timer == nil:
			timer = time.AfterFunc(kafkaPatience, func() { v.cancel(fmt.Errorf("gave up waiting for Kafka: %w", cause)) })
		}
	}
}

func (v *Verification) conclude(err error, options Options) {
	v.mu.Lock()
	defer v.mu.Unlock()
	r := &v.report
	r.State, r.Progress.Phase, r.Seconds, r.Verdict = Done, Finished, time.Since(r.StartedAt).Seconds(), Equal
	if err != nil {
		r.Verdict, r.Reason = Unknown, options.Settings.Provided.Conceal(err.Error())
	}
	for _, table := range r.Tables {
		r.Verdict = worse(r.Verdict, table.Verdict)
	}
	options.Log.Info("a verification has ended", "verdict", r.Verdict, "tables", len(r.Tables), "repaired", r.Progress.Repaired, "reason", r.Reason)
}

// update changes the report.
func (v *Verification) update(change func(*Report)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change(&v.report)
}

// Report tells how far it has come.
func (v *Verification) Report() Report {
	v.mu.Lock()
	defer v.mu.Unlock()
	report := v.report
	if report.Tables = append([]TableReport{}, report.Tables...); report.State == Running {
		report.Seconds = time.Since(report.StartedAt).Seconds()
	}
	return report
}

// Differences returns one page, of which the first has the number 0. One beyond the last is empty.
func (v *Verification) Differences(number int) (Page, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.report.State != Done {
		return Page{}, ErrUnfinished
	}
	page, err := v.listing.page(number)
	// What was listed of a table counts only if nothing has spoilt its comparison afterwards.
	sound := map[string]bool{}
	for _, table := range v.report.Tables {
		sound[table.Table] = table.differences() > 0
	}
	page.Differences = slices.DeleteFunc(page.Differences, func(d Difference) bool { return !sound[d.Table] })
	return page, err
}

// Cancel has it end soon, with the given reason, unless it is done.
func (v *Verification) Cancel(reason error) { v.cancel(reason) }

// Done is closed once it has ended.
func (v *Verification) Done() <-chan struct{} { return v.done }

// Close frees the differences of one that is done.
func (v *Verification) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.listing.spool.close()
	v.listing = listing{}
}
