//go:build peers

package console

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// markup is fit for a name as well as for a value.
const markup = `<img src=x onerror=alert(1)><b>`

var (
	db       *stack.MySQL
	broker   *stack.Kafka
	chromium string
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		if chromium, err = stack.Chromium(); err != nil {
			return err
		}
		db, broker, err = stack.StartForWorkers(3, stack.KafkaConfig{})
		return err
	})
}

func startWorker(t *testing.T, properties ...string) *stack.Worker {
	t.Helper()
	return stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Properties: properties}))(t)
}

func exec(t *testing.T, script string) {
	t.Helper()
	stack.Check(t, db.Exec(script))
}

// makeItems makes a database with a table of three rows.
func makeItems(t *testing.T, database string) {
	t.Helper()
	exec(t, fmt.Sprintf(`CREATE DATABASE %s; USE %[1]s;
		CREATE TABLE item (id INT PRIMARY KEY, name VARCHAR(80), stock BIGINT UNSIGNED);
		INSERT INTO item VALUES (1, 'kettle', 5), (2, 'teapot', 7), (3, 'mug', 9)`, database))
}

// insertNumbers is a script that gives a table the ids from 1 to count.
func insertNumbers(table string, count int) string {
	return fmt.Sprintf(`SET cte_max_recursion_depth = %[2]d;
		INSERT INTO %[1]s (id) WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[2]d) SELECT i FROM n;
		ANALYZE TABLE %[1]s`, table, count)
}

// openConnector runs a connector on a database, under its name, and opens the connector's page.
func openConnector(t *testing.T, database string, more stack.Config) (*tab, *stack.Worker) {
	t.Helper()
	worker := startWorker(t)
	stack.Check(t, worker.Register(database, db.Connector(database, database).With(stack.Config{"snapshot.mode": "initial"}).With(more)))
	p := visit(t, worker)
	p.click(database)
	p.see("Rows published")
	return p, worker
}

func awaitRecords(t *testing.T, count int, topic string) {
	t.Helper()
	if records := stack.Must(broker.Await(count, topic))(t); len(records) != count {
		t.Fatalf("%s has %d records, want %d", topic, len(records), count)
	}
}

func storedConfig(t *testing.T, worker *stack.Worker, name string) (config stack.Config) {
	t.Helper()
	stack.Check(t, worker.Call(http.MethodGet, "/connectors/"+url.PathEscape(name)+"/config", nil, &config))
	return config
}
