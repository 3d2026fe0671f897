package snapshotread_test

import (
	"context"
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

// withAndWithoutGTIDs runs a test on each way to wait for a position. MariaDB has only one.
func withAndWithoutGTIDs(t *testing.T, test func(*testing.T, *lab)) {
	t.Run("GTIDs", func(t *testing.T) { test(t, newLab(t, shared)) })
	if !shared.IsMariaDB() {
		t.Run("no GTIDs", func(t *testing.T) { test(t, newLab(t, stack.Must(withoutGTIDs())(t))) })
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
func (l *lab) delayNextCommit(delay time.Duration) {
	prefix := "rpl_semi_sync_master"
	if l.db.IsMariaDB() {
		l.exec("SET GLOBAL rpl_semi_sync_master_wait_point=AFTER_SYNC")
	} else {
		prefix = "rpl_semi_sync_source"
		l.exec("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'")
		l.t.Cleanup(func() { l.exec("UNINSTALL PLUGIN rpl_semi_sync_source") })
	}
	l.exec("SET GLOBAL %[1]s_timeout=%[2]d; SET GLOBAL %[1]s_enabled=ON", prefix, delay.Milliseconds())
	l.t.Cleanup(func() { l.exec("SET GLOBAL %s_enabled=OFF", prefix) })
}

var gtidOfEvent = regexp.MustCompile(`GTID_NEXT= '(.*)'`)

func TestATransactionInTheBinlogIsInTheViews(t *testing.T) {
	withAndWithoutGTIDs(t, func(t *testing.T, l *lab) {
		l.exec("CREATE TABLE t (n INT PRIMARY KEY)")
		r, target := l.reader(snapshot.Options{Threads: 2}), l.target("t")
		l.read(r, target)
		l.delayNextCommit(1500 * time.Millisecond)
		before, writer, written := l.position(), l.newSession(), make(chan error, 1)
		go func() { written <- writer.Exec("INSERT INTO lab.t VALUES (7)") }()
		var from offsets.Position
		stack.Check(t, stack.Eventually(func() error {
			if from = l.position(); from.Pos == before.Pos {
				return errors.New("the insert is not in the binlog")
			}
			return nil
		}))
		if visible := l.numbers("SELECT n FROM t"); visible != nil {
			t.Log("the commit was over before the pass began")
		}
		events := stack.Must(l.session.Query(fmt.Sprintf("SHOW BINLOG EVENTS IN '%s' FROM %d LIMIT 1", before.File, before.Pos)))(t)
		if gtid := gtidOfEvent.FindStringSubmatch(events[0][5]); gtid != nil && from.ByGTID {
			from.GTIDs += "," + gtid[1]
		}
		if got := l.drain(l.openPatiently(r, from, target), target); !slices.Equal(got, []int64{7}) {
			t.Errorf("read %v", got)
		}
		stack.Check(t, <-written)
	})
}

// keepWriting has sessions insert into a table in transactions that overlap, until the test ends.
func (l *lab) keepWriting(table string) {
	ctx, stop := context.WithCancel(context.Background())
	var writers sync.WaitGroup
	for range 4 {
		session := l.newSession()
		writers.Go(func() {
			for ctx.Err() == nil {
				if err := session.Exec("BEGIN; INSERT INTO lab." + table + " VALUES (0); DO SLEEP(0.01); COMMIT"); err != nil {
					l.t.Error(err)
					return
				}
			}
		})
	}
	l.t.Cleanup(func() { stop(); writers.Wait() })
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
	withAndWithoutGTIDs(t, func(t *testing.T, l *lab) {
		for name, definition := range map[string]string{
			"keyed": "(n INT AUTO_INCREMENT PRIMARY KEY)", "keyless": "(n INT)", "myisam": "(n INT AUTO_INCREMENT PRIMARY KEY) ENGINE=MyISAM",
		} {
			t.Run(name, func(t *testing.T) {
				l := newLab(t, l.db)
				l.exec("CREATE TABLE t %s", definition)
				r, target, start := l.reader(snapshot.Options{Threads: 2}), l.target("t"), l.position()
				l.keepWriting("t")
				for range 5 {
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
