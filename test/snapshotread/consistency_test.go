package snapshotread_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

// eachWayToWait runs a test on each way to know that a position is visible. MariaDB has only one.
func eachWayToWait(t *testing.T, test func(*testing.T, *lab)) {
	t.Run("GTIDs", func(t *testing.T) { test(t, newLab(t, shared)) })
	if shared.IsMariaDB() {
		return
	}
	for way, grants := range map[string]string{
		"commit locks": "GRANT SELECT, REPLICATION CLIENT ON *.* TO reader",
		"table locks":  "GRANT SELECT, LOCK TABLES ON lab.* TO reader; GRANT RELOAD, REPLICATION CLIENT ON *.* TO reader",
	} {
		t.Run(way, func(t *testing.T) {
			l := newLab(t, stack.Must(withoutGTIDs())(t))
			l.exec("DROP USER IF EXISTS reader; CREATE USER reader; %s", grants)
			l.user = "reader"
			test(t, l)
		})
	}
}

var withoutGTIDs = sync.OnceValues(func() (*stack.MySQL, error) { return stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true}) })

// openPatiently tries again after the errors that ask for it.
func (l *lab) openPatiently(r *snapshot.Reader, from offsets.Position, target snapshot.Target) (pass *snapshot.Pass) {
	l.t.Helper()
	stack.Check(l.t, stack.Eventually(func() (err error) {
		if pass, err = r.Open(l.t.Context(), from, []snapshot.Target{target}); err == nil {
			err = pass.Problem(0)
		}
		if err != nil && !errors.Is(err, snapshot.ErrBusy) && !errors.Is(err, snapshot.ErrGone) {
			return stack.GiveUp(err)
		}
		return err
	}))
	return pass
}

// delayNextCommit has the server wait, between binlog and engine, for a replica that does not exist.
func (l *lab) delayNextCommit(delay time.Duration) (undo func()) {
	prefix, install, remove := "rpl_semi_sync_source", "INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'", "UNINSTALL PLUGIN rpl_semi_sync_source"
	if l.db.IsMariaDB() {
		prefix, install, remove = "rpl_semi_sync_master", "SET GLOBAL rpl_semi_sync_master_wait_point=AFTER_SYNC", "DO 0"
	}
	l.exec("%[1]s; SET GLOBAL %[2]s_timeout=%[3]d; SET GLOBAL %[2]s_enabled=ON", install, prefix, delay.Milliseconds())
	return func() { l.exec("SET GLOBAL %s_enabled=OFF; %s", prefix, remove) }
}

var gtidOfEvent = regexp.MustCompile(`GTID_NEXT= '(.*)'`)

func TestATransactionInTheBinlogIsInTheViews(t *testing.T) {
	eachWayToWait(t, func(t *testing.T, l *lab) {
		l.exec("CREATE TABLE t (n INT PRIMARY KEY)")
		r, target := l.reader(snapshot.Options{Threads: 2}), l.target("t")
		l.read(r, target)
		for i, script := range [][2]string{
			{"BEGIN; INSERT INTO lab.t VALUES (1)", "COMMIT"},
			{"XA START 'x'; INSERT INTO lab.t VALUES (2); XA END 'x'; XA PREPARE 'x'", "XA COMMIT 'x'"},
		} {
			writer, written := l.newSession(), make(chan error, 1)
			stack.Check(t, writer.Exec(script[0]))
			undo, before := l.delayNextCommit(700*time.Millisecond), l.position()
			go func() { written <- writer.Exec(script[1]) }()
			if got := l.drain(l.openPatiently(r, l.afterNextTransaction(before), target), target); !slices.Equal(got, sequence(1, int64(i+1))) {
				t.Errorf("%s: read %v", script[1], got)
			}
			stack.Check(t, <-written)
			undo()
		}
	})
}

// afterNextTransaction is the position of a stream that has just been sent one more transaction.
func (l *lab) afterNextTransaction(before offsets.Position) (after offsets.Position) {
	stack.Check(l.t, stack.Eventually(func() error {
		if after = l.position(); after.Pos == before.Pos {
			return errors.New("the commit is not in the binlog")
		}
		return nil
	}))
	events := stack.Must(l.session.Query(fmt.Sprintf("SHOW BINLOG EVENTS IN '%s' FROM %d LIMIT 1", before.File, before.Pos)))(l.t)
	if gtid := gtidOfEvent.FindStringSubmatch(events[0][5]); gtid != nil && after.ByGTID {
		after.GTIDs += "," + gtid[1]
	}
	return after
}

// keepWriting has sessions insert into a table in transactions that overlap, until the test ends.
func (l *lab) keepWriting(table string) {
	for range 4 {
		session := l.newSession()
		stack.Repeat(l.t, 0, func() error {
			return session.Exec("BEGIN; INSERT INTO lab." + table + " VALUES (0); DO SLEEP(0.01); COMMIT")
		})
	}
}

// insertsBetween counts the inserts in a stretch of the binlog.
func (l *lab) insertsBetween(start, end offsets.Position) (count int) {
	for _, event := range stack.Must(l.session.Query(fmt.Sprintf("SHOW BINLOG EVENTS IN '%s' FROM %d", start.File, start.Pos)))(l.t) {
		var pos uint64
		if _, err := fmt.Sscan(event[1], &pos); err == nil && pos < end.Pos && strings.HasPrefix(event[2], "Write_rows") {
			count++
		}
	}
	return count
}

func TestTablesThatAreNeverFreeOfWriters(t *testing.T) {
	eachWayToWait(t, func(t *testing.T, l *lab) {
		for name, definition := range map[string]string{
			"keyed": "(n INT AUTO_INCREMENT PRIMARY KEY)", "keyless": "(n INT)", "myisam": "(n INT AUTO_INCREMENT PRIMARY KEY) ENGINE=MyISAM",
		} {
			t.Run(name, func(t *testing.T) {
				user, l := l.user, newLab(t, l.db)
				if name == "keyed" {
					l.user = user
				}
				l.exec("CREATE TABLE t %s", definition)
				r, target, start := l.reader(snapshot.Options{Threads: 2}), l.target("t"), l.position()
				l.keepWriting("t")
				for range 3 {
					time.Sleep(20 * time.Millisecond)
					from := l.position()
					pass := l.openPatiently(r, from, target)
					time.Sleep(20 * time.Millisecond)
					rows, most := len(l.drain(pass, target)), l.insertsBetween(start, pass.High)
					least := most
					if name == "keyed" {
						least = l.insertsBetween(start, from)
					}
					if name == "keyed" && from.ByGTID && !l.db.IsMariaDB() {
						least -= 4 // gtid_executed trails the file by the writers that are committing
					}
					if rows < least || rows > most {
						t.Fatalf("read %d rows, want from %d to %d", rows, least, most)
					}
				}
			})
		}
	})
}

func TestKeyedTablesAreReadWithoutALockOrAWrite(t *testing.T) {
	l := newLab(t, shared)
	l.exec("CREATE TABLE t (n INT, word VARCHAR(9) PRIMARY KEY); INSERT INTO t VALUES (1,'a'),(2,'b'),(3,'c')")
	l.exec("DROP USER IF EXISTS least; CREATE USER least; GRANT SELECT ON t TO least; GRANT REPLICATION CLIENT ON *.* TO least")
	l.user = "least"
	r, target := l.reader(snapshot.Options{Threads: 2, RangeRows: 1, NoLocks: true}), l.target("t")
	l.exec("SET GLOBAL log_output='TABLE', GLOBAL general_log=ON, GLOBAL read_only=ON")
	defer l.exec("SET GLOBAL general_log=OFF, GLOBAL read_only=OFF")
	if got := l.read(r, target); !slices.Equal(got, sequence(1, 3)) {
		t.Errorf("read %v", got)
	}
	harmless := regexp.MustCompile(`^(SELECT|SHOW|SET (NAMES|SESSION)|START TRANSACTION|ROLLBACK)\b`)
	statements := stack.Must(l.session.Query("SELECT argument FROM mysql.general_log WHERE user_host LIKE 'least%' AND command_type IN ('Query','Execute')"))(t)
	for _, statement := range statements {
		if !harmless.MatchString(statement[0]) || strings.Contains(statement[0], " FOR ") {
			t.Errorf("ran %s", statement[0])
		}
	}
	if len(statements) == 0 {
		t.Error("the general log is empty")
	}
}

func TestALockThatIsForbiddenIsRefusedByName(t *testing.T) {
	eachWayToWait(t, func(t *testing.T, l *lab) {
		l.exec("CREATE TABLE keyed (n INT PRIMARY KEY); CREATE TABLE keyless (n INT); CREATE TABLE myisam (n INT PRIMARY KEY) ENGINE=MyISAM")
		targets := []snapshot.Target{l.target("keyed"), l.target("keyless"), l.target("myisam")}
		pass := stack.Must(l.reader(snapshot.Options{NoLocks: true}).Open(t.Context(), l.position(), targets))(t)
		for i, target := range targets {
			err, needed := pass.Problem(i), i > 0 || strings.HasSuffix(t.Name(), "table_locks")
			if errors.Is(err, snapshot.ErrNeedsLock) != needed || strings.Contains(fmt.Sprint(err), "snapshot.locking.mode") != needed {
				t.Errorf("%s: %v", target.Table.ID, err)
			}
		}
	})
}
