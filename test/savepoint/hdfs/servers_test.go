//go:build peers

package hdfs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/savepoint/scene"
	"github.com/binwire/binwire/test/stack"
)

// On MariaDB, where tables are quick to make and GTIDs do not tell one server's history from another's.
func TestTenThousandTablesAndAStrangerOnMariaDB(t *testing.T) {
	const tables = 10_000
	start := func(options ...string) *stack.MySQL {
		return stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MariaDB, Options: append(options, "--sync-frm=0")}))(t)
	}
	t.Parallel()
	maria := start()
	var script strings.Builder
	script.WriteString("CREATE DATABASE wide; USE wide;")
	for i := range tables {
		fmt.Fprintf(&script, "CREATE TABLE t%d (id INT PRIMARY KEY, name%[1]d VARCHAR(40), price DECIMAL(9,2), made DATETIME(3), kind ENUM('a','b'), n BIGINT) ENGINE=MEMORY;", i)
	}
	stack.Check(t, maria.Exec(script.String()))

	// Whichever of the two workers owns the heir, one of the restores is forwarded.
	one := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{}))(t)
	other := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Group: one.Group}))(t)
	config := maria.Connector("wide", "wide").With(stack.Config{"include.schema.changes": "false"})
	stack.Check(t, one.Register("wide", config))
	place := hadoop.URL(home + "/wide")
	stack.Must(scene.Run(t, "savepoint", "save", "wide", place, "--stop", "--url", other.URL))(t)
	if saved := scene.Show(t, place); saved.Tables < tables {
		t.Fatalf("the savepoint has %d tables", saved.Tables)
	}
	stack.Check(t, maria.Exec("INSERT INTO wide.t9999 (id, name9999) VALUES (1, 'x'); ALTER TABLE wide.t9999 DROP COLUMN name9999"))
	scene.CreateStopped(t, one, "heir", config)
	for _, w := range []*stack.Worker{one, other} {
		stack.Must(scene.Run(t, "savepoint", "restore", "heir", place, "--url", w.URL))(t)
	}
	stack.Check(t, one.Resume("heir"))
	if records := stack.Must(broker.Await(1, "wide.wide.t9999"))(t); !strings.Contains(string(records[0].Value), `"name9999":"x"`) {
		t.Errorf("the row is %s", records[0].Value)
	}

	// Both strangers are further on in the same domain, and one has the same server id.
	stack.Check(t, one.StopConnector("heir"))
	for _, id := range []string{"1", "2"} {
		stranger := start("--server-id=" + id)
		stack.Check(t, stranger.Exec("CREATE DATABASE wide; SET gtid_seq_no = 50000; CREATE TABLE wide.t (id INT)"))
		stack.Check(t, one.Update("heir", stranger.Connector("wide", "wide")))
		scene.Refused(t, []string{"savepoint", "restore", "heir", place, "--url", one.URL}, "another server's history")
		stranger.Close()
	}
}
