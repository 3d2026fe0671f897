package snapshot_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

var (
	harmless = regexp.MustCompile(`^(SELECT|SHOW|SET (NAMES|SESSION|@[a-z])|START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY|ROLLBACK)`)
	locking  = regexp.MustCompile(`(?i)FOR (UPDATE|SHARE)|LOCK IN|GET_LOCK`)
)

func TestKeyedTablesTakeNoLockAndNoWrite(t *testing.T) {
	l, table := midway(t, plain, textKey, stack.Config{"snapshot.max.threads": "2"})
	l.goOn(table)
	l.expectClean("t")
	if statements := l.lockStatements(); len(statements) > 0 {
		t.Errorf("the connector ran %q", statements)
	}
}

func TestMyISAMIsLockedOnlyInItsTurn(t *testing.T) {
	t.Parallel()
	l := newLab(t, sharedDB, workers[exactlyOnce])
	l.create("a", integerKey, slowRows)
	table := l.create("m", myISAM, 500)
	l.exec("GRANT LOCK TABLES ON " + l.name + ".* TO " + l.name)
	l.start(slowPace)
	l.awaitRows("a", 3*slowPace)
	if statements := l.lockStatements(); len(statements) > 0 {
		t.Errorf("while it read another table, the connector ran %q", statements)
	}
	l.hurry()
	for running := true; running; running = l.await("a status", func(status) bool { return true }).Snapshot.Running {
		l.exec(l.writer.draw(table) + "; DO SLEEP(0.01)")
	}
	l.finish()
	l.expectClean("a", "m")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		shape
		grants, way string
	}{
		"no SELECT":      {integerKey, "REVOKE SELECT ON *.* FROM #; GRANT INSERT ON t TO #", "GRANT SELECT"},
		"no LOCK TABLES": {myISAM, "DO 0", "LOCK TABLES ON"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, sharedDB, workers[plain])
			l.create("t", c.shape, 100)
			l.exec(strings.ReplaceAll(c.grants, "#", l.name))
			l.check(l.worker.Create(l.name, l.config))
			trace := stack.Must(l.worker.AwaitTask(l.name, "FAILED"))(t).Trace
			if !strings.Contains(trace, l.name+".t") || !strings.Contains(trace, c.way) {
				t.Errorf("the refusal is: %s", trace)
			}
			l.exec("GRANT SELECT, LOCK TABLES ON " + l.name + ".* TO " + l.name)
			l.check(l.worker.Restart(l.name))
			l.finish()
			l.expectClean("t")
		})
	}
}

// It freezes the shared broker, so it runs alone.
func TestBlockedSinkHoldsNoView(t *testing.T) {
	l := newLab(t, sharedDB, workers[plain])
	table := l.create("t", integerKey, slowRows)
	l.start(slowPace)
	l.awaitRows("t", 20)
	func() {
		l.check(broker.Freeze())
		defer func() { l.check(broker.Thaw()) }()
		l.check(stack.Eventually(func() error {
			l.exec("DO SLEEP(0.15)") // the server renews the list only after a pause
			if len(l.query("SELECT 1 FROM information_schema.innodb_trx JOIN information_schema.processlist ON id = trx_mysql_thread_id WHERE user = '"+l.name+"'")) > 0 {
				return errors.New("a view is open")
			}
			return nil
		}))
		l.exec("SET lock_wait_timeout = 60; ALTER TABLE t ADD added INT FIRST")
	}()
	l.churn(table)
	l.hurry()
	l.finish()
	l.expectClean("t")
}

// eachServer runs a test on a server of its own, for each way to know that a position is visible.
func eachServer(t *testing.T, test func(*lab)) {
	t.Parallel()
	configs := map[string]stack.MySQLConfig{"GTIDs": {}}
	if !sharedDB.IsMariaDB() {
		configs["no GTIDs"] = stack.MySQLConfig{WithoutGTIDs: true}
	}
	for name, config := range configs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newLab(t, stack.Use(stack.StartMySQL(config))(t), workers[exactlyOnce]))
		})
	}
}

func TestSnapshotOutlastsItsBinlog(t *testing.T) {
	t.Parallel()
	l := newLab(t, stack.Use(stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true}))(t), workers[plain])
	table := l.create("t", integerKey, slowRows)
	l.start(slowPace)
	l.awaitRows("t", 20)
	l.exec("FLUSH BINARY LOGS")
	l.churn(table)
	files := l.query("SHOW BINARY LOGS")
	newest := files[len(files)-1][0]
	l.check(stack.Eventually(func() error {
		if offset := stack.Must(l.worker.AwaitOffset(l.name))(t).Offset; offset["file"] != newest || offset["snapshot"] != "INITIAL" {
			return fmt.Errorf("the offset is %v", offset)
		}
		if l.exec("PURGE BINARY LOGS TO '" + newest + "'"); len(l.query("SHOW BINARY LOGS")) > 1 {
			return errors.New("the first binlog is still in use")
		}
		return nil
	}))
	l.hurry()
	l.finish()
	l.expectClean("t")
}

// commitSlowly returns once a change of every row is in the binlog. It then stays hidden
// for longer than a pass, while the server waits for a replica that does not exist.
func (l *lab) commitSlowly() (wait func()) {
	prefix := "rpl_semi_sync_source"
	if l.db.IsMariaDB() {
		prefix = "rpl_semi_sync_master"
		l.exec("SET GLOBAL rpl_semi_sync_master_wait_point=AFTER_SYNC")
	}
	l.exec(fmt.Sprintf("SET GLOBAL %[1]s_timeout=3500; SET GLOBAL %[1]s_enabled=OFF; SET GLOBAL %[1]s_enabled=ON", prefix))
	before, session, committed := fmt.Sprint(l.query("SHOW BINARY LOGS")), l.newSession(), make(chan error, 1)
	go func() { committed <- session.Exec("UPDATE t SET rev = rev + 1") }()
	l.check(stack.Eventually(func() error {
		if fmt.Sprint(l.query("SHOW BINARY LOGS")) == before {
			return errors.New("the commit is not in the binlog")
		}
		return nil
	}))
	return func() { l.check(<-committed) }
}

func TestLoggedButNotYetVisible(t *testing.T) {
	eachServer(t, func(l *lab) {
		l.create("t", integerKey, slowRows)
		if !l.db.IsMariaDB() {
			l.exec("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'")
		}
		wait := l.commitSlowly()
		l.start(slowPace)
		wait()
		l.awaitRows("t", 20)
		l.commitSlowly()()
		l.hurry()
		l.finish()
		l.expectClean("t")
	})
}
