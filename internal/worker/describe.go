package worker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/binwire/binwire/envelope"
)

// maxTraceRunes keeps a status far below the size of a Kafka record.
const maxTraceRunes = 16 << 10

// Connectors lists all connectors, by name.
func (w *Worker) Connectors() ([]Connector, error) {
	if err := w.serving(); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var connectors []Connector
	for _, name := range slices.Sorted(maps.Keys(w.stored)) {
		connectors = append(connectors, w.describeLocked(name))
	}
	return connectors, nil
}

// Connector describes one connector.
func (w *Worker) Connector(name string) (Connector, error) {
	if err := w.serving(); err != nil {
		return Connector{}, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stored[name] == nil {
		return Connector{}, ErrNotFound
	}
	return w.describeLocked(name), nil
}

func (w *Worker) describeLocked(name string) Connector {
	s, holder := w.stored[name], cmp.Or(w.seating.holdings[name].worker, w.id)
	c := Connector{Name: name, Properties: s.properties, Status: instance(holder, Unassigned, "")}
	if s.refusal == nil {
		c.Unused, c.OldNames = s.settings.Unused, s.settings.OldNames
	}
	if s.hasTask() {
		c.Task = new(c.Status)
	}
	if s.foreign {
		c.Status = instance(cmp.Or(w.seating.Leader, w.id), Failed, s.refusal.Error())
		return c
	}
	if holder != w.id && w.describeRemoteLocked(&c, holder) {
		return c
	}
	t := w.tasks[name]
	switch draining := t != nil && !t.isDone() && !s.shouldRun(); {
	case draining:
		c.Status.State = Running
	case s.target != targetStarted:
		if c.Status.State = State(s.target); c.Task != nil {
			c.Task.State = Paused
		}
	case s.refusal != nil:
		c.Status = instance(holder, Failed, s.refusal.Error())
	case t != nil && !t.isCancelled():
		state, trace, health := t.state()
		if state == Unassigned && w.trouble != nil {
			// A task first has the group confirm its owner, and that wait is on the worker's client.
			state, trace = Restarting, w.trouble.Error()
		}
		c.Status.State, *c.Task, c.Health = Running, instance(w.id, state, trace), health
	}
	return c
}

// describeRemoteLocked fills in what a connector's owner last reported, if it has. What an earlier owner said is out of date.
func (w *Worker) describeRemoteLocked(c *Connector, owner string) (reported bool) {
	status := decodeStatus(w.reported[connectorStatusPrefix+c.Name])
	if status.WorkerID != owner {
		return false
	}
	c.Status = status.instance()
	task := decodeStatus(w.reported[taskStatusPrefix+c.Name+taskSuffix])
	switch {
	case task.WorkerID == owner && w.stored[c.Name].wantTask():
		// The owner may be able to run properties that this worker refuses, for want of a file.
		c.Task, c.Health = new(task.instance()), decodeDetails(task.Details)
	case status.State == Failed:
		c.Task = nil
	}
	return true
}

func instance(worker string, state State, trace string) Instance {
	// Other bytes would not come back from the status topic as they went, and be corrected without end.
	trace = strings.ToValidUTF8(fmt.Sprintf("%.*s", maxTraceRunes, trace), "\uFFFD")
	return Instance{State: state, Trace: trace, WorkerID: worker, Version: envelope.DebeziumVersion}
}

// Current describes a connector on its owner, once that has acted on every stored change. What another worker says,
// or the owner a moment earlier, may still be the state of a task that has been replaced.
func (w *Worker) Current(ctx context.Context, name string) (Connector, error) {
	if err := w.Sync(ctx); err != nil {
		return Connector{}, err
	}
	if err := w.route(ctx, name); err != nil {
		return Connector{}, err
	}
	return w.Connector(name)
}
