package worker

import "github.com/binwire/binwire/connector"

// State is the state of a connector or of its task, in Connect's words.
type State string

// The states.
const (
	// Unassigned is a task that does not stream yet, or a connector that no worker runs.
	Unassigned State = "UNASSIGNED"
	// Running, for a task, means that its position is stored: every later change is published.
	Running State = "RUNNING"
	// Restarting is a task that has lost MySQL or Kafka and keeps trying.
	Restarting State = "RESTARTING"
	Failed     State = "FAILED"
	Stopped    State = "STOPPED"
	// Paused is like Stopped, but the connector keeps its task, which is Paused too.
	Paused State = "PAUSED"
)

// Instance is the status of a connector or of its task.
type Instance struct {
	State    State  `json:"state"`
	Trace    string `json:"trace,omitempty"`
	WorkerID string `json:"worker_id"`
	Version  string `json:"version,omitempty"`
}

// Connector is a stored connector at one moment. Its maps are shared, and must not be changed.
type Connector struct {
	Name string
	// Properties include the secrets.
	Properties map[string]string
	Status     Instance
	// Task is nil for a connector that is stopped, is paused without having run, or whose properties are refused.
	Task *Instance
	// Health is what the connector says of itself. Other workers than its owner know it a moment later.
	Health connector.Status
	// Unused names the properties that have no effect.
	Unused []string
	// OldNames gives today's name for each old one among the properties.
	OldNames map[string]string
}

// HasFailed reports whether the connector or its task has failed.
func (c Connector) HasFailed() bool {
	return c.Status.State == Failed || c.Task != nil && c.Task.State == Failed
}

// Overall is the status that says most of a connector: its task's, if it has one.
func (c Connector) Overall() Instance {
	if c.Task != nil {
		return *c.Task
	}
	return c.Status
}
