package connector

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

const (
	// passTime is how long a pass holds its views. Where each pass takes a brief lock, they are longer.
	passTime, lockingPassTime = 2 * time.Second, 6 * time.Second
	// longestPassTime bounds the doubling of a pass that ends before it has got anywhere.
	longestPassTime = 10 * time.Minute
	// The stream has caught up when it takes less than caughtUp to reach the binlog's end, or has reached it catchUpRounds times.
	caughtUp, catchUpRounds = 250 * time.Millisecond, 4
	busyPause               = 250 * time.Millisecond
	// The status is renewed every reportInterval, or less often if that takes more than one part in reportShare of the time.
	reportInterval, reportShare = 250 * time.Millisecond, 200
)

// snapshots is the part of the sequencer that reads tables, in passes between which the stream goes on.
// docs/snapshots.md gives the protocol.
type snapshots struct {
	seq    *sequencer
	agenda *agenda.Agenda
	gate   gate
	// reader is nil while there is nothing to read, and so is watcher, which asks where the binlog ends.
	reader  *snapshot.Reader
	watcher *source
	pass    *pass

	// place is the end of the last event, in this server's files. Unlike the cursor, it also passes what is no transaction,
	// and is never ahead of the stream, as the file position that goes with a start's GTIDs can be.
	place offsets.Position
	// goal is where the binlog ended at askedAt, if that is set.
	goal    offsets.Position
	askedAt time.Time
	rounds  int
	// idleUntil is when the next pass may begin, and stretch is how often its time is doubled, which grows with each that gets nowhere.
	idleUntil time.Time
	stretch   int

	// trouble is why the last pass could not begin.
	trouble error
	// rows have been read since began, from which the time left is estimated.
	rows              int64
	began, nextReport time.Time
	// running says that there have been jobs since the last call of finish.
	running bool
}

func newSnapshots(s *sequencer, state *offsets.State) *snapshots {
	n := &snapshots{seq: s, agenda: agenda.Load(state, s.assembler.history.catalog.Table)}
	n.gate = gate{agenda: n.agenda, types: s.connector.settings.Format.Types, atOrBelow: n.atOrBelow, readers: map[*agenda.Job]*keyReader{}}
	n.idleUntil = s.connector.startedAt.Add(s.connector.settings.Snapshot.Delay)
	return n
}

func (n *snapshots) connect() *snapshot.Reader {
	if n.reader == nil {
		settings, source := &n.seq.connector.settings.Snapshot, n.seq.source
		n.reader = snapshot.NewReader(source.dial, source.server, snapshot.Options{
			Threads: settings.Threads, LockTimeout: settings.LockTimeout, NoLocks: settings.NoLocks,
			RowsPerSecond: settings.RowsPerSecond, Log: n.seq.connector.options.Log,
		})
	}
	return n.reader
}

// atOrBelow goes on while the sink drains, since the last checkpoint may need it.
func (n *snapshots) atOrBelow(order snapshot.Order, keys []snapshot.Key, bound snapshot.Key) ([]bool, error) {
	return n.connect().AtOrBelow(n.seq.pipe.ctx, order, keys, bound)
}

func (n *snapshots) disconnect() {
	n.endPass()
	if n.reader != nil {
		n.reader.Close()
	}
	if n.watcher != nil {
		n.watcher.conn.Close()
	}
	n.reader, n.watcher, n.askedAt, n.began, n.rows = nil, nil, time.Time{}, time.Time{}, 0
	clear(n.gate.readers)
}

// close ends the session's reading.
func (n *snapshots) close() {
	n.disconnect()
	if c := n.seq.connector; n.agenda.Empty() {
		c.snapshotEnd = cmp.Or(n.agenda.Report(0), c.snapshotEnd)
	}
}

// observe follows each event, so that a pass finds the stream exactly at its end.
func (n *snapshots) observe(e *binlog.Event) error {
	if e.End > n.place.Pos || e.File != n.place.File {
		n.place.File, n.place.Pos = e.File, e.End
	}
	if n.pass != nil {
		if err := n.readIfThere(); err != nil {
			return err
		}
	}
	if survey := n.seq.connector.survey; survey != nil {
		return survey.advance(n)
	}
	return nil
}

func (n *snapshots) reached(goal offsets.Position) bool {
	return n.place.File != "" && compareOffsets(n.place, goal) >= 0
}

func (n *snapshots) readIfThere() error {
	a := n.seq.assembler
	if a.inTransaction() || !n.reached(n.pass.High) {
		return nil
	}
	defer n.endPass()
	if err := n.seq.flush(); err != nil || !n.pass.sound() {
		return err
	}
	n.pass.postponeDisturbed(compareOffsets(a.cursor.at, n.pass.High) > 0)
	return n.waitOut(n.read())
}

// waitOut passes over an error that asks only for another pass.
func (n *snapshots) waitOut(err error) error {
	if n.trouble = nil; n.seq.spoilt != nil || !errors.Is(err, snapshot.ErrBusy) {
		return err
	}
	n.trouble, n.idleUntil = err, time.Now().Add(busyPause)
	return nil
}

// wakeTime is when step will have work even if no event comes, or zero.
func (n *snapshots) wakeTime() time.Time {
	switch {
	case n.agenda.Empty() && n.running:
		return time.Now()
	case n.agenda.Empty() || n.agenda.Paused:
		return time.Time{}
	case n.pass != nil || !n.askedAt.IsZero() || n.seq.assembler.midTransaction() || n.seq.assembler.partial != nil:
		return time.Now().Add(caughtUp)
	}
	return n.idleUntil
}

// step begins a pass if it is time for one.
func (n *snapshots) step() error {
	if n.agenda.Empty() {
		return n.finish()
	}
	if n.running = true; n.agenda.Paused { // the pause would otherwise count against the rate
		n.began, n.rows = time.Time{}, 0
	}
	n.reportIfDue()
	if n.pass != nil && (n.pass.closed.Load() || !n.pass.sound()) {
		n.endPass()
	}
	if a := n.seq.assembler; n.pass != nil || n.agenda.Paused || a.midTransaction() || time.Now().Before(n.idleUntil) {
		return nil
	}
	if ready, err := n.catchUp(); !ready {
		return err
	}
	if err := n.waitOut(n.beginPass()); err != nil || n.pass == nil {
		return err
	}
	return n.readIfThere()
}

// finish ends the session if it has done what it was for. A stream that is to stop at the binlog's end has to be asked for anew.
func (n *snapshots) finish() error {
	if survey := n.seq.connector.survey; survey != nil {
		n.running = false
		return survey.advance(n)
	}
	if !n.running {
		return nil
	}
	n.running = false
	n.disconnect()
	n.report()
	if c := n.seq.connector; !c.settings.Snapshot.Streams || c.options.StopAtEnd {
		return errTablesRead
	}
	return nil
}

func (n *snapshots) catchUp() (ready bool, err error) {
	for {
		if !n.askedAt.IsZero() {
			if !n.reached(n.goal) {
				return false, nil
			}
			if n.rounds++; time.Since(n.askedAt) < caughtUp || n.rounds >= catchUpRounds {
				n.askedAt, n.rounds = time.Time{}, 0
				return true, nil
			}
		}
		if n.watcher == nil {
			if n.watcher, err = n.seq.source.another(n.seq.ctx); err != nil {
				return false, err
			}
		}
		if n.goal, err = n.watcher.end(); err != nil {
			return false, err
		}
		n.askedAt = time.Now()
	}
}

// estimate asks about the tables that have not been asked about.
func (n *snapshots) estimate() error {
	var tables []schemas.TableID
	jobs := n.agenda.Jobs()
	for _, job := range jobs {
		if job.Estimate == agenda.Unestimated {
			tables = append(tables, job.Table)
		}
	}
	if len(tables) == 0 {
		return nil
	}
	rows, err := n.connect().Estimates(n.seq.ctx, tables)
	for _, job := range jobs {
		if job.Estimate == agenda.Unestimated {
			job.Estimate = rows[job.Table]
		}
	}
	return err
}

// defined follows DDL. The rows before it are judged first, by the frontiers of their time.
func (n *snapshots) defined(effect *ddl.Effect) error {
	if !n.agenda.Empty() {
		if err := n.seq.flush(); err != nil {
			return err
		}
	}
	if n.pass != nil && n.pass.concerns(effect) {
		n.endPass()
	}
	return n.enlist(n.agenda.Follow(effect, n.seq.assembler.captures), true)
}

// followJobs acts on what has become of the jobs since it was last called, which has to be before each checkpoint.
func (n *snapshots) followJobs() error {
	a, steps := n.seq.assembler, n.agenda.TakeSteps()
	for _, step := range steps {
		if step.State != agenda.Done || step.Where != "" {
			continue
		}
		name := step.Table.String()
		if a.diverged[name] == snapshotStopped && (step.Request.Kind == offsets.Incremental || a.overrideOf(step.Table) == "") {
			a.diverged = maps.Clone(a.diverged)
			delete(a.diverged, name)
		}
	}
	return n.seq.notifier.tell(steps)
}

func (n *snapshots) reportIfDue() {
	if time.Now().After(n.nextReport) {
		n.report()
	}
}

func (n *snapshots) report() {
	start := time.Now()
	var rate float64
	if n.rows > 0 {
		rate = float64(n.rows) / time.Since(n.began).Seconds()
	}
	report := cmp.Or(n.agenda.Report(rate), n.seq.connector.snapshotEnd)
	if report == nil {
		return
	}
	n.running = n.running || report.Running
	n.nextReport = start.Add(min(max(reportInterval, reportShare*time.Since(start)), passTime))
	if n.trouble != nil && report.Running {
		report.Trouble = n.trouble.Error()
	}
	n.seq.connector.report(func(s *Status) { s.Snapshot = report })
}
