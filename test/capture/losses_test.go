package capture_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func TestEventsThatArePassedOverMarkTheirTable(t *testing.T) {
	for property, script := range map[string]string{
		"inconsistent.schema.handling.mode":      "SET sql_log_bin=0; ALTER TABLE u ADD n INT; SET sql_log_bin=1; INSERT INTO u (id) VALUES (1)",
		"event.processing.failure.handling.mode": "SET binlog_row_image=MINIMAL; INSERT INTO u (id) VALUES (1)",
	} {
		for _, mode := range []string{"warn", "skip"} {
			t.Run(property+"="+mode, func(t *testing.T) {
				c := newCapture(t, withGTIDs, plainTable+"; CREATE TABLE u (id INT PRIMARY KEY, at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, word TEXT)", nil)
				c.catchUp()
				c.exec(script)
				_ = c.stops("c.u", property)
				c.configure(stack.Config{property: mode})
				c.follows("INSERT INTO t VALUES (2)", created(2))
				if len(c.status.Diverged) != 1 || !strings.Contains(c.status.Diverged["c.u"], property) {
					t.Errorf("diverged: %v", c.status.Diverged)
				}
				if warned := strings.Contains(c.log.String(), "passing over an event"); warned != (mode == "warn") {
					t.Errorf("the log is:\n%s", &c.log)
				}
			})
		}
	}
}

func TestATableIsPublishedAgainOnceItsDefinitionCanBeKnown(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"inconsistent.schema.handling.mode": "skip"})
	stack.Check(t, c.db.Purge()) // or its CREATE would be recalled
	c.setOffset(c.here())
	c.follows("INSERT INTO t VALUES (1); ALTER TABLE t RENAME COLUMN id TO n; INSERT INTO t VALUES (2); ALTER TABLE t RENAME COLUMN n TO id; INSERT INTO t VALUES (3)", created(3))
}

func TestFullRowMetadataIsTheLastResort(t *testing.T) {
	c := newCapture(t, withGTIDs, "SET GLOBAL binlog_row_metadata=FULL; CREATE TABLE t (id INT UNSIGNED PRIMARY KEY, word VARCHAR(9) CHARSET latin1, size ENUM('s','l'))", nil)
	defer c.exec("SET GLOBAL binlog_row_metadata=DEFAULT")
	c.setOffset(c.here())
	c.follows("INSERT INTO t VALUES (4294967295,'é','l'); ALTER TABLE t DROP word, RENAME COLUMN size TO cut; INSERT INTO t VALUES (2,'s'); DROP TABLE t",
		`c t {"id":4294967295,"word":"é","size":"l"}`, `c t {"id":2,"cut":"s"}`)
}

func TestNothingAboutAnUncapturedTableIsAStop(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"table.include.list": "c.t", "skipped.operations": "none"})
	c.catchUp()
	c.follows("SET sql_log_bin=0; CREATE TABLE u (id INT PRIMARY KEY, j JSON); SET sql_log_bin=1, binlog_row_image=MINIMAL; INSERT INTO u VALUES (1,'[1]'); UPDATE u SET j='[2]'; "+
		"ALTER TABLE u ADD n INT; TRUNCATE u; SET binlog_format=STATEMENT; INSERT INTO u (id) SELECT id FROM t; CREATE TABLE v SELECT * FROM t; "+
		"SET binlog_format=ROW; DROP TABLE u; INSERT INTO t VALUES (1)", created(1))
}

func TestAStatementThatReachesACapturedTableIsAStop(t *testing.T) {
	for name, statement := range map[string]string{
		"directly":           "INSERT INTO t VALUES (1)",
		"through a view":     "INSERT INTO v VALUES (1)",
		"through a trigger":  "INSERT INTO u VALUES (1)",
		"through a function": "DO f()",
	} {
		t.Run(name, func(t *testing.T) {
			c := newCapture(t, withGTIDs, plainTable+"; CREATE TABLE u (id INT); CREATE VIEW v AS SELECT * FROM t; "+
				"CREATE TRIGGER copying AFTER INSERT ON u FOR EACH ROW INSERT INTO t VALUES (NEW.id)", stack.Config{"table.include.list": "c.t"})
			session := stack.Must(c.db.Session())(t)
			defer func() { _ = session.Close() }()
			stack.Must(session.Execute("CREATE FUNCTION c.f() RETURNS INT DETERMINISTIC BEGIN INSERT INTO t VALUES (1); RETURN 1; END"))(t)
			c.catchUp()
			c.exec("SET binlog_format=STATEMENT; " + statement + "; SET binlog_format=ROW; INSERT INTO t VALUES (2)")
			c.setOffset(c.stops("logged as text", "statement.events.handling.mode").Error())
			c.catchUp()
			c.delivered(created(2))
		})
	}
}

func TestLoggedTemporaryTablesAreNotTakenForCapturedOnes(t *testing.T) {
	for _, db := range []*stack.MySQL{withoutGTIDs, mariaDB(t)} {
		c := newCapture(t, db, plainTable, stack.Config{"skipped.operations": "none"})
		c.catchUp()
		session := stack.Must(db.Session())(t)
		t.Cleanup(func() { _ = session.Close() })
		stack.Check(t, session.Exec("USE c; SET binlog_format=STATEMENT; CREATE TEMPORARY TABLE t (id INT); CREATE TEMPORARY TABLE u (id INT)"))
		c.follows("INSERT INTO t VALUES (1)", created(1))
		stack.Check(t, session.Exec("INSERT INTO t SELECT id FROM u; ALTER TABLE t CHANGE id other INT UNSIGNED; CREATE INDEX i ON t (other); TRUNCATE t; "+
			"ALTER TABLE u RENAME v; INSERT INTO v VALUES (1)"))
		c.follows("INSERT INTO t VALUES (-2)", created(-2))
		stack.Check(t, session.Exec("DROP TABLE t; INSERT INTO t SELECT id + 5 FROM v"))
		_ = c.stops("c.t", "logged as text")
		stack.Check(t, session.Exec("DROP TABLE v"))
	}
}

func TestATableThatIsVersionedByTransactionIsAStop(t *testing.T) {
	c := newCapture(t, mariaDB(t), "CREATE TABLE t (id INT, s BIGINT UNSIGNED AS ROW START, e BIGINT UNSIGNED AS ROW END, PERIOD FOR SYSTEM_TIME (s, e)) WITH SYSTEM VERSIONING", nil)
	c.catchUp()
	c.exec("INSERT INTO t (id) VALUES (1)")
	_ = c.stops("c.t", "versioned by transaction id")
}

func TestTheStatusNamesCascadingKeys(t *testing.T) {
	child := func(name, action string) string {
		return fmt.Sprintf("CREATE TABLE %s (id INT, CONSTRAINT of_%[1]s FOREIGN KEY (id) REFERENCES t (id) %s)", name, action)
	}
	c := newCapture(t, withGTIDs, strings.Join([]string{plainTable, child("early", "ON DELETE CASCADE"), child("strict", ""), child("other", "ON DELETE CASCADE")}, "; "),
		stack.Config{"table.exclude.list": "c.other"})
	for _, step := range [][2]string{
		{"DO 0", "map[c.early:[of_early]]"},
		{child("late", "ON UPDATE SET NULL"), "map[c.early:[of_early] c.late:[of_late]]"},
		{"ALTER TABLE early DROP FOREIGN KEY of_early; DROP TABLE late", "map[]"},
	} {
		if c.follows(step[0]); fmt.Sprint(c.status.Cascades) != step[1] {
			t.Errorf("after %s, the status names %v", step[0], c.status.Cascades)
		}
	}
}
