package start_test

import (
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

const tables = "table.include.list"

func TestAnAddedTable(t *testing.T) {
	onBoth(t, table("t", 1)+table("u", 1), func(s server) {
		l, quiet := s.life(stack.Config{tables: "s.t"}), s.life(stack.Config{tables: "s.t", "snapshot.mode": "no_data"})
		l.delivers(ids("r t", 1))
		quiet.delivers()
		s.exec(insert("t", 2) + insert("u", 2) + table("v", 1))
		l.set(tables, "s.[tuv]")
		l.delivers(ids("c t", 2), ids("c v", 1), ids("r u", 1, 2))
		quiet.set(tables, "s.[tuv]")
		quiet.delivers(ids("c t", 2), ids("c u", 2), ids("c v", 1))
		l.set(tables, "s.v,s.u,s.t")
		l.delivers()
	})
}

func TestATableThatIsRemovedAndAddedAgain(t *testing.T) {
	onBoth(t, table("t")+table("u", 1, 2), func(s server) {
		l := s.life(nil)
		l.delivers(ids("r u", 1, 2))
		l.properties = stack.Config{"table.exclude.list": "s.u"}
		s.exec("DELETE FROM u WHERE id = 1")
		l.delivers()
		l.properties = stack.Config{tables: "s.t"}
		l.delivers()
		if len(l.status.Diverged) > 0 {
			s.t.Errorf("a table that is not captured has diverged: %v", l.status.Diverged)
		}

		s.exec(insert("u", 3))
		l.properties = nil
		l.delivers(ids("c u", 3), ids("r u", 2, 3))
		says(s.t, l.status.Diverged["s.u"], "outside the filters")
		l.delivers()
	})
}

func TestACrashWhileNewFiltersAreStored(t *testing.T) {
	onBoth(t, table("t")+table("u", 1), func(s server) {
		for _, entry := range []string{"snapshot/", "checkpoint", "filters"} {
			l := s.life(stack.Config{tables: "s.t"})
			l.delivers()
			l.set(tables, "s.t,s.u")
			l.crashAt = func(key string) bool { return strings.HasPrefix(key, entry) }
			l.stops(errCrash.Error())
			l.crashAt = nil
			l.delivers(ids("r u", 1))
			l.delivers()
		}
	})
}

func TestTablesThatCountAsDone(t *testing.T) {
	onBoth(t, table("t", 1)+table("outside", 7), func(s server) {
		l := s.life(stack.Config{tables: "s.t,s.made,s.brought"})
		l.moveTo(s.here(), "")
		l.delivers()
		s.exec(table("made", 1) +
			"CREATE TABLE _t_gho LIKE t; INSERT INTO _t_gho SELECT * FROM t; RENAME TABLE t TO _t_del, _t_gho TO t; DROP TABLE _t_del;" + insert("t", 2) +
			"CREATE TABLE _t_new LIKE t; INSERT INTO _t_new SELECT * FROM t; RENAME TABLE t TO _t_old, _t_new TO t; DROP TABLE _t_old;" + insert("t", 3))
		l.delivers(ids("c made", 1), ids("c t", 2, 3))
		l.set(tables, "s.t,s.made,s.brought,s.other")
		l.delivers()

		// No topic has seen the rows of a table that a RENAME brings in.
		s.exec("RENAME TABLE outside TO brought")
		l.delivers(ids("r brought", 7))
	})
}

func TestFiltersThatMatchNoTable(t *testing.T) {
	s := use(t, withGTIDs, "")
	l := s.life(stack.Config{tables: "s.t,s.u", "snapshot.include.collection.list": "s.t", overrides: "s.u", overrides + ".s.u": "SELECT 1"})
	l.delivers()
	says(t, strings.Join(l.status.Unmatched, "\n"), "no known table", "database.include.list: `s`", tables+": `s.t`", tables+": `s.u`",
		"snapshot.include.collection.list: `s.t`", overrides+": `s.u`")
	s.exec(table("t"))
	if l.delivers(); len(l.status.Unmatched) != 2 {
		t.Errorf("with only s.u missing, the status says %q", l.status.Unmatched)
	}
	s.exec(table("u"))
	l.delivers()
	equal(t, l.status.Unmatched)
}

// reader makes a user who can read the binlog, and no table of database s.
func (s server) reader() stack.Config {
	s.t.Helper()
	s.exec("DROP USER IF EXISTS reader; CREATE USER reader IDENTIFIED BY 'pw'; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader;" +
		"GRANT SELECT ON performance_schema.* TO reader")
	return stack.Config{"database.user": "reader", "database.password": "pw"}
}

func TestATableThatTheUserCannotSeeAtFirst(t *testing.T) {
	onBoth(t, table("t", 1)+table("u", 1)+table("v", 1)+table("w", 1), func(s server) {
		l := s.life(s.reader().With(stack.Config{tables: "s.t,s.u"}))
		s.exec("GRANT SELECT ON t TO reader")
		l.delivers(ids("r t", 1))
		says(s.t, strings.Join(l.status.Unmatched, ""), "`s.u`", "can see")

		s.exec("GRANT SELECT ON u TO reader")
		l.delivers(ids("r u", 1))
		equal(s.t, l.status.Unmatched)

		s.exec("GRANT SELECT ON v TO reader; GRANT SELECT ON w TO reader; ALTER TABLE w RENAME COLUMN id TO n")
		l.set(tables, "s.[t-w]")
		l.delivers(ids("r v", 1), []string{`r w {"n":1}`})
		l.delivers()
	})
}

// It has a server of its own, so that other tests run while the connector waits for DDL that might explain the refusal.
func TestATableThatTheUserMayNotRead(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	s := use(t, db, table("t", 1)+"CREATE TABLE u (id INT PRIMARY KEY, secret INT); INSERT INTO u VALUES (1, 2)")
	for _, grant := range []string{"INSERT", "SELECT (id)"} {
		l := s.life(s.reader())
		s.exec("GRANT SELECT ON t TO reader; GRANT " + grant + " ON u TO reader")
		l.stops("s.u", "GRANT SELECT")
		early := l.take()
		s.exec("GRANT SELECT ON u TO reader")
		l.delivers(append(ids("r t", 1), `r u {"id":1,"secret":2}`)[len(early):])
	}
}
