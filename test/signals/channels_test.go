package signals

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/binwire/binwire/test/stack"
)

func TestEachChannelSteersASnapshot(t *testing.T) {
	t.Parallel()
	for channel, send := range channels {
		for _, transactions := range []string{"enabled", "disabled"} {
			t.Run(channel+" with transactions "+transactions, func(t *testing.T) {
				steer(newTrial(t, channel+"_"+transactions, "exactly.once.source.support="+transactions), send, transactions == "enabled")
			})
		}
	}
}

func steer(t *trial, send func(*trial, signal), exact bool) {
	// At this rate a snapshot outlasts the test.
	t.register(stack.Config{"snapshot.max.rows.per.second": "3"})
	stopWriting := t.write()
	send(t, execute("whole", "item", ""))
	t.await("whole", "STARTED")
	t.crash()
	t.await("whole", "IN_PROGRESS")
	send(t, signal{"p", "pause-snapshot", "{}"})
	t.await("whole", "PAUSED")
	t.crash()
	t.awaitStatus(`"paused":true`)
	before := t.reads("item")

	send(t, execute("stopped", "small", ""))
	send(t, signal{"s", "stop-snapshot", `{"data-collections":["DB.sm.*"]}`})
	t.await("stopped", "ABORTED")
	expect(t, "rows read during the pause", t.reads("item"), before...)

	stack.Check(t, t.worker.StopConnector(t.name))
	stack.Check(t, t.worker.Update(t.name, t.config.With(stack.Config{"snapshot.max.rows.per.second": "0"})))
	stack.Check(t, t.worker.Resume(t.name))
	stack.Must(t.worker.AwaitTask(t.name, "RUNNING"))(t)
	send(t, signal{"r", "resume-snapshot", "{}"})
	t.await("whole", "COMPLETED")
	read := t.reads("item")
	stopWriting()
	t.awaitReplica()

	t.crash()
	send(t, execute("last", "small", ""))
	all := t.await("last", "COMPLETED")
	whole := slices.DeleteFunc(story(all, "whole"), func(kind string) bool { return kind == "IN_PROGRESS" })
	if !exact { // a crash may repeat what followed the last checkpoint
		expect(t, "the snapshots", slices.Compact(started(all)), "whole", "stopped", "last")
		return
	}
	expect(t, "the snapshots", started(all), "whole", "stopped", "last")
	expect(t, "the first one", whole, "STARTED", "DATA_COLLECTIONS_RESOLVED", "PAUSED", "RESUMED", "TABLE_SCAN_COMPLETED", "COMPLETED")
	expect(t, "the stopped one", story(all, "stopped"), "STARTED", "DATA_COLLECTIONS_RESOLVED", "ABORTED")
	expect(t, "the rows of item since COMPLETED", t.reads("item"), read...)
	expect(t, "the rows of item without repeats", slices.Sorted(slices.Values(read)), slices.Compact(slices.Sorted(slices.Values(read)))...)
	expect(t, "the rows of small", t.reads("small"), 1, 2, 3)
}

// write changes item until stop is called.
func (t *trial) write() (stop func()) {
	i := 0
	return stack.Repeat(t, 200*time.Millisecond, func() error {
		i++
		return db.Exec(fmt.Sprintf("USE %s; UPDATE item SET v = v + 1 WHERE id = %d; DELETE FROM item WHERE id = %d; INSERT INTO item VALUES (%[4]d, 0, %[4]d)",
			t.name, i*37%itemRows, i%40*10, itemRows+i))
	})
}

var badSignals = []struct {
	signal
	cause string
}{
	{signal{"b1", "execute-snapshot", `{}`}, "names no table"},
	{signal{"b2", "execute-snapshot", `{"data-collections":"DB.item"}`}, "data-collections cannot be a JSON string"},
	{signal{"b3", "execute-snapshot", `[1]`}, "data cannot be a JSON array"},
	{execute("b4", "absent", ""), "no captured table matches"},
	{execute("b5", "(", ""), "regular expression"},
	{execute("b6", "item", `,"type":"eager"`), "neither incremental nor blocking"},
	{execute("b7", "item", `,"surrogate-key":"nope"`), "has no column"},
	{execute("b8", "item", `,"additional-conditions":[{"filter":"id>1"}]`), "needs both parts"},
	{execute(strings.Repeat("b", 257), "item", ""), "over 256 bytes"},
	{signal{"b9", "set-binlog-position", `{}`}, "PATCH its offsets"},
}

func TestBadSignalsAreReportedAndSkipped(test *testing.T) {
	t := newTrial(test, "bad")
	t.register(nil)
	for _, channel := range []string{"source", "kafka", "file"} {
		for _, bad := range badSignals {
			channels[channel](t, bad.signal)
			t.awaitStatus(bad.cause)
		}
	}
	t.insert(signal{"torn", "execute-snapshot", `{"data-`})
	t.awaitStatus("is not JSON")
	t.insert(signal{"odd", "dance", ""})
	t.awaitStatus("is none of")
	t.produce("bad-signal", "bad", []byte("\xff\x00 junk"))
	t.awaitStatus("is not a JSON object")
	t.produce("bad-signal", "", t.text(execute("keyless", "item", "")))
	t.awaitStatus("its key has to be")
	t.produce("bad-signal", "another", t.text(execute("foreign", "item", "")))
	t.appendLine([]byte(`{"id":"torn","type":`))
	for _, channel := range []string{"source", "kafka", "file"} {
		channels[channel](t, execute(channel, "small", ""))
		t.await(channel, "COMPLETED")
	}
	expect(t, "the snapshots", started(t.await("file", "COMPLETED")), "source", "kafka", "file")
	stack.Check(t, stack.Eventually(func() error {
		if left := stack.Must(os.ReadFile(t.config["signal.file"]))(t); len(left) > 0 {
			return fmt.Errorf("the file still holds %q", left)
		}
		return nil
	}))
}

func TestRESTAnswers(test *testing.T) {
	t := newTrial(test, "answers")
	refused := func(body []byte, code int, cause string) {
		t.Helper()
		if failure, _ := errors.AsType[*stack.HTTPError](t.post(body)); failure == nil || failure.Code != code || !strings.Contains(failure.Body, cause) {
			t.Errorf("%.100s: got %v, want %d and %q", body, failure, code, cause)
		}
	}
	sound := t.text(execute("", "small", ""))
	refused(sound, http.StatusNotFound, "not found")
	t.register(stack.Config{"signal.enabled.channels": "jmx"})
	for _, bad := range badSignals {
		refused(t.text(bad.signal), http.StatusBadRequest, bad.cause)
	}
	refused(nil, http.StatusBadRequest, "not a JSON object")
	refused(t.text(execute("long", "item", `,"additional-condition":"`+strings.Repeat("1+", 100_000)+`1"`)), http.StatusBadRequest, "a condition takes up to")
	refused(t.text(signal{"huge", "log", `"` + strings.Repeat("x", 1<<20) + `"`}), http.StatusRequestEntityTooLarge, "limit")

	t.insert(execute("disabled", "item", ""))
	stack.Must(broker.Await(1, "answers.answers.signals"))(t)
	stack.Check(t, t.worker.Call("POST", "/connectors/answers/signal", map[string]any{"type": "execute-snapshot", "data": `{"data-collections":["answers.small"]}`}, nil))
	if ids := started(t.await("Incremental Snapshot", "COMPLETED")); len(ids) != 1 || len(ids[0]) != 36 {
		t.Errorf("the snapshots are %q, want one with an id of our making", ids)
	}
	stack.Check(t, t.worker.StopConnector(t.name))
	refused(sound, http.StatusConflict, "STOPPED")
}

func TestConnectorsShareATopicThatDebeziumRead(test *testing.T) {
	const topic, group = "shared-signals", "kafka-signal"
	one := newTrial(test, "one")
	two := join(test, "two", one.worker)
	say := func(t *trial, id string) { t.produce(topic, t.name, t.text(execute(id, "small", ""))) }
	say(one, "obeyed by Debezium")
	say(two, "obeyed by Debezium")
	admin := stack.Must(broker.Admin())(test)
	defer admin.Close()
	var left kadm.Offsets
	left.AddOffset(topic, 0, 2, -1)
	stack.Check(test, stack.Eventually(func() error { return admin.CommitAllOffsets(test.Context(), group, left) }))

	say(two, "before its start")
	say(one, "first")
	one.register(stack.Config{"signal.kafka.topic": topic})
	one.await("first", "COMPLETED")
	two.register(stack.Config{"signal.kafka.topic": topic, "signal.kafka.bootstrap.servers": fmt.Sprint("PLAINTEXT://localhost:", broker.Port)})
	two.await("before its start", "COMPLETED")

	stack.Check(test, two.worker.StopConnector(two.name))
	say(two, "while stopped")
	say(one, "second")
	expect(test, "one's snapshots", started(one.await("second", "COMPLETED")), "first", "second")
	stack.Check(test, two.worker.Resume(two.name))
	expect(test, "two's snapshots", started(two.await("while stopped", "COMPLETED")), "before its start", "while stopped")
	stack.Check(test, stack.Eventually(func() error {
		offsets, err := admin.FetchOffsets(test.Context(), group)
		if offset, _ := offsets.Lookup(topic, 0); err == nil && offset.At != 6 {
			err = fmt.Errorf("Debezium would go on from offset %d, want 6", offset.At)
		}
		return err
	}))
}

func TestChannelsInTroubleStopNothing(test *testing.T) {
	t := newTrial(test, "troubled", "connector.allowed.paths="+filepath.Dir(test.TempDir()))
	const secret = "password=hunter2\n"
	stack.Check(t, os.WriteFile(t.config["signal.file"], []byte(secret), 0o600))
	// This address is a server of ours, but no broker.
	t.register(stack.Config{"signal.kafka.bootstrap.servers": db.Addr()})
	t.awaitStatus("the kafka channel")
	t.awaitStatus("the file channel")
	t.send(execute("rest", "small", ""))
	t.await("rest", "COMPLETED")
	if strings.Contains(t.status()+t.worker.Log(), "hunter2") || string(stack.Must(os.ReadFile(t.config["signal.file"]))(t)) != secret {
		t.Error("a file that holds no signal was revealed or changed")
	}
	stack.Check(t, t.worker.StopConnector(t.name))
}

func TestRowsOfTheSignalTableAreObeyedOnce(test *testing.T) {
	t := newTrial(test, "once", "exactly.once.source.support=enabled")
	t.register(stack.Config{"skipped.operations": "c"})
	var ids []string
	var rows []int
	for round := range 3 {
		var script strings.Builder
		for i := range 10 {
			ids, rows = append(ids, fmt.Sprint(round, "-", i)), append(rows, 1, 2, 3)
			fmt.Fprintf(&script, `INSERT INTO signals VALUES ('%s', 'execute-snapshot', '{"data-collections":["once.small"]}');`, ids[len(ids)-1])
		}
		t.exec(script.String() + "UPDATE signals SET data = CONCAT(data, ' ')")
		t.await(ids[round*13], "STARTED")
		t.crash()
	}
	expect(t, "the snapshots", started(t.await(ids[len(ids)-1], "COMPLETED")), ids...)
	expect(t, "the rows", t.reads("small"), rows...)
}
