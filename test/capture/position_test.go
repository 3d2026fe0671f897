package capture_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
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
		file := stack.Must(c.db.Query("SHOW BINARY LOG STATUS"))(c.t)[0][0]
		begin := stack.Must(c.db.Query("SHOW BINLOG EVENTS IN '" + file + "' LIMIT 3,1"))(c.t)[0]
		// BEGIN, a table map, rows and a table map are done, and so is one row of the next event.
		c.setOffset(`{"file":"` + file + `","pos":` + begin[1] + `,"event":4,"row":1}`)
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
	file := stack.Must(c.db.Query("SHOW BINARY LOG STATUS"))(c.t)[0][0]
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
	stack.Check(t, db.Exec("RESET BINARY LOGS AND GTIDS;"))
	c.move = &offsets.Move{}
	c.catchUp()
	c.exec("DO SLEEP(1.1); RESET BINARY LOGS AND GTIDS; INSERT INTO t VALUES ('after')")
	_ = c.stops("reset")

	c.db = withoutGTIDs
	c.configure(nil)
	_ = c.stops("without GTIDs a position holds on one server only")
	c.delivered()
}

func TestFailoverWithGTIDs(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, nil)
	c.catchUp()
	c.follows("INSERT INTO t VALUES (1)", created(1))
	executed := c.last.Position.GTIDs

	// The new server starts as one restored from a backup does: with the tables, and none of the binlog.
	c.db = stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	stack.Check(t, c.db.Exec("SET sql_log_bin=0;\nCREATE DATABASE c;\nUSE c;\n"+plainTable+";\n"))
	c.configure(stack.Config{"errors.max.retries": "1"})
	_ = c.stops("lacks transactions", "catch up")
	c.exec("SET GLOBAL gtid_purged='+" + executed + "'")
	c.follows("INSERT INTO t VALUES (2)", created(2))
	c.follows("INSERT INTO t VALUES (3)", created(3))
}

func TestAServerThatLacksAPartlyDeliveredTransaction(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"errors.max.retries": "0"})
	c.catchUp()
	lost := c.last
	lost.Partial = &offsets.Partial{Transaction: lost.Position.Server + ":999999"}
	delivery, _, err := c.Sink.Open(t.Context())
	stack.Check(t, err)
	stack.Must(delivery.Commit(t.Context(), offsets.Update{Checkpoint: lost}))(t)
	_ = c.stops("lacks transactions", lost.Partial.Transaction)
}

func TestAnOffsetInsideAnEventOrATransaction(t *testing.T) {
	onBoth(t, plainTable, func(c *capture) {
		c.catchUp()
		start := c.here()
		c.follows("INSERT INTO t VALUES (1)", created(1))
		at := stack.Must(offsets.ParseConnectOffset([]byte(start)))(c.t).Position
		events := stack.Must(c.db.Query(fmt.Sprintf("SHOW BINLOG EVENTS IN '%s' FROM %d", at.File, at.Pos)))(c.t)
		tableMap := stack.Must(strconv.Atoi(events[2][1]))(c.t)
		for pos, cause := range map[int]string{tableMap: "inside a transaction", tableMap + 1: "no event", tableMap - 9: "no event"} {
			c.setOffset(fmt.Sprintf(`{"file":%q,"pos":%d}`, at.File, pos))
			if c.db == withoutGTIDs {
				_ = c.stops(cause)
				c.setOffset(start)
			}
			c.catchUp() // GTIDs say where the transaction starts
			c.delivered(created(1))
		}
	})
}
