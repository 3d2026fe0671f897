package capture_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func startMariaDB(t *testing.T, options ...string) *stack.MySQL {
	t.Helper()
	return stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MariaDB, Options: options}))(t)
}

// hasTheServersGTIDs compares the offset record with gtid_binlog_pos.
func (c *capture) hasTheServersGTIDs() {
	c.t.Helper()
	want := stack.Must(c.db.Query("SELECT @@gtid_binlog_pos"))(c.t)[0][0]
	if offset := string(c.last.ConnectOffset()); !strings.Contains(offset, `"gtids":"`+want+`"`) {
		c.t.Fatalf("the offset is %s, and the server is at %s", offset, want)
	}
}

func TestMariaDB(t *testing.T) {
	t.Parallel()
	db := startMariaDB(t, "--plugin-load-add=auth_ed25519")
	for name, test := range map[string]func(*capture){
		"source": mariaDBSource, "domains": mariaDBDomains, "two-phase ALTER": mariaDBTwoPhaseAlter, "least privileges": mariaDBLeastPrivileges,
	} {
		t.Run(name, func(t *testing.T) {
			c := newCapture(t, db, plainTable, nil)
			c.catchUp()
			test(c)
		})
	}
}

func mariaDBSource(c *capture) {
	const insert = "INSERT INTO t VALUES (1)"
	c = newCapture(c.t, c.db, plainTable, stack.Config{"connector.class": "io.debezium.connector.mysql.MySqlConnector", "include.query": "true"})
	c.catchUp()
	c.exec("FLUSH BINARY LOGS; " + insert)
	c.catchUp()
	source, gtids := c.take()[0].Source, stack.Must(c.db.Query("SELECT @@gtid_binlog_pos"))(c.t)[0][0]
	if !strings.HasPrefix(gtids+",", source.GTID+",") || source.Pos != c.starts("Write_rows_v1")[0] || source.Thread != nil || source.Query != insert {
		c.t.Errorf("at %s, the source is %+v", gtids, source)
	}
}

func mariaDBDomains(c *capture) {
	c.follows("INSERT INTO t VALUES (1); SET gtid_domain_id=10; SET gtid_seq_no=500; INSERT INTO t VALUES (2); SET gtid_domain_id=9; INSERT INTO t VALUES (3)",
		created(1), created(2), created(3))
	c.hasTheServersGTIDs()

	// Without gtid_strict_mode, another server's numbers can be lower.
	before := string(c.last.ConnectOffset())
	c.follows("SET gtid_domain_id=10, server_id=2, gtid_seq_no=7; INSERT INTO t VALUES (4); ALTER TABLE t RENAME COLUMN id TO n", created(4))
	c.follows("FLUSH BINARY LOGS; SET gtid_domain_id=10; INSERT INTO t VALUES (5)", `c t {"n":5}`)
	c.hasTheServersGTIDs()
	c.setOffset(before)
	c.catchUp()
	c.delivered(created(4), `c t {"n":5}`)

	c.follows("FLUSH BINARY LOGS")
	c.purge()
	c.follows("FLUSH BINARY LOGS DELETE_DOMAIN_ID=(9,10); INSERT INTO t VALUES (6)", `c t {"n":6}`)
	c.follows("INSERT INTO t VALUES (7)", `c t {"n":7}`)
}

func mariaDBTwoPhaseAlter(c *capture) {
	c.follows("SET binlog_alter_two_phase=ON; ALTER TABLE t ADD a INT; INSERT INTO t VALUES (1,1),(2,1)", `c t {"id":1,"a":1}`, `c t {"id":2,"a":1}`)
	if err := c.db.Exec("SET binlog_alter_two_phase=ON;\nALTER TABLE c.t CHANGE a b INT, ADD UNIQUE (b);"); err == nil {
		c.t.Fatal("a unique key took equal values")
	}
	c.follows("INSERT INTO t VALUES (3,3)", `c t {"id":3,"a":3}`)
	c.hasTheServersGTIDs()
	if log := c.log.String(); strings.Contains(log, "cannot follow DDL") {
		c.t.Error(log)
	}
}

func mariaDBLeastPrivileges(c *capture) {
	c.exec("CREATE USER least@localhost IDENTIFIED VIA ed25519 USING PASSWORD('secret'); " +
		"GRANT SELECT ON c.* TO least@localhost; GRANT BINLOG MONITOR ON *.* TO least@localhost")
	c.configure(stack.Config{"database.user": "least", "database.password": "secret"})
	_ = c.stops("GRANT REPLICATION SLAVE")
	c.follows("GRANT REPLICATION SLAVE ON *.* TO least@localhost; INSERT INTO t VALUES (1)", created(1))
}

func TestMariaDBFailover(t *testing.T) {
	t.Parallel()
	primary := startMariaDB(t)
	c := newCapture(t, primary, plainTable, stack.Config{"errors.max.retries": "0"})
	c.catchUp()
	replicate := func(replica, source *stack.MySQL) {
		stack.Check(t, replica.Exec(fmt.Sprintf("CHANGE MASTER TO MASTER_HOST='127.0.0.1', MASTER_PORT=%d, MASTER_USER='root', MASTER_USE_GTID=slave_pos;\nSTART SLAVE;", source.Port)))
		at := stack.Must(source.Query("SELECT @@gtid_binlog_pos"))(t)[0][0]
		if waited := stack.Must(replica.Query("SELECT MASTER_GTID_WAIT('" + at + "', 100)"))(t)[0][0]; waited != "0" {
			t.Fatalf("the replica has not reached %s", at)
		}
	}
	use := func(db *stack.MySQL) {
		c.db = db
		c.configure(stack.Config{"errors.max.retries": "0"})
	}
	const promote = "STOP SLAVE; RESET SLAVE ALL; "
	c.follows("INSERT INTO t VALUES (1)", created(1))
	c.exec("INSERT INTO t VALUES (2)")

	logging := startMariaDB(t, "--server-id=2", "--log-slave-updates=ON")
	stack.Check(t, logging.Exec("FLUSH BINARY LOGS;"))
	use(logging)
	_ = c.stops("lacks transactions")
	replicate(logging, primary)
	c.follows(promote+"INSERT INTO t VALUES (3)", created(2), created(3))
	c.hasTheServersGTIDs()

	// A replica that logs nothing of its source's will do once it is promoted, if the connector has read all that.
	silent := startMariaDB(t, "--server-id=3")
	replicate(silent, logging)
	use(silent)
	_ = c.stops("log_slave_updates=OFF")
	c.follows(promote+"INSERT INTO t VALUES (4)", created(4))
	c.follows("INSERT INTO t VALUES (5)", created(5))

	// The old primary went on by itself, with numbers as high as those that were read.
	c.db = primary
	c.exec("INSERT INTO t VALUES (13); INSERT INTO t VALUES (14); INSERT INTO t VALUES (15); INSERT INTO t VALUES (16)")
	use(primary)
	_ = c.stops("diverged")
	c.delivered()
}
