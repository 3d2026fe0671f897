//go:build peers

package outages

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/rest"
	"github.com/binwire/binwire/test/stack"
)

var (
	db     *stack.MySQL
	broker *stack.Kafka
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		db, broker, err = stack.StartForWorkers(4, stack.KafkaConfig{})
		return err
	})
}

var unbounded = math.Inf(1)

const shop = "CREATE DATABASE shop; CREATE TABLE shop.item (id INT AUTO_INCREMENT PRIMARY KEY); CREATE DATABASE other; CREATE TABLE other.item LIKE shop.item"

// watched is a worker with one connector.
type watched struct {
	*stack.Worker
	t *testing.T
}

func watch(t *testing.T, server *stack.MySQL, kafka *stack.Kafka, prefix string, more stack.Config) watched {
	t.Helper()
	w := watched{stack.Use(stack.StartWorker(kafka, stack.WorkerConfig{}))(t), t}
	stack.Check(t, w.Register("shop", server.Connector(prefix, "shop").With(more)))
	return w
}

func (w watched) await(least, most float64, metric string, labels ...string) stack.Scrape {
	w.t.Helper()
	return stack.Must(w.AwaitMetric(least, most, metric, labels...))(w.t)
}

// expectLagSince waits for a lag, and holds it against the time for which the stream has been stalled.
func (w watched) expectLagSince(stalled time.Time) {
	w.t.Helper()
	const slack = 5 // the last sign of life is a heartbeat earlier, or several on a busy machine
	if lag, _ := w.await(6, unbounded, "binwire_lag_seconds").Sum("binwire_lag_seconds"); lag > time.Since(stalled).Seconds()+slack {
		w.t.Errorf("the lag is %v s after a stall of %v", lag, time.Since(stalled))
	}
}

// busyPause between writes is so short that the server sends no heartbeat.
const busyPause = 100 * time.Millisecond

func TestLagAndCountsAcrossOutages(t *testing.T) {
	t.Parallel()
	server, kafka, err := stack.StartBoth(stack.MySQLConfig{}, stack.KafkaConfig{})
	stack.Use(server, err)(t)
	stack.Use(kafka, err)(t)
	stack.Check(t, server.Exec(shop))
	w := watch(t, server, kafka, "p", nil)

	stop := server.KeepRunning(t, busyPause, "INSERT INTO other.item VALUES ()")
	time.Sleep(4 * time.Second)
	w.await(0, 0.5, "binwire_lag_seconds")
	stop()

	stop = server.KeepRunning(t, busyPause, "INSERT INTO shop.item VALUES ()")
	w.await(5, unbounded, "binwire_rows_total")
	w.await(0, 0.5, "binwire_lag_seconds")
	stalled := time.Now()
	stack.Check(t, kafka.Freeze())
	w.expectLagSince(stalled)
	w.await(1, unbounded, "binwire_lag_bytes")
	w.await(1, 1, "binwire_connector_state", "state=restarting")
	stack.Check(t, w.Call(http.MethodGet, "/connectors/shop/log", nil, nil))
	stop()
	stack.Check(t, kafka.Thaw())
	rows := float64(len(stack.Must(server.Query("SELECT id FROM shop.item"))(t)))
	w.await(0, 0, "binwire_lag_seconds")
	w.await(rows, rows, "binwire_connector_rows_total")
	reconnects, _ := w.await(1, 1, "binwire_connector_state", "state=running").Sum("binwire_reconnects_total")

	w.await(0, 0, "binwire_lag_seconds")
	stalled = time.Now()
	stack.Check(t, server.Freeze())
	w.expectLagSince(stalled)
	server.Kill()
	if task := stack.Must(w.AwaitTask("shop", "RESTARTING"))(t); !strings.Contains(task.Trace, server.Addr()) {
		t.Errorf("the cause of the retries is %q", task.Trace)
	}
	w.expectLagSince(stalled)
	stack.Check(t, server.Start())
	w.await(1, 1, "binwire_connector_state", "state=running")
	w.await(0, 0, "binwire_lag_seconds")
	w.await(0, 0, "binwire_lag_bytes")
	w.await(reconnects+1, reconnects+1, "binwire_reconnects_total")
	w.await(rows, rows, "binwire_connector_rows_total")
}

func TestAReplicasOwnDelayIsNoLag(t *testing.T) {
	t.Parallel()
	source := stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MySQL84}))(t)
	replica := stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MySQL84, Options: []string{"--server-id=2"}}))(t)
	stack.Check(t, source.Exec(shop))
	stack.Check(t, replica.Exec(fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT=%d, SOURCE_USER='root', "+
		"SOURCE_AUTO_POSITION=1, SOURCE_DELAY=4; START REPLICA", source.Port)))
	w := watch(t, replica, broker, "replica", nil)
	defer source.KeepRunning(t, busyPause, "INSERT INTO shop.item VALUES ()")()
	w.await(60, unbounded, "binwire_rows_total")
	w.await(0.001, 0.5, "binwire_lag_seconds")
}

// MariaDB stamps events with the session's time, so setting that in every session stands for a clock that is wrong.
func TestMariaDBWithItsClockAnHourAhead(t *testing.T) {
	t.Parallel()
	const ahead = "SET timestamp = DEFAULT; SET timestamp = UNIX_TIMESTAMP(NOW(6)) + 3600"
	server := stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MariaDB, Options: []string{"--expire-logs-days=1.5"}}))(t)
	stack.Check(t, server.Exec(shop))
	w := watch(t, server, broker, "skewed", stack.Config{"database.initial.statements": ahead})
	stack.Check(t, server.Exec(ahead+"; INSERT INTO shop.item VALUES (); FLUSH BINARY LOGS"))
	w.await(1, 1, "binwire_rows_total")
	w.await(3, unbounded, "binwire_checkpoint_age_seconds")
	w.await(0, 0, "binwire_lag_seconds")
	w.await(0, 0, "binwire_lag_bytes")
	w.await(36*3600, 36*3600, "binwire_time_until_purge_seconds")

	stack.Check(t, w.StopConnector("shop"))
	stalled := time.Now()
	stack.Check(t, server.Exec(ahead+"; INSERT INTO shop.item VALUES ()"))
	w.await(1, unbounded, "binwire_lag_bytes")
	w.expectLagSince(stalled)
}

func TestTenThousandTablesAndFiftyConnectors(t *testing.T) {
	t.Parallel()
	const tables, connectors = 10_000, 50
	w := watched{stack.Use(stack.StartWorker(broker, stack.WorkerConfig{}))(t), t}
	stack.Check(t, db.Exec("SET GLOBAL max_connections = 500"))
	for n := 1; n < connectors; n++ {
		name := fmt.Sprint("idle", n)
		stack.Check(t, w.Create(name, db.Connector(name, name).With(stack.Config{"include.schema.changes": "false"})))
	}
	w.await(connectors-1, connectors-1, "binwire_connector_state", "state=running")

	crowded := stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	var script strings.Builder
	for n := range tables {
		fmt.Fprintf(&script, "CREATE TABLE many.t%05d (id INT) ENGINE=BLACKHOLE;", n)
	}
	stack.Check(t, crowded.Exec("CREATE DATABASE many"))
	stack.Check(t, w.Register("many", crowded.Connector("many", "many").With(stack.Config{
		"include.schema.changes": "false", "transforms": "one", "transforms.one.type": "org.apache.kafka.connect.transforms.RegexRouter",
		"transforms.one.regex": ".*", "transforms.one.replacement": "many-rows",
	})))
	for n := range 600 {
		fmt.Fprintf(&script, "INSERT INTO many.t%05d VALUES (1);", n)
	}
	stack.Check(t, crowded.Exec(script.String()))

	scrape := w.await(600, 600, "binwire_rows_total")
	if others, _ := scrape.Sum("binwire_rows_total", "table=(others)"); others != 100 || len(scrape.Text) > 150<<10 {
		t.Errorf("a scrape has %d bytes, and %v rows of tables beyond the cap", len(scrape.Text), others)
	}
	var list struct {
		Total, Matched int
		Tables         []struct{ Table string }
	}
	stack.Check(t, w.Call(http.MethodGet, "/connectors/many/tables?filter=t09&offset=999", nil, &list))
	if list.Total != tables || list.Matched != 1000 || len(list.Tables) != 1 || list.Tables[0].Table != "many.t09999" {
		t.Errorf("the last page is %+v", list)
	}
	var overview rest.Overview
	stack.Check(t, w.Call(http.MethodGet, "/overview", nil, &overview))
	if len(overview.Connectors) != connectors || overview.Workers[0].Connectors != connectors {
		t.Errorf("the overview has %d connectors, on %+v", len(overview.Connectors), overview.Workers)
	}
	for _, path := range []string{"/overview", "/metrics", "/connectors/many/tables?sort=rows", "/connectors/many/ddl"} {
		began := time.Now()
		stack.Check(t, w.Call(http.MethodGet, path, nil, nil))
		t.Logf("%s takes %v", path, time.Since(began))
	}
}
