package guard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

const (
	password     = "hunter2"
	validateCall = "PUT /connector-plugins/MySqlConnector/config/validate"
)

// account makes a MySQL user with the password, and returns a connector's config for it.
func account(t *testing.T, name string) stack.Config {
	t.Helper()
	stack.Check(t, db.Exec(fmt.Sprintf("CREATE DATABASE %[1]s; CREATE TABLE %[1]s.t (id INT PRIMARY KEY); INSERT INTO %[1]s.t VALUES (1);"+
		"CREATE USER %[1]s IDENTIFIED BY '%[2]s'; GRANT ALL ON *.* TO %[1]s", name, password)))
	return db.Connector(name, name).With(stack.Config{"name": name, "database.user": name, "database.password": password, "snapshot.mode": "initial"})
}

// wantNowhere looks for a text in the log and in each reply about a connector.
func wantNowhere(t *testing.T, worker *stack.Worker, name, text string) {
	t.Helper()
	shown := worker.Log() + expect(t, worker.URL, "GET /connectors?expand=info&expand=status", nil, http.StatusOK, name)
	shown += expect(t, worker.URL, "GET /overview", nil, http.StatusOK, name) + expect(t, worker.URL, "GET /metrics", nil, http.StatusOK, name)
	for _, part := range []string{"", "/config", "/tasks", "/status", "/status/current", "/log", "/position", "/tables", "/ddl", "/tail"} {
		shown += expect(t, worker.URL, "GET /connectors/"+name+part, nil, http.StatusOK, "")
	}
	if at := strings.Index(shown, text); at >= 0 {
		t.Errorf("%s is shown: %.400s", text, shown[max(0, at-200):])
	}
}

func TestMaskedConfigIsWrittenBack(t *testing.T) {
	t.Parallel()
	const salted, path = "column.mask.hash.v2.SHA-256.with.salt.pepper", "/connectors/masked/config"
	worker := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{}))(t)
	expect(t, worker.URL, "PUT "+path, account(t, "masked").With(stack.Config{salted: "a.b.c"}), http.StatusCreated, `"database.password":"********"`)
	var read stack.Config
	stack.Check(t, json.Unmarshal([]byte(expect(t, worker.URL, "GET "+path, nil, http.StatusOK, salted)), &read))

	// Each of these logs in to MySQL, which only the stored password can do.
	expect(t, worker.URL, validateCall, read, http.StatusOK, `"error_count":0`)
	expect(t, worker.URL, "PUT "+path, read.With(stack.Config{"tombstones.on.delete": "false"}), http.StatusOK, "********")
	expect(t, worker.URL, "PATCH "+path, stack.Config{"tombstones.on.delete": "true"}, http.StatusOK, "********")
	stack.Must(worker.AwaitTask("masked", "RUNNING"))(t)

	const refusal = "not reused when database.hostname changes"
	move := stack.Config{"database.hostname": "localhost"}
	expect(t, worker.URL, validateCall, read.With(move), http.StatusOK, refusal)
	expect(t, worker.URL, "PUT "+path, read.With(move), http.StatusBadRequest, refusal)
	expect(t, worker.URL, "POST /connectors/masked/difference", read.With(move), http.StatusOK, refusal)
	expect(t, worker.URL, "PATCH "+path, move, http.StatusBadRequest, refusal)
	expect(t, worker.URL, "POST /connectors", map[string]any{"name": "copy", "config": read.With(stack.Config{"name": "copy"})}, http.StatusBadRequest, "no secret is stored")
	expect(t, worker.URL, "PATCH "+path, move.With(stack.Config{"database.password": password}), http.StatusOK, "localhost")
	wantNowhere(t, worker, "masked", password)

	stack.Check(t, worker.Stop())
	stack.Check(t, worker.AddProperties("rest.mask.secrets=false"))
	stack.Check(t, worker.Start())
	expect(t, worker.URL, "GET "+path, nil, http.StatusOK, password)
	expect(t, worker.URL, "GET /connectors/masked", nil, http.StatusOK, password)
}

func TestProvidedSecrets(t *testing.T) {
	t.Parallel()
	const path, stranger = "/connectors/provided/config", "otheruser"
	// MySQL answers a user whom it does not know in the manner of a plugin drawn at random.
	stack.Check(t, db.Exec("CREATE USER "+stranger+" IDENTIFIED BY 'another'"))
	allowed := t.TempDir()
	file := save(t, allowed, "db.properties", "user=provided\nstranger="+stranger+"\npassword="+password)
	foreign := save(t, t.TempDir(), "db.properties", "password="+password)
	worker := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Properties: []string{
		"config.providers=file", "config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider",
		"config.providers.file.param.allowed.paths=" + allowed, "connector.allowed.paths=" + allowed,
	}}))(t)
	reference := func(file, key string) string { return "${file:" + file + ":" + key + "}" }
	given := account(t, "provided").With(stack.Config{"database.user": reference(file, "user"), "database.password": reference(file, "password")})
	expect(t, worker.URL, "PUT "+path, given, http.StatusCreated, given["database.password"])
	stack.Must(broker.Await(1, "provided.provided.t"))(t)
	for _, record := range stack.Must(broker.Await(1, worker.Group+"-configs"))(t) {
		if strings.Contains(string(record.Value), password) {
			t.Errorf("Kafka has the password in %s", record.Key)
		}
	}

	for cause, change := range map[string]stack.Config{
		"provider's allowed.paths": {"database.password": reference(foreign, "password")},
		"connector.allowed.paths":  {"signal.enabled.channels": "file", "signal.file": foreign},
		"whole number":             {"database.port": reference(file, "password")},
		"Access denied":            {"database.user": reference(file, "stranger")},
	} {
		replies := expect(t, worker.URL, validateCall, given.With(change), http.StatusOK, cause) +
			expect(t, worker.URL, "PUT "+path, given.With(change), http.StatusBadRequest, cause)
		if strings.Contains(replies, password) || strings.Contains(replies, stranger) {
			t.Errorf("%v is answered with a provided value", change)
		}
	}

	// A restart reads the file anew, and MySQL's refusal names the user.
	stack.Check(t, os.WriteFile(file, []byte("user="+stranger+"\npassword="+password), 0o600))
	stack.Check(t, worker.Restart("provided"))
	if task := stack.Must(worker.AwaitTask("provided", "FAILED"))(t); !strings.Contains(task.Trace, given["database.user"]) {
		t.Errorf("the trace lacks the reference: %s", task.Trace)
	}
	wantNowhere(t, worker, "provided", password)
	wantNowhere(t, worker, "provided", stranger)
}
