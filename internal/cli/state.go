package cli

import (
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/worker"
)

// instanceState is that of a connector or of a task, on binwire or on a Java cluster.
type instanceState struct {
	State    worker.State
	Trace    string
	WorkerID string `json:"worker_id"`
}

func (s instanceState) describe() string {
	switch {
	case s.State == worker.Unassigned:
		return "it is starting"
	case s.Trace == "":
		return "it is " + string(s.State)
	}
	return "it is " + string(s.State) + ": " + strings.TrimSpace(s.Trace)
}

type connectorState struct {
	Connector instanceState
	Tasks     []instanceState
}

func (c connectorState) stopped() bool {
	return c.Connector.State == worker.Stopped && len(c.Tasks) == 0
}

func (c connectorState) paused() bool {
	return c.Connector.State == worker.Paused && !slices.ContainsFunc(c.Tasks, func(t instanceState) bool { return t.State != worker.Paused && t.State != worker.Failed })
}

// atRest reports whether the connector has been told not to run.
func (c connectorState) atRest() bool {
	return c.Connector.State == worker.Stopped || c.Connector.State == worker.Paused
}

func (c connectorState) failure() (trace string, failed bool) {
	for _, instance := range append([]instanceState{c.Connector}, c.Tasks...) {
		if instance.State == worker.Failed {
			return instance.Trace, true
		}
	}
	return "", false
}

func (c connectorState) running() bool { return len(c.Tasks) > 0 && c.Tasks[0].State == worker.Running }

// effective is the state of the task, or else of the connector.
func (c connectorState) effective() instanceState {
	if len(c.Tasks) > 0 {
		return c.Tasks[0]
	}
	return c.Connector
}
