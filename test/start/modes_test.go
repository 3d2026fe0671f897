package start_test

import (
	"fmt"
	"testing"
	"time"
	"unicode"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

func mode(name string, switches ...string) stack.Config {
	properties := stack.Config{"snapshot.mode": name}
	for _, name := range switches {
		properties["snapshot.mode.configuration.based."+name] = "true"
	}
	return properties
}

// Each mode starts, restarts after an insert, and restarts after the binlog of another is purged.
func TestModes(t *testing.T) {
	onBoth(t, "", func(s server) {
		s.purge()
		s.exec(table("t", 1))
		first, change, all := ids("r t", 1), ids("c t", 2), ids("r t", 1, 2, 3)
		changeAndRows := append(ids("c t", 2), ids("r t", 1, 2)...)
		trials := []struct {
			*life
			start, restart, purged []string
			stops, diverges        bool
		}{
			{life: s.life(nil), start: first, restart: change, stops: true},
			{life: s.life(mode("initial_only")), start: first},
			{life: s.life(mode("always")), start: first, restart: changeAndRows, purged: all, diverges: true},
			{life: s.life(mode("when_needed")), start: first, restart: change, purged: all, diverges: true},
			{life: s.life(mode("no_data")), restart: change, stops: true},
			{life: s.life(mode("schema_only")), restart: change, stops: true},
			{life: s.life(mode("never")), start: ids("c t", 1), restart: change, stops: true},
			{life: s.life(mode("configuration_based"))},
			{life: s.life(mode("configuration_based", "start.stream")), restart: change, stops: true},
			{life: s.life(mode("configuration_based", "start.stream", "snapshot.on.data.error")), restart: change, diverges: true},
			{life: s.life(mode("configuration_based", "snapshot.data")), start: first, restart: changeAndRows, stops: true},
			{life: s.life(mode("configuration_based", "snapshot.data", "start.stream", "snapshot.on.data.error")), start: first, restart: changeAndRows, purged: all, diverges: true},
		}
		for _, trial := range trials {
			s.t.Log(trial.properties)
			trial.delivers(trial.start)
		}
		s.exec(insert("t", 2))
		for _, trial := range trials {
			s.t.Log(trial.properties)
			trial.delivers(trial.restart)
		}
		s.exec(insert("t", 3))
		s.purge()
		for _, trial := range trials {
			if s.t.Log(trial.properties); trial.stops {
				trial.life.stops("purged")
			} else if trial.delivers(trial.purged); trial.diverges {
				says(s.t, trial.status.Diverged["*.*"], "binlog was lost")
			}
		}
	})
}

func TestWhenNeededAfterAReset(t *testing.T) {
	onBoth(t, "", func(s server) {
		s.reset()
		s.exec(table("t", 1))
		l := s.life(mode("when_needed"))
		l.delivers(ids("r t", 1))
		// The new file has the old one's name, and differs in the second of its making.
		nextSecond()
		s.reset()
		s.exec(insert("t", 2, 3, 4, 5))
		l.delivers(ids("r t", 1, 2, 3, 4, 5))
	})
}

func nextSecond() time.Time {
	next := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(next) + 20*time.Millisecond)
	return next
}

func TestChangesOfMode(t *testing.T) {
	onBoth(t, table("t", 1), func(s server) {
		l := s.life(mode("initial_only"))
		l.delivers(ids("r t", 1))
		for i, name := range []string{"initial", "no_data", "recovery", "when_needed"} {
			s.exec(insert("t", 2+i))
			l.properties = mode(name)
			l.delivers(ids("c t", 2+i))
		}
		l = s.life(mode("no_data"))
		l.delivers()
		l.properties = mode("initial")
		l.delivers()
	})
}

func TestAnUnfinishedSnapshotUnderOtherSettings(t *testing.T) {
	onBoth(t, table("t", 1)+table("u", 1), func(s server) {
		both := append(ids("r t", 1), ids("r u", 1)...)
		for _, trial := range []struct {
			properties stack.Config
			want       []string
			diverged   int
		}{
			{mode("always"), both, 0},
			{mode("recovery"), both, 0},
			{stack.Config{"scan.startup.mode": "latest-offset"}, both, 0},
			{mode("no_data"), nil, 2},
			{stack.Config{"snapshot.include.collection.list": "s.u"}, ids("r u", 1), 1},
			{stack.Config{"table.exclude.list": "s.u"}, ids("r t", 1), 0},
		} {
			l := s.life(nil)
			l.leavesUnread()
			l.properties = trial.properties
			if l.delivers(trial.want); len(l.status.Diverged) != trial.diverged {
				s.t.Errorf("under %v, the diverged tables are %v", trial.properties, l.status.Diverged)
			}
		}
	})
}

func TestLostState(t *testing.T) {
	onBoth(t, table("t", 1), func(s server) {
		s.life(mode("schema_only_recovery")).stops("has none")
		l := s.life(nil)
		l.leavesUnread()
		l.loseState()
		l.delivers(ids("r t", 1))

		for i, way := range []stack.Config{mode("recovery"), mode("configuration_based", "start.stream", "snapshot.on.schema.error")} {
			l.loseState()
			s.exec(insert("t", 2+i))
			l.properties = nil
			l.stops("state topic", "snapshot.mode=recovery")
			l.properties = way
			l.delivers(ids("c t", 2+i))
		}
	})
}

func TestDeletedAndMovedOffsets(t *testing.T) {
	onBoth(t, table("t", 1), func(s server) {
		l, before := s.life(nil), s.here()
		l.delivers(ids("r t", 1))
		s.exec(insert("t", 2))
		l.move = &offsets.Move{}
		l.delivers(ids("r t", 1, 2))
		l.moveTo(before, "")
		l.delivers(ids("c t", 2))
		l.move, l.properties = &offsets.Move{}, before.byFile()
		l.delivers(ids("c t", 2))

		l = s.life(nil)
		l.leavesUnread()
		l.moveTo(s.here(), "")
		l.delivers()
		says(s.t, l.status.Diverged["s.t"], "rows may be missing")
	})
}

func TestDebeziumsOffsets(t *testing.T) {
	onBoth(t, table("t", 1, 2), func(s server) {
		offset := s.here()
		s.exec("DELETE FROM t WHERE id = 1;" + insert("t", 3))
		changes, again := append(ids("d t", 1), ids("c t", 3)...), [][]string{ids("r t", 1), ids("d t", 1), ids("r t", 2, 3)}
		for fields, want := range map[string][][]string{
			"": {changes},
			`,"snapshot":"INITIAL","snapshot_completed":true`: {changes},
			`,"snapshot":"INCREMENTAL"`:                       {changes},
			`,"snapshot":"INITIAL"`:                           again,
			`,"snapshot":true`:                                again,
		} {
			l := s.life(nil)
			l.moveTo(offset, fields)
			l.delivers(want...)
			l.delivers()
		}

		l := s.life(mode("no_data"))
		l.moveTo(offset, `,"snapshot":"INITIAL"`)
		l.stops("unfinished snapshot", "snapshot.mode=initial")
		s.purge()
		l.properties = nil
		l.delivers(ids("r t", 2, 3))
	})
}

func TestAnAdoptedOffsetRecallsDefinitions(t *testing.T) {
	onBoth(t, table("t"), func(s server) {
		l := s.life(nil)
		l.moveTo(s.here(), "")
		s.exec(insert("t", 1) + "ALTER TABLE t RENAME COLUMN id TO n;" + insert("t", 2))
		l.delivers(ids("c t", 1), []string{`c t {"n":2}`})
	})
}

func TestStateFromBeforeSnapshots(t *testing.T) {
	onBoth(t, table("t", 1), func(s server) {
		l := s.life(stack.Config{"snapshot.mode": "no_data", "table.include.list": "s.t"})
		s.exec(table("u", 1))
		l.delivers()
		delete(l.stored, "filters")
		s.exec(insert("t", 2))
		l.set("snapshot.mode", "initial")
		l.delivers(ids("c t", 2))
		l.set("table.include.list", "s.t,s.u")
		l.delivers(ids("r u", 1))
	})
}

const overrides = "snapshot.select.statement.overrides"

func TestNarrowedSnapshots(t *testing.T) {
	onBoth(t, table("t", 1, 2, 3)+table("u", 1)+table("v", 1), func(s server) {
		l := s.life(stack.Config{
			"snapshot.include.collection.list": `s\.[tu]`, overrides: "`s`.`t`", overrides + ".s.t": "SELECT * FROM s.t WHERE id > 1 ORDER BY id DESC;",
		})
		l.leavesUnread()
		s.exec(insert("t", 0) + insert("v", 2))
		l.delivers(ids("c t", 0), ids("c v", 2), ids("r t", 2, 3), ids("r u", 1))

		l = s.life(stack.Config{tables: "s.t", overrides: "s.t", overrides + ".s.t": "SELECT nothing FROM s.t"})
		l.stops("s.t", "nothing")
		l.set(overrides+".s.t", "SELECT 7 AS id")
		l.delivers(ids("r t", 7))
	})
}

func TestAnOverrideOnAServerThatFoldsNames(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{Options: []string{"--lower-case-table-names=1"}}))(t)
	l := use(t, db, table("Orders", 1, 2)).life(stack.Config{overrides: "S.Orders", overrides + ".S.Orders": "SELECT * FROM S.Orders WHERE id = 2"})
	l.delivers(ids("r orders", 2))

	s := use(t, db, table("`ÄẞȺ`", 1))
	l = s.life(nil)
	l.delivers(ids("r äẞȺ", 1))
	s.exec("RENAME TABLE `ÄẞȺ` TO `ÖẞȺ`;" + insert("`ÖẞȺ`", 2))
	l.delivers(ids("c öẞȺ", 2))

	letters := []rune{}
	for r := rune(1); r <= 0xffff; r++ {
		if unicode.IsGraphic(r) {
			letters = append(letters, r)
		}
	}
	folded := s.query(fmt.Sprintf("SELECT HEX(LOWER(_utf8mb3 x'%x' COLLATE utf8mb3_general_ci))", string(letters)))[0][0]
	if folded != fmt.Sprintf("%X", mysql.FoldName(string(letters))) {
		t.Error("the server folds some letter otherwise")
	}
}

func TestTheServersLimitsOnQueriesDoNotStopAStart(t *testing.T) {
	s := use(t, withGTIDs, table("t", 1, 2, 3))
	s.exec("SET GLOBAL max_join_size = 1, sql_select_limit = 1")
	defer s.exec("SET GLOBAL max_join_size = DEFAULT, sql_select_limit = DEFAULT, sql_big_selects = DEFAULT")
	s.life(nil).delivers(ids("r t", 1, 2, 3))
}

func TestATableThatArrivesJustBeforeTheEndIsRead(t *testing.T) {
	onBoth(t, table("t", 1)+table("outside", 2), func(s server) {
		l := s.life(stack.Config{tables: "s.t,s.inside"})
		l.delivers(ids("r t", 1))
		s.exec("RENAME TABLE outside TO inside")
		l.delivers(ids("r inside", 2))
	})
}

func TestTableOrder(t *testing.T) {
	s := use(t, withGTIDs, table("a", 1, 2)+table("b", 1, 2, 3)+table("c", 1)+"ANALYZE TABLE a, b, c")
	a, b, c := ids("r a", 1, 2), ids("r b", 1, 2, 3), ids("r c", 1)
	s.life(nil).delivers(a, b, c)
	s.life(stack.Config{"table.include.list": "s.c,s.[ab]"}).delivers(c, a, b)
	s.life(stack.Config{"snapshot.tables.order.by.row.count": "ascending"}).delivers(c, a, b)
	s.life(stack.Config{"snapshot.tables.order.by.row.count": "descending"}).delivers(b, a, c)
}

func TestPace(t *testing.T) {
	const rows = 300
	all := make([]int, rows)
	for i := range all {
		all[i] = i
	}
	s := use(t, withGTIDs, table("t")+"BEGIN;"+insert("t", all...)+"COMMIT")
	for _, properties := range []stack.Config{
		{"snapshot.delay.ms": "500"},
		{"snapshot.max.rows.per.second": fmt.Sprint(rows), "snapshot.max.threads": "4"},
	} {
		began := time.Now()
		if s.life(properties).delivers(ids("r t", all...)); time.Since(began) < 500*time.Millisecond {
			t.Errorf("under %v, the snapshot took only %v", properties, time.Since(began))
		}
	}
}

func TestLockingModeNone(t *testing.T) {
	onBoth(t, table("a", 1)+"CREATE TABLE b (id INT) ENGINE=MyISAM;"+insert("b", 1), func(s server) {
		l := s.life(stack.Config{"snapshot.locking.mode": "none", "table.include.list": "s.a"})
		l.delivers(ids("r a", 1))
		l.set("table.include.list", "s.a,s.b")
		l.stops("s.b", "snapshot.locking.mode")
		l.set("snapshot.locking.mode", "extended")
		l.delivers(ids("r b", 1))
	})
}
