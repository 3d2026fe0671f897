// Package cli_test runs the commands as their users do, against a cluster of two workers that ask for a password.
package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/binwire/binwire/test/stack"
)

// secret is part of every password, so that one search finds any.
const secret = "hunter"

var (
	db      *stack.MySQL
	broker  *stack.Kafka
	workers [2]*stack.Worker
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		if db, broker, err = stack.StartForWorkers(6, stack.KafkaConfig{}); err != nil {
			return err
		}
		for i := range workers {
			workers[i], err = stack.StartWorker(broker, stack.WorkerConfig{Group: "cli", Properties: []string{
				"rest.auth.username=ann", "rest.auth.password=" + secret, "key.converter.schemas.enable=false", "value.converter.schemas.enable=false",
			}})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// result is how a command has ended.
type result struct {
	t              *testing.T
	arguments      []string
	status         int
	stdout, stderr string
}

// command prepares a run of the binary whose environment names a worker and its credentials.
func command(t *testing.T, w *stack.Worker, arguments ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), stack.Patience)
	t.Cleanup(cancel)
	process := exec.CommandContext(ctx, stack.Must(stack.Binary())(t), arguments...)
	process.Env = []string{"BINWIRE_URL=" + w.URL, "BINWIRE_USER=ann", "BINWIRE_PASSWORD=" + secret}
	return process
}

// run also checks what holds for every command: it shows no secret, and only text.
func run(t *testing.T, w *stack.Worker, arguments ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	process := command(t, w, arguments...)
	process.Stdout, process.Stderr = &stdout, &stderr
	if err := process.Run(); process.ProcessState == nil {
		t.Fatal(err)
	}
	r := result{t, arguments, process.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	if strings.Contains(r.stdout+r.stderr, secret) || !isText(r.stdout+r.stderr) {
		t.Errorf("%q shows a secret, or more than text: %q, %q", arguments, r.stdout, r.stderr)
	}
	return r
}

func isText(shown string) bool {
	return !strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
}

// want checks the exit status, and that the output has each of parts.
func (r result) want(status int, parts ...string) result {
	r.t.Helper()
	right := r.status == status
	for _, part := range parts {
		right = right && strings.Contains(r.stdout+r.stderr, part)
	}
	if !right {
		r.t.Fatalf("%q: want status %d with %q, have %d with\n%s%s", r.arguments, status, parts, r.status, r.stdout, r.stderr)
	}
	return r
}

func decode[T any](r result) (document T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.stdout), &document); err != nil {
		r.t.Fatalf("%q: %v in\n%s", r.arguments, err, r.stdout)
	}
	return document
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "connector")
	stack.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// file has the name on line 3 or later, and each property on a line of its own.
func file(t *testing.T, properties stack.Config) string {
	t.Helper()
	return save(t, string(stack.Must(json.MarshalIndent(map[string]any{"config": properties}, "", " "))(t)))
}

// newShop makes a database of three items and an account, and returns a connector. All have the same name.
func newShop(t *testing.T, name string) stack.Config {
	t.Helper()
	t.Parallel()
	for _, w := range workers {
		w.LogOnFailure(t)
	}
	stack.Check(t, db.Exec(fmt.Sprintf(`CREATE DATABASE %[1]s; CREATE TABLE %[1]s.item (id INT PRIMARY KEY); INSERT INTO %[1]s.item VALUES (1), (2), (3);
		CREATE USER %[1]s IDENTIFIED BY '%[2]s1'; GRANT ALL ON *.* TO %[1]s`, name, secret)))
	return db.Connector(name, name).With(stack.Config{"name": name, "database.user": name, "database.password": secret + "1", "snapshot.mode": "no_data"})
}

// wantStarts checks how often the workers have started a connector.
func wantStarts(t *testing.T, name string, want int) {
	t.Helper()
	if have := strings.Count(workers[0].Log()+workers[1].Log(), `"the connector starts" connector=`+name+"\n"); have != want {
		t.Fatalf("%s has started %d times, want %d", name, have, want)
	}
}

// api is a worker's API with its credentials.
func api(w *stack.Worker) stack.API { return stack.API{URL: "http://ann:" + secret + "@" + w.Addr()} }
