package worker_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

// binwire prepares a run of the binary that ends with the test at the latest.
func binwire(t *testing.T, arguments ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), stack.Patience)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, stack.Must(stack.Binary())(t), arguments...)
}

// wantFailure checks that a command line exits with status 1 and says each of parts.
func wantFailure(t *testing.T, arguments []string, parts ...string) string {
	t.Helper()
	command := binwire(t, arguments...)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v ends with %v:\n%s", arguments, err, output)
	}
	stack.Check(t, says(string(output), parts...))
	return string(output)
}

func workerFile(t *testing.T, group string, more ...string) string {
	return save(t, "worker.properties", fmt.Sprintf("bootstrap.servers=%s\ngroup.id=%s\nlisteners=http://127.0.0.1:0\n"+
		"config.storage.topic=%[2]s-configs\noffset.storage.topic=%[2]s-offsets\nstatus.storage.topic=%[2]s-status\n"+
		"offset.storage.partitions=1\nstatus.storage.partitions=1\n%s", broker.Addr(), group, strings.Join(more, "\n")))
}

func TestConnectorFiles(t *testing.T) {
	t.Parallel()
	first, second := newShop(t, "filejson"), newShop(t, "fileprops")
	properties := "name=second\r\n"
	for key, value := range second.config {
		properties += key + "=" + value + "\r\n"
	}
	firstFile := save(t, "first.json", toJSON(t, map[string]any{"name": "first", "config": first.config}))
	w := startWorker(t, stack.WorkerConfig{Args: []string{firstFile, save(t, "second.properties", properties)}})
	for name, s := range map[string]shop{"first": first, "second": second} {
		awaitTask(t, w, name, "RUNNING")
		s.insert(1)
		s.await(1)
	}
	stack.Check(t, w.StopConnector("first"))

	written := len(stored(t, w.Group+"-configs"))
	stack.Check(t, w.Stop())
	stack.Check(t, w.Start())
	if records := stored(t, w.Group+"-configs"); len(records) != written {
		t.Errorf("unchanged files wrote %q", records[written:])
	}

	stack.Check(t, w.Stop())
	stack.Check(t, os.WriteFile(firstFile, []byte(toJSON(t, first.config.With(stack.Config{"name": "first", "note": "new"}))), 0o600))
	stack.Check(t, w.Start())
	stack.Check(t, says(toJSON(t, get[any](t, w, "/connectors?expand=info&expand=status")), `"note":"new"`, `"state":"STOPPED"`))
}

func TestRefusedStarts(t *testing.T) {
	t.Parallel()
	wantFailure(t, []string{"worker", workerFile(t, "refused", "security.protocol=TELNET", "group.id=")}, "security.protocol", "group.id")
	wantFailure(t, []string{"worker", workerFile(t, "refused", "listeners=http://"+broker.Addr())}, "in use", "listeners")

	good := save(t, "good.json", toJSON(t, db.Connector("refused").With(stack.Config{"name": "a"})))
	wantFailure(t, []string{"worker", workerFile(t, "refused"), save(t, "cut.json", `{"name":`), save(t, "bare.properties", "name=b"), good, good},
		"cut.json: malformed JSON", "bare.properties: configuration is invalid", "topic.prefix", `connector "a" too`)

	admin := stack.Must(broker.Admin())(t)
	defer admin.Close()
	stack.Must(admin.CreateTopic(t.Context(), 1, 1, nil, "expiring-offsets"))(t)
	wantFailure(t, []string{"worker", workerFile(t, "expiring")}, "expiring-offsets", "cleanup.policy=compact")
	stack.Must(admin.CreateTopic(t.Context(), 2, 1, map[string]*string{"cleanup.policy": new("compact")}, "split-configs"))(t)
	wantFailure(t, []string{"worker", workerFile(t, "split")}, "split-configs", "one partition")
}

func TestOthersRecordsHarmNoConnector(t *testing.T) {
	t.Parallel()
	s, w := newShop(t, "mixed"), startWorker(t, stack.WorkerConfig{})
	client := stack.Must(broker.Client(kgo.DefaultProduceTopic(w.Group + "-configs")))(t)
	defer client.Close()
	const sinkStatus = `{"state":"RUNNING","trace":null,"worker_id":"java:8083","generation":9}`
	toStatus := func(key string) *kgo.Record {
		return &kgo.Record{Topic: w.Group + "-status", Key: []byte(key), Value: []byte(sinkStatus)}
	}
	stack.Check(t, client.ProduceSync(t.Context(),
		kgo.KeyStringRecord("connector-\xff", "{}"),
		kgo.KeyStringRecord("session-key", `{"key":"a"}`),
		kgo.KeyStringRecord("connector-corrupt", "{"),
		kgo.KeyStringRecord("connector-sink", `{"properties":{"name":"sink","connector.class":"FileStreamSink"}}`),
		kgo.KeyStringRecord("target-state-paused", `{"state":"PAUSED"}`),
		kgo.KeyStringRecord("connector-paused", toJSON(t, map[string]any{"properties": s.config.With(stack.Config{"name": "paused"})})),
	).FirstErr())
	stack.Check(t, client.ProduceSync(t.Context(), toStatus("status-connector-sink"), toStatus("status-task-sink-0")).FirstErr())

	for name, want := range map[string][]string{"corrupt": {"FAILED", "PUT"}, "sink": {"FAILED", "connector.class"}, "paused": {"PAUSED"}} {
		stack.Check(t, stack.Eventually(func() error {
			status, _ := w.Status(name)
			return says(fmt.Sprint(status.Connector), want...)
		}))
	}
	stack.Check(t, w.Delete("corrupt"))
	stack.Check(t, w.Resume("paused"))
	awaitTask(t, w, "paused", "RUNNING")
	s.insert(1)
	s.await(1)

	stack.Check(t, refusal(w.StopConnector("sink"), 400, "connector.class"))
	stack.Check(t, w.Stop())
	all := strings.Join(append(stored(t, w.Group+"-configs"), stored(t, w.Group+"-status")...), "\n")
	if strings.Count(all, "-sink") != 3 {
		t.Errorf("the other class's records have been added to:\n%s", all)
	}
}

func TestFilterThatCannotAnswerStopsTheConnector(t *testing.T) {
	t.Parallel()
	s, w := newShop(t, "slow"), startWorker(t, stack.WorkerConfig{})
	stack.Check(t, w.Register("slow", s.config.With(stack.Config{"table.exclude.list": `slow\.(a|aa|a.?)+(?=b)\1c`})))
	table := strings.Repeat("a", 62) + "_c"
	stack.Check(t, db.Exec(fmt.Sprintf("CREATE TABLE slow.%[1]s LIKE slow.item; INSERT INTO slow.%[1]s VALUES (1)", table)))
	stack.Check(t, says(awaitTask(t, w, "slow", "FAILED").Trace, "table.exclude.list", table))

	stack.Check(t, w.Update("slow", s.config))
	stack.Must(broker.Await(1, "slow.slow."+table))(t)
}
