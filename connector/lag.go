package connector

import (
	"slices"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

// markLife is how long the stream's last word stands. An idle server sends a heartbeat each second.
const markLife = 2500 * time.Millisecond

// mark is how far the stream has been read.
type mark struct {
	place offsets.Position
	// committed is the time of the latest transaction, by the server's clock.
	committed time.Time
	// idle is when, by ours, the server last had nothing more to send.
	idle time.Time
}

// sounding is what the server said of its binlog at one moment.
type sounding struct {
	// at is just before it was asked, and life is how long the answer stands, which is until after the next is due.
	at     time.Time
	life   time.Duration
	server string
	// files has at least one.
	files     []mysql.BinlogFile
	retention mysql.Retention
	// skew is how far the server's clock is ahead of ours.
	skew time.Duration
}

func (s *sounding) end() offsets.Position {
	last := s.files[len(s.files)-1]
	return offsets.Position{Server: s.server, File: last.Name, Pos: last.Size}
}

// shares reports whether a place is in this server's files. An offset from outside names no server.
func (s *sounding) shares(place offsets.Position) bool {
	return place.File != "" && (place.Server == "" || place.Server == s.server)
}

// lagGauge works out how far delivery is behind the server. It does no I/O, and reads no clock.
//
// The lag is the time since the latest moment of which it is known that all before it has been delivered. Three things
// prove such a moment: a delivered transaction's commit time, a heartbeat, and reaching the end that a sounding gave.
// The last two need no clock but ours, and so hold where commit times mislead, as on a replica of MariaDB.
type lagGauge struct {
	// place is where what has been delivered ends, and markedAt is when the stream last said so.
	place    offsets.Position
	markedAt time.Time
	// committed is by the server's clock, and proven by ours.
	committed, proven time.Time
	// latest is the last sounding, and goal the first that has not been reached.
	latest, goal *sounding

	// needed is the first file that a restart would read. closed is a file that the server has left, and closedAt is when, by its clock.
	needed, closed string
	closedAt       time.Time
}

// begin is for a place from which the stream has yet to say anything.
func (g *lagGauge) begin(place offsets.Position) {
	g.place, g.needed, g.markedAt = place, place.File, time.Time{}
}

// advance takes a mark before which all has been delivered.
func (g *lagGauge) advance(m mark, at time.Time) {
	g.place, g.needed, g.markedAt = m.place, m.place.File, at
	if !m.committed.IsZero() {
		g.committed = m.committed
	}
	g.proven = later(g.proven, m.idle)
	g.checkGoals()
}

// note takes a sounding, or nil for one that failed.
func (g *lagGauge) note(s *sounding) {
	if s == nil {
		return
	}
	if g.latest = s; g.goal != nil && g.goal.server != s.server {
		g.goal = nil
	}
	g.checkGoals()
}

func (g *lagGauge) checkGoals() {
	if g.goal != nil && g.reached(g.goal) {
		g.proven, g.goal = later(g.proven, g.goal.at), nil
	}
	if g.latest != nil && g.reached(g.latest) {
		g.proven = later(g.proven, g.latest.at)
	} else if g.goal == nil {
		g.goal = g.latest
	}
}

func (g *lagGauge) reached(s *sounding) bool {
	return s.shares(g.place) && compareOffsets(g.place, s.end()) >= 0
}

// ours turns a time by the server's clock into one by ours.
func (g *lagGauge) ours(t time.Time) time.Time {
	if t.IsZero() || g.latest == nil {
		return t
	}
	return t.Add(-g.latest.skew)
}

func (g *lagGauge) through() time.Time { return later(g.proven, g.ours(g.committed)) }

// streamLag goes by the stream alone. It stands still for as long as the next mark may take, and grows from then on.
func (g *lagGauge) streamLag(now time.Time) (lag time.Duration, known bool) {
	if now.Sub(g.markedAt) < markLife {
		now = g.markedAt
	}
	through := g.through()
	return max(now.Sub(through), 0), !through.IsZero()
}

// lag also believes a recent sounding that found nothing to deliver, unless the stream has had news since.
func (g *lagGauge) lag(now time.Time) (lag time.Duration, known bool) {
	if s := g.latest; s != nil && g.reached(s) && now.Sub(s.at) < s.life && !g.through().After(s.at) {
		return 0, true
	}
	return g.streamLag(now)
}

func (g *lagGauge) bytes() (behind uint64, known bool) {
	if g.latest == nil || !g.latest.shares(g.place) {
		return 0, false
	}
	for _, file := range g.latest.files {
		switch order := offsets.CompareFiles(file.Name, g.place.File); {
		case order > 0:
			behind += file.Size
		case order == 0:
			behind += file.Size - min(g.place.Pos, file.Size)
		}
	}
	return behind, true
}

// successor names the file after the needed one, if the server has both.
func (g *lagGauge) successor() string {
	if g.latest == nil || !g.latest.shares(g.place) {
		return ""
	}
	files := g.latest.files
	if i := slices.IndexFunc(files[:len(files)-1], func(f mysql.BinlogFile) bool { return f.Name == g.needed }); i >= 0 {
		return files[i+1].Name
	}
	return ""
}

// untilPurged counts from the last write to the needed file, as the server does. Where that is not known, it errs towards too little.
func (g *lagGauge) untilPurged(now time.Time) (left time.Duration, limited bool) {
	s := g.latest
	if s == nil || !s.shares(g.place) {
		return 0, false
	}
	if offsets.CompareFiles(g.needed, s.files[0].Name) < 0 {
		return 0, true
	}
	var written time.Time
	if lag, known := g.lag(now); known {
		written = now.Add(-lag)
	}
	if g.needed == g.closed {
		written = g.ours(g.closedAt)
	} else if g.successor() == "" && now.Sub(s.at) < s.life {
		written = now
	} else if g.successor() == "" {
		written = later(written, s.at)
	}
	if !s.retention.Limited || written.IsZero() {
		return 0, false
	}
	return max(s.retention.Period-now.Sub(written), 0), true
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// commitTime is when the server that is being read committed a transaction, or where it does not say, the end of the event's second.
func commitTime(opening *binlog.Event, parsed *binlog.Opening) time.Time {
	if parsed.LocalMicros != 0 {
		return time.UnixMicro(parsed.LocalMicros)
	}
	return time.Unix(int64(opening.Seconds)+1, 0)
}
