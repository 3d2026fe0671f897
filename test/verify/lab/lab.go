// Package lab gives a test of `binwire verify` a database and a connector of its own, and runs the real command on them.
package lab

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/verify"
	"github.com/binwire/binwire/test/stack"
)

// Servers are those that a lab uses.
type Servers struct {
	DB     *stack.MySQL
	Broker *stack.Kafka
	Worker *stack.Worker
}

// Lab is a database and a connector, which both have its name. So has the prefix of its topics.
type Lab struct {
	Servers
	Name    string
	t       *testing.T
	session *stack.Session
}

var labs atomic.Int32

// New runs a script in a new database.
func New(t *testing.T, servers Servers, script string) *Lab {
	t.Helper()
	l := &Lab{Servers: servers, Name: fmt.Sprint("lab", labs.Add(1)), t: t, session: stack.Must(servers.DB.Session())(t)}
	t.Cleanup(func() { _ = l.session.Close() })
	l.Exec("CREATE DATABASE " + l.Name + "; USE " + l.Name + "; " + script)
	return l
}

// Connect starts the connector, and waits for its snapshot. In its settings, LAB stands for the name.
func (l *Lab) Connect(settings stack.Config) *Lab {
	l.t.Helper()
	l.Register(settings)
	stack.Check(l.t, stack.Within(10*time.Minute, func() error {
		if l.Status().Snapshot.Running {
			return errors.New("the snapshot is still running")
		}
		return nil
	}))
	if stored := stack.Must(l.Worker.Offsets(l.Name))(l.t); len(stored) == 0 || stored[0].Offset["snapshot"] != nil {
		l.t.Fatalf("the status tells of the snapshot's end, and the stored offset is %v", stored)
	}
	return l
}

// Register is Connect without the wait.
func (l *Lab) Register(settings stack.Config) {
	l.t.Helper()
	stack.Check(l.t, l.Worker.Register(l.Name, l.config(settings)))
	l.t.Cleanup(func() { _ = l.Worker.Delete(l.Name) })
}

func (l *Lab) config(settings stack.Config) stack.Config {
	config := l.DB.Connector(l.Name, l.Name).With(stack.Config{"snapshot.mode": "initial", "include.schema.changes": "false"})
	for key, value := range settings {
		config[strings.ReplaceAll(key, "LAB", l.Name)] = strings.ReplaceAll(value, "LAB", l.Name)
	}
	return config
}

// Restart starts the connector's task anew, with other settings unless they are nil.
func (l *Lab) Restart(settings stack.Config) {
	l.t.Helper()
	stack.Check(l.t, l.Worker.StopConnector(l.Name))
	if settings != nil {
		stack.Check(l.t, l.Worker.Update(l.Name, l.config(settings)))
	}
	stack.Check(l.t, l.Worker.Resume(l.Name))
	stack.Must(l.Worker.AwaitTask(l.Name, "RUNNING"))(l.t)
}

// Status is the part of the connector's that matters here.
type Status struct {
	Diverged map[string]string `json:"diverged_tables"`
	Snapshot struct{ Running bool }
}

// Status asks the worker.
func (l *Lab) Status() (status Status) {
	l.t.Helper()
	stack.Check(l.t, l.Worker.Call(http.MethodGet, "/connectors/"+l.Name+"/status", nil, &status))
	return status
}

// Topic names a table's.
func (l *Lab) Topic(table string) string { return l.Name + "." + l.Name + "." + table }

// Exec runs a script in the database.
func (l *Lab) Exec(script string) {
	l.t.Helper()
	stack.Check(l.t, l.session.Exec(script))
}

// Tamper runs one that the binlog does not show.
func (l *Lab) Tamper(script string) {
	l.t.Helper()
	l.Exec("SET sql_log_bin = 0; " + script + "; SET sql_log_bin = 1")
}

// Numbers is a table of the numbers n from 1 to a count, which may be up to a million.
func Numbers(count int) string {
	const digits = "(SELECT 0 d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
	sum, from := "1", []string(nil)
	for place := 1; place < count || place == 1; place *= 10 {
		sum, from = fmt.Sprintf("%s + %d * p%[2]d.d", sum, place), append(from, fmt.Sprint(digits, " p", place))
	}
	return fmt.Sprintf("(SELECT * FROM (SELECT %s n FROM %s) every WHERE n <= %d) numbers", sum, strings.Join(from, ", "), count)
}

// Write runs the statements that next gives, on a connection of their own, until stop is called.
func (l *Lab) Write(next func(*rand.Rand) string) (stop func()) {
	l.t.Helper()
	session, random := stack.Must(l.DB.Session())(l.t), rand.New(rand.NewPCG(1, 2))
	stack.Check(l.t, session.Exec("USE "+l.Name))
	var stopped atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		for !stopped.Load() {
			if err := session.Exec(next(random)); err != nil {
				l.t.Error(err)
				return
			}
		}
	})
	stop = sync.OnceFunc(func() {
		stopped.Store(true)
		writer.Wait()
		_ = session.Close()
	})
	l.t.Cleanup(stop)
	return stop
}

// Command is the command for the connector, not yet started.
func (l *Lab) Command(arguments ...string) *exec.Cmd {
	l.t.Helper()
	return exec.CommandContext(l.t.Context(), stack.Must(stack.Binary())(l.t), append([]string{"verify", l.Name, "--url", l.Worker.URL}, arguments...)...)
}

// Run runs it.
func (l *Lab) Run(arguments ...string) (stdout, stderr string, status int) {
	l.t.Helper()
	command := l.Command(arguments...)
	var out, errs bytes.Buffer
	command.Stdout, command.Stderr = &out, &errs
	if err := command.Run(); command.ProcessState == nil {
		l.t.Fatal(err)
	}
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

// Result is what the command prints with --json.
type Result struct {
	verify.Report
	Differences []verify.Difference
}

// Verify fails the test unless the command exits with a status.
func (l *Lab) Verify(want int, arguments ...string) (result Result) {
	l.t.Helper()
	stdout, stderr, status := l.Run(append(arguments, "--json")...)
	if err := json.Unmarshal([]byte(stdout), &result); err != nil || status != want {
		l.t.Fatalf("verify %v exits with %d, and not %d (%v):\n%.2000s\n%s", arguments, status, want, err, strings.Join(strings.Fields(stdout), " "), stderr)
	}
	return result
}

// Finds checks the differences, each given as its kind, its table, its key and any columns. It wants none if none is given.
func (l *Lab) Finds(want ...string) Result {
	l.t.Helper()
	result := l.Verify(min(len(want), 1))
	var found []string
	for _, d := range result.Differences {
		line := strings.Join(append([]string{string(d.Kind), strings.TrimPrefix(d.Table, l.Name+"."), d.Key}, d.Columns...), " ")
		found = append(found, slices.Repeat([]string{line}, int(max(d.Count, 1)))...)
	}
	if slices.Sort(found); !slices.Equal(found, slices.Sorted(slices.Values(want))) {
		l.t.Fatalf("verify finds %.2000q, and not %q", found, want)
	}
	return result
}

// Mends is Finds, followed by a repair after which nothing is found.
func (l *Lab) Mends(want ...string) {
	l.t.Helper()
	l.Finds(want...)
	if result := l.Verify(0, "--repair"); result.Verdict != verify.Repaired || result.Progress.Repaired != int64(len(want)) {
		l.t.Fatalf("a repair of %d differences gives %+v", len(want), result.Report)
	}
	l.Finds()
}

// CannotTell wants the exit status 2, and some words in the reason.
func (l *Lab) CannotTell(words string, arguments ...string) {
	l.t.Helper()
	if stdout, stderr, status := l.Run(arguments...); status != 2 || !strings.Contains(stderr, words) {
		l.t.Fatalf("verify exits with %d, and does not say %q:\n%s\n%s", status, words, stdout, stderr)
	}
}

// Items is a table of many types, with 50 rows.
var Items = `CREATE TABLE item (id INT PRIMARY KEY, name VARCHAR(40), price DECIMAL(10,2) NOT NULL DEFAULT 1.50, made DATETIME, seen TIMESTAMP(3) NULL,
	doc JSON, data VARBINARY(8), place POINT, weight FLOAT, size ENUM('s','m'), flags BIT(9));
	INSERT INTO item SELECT n, CONCAT('it"em\\', n, ' é'), n / 4, '2020-01-02 03:04:05', '2020-01-02 03:04:05.120', JSON_OBJECT('a b', n, 'c', JSON_ARRAY(1, 'x y')),
	IF(n % 2, x'00ff', NULL), POINT(n, 2), n / 3, 's', n FROM ` + Numbers(50)

// Changes are every kind that the binlog shows, and Tampering one of each kind that it does not, for Items.
const (
	Changes   = "UPDATE item SET name = 'new' WHERE id < 5; DELETE FROM item WHERE id = 10; UPDATE item SET id = 111 WHERE id = 11; INSERT INTO item (id) VALUES (100)"
	Tampering = "UPDATE item SET price = 9, name = NULL WHERE id = 2; DELETE FROM item WHERE id = 20; INSERT INTO item (id, name) VALUES (200, 'hidden')"
)

// Tampered is what Tampering leaves to be found.
var Tampered = []string{"different item id=2 name price", "extra item id=20", "missing item id=200"}

// Unwrap gives the settings of ExtractNewRecordState.
func Unwrap(deletes string) stack.Config {
	return stack.Config{
		"transforms": "unwrap", "transforms.unwrap.type": "io.debezium.transforms.ExtractNewRecordState",
		"transforms.unwrap.delete.tombstone.handling.mode": deletes, "transforms.unwrap.add.fields": "op,table,source.ts_ms,ts_ms",
	}
}

// Alterations change Items' table in every way that keeps its rows, and write some of them in between.
var Alterations = []string{
	"ALTER TABLE item ADD note VARCHAR(10) NOT NULL DEFAULT 'none' FIRST; UPDATE item SET note = 'x' WHERE id = 31",
	"ALTER TABLE item DROP data; UPDATE item SET name = 'y' WHERE id = 32",
	"ALTER TABLE item CHANGE name title VARCHAR(80) AFTER flags; UPDATE item SET title = 'z' WHERE id = 33",
	"ALTER TABLE item MODIFY price DECIMAL(14,4) NOT NULL, MODIFY made DATETIME(6), MODIFY weight DOUBLE, MODIFY seen TIMESTAMP(6) NULL; UPDATE item SET price = 7 WHERE id = 34",
	"ALTER TABLE item CHANGE id ident BIGINT; UPDATE item SET price = 8 WHERE ident = 35; DELETE FROM item WHERE ident = 36",
	"ALTER TABLE item CHANGE title note VARCHAR(80), CHANGE note title VARCHAR(80); UPDATE item SET price = 9 WHERE ident = 37",
	"ALTER TABLE item DROP size, ADD size ENUM('s','m') DEFAULT 'm', MODIFY flags BIT(20); UPDATE item SET price = 10 WHERE ident = 38",
	"RENAME TABLE item TO article; UPDATE article SET price = 11 WHERE ident = 39; DELETE FROM article WHERE ident = 40",
}

// AfterAlterations tampers with rows that were last published before them all, and has what that leaves mended.
func (l *Lab) AfterAlterations(columns ...string) {
	l.t.Helper()
	l.Tamper("UPDATE article SET note = 'other', price = price + 0.0001 WHERE ident = 41; DELETE FROM article WHERE ident = 42")
	l.Mends("different article ident=41 "+strings.Join(columns, " "), "extra article ident=42")
}
