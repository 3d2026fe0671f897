// Package worker_test runs the binary as its users do, against real MySQL and Kafka.
package worker_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

var (
	db     *stack.MySQL
	broker *stack.Kafka
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		db, broker, err = stack.StartForWorkers(5, stack.KafkaConfig{})
		return err
	})
}

// shop is a database with one table, captured under a topic prefix of the same name.
type shop struct {
	t      *testing.T
	name   string
	config stack.Config
}

func newShop(t *testing.T, name string) shop {
	stack.Check(t, db.Exec(fmt.Sprintf("CREATE DATABASE %[1]s; CREATE TABLE %[1]s.item (id INT PRIMARY KEY)", name)))
	return shop{t, name, db.Connector(name, name)}
}

func (s shop) insert(id int) {
	s.t.Helper()
	stack.Check(s.t, db.Exec(fmt.Sprintf("INSERT INTO %s.item VALUES (%d)", s.name, id)))
}

// await checks that the table's topic comes to hold exactly the inserts of ids.
func (s shop) await(ids ...int) {
	s.t.Helper()
	var have []int
	for _, record := range stack.Must(broker.Await(len(ids), s.name+"."+s.name+".item"))(s.t) {
		var key struct{ Payload struct{ ID int } }
		stack.Check(s.t, json.Unmarshal(record.Key, &key))
		have = append(have, key.Payload.ID)
	}
	if !slices.Equal(have, ids) {
		s.t.Fatalf("the topic holds %v, want %v", have, ids)
	}
}

func startWorker(t *testing.T, config stack.WorkerConfig) *stack.Worker {
	t.Helper()
	return stack.Use(stack.StartWorker(broker, config))(t)
}

func awaitTask(t *testing.T, w *stack.Worker, name, state string) stack.State {
	t.Helper()
	return stack.Must(w.AwaitTask(name, state))(t)
}

// send makes a call such as "PUT /connectors/a/config".
func send(w *stack.Worker, request string, body any) error {
	method, path, _ := strings.Cut(request, " ")
	return w.Call(method, path, body, nil)
}

func get[T any](t *testing.T, w *stack.Worker, path string) (reply T) {
	t.Helper()
	stack.Check(t, w.Call(http.MethodGet, path, nil, &reply))
	return reply
}

// refusal is nil if err is a reply with code that says each of parts.
func refusal(err error, code int, parts ...string) error {
	if reply, is := errors.AsType[*stack.HTTPError](err); is && reply.Code == code {
		return says(reply.Body, parts...)
	}
	return errors.Join(fmt.Errorf("the reply is not a %d", code), err)
}

func says(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	return nil
}

func save(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	stack.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// stored lists a topic's records as "key value", where a tombstone has no value.
func stored(t *testing.T, topic string) (records []string) {
	t.Helper()
	for _, record := range stack.Must(broker.Read(stack.Committed, topic))(t) {
		records = append(records, strings.TrimSpace(string(record.Key)+" "+string(record.Value)))
	}
	return records
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	return string(stack.Must(json.Marshal(value))(t))
}
