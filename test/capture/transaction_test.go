package capture_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

const (
	plainTable = "CREATE TABLE t (id INT PRIMARY KEY)"
	wideTable  = "CREATE TABLE t (id INT PRIMARY KEY, pad TEXT)"
	// largeRows of fillLarge make twice what the connector holds of a transaction.
	largeRows = 16000
)

// fillLarge inserts the ids from 1 to largeRows, in order.
var fillLarge = "INSERT INTO t " + numbered(largeRows, "REPEAT('x',1000)")

// numbered selects the numbers from 1 to count, of which there may be 16,384, each with a value.
func numbered(count int, value string) string {
	return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i+1 FROM n WHERE i<127) "+
		"SELECT a.i*128+b.i+1 AS id, %s FROM n a, n b WHERE a.i*128+b.i<%d ORDER BY id", value, count)
}

func created(id int) string { return fmt.Sprintf(`c t {"id":%d}`, id) }

func xa(name, statements, ending string) string {
	return fmt.Sprintf("XA START %[1]s; %[2]s; XA END %[1]s; %[3]s", name, statements, strings.ReplaceAll(ending, "?", name))
}

// resolve ends an XA transaction that another session prepared. MariaDB allows that only once it has seen that session go.
func (c *capture) resolve(statement string) {
	c.t.Helper()
	stack.Check(c.t, stack.Eventually(func() error { return c.db.Exec(statement) }))
}

func TestXARowsComeAtTheirCommit(t *testing.T) {
	onBoth(t, plainTable+"; "+xa("'early'", "INSERT INTO t VALUES (1)", "XA PREPARE ?"), func(c *capture) {
		c.follows("FLUSH BINARY LOGS")
		c.exec(xa("'undone'", "INSERT INTO t VALUES (2)", "XA PREPARE ?; XA ROLLBACK ?"))
		c.exec(xa("'held','b',7", "INSERT INTO t VALUES (3)", "XA PREPARE ?"))
		c.exec("INSERT INTO t VALUES (4)")
		c.resolve("XA COMMIT 'held','b',7")
		c.exec(xa("'quick'", "INSERT INTO t VALUES (5)", "XA COMMIT ? ONE PHASE"))
		c.exec(xa("'slow'", "INSERT INTO t VALUES (6)", "XA PREPARE ?"))
		c.follows("FLUSH BINARY LOGS", created(4), created(3), created(5))
		if len(c.last.Prepared) != 1 {
			c.t.Errorf("the checkpoint lists the prepared transactions %v", c.last.Prepared)
		}
		c.resolve("XA COMMIT 'slow'")
		c.resolve("XA COMMIT 'early'")
		c.follows("INSERT INTO t VALUES (7)", created(6), created(1), created(7))
		if len(c.last.Prepared) != 0 {
			c.t.Errorf("the checkpoint still lists %v", c.last.Prepared)
		}
	})
}

func TestLargeXATransactions(t *testing.T) {
	c := newCapture(t, withGTIDs, wideTable, nil)
	c.catchUp()
	c.follows(xa("'undone'", fillLarge, "XA PREPARE ?; XA ROLLBACK ?"))
	for _, ending := range []string{"XA PREPARE ?; XA COMMIT ?", "XA COMMIT ? ONE PHASE"} {
		c.exec("TRUNCATE t; " + xa("'large'", fillLarge, ending))
		c.catchUp()
		c.deliveredInOrder(largeRows)
	}
}

func TestAStopInsideALargeTransactionRepeatsNothing(t *testing.T) {
	for name, script := range map[string]string{
		"insert":         fillLarge,
		"create, select": "SET sql_log_bin=0; " + fillLarge + "; SET sql_log_bin=1; CREATE TABLE copy SELECT * FROM t ORDER BY id",
		"XA":             xa("'x'", fillLarge, "XA PREPARE ?; XA COMMIT ?"),
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, wideTable, func(c *capture) {
				c.catchUp()
				c.exec(script)
				c.breakInsideTransaction()
				c.breakInsideTransaction()
				c.stopInsideTransaction()
				c.catchUp()
				c.deliveredInOrder(largeRows)
			})
		})
	}
}

// breakInsideTransaction has the output fail after the first checkpoint that gets further into a transaction.
func (c *capture) breakInsideTransaction() {
	c.t.Helper()
	done := func(checkpoint offsets.Checkpoint) int64 {
		if checkpoint.Partial == nil || len(checkpoint.Partial.Rows) == 0 {
			return 0
		}
		return checkpoint.Partial.Rows[0].Rows
	}
	before := done(c.last)
	c.afterCommit = func(update offsets.Update) {
		if done(update.Checkpoint) > before {
			c.broken = io.ErrClosedPipe
		}
	}
	_ = c.stops(io.ErrClosedPipe.Error())
	c.broken, c.afterCommit = nil, func(offsets.Update) {}
}

// stopInsideTransaction runs the connector until a checkpoint splits a transaction.
func (c *capture) stopInsideTransaction() {
	c.t.Helper()
	ctx, stop := context.WithCancel(c.t.Context())
	defer stop()
	c.afterCommit = func(update offsets.Update) {
		if partial := update.Checkpoint.Partial; partial != nil && len(partial.Rows) > 0 {
			stop()
		}
	}
	if stack.Check(c.t, c.run(ctx)); ctx.Err() == nil {
		c.t.Fatal("no checkpoint fell inside the transaction")
	}
	c.afterCommit = func(offsets.Update) {}
}

func TestAResumedTransactionKeepsItsProgressAmongSkippedRows(t *testing.T) {
	c := newCapture(t, withGTIDs, wideTable, stack.Config{"skipped.operations": "d"})
	c.exec(fillLarge)
	c.setOffset(strings.Replace(c.here(), "}", `,"event":3}`, 1)) // the first row has been delivered
	c.exec("BEGIN; INSERT INTO t VALUES (0,''); DELETE FROM t; SET binlog_row_image=MINIMAL; INSERT INTO t (id) VALUES (0); COMMIT")
	for range 2 {
		_ = c.stops("binlog_row_image")
		c.delivered()
	}
}

func TestAnAtomicSinkGetsWholeTransactions(t *testing.T) {
	c := newCapture(t, withGTIDs, wideTable, nil)
	c.cadence.Atomic = true
	c.afterCommit = func(update offsets.Update) {
		if update.Checkpoint.Partial != nil {
			t.Errorf("a checkpoint splits a transaction: %+v", update.Checkpoint.Partial)
		}
	}
	c.catchUp()
	c.exec(fillLarge)
	c.catchUp()
	c.deliveredInOrder(largeRows)
}

func TestAnEventOfSeveralPackets(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE t (id INT PRIMARY KEY, pad LONGTEXT)", nil)
	c.exec("SET GLOBAL max_allowed_packet=67108864") // MySQL's default, and four times MariaDB's
	c.catchUp()
	c.follows("INSERT INTO t VALUES (1, REPEAT('ab', 9000000)), (2, '')", `c t {"id":1,"pad":"`+strings.Repeat("ab", 9000000)+`"}`, `c t {"id":2,"pad":""}`)
}

func TestTaggedGTIDs(t *testing.T) {
	db := withGTIDs
	if db.Version != stack.MySQL84 && db.Version != stack.MySQL9 {
		db = stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MySQL84}))(t)
	}
	c := newCapture(t, db, plainTable, nil)
	c.catchUp()
	c.follows("SET gtid_next='AUTOMATIC:repair'; INSERT INTO t VALUES (1); SET gtid_next='AUTOMATIC'; INSERT INTO t VALUES (2)", created(1), created(2))
	c.follows("INSERT INTO t VALUES (3)", created(3))
}

func TestARefusedRowLetsEarlierTransactionsThrough(t *testing.T) {
	onBoth(t, "CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY)", func(c *capture) {
		c.cadence.Interval = stack.Patience
		c.catchUp()
		c.exec("INSERT INTO t VALUES (1); INSERT INTO t VALUES (2), (18446744073709551615); INSERT INTO t VALUES (3)")
		err := c.stops("c.t", "18446744073709551615", "bigint.unsigned.handling.mode")
		c.delivered(created(1))
		c.setOffset(err.Error())
		c.catchUp()
		c.delivered(created(3))
	})
}

func TestTruncate(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, nil)
	c.catchUp()
	c.follows("TRUNCATE t")
	if c.catchUp(); c.status.Diverged["c.t"] == "" {
		t.Errorf("after a restart, the diverged tables are %v", c.status.Diverged)
	}
	c.configure(stack.Config{"skipped.operations": "c"})
	c.follows("INSERT INTO t VALUES (1); TRUNCATE t", "t t null")
}

// reopening ends its first delivery at the first checkpoint, as a sink does that has found new partitions.
type reopening struct {
	*capture
	connector.Delivery
	opened int
}

func (r *reopening) Open(ctx context.Context) (_ connector.Delivery, state *offsets.State, err error) {
	r.opened++
	r.Delivery, state, err = r.capture.Open(ctx)
	return r, state, err
}

func (r *reopening) Commit(ctx context.Context, update offsets.Update) (connector.Pending, error) {
	if r.opened == 1 {
		return nil, connector.ErrReopen
	}
	return r.Delivery.Commit(ctx, update)
}

func TestAPlannedReopeningIsNotARetry(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"errors.max.retries": "0"})
	c.catchUp()
	c.exec("INSERT INTO t VALUES (1)")
	stack.Check(t, connector.New(c.settings, &reopening{capture: c}, connector.Options{StopAtEnd: true}).Run(t.Context()))
	c.delivered(created(1))
}
