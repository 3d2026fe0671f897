package capture_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// A write to trace, which has no transactions, makes MariaDB log the rows that are undone around it.
const traceTable = "CREATE TABLE trace (id INT) ENGINE=MyISAM"

func TestRowsUndoneByASavepointAreNotPublished(t *testing.T) {
	c := newCapture(t, withoutGTIDs, plainTable+"; "+traceTable, nil)
	c.catchUp()
	c.follows("BEGIN; INSERT INTO t VALUES (1); SAVEPOINT `Try`; INSERT INTO t VALUES (2); INSERT INTO trace VALUES (2); ROLLBACK TO try; INSERT INTO t VALUES (3); COMMIT",
		`c trace {"id":2}`, created(1), created(3))
}

func TestALargeTransactionWithASavepoint(t *testing.T) {
	onBoth(t, wideTable, func(c *capture) {
		c.catchUp()
		setUp := "DO 0"
		if c.db == withoutGTIDs && !c.db.IsMariaDB() {
			setUp = "SET binlog_transaction_compression=ON"
		}
		c.exec(setUp + "; BEGIN; INSERT INTO t VALUES (0,''); SAVEPOINT s; DELETE FROM t; " + fillLarge + "; SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; COMMIT")
		c.catchUp()
		if events := c.take(); len(events) != largeRows+2 {
			c.t.Errorf("%d events", len(events))
		}
	})
}

// mariaDB is for tests of what only it does.
func mariaDB(t *testing.T) *stack.MySQL {
	t.Helper()
	if withGTIDs.IsMariaDB() {
		return withGTIDs
	}
	return stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MariaDB}))(t)
}

func TestRowsThatMariaDBLogsAndUndoes(t *testing.T) {
	db := mariaDB(t)
	const trace = "; INSERT INTO trace VALUES (0); "
	undoneLarge := "INSERT INTO t VALUES (1,''); SAVEPOINT s; DELETE FROM t; " + fillLarge + trace + "ROLLBACK TO s; INSERT INTO t VALUES (2,'')"
	for name, test := range map[string]struct {
		script string
		rows   int
	}{
		"to a savepoint":            {"BEGIN; " + undoneLarge + "; COMMIT", 2},
		"in XA":                     {xa("'x'", undoneLarge, "XA PREPARE ?; XA COMMIT ?"), 2},
		"after a large start":       {"BEGIN; " + fillLarge + "; SAVEPOINT s; DELETE FROM t" + trace + "ROLLBACK TO s; COMMIT", largeRows},
		"wholly":                    {"BEGIN; " + fillLarge + "; CREATE TEMPORARY TABLE passing (id INT); ROLLBACK; INSERT INTO t VALUES (1,'')", 1},
		"to a savepoint before all": {"BEGIN; SAVEPOINT s; " + fillLarge + trace + "ROLLBACK TO s; INSERT INTO t VALUES (1,''); COMMIT", 1},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCapture(t, db, wideTable+"; "+traceTable, stack.Config{"table.include.list": "c.t"})
			c.catchUp()
			c.exec(test.script)
			if test.rows == largeRows {
				c.breakInsideTransaction()
			}
			c.catchUp()
			c.deliveredInOrder(test.rows)
		})
	}
	t.Run("names", func(t *testing.T) { testSavepointNames(t, db) })
}

// testSavepointNames sets two savepoints and rolls back to the first name, which is the second savepoint if the server finds them equal.
func testSavepointNames(t *testing.T, db *stack.MySQL) {
	t.Helper()
	c := newCapture(t, db, plainTable+"; "+traceTable, stack.Config{"table.include.list": "c.t"})
	c.catchUp()
	names := strings.Fields("a A é E ß s ß ss й и й Й ё Е ώ Ω ς Σ ø o ı I İ i ễ e æ a が か 가 각 a`` a \"a\" a ǅ ǆ")
	for i := 0; i < len(names); i += 2 {
		c.exec(fmt.Sprintf("BEGIN; INSERT INTO t VALUES (%d); SAVEPOINT `%s`; INSERT INTO t VALUES (%d); SAVEPOINT `%s`; INSERT INTO trace VALUES (0); ROLLBACK TO `%[2]s`; COMMIT",
			i, names[i], i+1, names[i+1]))
	}
	var want []string
	for _, row := range stack.Must(db.Query("SELECT id FROM c.t ORDER BY id"))(t) {
		want = append(want, `c t {"id":`+row[0]+`}`)
	}
	c.catchUp()
	c.delivered(want...)
}
