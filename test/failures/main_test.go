// Package failures tests, on real servers, what becomes of a row that cannot be published.
package failures

import (
	"encoding/json"
	"fmt"
	"slices"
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
		db, broker, err = stack.StartBoth(stack.MySQLConfig{}, stack.KafkaConfig{Properties: []string{"num.partitions=3"}})
		return err
	})
}

// trial is a database with one table, and a worker whose connector captures it. All three have its name, as has the topic prefix.
type trial struct {
	*testing.T
	name   string
	worker *stack.Worker
	config stack.Config
}

func newTrial(t *testing.T, name string, workerProperties ...string) *trial {
	t.Helper()
	t.Parallel()
	stack.Check(t, db.Exec(fmt.Sprintf("CREATE DATABASE %[1]s; CREATE TABLE %[1]s.item (id INT PRIMARY KEY, day DATE, pad LONGBLOB, secret VARCHAR(20))", name)))
	properties := append(workerProperties, "key.converter.schemas.enable=false", "value.converter.schemas.enable=false")
	return &trial{t, name, stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Properties: properties}))(t), db.Connector(name, name)}
}

func (t *trial) topic() string { return t.name + "." + t.name + ".item" }

func (t *trial) tolerant() stack.Config {
	return stack.Config{"errors.tolerance": "all", "errors.deadletterqueue.topic.name": t.name + "-dead"}
}

func (t *trial) register(more stack.Config) {
	t.Helper()
	stack.Check(t, t.worker.Register(t.name, t.config.With(more)))
}

func (t *trial) exec(statements ...string) {
	t.Helper()
	stack.Check(t, db.Exec(t.script(statements)))
}

func (t *trial) script(statements []string) string {
	return "USE " + t.name + "; SET sql_mode = 'ALLOW_INVALID_DATES';" + strings.Join(statements, ";")
}

func good(id int) string { return fmt.Sprintf("INSERT INTO item (id) VALUES (%d)", id) }

func misdated(id int) string {
	return fmt.Sprintf("INSERT INTO item VALUES (%d, '2026-02-31', x'00ff', 'hunter2')", id)
}

// noise is an expression for bytes that do not compress.
func noise(kilobytes int) string {
	return "CONCAT(" + strings.Repeat("RANDOM_BYTES(1000), ", kilobytes) + "'')"
}

func noisy(id, kilobytes int) string {
	return fmt.Sprintf("INSERT INTO item (id, pad) VALUES (%d, %s)", id, noise(kilobytes))
}

func (t *trial) expectStop(phrases ...string) {
	t.Helper()
	expectPhrases(t, stack.Must(t.worker.AwaitTask(t.name, "FAILED"))(t).Trace, phrases...)
}

func expectPhrases(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from: %s", phrase, text)
		}
	}
}

// expectRows waits until the table's topic holds one record for each id, and no other.
func (t *trial) expectRows(ids ...int) {
	t.Helper()
	var got []int
	for _, record := range stack.Must(broker.Await(len(ids), t.topic()))(t) {
		var key struct{ ID int }
		stack.Check(t, json.Unmarshal(record.Key, &key))
		got = append(got, key.ID)
	}
	if slices.Sort(got); !slices.Equal(got, ids) {
		t.Fatalf("the topic holds the ids %v, want %v", got, ids)
	}
}

// expectLetters waits until there is one dead letter for each id, and no other.
func (t *trial) expectLetters(ids ...int) []*kgo.Record {
	t.Helper()
	records := stack.Must(broker.Await(len(ids), t.name+"-dead"))(t)
	var got []int
	for _, record := range records {
		var letter struct {
			After struct {
				ID int `json:",string"`
			}
		}
		stack.Check(t, json.Unmarshal(record.Value, &letter))
		got = append(got, letter.After.ID)
	}
	if slices.Sort(got); !slices.Equal(got, ids) {
		t.Fatalf("the dead letters are of the ids %v, want %v", got, ids)
	}
	return records
}

// awaitStatus waits until the connector's status has a phrase.
func (t *trial) awaitStatus(phrase string) {
	t.Helper()
	stack.Check(t, stack.Eventually(func() error {
		var status json.RawMessage
		err := t.worker.Call("GET", "/connectors/"+t.name+"/status", nil, &status)
		if err == nil && !strings.Contains(string(status), phrase) {
			return fmt.Errorf("the status lacks %q: %s", phrase, status)
		}
		return err
	}))
}

// createTopic makes the table's topic, with some settings.
func (t *trial) createTopic(settings map[string]*string) {
	t.Helper()
	admin := stack.Must(broker.Admin())(t)
	defer admin.Close()
	stack.Check(t, stack.Eventually(func() error {
		_, err := admin.CreateTopic(t.Context(), 3, 1, settings, t.topic())
		return err
	}))
}
