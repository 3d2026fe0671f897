// Package signals sends signals to a real worker by each channel, and reads its notifications.
package signals

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

var (
	db     *stack.MySQL
	broker *stack.Kafka
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		db, broker, err = stack.StartBoth(stack.MySQLConfig{Options: []string{"--secure-file-priv=", "--log-bin-trust-function-creators"}}, stack.KafkaConfig{})
		return err
	})
}

const itemRows = 400

// trial is a database, and a worker whose connector captures it. All three have its name, as has the topic prefix.
type trial struct {
	*testing.T
	name   string
	worker *stack.Worker
	config stack.Config
}

func newTrial(t *testing.T, name string, workerProperties ...string) *trial {
	t.Helper()
	t.Parallel()
	properties := append(workerProperties, "key.converter.schemas.enable=false", "value.converter.schemas.enable=false")
	return join(t, name, stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Properties: properties}))(t))
}

func join(t *testing.T, name string, worker *stack.Worker) *trial {
	t.Helper()
	rows := make([]string, itemRows)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, 0, %d)", i+1, itemRows-i)
	}
	stack.Check(t, db.Exec(fmt.Sprintf(`CREATE DATABASE %[1]s; USE %[1]s;
		CREATE TABLE signals (id VARCHAR(300) PRIMARY KEY, type VARCHAR(32), data TEXT);
		CREATE TABLE item (id INT PRIMARY KEY, v INT, code INT NOT NULL UNIQUE); INSERT INTO item VALUES %[2]s;
		CREATE TABLE small (id INT PRIMARY KEY); INSERT INTO small VALUES (1), (2), (3)`, name, strings.Join(rows, ","))))
	return &trial{t, name, worker, db.Connector(name, name).With(stack.Config{
		"signal.enabled.channels": "source,kafka,file,jmx", "signal.poll.interval.ms": "50",
		"signal.data.collection": name + ".signals", "signal.file": filepath.Join(t.TempDir(), "signals.txt"),
		"notification.enabled.channels": "sink,log", "notification.sink.topic.name": name + "-notes",
	})}
}

func (t *trial) register(more stack.Config) {
	t.Helper()
	t.config = t.config.With(more)
	stack.Check(t, t.worker.Register(t.name, t.config))
}

func (t *trial) exec(script string) {
	t.Helper()
	stack.Check(t, db.Exec("USE "+t.name+";"+script))
}

func (t *trial) crash() {
	t.Helper()
	t.worker.Kill()
	stack.Check(t, t.worker.Start())
	stack.Must(t.worker.AwaitTask(t.name, "RUNNING"))(t)
}

// signal has JSON as its data, in which DB stands for the trial's database.
type signal struct{ id, kind, data string }

func execute(id, table, more string) signal {
	return signal{id, "execute-snapshot", `{"data-collections":["DB.` + table + `"]` + more + `}`}
}

func (t *trial) dataOf(s signal) string { return strings.ReplaceAll(s.data, "DB", t.name) }

func (t *trial) text(s signal) []byte {
	return fmt.Appendf(nil, `{"id":%q,"type":%q,"data":%s}`, s.id, s.kind, t.dataOf(s))
}

var channels = map[string]func(*trial, signal){
	"source": (*trial).insert,
	"kafka":  func(t *trial, s signal) { t.produce(t.name+"-signal", t.name, t.text(s)) },
	"file":   func(t *trial, s signal) { t.appendLine(t.text(s)) },
	"rest":   (*trial).send,
}

func (t *trial) insert(s signal) {
	t.Helper()
	t.exec(fmt.Sprintf("INSERT INTO signals VALUES ('%s', '%s', X'%x')", s.id, s.kind, t.dataOf(s)))
}

func (t *trial) produce(topic, key string, value []byte) {
	t.Helper()
	client := stack.Must(broker.Client(kgo.AllowAutoTopicCreation()))(t)
	defer client.Close()
	stack.Check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Key: []byte(key), Value: value}).FirstErr())
}

func (t *trial) appendLine(line []byte) {
	t.Helper()
	file := stack.Must(os.OpenFile(t.config["signal.file"], os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))(t)
	stack.Must(file.Write(append(line, '\n')))(t)
	stack.Check(t, file.Close())
}

func (t *trial) post(body []byte) error {
	return t.worker.Call("POST", "/connectors/"+t.name+"/signals", body, nil)
}

func (t *trial) send(s signal) {
	t.Helper()
	stack.Check(t, t.post(t.text(s)))
}

type notification struct {
	ID, Type  string
	Aggregate string            `json:"aggregate_type"`
	Data      map[string]string `json:"additional_data"`
}

func readAll[T any](topic string) (values []T, err error) {
	records, err := broker.Read(stack.Committed, topic)
	for _, record := range records {
		if err == nil && record.Value != nil {
			values = append(values, *new(T))
			err = json.Unmarshal(record.Value, &values[len(values)-1])
		}
	}
	return values, err
}

// await waits for a notification with an id, or else of an aggregate, and returns all that there are.
func (t *trial) await(subject, kind string) (all []notification) {
	t.Helper()
	stack.Check(t, stack.Eventually(func() (err error) {
		if status, err := t.worker.Status(t.name); err == nil && len(status.Tasks) > 0 && status.Tasks[0].State == "FAILED" {
			return stack.GiveUp(fmt.Errorf("the connector has failed: %s", status.Tasks[0].Trace))
		}
		if all, err = readAll[notification](t.name + "-notes"); err == nil && !slices.Contains(story(all, subject), kind) {
			err = fmt.Errorf("%s has no %s among %v", subject, kind, all)
		}
		return err
	}))
	return all
}

func story(all []notification, subject string) (kinds []string) {
	for _, n := range all {
		if n.ID == subject || n.Aggregate == subject {
			kinds = append(kinds, n.Type)
		}
	}
	return kinds
}

// started lists the ids of the incremental snapshots.
func started(all []notification) (ids []string) {
	for _, n := range all {
		if n.Type == "STARTED" && n.Aggregate == "Incremental Snapshot" {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

type event struct {
	Op            string
	Before, After *struct{ ID, V int }
}

func (t *trial) events(table string) ([]event, error) {
	return readAll[event](t.name + "." + t.name + "." + table)
}

// reads lists the ids of a table's snapshot rows.
func (t *trial) reads(table string) (ids []int) {
	t.Helper()
	for _, e := range stack.Must(t.events(table))(t) {
		if e.Op == "r" {
			ids = append(ids, e.After.ID)
		}
	}
	return ids
}

// awaitReplica waits until replaying the topic of item gives the table.
func (t *trial) awaitReplica() {
	t.Helper()
	want := stack.Must(db.Query("SELECT id, v FROM " + t.name + ".item"))(t)
	stack.Check(t, stack.Eventually(func() error {
		events, err := t.events("item")
		replica := map[string]string{}
		for _, e := range events {
			if e.After == nil {
				delete(replica, strconv.Itoa(e.Before.ID))
			} else {
				replica[strconv.Itoa(e.After.ID)] = strconv.Itoa(e.After.V)
			}
		}
		if i := slices.IndexFunc(want, func(row []string) bool { return replica[row[0]] != row[1] }); err == nil && (i >= 0 || len(replica) != len(want)) {
			err = fmt.Errorf("the topic has %d rows and the table %d; the first to differ is at %d", len(replica), len(want), i)
		}
		return err
	}))
}

func (t *trial) status() string {
	var status json.RawMessage
	stack.Check(t, t.worker.Call("GET", "/connectors/"+t.name+"/status", nil, &status))
	return string(status)
}

func (t *trial) awaitStatus(phrase string) {
	t.Helper()
	stack.Check(t, stack.Eventually(func() error {
		if status := t.status(); !strings.Contains(status, phrase) {
			return fmt.Errorf("the status lacks %q: %s", phrase, status)
		}
		return nil
	}))
}

func expect[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
