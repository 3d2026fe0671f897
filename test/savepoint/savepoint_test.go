// Package savepoint_test saves and restores connectors through the commands, against real MySQL and Kafka.
package savepoint_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/internal/savepoint"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/savepoint/scene"
	"github.com/binwire/binwire/test/stack"
)

var (
	db     *stack.MySQL
	broker *stack.Kafka
	// plain and transactional are two clusters.
	plain, transactional *stack.Worker
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		if db, broker, err = stack.StartForWorkers(4, stack.KafkaConfig{}); err != nil {
			return err
		}
		if plain, err = stack.StartWorker(broker, stack.WorkerConfig{}); err != nil {
			return err
		}
		transactional, err = stack.StartWorker(broker, stack.WorkerConfig{Properties: []string{"exactly.once.source.support=enabled"}})
		return err
	})
}

func begin(t *testing.T) {
	t.Parallel()
	plain.LogOnFailure(t)
	transactional.LogOnFailure(t)
}

func TestAConnectorMovesToAnotherClusterInMidSnapshot(t *testing.T) {
	begin(t)
	shop := scene.NewShop(t, stack.Must(scene.NewWriter(db))(t), "moved", 1, 2000)
	shop.Move(t, broker, plain, transactional, t.TempDir()+"/new/folder/savepoint")
}

// running starts a connector of a database that has one table.
func running(t *testing.T, name string) stack.Config {
	stack.Check(t, db.Exec(fmt.Sprintf("CREATE DATABASE %[1]s; CREATE TABLE %[1]s.item (id INT PRIMARY KEY, pad TEXT)", name)))
	config := db.Connector(name, name).With(scene.Schemaless)
	stack.Check(t, plain.Register(name, config))
	return config
}

func save(t *testing.T, name string, flags ...string) string {
	t.Helper()
	path := t.TempDir() + "/savepoint"
	stack.Must(scene.Run(t, append([]string{"savepoint", "save", name, path, "--url", plain.URL}, flags...)...))(t)
	return path
}

func restoring(w *stack.Worker, name, path string) []string {
	return []string{"savepoint", "restore", name, path, "--url", w.URL}
}

// awaitIDs checks that a topic comes to hold exactly the records of some keys.
func awaitIDs(t *testing.T, topic string, want ...int) {
	t.Helper()
	var got []int
	for _, record := range stack.Must(broker.Await(len(want), topic))(t) {
		var key struct{ ID int }
		stack.Check(t, json.Unmarshal(record.Key, &key))
		got = append(got, key.ID)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s has %d records, %.200s, and should have %d, %.200s", topic, len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
}

func TestARunningConnectorIsSavedInsideATransactionWithAPreparedXA(t *testing.T) {
	begin(t)
	config := running(t, "busy")
	stack.Check(t, db.Exec("XA START 'waiting'; INSERT INTO busy.item (id) VALUES (0); XA END 'waiting'; XA PREPARE 'waiting'"))
	// Such a transaction is too large to be held, so a checkpoint falls inside it. A save has to come before the next.
	const rows, size = 1200, 10_000
	var file json.RawMessage
	var at offsets.Checkpoint
	last := 0
	for ; at.Partial == nil; last += rows {
		before := at.Position.Pos
		stack.Check(t, db.Exec(fmt.Sprintf("SET cte_max_recursion_depth = %d; INSERT INTO busy.item WITH RECURSIVE s(n) AS "+
			"(SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %[1]d) SELECT n + %d, REPEAT('x', %d) FROM s", rows, last, size)))
		stack.Check(t, stack.Eventually(func() error {
			stack.Check(t, plain.Call(http.MethodGet, "/connectors/busy/savepoint", nil, &file))
			saved, _, err := savepoint.Read(bytes.NewReader(file))
			stack.Check(t, err)
			if at = *saved.State.Checkpoint; at.Partial == nil && at.Position.Pos < before+rows*size {
				return fmt.Errorf("the connector is at %s", at.Position)
			}
			return nil
		}))
	}
	var want []int
	for id := last - rows + int(at.Partial.Rows[0].Rows) + 1; id <= last; id++ {
		want = append(want, id)
	}
	scene.CreateStopped(t, plain, "rest", config.With(db.Connector("rest", "busy")))
	stack.Check(t, plain.Call(http.MethodPut, "/connectors/rest/savepoint", file, nil))
	stack.Check(t, db.Exec("XA COMMIT 'waiting'"))
	stack.Check(t, plain.Resume("rest"))
	awaitIDs(t, "rest.busy.item", append(want, 0)...)
}

func stateOf(t *testing.T, name string) []*kgo.Record {
	return stack.Must(broker.Read(stack.Uncommitted, kafkasink.StateTopic(plain.Group, name, name)))(t)
}

func TestBadSavepointsAndPlacesChangeNothing(t *testing.T) {
	begin(t)
	config := running(t, "careful")
	good := save(t, "careful")
	file := stack.Must(os.ReadFile(good))(t)
	for place, cause := range map[string]string{good: "never overwritten", good + "/below": "not a directory"} {
		scene.Refused(t, []string{"savepoint", "save", "careful", place, "--stop", "--url", plain.URL}, cause, "has not been stopped")
	}
	scene.Refused(t, restoring(plain, "careful", good), "STOPPED")
	stack.Check(t, plain.StopConnector("careful"))
	records := len(stateOf(t, "careful"))

	altered := slices.Clone(file)
	altered[len(file)/2] ^= 1
	for cause, text := range map[string][]byte{
		"cut or altered": file[:len(file)-10], "altered": altered, "newer binwire": bytes.Replace(file, []byte(":1,"), []byte(":2,"), 1),
	} {
		path := t.TempDir() + "/bad"
		stack.Check(t, os.WriteFile(path, text, 0o600))
		scene.Refused(t, restoring(plain, "careful", path), path, cause)
		if err := fmt.Sprint(plain.Call(http.MethodPut, "/connectors/careful/savepoint", text, nil)); !strings.Contains(err, ": 400") || !strings.Contains(err, cause) {
			t.Errorf("the worker answers %s, want %s", err, cause)
		}
	}

	stranger := stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	stack.Check(t, plain.Update("careful", config.With(stranger.Connector("careful", "careful"))))
	scene.Refused(t, restoring(plain, "careful", good), "another server's history")
	if now := len(stateOf(t, "careful")); now != records || !bytes.Equal(file, stack.Must(os.ReadFile(good))(t)) {
		t.Errorf("the state topic has grown from %d to %d records, or the savepoint has changed", records, now)
	}
	stack.Check(t, plain.Update("careful", config))
	stack.Check(t, plain.ResetOffsets("careful"))
	scene.Refused(t, []string{"savepoint", "save", "careful", good + "2", "--url", plain.URL}, "offsets have been changed")
	scene.CreateStopped(t, plain, "idle", db.Connector("idle", "careful"))
	scene.Refused(t, []string{"savepoint", "save", "idle", good + "2", "--url", plain.URL}, "never run")
}

func TestADamagedOrDeletedStateStopsAndASavepointMendsIt(t *testing.T) {
	begin(t)
	running(t, "harmed")
	topic, ids := kafkasink.StateTopic(plain.Group, "harmed", "harmed"), []int{}
	client := stack.Must(broker.Client())(t)
	defer client.Close()
	rewrite := func(key string, change func([]byte) []byte) func() {
		return func() {
			var value []byte
			for _, record := range stateOf(t, "harmed") {
				if string(record.Key) == key {
					value = record.Value
				}
			}
			stack.Check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Key: []byte(key), Value: change(value)}).FirstErr())
		}
	}
	replace := func(old, with string) func([]byte) []byte {
		return func(value []byte) []byte { return bytes.Replace(value, []byte(old), []byte(with), 1) }
	}
	failsWith := func(parts ...string) {
		t.Helper()
		trace := stack.Must(plain.AwaitTask("harmed", "FAILED"))(t).Trace
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(trace, part) }) {
			t.Errorf("the trace lacks some of %q: %s", parts, trace)
		}
	}
	mend := func(path string) {
		t.Helper()
		stack.Check(t, plain.StopConnector("harmed"))
		stack.Must(scene.Run(t, restoring(plain, "harmed", path)...))(t)
		stack.Check(t, plain.Resume("harmed"))
		stack.Must(plain.AwaitTask("harmed", "RUNNING"))(t)
	}
	insert := func() {
		ids = append(ids, len(ids))
		stack.Check(t, db.Exec(fmt.Sprintf("INSERT INTO harmed.item (id) VALUES (%d)", len(ids)-1)))
	}
	for _, harm := range []struct {
		do    func()
		cause string
	}{
		{rewrite("checkpoint", replace(`"pos":`, `"pos":1`)), "checksum does not match; stop the connector and restore a savepoint"},
		{rewrite("owner", func(value []byte) []byte { return value[:len(value)-1] }), `"owner" is damaged`},
		{rewrite("filters", replace(`"format":1`, `"format":2`)), "run the newer binwire"},
	} {
		path := save(t, "harmed", "--stop")
		harm.do()
		insert()
		records := len(stateOf(t, "harmed"))
		stack.Check(t, plain.Resume("harmed"))
		if failsWith(topic, harm.cause); len(stateOf(t, "harmed")) != records {
			t.Errorf("the state topic was written although %s", harm.cause)
		}
		mend(path)
		awaitIDs(t, "harmed.harmed.item", ids...)
	}

	path := save(t, "harmed", "--stop")
	stack.Check(t, plain.Resume("harmed"))
	stack.Must(plain.AwaitTask("harmed", "RUNNING"))(t)
	admin := stack.Must(broker.Admin())(t)
	defer admin.Close()
	stack.Must(admin.DeleteTopic(t.Context(), topic))(t)
	stack.Check(t, stack.Eventually(func() error { // only a checkpoint finds out, and only a change brings one soon
		stack.Check(t, db.Exec("CREATE TABLE harmed.nudge (id INT); DROP TABLE harmed.nudge"))
		if status := stack.Must(plain.Status("harmed"))(t); status.Tasks[0].State != "FAILED" {
			return fmt.Errorf("the connector is %+v", status)
		}
		return nil
	}))
	failsWith("state topic", "gone", "restore a savepoint")
	insert()
	mend(path)
	awaitIDs(t, "harmed.harmed.item", ids...)
}
