package snapshotread_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

func intKey(n int64) snapshot.Key {
	return snapshot.Key(snapshot.AppendKey(nil, []schemas.Value{{Kind: schemas.KindInt, Bits: uint64(n)}}, []int{0}))
}

func TestTargetsComeInOrderWithoutTheOmittedRows(t *testing.T) {
	l := newLab(t, shared)
	sizes := []int{5000, 0, 1, 700, 20, 3000}
	var targets []snapshot.Target
	var ids []schemas.TableID
	for i, size := range sizes {
		name := fmt.Sprintf("`it's ``%d`", i)
		l.exec("CREATE TABLE %s (`a``; b` INT PRIMARY KEY, filler TEXT)", name)
		l.fill(name, size, "i,REPEAT('x',i%400)")
		l.exec("ANALYZE TABLE %s", name)
		targets = append(targets, l.target(fmt.Sprint("it's `", i)))
		ids = append(ids, targets[i].Table.ID)
	}
	omitted := map[snapshot.Key]struct{}{}
	for n := int64(1); n <= 5000; n += 3 {
		omitted[intKey(n)] = struct{}{}
	}
	for _, threads := range []int{1, 4} {
		r := l.reader(snapshot.Options{Threads: threads, RangeRows: 700})
		pass := l.open(r, targets...)
		l.exec("INSERT INTO `it's ``1` VALUES (2,'later than the views')")
		at, got := 0, []int64(nil)
		for block, err := range pass.Read(t.Context(), func(int) map[snapshot.Key]struct{} { return omitted }) {
			if stack.Check(t, err); block.Target != at {
				t.Fatalf("a block of target %d amid target %d", block.Target, at)
			}
			if got = append(got, l.firsts(block, targets[at].Table)...); len(got) > 0 && block.Through < intKey(got[len(got)-1]) {
				t.Fatalf("row %d lies beyond %q", got[len(got)-1], block.Through)
			}
			if block.End {
				if want := slices.DeleteFunc(sequence(1, int64(sizes[at])), func(n int64) bool { return n%3 == 1 }); !slices.Equal(got, want) {
					t.Fatalf("target %d: read %d rows, want %d", at, len(got), len(want))
				}
				at, got = at+1, nil
			}
		}
		l.exec("DELETE FROM `it's ``1`")
		estimates := stack.Must(r.Estimates(t.Context(), append(ids, schemas.TableID{Database: database, Name: "absent"})))(t)
		if at != len(sizes) || len(estimates) != len(sizes) || estimates[ids[0]] < 2500 || estimates[ids[0]] > 10000 {
			t.Errorf("%d targets ended; estimates %v", at, estimates)
		}
	}
}

func TestConditionsAndOverrides(t *testing.T) {
	l := newLab(t, shared)
	l.exec("CREATE TABLE t (n INT PRIMARY KEY, word VARCHAR(9) CHARSET latin1, size ENUM('s','m'), price DECIMAL(6,2), secret DATE)")
	l.fill("t", 30, "i,'é',1+i%2,i,20200101")
	for _, threads := range []int{1, 2} {
		r := l.reader(snapshot.Options{Threads: threads, RangeRows: 4})
		for _, c := range []struct {
			where, override string
			whole           bool
			want            []int64
		}{
			{where: "n<3 OR t.n=29 -- a comment", want: []int64{1, 2, 29}},
			{where: "word='nothing'"},
			{override: "SELECT * FROM lab.t WHERE n>27 ORDER BY n DESC;", want: sequence(28, 30)},
			{override: "SELECT n, size FROM t WHERE n>25", where: "size='m'", want: []int64{27, 29}},
			{override: "SELECT * FROM lab.t ORDER BY n LIMIT 6", whole: true, want: sequence(1, 6)},
			{override: "SELECT word FROM lab.t WHERE n=1", whole: true, want: []int64{0}},
		} {
			target := l.target("t")
			target.Where, target.Select = c.where, c.override
			pass := l.open(r, target)
			if whole, got := pass.Whole(0), l.drain(pass, target); whole != c.whole || !slices.Equal(got, c.want) {
				t.Errorf("%+v: whole is %v; read %v", c, whole, got)
			}
		}
	}

	r, target := l.reader(snapshot.Options{}), l.target("t")
	target.Select = "SELECT NULL AS secret, 7 AS price, 'm' AS size, 'ÿ' AS WORD, n, 1 AS extra FROM lab.t WHERE n=2"
	var got string
	for block, err := range l.open(r, target).Read(t.Context(), nil) {
		stack.Check(t, err)
		l.eachRow(block, target.Table, func(s []schemas.Value) {
			got += fmt.Sprintf("%d %s %s %d %v", s[0].Bits, s[1].Bytes, s[2].Bytes, s[3].Bits, s[4].Kind == schemas.KindNull)
		})
	}
	if got != "2 ÿ m 700 true" {
		t.Errorf("an override's expressions gave %q", got)
	}
}

func TestOneTargetsProblemLeavesTheOthers(t *testing.T) {
	l := newLab(t, shared)
	targets := map[string]snapshot.Target{}
	for _, name := range []string{"good", "dropped", "altered", "secret", "keyless", "locked"} {
		l.exec("CREATE TABLE %[1]s (n INT %[2]s, v INT); INSERT INTO %[1]s VALUES (1,1)", name, map[bool]string{true: "PRIMARY KEY"}[name != "keyless"])
		targets[name] = l.target(name)
	}
	l.exec("DROP USER IF EXISTS narrow; CREATE USER narrow; GRANT REPLICATION CLIENT ON *.* TO narrow; GRANT SELECT (n) ON secret TO narrow")
	for _, name := range []string{"good", "dropped", "altered", "keyless", "locked"} {
		l.exec("GRANT SELECT ON %s TO narrow", name)
	}
	l.exec("DROP TABLE dropped; ALTER TABLE altered DROP v")
	stack.Check(t, l.newSession().Exec("LOCK TABLES lab.locked WRITE"))
	change := func(name string, edit func(*snapshot.Target)) snapshot.Target {
		target := targets[name]
		edit(&target)
		return target
	}
	cases := []struct {
		target snapshot.Target
		is     error
		says   string
	}{
		{targets["dropped"], snapshot.ErrGone, "lab.dropped"},
		{targets["altered"], snapshot.ErrGone, "lab.altered"},
		{targets["locked"], snapshot.ErrGone, "lab.locked"},
		{targets["secret"], nil, "GRANT SELECT ON `lab`.`secret`"},
		{targets["keyless"], snapshot.ErrNeedsLock, "LOCK TABLES ON `lab`.*"},
		{change("good", func(t *snapshot.Target) { t.Where = "nonsense>1" }), nil, "condition"},
		{change("good", func(t *snapshot.Target) { t.Where = "1) UNION SELECT 1 FROM lab.keyless WHERE (1" }), nil, "condition"},
		{change("good", func(t *snapshot.Target) { t.Select = "DELETE FROM lab.good" }), nil, "overrides"},
		{change("good", func(t *snapshot.Target) { t.Key = []string{"nonsense"} }), nil, "surrogate key"},
	}
	all := []snapshot.Target{targets["good"], change("keyless", func(t *snapshot.Target) { t.Watched = true })}
	for _, c := range cases {
		all = append(all, c.target)
	}
	l.user = "narrow"
	pass := stack.Must(l.reader(snapshot.Options{Threads: 2}).Open(t.Context(), l.position(), all))(t)
	for i, c := range cases {
		err := pass.Problem(2 + i)
		if err == nil || !strings.Contains(err.Error(), c.says) || c.is != nil && !errors.Is(err, c.is) || c.is == nil && errors.Is(err, snapshot.ErrGone) {
			t.Errorf("problem %d is %v; want %v with %q", i, err, c.is, c.says)
		}
	}
	rows := map[int]int{}
	for block, err := range pass.Read(t.Context(), nil) {
		stack.Check(t, err)
		rows[block.Target] += block.Rows
	}
	if !maps.Equal(rows, map[int]int{0: 1, 1: 1}) {
		t.Errorf("rows by target: %v", rows)
	}
}

// lastError reads what is left of a pass.
func lastError(t *testing.T, pass *snapshot.Pass, each func()) (last error) {
	for _, err := range pass.Read(t.Context(), nil) {
		last = err
		each()
	}
	return last
}

func TestNoTableWaitsForAPassThatIsClosedOrStuck(t *testing.T) {
	l := newLab(t, shared)
	l.exec("CREATE TABLE t (n INT PRIMARY KEY, filler TEXT); CREATE TABLE slow (n INT); INSERT INTO slow VALUES (1)")
	l.fill("t", 20000, "i,REPEAT('x',1000)")
	r, target := l.reader(snapshot.Options{Threads: 2}), l.target("t")
	expect := func(what string, err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Fatalf("%s: %v, want %v", what, err, want)
		}
	}

	pass := l.open(r, target)
	pass.Close()
	expect("closed before reading", lastError(t, pass, func() {}), snapshot.ErrClosed)

	pass = l.open(r, target)
	expect("DDL while the caller is stuck", lastError(t, pass, func() { l.exec("ALTER TABLE t COMMENT 'passed'") }), snapshot.ErrClosed)

	slow := l.target("slow")
	slow.Where = "SLEEP(600)=0"
	pass = l.open(r, slow)
	expect("closed in a silent query", lastError(t, pass, pass.Close), snapshot.ErrClosed)
	l.exec("SET lock_wait_timeout=60; DROP TABLE slow")

	kill := func() {
		for _, id := range l.numbers("SELECT id FROM information_schema.processlist WHERE user='killed'") {
			_ = l.session.Exec(fmt.Sprint("KILL ", id)) // it may have gone already
		}
	}
	l.exec("DROP USER IF EXISTS killed; CREATE USER killed; GRANT SELECT, REPLICATION CLIENT ON *.* TO killed")
	l.user = "killed"
	r = l.reader(snapshot.Options{Threads: 2})
	expect("a lost connection", lastError(t, l.open(r, target), kill), snapshot.ErrBusy)
	for range 2 {
		if got := l.read(r, target); !slices.Equal(got, sequence(1, 20000)) {
			t.Fatalf("read %d rows on new connections", len(got))
		}
		kill()
	}
}

func TestRowsPerSecondIsALimit(t *testing.T) {
	l := newLab(t, shared)
	l.exec("CREATE TABLE t (n INT PRIMARY KEY)")
	l.fill("t", 60, "i")
	pass, start, rows := l.open(l.reader(snapshot.Options{RowsPerSecond: 100}), l.target("t")), time.Now(), 0
	for block, err := range pass.Read(t.Context(), nil) {
		stack.Check(t, err)
		if rows += block.Rows; block.Rows > 10 || float64(rows) > 11+100*time.Since(start).Seconds() {
			t.Fatalf("%d rows after %v, %d of them at once", rows, time.Since(start), block.Rows)
		}
	}
	if rows != 60 {
		t.Errorf("read %d rows", rows)
	}
}

func TestTheServersLimitsDoNotCutASnapshot(t *testing.T) {
	l := newLab(t, shared)
	l.exec("CREATE TABLE t (n INT PRIMARY KEY)")
	l.fill("t", 50, "i")
	target, timeLimit := l.target("t"), "max_execution_time=1"
	if shared.IsMariaDB() {
		timeLimit = "max_statement_time=0.2"
	}
	target.Where = "IF(n=9,SLEEP(0.3),0)=0"
	for _, setting := range []string{"sql_select_limit=3", "max_join_size=3", "autocommit=0", timeLimit} {
		name, _, _ := strings.Cut(setting, "=")
		l.exec("SET GLOBAL %s", setting)
		defer l.exec("SET GLOBAL %s=DEFAULT", name)
	}
	if got := l.read(l.reader(snapshot.Options{Threads: 2, RangeRows: 20}), target); !slices.Equal(got, sequence(1, 50)) {
		t.Errorf("read %v", got)
	}
}
