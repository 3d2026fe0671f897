package snapshot_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// A table of slowRows lasts long enough for anything to be done in the middle of it.
const slowRows, slowPace = 3000, 50

// midway returns once the snapshot has published a part of a table t.
func midway(t *testing.T, mode delivery, s shape, more stack.Config) (*lab, table) {
	t.Parallel()
	l := newLab(t, sharedDB, workers[mode])
	l.config = l.config.With(more)
	table := l.create("t", s, slowRows)
	l.start(slowPace)
	l.awaitRows("t", 20)
	return l, table
}

// goOn changes a table, sees the same session read more of it, changes it again, and finishes.
func (l *lab) goOn(t table) status {
	l.t.Helper()
	l.churn(t)
	l.catchUp("after_the_change")
	before := l.progressOf(l.await("a status", func(status) bool { return true }), t.name).Rows
	// A pass whose overlay happens to catch a change of every row has the whole table at once.
	l.await("more rows of "+t.name, func(s status) bool {
		now := l.progressOf(s, t.name)
		before = min(before, now.Rows) // a reading may start again
		return now.Rows >= before+20 || now.State == "done"
	})
	l.churn(t)
	l.hurry()
	return l.finish()
}

func TestStatementsThatKeepTheFrontier(t *testing.T) {
	t.Parallel()
	const copied = "CREATE TABLE %[1]s LIKE t; ALTER TABLE %[1]s ADD added INT FIRST; INSERT INTO %[1]s (n, rev, id) SELECT n, rev, id FROM t;"
	for name, script := range map[string]string{
		"ALTER":  "ALTER TABLE t ADD added INT FIRST; ALTER TABLE t MODIFY id VARCHAR(20) COLLATE utf8mb4_unicode_ci COMMENT 'the key' FIRST; ALTER TABLE t FORCE",
		"gh-ost": "CREATE TABLE _t_ghc (hint TEXT);" + fmt.Sprintf(copied, "_t_gho") + "RENAME TABLE t TO _t_del, _t_gho TO t; DROP TABLE _t_del, _t_ghc",
		"gh-ost in two steps": "CREATE TABLE _t_ghc (hint TEXT);" + fmt.Sprintf(copied, "_t_gho") +
			"ALTER TABLE t RENAME _t_del; DO SLEEP(1); ALTER TABLE _t_gho RENAME t; DROP TABLE _t_del, _t_ghc",
		"pt-osc": fmt.Sprintf(copied, "_t_new") + "CREATE TRIGGER pt_osc_t_del AFTER DELETE ON t FOR EACH ROW DELETE FROM _t_new WHERE id = OLD.id;" +
			"DELETE FROM t WHERE n % 50 = 0; RENAME TABLE t TO _t_old, _t_new TO t; DROP TABLE _t_old",
		"huge transaction": "ALTER TABLE t ADD pad TEXT; BEGIN; UPDATE t SET pad = REPEAT('x', 4000); UPDATE t SET pad = NULL, rev = rev + 1; COMMIT",
		"write lock":       "LOCK TABLES t WRITE; UPDATE t SET rev = rev + 1; DO SLEEP(2); UNLOCK TABLES",
	} {
		t.Run(name, func(t *testing.T) {
			l, table := midway(t, exactlyOnce, textKey, stack.Config{"errors.max.retries": "0"})
			l.exec(script)
			l.goOn(table)
			l.expectClean("t")
		})
	}
}

func TestStatementsThatVoidTheFrontier(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		shape
		script string
	}{
		"type":      {integerKey, "ALTER TABLE t MODIFY id VARCHAR(12)"},
		"collation": {textKey, "ALTER TABLE t MODIFY id VARCHAR(20) COLLATE utf8mb4_bin"},
		"columns":   {compositeKey, "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, region)"},
		"labels":    {enumKey, "ALTER TABLE t MODIFY size ENUM('large','medium','small')"},
	} {
		t.Run(name, func(t *testing.T) {
			l, table := midway(t, exactlyOnce, c.shape, stack.Config{"message.key.columns": `.*\.t:n`})
			l.exec(c.script)
			l.await("the table to be read again", func(s status) bool { return l.progressOf(s, "t").Repeated > 0 })
			l.goOn(table)
			l.expectEqual("t")
		})
	}
}

func TestTruncated(t *testing.T) {
	l, table := midway(t, exactlyOnce, textKey, stack.Config{"skipped.operations": "none"})
	l.exec("CREATE TEMPORARY TABLE kept SELECT * FROM t; TRUNCATE t; INSERT INTO t SELECT * FROM kept WHERE n % 4 > 0")
	l.churn(table)
	l.catchUp("after_the_change")
	l.hurry()
	l.finish()
	l.expectClean("t")
}

func TestDropped(t *testing.T) {
	l, _ := midway(t, plain, integerKey, nil)
	l.exec("DROP TABLE t")
	s := l.await("the snapshot's end", func(s status) bool { return !s.Snapshot.Running })
	if state := l.progressOf(s, "t").State; state != "dropped" {
		t.Errorf("the table is %s", state)
	}
	read := len(l.events("t"))
	l.create("t", integerKey, 10)
	l.finish()
	if later := l.events("t")[read:]; len(later) != 10 || slices.ContainsFunc(later, func(e event) bool { return e.Op != "c" }) {
		t.Errorf("the new table gave %v", later)
	}
}

func TestRenamed(t *testing.T) {
	l, table := midway(t, exactlyOnce, integerKey, stack.Config{"table.exclude.list": `.*\.outside`})
	l.exec("RENAME TABLE t TO within")
	table.name = "within"
	l.churn(table)
	l.awaitRows("within", 20)
	l.exec("RENAME TABLE within TO outside")
	l.await("the snapshot's end", func(s status) bool { return !s.Snapshot.Running })
	l.exec("RENAME TABLE outside TO back")
	table.name = "back"
	l.goOn(table)
	l.expectClean("back")
	if slices.Contains(stack.Must(broker.Topics())(t), l.topic("outside")) {
		t.Error("a table outside the filters has a topic")
	}
}

func TestRenamedWithinTheFilters(t *testing.T) {
	l, table := midway(t, exactlyOnce, compositeKey, nil)
	l.exec("RENAME TABLE t TO u")
	table.name = "u"
	l.goOn(table)
	l.expectClean("u")
}

// killConnections ends those of the connector's account that match a condition.
func (l *lab) killConnections(condition string) {
	for _, row := range l.query("SELECT id FROM information_schema.processlist WHERE user = '" + l.name + "' AND " + condition) {
		_ = l.session.Exec("KILL " + row[0]) // it may have ended meanwhile
	}
}

func TestConnectionsKilled(t *testing.T) {
	l, table := midway(t, plain, textKey, stack.Config{"snapshot.max.threads": "2"})
	for _, which := range []string{"command NOT LIKE 'Binlog%'", "command LIKE 'Binlog%'", "TRUE"} {
		l.churn(table)
		l.killConnections(which)
		l.awaitRows("t", 2*slowPace)
	}
	l.hurry()
	l.finish()
	l.expectClean("t")
}

func TestXA(t *testing.T) {
	l, table := midway(t, exactlyOnce, integerKey, nil)
	sessions := map[string]*stack.Session{"COMMIT": l.newSession(), "ROLLBACK": l.newSession()}
	for i, end := range slices.Sorted(maps.Keys(sessions)) {
		l.check(sessions[end].Exec(fmt.Sprintf("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED; XA START '%[1]s'; "+
			"UPDATE t SET rev = 7 WHERE n %% 4 = %[2]d; XA END '%[1]s'; XA PREPARE '%[1]s'", l.name+end, i)))
	}
	l.catchUp("after_the_prepare")
	l.awaitRows("t", 20) // the frontier passes rows that are prepared
	for end, session := range sessions {
		l.check(session.Exec(fmt.Sprintf("XA %s '%s'", end, l.name+end)))
	}
	l.goOn(table)
	l.expectClean("t")
}

func TestMessageKeyOfOtherColumns(t *testing.T) {
	l, table := midway(t, exactlyOnce, textKey, stack.Config{"message.key.columns": `.*\.t:n`})
	l.exec("UPDATE t SET n = -n WHERE n % 3 = 0")
	l.goOn(table)
	l.expectClean("t")
}

func TestTransactionMetadataCountsWhatIsPublished(t *testing.T) {
	l, table := midway(t, exactlyOnce, textKey, stack.Config{"provide.transaction.metadata": "true"})
	l.goOn(table)
	l.expectClean("t")
	published := map[string]int{}
	for _, e := range l.events("t") {
		if e.Transaction.ID != "" {
			published[e.Transaction.ID]++
		}
	}
	counted := map[string]int{}
	for _, record := range stack.Must(broker.Read(stack.Committed, l.name+".transaction"))(t) {
		var end struct {
			ID     string
			Tables []struct {
				Name   string `json:"data_collection"`
				Events int    `json:"event_count"`
			} `json:"data_collections"`
		}
		l.check(json.Unmarshal(record.Value, &end))
		for _, table := range end.Tables {
			if table.Name == l.name+".t" {
				counted[end.ID] += table.Events
			}
		}
	}
	if len(published) == 0 || !maps.Equal(counted, published) {
		t.Errorf("the END records count %v\nand the topic has %v", counted, published)
	}
}

func TestOutboxRowIsPublished(t *testing.T) {
	l, _ := midway(t, plain, integerKey, nil)
	l.exec("BEGIN; INSERT INTO t (n, id) VALUES (-1, 1000000); DELETE FROM t WHERE n = -1; COMMIT")
	l.catchUp("after_the_change")
	l.hurry()
	l.finish()
	l.expectClean("t")
	var ops []string
	for _, e := range l.events("t") {
		if e.key == `{"id":1000000}` {
			ops = append(ops, e.Op)
		}
	}
	if got := strings.Join(ops, " "); got != "r d" {
		t.Errorf("the row gave %q", got)
	}
}
