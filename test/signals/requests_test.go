package signals

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func filtered(id, kind, filter string) signal {
	quoted, _ := json.Marshal(filter)
	return execute(id, "item", fmt.Sprintf(`,"type":%q,"additional-conditions":[{"data-collection":"DB.item","filter":%s}]`, kind, quoted))
}

// finish sends a signal, and returns the notifications up to the end of its snapshot.
func (t *trial) finish(s signal) []notification {
	t.Helper()
	before := len(stack.Must(readAll[notification](t.name + "-notes"))(t))
	t.send(s)
	var all []notification
	stack.Check(t, stack.Eventually(func() (err error) {
		all, err = readAll[notification](t.name + "-notes")
		if err == nil && (len(all) == before || !slices.Contains([]string{"COMPLETED", "ABORTED"}, all[len(all)-1].Type)) {
			err = fmt.Errorf("%s has not ended: %v, %s", s.id, all[before:], t.status())
		}
		return err
	}))
	return all[before:]
}

func TestConditionsChooseRows(test *testing.T) {
	t := newTrial(test, "conditions")
	t.register(nil)
	var want []int
	for _, c := range []struct {
		signal
		ids []int
	}{
		{filtered("or", "incremental", "id = 7 OR id = 390 -- both;"), []int{7, 390}},
		{filtered("subquery", "INCREMENTAL", "id IN (SELECT id FROM small) AND ';' <> '?';"), []int{1, 2, 3}},
		{execute("singular", "item", `,"additional-condition":"id = 9"`), []int{9}},
		{execute("surrogate", "item", `,"additional-condition":"id < 4","surrogate-key":"CODE"`), []int{3, 2, 1}},
		{execute("unindexed", "item", `,"additional-condition":"id = 5","surrogate-key":"v"`), []int{5}},
		{filtered("select", "blocking", "SELECT * FROM DB.item WHERE id BETWEEN 20 AND 21 ORDER BY id"), []int{20, 21}},
		{filtered("bare", "blocking", "id = 30"), []int{30}},
		{filtered("none", "incremental", "id < 0"), nil},
	} {
		t.finish(c.signal)
		want = append(want, c.ids...)
		expect(t, "the rows after "+c.id, t.reads("item"), want...)
	}
}

func TestConditionsCannotWrite(test *testing.T) {
	t := newTrial(test, "guarded")
	t.exec(`CREATE TABLE victim (id INT); CREATE TABLE plain (id INT) ENGINE=MyISAM; INSERT INTO victim VALUES (1);
DELIMITER //
CREATE FUNCTION wreck() RETURNS INT DETERMINISTIC BEGIN INSERT INTO plain VALUES (1); DELETE FROM victim; RETURN 1; END//
DELIMITER ;
`)
	t.register(nil)
	outfile := filepath.Join(db.Dir, "outfile")
	for i, c := range [][2]string{
		{"incremental", "nope = 1"},
		{"incremental", "id = (SELECT id FROM small)"},
		{"incremental", "id = ?"},
		{"incremental", "TRUE; DELETE FROM victim"},
		{"incremental", "TRUE); DELETE FROM victim; SELECT (1"},
		{"incremental", "TRUE) OR (TRUE"},
		{"incremental", "id = wreck()"},
		{"incremental", "TRUE INTO OUTFILE '" + outfile + "'"},
		{"blocking", "SELECT * FROM item; DELETE FROM victim"},
		{"blocking", "SELECT * FROM item WHERE id = wreck()"},
		{"blocking", "SELECT * FROM item INTO OUTFILE '" + outfile + "'"},
		{"blocking", "SELECT 1 id) AS item UNION SELECT 1 INTO OUTFILE '" + outfile + "' FROM (SELECT 1 id"},
		{"blocking", "WITH c AS (SELECT 1) DELETE FROM victim"},
	} {
		id := fmt.Sprint("try", i)
		notes := t.finish(filtered(id, c[0], c[1]))
		if !slices.ContainsFunc(notes, func(n notification) bool { return n.Data["status"] == "SQL_EXCEPTION" }) {
			t.Errorf("%s was not refused: %v", c[1], notes)
		}
		t.awaitStatus(id)
	}
	counts := stack.Must(db.Query("SELECT (SELECT COUNT(*) FROM guarded.victim), (SELECT COUNT(*) FROM guarded.plain)"))(t)
	expect(t, "the rows of victim and plain", counts[0], "1", "0")
	if _, err := os.Stat(outfile); err == nil {
		t.Error("a condition has written a file")
	}

	t.finish(signal{"both", "execute-snapshot", `{"data-collections":["DB.item","DB.small"],"additional-conditions":[{"data-collection":"DB.item","filter":"nope"}]}`})
	expect(t, "the rows of the other table", t.reads("small"), 1, 2, 3)
}

func TestAStoppedFirstSnapshotIsMendedByAWholeOne(test *testing.T) {
	t := newTrial(test, "mended")
	t.register(stack.Config{"snapshot.mode": "initial", "snapshot.delay.ms": "600000"})
	t.send(signal{"spares the first", "stop-snapshot", "null"})
	t.awaitStatus(`"running":true`)
	t.send(signal{"named", "stop-snapshot", `{"data-collections":["DB.item"]}`})
	t.await("Initial Snapshot", "ABORTED")
	stack.Check(t, t.worker.Update(t.name, t.config.With(stack.Config{"snapshot.delay.ms": "0"})))
	t.await("Initial Snapshot", "COMPLETED")
	stack.Must(t.worker.AwaitTask(t.name, "RUNNING"))(t)

	t.finish(filtered("some", "incremental", "id < 5"))
	t.awaitStatus("snapshot was stopped")
	t.finish(execute("all", "item", ""))
	t.send(signal{"a checkpoint later", "log", `{"message":"hello"}`})
	if status := t.status(); strings.Contains(status, "diverged") {
		t.Errorf("the table is whole again, and the status is %s", status)
	}
	t.awaitReplica()
}

func TestOneIDForTwoSignals(test *testing.T) {
	t := newTrial(test, "reused")
	t.register(stack.Config{"snapshot.delay.ms": "600000"})
	for _, table := range []string{"item", "small", "item"} {
		t.send(execute("ad-hoc", table, ""))
	}
	if status := t.status(); strings.Count(status, `"reused.item"`) != 1 || strings.Count(status, `"reused.small"`) != 1 {
		t.Errorf("each table should wait once: %s", status)
	}
}

func TestNotificationsStaySmallWithManyTables(test *testing.T) {
	const tables = 130
	t := newTrial(test, "many")
	var script strings.Builder
	for i := range tables {
		fmt.Fprintf(&script, "CREATE TABLE t%d (id INT PRIMARY KEY);", i)
	}
	t.exec(script.String())
	t.register(stack.Config{"snapshot.mode": "initial", "table.include.list": `many\.t\d+`, "signal.data.collection": ""})
	all := t.await("Initial Snapshot", "COMPLETED")
	if len(all) != 3+2*tables {
		t.Errorf("there are %d notifications, want three for the snapshot and two for each table", len(all))
	}
	for _, n := range all[1 : len(all)-1] {
		if listed := n.Data["data_collections"]; strings.Count(listed, ",") != 100 || !strings.HasSuffix(listed, ",...") {
			t.Fatalf("%s lists %s", n.Type, listed)
		}
	}
	stack.Check(t, t.worker.Restart(t.name))
	t.await("Initial Snapshot", "SKIPPED")
}
