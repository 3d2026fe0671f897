// Package start_test tests how a connector begins: snapshot modes, added tables and starting points.
package start_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
)

var (
	// MariaDB has GTIDs in both.
	withGTIDs, withoutGTIDs *stack.MySQL
	broker                  *stack.Kafka
)

func TestMain(m *testing.M) {
	stack.Main(m, func() error {
		var servers errgroup.Group
		servers.Go(func() (err error) {
			withGTIDs, broker, err = stack.StartBoth(stack.MySQLConfig{}, stack.KafkaConfig{})
			return err
		})
		servers.Go(func() (err error) {
			withoutGTIDs, err = stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true, Options: []string{"--server-id=2"}})
			return err
		})
		servers.Go(func() error {
			_, err := stack.Binary()
			return err
		})
		return servers.Wait()
	})
}

// server is a test's use of a server, on which database s is made anew.
type server struct {
	*stack.MySQL
	t *testing.T
}

// onBoth runs a test with GTIDs and without, side by side. Tests purge the binlog, so those on one server take turns.
func onBoth(t *testing.T, setUp string, test func(server)) {
	t.Helper()
	for name, db := range map[string]*stack.MySQL{"GTIDs": withGTIDs, "files": withoutGTIDs} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(use(t, db, setUp))
		})
	}
}

func use(t *testing.T, db *stack.MySQL, setUp string) server {
	t.Helper()
	stack.Check(t, db.Exec("DROP DATABASE IF EXISTS s; CREATE DATABASE s; USE s;"+setUp))
	return server{db, t}
}

func (s server) exec(script string) {
	s.t.Helper()
	stack.Check(s.t, s.Exec("USE s;"+script))
}

func (s server) query(query string) [][]string {
	s.t.Helper()
	return stack.Must(s.Query(query))(s.t)
}

func (s server) purge() {
	s.t.Helper()
	stack.Check(s.t, s.Purge())
}

// reset empties the binlog and forgets its GTIDs.
func (s server) reset() {
	s.t.Helper()
	s.exec(s.since84("RESET BINARY LOGS AND GTIDS", "RESET MASTER"))
}

func (s server) since84(statement, before string) string {
	if s.Version.AtLeast(stack.MySQL84) {
		return statement
	}
	return before
}

func (s server) hasGTIDs() bool { return s.MySQL != withoutGTIDs || s.IsMariaDB() }

// place is a position, as the server reports it.
type place struct{ file, pos, gtids string }

func (s server) here() place {
	s.t.Helper()
	status := s.query(s.since84("SHOW BINARY LOG STATUS", "SHOW MASTER STATUS"))[0]
	if s.IsMariaDB() {
		return place{status[0], status[1], s.query("SELECT @@gtid_binlog_pos")[0][0]}
	}
	return place{status[0], status[1], status[4]}
}

func (p place) byFile() stack.Config {
	return stack.Config{"scan.startup.mode": "specific-offset", "scan.startup.specific-offset.file": p.file, "scan.startup.specific-offset.pos": p.pos}
}

func (p place) byGTIDs() stack.Config {
	return stack.Config{"scan.startup.mode": "specific-offset", "scan.startup.specific-offset.gtid-set": p.gtids}
}

// connector has the default snapshot mode, unless more gives another.
func (s server) connector(prefix string, more stack.Config) stack.Config {
	properties := s.Connector(prefix, "s").With(stack.Config{"include.schema.changes": "false", "tombstones.on.delete": "false", "database.ssl.mode": "disabled"})
	delete(properties, "snapshot.mode")
	return properties.With(more)
}

// summary gives an event as its operation, table and row.
func summary(t *testing.T, value []byte) string {
	t.Helper()
	var event struct {
		Op            string
		Before, After json.RawMessage
		Source        struct{ Table string }
	}
	stack.Check(t, json.Unmarshal(value, &event))
	if event.Op == "d" {
		event.After = event.Before
	}
	return fmt.Sprintf("%s %s %s", event.Op, event.Source.Table, event.After)
}

func summaries(t *testing.T, lines []byte) (events []string) {
	t.Helper()
	for line := range bytes.Lines(lines) {
		events = append(events, summary(t, line))
	}
	return events
}

// ids gives the summaries of one operation on the rows of a table that has only an id.
func ids(opAndTable string, ids ...int) (events []string) {
	for _, id := range ids {
		events = append(events, fmt.Sprintf(`%s {"id":%d}`, opAndTable, id))
	}
	return events
}

func equal(t *testing.T, got []string, want ...[]string) {
	t.Helper()
	if all := slices.Concat(want...); !slices.Equal(got, all) {
		t.Fatalf("got\n%s\nwant\n%s", cmp.Or(strings.Join(got, "\n"), "nothing"), cmp.Or(strings.Join(all, "\n"), "nothing"))
	}
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from: %s", part, text)
		}
	}
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), stack.Patience)
	t.Cleanup(cancel)
	return ctx
}

// table makes one that has only an id.
func table(name string, ids ...int) string {
	return "CREATE TABLE " + name + " (id INT PRIMARY KEY);" + insert(name, ids...)
}

func insert(name string, ids ...int) (script string) {
	for _, id := range ids {
		script += fmt.Sprintf("INSERT INTO %s VALUES (%d);", name, id)
	}
	return script
}
