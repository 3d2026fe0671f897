package connector

import (
	"cmp"
	"context"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

const (
	// quietInterval separates checkpoints while nothing is captured.
	quietInterval = 10 * time.Second
	// splitAfter is how long an atomic sink's commit waits for the end of a MySQL transaction.
	splitAfter = 10 * time.Second
	// A stream whose changes are older than backlogAge is catching up, so a pause shorter than backlogGap is not its end.
	backlogAge = 3 * time.Second
	backlogGap = 2 * time.Millisecond
	// pruneInterval separates the looks at which binlog files have been purged.
	pruneInterval = time.Hour
)

// sequencer feeds the assembler, and decides when units leave and checkpoints are taken.
type sequencer struct {
	ctx       context.Context // the assembler's look-ups have no I/O in their signatures
	connector *Connector
	source    *source
	pipe      *pipeline
	assembler *assembler
	snapshots *snapshots
	notices   notices
	notifier  *notifier
	progress  progress

	unit *unit
	// captured says that a change has been added since the last checkpoint.
	captured               bool
	checkpointed, prunedAt time.Time
	// splitSince is when a checkpoint was first put off for the transaction in progress.
	splitSince time.Time
	nextBeat   time.Time
	// idleSigns counts the server's heartbeats since its last event.
	idleSigns int
	// tableLists is filters that the next checkpoint has to store.
	tableLists config.TableLists
	// spoilt is why what has been sent is no longer what a checkpoint would say, so that none may be taken.
	spoilt error
}

// storeStart returns once the sink has the start position, and the definitions that go with it.
func (s *sequencer) storeStart(start *start, state *offsets.State) (err error) {
	c := s.connector
	s.assembler, err = newAssembler(surroundings{c.settings, c.options.Log, s.source.server, c.sink.Route, c.halt, s, s}, start)
	if err != nil {
		return err
	}
	if s.assembler.lapses = &c.lapses; len(start.lost) > 0 {
		c.lapses.note(anyTable)
	}
	s.snapshots = newSnapshots(s, state)
	s.notifier = newNotifier(s, state)
	if err := s.snapshots.plan(start, state); err != nil {
		return err
	}
	s.notices.begin(c, s.assembler)
	announcements := start.announcements
	start.announcements = nil
	if err := s.assembler.announce(announcements, !s.snapshots.agenda.Empty()); err != nil {
		return err
	}
	if err := s.settle(); err != nil {
		return err
	}
	c.planned = c.planned || len(state.Published) == 0 // a sink that has changes to skip puts off its checkpoints
	c.resuming(start.checkpoint)
	s.snapshots.report()
	return nil
}

// run returns nil when ctx ends, or a stream that was to end.
func (s *sequencer) run(ctx context.Context, stream *binlog.Stream) error {
	defer startHeartbeatAction(ctx, s.connector, s.source)()
	timer := time.NewTimer(quietInterval)
	defer timer.Stop()
	for first := true; ; {
		var err error
		s.showProgress(len(stream.Blocks()))
		select {
		case block, open := <-stream.Blocks():
			if ctx.Err() != nil {
				return nil
			}
			if !open {
				return s.assembler.withWayOn(stream.Err())
			}
			err = s.apply(block.Events)
			stream.Release(block)
			if first && err == nil {
				first = false
				s.connector.streaming()
			}
			if err == nil {
				err = s.snapshots.step()
			}
			if err == nil && len(stream.Blocks()) > 0 {
				continue
			}
			if err == nil && s.unit != nil && time.Since(time.Unix(s.assembler.cursor.seconds, 0)) > backlogAge {
				timer.Reset(backlogGap)
				continue
			}
		case signal := <-s.inbox():
			err = s.snapshots.answer(signal)
		case <-s.pipe.idle:
		case <-timer.C:
			err = s.snapshots.step()
		case <-s.pipe.ctx.Done():
			return context.Cause(s.pipe.ctx)
		}
		if err == nil && len(stream.Blocks()) == 0 {
			err = s.drained()
		}
		if err != nil {
			return err
		}
		timer.Reset(max(time.Until(s.wakeTime()), backlogGap))
	}
}

func (s *sequencer) apply(events []binlog.Event) error {
	s.hear(events)
	for i := range events {
		if err := s.assembler.apply(&events[i]); err != nil {
			return s.assembler.withWayOn(err)
		}
		if events[i].OpensTransaction() {
			s.progress.committed = commitTime(&events[i], &s.assembler.txn.opening)
		}
		if err := s.snapshots.observe(&events[i]); err != nil {
			return err
		}
		if s.atBoundary() {
			return errBoundary
		}
	}
	s.noteIdle(events)
	if err := s.prune(); err != nil {
		return err
	}
	if err := s.beatIfDue(); err != nil {
		return err
	}
	return s.checkpointIfDue()
}

// noteIdle counts the connector as recovered once an idle server's changes are all delivered.
// One heartbeat is no proof of that, since a server also sends one when it skips what a reader has.
func (s *sequencer) noteIdle(events []binlog.Event) {
	if !isHeartbeat(events) {
		s.idleSigns = 0
	} else if s.idleSigns++; s.idleSigns > 1 && s.unit == nil && !s.pipe.busy() {
		s.connector.recovered()
	}
}

// drained sends what has gathered at once, unless the sink is still busy with
// earlier changes. So a unit grows only for as long as it would have had to wait.
func (s *sequencer) drained() error {
	if err := s.beatIfDue(); err != nil {
		return err
	}
	if s.pipe.busy() {
		return s.checkpointIfDue()
	}
	if s.captured && s.pipe.delivery.Cadence().Atomic && !s.assembler.midTransaction() {
		return s.checkpoint()
	}
	if err := s.flush(); err != nil {
		return err
	}
	return s.checkpointIfDue()
}

// wakeTime is when there will be work even if no event comes.
func (s *sequencer) wakeTime() time.Time {
	due := s.due()
	for _, other := range []time.Time{s.nextBeat, s.snapshots.wakeTime()} {
		if !other.IsZero() && other.Before(due) {
			due = other
		}
	}
	return due
}

// due is when the next checkpoint is to be taken, if there is anything new by then.
func (s *sequencer) due() time.Time {
	switch {
	case s.captured && !s.splitSince.IsZero():
		return s.splitSince.Add(splitAfter)
	case s.captured:
		return s.checkpointed.Add(s.pipe.delivery.Cadence().Interval)
	case s.assembler.cursor.moved:
		return s.checkpointed.Add(quietInterval)
	}
	return time.Now().Add(quietInterval)
}

func (s *sequencer) checkpointIfDue() error {
	splits := s.assembler.midTransaction() && s.pipe.delivery.Cadence().Atomic
	if !splits {
		s.splitSince = time.Time{}
	}
	switch now := time.Now(); {
	case now.Before(s.due()):
		return nil
	case splits && s.captured && s.splitSince.IsZero():
		s.splitSince = now
		return nil
	}
	return s.checkpoint()
}

func (s *sequencer) checkpoint() error {
	if err := cmp.Or(s.snapshots.followJobs(), s.flush()); err != nil {
		return err
	}
	s.checkpointed, s.splitSince = time.Now(), time.Time{}
	s.notices.renew()
	update, possible := s.assembler.update()
	if !possible {
		return nil
	}
	s.snapshots.agenda.Store(&update)
	update.TableLists, s.tableLists, s.captured = s.tableLists, nil, false
	s.connector.options.Monitor.defined(s.connector.settings.Filter, s.assembler.history.catalog, update.Added)
	return s.pipe.commit(update, s.mark())
}

// settle returns once the sink has acknowledged all changes so far, and a checkpoint after them.
func (s *sequencer) settle() error { return cmp.Or(s.checkpoint(), s.pipe.wait()) }

// add implements outlet.
func (s *sequencer) add(segment *segment) error {
	if survey := s.connector.survey; survey != nil && !survey.takes(segment) {
		return nil
	}
	if s.unit == nil {
		s.unit = units.Get().(*unit) // the pool holds nothing else
	}
	s.unit.add(segment)
	s.captured = true
	if s.pipe.full(s.unit) {
		return s.flush()
	}
	return nil
}

// hurry implements outlet.
func (s *sequencer) hurry() { s.captured = true }

// preview implements outlet. Rows are otherwise judged a unit at a time, which asks the server less often.
func (s *sequencer) preview(rows *segment) error {
	if s.snapshots.agenda.Empty() {
		return nil
	}
	alone := []segment{*rows}
	err := s.snapshots.gate.judge(alone)
	rows.fates = alone[0].fates
	return err
}

// signalled implements outlet.
func (s *sequencer) signalled(rows *segment) error { return s.snapshots.signalRows(rows) }

// defined implements outlet.
func (s *sequencer) defined(effect *ddl.Effect) error {
	s.notices.follow(effect.Definitions)
	return s.snapshots.defined(effect)
}

// discovered implements outlet. The table was made outside the binlog, or hidden from the user, so its rows have never been read.
func (s *sequencer) discovered(table *schemas.Table) error {
	s.notices.follow([]schemas.Definition{{ID: table.ID, Table: table}})
	s.hurry()
	if !s.assembler.captures(table.ID) {
		return nil
	}
	return s.snapshots.enlist([]schemas.TableID{table.ID}, false)
}

func (s *sequencer) flush() error {
	if s.unit == nil || s.spoilt != nil {
		return s.spoilt
	}
	full := s.unit
	s.unit = nil
	if !s.snapshots.agenda.Empty() {
		if err := s.snapshots.gate.judge(full.segments); err != nil {
			return s.spoil(err)
		}
	}
	return s.pipe.send(full)
}

func (s *sequencer) spoil(cause error) error {
	s.spoilt = cmp.Or(s.spoilt, cause)
	return s.spoilt
}

// prune lets go of the table versions whose binlog has been purged.
func (s *sequencer) prune() error {
	if !s.assembler.history.hasChanges() || time.Since(s.prunedAt) < pruneInterval {
		return nil
	}
	s.prunedAt = time.Now()
	other, err := s.source.another(s.ctx)
	if err != nil {
		return err
	}
	defer other.conn.Close()
	oldest, _, err := other.oldest()
	if err == nil {
		s.assembler.history.prune(oldest)
	}
	return err
}
