// Package metrics_test looks at running connectors as Prometheus and the console do, on real MySQL and Kafka.
package metrics_test

import (
	"fmt"
	"math"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/test/stack"
)

var (
	db     *stack.MySQL
	broker *stack.Kafka
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		db, broker, err = stack.StartForWorkers(8, stack.KafkaConfig{})
		return err
	})
}

var unbounded = math.Inf(1)

// trial is one connector on a worker of its own. Its name is also that of its database, and its topic prefix.
type trial struct {
	*testing.T
	name   string
	db     *stack.MySQL
	worker *stack.Worker
}

func newTrial(t *testing.T, server *stack.MySQL, name string, properties ...string) *trial {
	t.Helper()
	stack.Check(t, server.Exec("CREATE DATABASE "+name))
	return &trial{t, name, server, stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Properties: properties}))(t)}
}

func (t *trial) exec(script string) {
	t.Helper()
	stack.Check(t, t.db.Exec("USE "+t.name+"; "+script))
}

func (t *trial) register(more stack.Config) {
	t.Helper()
	stack.Check(t, t.worker.Register(t.name, t.db.Connector(t.name, t.name).With(more)))
}

func (t *trial) pause() {
	t.Helper()
	stack.Check(t, t.worker.Call(http.MethodPut, "/connectors/"+t.name+"/pause", nil, nil))
	stack.Must(t.worker.AwaitTask(t.name, "PAUSED"))(t)
}

func (t *trial) restartWorker() {
	t.Helper()
	stack.Check(t, t.worker.Stop())
	stack.Check(t, t.worker.Start())
}

// await waits until one of the connector's metrics lies between two bounds.
func (t *trial) await(least, most float64, metric string, labels ...string) stack.Scrape {
	t.Helper()
	return stack.Must(t.worker.AwaitMetric(least, most, metric, append(labels, "connector="+t.name)...))(t)
}

// get reads a call about the connector, waiting for a worker that answers for it.
func get[T any](t *trial, call string) (reply T) {
	t.Helper()
	stack.Check(t, stack.Eventually(func() error { return t.worker.Call(http.MethodGet, "/connectors/"+t.name+"/"+call, nil, &reply) }))
	return reply
}

// awaitEqual waits until read gives what is wanted.
func awaitEqual[T any](t testing.TB, want T, read func() T) {
	t.Helper()
	stack.Check(t, stack.Eventually(func() error {
		if diff := cmp.Diff(want, read()); diff != "" {
			return fmt.Errorf("(-want +got)\n%s", diff)
		}
		return nil
	}))
}

// fill inserts the ids from first to last into a table whose other columns have defaults.
func fill(table string, first, last int) string {
	return fmt.Sprintf("INSERT INTO %s (id) SELECT %d + n FROM (WITH RECURSIVE d (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM d WHERE n < 99) "+
		"SELECT a.n * 100 + b.n AS n FROM d a, d b) numbers WHERE n <= %d ORDER BY n;", table, first, last-first)
}
