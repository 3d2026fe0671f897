package values_test

import (
	"strings"
	"testing"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

func (l *lab) expectRefusal(t table, words ...string) {
	l.t.Helper()
	_, err := l.decode(t.Table, nil)
	for _, word := range append(words, "table lab.t") {
		if err == nil || !strings.Contains(err.Error(), word) {
			l.t.Errorf("error %v does not say %q", err, word)
		}
	}
}

func TestStaleDefinitionIsRefused(t *testing.T) {
	varchar := func(n int, charset string) column { return text(schemas.VarChar, "VARCHAR", n, charset) }
	signed := integer(schemas.Int, false)
	for _, c := range []struct {
		metadata        string
		actual, tracked column
		says            string
	}{
		{"MINIMAL", integer(schemas.BigInt, false), signed, "the type is bigint"},
		{"MINIMAL", integer(schemas.Int, true), signed, "UNSIGNED is true"},
		{"MINIMAL", nullable(signed), signed, "nullable"},
		{"MINIMAL", decimal(9, 2), decimal(8, 2), "the precision is 9"},
		{"MINIMAL", decimal(9, 2), decimal(9, 3), "the scale is 2"},
		{"MINIMAL", dateTime(3), dateTime(4), "fractional digits is 3"},
		{"MINIMAL", bit(7), bit(8), "bits is 7"},
		{"MINIMAL", varchar(9, "latin1"), varchar(8, "latin1"), "length in bytes is 9"},
		{"MINIMAL", varchar(8, "latin1"), varchar(2, "utf8mb4"), "character set is latin1"},
		{"MINIMAL", octets(schemas.Blob, "BLOB", 0), text(schemas.Text, "TEXT", 0, "utf8mb4"), "character set is binary"},
		{"MINIMAL", enum("ascii", "a", "b"), set("ascii", "a", "b"), "the type is enum"},
		{"MINIMAL", enum("ascii", "a", "b"), enum("ascii", "a"), "labels is at least 2"},
		{"MINIMAL", set("ascii", "a", "b"), set("ascii", "a"), "labels is at least 2"},
		{"FULL", enum("ascii", "a", "b"), enum("ascii", "a", "b", "c"), "labels is 2"},
		{"FULL", set("latin1", "é", "b"), set("latin1", "b", "é"), `label 1 is "é"`},
		{"FULL", enum("latin1", "a", "b"), enum("ascii", "a", "b"), "character set is latin1"},
	} {
		t.Run(c.says, func(t *testing.T) {
			l := newLab(t, c.metadata)
			l.create(newTable(date(), c.actual), "")
			l.exec("INSERT INTO t VALUES (1, 20010203, 2)")
			l.expectRefusal(newTable(date(), c.tracked), "column c2", c.says, "snapshot.mode=recovery")
		})
	}
}

func TestUnseenColumnChangesAreRefused(t *testing.T) {
	for alteration, says := range map[string]string{"ADD extra INT": "columns is 3", "RENAME COLUMN c1 TO other": "the name is other"} {
		l, table := newLab(t, "FULL"), newTable(year())
		l.create(table, "")
		l.exec("ALTER TABLE t %s; INSERT INTO t (id) VALUES (1)", alteration)
		l.expectRefusal(table, says)
	}
}

func TestPartialImagesAreRefused(t *testing.T) {
	for _, image := range []string{"MINIMAL", "NOBLOB"} {
		for _, statement := range []string{"INSERT INTO t (id) VALUES (2)", "UPDATE t SET c1 = 2002", "DELETE FROM t"} {
			l, table := newLab(t, "MINIMAL"), newTable(year(), nullable(octets(schemas.Blob, "BLOB", 0)))
			l.create(table, "")
			l.exec("INSERT INTO t VALUES (1, 2001, 'x'); SET binlog_row_image = %s; %s", image, statement)
			l.expectRefusal(table, "binlog_row_image=FULL")
		}
	}
}

func TestPartialImagesPassIfTheyHoldAllThatIsWanted(t *testing.T) {
	onBoth(t, func(t *testing.T, server *stack.MySQL) {
		l, table := newLabOn(t, server, "MINIMAL"), newTable(octets(schemas.Blob, "BLOB", 0), year())
		l.create(table, "")
		l.exec("INSERT INTO t VALUES (1, 'x', 2001); SET binlog_row_image = NOBLOB; UPDATE t SET c2 = 2002; DELETE FROM t")
		before, after := []string{"1", stack.Null, "2001"}, []string{"1", stack.Null, "2002"}
		l.expect(table, []bool{true, false, true}, before, before, after, after)
		l.expectRefusal(table, "lacks the column c1")
	})
}

// With no key, a MINIMAL update is logged as MariaDB's FULL_NODUP logs any.
func TestAfterImageOfChangesIsCompleted(t *testing.T) {
	onBoth(t, func(t *testing.T, server *stack.MySQL) {
		twice := nullable(integer(schemas.Int, false))
		twice.sql += " AS (id * 2) VIRTUAL"
		l, table := newLabOn(t, server, "MINIMAL"), newTable(nullable(octets(schemas.Blob, "BLOB", 0)), year(), twice)
		table.declarations[0] = "id INT NOT NULL"
		l.create(table, "")
		l.exec("INSERT INTO t (id, c1, c2) VALUES (1, 'x', 2001), (2, NULL, 2002); SET binlog_row_image = MINIMAL")
		l.verify(table)
	})
}
