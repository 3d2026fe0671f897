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
		c.setGlobal("binlog_rows_query_log_events", "ON")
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
	c := newCapture(t, withoutGTIDs, "CREATE ROLE reader; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader; "+
		"CREATE USER member IDENTIFIED BY 'secret' DEFAULT ROLE reader", stack.Config{"database.user": "member", "database.password": "secret"})
	defer c.exec("DROP USER member, reader")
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

func TestAServerUnlikeTheDefault(t *testing.T) {
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true, Options: []string{
		"--tls-version=", "--lower-case-table-names=1", "--binlog-ignore-db=unlogged", "--log-replica-updates=OFF", "--skip-replica-start",
	}}))(t)
	c := newCapture(t, db, "CREATE TABLE T (id INT PRIMARY KEY); CREATE DATABASE unlogged; CREATE TABLE unlogged.t (id INT); "+
		"CREATE USER plain IDENTIFIED BY 'secret'; GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO plain",
		stack.Config{"database.user": "plain", "database.password": "secret", "database.include.list": "c,unlogged"})
	c.catchUp()
	c.warned("databases=[unlogged]")
	c.follows("INSERT INTO C.t VALUES (1); ALTER TABLE C.T ADD n INT; INSERT INTO T VALUES (2,2)", created(1), `c t {"id":2,"n":2}`)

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
	c.exec("RESET BINARY LOGS AND GTIDS; INSERT INTO t VALUES (6,6); INSERT INTO t VALUES (7,7); INSERT INTO t VALUES (8,8)")
	_ = c.stops("reset")
	c.delivered()

	c.exec(fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT=%d", withGTIDs.Port))
	_ = c.stops("log_replica_updates=OFF")
}
