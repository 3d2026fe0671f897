// Package snapshot_test holds the snapshot protocol to its promises, through the real
// worker, with the server's own tables as the judge of what an independent consumer reads.
package snapshot_test

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// delivery is a worker's mode.
type delivery string

const (
	plain       delivery = "exactly.once.source.support=disabled"
	exactlyOnce delivery = "exactly.once.source.support=enabled"
)

var (
	sharedDB *stack.MySQL
	broker   *stack.Kafka
	// workers serve the tests that kill none.
	workers = map[delivery]*stack.Worker{}
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		// These tests mostly wait for passes to end.
		if err := flag.Set("test.parallel", "8"); err != nil {
			return err
		}
		if sharedDB, broker, err = stack.StartBoth(stack.MySQLConfig{Options: []string{"--general-log", "--log-output=TABLE"}}, stack.KafkaConfig{}); err != nil {
			return err
		}
		for _, mode := range []delivery{plain, exactlyOnce} {
			if workers[mode], err = startWorker(mode); err != nil {
				return err
			}
		}
		return nil
	})
}

func startWorker(mode delivery) (*stack.Worker, error) {
	return stack.StartWorker(broker, stack.WorkerConfig{Properties: []string{string(mode), "key.converter.schemas.enable=false", "value.converter.schemas.enable=false"}})
}

// lab is a database, an account with Debezium's documented grants, and a connector. All three have its name.
type lab struct {
	t       *testing.T
	name    string
	db      *stack.MySQL
	session *stack.Session
	worker  *stack.Worker
	config  stack.Config
	// writer draws the changes that the test makes itself.
	writer *writer
}

var lastLab atomic.Uint32

func newLab(t *testing.T, db *stack.MySQL, worker *stack.Worker) *lab {
	t.Helper()
	l := &lab{t: t, name: fmt.Sprintf("lab%03d", lastLab.Add(1)), db: db, worker: worker}
	l.check(db.Exec(fmt.Sprintf("CREATE DATABASE %[1]s; CREATE USER %[1]s; GRANT SELECT, RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %[1]s", l.name)))
	l.session = l.newSession()
	l.writer = l.newWriter(0)
	l.config = db.Connector(l.name, l.name).With(stack.Config{"snapshot.mode": "initial", "database.user": l.name, "include.schema.changes": "false"})
	return l
}

func (l *lab) check(err error) {
	l.t.Helper()
	stack.Check(l.t, err)
}

func (l *lab) newSession() *stack.Session {
	session := stack.Must(l.db.Session())(l.t)
	l.t.Cleanup(func() { _ = session.Close() })
	l.check(session.Exec("USE " + l.name))
	return session
}

func (l *lab) exec(script string) {
	l.t.Helper()
	l.check(l.session.Exec(script))
}

func (l *lab) query(query string) [][]string {
	l.t.Helper()
	return stack.Must(l.session.Query(query))(l.t)
}

func (l *lab) topic(table string) string { return l.name + "." + l.name + "." + table }

const paceKey = "snapshot.max.rows.per.second"

// start registers the connector, which reads so many rows in a second, or any number if that is 0.
func (l *lab) start(pace int) {
	l.t.Helper()
	l.t.Cleanup(func() {
		if l.t.Failed() {
			status, _ := l.status()
			l.t.Logf("the status of %s: %+v", l.name, status)
		}
		_ = l.worker.Delete(l.name) // a worker of the test's own may be down
	})
	l.check(l.worker.Register(l.name, l.config.With(stack.Config{paceKey: strconv.Itoa(pace)})))
}

// hurry starts the connector again with no limit on its pace.
func (l *lab) hurry() {
	l.t.Helper()
	l.check(l.worker.Update(l.name, l.config))
}

type status struct {
	Tasks    []stack.State
	Diverged map[string]string `json:"diverged_tables"`
	Snapshot struct {
		Running bool
		Trouble string
		Tables  []progress
	}
}

type progress struct {
	Table, State, Trouble string
	Rows                  int  `json:"rows_done"`
	Estimate              int  `json:"rows_estimated"`
	SecondsLeft           *int `json:"seconds_left"`
	Repeated              int  `json:"rows_repeated"`
}

func (l *lab) status() (s status, err error) {
	return s, l.worker.Call(http.MethodGet, "/connectors/"+l.name+"/status", nil, &s)
}

// await waits for a status of a running task.
func (l *lab) await(what string, wanted func(status) bool) (s status) {
	l.t.Helper()
	l.check(stack.Eventually(func() (err error) {
		switch s, err = l.status(); {
		case err != nil:
			return err
		case len(s.Tasks) > 0 && s.Tasks[0].State == "FAILED":
			return stack.GiveUp(errors.New(s.Tasks[0].Trace))
		case len(s.Tasks) == 0 || s.Tasks[0].State != "RUNNING" || !wanted(s):
			return fmt.Errorf("waiting for %s", what)
		}
		return nil
	}))
	return s
}

// progressOf is that of the table's latest reading.
func (l *lab) progressOf(s status, table string) (p progress) {
	for _, listed := range s.Snapshot.Tables {
		if listed.Table == l.name+"."+table {
			p = listed
		}
	}
	return p
}

// awaitRows waits until so many more rows of a table have been read.
func (l *lab) awaitRows(table string, more int) progress {
	l.t.Helper()
	least := -1
	return l.progressOf(l.await("rows of "+table, func(s status) bool {
		rows := l.progressOf(s, table).Rows
		if least < 0 || rows < least { // a reading may start again
			least = rows
		}
		return rows >= least+more
	}), table)
}

// catchUp waits until the stream has published all that was written before. Each call takes a new table's name.
func (l *lab) catchUp(marker string) {
	l.t.Helper()
	l.exec(fmt.Sprintf("CREATE TABLE %[1]s (id INT PRIMARY KEY); INSERT INTO %[1]s VALUES (1)", marker))
	stack.Must(broker.Await(1, l.topic(marker)))(l.t)
}

// finish waits for the snapshot and the stream, and stops the connector so that the topics are final.
func (l *lab) finish() status {
	l.t.Helper()
	l.catchUp("before_the_end")
	s := l.await("the snapshot's end", func(s status) bool { return !s.Snapshot.Running })
	l.check(l.worker.StopConnector(l.name))
	return s
}

// lockStatements lists what the account has run on the shared server that is neither a plain read nor about its own session.
func (l *lab) lockStatements() (statements []string) {
	l.t.Helper()
	logged := l.query("SELECT argument FROM mysql.general_log WHERE user_host LIKE '" + l.name + "%' AND command_type IN ('Query','Prepare','Execute')")
	if len(logged) == 0 {
		l.t.Fatal("the general log has nothing of the connector's")
	}
	for _, row := range logged {
		if !harmless.MatchString(row[0]) || locking.MatchString(row[0]) {
			statements = append(statements, row[0])
		}
	}
	return statements
}
