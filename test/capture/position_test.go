package capture_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

func TestAMovedOffsetUsesTheDefinitionsOfItsTime(t *testing.T) {
	onBoth(t, "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)", func(c *capture) {
		const first, second = `c t {"id":1,"a":1,"b":2}`, `c t {"id":2,"b":2,"a":1}`
		c.catchUp()
		before := c.here()
		c.follows("INSERT INTO t VALUES (1,1,2); ALTER TABLE t MODIFY b INT AFTER id; INSERT INTO t (id,a,b) VALUES (2,1,2)", first, second)
		c.setOffset(before)
		c.catchUp()
		c.delivered(first, second)

		c.exec("ALTER TABLE t RENAME COLUMN a TO x; INSERT INTO t VALUES (3,2,1)")
		c.setOffset(c.here())
		c.follows("INSERT INTO t VALUES (4,2,1); ALTER TABLE t DROP x; INSERT INTO t VALUES (5,2)", `c t {"id":4,"b":2,"x":1}`, `c t {"id":5,"b":2}`)
		if c.db == withGTIDs && !c.last.Position.ByGTID {
			c.t.Error("an adopted file position has not gained its GTIDs")
		}
	})
}

func TestAnOffsetWithoutStoredDefinitions(t *testing.T) {
	onBoth(t, plainTable+"; CREATE TABLE late (id INT); CREATE TABLE early (id INT)", func(c *capture) {
		stack.Check(c.t, c.db.Purge())
		c.setOffset(c.here())
		c.exec("INSERT INTO t VALUES (1); ALTER TABLE early ADD n INT; INSERT INTO early VALUES (1,2);" +
			"CREATE TABLE brief (id INT); INSERT INTO brief VALUES (1); DROP TABLE brief;" +
			"INSERT INTO late VALUES (1); ALTER TABLE late RENAME COLUMN id TO n; INSERT INTO late VALUES (2)")
		err := c.stops("c.late", "first position that works")
		c.delivered(created(1), `c early {"id":1,"n":2}`, `c brief {"id":1}`)
		c.setOffset(err.Error()[:strings.IndexByte(err.Error(), '}')+1])
		c.catchUp()
		c.delivered(`c late {"n":2}`)
	})
}

func TestDebeziumsOffsetInsideATransaction(t *testing.T) {
	onBoth(t, plainTable, func(c *capture) {
		c.exec("FLUSH BINARY LOGS; BEGIN; INSERT INTO t VALUES (1),(2); INSERT INTO t VALUES (3),(4),(5); COMMIT; INSERT INTO t VALUES (6)")
		// BEGIN, a table map, rows and a table map are done, and so is one row of the next event.
		c.setOffset(fmt.Sprintf(`{"file":%q,"pos":%d,"event":4,"row":1}`, c.binlogStatus()[0], c.starts(c.either("Query", "Gtid"))[0]))
		c.catchUp()
		c.delivered(created(4), created(5), created(6))
	})
}

func TestRecovery(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"snapshot.mode": "recovery"})
	_ = c.stops("snapshot.mode=no_data")
	offset := c.here()
	c.exec("INSERT INTO t VALUES (1)")
	for _, mode := range []string{"no_data", "recovery"} {
		c.configure(stack.Config{"snapshot.mode": mode})
		c.setOffset(offset)
		if c.move.StateMissing = true; mode == "no_data" {
			_ = c.stops("state topic", "snapshot.mode=recovery")
		}
	}
	c.catchUp()
	c.delivered(created(1))

	c.exec("SET sql_log_bin=0; ALTER TABLE t ADD n INT; SET sql_log_bin=1; INSERT INTO t VALUES (2,2)")
	c.configure(nil)
	_ = c.stops("c.t", "snapshot.mode=recovery")
	c.configure(stack.Config{"snapshot.mode": "recovery"})
	c.catchUp()
	c.delivered(`c t {"id":2,"n":2}`)
}

func (c *capture) purge() {
	c.t.Helper()
	file := c.binlogStatus()[0]
	stack.Check(c.t, stack.Within(10*time.Second, func() error { // a file is kept while a reader's thread lingers in it
		c.exec("PURGE BINARY LOGS TO '" + file + "'")
		if oldest := stack.Must(c.db.Query("SHOW BINARY LOGS"))(c.t)[0][0]; oldest != file {
			return os.ErrExist
		}
		return nil
	}))
}

func TestThePositionKeepsUpWhenNothingIsCaptured(t *testing.T) {
	onBoth(t, plainTable, func(c *capture) {
		c.catchUp()
		c.follows("ALTER TABLE t ADD n INT; CREATE TABLE gone (id INT); DROP TABLE gone; CREATE DATABASE other; DROP DATABASE other; FLUSH BINARY LOGS; FLUSH BINARY LOGS")
		c.purge()
		c.follows("INSERT INTO t VALUES (1,1)", `c t {"id":1,"n":1}`)
		c.follows("INSERT INTO t VALUES (2,2)", `c t {"id":2,"n":2}`)
		var kept []string
		for _, version := range c.state.Versions {
			kept = append(kept, version.ID.String())
		}
		if got := strings.Join(kept, " "); got != "c. c.t" {
			c.t.Errorf("once their binlog is purged, the versions left are those of %s", got)
		}
	})
}

func TestADamagedBinlogStops(t *testing.T) {
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true}))(t)
	c := newCapture(t, db, "CREATE TABLE t (word TEXT)", nil)
	c.catchUp()
	c.exec("INSERT INTO t VALUES ('sound'); INSERT INTO t VALUES ('fragile')")
	path := filepath.Join(db.DataDir(), c.last.Position.File)
	logged := stack.Must(os.ReadFile(path))(t)
	stack.Check(t, os.WriteFile(path, bytes.Replace(logged, []byte("fragile"), []byte("frazile"), 1), 0o600))
	_ = c.stops("checksum", c.last.Position.File)
	c.delivered(`c t {"word":"sound"}`)

	c.setOffset(c.here())
	c.follows("INSERT INTO t VALUES ('beyond')", `c t {"word":"beyond"}`)

	// A file of the same name, made after a reset, is not the one in which the connector stopped.
	c.exec(c.reset())
	c.move = &offsets.Move{}
	c.catchUp()
	c.exec("DO SLEEP(1.1); " + c.reset() + "; INSERT INTO t VALUES ('after')")
	_ = c.stops("reset")

	c.db = withoutGTIDs
	c.configure(stack.Config{"gtid.ignore.on.recovery": c.either("false", "true")})
	_ = c.stops("without GTIDs a position holds on one server only")
	c.delivered()
}

func TestFailoverWithGTIDs(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, nil)
	c.catchUp()
	c.follows("INSERT INTO t VALUES (1)", created(1))
	executed := c.last.Position.GTIDs

	// The new server starts as one restored from a backup does: with the tables, and none of the binlog.
	c.db = stack.Use(stack.StartMySQL(stack.MySQLConfig{Options: []string{"--server-id=3"}}))(t)
	stack.Check(t, c.db.Exec("SET sql_log_bin=0;\nCREATE DATABASE c;\nUSE c;\n"+plainTable+";\n"))
	c.configure(stack.Config{"errors.max.retries": "1"})
	_ = c.stops("lacks transactions", "catch up")
	c.exec(c.either("SET GLOBAL gtid_purged='+", "SET GLOBAL gtid_binlog_state='") + executed + "'")
	c.follows("INSERT INTO t VALUES (2)", created(2))
	c.follows("INSERT INTO t VALUES (3)", created(3))
}

func TestAServerThatLacksAPartlyDeliveredTransaction(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"errors.max.retries": "0"})
	c.catchUp()
	lost := c.last
	lost.Partial = &offsets.Partial{Transaction: c.either(lost.Position.Server+":999999", "0-1-999999")}
	delivery, _, err := c.Sink.Open(t.Context())
	stack.Check(t, err)
	stack.Must(delivery.Commit(t.Context(), offsets.Update{Checkpoint: lost}))(t)
	_ = c.stops("lacks transactions", lost.Partial.Transaction)
}

func TestAnOffsetInsideAnEventOrATransaction(t *testing.T) {
	onBoth(t, plainTable, func(c *capture) {
		c.follows("FLUSH BINARY LOGS")
		start := c.here()
		c.follows("INSERT INTO t VALUES (1)", created(1))
		tableMap := c.starts("Table_map")[0]
		for pos, cause := range map[uint64]string{tableMap: "inside a transaction", tableMap + 1: "no event", tableMap - 9: "no event"} {
			c.setOffset(fmt.Sprintf(`{"file":%q,"pos":%d}`, c.binlogStatus()[0], pos))
			if c.db == withoutGTIDs && !c.db.IsMariaDB() {
				_ = c.stops(cause)
				c.setOffset(start)
			}
			c.catchUp() // GTIDs say where the transaction starts
			c.delivered(created(1))
		}
	})
}

func TestAResetBinlogIsNoticedInWhicheverFileItGoesOn(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	c := newCapture(t, db, plainTable, nil)
	// The GTIDs that were read are used again, and fill whole files before the one in which the stream would begin.
	for _, reset := range []string{c.reset(), c.reset() + " TO 7"} {
		c.exec("DELETE FROM t; " + c.reset() + "; INSERT INTO t VALUES (1)")
		c.move = &offsets.Move{}
		c.catchUp()
		c.exec("DO SLEEP(1.1); " + reset + "; INSERT INTO t VALUES (2); FLUSH BINARY LOGS; INSERT INTO t VALUES (3)")
		_ = c.stops("reset")
		c.delivered()
	}
}

func TestAPurgedPosition(t *testing.T) {
	onBoth(t, plainTable, func(c *capture) {
		c.catchUp()
		c.exec("INSERT INTO t VALUES (1); FLUSH BINARY LOGS; INSERT INTO t VALUES (2)")
		c.purge()
		_ = c.stops("has been purged")
		c.configure(stack.Config{"internal.log.position.check.enable": "false"})
		_ = c.stops("cannot read the binlog from", "1236")
		c.delivered()
	})
}

func TestIgnoringAnOffsetsGTIDs(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"gtid.ignore.on.recovery": "true"})
	c.catchUp()
	first := c.last.Position
	c.follows("INSERT INTO t VALUES (1)", created(1))
	wrong := c.last
	wrong.Position.GTIDs = first.GTIDs
	c.setOffset(string(wrong.ConnectOffset()))
	c.follows("INSERT INTO t VALUES (2)", created(2))
	if at := c.last.Position; !at.ByGTID || !at.Reached(first) || first.Reached(at) {
		t.Errorf("the position %s has not regained its GTIDs", at)
	}
}

func TestGTIDSourceFilters(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	c := newCapture(t, db, plainTable, nil)
	const uuid = "3e11fa47-71ca-11e1-9e33-c80aa9429562"
	source, number := c.either(uuid, "7-9"), 0
	foreign := func(statement string) string {
		number++
		return c.either(fmt.Sprintf("SET gtid_next='%s:%d'; %s; SET gtid_next=AUTOMATIC; ", uuid, number, statement),
			"SET gtid_domain_id=7, server_id=9; "+statement+"; SET gtid_domain_id=0, server_id=1; ")
	}
	c.configure(stack.Config{"gtid.source.excludes": source})
	c.catchUp()
	c.follows(foreign("INSERT INTO t VALUES (1)")+foreign("ALTER TABLE t ADD n INT")+"INSERT INTO t VALUES (2,2)", `c t {"id":2,"n":2}`)
	c.configure(stack.Config{"gtid.source.includes": c.either(c.last.Position.Server, "0-.*"), "gtid.source.filter.dml.events": "false"})
	c.follows(foreign("INSERT INTO t VALUES (3,3)")+"DO 1", `c t {"id":3,"n":3}`)

	// What is purged of a source that does not count is no gap.
	c.exec(foreign("INSERT INTO t VALUES (4,4)") + "FLUSH BINARY LOGS; INSERT INTO t VALUES (5,5)")
	c.purge()
	c.configure(nil)
	_ = c.stops("has been purged")
	c.configure(stack.Config{"gtid.source.excludes": source})
	c.catchUp()
	c.delivered(`c t {"id":5,"n":5}`)
}
