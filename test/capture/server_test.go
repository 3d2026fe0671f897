package capture_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

// setGlobal changes a variable of the server for the rest of the test.
func (c *capture) setGlobal(name, value string) {
	c.t.Helper()
	db := c.db
	old := stack.Must(db.Query("SHOW GLOBAL VARIABLES LIKE '" + name + "'"))(c.t)[0][1]
	c.exec(fmt.Sprintf("SET GLOBAL %s='%s'", name, value))
	c.t.Cleanup(func() { stack.Check(c.t, db.Exec(fmt.Sprintf("SET GLOBAL %s='%s';", name, old))) })
}

func TestServerWideSettings(t *testing.T) {
	onBoth(t, plainTable, func(c *capture) {
		c.setGlobal("sql_mode", "ANSI_QUOTES,NO_BACKSLASH_ESCAPES")
		c.setGlobal(c.either("binlog_rows_query_log_events", "binlog_annotate_row_events"), "ON")
		c.catchUp()
		c.exec("INSERT INTO t VALUES (1)")
		c.setGlobal("binlog_checksum", "NONE")
		c.follows("INSERT INTO t VALUES (2)", created(1), created(2))
		c.follows("INSERT INTO t VALUES (3); FLUSH BINARY LOGS; SET GLOBAL binlog_checksum=CRC32; INSERT INTO t VALUES (4)", created(3), created(4))
	})
}

func TestNoTransactionStaysOpen(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE t (mood ENUM('?'))", nil)
	c.setGlobal("autocommit", "OFF")
	c.afterCommit = func(offsets.Update) {
		if err := c.db.Exec("SET lock_wait_timeout=1;\nLOCK TABLES c.t WRITE;"); err != nil {
			t.Errorf("the connector holds a lock on the table: %v", err)
		}
	}
	c.catchUp()
}

func TestGrantsThroughARole(t *testing.T) {
	c := newCapture(t, withoutGTIDs, "CREATE ROLE reader; CREATE USER member@localhost IDENTIFIED BY 'secret'; GRANT reader TO member@localhost",
		stack.Config{"database.user": "member", "database.password": "secret"})
	defer c.exec("DROP USER member@localhost; DROP ROLE reader")
	c.exec("SET DEFAULT ROLE reader " + c.either("TO", "FOR") + " member@localhost")
	_ = c.stops(c.either("GRANT REPLICATION CLIENT", "GRANT BINLOG MONITOR"))
	c.exec("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader")
	_ = c.stops("GRANT SELECT")
	c.exec("GRANT SELECT ON c.* TO reader")
	c.catchUp()
	c.warned("no known table passes the filters")
	c.follows(plainTable+"; INSERT INTO t VALUES (1)", created(1))
}

func (c *capture) warned(text string) {
	c.t.Helper()
	if !strings.Contains(c.log.String(), text) {
		c.t.Fatalf("want %q in the log:\n%s", text, c.log.String())
	}
}

// aMySQL is the server for a test of what MariaDB lacks.
func aMySQL() stack.Version {
	if version := stack.DefaultVersion(); version != stack.MariaDB {
		return version
	}
	return stack.MySQL84
}

func TestAServerUnlikeTheDefault(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: aMySQL(), WithoutGTIDs: true, Options: []string{
		"--tls-version=", "--lower-case-table-names=1", "--binlog-ignore-db=unlogged", "--log-replica-updates=OFF", "--skip-replica-start",
	}}))(t)
	c := newCapture(t, db, "CREATE TABLE T (id INT PRIMARY KEY); CREATE DATABASE unlogged; CREATE TABLE unlogged.t (id INT); "+
		"CREATE USER plain IDENTIFIED BY 'secret'; GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO plain",
		stack.Config{"database.user": "plain", "database.password": "secret", "database.include.list": "c,unlogged"})
	_ = c.stops("database unlogged", "binlog-ignore-db")
	c.exec("DROP TABLE unlogged.t")
	c.catchUp()
	c.follows("INSERT INTO C.t VALUES (1); ALTER TABLE C.T ADD n INT; INSERT INTO T VALUES (2,2)", created(1), `c t {"id":2,"n":2}`)

	settings := c.settings
	c.configure(stack.Config{"database.requireSSL": "true"})
	_ = c.stops("offers no TLS")
	c.settings = settings

	// GTIDs are turned on while a transaction without one is still to be read.
	c.exec("INSERT INTO t VALUES (3,3); SET GLOBAL enforce_gtid_consistency=ON; SET GLOBAL gtid_mode=OFF_PERMISSIVE; " +
		"SET GLOBAL gtid_mode=ON_PERMISSIVE; SET GLOBAL gtid_mode=ON; INSERT INTO t VALUES (4,4)")
	_ = c.stops("SET GLOBAL gtid_mode=ON_PERMISSIVE")
	c.follows("SET GLOBAL gtid_mode=ON_PERMISSIVE", `c t {"id":3,"n":3}`, `c t {"id":4,"n":4}`)
	c.follows("SET GLOBAL gtid_mode=ON; INSERT INTO t VALUES (5,5)", `c t {"id":5,"n":5}`)
	if !c.last.Position.ByGTID {
		t.Error("the position has not gained its GTIDs")
	}

	// After a reset, the same GTIDs name other transactions.
	c.exec(c.reset() + "; INSERT INTO t VALUES (6,6); INSERT INTO t VALUES (7,7); INSERT INTO t VALUES (8,8)")
	_ = c.stops("reset")
	c.delivered()

	c.exec(fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT=%d", withGTIDs.Port))
	_ = c.stops("log_replica_updates=OFF")
}

func TestABinlogOfSomeDatabases(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{Options: []string{"--binlog-do-db=c"}}))(t)
	c := newCapture(t, db, "CREATE TABLE t (id INT PRIMARY KEY, a INT); CREATE DATABASE other; CREATE TABLE other.t (id INT)", stack.Config{"database.include.list": ""})
	c.catchUp()
	if cause := c.status.Diverged["other.*"]; !strings.Contains(cause, "binlog-do-db") {
		t.Errorf("the status has %v", c.status.Diverged)
	}

	// DDL that is logged is followed, however far the server has gone on.
	c.follows("INSERT INTO t VALUES (1,1); ALTER TABLE t RENAME COLUMN a TO b; FLUSH TABLES; INSERT INTO t VALUES (2,2); "+
		"CREATE TABLE u SELECT * FROM t WHERE id=1; ALTER TABLE t RENAME COLUMN b TO c",
		`c t {"id":1,"a":1}`, `c t {"id":2,"b":2}`, `c u {"id":1,"b":1}`)
	c.follows("CREATE TABLE kinds (j JSON, b BOOL, e ENUM('é ','b') CHARACTER SET latin1, n NCHAR(2), s SERIAL, z INT ZEROFILL, v VARCHAR(3) CHARACTER SET binary); "+
		"INSERT INTO kinds () VALUES ()", `c kinds {"j":null,"b":null,"e":null,"n":null,"s":1,"z":null,"v":null}`)

	// The table map shows nothing of these.
	for id, alter := range []string{"RENAME COLUMN c TO n", "MODIFY n INT UNSIGNED"} {
		c.configure(nil)
		c.exec(fmt.Sprintf("USE other; ALTER TABLE c.t %s; INSERT INTO c.t VALUES (%d,7)", alter, id+3))
		_ = c.stops("c.t", "binlog-do-db", "snapshot.mode=recovery")
		c.delivered()
		c.configure(stack.Config{"snapshot.mode": "recovery"})
		c.catchUp()
		c.delivered(fmt.Sprintf(`c t {"id":%d,"n":7}`, id+3))
	}
}
