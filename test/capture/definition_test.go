package capture_test

import (
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func TestARenameSwapTakesEffectOnce(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE t (a INT); CREATE TABLE shadow (b INT)", stack.Config{"table.include.list": "c.t"})
	const swap = "RENAME TABLE t TO old, shadow TO t, old TO shadow"
	c.catchUp()
	c.follows("INSERT INTO t VALUES (1); INSERT INTO shadow VALUES (1); "+swap+"; INSERT INTO t VALUES (2); INSERT INTO shadow VALUES (2); "+swap,
		`c t {"a":1}`, `c t {"b":2}`)
	c.follows("INSERT INTO t VALUES (3); FLUSH TABLES; INSERT INTO t VALUES (4)", `c t {"a":3}`, `c t {"a":4}`)
}

func TestRowsFromBeforeADroppedDatabase(t *testing.T) {
	for _, remake := range []string{"", "; CREATE TABLE IF NOT EXISTS c.t (b INT, a INT)"} {
		c := newCapture(t, withGTIDs, "CREATE TABLE t (a INT, b INT)", nil)
		stack.Check(t, c.db.Purge())
		c.setOffset(c.here())
		c.exec("INSERT INTO t VALUES (1,2); DROP DATABASE c; CREATE DATABASE c" + remake)
		_ = c.stops("c.t", "first position that works")
		c.delivered()
	}
}

func TestTodaysCharacterSetOfADatabaseIsNotTrusted(t *testing.T) {
	c := newCapture(t, withGTIDs, "ALTER DATABASE c CHARSET latin1", nil)
	c.setOffset(c.here())
	c.follows("CREATE TABLE t (word TEXT); INSERT INTO t VALUES ('Ã©'); ALTER DATABASE c CHARSET utf8mb4", `c t {"word":"Ã©"}`)
}

func TestTheFirstPositionThatWorksIsBetweenTransactions(t *testing.T) {
	c := newCapture(t, withoutGTIDs, plainTable, nil)
	stack.Check(t, c.db.Purge())
	c.setOffset(c.here())
	c.exec("INSERT INTO t VALUES (1); DROP TABLE t; CREATE TABLE t SELECT 2 AS id; INSERT INTO t VALUES (3)")
	text := c.stops("first position that works").Error()
	c.setOffset(text[:strings.IndexByte(text, '}')+1])
	c.catchUp()
	c.delivered(created(3))
}

func TestAFilterThatTimesOutStops(t *testing.T) {
	slow := strings.Repeat("a", 62) + "!c"
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"table.exclude.list": `c\.(a|aa|a.?)+(?=b)\1c`})
	c.catchUp()
	before := c.last.Position
	c.exec("CREATE TABLE `" + slow + "` (id INT); INSERT INTO `" + slow + "` VALUES (1); INSERT INTO t VALUES (2)")
	c.cadence.Interval = stack.Patience
	_ = c.stops("table.exclude.list", "backtracks")
	if c.delivered(); c.last.Position != before {
		t.Errorf("the position has moved from %s to %s", before, c.last.Position)
	}
	c.configure(nil)
	c.catchUp()
	c.delivered("c "+slow+` {"id":1}`, created(2))
}
