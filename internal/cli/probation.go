package cli

import (
	"context"
	"net/http"
	"time"

	"github.com/binwire/binwire/connector"
)

// A probation lasts at least for the first, and ends after the second even if the task has had nothing to show.
const shortestProbation, longestProbation = time.Second, 15 * time.Second

// probation decides when a task's start counts. A task is RUNNING before it has read anything, so one that meets
// its old fault again fails a moment later.
type probation struct {
	// since is when the task was last seen not to run.
	since time.Time
	// first is where it stood when it was first seen to run.
	first *connector.Standing
}

func newProbation() probation { return probation{since: time.Now()} }

// passed reports whether a running task has caught up, or has at least come further.
func (p *probation) passed(ctx context.Context, api *client, name string) bool {
	var now connector.Standing
	err := api.call(ctx, http.MethodGet, connectorPath(name, "/position"), nil, &now)
	if err == nil && p.first == nil {
		p.first = &now
	}
	age := time.Since(p.since)
	return age >= longestProbation || age >= shortestProbation && err == nil && (hasCaughtUp(now) || hasAdvanced(*p.first, now))
}

func hasCaughtUp(s connector.Standing) bool {
	return s.LagBytes != nil && *s.LagBytes == 0 || s.LagSeconds != nil && *s.LagSeconds < shortestProbation.Seconds()
}

func hasAdvanced(from, to connector.Standing) bool {
	return to.Rows > from.Rows || from.Checkpoint != nil && to.Checkpoint != nil && (from.Checkpoint.File != to.Checkpoint.File || from.Checkpoint.Pos != to.Checkpoint.Pos)
}
