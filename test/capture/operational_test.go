package capture_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

func TestPurgedTransactionsThatWereNeverSeen(t *testing.T) {
	t.Parallel()
	const foreign = "3e11fa47-71ca-11e1-9e33-c80aa9429562"
	config := stack.MySQLConfig{Version: stack.MySQL84}
	c := newCapture(t, stack.Use(stack.StartMySQL(config))(t), plainTable+"; SET GLOBAL gtid_purged='+"+foreign+":1-5'", nil)
	c.catchUp()
	c.follows("INSERT INTO t VALUES (1)", created(1))

	config.Options = []string{"--server-id=3"}
	c.db = stack.Use(stack.StartMySQL(config))(t)
	stack.Check(t, c.db.Exec("SET sql_log_bin=0;\nCREATE DATABASE c;\nUSE c;\n"+plainTable+";\n"))
	const unseen = "4e11fa47-71ca-11e1-9e33-c80aa9429562"
	c.exec(fmt.Sprintf("SET GLOBAL gtid_purged='%s,%s:1-9'; INSERT INTO t VALUES (2)", c.last.Position.GTIDs, unseen))
	c.configure(nil)
	_ = c.stops("has been purged", `"`+unseen+`:1-9" is missing`)
	c.delivered()

	c.configure(stack.Config{"gtid.source.excludes": unseen})
	c.catchUp()
	c.delivered(created(2))
}

// streamOn runs the connector until it fails, or until stop is called.
func (c *capture) streamOn() (ended <-chan error, stop func()) {
	ctx, stop := context.WithCancel(c.t.Context())
	outcome := make(chan error, 1)
	go func() { outcome <- connector.New(c.settings, c, connector.Options{Log: c.logger()}).Run(ctx) }()
	return outcome, stop
}

func (c *capture) awaitOutput(text string) {
	c.t.Helper()
	stack.Check(c.t, stack.Eventually(func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if !strings.Contains(c.output.String(), text) {
			return fmt.Errorf("%s has not been delivered", text)
		}
		return nil
	}))
}

// displace asks for the binlog under the connector's server id and hangs up, as a superseded worker does when it wakes.
func (c *capture) displace() {
	c.t.Helper()
	session := stack.Must(c.db.Session())(c.t)
	defer func() { _ = session.Close() }()
	stack.Check(c.t, session.Exec("SET @master_binlog_checksum='NONE', @source_binlog_checksum='NONE'"))
	const header, nonBlocking = "\x00\x00\x00\x00", "\x01\x00"
	request := header + string(rune(mysql.COM_BINLOG_DUMP)) + "\x04\x00\x00\x00" + nonBlocking + string(mysql.Uint32ToBytes(c.settings.Database.ServerID))
	session.ResetSequence()
	stack.Check(c.t, session.WritePacket([]byte(request+c.binlogStatus()[0])))
	stack.Must(session.ReadPacket())(c.t)
}

// The server has one error code for a displaced reader and for a purged position, after which this mode reads the tables again.
func TestADisplacedReaderGoesOnUnlessItHasARival(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"snapshot.mode": "when_needed"})
	c.catchUp()
	ended, stop := c.streamOn()
	defer stop()
	for id := 1; id <= 3; id++ {
		c.exec(fmt.Sprintf("INSERT INTO t VALUES (%d)", id))
		c.awaitOutput(fmt.Sprintf(`{"id":%d}`, id))
		c.displace()
	}
	select {
	case err := <-ended:
		if want := fmt.Sprintf("server id %d is in use", c.settings.Database.ServerID); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the connector ends with %v", err)
		}
	case <-time.After(stack.Patience):
		t.Fatal("the connector keeps taking its server id back")
	}
	c.delivered(created(1), created(2), created(3))
}

func TestTheServerGivesUpOnAStalledReader(t *testing.T) {
	const rows = 1500 // of 32 KiB each, which is more than the connector and the sockets hold
	c := newCapture(t, withGTIDs, "CREATE TABLE t (id INT PRIMARY KEY, pad TEXT)", stack.Config{"binlog.net.write.timeout": "1", "column.include.list": `c\.t\.id`})
	c.catchUp()
	c.exec(fmt.Sprintf("INSERT INTO t WITH RECURSIVE n (id) AS (SELECT 0 UNION ALL SELECT id+1 FROM n WHERE id < 49) "+
		"SELECT 1+a.id*50+b.id AS id, REPEAT('x',1<<15) FROM n a, n b WHERE a.id < %d ORDER BY id", rows/50))
	stalled := false
	c.afterCommit = func(update offsets.Update) {
		if update.Checkpoint.Partial == nil || stalled {
			return
		}
		stalled = true
		if err := stack.Eventually(func() error {
			readers, err := c.db.Query("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'")
			if len(readers) > 0 {
				return errors.New("the server still waits for its reader")
			}
			return err
		}); err != nil {
			t.Error(err)
		}
	}
	c.catchUp()
	c.deliveredInOrder(rows)
	c.warned("lost the connection")
}

func TestEveryCheckpointAcrossARotationIsAPlaceInItsFile(t *testing.T) {
	onBoth(t, "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE filler (pad LONGTEXT)", func(c *capture) {
		c.exec("FLUSH BINARY LOGS")
		c.configure(stack.Config{"table.include.list": `c\.t`})
		c.catchUp()
		var places []offsets.Position
		c.afterCommit = func(update offsets.Update) { places = append(places, update.Checkpoint.Position) }
		c.follows("INSERT INTO filler VALUES (REPEAT('x',1<<20)); INSERT INTO t VALUES (1); FLUSH BINARY LOGS", created(1))
		c.follows("INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)", created(2), created(3))
		c.follows("INSERT INTO filler VALUES (REPEAT('x',1<<20)); FLUSH BINARY LOGS; INSERT INTO t VALUES (4)", created(4))
		c.follows("INSERT INTO t VALUES (5)", created(5))
		for _, place := range places {
			const start, end = 1, 4
			found := false
			for _, e := range stack.Must(c.db.Query("SHOW BINLOG EVENTS IN '" + place.File + "'"))(c.t) {
				found = cmp.Or(found, e[start] == fmt.Sprint(place.Pos), e[end] == fmt.Sprint(place.Pos))
			}
			if !found {
				c.t.Errorf("no event of %s starts or ends at %d", place.File, place.Pos)
			}
		}
	})
}

func TestASnapshotUnderANSIQuotes(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE t (`the key` VARCHAR(9) PRIMARY KEY, `order` ENUM('a\"b') DEFAULT 'a\"b'); INSERT INTO t (`the key`) VALUES ('one')",
		stack.Config{"snapshot.mode": "initial"})
	c.setGlobal("sql_mode", "ANSI_QUOTES")
	c.catchUp()
	c.delivered(`r t {"the key":"one","order":"a\"b"}`)
	c.follows(`ALTER TABLE "t" DROP "order"; INSERT INTO "t" VALUES ('two')`, `c t {"the key":"two"}`)
}
