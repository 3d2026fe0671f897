package capture_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

const (
	onlyCapturedTables    = "schema.history.internal.store.only.captured.tables.ddl"
	onlyCapturedDatabases = "schema.history.internal.store.only.captured.databases.ddl"
)

func TestOnlineSchemaChangesNeedNoSetUp(t *testing.T) {
	for name, settings := range map[string]stack.Config{
		"all tables":     nil,
		"one table":      {"table.include.list": "c.t"},
		"a narrow topic": {"table.include.list": "c.t", onlyCapturedTables: "true"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCapture(t, withGTIDs, plainTable+"; INSERT INTO t VALUES (1)", settings)
			c.catchUp()
			c.follows("CREATE /* gh-ost */ TABLE _t_ghc (hint TEXT); INSERT INTO _t_ghc VALUES ('state'); CREATE /* gh-ost */ TABLE _t_gho LIKE t; ALTER TABLE _t_gho ADD a INT; "+
				"INSERT INTO _t_gho (id) SELECT id FROM t; INSERT INTO t VALUES (2); INSERT INTO _t_gho (id) VALUES (2)", created(2))
			if logged := strings.Count(c.log.String(), "c._t_gho"); settings == nil && logged != 1 {
				t.Errorf("the log names the working table %d times:\n%s", logged, &c.log)
			}
			c.follows("RENAME TABLE t TO _t_del, _t_gho TO t; DELETE FROM _t_del; DROP TABLE _t_del, _t_ghc; INSERT INTO t VALUES (3,3)", `c t {"id":3,"a":3}`)
			c.follows("CREATE TABLE _t_new LIKE t; ALTER TABLE _t_new DROP a; CREATE TRIGGER pt_osc_c_t_ins AFTER INSERT ON t FOR EACH ROW REPLACE INTO _t_new VALUES (NEW.id); "+
				"INSERT INTO _t_new SELECT id FROM t; INSERT INTO t VALUES (4,4); RENAME TABLE t TO _t_old, _t_new TO t; DROP TABLE _t_old; INSERT INTO t VALUES (5)",
				`c t {"id":4,"a":4}`, created(5))
			if len(c.status.Diverged) > 0 {
				t.Errorf("diverged: %v", c.status.Diverged)
			}
		})
	}
}

func TestTablesThatOnlyHaveTheNamesOfWorkingTables(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable+"; CREATE TABLE _t_del LIKE t", stack.Config{"table.include.list": `c\..*,c\._t_new`})
	c.catchUp()
	c.follows("CREATE TABLE _t_old LIKE t; CREATE TABLE _t_new LIKE t; CREATE TABLE __t_new LIKE t; "+
		"INSERT INTO _t_del VALUES (1); INSERT INTO _t_old VALUES (2); INSERT INTO _t_new VALUES (3); INSERT INTO __t_new VALUES (4)",
		`c _t_del {"id":1}`, `c _t_old {"id":2}`, `c _t_new {"id":3}`)
}

// announced compares the first three words of each new schema-change record's statement.
func (c *capture) announced(want ...string) {
	c.t.Helper()
	var got []string
	for _, r := range c.records() {
		words := strings.Fields(strings.NewReplacer("`", "", "IF EXISTS ", "").Replace(r.DDL))
		got = append(got, strings.Join(words[:min(3, len(words))], " "))
	}
	if got = slices.DeleteFunc(got, func(text string) bool { return strings.HasPrefix(text, "SET ") }); !slices.Equal(got, want) {
		c.t.Fatalf("announced %q\nwant      %q", got, want)
	}
}

func TestANarrowSchemaChangeTopic(t *testing.T) {
	const changes = "CREATE DATABASE elsewhere; CREATE TABLE elsewhere.t (id INT); DROP DATABASE elsewhere; ALTER TABLE u ADD n INT; ALTER TABLE t ADD n INT; " +
		"FLUSH TABLES; ALTER DATABASE c CHARSET latin1; RENAME TABLE t TO v, u TO t"
	run := func(narrowing string) *capture {
		c := newCapture(t, withGTIDs, plainTable+"; CREATE TABLE u (id INT)", stack.Config{"include.schema.changes": "true", "table.include.list": "c.t", narrowing: "true"})
		c.catchUp()
		return c
	}
	c := run(onlyCapturedTables)
	c.announced("DROP TABLE c.t", "DROP DATABASE c", "CREATE DATABASE c", "USE c", "CREATE TABLE t")
	c.exec(changes)
	c.catchUp()
	c.announced("ALTER TABLE t", "RENAME TABLE u")

	c.exec("RENAME TABLE t TO spare, v TO t, spare TO v; RENAME TABLE v TO spare, spare TO v")
	c.catchUp()
	c.announced("RENAME TABLE t", "RENAME TABLE v")
	c.startAnew(stack.Config{"include.schema.changes": "true", "table.include.list": "c.v,c.t", onlyCapturedTables: "true"})
	c.catchUp()
	c.announced("DROP TABLE c.v", "DROP TABLE c.t", "DROP DATABASE c", "CREATE DATABASE c", "USE c", "CREATE TABLE v", "CREATE TABLE t")

	c = run(onlyCapturedDatabases)
	c.announced("DROP TABLE c.t", "DROP TABLE c.u", "DROP DATABASE c", "CREATE DATABASE c", "USE c", "CREATE TABLE t", "CREATE TABLE u")
	c.exec(changes)
	c.catchUp()
	c.announced("ALTER TABLE u", "ALTER TABLE t", "FLUSH TABLES", "ALTER DATABASE c", "RENAME TABLE t", "RENAME TABLE u")
}

func TestFilteredStatementsAreStillFollowed(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, nil)
	c.catchUp()
	c.configure(stack.Config{"include.schema.changes": "true", "internal.schema.history.internal.ddl.filter": "alter table .*,delete from .*"})
	c.follows("ALTER TABLE t\nADD n INT; INSERT INTO t VALUES (1,2); SET binlog_format=STATEMENT; DELETE FROM t WHERE id=1", `c t {"id":1,"n":2}`)
	if c.status.Diverged["c.t"] == "" {
		t.Errorf("diverged: %v", c.status.Diverged)
	}
}

func TestTheGuardrail(t *testing.T) {
	limit := stack.Config{"guardrail.collections.max": "1", "table.include.list": "c.t"}
	c := newCapture(t, withGTIDs, plainTable+"; CREATE TABLE u (id INT)", limit.With(stack.Config{"guardrail.collections.limit.action": "fail"}))
	_ = c.stops("guardrail.collections.max is 1")
	c.configure(limit.With(stack.Config{"guardrail.collections.limit.action": "fail", onlyCapturedTables: "true"}))
	c.catchUp()
	c.configure(limit)
	if c.follows("INSERT INTO t VALUES (1)", created(1)); !strings.Contains(c.log.String(), "guardrail.collections.max") {
		t.Errorf("the log has no warning:\n%s", &c.log)
	}
}

func TestATableMayNotTakeASideTopic(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, withMetadata.With(stack.Config{"topic.transaction": "c.t"}))
	c.catchUp()
	c.exec("INSERT INTO t VALUES (1)")
	err := connector.New(c.settings, byTopic{c}, connector.Options{Log: c.logger(), StopAtEnd: true}).Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "the transaction topic") {
		t.Errorf("the connector ended with %v", err)
	}
}

// byTopic routes tables as Kafka's sink does.
type byTopic struct{ *capture }

func (byTopic) Route(id schemas.TableID) string { return "p." + id.String() }

func TestSequencesAreNotPublished(t *testing.T) {
	c := newCapture(t, mariaDB(t), plainTable+"; CREATE SEQUENCE early NOCACHE", nil)
	c.catchUp()
	c.follows("CREATE SEQUENCE late START WITH 5 NOCACHE; INSERT INTO t VALUES (NEXTVAL(early)), (NEXTVAL(late)); ALTER SEQUENCE late RESTART 9; "+
		"RENAME TABLE late TO later; INSERT INTO t VALUES (NEXTVAL(later)); DROP SEQUENCE early, later", created(1), created(5), created(9))
}
