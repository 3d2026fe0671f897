package rest

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/binwire/binwire/connector"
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

func (a *api) pause(r *http.Request) (reply, error) {
	name := r.PathValue("name")
	return reply{code: http.StatusAccepted}, missing(a.Worker.Pause(r.Context(), name), "Unknown connector %s", name)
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

func (a *api) restart(r *http.Request) (reply, error) {
	name := r.PathValue("name")
	options := worker.RestartOptions{IncludeTasks: flag(r, "includeTasks"), OnlyFailed: flag(r, "onlyFailed")}
	c, err := a.Worker.Restart(r.Context(), name, options)
	answer := reply{code: http.StatusNoContent}
	if options.IncludeTasks || options.OnlyFailed {
		answer = reply{code: http.StatusAccepted, body: statusOf(c)}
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
		tasks = append(tasks, taskInfo{taskID{Connector: c.Name}, a.Settings.Shown(worker.TaskProperties(c.Properties))})
	}
	return ok(tasks), err
}

// taskOf reads the connector's name and the task's number. A connector's only task is number 0.
func taskOf(r *http.Request) (name string, task int, err error) {
	if task, err = strconv.Atoi(r.PathValue("task")); err != nil {
		return "", 0, errNoSuchPath
	}
	return r.PathValue("name"), task, nil
}

func (a *api) taskStatus(r *http.Request) (reply, error) {
	name, task, err := taskOf(r)
	if err != nil {
		return reply{}, err
	}
	c, err := a.Worker.Connector(name)
	if err == nil && (c.Task == nil || task != 0) {
		err = worker.ErrNotFound
	}
	if err != nil {
		return reply{}, missing(err, "No status found for task %s-%d", name, task)
	}
	return ok(taskStatus{Instance: *c.Task}), nil
}

func (a *api) restartTask(r *http.Request) (reply, error) {
	name, task, err := taskOf(r)
	switch {
	case err != nil:
	case task == 0:
		err = a.Worker.RestartTask(r.Context(), name)
	default:
		if _, err = a.Worker.Connector(name); err == nil {
			err = worker.ErrNoTask
		}
	}
	if errors.Is(err, worker.ErrNoTask) {
		return reply{}, fail(http.StatusNotFound, "Unknown task: %s-%d", name, task)
	}
	return reply{code: http.StatusNoContent}, missing(err, "Unknown connector: %s", name)
}

func (a *api) currentStatus(r *http.Request) (reply, error) {
	c, err := a.Worker.Current(r.Context(), r.PathValue("name"))
	return ok(statusOf(c)), err
}
