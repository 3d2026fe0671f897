package worker

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
)

// maxTraceRunes keeps a status far below the size of a Kafka record.
const maxTraceRunes = 16 << 10

// Connectors lists all connectors, by name.
func (w *Worker) Connectors() ([]Connector, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var connectors []Connector
	for _, name := range slices.Sorted(maps.Keys(w.stored)) {
		connectors = append(connectors, w.describeLocked(name))
	}
	return connectors, w.servingLocked()
}

// Connector describes one connector.
func (w *Worker) Connector(name string) (Connector, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.servingLocked(); err != nil {
		return Connector{}, err
	}
	if w.stored[name] == nil {
		return Connector{}, ErrNotFound
	}
	return w.describeLocked(name), nil
}

func (w *Worker) describeLocked(name string) Connector {
	s := w.stored[name]
	c := Connector{Name: name, Properties: s.properties, Status: w.instance(Unassigned, "")}
	if s.refusal == nil {
		c.Unused, c.OldNames = s.settings.Unused, s.settings.OldNames
	}
	if s.shouldRun() {
		c.Task = new(c.Status)
	}
	switch {
	case !w.active:
		w.describeRemoteLocked(&c)
	case s.target == targetStopped:
		c.Status = w.instance(Stopped, "")
	case s.target == targetPaused:
		c.Status = w.instance(Paused, "")
	case s.refusal != nil:
		c.Status = w.instance(Failed, s.refusal.Error())
	case !w.stopping:
		state, trace, health := w.tasks[name].state()
		if state == Unassigned && w.trouble != nil {
			// A task first has the group confirm its owner, and that wait is on the worker's client.
			state, trace = Restarting, w.trouble.Error()
		}
		c.Status, *c.Task, c.Health = w.instance(Running, ""), w.instance(state, trace), health
	}
	return c
}

// describeRemoteLocked fills in what the owner last reported.
func (w *Worker) describeRemoteLocked(c *Connector) {
	if status := decodeStatus(w.reported[connectorStatusPrefix+c.Name]); status != nil {
		c.Status = *status
	}
	if task := decodeStatus(w.reported[taskStatusPrefix+c.Name+taskSuffix]); task != nil && c.Task != nil {
		c.Task = task
	}
}

func (w *Worker) instance(state State, trace string) Instance {
	return Instance{State: state, Trace: fmt.Sprintf("%.*s", maxTraceRunes, trace), WorkerID: w.id, Version: envelope.DebeziumVersion}
}

// report reads the status topic. The owner then writes whatever differs from the truth.
func (w *Worker) report(ctx context.Context) error {
	reported, err := w.statuses.read(ctx)
	if err != nil {
		return err
	}
	w.mu.Lock()
	w.reported = reported
	var corrections []kafka.Record
	if w.active {
		corrections = correct(reported, w.statusValuesLocked())
	}
	w.mu.Unlock()
	return w.statuses.write(ctx, corrections)
}

func (w *Worker) statusValuesLocked() map[string][]byte {
	values := map[string][]byte{}
	for name := range w.stored {
		c := w.describeLocked(name)
		values[connectorStatusPrefix+name] = encodeStatus(c.Status, w.placement.generation)
		if c.Task != nil {
			values[taskStatusPrefix+name+taskSuffix] = encodeStatus(*c.Task, w.placement.generation)
		}
	}
	return values
}

// correct returns the records that turn reported into actual. Keys of other kinds are left alone.
func correct(reported, actual map[string][]byte) []kafka.Record {
	var records []kafka.Record
	for key, value := range actual {
		if !bytes.Equal(reported[key], value) {
			records = append(records, kafka.Record{Key: []byte(key), Value: value})
		}
	}
	for key := range reported {
		ours := strings.HasPrefix(key, connectorStatusPrefix) || strings.HasPrefix(key, taskStatusPrefix) && strings.HasSuffix(key, taskSuffix)
		if ours && actual[key] == nil {
			records = append(records, tombstone(key))
		}
	}
	return records
}
