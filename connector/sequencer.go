package connector

import (
	"context"
	"time"

	"github.com/binwire/binwire/internal/binlog"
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

	unit *unit
	// captured says that a change has been added since the last checkpoint.
	captured               bool
	checkpointed, prunedAt time.Time
	// splitSince is when a checkpoint was first put off for the transaction in progress.
	splitSince time.Time
	nextBeat   time.Time
	// idleSigns counts the server's heartbeats since its last event.
	idleSigns int
}

// storeStart returns once the sink has the start position, and the definitions that go with it.
func (s *sequencer) storeStart(start *start) (err error) {
	c := s.connector
	s.assembler, err = newAssembler(surroundings{c.settings, c.options.Log, s.source.server, c.sink.Route, c.halt, s, s}, start)
	if err != nil {
		return err
	}
	if err := s.assembler.announce(start.announcements); err != nil {
		return err
	}
	if err := s.checkpoint(); err != nil {
		return err
	}
	if err := s.pipe.wait(); err != nil {
		return err
	}
	c.resuming(start.checkpoint)
	return nil
}

// run returns nil when ctx ends, or a stream that was to end.
func (s *sequencer) run(ctx context.Context, stream *binlog.Stream) error {
	defer startHeartbeatAction(ctx, s.connector, s.source)()
	timer := time.NewTimer(quietInterval)
	defer timer.Stop()
	for first := true; ; {
		var err error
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
			if err == nil && len(stream.Blocks()) > 0 {
				continue
			}
			if err == nil && s.unit != nil && time.Since(time.Unix(s.assembler.cursor.seconds, 0)) > backlogAge {
				timer.Reset(backlogGap)
				continue
			}
		case <-s.pipe.idle:
		case <-timer.C:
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
	for i := range events {
		if err := s.assembler.apply(&events[i]); err != nil {
			return s.assembler.withWayOn(err)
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
	if len(events) != 1 || events[0].Type != binlog.Heartbeat && events[0].Type != binlog.HeartbeatV2 {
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
	if !s.nextBeat.IsZero() && s.nextBeat.Before(due) {
		return s.nextBeat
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
	if err := s.flush(); err != nil {
		return err
	}
	s.checkpointed, s.splitSince = time.Now(), time.Time{}
	update, possible := s.assembler.update()
	if !possible {
		return nil
	}
	s.captured = false
	return s.pipe.commit(update)
}

// add implements outlet.
func (s *sequencer) add(segment *segment) error {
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

func (s *sequencer) flush() error {
	if s.unit == nil {
		return nil
	}
	full := s.unit
	s.unit = nil
	return s.pipe.send(full)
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
