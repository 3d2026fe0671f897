package worker

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
)

// monitor is what this worker has seen of a connector. It lasts until that is deleted or goes to another worker.
type monitor struct {
	*connector.Monitor
	log *RecentLog
}

// Observed is a connector that this worker answers for.
type Observed struct {
	Connector
	Monitor *connector.Monitor
	Log     *RecentLog
}

// Observe finds one connector. It waits for nothing, so it also works while Kafka is down.
func (w *Worker) Observe(name string) (Observed, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.servingLocked(); err != nil {
		return Observed{}, err
	}
	switch s := w.stored[name]; {
	case s == nil:
		return Observed{}, ErrNotFound
	case w.answersForLocked(name):
		return w.observeLocked(name), nil
	case s.foreign:
		return Observed{}, w.leaderLocked()
	}
	return Observed{}, cmp.Or(w.ownerLocked(name), ErrRebalancing)
}

// ObserveAll lists, by name, the connectors that this worker answers for. It waits for nothing.
func (w *Worker) ObserveAll() (all []Observed) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(w.stored)) {
		if w.answersForLocked(name) {
			all = append(all, w.observeLocked(name))
		}
	}
	return all
}

// answersForLocked keeps a connector with its last worker for as long as no other is known to have it.
func (w *Worker) answersForLocked(name string) bool {
	holder := w.seating.holdings[name].worker
	if w.stored[name].foreign {
		holder = w.seating.Leader
	}
	return holder == w.id || holder == "" && w.monitors[name] != nil
}

func (w *Worker) observeLocked(name string) Observed {
	m := w.monitorLocked(name)
	return Observed{w.describeLocked(name), m.Monitor, m.log}
}

func (w *Worker) monitorLocked(name string) *monitor {
	if w.monitors[name] == nil {
		w.monitors[name] = &monitor{connector.NewMonitor(archive{w, name}), &RecentLog{}}
	}
	return w.monitors[name]
}

func (w *Worker) pruneMonitorsLocked() {
	for name, m := range w.monitors {
		if w.stored[name] == nil || !w.answersForLocked(name) {
			delete(w.monitors, name)
		}
		if w.stopping || w.monitors[name] == nil {
			m.Close()
		}
	}
}

// archive implements connector.Stored.
type archive struct {
	worker *Worker
	name   string
}

func (r archive) Settings() *config.Connector {
	if s := r.worker.lookup(r.name); s != nil && s.refusal == nil {
		return s.settings
	}
	return nil
}

func (r archive) Offset(ctx context.Context) (string, error) {
	s := r.worker.lookup(r.name)
	if s == nil || s.refusal != nil {
		return "", ErrNotFound
	}
	topics, err := r.worker.offsetTopics(ctx, s)
	if err != nil {
		return "", err
	}
	byKey, err := readOffsets(ctx, topics, r.name)
	return string(byKey[string(offsets.ConnectKey(r.name, s.settings.Format.TopicPrefix))].Offset), err
}

// State reads one connector's at a time, since each may hold thousands of definitions.
func (r archive) State(ctx context.Context) (*offsets.State, error) {
	w, settings := r.worker, r.Settings()
	if settings == nil {
		return nil, ErrNotFound
	}
	if err := w.recalling.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer w.recalling.Release(1)
	client := w.clientFor(settings)
	defer client.Close()
	return kafkasink.PeekState(ctx, client, settings, w.settings.Group)
}

// Member is one worker of the group.
type Member struct {
	ID         string `json:"id"`
	URL        string `json:"url"`
	Leader     bool   `json:"leader"`
	Connectors int    `json:"connectors"`
}

// Members lists the group's workers by id, and says which this is. It is among them even while it is outside the group.
func (w *Worker) Members() (self string, members []Member) {
	w.mu.Lock()
	defer w.mu.Unlock()
	shares := map[string]share{w.id: {URL: w.url}}
	maps.Copy(shares, w.seating.Shares)
	for _, id := range slices.Sorted(maps.Keys(shares)) {
		member := Member{ID: id, URL: shares[id].URL, Leader: id == w.seating.Leader}
		for _, name := range shares[id].Owned {
			if w.stored[name] != nil {
				member.Connectors++
			}
		}
		members = append(members, member)
	}
	return w.id, members
}
