package rest

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/internal/worker"
)

// observeTimeout is short, since these calls are polled, and their callers would rather know that the owner is gone.
const observeTimeout = 3 * time.Second

// Observer is what the calls that show running connectors need of a [worker.Worker].
type Observer interface {
	Observe(name string) (worker.Observed, error)
	ObserveAll() []worker.Observed
	Members() (self string, members []worker.Member)
}

// atOwner answers a call on the worker that has the connector.
func (a *api) atOwner(show func(*http.Request, worker.Observed) (any, error)) call {
	forwarded := a.forward(func(r *http.Request) (reply, error) {
		c, err := a.Worker.Observe(r.PathValue("name"))
		if err != nil {
			return reply{}, err
		}
		body, err := show(r, c)
		return ok(body), err
	})
	return func(r *http.Request) (reply, error) {
		ctx, cancel := context.WithTimeout(r.Context(), observeTimeout)
		defer cancel()
		answer, err := forwarded(r.WithContext(ctx))
		if f, is := errors.AsType[failure](err); is && f.Code == http.StatusInternalServerError || errors.Is(err, worker.ErrRebalancing) {
			err = fail(http.StatusServiceUnavailable, "No worker answers for connector %s just now; if its worker is lost, another takes it over "+
				"after session.timeout.ms. GET /overview shows the workers", r.PathValue("name"))
		}
		return answer, err
	}
}

type tableSummary struct {
	Table      string              `json:"table"`
	Rows       connector.RowCounts `json:"rows"`
	LastChange time.Time           `json:"last_change,omitzero"`
	Diverged   string              `json:"diverged,omitempty"`
	Snapshot   *agenda.TableReport `json:"snapshot,omitempty"`
}

var tableOrders = map[string]func(a, b *tableSummary) int{
	"name": func(a, b *tableSummary) int { return strings.Compare(a.Table, b.Table) },
	"rows": func(a, b *tableSummary) int {
		return cmp.Or(cmp.Compare(b.Rows.Sum(), a.Rows.Sum()), strings.Compare(a.Table, b.Table))
	},
	"trouble": func(a, b *tableSummary) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), strings.Compare(a.Table, b.Table))
	},
}

func (t *tableSummary) urgency() int {
	switch {
	case t.Diverged != "" || t.Snapshot != nil && t.Snapshot.Trouble != "":
		return 2
	case t.Snapshot != nil && t.Snapshot.State == agenda.Reading:
		return 1
	}
	return 0
}

func showTables(r *http.Request, c worker.Observed) (any, error) {
	order := tableOrders[cmp.Or(r.URL.Query().Get("sort"), "name")]
	if order == nil {
		return nil, fail(http.StatusBadRequest, "sort has to be name, rows or trouble")
	}
	refresh(r.Context(), c)
	found, page, err := pageOf(r, tablesOf(c), func(t *tableSummary) string { return t.Table }, order)
	return struct {
		listing
		Tables []*tableSummary `json:"tables"`
	}{found, page}, err
}

func tablesOf(c worker.Observed) []*tableSummary {
	reports := map[string]*agenda.TableReport{}
	if snapshot := c.Health.Snapshot; snapshot != nil {
		for i := range snapshot.Tables {
			// Of a table's readings, the one in progress says most, and else the latest.
			if table := &snapshot.Tables[i]; reports[table.Table] == nil || reports[table.Table].State != agenda.Reading {
				reports[table.Table] = table
			}
		}
	}
	var tables []*tableSummary
	for _, t := range c.Monitor.Tables() {
		name := t.ID.String()
		tables = append(tables, &tableSummary{name, t.Rows, t.Changed, c.Health.Diverged[name], reports[name]})
	}
	return tables
}

func showTail(r *http.Request, c worker.Observed) (any, error) {
	page, err := c.Monitor.Tail(r.URL.Query().Get("table"), r.URL.Query().Get("cursor"))
	if err != nil {
		return nil, failure{http.StatusTooManyRequests, err.Error()}
	}
	return page, nil
}

func showDDL(r *http.Request, c worker.Observed) (any, error) {
	refresh(r.Context(), c)
	found, page, err := pageOf(r, c.Monitor.DDL(), func(change connector.DDLChange) string { return change.Table }, nil)
	return struct {
		listing
		Changes []connector.DDLChange `json:"changes"`
	}{found, page}, err
}

func showPosition(r *http.Request, c worker.Observed) (any, error) {
	refresh(r.Context(), c)
	return c.Monitor.Standing(), nil
}

func showLog(_ *http.Request, c worker.Observed) (any, error) {
	return map[string][]worker.LogLine{"lines": c.Log.Lines()}, nil
}
