package capture_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

var withMetadata = stack.Config{"provide.transaction.metadata": "true"}

// startAnew replaces the sink too, since that keeps the format that it was made with.
func (c *capture) startAnew(more stack.Config) {
	c.t.Helper()
	c.configure(more)
	c.Sink = connector.RecordSink(c, connector.ValueLines, c.settings, new(offsets.Store), c.logger())
}

// record is what the tests read of a value on any topic.
type record struct {
	Op, Status, ID, DDL string
	Source              struct{ Table, Query string }
	Transaction         struct {
		ID    string
		Total int `json:"total_order"`
		Table int `json:"data_collection_order"`
	}
	Events      int `json:"event_count"`
	Collections []struct {
		Name   string `json:"data_collection"`
		Events int    `json:"event_count"`
	} `json:"data_collections"`
}

// records returns those that have been delivered since it, or take, was last called.
func (c *capture) records() []record { return takeAs[record](c) }

// framed compares the new records, and checks that each has the id of the BEGIN before it, which no other BEGIN has.
func (c *capture) framed(want ...string) {
	c.t.Helper()
	var got, ids []string
	for _, r := range c.records() {
		line := fmt.Sprintf("%s %s %d %d", r.Op, r.Source.Table, r.Transaction.Total, r.Transaction.Table)
		switch r.Status {
		case "BEGIN":
			line, ids = r.Status, append(ids, r.ID)
		case "END":
			line = fmt.Sprint("END ", r.Events, r.Collections)
		}
		if id := r.ID + r.Transaction.ID; len(ids) == 0 || slices.Index(ids, id) != len(ids)-1 {
			c.t.Fatalf("%s has the id %q, after transactions %v", line, id, ids)
		}
		got = append(got, line)
	}
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i] != want[i] {
			c.t.Fatalf("from record %d on, delivered %q, want %q", i, got[i:min(i+8, len(got))], want[i:min(i+8, len(want))])
		}
	}
}

func TestTransactionMetadata(t *testing.T) {
	onBoth(t, plainTable+"; CREATE TABLE u (id INT PRIMARY KEY, n INT, secret INT); CREATE TABLE other (id INT)", func(c *capture) {
		c.startAnew(withMetadata.With(stack.Config{"table.exclude.list": "c.other", "column.exclude.list": "c.u.secret", "skip.messages.without.change": "true"}))
		c.catchUp()
		c.exec("BEGIN; INSERT INTO u VALUES (1,1,1); INSERT INTO t VALUES (1),(2); INSERT INTO other VALUES (1); UPDATE u SET secret=2; UPDATE u SET id=2; " +
			"SAVEPOINT s; DELETE FROM u; ROLLBACK TO s; DELETE FROM t WHERE id=1; COMMIT; ALTER TABLE other ADD n INT; INSERT INTO other VALUES (2,2)")
		c.catchUp()
		c.framed("BEGIN", "c u 1 1", "c t 2 1", "c t 3 2", "d u 4 2", "c u 5 3", "d t 6 3", "END 6 [{c.t 3} {c.u 3}]", "BEGIN", "END 0 []")

		c.startAnew(withMetadata.With(stack.Config{"skipped.operations": "c"}))
		c.catchUp()
		c.exec("BEGIN; INSERT INTO t VALUES (3); DELETE FROM u; COMMIT")
		c.catchUp()
		c.framed("BEGIN", "d u 1 1", "END 1 [{c.u 1}]")
	})
}

func TestXATransactionsHaveMetadataAtTheirCommit(t *testing.T) {
	onBoth(t, plainTable, func(c *capture) {
		c.startAnew(withMetadata)
		c.catchUp()
		c.exec(xa("'undone'", "INSERT INTO t VALUES (1)", "XA PREPARE ?; XA ROLLBACK ?"))
		c.exec(xa("'held'", "INSERT INTO t VALUES (2)", "XA PREPARE ?; XA COMMIT ?"))
		c.exec(xa("'quick'", "INSERT INTO t VALUES (3)", "XA COMMIT ? ONE PHASE"))
		c.exec(xa("'slow'", "INSERT INTO t VALUES (4)", "XA PREPARE ?"))
		c.catchUp()
		c.resolve("XA COMMIT 'slow'")
		c.catchUp()
		c.framed(slices.Repeat([]string{"BEGIN", "c t 1 1", "END 1 [{c.t 1}]"}, 3)...)
	})
}

func TestMetadataGoesOnInsideATransaction(t *testing.T) {
	want := []string{"BEGIN"}
	for i := 1; i <= largeRows; i++ {
		want = append(want, fmt.Sprintf("c t %d %[1]d", i))
	}
	want = append(want, fmt.Sprintf("END %d [{c.t %[1]d}]", largeRows))
	for name, script := range map[string]string{
		"insert":         fillLarge,
		"create, select": "DROP TABLE t; CREATE TABLE t " + numbered(largeRows, "REPEAT('x',1000) AS pad"),
		"XA":             xa("'x'", fillLarge, "XA PREPARE ?; XA COMMIT ?"),
	} {
		t.Run(name, func(t *testing.T) {
			c := newCapture(t, withGTIDs, wideTable, withMetadata)
			c.catchUp()
			c.exec(script)
			c.breakInsideTransaction()
			c.stopInsideTransaction()
			c.catchUp()
			c.framed(want...)
		})
	}
}

// logQueries turns the logging of a session's statements on or off.
func (c *capture) logQueries(on bool) string {
	if c.db.IsMariaDB() {
		return fmt.Sprintf("SET binlog_annotate_row_events=%t; ", on)
	}
	return fmt.Sprintf("SET binlog_rows_query_log_events=%t; ", on)
}

func TestEachRowHasItsOwnStatement(t *testing.T) {
	c := newCapture(t, withGTIDs, wideTable, stack.Config{"include.query": "true"})
	c.catchUp()
	many, one := "INSERT INTO t "+numbered(20, "REPEAT('é',1000)"), "DELETE FROM t WHERE id=1"
	c.exec(c.logQueries(true) + "BEGIN; " + many + "; " + one + "; " + c.logQueries(false) + "DELETE FROM t WHERE id=2; COMMIT")
	c.catchUp()
	var got []string
	for _, r := range c.records() {
		got = append(got, r.Source.Query)
	}
	if want := append(slices.Repeat([]string{many}, 20), one, ""); !slices.Equal(got, want) {
		t.Errorf("the statements are %q", got)
	}
}

func TestAStatementDoesNotLeakAMaskedValueThroughATrigger(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE t (id INT PRIMARY KEY, card TEXT); CREATE TABLE audit (id INT PRIMARY KEY); "+
		"CREATE TRIGGER note BEFORE INSERT ON t FOR EACH ROW INSERT INTO audit VALUES (NEW.id)",
		stack.Config{"include.query": "true", "column.mask.with.4.chars": "c.t.card,t.card"})
	c.catchUp()
	if unmatched := c.status.Unmatched; len(unmatched) != 1 || !strings.Contains(unmatched[0], "`t.card` matches no") {
		t.Errorf("of the mask that lacks its database, the status says %q", unmatched)
	}
	harmless := "INSERT INTO audit VALUES (3)"
	c.exec(c.logQueries(true) + "BEGIN; INSERT INTO t VALUES (1,'4111'); INSERT INTO t VALUES (2,'4111'); " + harmless + "; COMMIT")
	c.catchUp()
	var got []string
	for _, r := range c.records() {
		got = append(got, r.Source.Query)
	}
	if !slices.Equal(got, []string{"", "", "", "", harmless}) {
		t.Errorf("the statements are %q", got)
	}
}

func TestTheRowsOfALongStatement(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, withMetadata.With(stack.Config{"include.query": "true"}))
	insert := func(rows int) {
		c.exec(c.logQueries(true) + "TRUNCATE t; INSERT INTO t " + numbered(rows, "LENGTH('"+strings.Repeat("x", 300_000)+"')"))
	}
	c.exec("ALTER TABLE t ADD n INT")
	c.catchUp()
	insert(5)
	c.catchUp()
	c.framed("BEGIN", "c t 1 1", "c t 2 2", "c t 3 3", "c t 4 4", "c t 5 5", "END 5 [{c.t 5}]")
	insert(300)
	c.staysWithinTheBudget()
}
