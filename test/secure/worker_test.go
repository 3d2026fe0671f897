package secure

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

const snapshotRows = 1000

// shop makes a database with a table of rows, and returns a connector that reads it with the documented grants.
func shop(t *testing.T, name string) stack.Config {
	stack.Check(t, db.Exec(fmt.Sprintf("CREATE DATABASE %s; CREATE TABLE %[1]s.items (id INT PRIMARY KEY AUTO_INCREMENT); INSERT INTO %[1]s.items VALUES ()%s",
		name, strings.Repeat(",()", snapshotRows-1))))
	grantAsDocumented(t, name)
	return db.Connector(name, name).With(stack.Config{
		"snapshot.mode": "initial", "database.user": name, "database.password": "db-secret", "database.ssl.mode": "verify_identity",
		"database.ssl.truststore": file("trust.jks"), "database.ssl.truststore.password": "store-secret",
	})
}

func startWorker(t *testing.T, group string, properties stack.Config) *stack.Worker {
	var lines []string
	for key, value := range properties {
		lines = append(lines, key+"="+strings.ReplaceAll(value, `\`, `\\`))
	}
	return stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Group: group, Properties: lines}))(t)
}

func under(prefix string, properties stack.Config) stack.Config {
	prefixed := stack.Config{}
	for key, value := range properties {
		prefixed[prefix+key] = value
	}
	return prefixed
}

func mode(exactlyOnce bool) stack.Config {
	return stack.Config{"exactly.once.source.support": map[bool]string{false: "disabled", true: "enabled"}[exactlyOnce]}
}

// keepInserting adds rows until the function that it returns is called, which gives their number.
func keepInserting(t *testing.T, name string) (stop func() int) {
	session, rows := stack.Must(db.Session())(t), 0
	t.Cleanup(func() { _ = session.Close() })
	stopInserting := stack.Repeat(t, 10*time.Millisecond, func() error {
		if session.Exec("INSERT INTO "+name+".items VALUES ()") == nil {
			rows++
		}
		return nil
	})
	return func() int { stopInserting(); return rows }
}

func wantEachRowOnce(t *testing.T, topic string, rows int) {
	t.Helper()
	seen := map[int]bool{}
	records := stack.Must(broker.Await(rows, topic))(t)
	for _, record := range records {
		var key struct{ Payload struct{ ID int } }
		stack.Check(t, json.Unmarshal(record.Key, &key))
		seen[key.Payload.ID] = true
	}
	if len(records) != rows || len(seen) != rows {
		t.Errorf("%s has %d records of %d rows, want %d", topic, len(records), len(seen), rows)
	}
}

func TestTheDocumentedRightsAreEnough(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ exactlyOnce, creates bool }{
		"idempotent_made": {false, false}, "idempotent_creating": {false, true}, "transactional_made": {true, false}, "transactional_creating": {true, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			connector, topic, state := shop(t, name), name+"."+name+".items", "__binwire-state-"+name+"-*"
			cases := []string{"always", map[bool]string{false: "without exactly-once", true: "with exactly-once"}[c.exactlyOnce]}
			if c.creates {
				cases = append(cases, "to create topics")
			} else {
				state = name + "-state"
				connector["state.storage.topic"] = state
				makeTopics(t, "compact", name+"-configs", name+"-offsets", name+"-status", state)
				makeTopics(t, "delete", name, topic)
			}
			stack.Check(t, addUser(name))
			allowAsDocumented(t, name, strings.NewReplacer("GROUP", name, "NAME", "orders", "PREFIX", name, "STATE_TOPIC", state,
				"CONFIG_TOPIC", name+"-configs", "OFFSET_TOPIC", name+"-offsets", "STATUS_TOPIC", name+"-status"), cases...)

			worker := startWorker(t, name, scram("LOGIN", name).With(mode(c.exactlyOnce)))
			stop := keepInserting(t, name)
			stack.Check(t, worker.Register("orders", connector))
			streamed := len(stack.Must(broker.Await(snapshotRows+1, topic))(t))
			stack.Must(broker.Await(streamed+100, topic))(t)
			worker.Kill()
			stack.Check(t, worker.Start())
			time.Sleep(session) // every connection has to log in again
			wantEachRowOnce(t, topic, snapshotRows+stop())
			stack.Must(worker.AwaitTask("orders", "RUNNING"))(t)
			for _, unwanted := range []string{"may be repeated", "ACL", "-secret", "p=w"} {
				if strings.Contains(worker.Log(), unwanted) {
					t.Errorf("the log has %q", unwanted)
				}
			}
			if !c.creates && !c.exactlyOnce {
				checkRefusedTopics(t, worker, connector, name)
			}
		})
	}
}

func makeTopics(t *testing.T, policy string, names ...string) {
	stack.Check(t, stack.Must(admin.CreateTopics(t.Context(), 1, 1, map[string]*string{"cleanup.policy": &policy}, names...))(t).Error())
}

func checkRefusedTopics(t *testing.T, worker *stack.Worker, connector stack.Config, name string) {
	stack.Check(t, worker.Create("second", connector.With(stack.Config{"database.server.id": "77"})))
	wantMention(t, errors.New(stack.Must(worker.AwaitTask("second", "FAILED"))(t).Trace), "set state.storage.topic to an empty topic")

	stack.Check(t, db.Exec("CREATE TABLE "+name+".late (id INT PRIMARY KEY); INSERT INTO "+name+".late VALUES (1)"))
	wantMention(t, errors.New(stack.Must(worker.AwaitTask("orders", "FAILED"))(t).Trace), "grant the Create ACL on the topic, or create the topic beforehand")
}

// The connector's principal may not touch the offsets topic, as on a second cluster, and may not create topics.
func TestAConnectorWithClientsOfItsOwn(t *testing.T) {
	t.Parallel()
	for name, exactlyOnce := range map[string]bool{"away": false, "abroad": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			topic := name + "." + name + ".items"
			stack.Check(t, addUser(name))
			allowAsDocumented(t, name, strings.NewReplacer("GROUP", name, "NAME", "orders", "PREFIX", name, "STATE_TOPIC", "__binwire-state-"+name+"-*"),
				"always", "without exactly-once", "with exactly-once")
			makeTopics(t, "delete", name+"-signal")
			worker := startWorker(t, name, mutual("keytool.p12", "store-secret", "").With(mode(exactlyOnce)))
			stack.Check(t, worker.Register("orders", shop(t, name).With(under("producer.override.", scram("LOGIN", name))).
				With(under("admin.override.", plain("plain-secret"))).With(under("signal.consumer.", scram("LOGIN", "root"))).With(stack.Config{
				"signal.enabled.channels": "kafka", "signal.poll.interval.ms": "100",
				"topic.creation.default.partitions": "1", "topic.creation.default.replication.factor": "-1",
				"topic.creation.groups": "tables", "topic.creation.tables.include": `.*\.items`,
				"topic.creation.tables.partitions": "3", "topic.creation.tables.retention.ms": "7654321",
			})))
			wantEachRowOnce(t, topic, snapshotRows)
			stack.Must(worker.AwaitOffset("orders"))(t)
			checkCreated(t, topic, 3, true)
			checkCreated(t, name, 1, false)

			worker.Kill()
			stack.Check(t, db.Exec("INSERT INTO "+name+".items VALUES ()"))
			stack.Check(t, worker.Start())
			wantEachRowOnce(t, topic, snapshotRows+1)

			client := stack.Must(broker.Client())(t)
			defer client.Close()
			signal := `{"type":"execute-snapshot","data":{"data-collections":["` + name + `.items"]}}`
			stack.Check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: name + "-signal", Key: []byte(name), Value: []byte(signal)}).FirstErr())
			stack.Must(broker.Await(2*(snapshotRows+1), topic))(t)
		})
	}
}

func checkCreated(t *testing.T, topic string, partitions int, retains bool) {
	t.Helper()
	if got := len(stack.Must(admin.ListTopics(t.Context(), topic))(t)[topic].Partitions); got != partitions {
		t.Errorf("%s has %d partitions, want %d", topic, got, partitions)
	}
	for _, setting := range stack.Must(admin.DescribeTopicConfigs(t.Context(), topic))(t)[0].Configs {
		if setting.Key == "retention.ms" && (setting.MaybeValue() == "7654321") != retains {
			t.Errorf("%s has retention.ms=%s", topic, setting.MaybeValue())
		}
	}
}

func TestAWorkerWithAWrongPasswordExits(t *testing.T) {
	t.Parallel()
	var lines []string
	for key, value := range plain("wrong-secret") {
		lines = append(lines, key+"="+value)
	}
	_, err := stack.StartWorker(broker, stack.WorkerConfig{Properties: lines})
	wantMention(t, err, "ended with exit status 1")
	wantMention(t, err, "check the credentials in sasl.jaas.config")
}
