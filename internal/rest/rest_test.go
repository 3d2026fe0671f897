package rest_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/rest"
	"github.com/binwire/binwire/internal/worker"
)

// fakeWorker holds one connector. Its other methods panic, which fails a test that reaches them.
type fakeWorker struct {
	rest.Worker
	held worker.Connector
	err  error
}

func (f *fakeWorker) Health() error     { return f.err }
func (f *fakeWorker) ClusterID() string { return "cluster" }

func (f *fakeWorker) Connectors() ([]worker.Connector, error) {
	return []worker.Connector{f.held}, f.err
}

func (f *fakeWorker) Connector(name string) (worker.Connector, error) {
	if name != f.held.Name {
		return worker.Connector{}, worker.ErrNotFound
	}
	return f.held, f.err
}

func (f *fakeWorker) Create(_ context.Context, definition config.Definition) error {
	f.held = worker.Connector{Name: definition.Name, Properties: definition.Properties}
	return f.err
}

func (f *fakeWorker) Stop(context.Context, string) error { return f.err }

func (f *fakeWorker) Topics(string) ([]string, error) { return nil, f.err }

func (f *fakeWorker) RestartTask(context.Context, string) error { return f.err }

func (f *fakeWorker) Restart(_ context.Context, name string, _ worker.RestartOptions) (worker.Connector, error) {
	return f.Connector(name)
}

func (f *fakeWorker) Validate(_ context.Context, properties map[string]string) error {
	_, err := config.ParseConnector(properties, nil)
	return err
}

func running() *fakeWorker {
	instance := worker.Instance{State: worker.Running, WorkerID: "w:1"}
	return &fakeWorker{held: worker.Connector{
		Name: "a", Properties: map[string]string{"database.password": "hunter2"}, Status: instance, Task: &instance,
	}}
}

// serve answers a request such as "GET /health". Headers alternate between name and value.
func serve(w rest.Worker, settings config.REST, request, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, "http://127.0.0.1:8083"+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
	recorder := httptest.NewRecorder()
	rest.NewServer(rest.Options{Worker: w, Settings: settings, Version: "1.2", Log: slog.Default()}).Handler.ServeHTTP(recorder, r)
	return recorder
}

var loopback = config.REST{}

func wantReply(t *testing.T, have *httptest.ResponseRecorder, code int, part string) {
	t.Helper()
	if have.Code != code || !strings.Contains(have.Body.String(), part) {
		t.Errorf("have %d %.300s, want %d with %s", have.Code, have.Body, code, part)
	}
}

func TestReplies(t *testing.T) {
	const (
		task   = `{"id":0,"state":"RUNNING","worker_id":"w:1"}`
		status = `{"name":"a","connector":{"state":"RUNNING","worker_id":"w:1"},"tasks":[` + task + `],"type":"source"}`
		masked = `{"database.password":"********"}`
		info   = `{"name":"a","config":` + masked + `,"tasks":[{"connector":"a","task":0}],"type":"source"}`
	)
	for request, want := range map[string]string{
		"GET /":             `200 {"version":"4.4.0","commit":"binwire-1.2","kafka_cluster_id":"cluster"}`,
		"GET /connectors":   `200 ["a"]`,
		"HEAD /connectors/": `200 ["a"]`,
		"GET /connectors?expand=status&expand=info": `200 {"a":{"info":` + info + `,"status":` + status + `}}`,
		"GET /connectors/a":                         "200 " + info,
		"GET /connectors/a/config/":                 "200 " + masked,
		"GET /connectors/a/status":                  "200 " + status,
		"GET /connectors/a/tasks/0/status":          "200 " + task,
		"GET /connectors/a/tasks": `200 [{"id":{"connector":"a","task":0},"config":{"database.password":"********",` +
			`"task.class":"io.debezium.connector.mysql.MySqlConnectorTask"}}]`,
		"PUT /connectors/a/stop":             "204",
		"POST /connectors/a/tasks/0/restart": "204",
		"POST /connectors/a/tasks/1/restart": `404 {"error_code":404,"message":"Unknown task: a-1"}`,
		"GET /connectors/a/tasks/1/status":   `404 {"error_code":404,"message":"No status found for task a-1"}`,
		"GET /connectors/b":                  `404 {"error_code":404,"message":"Connector b not found"}`,
		"GET /connectors/b/status":           `404 {"error_code":404,"message":"No status found for connector b"}`,
		"POST /connectors/b/restart":         `404 {"error_code":404,"message":"Unknown connector: b"}`,
		"GET /nothing":                       `404 {"error_code":404,"message":"HTTP 404 Not Found"}`,
		"DELETE /connectors":                 `405 {"error_code":405,"message":"HTTP 405 Method Not Allowed"}`,
		"GET /connectors//status":            `404 {"error_code":404,"message":"HTTP 404 Not Found"}`,
		"GET /connectors/é%2Fb":              `404 {"error_code":404,"message":"Connector é/b not found"}`,
	} {
		reply := serve(running(), loopback, request, "")
		if have := strings.TrimSpace(fmt.Sprint(reply.Code, " ", reply.Body)); have != want {
			t.Errorf("%s\nhave %s\nwant %s", request, have, want)
		}
	}
}

func TestStatusAdditions(t *testing.T) {
	w := running()
	w.held.Health.Diverged, w.held.Unused = map[string]string{"shop.a": "truncated"}, []string{"x"}
	wantReply(t, serve(w, loopback, "GET /connectors/a/status", ""), 200, `"diverged_tables":{"shop.a":"truncated"},"unused_properties":["x"]`)
}

func TestValidationGivesAForm(t *testing.T) {
	const validate = "PUT /connector-plugins/MySql/config/validate"
	wantReply(t, serve(running(), loopback, validate, "{}"), 200, `"error_count":5`)
	reply := serve(running(), loopback, validate, `{"database.password":"hunter2","database.pasword":"hunter2","database.port":1,"x":null}`)
	for _, field := range []string{
		`{"name":"database.port","value":"1","recommended_values":[],"errors":[],"visible":true}`,
		`{"name":"database.password","value":null,`,
		`{"name":"database.pasword","value":null,"recommended_values":[],"errors":["there is no such property`,
		`{"name":"x","value":null,"recommended_values":[],"errors":["null is no value`,
		`{"definition":{"name":"x",`,
	} {
		wantReply(t, reply, 200, field)
	}
	if strings.Contains(reply.Body.String(), "hunter2") {
		t.Error("the reply holds the password")
	}
}

func TestATakenNameComesBeforeOtherFaults(t *testing.T) {
	for _, body := range []string{
		`{"name":"a"}`, `{"name":"a","config":7}`, `{"config":{"x":[]},"name":" a "}`, `{"name":"a","config":{"name":"b"}}`,
		`{"name":"a","config":{},"initial_state":"x"}`, `{"name":"a","config":{},"topic.prefix":"x"}`,
	} {
		wantReply(t, serve(running(), loopback, "POST /connectors", body), 409, "Connector a already exists")
	}
}

func TestTopicTrackingCanBeOff(t *testing.T) {
	wantReply(t, serve(&fakeWorker{err: worker.ErrTrackingOff}, loopback, "GET /connectors/a/topics", ""), 403, "Topic tracking is disabled.")
}

func TestNamesStayText(t *testing.T) {
	w := running()
	created := serve(w, loopback, "POST /connectors/", `{"name":" a/b?<华> ","config":{"port":3306}}`)
	wantReply(t, created, 201, `"config":{"name":"a/b?<华>","port":"3306"}`)
	path := strings.TrimPrefix(created.Header().Get("Location"), "http://127.0.0.1:8083")
	wantReply(t, serve(w, loopback, "GET "+path, ""), 200, `"name":"a/b?<华>"`)
	wantReply(t, serve(w, loopback, "GET /connectors/-/config?connector=a/b%3F%3C%E5%8D%8E%3E", ""), 200, `"name":"a/b?<华>"`)
}

func TestWorkerErrors(t *testing.T) {
	for _, c := range []struct {
		err          error
		call, health int
	}{
		{fmt.Errorf("%w: no broker", worker.ErrStarting), 503, 503},
		{worker.ErrRebalancing, 409, 500},
		{errors.New("no broker"), 500, 500},
	} {
		w := &fakeWorker{err: c.err}
		wantReply(t, serve(w, loopback, "PUT /connectors/a/stop", ""), c.call, c.err.Error())
		wantReply(t, serve(w, loopback, "GET /health", ""), c.health, c.err.Error())
	}
}

func TestBadBodies(t *testing.T) {
	for _, c := range []struct {
		request, body string
		code          int
		cause         string
	}{
		{"POST /connectors", "", 400, "unexpected end"},
		{"POST /connectors", "{\n\"name\": 'a'}", 400, "malformed JSON at line 2"},
		{"POST /connectors", `{"name":"b"}`, 400, "there is no"},
		{"POST /connectors", "null", 400, "not null"},
		{"POST /connectors", strings.Repeat("[", 100_000), 400, "max depth"},
		{"POST /connectors", `{"name":"` + strings.Repeat("a", config.MaxBytes) + `"}`, 413, "1048576 bytes"},
		{"PATCH /connectors/a/config", `{"a":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + "}", 400, "has to be a string"},
		{"PUT /connector-plugins/MySql/config/validate", "[]", 400, "expected a JSON object"},
		{"PUT /connectors/a/config", `{"name":"b"}`, 400, "does not match"},
		{"PUT /connectors/a/config", `{"name":"a","config":{}}`, 400, "send that object alone"},
		{"PATCH /connectors/a/offsets", `{"offsets":[]}`, 400, "need to be provided"},
		{"PATCH /connectors/a/offsets", `{"offsets":{}}`, 400, "cannot be a JSON object"},
	} {
		wantReply(t, serve(running(), loopback, c.request, c.body, "Content-Type", "application/json; charset=utf-8"), c.code, c.cause)
	}
	wantReply(t, serve(running(), loopback, "POST /connectors", "{}", "Content-Type", "text/plain"), 415, "application/json")
}
