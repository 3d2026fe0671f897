package connector

import (
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/offsets"
)

// progress is the sequencer's account of the stream, for the monitor.
type progress struct {
	committed, idle time.Time
	// heard is when the last block was taken.
	heard time.Time
	// starved says that no block was waiting when the sequencer last had nothing to do.
	starved bool
}

// hear precedes a block's events. A heartbeat proves that the server has no more only if it has not waited in a queue,
// and does not move the place: one that does is sent while the server skips what we have.
func (s *sequencer) hear(events []binlog.Event) {
	p := &s.progress
	if p.heard = time.Now(); p.starved && isHeartbeat(events) && events[0].End <= s.snapshots.place.Pos {
		p.idle = p.heard
	}
}

func isHeartbeat(events []binlog.Event) bool {
	return len(events) == 1 && (events[0].Type == binlog.Heartbeat || events[0].Type == binlog.HeartbeatV2)
}

// mark says how far the stream has been read. One that was asked for by GTID begins before the cursor.
func (s *sequencer) mark() mark {
	read, place := s.snapshots.place, s.assembler.cursor.at
	if server := s.source.server.UUID; read.File != "" && (place.Server != server || compareOffsets(read, place) > 0) {
		place = offsets.Position{Server: server, File: read.File, Pos: read.Pos}
	}
	return mark{place: place, committed: s.progress.committed, idle: s.progress.idle}
}

// showProgress tells the monitor of a stream that has nothing to deliver. At other times, checkpoints carry the marks.
func (s *sequencer) showProgress(waiting int) {
	s.progress.starved = waiting == 0
	if m := s.connector.options.Monitor; !s.captured && !s.pipe.busy() {
		m.update(func() { m.gauge.advance(s.mark(), s.progress.heard) })
	}
}
