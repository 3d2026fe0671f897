package stack

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
)

// Config is a connector's properties.
type Config map[string]string

// With returns a copy in which more wins.
func (c Config) With(more Config) Config {
	merged := Config{}
	maps.Copy(merged, c)
	maps.Copy(merged, more)
	return merged
}

// API is a client of Kafka Connect's REST API, as binwire and Kafka Connect serve it.
type API struct{ URL string }

// HTTPError is an answer whose status is not a success.
type HTTPError struct {
	Request string
	Code    int
	Body    string
}

func (e *HTTPError) Error() string { return fmt.Sprintf("%s: %d %s", e.Request, e.Code, e.Body) }

// Status is a connector's status.
type Status struct {
	Name      string
	Connector State
	Tasks     []State
}

// State is the status of a connector itself or of its task.
type State struct {
	State, Trace string
	WorkerID     string `json:"worker_id"`
}

// Offset is a source partition and the position in it. Numbers are json.Number.
type Offset struct {
	Partition map[string]any `json:"partition"`
	Offset    map[string]any `json:"offset"`
}

type offsetList struct {
	Offsets []Offset `json:"offsets"`
}

// Connections are not kept, because workers get killed.
var httpClient = &http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true}}

// Call sends body as JSON and decodes the answer into reply; either may be nil. A []byte
// body is sent as it is. An answer that is not a success is an *HTTPError.
func (a API) Call(method, path string, body, reply any) (err error) {
	payload, raw := body.([]byte)
	if !raw && body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequest(method, a.URL+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := httpClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return &HTTPError{Request: method + " " + path, Code: response.StatusCode, Body: string(answer)}
	case reply == nil:
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	return decoder.Decode(reply)
}

func connectorPath(name string) string { return "/connectors/" + url.PathEscape(name) }

// Healthy succeeds once the worker has started.
func (a API) Healthy() error { return a.Call(http.MethodGet, "/health", nil, nil) }

// Create creates a connector.
func (a API) Create(name string, config Config) error {
	return a.Call(http.MethodPost, "/connectors", map[string]any{"name": name, "config": config}, nil)
}

// Register creates a connector and waits until its task is RUNNING. binwire has then stored
// its start position; Debezium has one only when AwaitOffset returns.
func (a API) Register(name string, config Config) error {
	if err := a.Create(name, config); err != nil {
		return err
	}
	_, err := a.AwaitTask(name, "RUNNING")
	return err
}

// Update creates a connector or replaces its configuration.
func (a API) Update(name string, config Config) error {
	return a.Call(http.MethodPut, connectorPath(name)+"/config", config, nil)
}

// Delete deletes a connector.
func (a API) Delete(name string) error {
	return a.Call(http.MethodDelete, connectorPath(name), nil, nil)
}

// StopConnector stops a connector and waits until it has no task.
func (a API) StopConnector(name string) error {
	if err := a.Call(http.MethodPut, connectorPath(name)+"/stop", nil, nil); err != nil {
		return err
	}
	return Eventually(func() error {
		status, err := a.Status(name)
		if err == nil && (status.Connector.State != "STOPPED" || len(status.Tasks) > 0) {
			return fmt.Errorf("not stopped: %+v", status)
		}
		return err
	})
}

// Resume resumes a stopped connector.
func (a API) Resume(name string) error {
	return a.Call(http.MethodPut, connectorPath(name)+"/resume", nil, nil)
}

// Restart restarts a connector and its task.
func (a API) Restart(name string) error {
	return a.Call(http.MethodPost, connectorPath(name)+"/restart?includeTasks=true", nil, nil)
}

// Status reads a connector's status.
func (a API) Status(name string) (status Status, err error) {
	err = a.Call(http.MethodGet, connectorPath(name)+"/status", nil, &status)
	return status, err
}

// AwaitTask waits until a connector's task is in a state. It gives up at once on a task
// that has FAILED, unless that is the state.
func (a API) AwaitTask(name, state string) (task State, err error) {
	err = Eventually(func() error {
		status, err := a.Status(name)
		if err != nil {
			return err
		}
		if len(status.Tasks) == 0 {
			return fmt.Errorf("%s has no task: %+v", name, status.Connector)
		}
		if task = status.Tasks[0]; task.State == state {
			return nil
		}
		err = fmt.Errorf("the task of %s is %s, want %s: %s", name, task.State, state, task.Trace)
		if task.State == "FAILED" {
			return GiveUp(err)
		}
		return err
	})
	return task, err
}

// Offsets reads a connector's offsets.
func (a API) Offsets(name string) ([]Offset, error) {
	var list offsetList
	err := a.Call(http.MethodGet, connectorPath(name)+"/offsets", nil, &list)
	return list.Offsets, err
}

// AwaitOffset waits until a connector has stored an offset. Kafka Connect does that every
// offset.flush.interval.ms, by default a minute, and when the connector is stopped.
func (a API) AwaitOffset(name string) (offset Offset, err error) {
	err = Eventually(func() error {
		offsets, err := a.Offsets(name)
		if err != nil {
			return err
		}
		if len(offsets) == 0 {
			return fmt.Errorf("%s has no offset", name)
		}
		offset = offsets[0]
		return nil
	})
	return offset, err
}

// SetOffset moves a stopped connector's offset.
func (a API) SetOffset(name string, offset Offset) error {
	return a.Call(http.MethodPatch, connectorPath(name)+"/offsets", offsetList{[]Offset{offset}}, nil)
}

// ResetOffsets makes a stopped connector forget its offsets.
func (a API) ResetOffsets(name string) error {
	return a.Call(http.MethodDelete, connectorPath(name)+"/offsets", nil, nil)
}
