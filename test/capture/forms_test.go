package capture_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

const paddedTable = "CREATE TABLE t (id INT PRIMARY KEY, pad LONGTEXT)"

var withoutPad = stack.Config{"column.exclude.list": `c\.t\.pad`}

func onBothWithoutPad(t *testing.T, test func(*capture)) {
	t.Helper()
	onBoth(t, "DO 1", func(c *capture) { test(newCapture(c.t, c.db, paddedTable, withoutPad)) })
}

// compress turns on the server's kind of compression for the rest of the test, and gives the type of the events that then hold inserts.
func (c *capture) compress() string {
	c.t.Helper()
	c.setGlobal(c.either("binlog_transaction_compression", "log_bin_compress"), "ON")
	return c.either("Transaction_payload", "Write_rows_compressed_v1")
}

// padded is an INSERT of rows that are worth compressing.
func padded(size int, ids ...int) string {
	rows := make([]string, len(ids))
	for i, id := range ids {
		rows[i] = fmt.Sprintf("(%d,REPEAT('x',%d))", id, size)
	}
	return "INSERT INTO t VALUES " + strings.Join(rows, ",") + "; "
}

func TestCompressedRowsHaveThePlaceOfTheirEvent(t *testing.T) {
	onBothWithoutPad(t, func(c *capture) {
		compressed := c.compress()
		c.follows("FLUSH BINARY LOGS")
		c.exec(padded(900, 1) + padded(900, 2) + "BEGIN; UPDATE t SET pad=CONCAT(pad,'y') WHERE id=1; DELETE FROM t WHERE id=2; COMMIT")
		c.catchUp()
		events, starts := c.take(), c.starts(compressed)
		if len(events) != 4 || events[0].Source.Pos != starts[0] || events[1].Source.Pos != starts[1] || events[2].Op+events[3].Op != "ud" {
			c.t.Fatalf("the events at %v gave %+v", starts, events)
		}
		c.follows("ALTER TABLE t ADD n INT COMMENT '"+strings.Repeat("long ", 99)+"'; INSERT INTO t VALUES (3,REPEAT('x',900),3)", `c t {"id":3,"n":3}`)
	})
}

func TestResumingInsideACompressedTransaction(t *testing.T) {
	onBothWithoutPad(t, func(c *capture) {
		const rows = 40
		compressed := c.compress()
		c.follows("FLUSH BINARY LOGS")
		c.exec("BEGIN; " + padded(900, 1, 2) + padded(900, 3, 4) + "COMMIT")
		c.setOffset(fmt.Sprintf(`{"file":%q,"pos":%d,"event":4,"row":1}`, c.binlogStatus()[0], c.starts(c.either(compressed, "Gtid"))[0]))
		c.catchUp()
		c.delivered(created(4))

		script := "TRUNCATE t; BEGIN; "
		for id := 1; id <= rows; id++ {
			script += padded([]int{100_000, 600_000}[id%2], id)
		}
		c.exec(script + "COMMIT")
		c.afterCommit = func(update offsets.Update) {
			if update.Checkpoint.Partial != nil {
				c.broken = os.ErrClosed
			}
		}
		if err := c.run(c.t.Context()); err == nil || c.last.Partial == nil {
			c.t.Fatalf("no checkpoint fell inside the transaction: %v", err)
		}
		c.afterCommit, c.broken = func(offsets.Update) {}, nil
		c.catchUp()
		c.deliveredInOrder(rows)
	})
}

func TestCompressedXAAcrossARestartOfBothSides(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	c := newCapture(t, db, paddedTable, withoutPad)
	c.compress()
	prepare := func(xid, inserts string) {
		c.exec("XA START " + xid + "; " + inserts + "XA END " + xid + "; XA PREPARE " + xid)
	}
	prepare("'unseen'", padded(900, 1))
	c.catchUp()
	prepare("'Jo','zZ',77", padded(900, 2))
	prepare("'undone'", padded(900, 3))
	prepare("'lasts'", padded(900, 6))
	c.follows("XA START 'big'; "+padded(5<<20, 4)+padded(5<<20, 5)+"XA END 'big'; XA COMMIT 'big' ONE PHASE", created(4), created(5))
	c.follows("XA COMMIT 'Jo','zZ',77", created(2))

	c.exec("FLUSH BINARY LOGS")
	stack.Check(t, db.Stop())
	stack.Check(t, db.Start())
	c.follows("XA ROLLBACK 'undone'; XA COMMIT 'lasts'; XA COMMIT 'unseen'", created(6), created(1))
	if len(c.last.Prepared) > 0 {
		t.Errorf("still prepared: %v", c.last.Prepared)
	}
}

func TestRowsOfANonTransactionalTableOutliveARollback(t *testing.T) {
	onBoth(t, plainTable+"; CREATE TABLE m (id INT PRIMARY KEY) ENGINE=MyISAM", func(c *capture) {
		c.catchUp()
		c.follows("BEGIN; INSERT INTO m VALUES (1); INSERT INTO t VALUES (1); ROLLBACK", `c m {"id":1}`)
		if err := c.db.Exec("INSERT INTO c.m VALUES (2),(1),(3);"); err == nil {
			c.t.Fatal("a key was repeated")
		}
		c.follows("INSERT INTO t VALUES (4)", `c m {"id":2}`, created(4))
	})
}

func TestARowOfSeveralPackets(t *testing.T) {
	const size = 17 << 20
	c := newCapture(t, withGTIDs, paddedTable, nil)
	stack.Check(t, c.db.Exec("SET GLOBAL max_allowed_packet=67108864;"))
	c.catchUp()
	c.exec(padded(size, 1))
	c.compress()
	c.exec(padded(size, 2))
	c.catchUp()
	events := c.take()
	for _, e := range events {
		var row struct{ Pad string }
		if err := json.Unmarshal(e.After, &row); err != nil || row.Pad != strings.Repeat("x", size) {
			t.Errorf("a value of %d bytes arrived: %v", len(row.Pad), err)
		}
	}
	if len(events) != 2 {
		t.Errorf("%d events", len(events))
	}
}

func TestTagsSurviveARestartAndAMovedOffset(t *testing.T) {
	t.Parallel()
	version := stack.DefaultVersion()
	if !version.AtLeast(stack.MySQL84) {
		version = stack.MySQL84
	}
	c := newCapture(t, stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: version}))(t), plainTable+"; SET gtid_next='AUTOMATIC:seed'; INSERT INTO t VALUES (1)", nil)
	c.compress()
	c.catchUp()
	c.exec("FLUSH BINARY LOGS")
	before := c.here()
	c.exec("SET gtid_next='AUTOMATIC:repair'; INSERT INTO t VALUES (2); SET gtid_next=AUTOMATIC; INSERT INTO t VALUES (3)")
	c.catchUp()
	if events := c.take(); len(events) != 2 || events[0].Source.GTID != c.last.Position.Server+":repair:1" {
		t.Fatalf("delivered %+v", events)
	}
	c.follows("INSERT INTO t VALUES (4)", created(4))
	c.setOffset(before)
	c.catchUp()
	c.delivered(created(2), created(3), created(4))
	if executed := c.binlogStatus()[4]; c.last.Position.GTIDs != executed {
		t.Errorf("read %s of %s", c.last.Position.GTIDs, executed)
	}
}

// An XA transaction that is read again starts in mid-file, where the server has to send the events at the file's head out of their place.
func TestAnEncryptedBinlog(t *testing.T) {
	t.Parallel()
	keys := filepath.Join(t.TempDir(), "keys")
	config := stack.MySQLConfig{Version: stack.MySQL80, Options: []string{"--early-plugin-load=keyring_file.so", "--keyring-file-data=" + keys, "--binlog-encryption=ON"}}
	if stack.DefaultVersion() == stack.MariaDB {
		stack.Check(t, os.WriteFile(keys, []byte("1;"+strings.Repeat("a7", 32)), 0o600))
		config = stack.MySQLConfig{Options: []string{"--plugin-load-add=file_key_management", "--file-key-management-filename=" + keys, "--encrypt-binlog=ON"}}
	}
	db := stack.Use(stack.StartMySQL(config))(t)
	c := newCapture(t, db, "CREATE TABLE t (word TEXT)", nil)
	c.catchUp()
	c.follows("INSERT INTO t VALUES ('hidden'); XA START 'x'; INSERT INTO t VALUES ('later'); XA END 'x'; XA PREPARE 'x'", `c t {"word":"hidden"}`)
	c.exec("XA COMMIT 'x'")
	c.catchUp()
	if events := c.take(); len(events) != 1 || !slices.Contains(c.starts(c.either("Write_rows", "Write_rows_v1")), events[0].Source.Pos) {
		t.Errorf("delivered %+v", events)
	}
	if logged := stack.Must(os.ReadFile(filepath.Join(db.DataDir(), c.last.Position.File)))(t); strings.Contains(string(logged), "hidden") {
		t.Error("the binlog is not encrypted")
	}
}
