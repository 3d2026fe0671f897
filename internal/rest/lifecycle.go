package rest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/worker"
)

type connectorStatus struct {
	Name      string                    `json:"name"`
	Connector worker.Instance           `json:"connector"`
	Tasks     []taskStatus              `json:"tasks"`
	Type      string                    `json:"type"`
	Diverged  map[string]string         `json:"diverged_tables,omitempty"`
	Cascades  map[string][]string       `json:"cascading_keys,omitempty"`
	Snapshot  *connector.SnapshotReport `json:"snapshot,omitempty"`
	Warnings  []string                  `json:"warnings,omitempty"`
	Unused    []string                  `json:"unused_properties,omitempty"`
	OldNames  map[string]string         `json:"renamed_properties,omitempty"`
}

type taskStatus struct {
	ID int `json:"id"`
	worker.Instance
}

func statusOf(c worker.Connector) connectorStatus {
	status := connectorStatus{
		Name: c.Name, Connector: c.Status, Tasks: []taskStatus{}, Type: connectorType,
		Diverged: c.Health.Diverged, Cascades: c.Health.Cascades, Snapshot: c.Health.Snapshot,
		Warnings: slices.Clone(c.Health.Unmatched), Unused: c.Unused, OldNames: c.OldNames,
	}
	for _, trouble := range []error{c.Health.Heartbeat, c.Health.BadSignal} {
		if trouble != nil {
			status.Warnings = append(status.Warnings, trouble.Error())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Health.Channels)) {
		status.Warnings = append(status.Warnings, fmt.Sprintf("the %s channel of signals: %v", name, c.Health.Channels[name]))
	}
	if c.Task != nil {
		status.Tasks = append(status.Tasks, taskStatus{Instance: *c.Task})
	}
	return status
}

func (a *api) status(r *http.Request) (reply, error) {
	name := r.PathValue("name")
	c, err := a.Worker.Connector(name)
	return ok(statusOf(c)), missing(err, "No status found for connector %s", name)
}

func (a *api) stop(r *http.Request) (reply, error) {
	name := r.PathValue("name")
	return reply{code: http.StatusNoContent}, missing(a.Worker.Stop(r.Context(), name), "Unknown connector %s", name)
}

func (a *api) resume(r *http.Request) (reply, error) {
	name := r.PathValue("name")
	return reply{code: http.StatusAccepted}, missing(a.Worker.Resume(r.Context(), name), "Unknown connector %s", name)
}

func (a *api) signal(r *http.Request) (reply, error) {
	signal, err := readBody(r, connector.ParseSignal)
	if err == nil {
		err = a.Worker.Signal(r.Context(), r.PathValue("name"), signal)
	}
	return reply{code: http.StatusAccepted}, err
}

// restart restarts the task whatever includeTasks says, since a connector is nothing but its task.
func (a *api) restart(r *http.Request) (reply, error) {
	name := r.PathValue("name")
	flag := func(key string) bool { return strings.EqualFold(r.URL.Query().Get(key), "true") }
	includeTasks, onlyFailed := flag("includeTasks"), flag("onlyFailed")
	c, err := a.Worker.Connector(name)
	status := statusOf(c)
	if err == nil && (!onlyFailed || c.HasFailed()) {
		err = a.Worker.Restart(name)
		for i := range status.Tasks {
			status.Tasks[i].State, status.Tasks[i].Trace = worker.Restarting, ""
			if !onlyFailed {
				status.Connector.State = worker.Restarting
			}
		}
	}
	answer := reply{code: http.StatusAccepted, body: status}
	if !includeTasks && !onlyFailed {
		answer = reply{code: http.StatusNoContent}
	}
	return answer, missing(err, "Unknown connector: %s", name)
}

func (a *api) tasks(r *http.Request) (reply, error) {
	type taskInfo struct {
		ID     taskID            `json:"id"`
		Config map[string]string `json:"config"`
	}
	c, err := a.Worker.Connector(r.PathValue("name"))
	tasks := []taskInfo{}
	if c.Task != nil {
		tasks = append(tasks, taskInfo{taskID{Connector: c.Name}, config.Masked(worker.TaskProperties(c.Properties))})
	}
	return ok(tasks), err
}

func (a *api) taskStatus(r *http.Request) (reply, error) {
	name, task := r.PathValue("name"), r.PathValue("task")
	c, err := a.Worker.Connector(name)
	if err == nil && (c.Task == nil || task != "0") {
		err = worker.ErrNotFound
	}
	if err != nil {
		return reply{}, missing(err, "No status found for task %s-%s", name, task)
	}
	return ok(taskStatus{Instance: *c.Task}), nil
}

func (a *api) restartTask(r *http.Request) (reply, error) {
	name, task := r.PathValue("name"), r.PathValue("task")
	c, err := a.Worker.Connector(name)
	if err == nil && (c.Task == nil || task != "0") {
		return reply{}, fail(http.StatusNotFound, "Unknown task: %s-%s", name, task)
	}
	if err == nil {
		err = a.Worker.Restart(name)
	}
	return reply{code: http.StatusNoContent}, missing(err, "Unknown connector: %s", name)
}
