package cases

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
)

// casesAtOnce is above the number of cores, because a case mostly waits.
const casesAtOnce = 4

// statusDelay is longer than any wait for a checkpoint.
const statusDelay = 15 * time.Second

func TestCases(t *testing.T) {
	paths := stack.Must(filepath.Glob("testdata/*.sql"))(t)
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	var scripts []*script
	for _, path := range paths {
		scripts = append(scripts, stack.Must(readScript(path))(t))
	}
	var group errgroup.Group
	group.SetLimit(casesAtOnce)
	for _, s := range scripts {
		group.Go(func() error {
			t.Run(s.name+"@"+string(s.version), func(t *testing.T) { stack.Check(t, newTrial(t, s).run()) })
			return nil
		})
	}
	stack.Check(t, group.Wait())
}

// Each setting makes binwire publish something false, or leave something out. The server alone,
// without a case's expectations, must show that.
func TestJudgeConvicts(t *testing.T) {
	for _, c := range []struct{ script, setting, verdict string }{
		{"01-unsigned-integers", "bigint.unsigned.handling.mode=long", "never held"},
		{"14-very-old-and-far-dates", "enable.time.adjuster=true", "never held"},
		{"42-primary-key-update", "tombstones.on.delete=false", "tombstone"},
		{"06-bit-widths", "skipped.operations=u", "end too soon"},
		{"05-float-snapshot-vs-stream", "column.exclude.list=case_05.probes.d", "never held"},
	} {
		t.Run(c.setting, func(t *testing.T) {
			t.Parallel()
			s := stack.Must(readScript("testdata/" + c.script + ".sql"))(t)
			s.config, s.again, s.stopWords = properties([]string{c.setting}), nil, nil
			for _, statement := range s.stream {
				statement.expected = nil
			}
			if err := newTrial(t, s).run(); err == nil || !strings.Contains(err.Error(), c.verdict) {
				t.Errorf("want a verdict of %q, got %v", c.verdict, err)
			}
		})
	}
}

// trial is one case on one server.
type trial struct {
	t        *testing.T
	script   *script
	db       *stack.MySQL
	session  *stack.Session
	oracle   oracle
	watchers []*watcher
	marks    int
}

func newTrial(t *testing.T, s *script) *trial {
	db := serverFor(t, s)
	connect := func() *stack.Session {
		session := stack.Must(db.Session())(t)
		t.Cleanup(func() { _ = session.Close() })
		return session
	}
	return &trial{t: t, script: s, db: db, session: connect(), oracle: oracle{connect(), s.database}, watchers: watchersOf(s, db)}
}

// run returns what the connectors did wrong.
func (tr *trial) run() error {
	for _, s := range tr.script.preparation {
		tr.execute(s)
	}
	tr.startWatchers(beforeSetUp)
	tr.check(tr.session.Exec("CREATE DATABASE " + tr.script.database + " CHARACTER SET utf8mb4; USE " + tr.script.database))
	h := history{setUp: tr.perform(tr.script.setUp)}

	tr.startWatchers(afterSetUp, onSignal)
	for _, w := range tr.watchers {
		if w.start != beforeSetUp {
			tr.check(w.awaitSnapshot(tr.db, h.loaded()))
		}
	}
	h.stream = tr.stream()
	tr.catchUp()
	return tr.judge(h)
}

func (tr *trial) check(err error) {
	tr.t.Helper()
	stack.Check(tr.t, err)
}

func (tr *trial) startWatchers(starts ...start) {
	due := slices.DeleteFunc(slices.Clone(tr.watchers), func(w *watcher) bool { return !slices.Contains(starts, w.start) })
	for _, w := range due {
		tr.check(worker.Create(w.id, w.config))
		tr.t.Cleanup(func() { tr.check(worker.Delete(w.id)) })
	}
	for _, w := range due {
		tr.check(w.awaitStart())
	}
}

func (tr *trial) execute(s *statement) {
	if _, err := tr.session.Execute(s.sql); err != nil {
		tr.t.Fatalf("%s: %v", s.sql, err)
	}
}

func (tr *trial) perform(statements []*statement) (steps []step) {
	for _, s := range statements {
		tr.execute(s)
		done := step{statement: s, committed: stack.Must(tr.oracle.read(committed))(tr.t)}
		if tr.session.IsInTransaction() {
			done.pending = stack.Must(tr.oracle.read(uncommitted))(tr.t)
		}
		steps = append(steps, done)
	}
	return steps
}

func (tr *trial) stream() []step {
	statements := tr.script.stream
	offline := slices.IndexFunc(statements, func(s *statement) bool { return s.offline })
	if offline < 0 {
		return tr.perform(statements)
	}
	steps := tr.perform(statements[:offline])
	tr.catchUp()
	tr.each(worker.StopConnector)
	steps = append(steps, tr.perform(statements[offline:])...)
	tr.each(worker.Resume)
	return steps
}

func (tr *trial) each(call func(connector string) error) {
	for _, w := range tr.watchers {
		tr.check(call(w.id))
	}
}

// catchUp waits until each connector has failed, or has come to the end of the binlog.
func (tr *trial) catchUp() {
	tr.check(tr.db.Exec("INSERT INTO control.mark VALUES ()"))
	tr.marks++
	for _, w := range tr.watchers {
		tr.check(w.awaitMarks(tr.marks))
	}
}

func (tr *trial) judge(h history) error {
	var faults []error
	report := func(w *watcher, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("connector %q: %w", w.name, err))
		}
	}
	for _, w := range tr.watchers {
		report(w, stack.Within(statusDelay, w.judgeStatus))
	}
	tr.each(worker.StopConnector) // It drains, so the topics are final.
	topics := stack.Must(broker.Topics())(tr.t)
	for _, w := range tr.watchers {
		report(w, errors.Join(w.judge(h, stack.Must(w.events(topics))(tr.t))...))
	}
	return errors.Join(faults...)
}
