package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/worker"
)

const (
	defaultWait = time.Minute
	// waitsAtOnce bounds the calls that one command has open.
	waitsAtOnce = 16
)

// manager changes a worker's connectors, and sees each change through.
type manager struct {
	*client
	*output
	url     *endpoint
	timeout time.Duration
}

// managerFlags gives a command the flags of all that change connectors, and has it run act with a manager made of them.
func managerFlags(command *cobra.Command, act func(ctx context.Context, m *manager, arguments []string) error) *manager {
	m := &manager{url: workerFlags(command), output: outputFlag(command)}
	command.Flags().DurationVar(&m.timeout, "timeout", defaultWait, "how long to wait for a change to take effect; 0 does not wait")
	command.RunE = func(command *cobra.Command, arguments []string) (err error) {
		if m.client, err = m.url.client(); err != nil {
			return err
		}
		return act(command.Context(), m, arguments)
	}
	return m
}

// outcome is what has become of one connector.
type outcome struct {
	Name    string          `json:"name"`
	File    string          `json:"file,omitempty"`
	Action  action          `json:"action"`
	Changes []config.Change `json:"changes,omitzero"`
	State   worker.State    `json:"state,omitempty"`
	Worker  string          `json:"worker,omitempty"`
	Error   string          `json:"error,omitempty"`

	// goals are the states in which the change has taken effect. Without any, there is nothing to wait for.
	goals []worker.State
	err   error
}

// action is what a command does to a connector.
type action string

// finish waits for the changes that were accepted, and reports on all.
func (m *manager) finish(ctx context.Context, outcomes []*outcome) error {
	var waits errgroup.Group
	waits.SetLimit(waitsAtOnce)
	for _, o := range outcomes {
		if o.err == nil && o.goals != nil && m.timeout > 0 {
			waits.Go(func() error {
				o.err = m.await(ctx, o)
				return nil
			})
		}
	}
	failures := []error{waits.Wait()}
	for _, o := range outcomes {
		switch {
		case o.err != nil:
			o.Error, failures = o.err.Error(), append(failures, o.err)
		case o.State == worker.Running:
			m.say("%s is RUNNING on %s.", o.Name, o.Worker)
		case o.State != "":
			m.say("%s is %s.", o.Name, o.State)
		case o.Action == actionDelete:
			m.say("%s is deleted. Its topics and its offset stay.", o.Name)
		case o.Action != actionNone:
			m.say("%s has been told to %s.", o.Name, o.Action)
		}
	}
	return errors.Join(append(failures, m.result(outcomes))...)
}

// await follows a connector until it has reached a goal, or cannot.
func (m *manager) await(ctx context.Context, o *outcome) error {
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	cause, start := "the worker has not answered", newProbation()
	for {
		status, err := m.current(ctx, o.Name)
		switch {
		case isLasting(err):
			return err
		case err == nil:
			now := status.effective()
			if o.State, o.Worker, cause = now.State, now.WorkerID, now.describe(); o.State != worker.Running {
				start = newProbation()
			}
			if !slices.Contains(o.goals, o.State) {
				if err := status.deadEnd(o.Name); err != nil {
					return err
				}
			} else if o.State != worker.Running || o.Action == actionNone || start.passed(ctx, m.client, o.Name) {
				return nil
			}
		case ctx.Err() == nil:
			cause = err.Error()
		}
		if pause(ctx, settlePause) != nil {
			return giveUp(o, cause)
		}
	}
}

func giveUp(o *outcome, cause string) error {
	if slices.Contains(o.goals, o.State) {
		return nil
	}
	return withStatus(exitPending, fmt.Errorf("%s is not %s yet: %s\nThe change is stored, and binwire status %s shows how it goes on",
		o.Name, o.goals[0], cause, shellWord(o.Name)))
}

// isLasting tells a refusal from the trouble of a worker that restarts, or of a group that rebalances.
func isLasting(err error) bool {
	return statusOf(err)/100 == 4 && statusOf(err) != http.StatusConflict
}
