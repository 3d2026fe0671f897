package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/worker"
)

const (
	// refreshTimeout bounds the wait for figures that nobody has read lately, and partTimeout that for another worker's part.
	refreshTimeout, partTimeout = 700 * time.Millisecond, 1500 * time.Millisecond
	// ownPart is the query that asks a worker for its own part of the overview.
	ownPart = "scope=worker"
)

// Overview is the cluster at a glance.
type Overview struct {
	// Worker is the id of the one that has answered.
	Worker     string             `json:"worker"`
	Workers    []WorkerSummary    `json:"workers"`
	Connectors []ConnectorSummary `json:"connectors"`
}

// WorkerSummary is one worker of an Overview.
type WorkerSummary struct {
	worker.Member
	Version string `json:"version,omitempty"`
	// Trouble is why it is not healthy, or that it does not answer.
	Trouble string `json:"trouble,omitempty"`
}

// ConnectorSummary is one connector of an Overview.
type ConnectorSummary struct {
	Name   string       `json:"name"`
	State  worker.State `json:"state"`
	Worker string       `json:"worker"`
	Trace  string       `json:"trace,omitempty"`
	// Warnings counts those of its status, with its diverged tables.
	Warnings int `json:"warnings"`
	// Silent says that its worker has not answered, so that the rest is what that last reported.
	Silent bool `json:"silent,omitempty"`
	// Figures is nil unless a worker has answered for it.
	*connector.Figures
	Snapshot *worker.SnapshotSummary `json:"snapshot,omitempty"`
}

func summaryOf(c worker.Connector) ConnectorSummary {
	overall := c.Overall()
	return ConnectorSummary{
		Name: c.Name, State: overall.State, Worker: overall.WorkerID, Trace: overall.Trace,
		Warnings: len(statusOf(c).Warnings) + len(c.Health.Diverged), Snapshot: c.Snapshot(),
	}
}

// overview asks all workers at once. The status topic stands in for one that does not answer.
func (a *api) overview(r *http.Request) (reply, error) {
	connectors, err := a.Worker.Connectors()
	if err != nil {
		return reply{}, err
	}
	self, members := a.Worker.Members()
	if r.URL.RawQuery == ownPart {
		return ok(a.ownOverview(r.Context(), self, members)), nil
	}
	parts, failures := make([]Overview, len(members)), make([]error, len(members))
	var asking sync.WaitGroup
	for i, member := range members {
		asking.Go(func() {
			if member.ID == self {
				parts[i] = a.ownOverview(r.Context(), self, members)
			} else {
				parts[i], failures[i] = a.askPart(r.Context(), member)
			}
		})
	}
	asking.Wait()

	whole := Overview{Worker: self, Connectors: make([]ConnectorSummary, len(connectors))}
	answered, silent := map[string]ConnectorSummary{}, map[string]bool{}
	for i, member := range members {
		summary := WorkerSummary{Member: member}
		if silent[member.ID] = failures[i] != nil; silent[member.ID] {
			summary.Trouble = "does not answer: " + failures[i].Error()
		} else {
			summary.Version, summary.Trouble = parts[i].Workers[0].Version, parts[i].Workers[0].Trouble
		}
		whole.Workers = append(whole.Workers, summary)
		for _, c := range parts[i].Connectors {
			answered[c.Name] = c
		}
	}
	for i, c := range connectors {
		summary, known := answered[c.Name]
		if !known {
			summary = summaryOf(c)
			summary.Silent = silent[summary.Worker]
		}
		whole.Connectors[i] = summary
	}
	return ok(whole), nil
}

func (a *api) ownOverview(ctx context.Context, self string, members []worker.Member) Overview {
	summary := WorkerSummary{Version: a.Version}
	summary.Member = members[slices.IndexFunc(members, func(m worker.Member) bool { return m.ID == self })]
	if err := a.Worker.Health(); err != nil {
		summary.Trouble = err.Error()
	}
	all := a.Worker.ObserveAll()
	refresh(ctx, all...)
	own := Overview{Worker: self, Workers: []WorkerSummary{summary}, Connectors: make([]ConnectorSummary, len(all))}
	for i, c := range all {
		own.Connectors[i] = summaryOf(c.Connector)
		own.Connectors[i].Figures = new(c.Monitor.Figures())
	}
	return own
}

// refresh gives the monitors a moment, so that a first look is as true as a second.
func refresh(ctx context.Context, all ...worker.Observed) {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	var refreshing sync.WaitGroup
	for _, c := range all {
		refreshing.Go(func() { c.Monitor.Refresh(ctx) })
	}
	refreshing.Wait()
}

func (a *api) askPart(ctx context.Context, member worker.Member) (part Overview, err error) {
	ctx, cancel := context.WithTimeout(ctx, partTimeout)
	defer cancel()
	request := &http.Request{Method: http.MethodGet, URL: &url.URL{Path: "/overview", RawQuery: ownPart}}
	answer, _, err := a.send(request.WithContext(ctx), nil, &worker.Elsewhere{ID: member.ID, URL: member.URL})
	text, _ := answer.body.(json.RawMessage)
	switch {
	case err != nil && ctx.Err() != nil:
		return part, fmt.Errorf("no reply came within %v", partTimeout)
	case errors.Is(err, worker.ErrRebalancing):
		return part, errors.New("it is starting or shutting down")
	case err != nil:
		return part, err
	case json.Unmarshal(text, &part) != nil || len(part.Workers) != 1:
		return Overview{}, fmt.Errorf("its reply, with code %d, is no overview; run the same version on every worker", answer.code)
	}
	return part, nil
}
