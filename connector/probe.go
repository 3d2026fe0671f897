package connector

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/fault"
	"github.com/binwire/binwire/offsets"
)

const (
	// watchLife is how long after the last reading of its figures a monitor goes on asking the server.
	watchLife = 5 * time.Minute
	// The server is asked every behindInterval while the lag is above behindAfter, and every restingInterval for a connector that does not run.
	behindAfter                     = time.Second
	behindInterval, restingInterval = 5 * time.Second, 10 * time.Second
	// A connector that keeps up has only the server's settings and clock to ask for, every one to two routineIntervals.
	routineInterval = 2 * time.Minute
	// probeTick is how often the need for a probe is considered, and probeSlack how much later than due its answer may come.
	probeTick, probeSlack = time.Second, 3 * time.Second
	// offsetTimeout keeps a Kafka that is down from holding up the questions to MySQL.
	offsetTimeout = 1500 * time.Millisecond
	probeTimeout  = 30 * time.Second
)

// probing is a monitor's account of its own questions. Each probe has a connection for a moment, so that none is held.
type probing struct {
	// firstRound is nil unless the monitor is watching, and is closed once it has caught up on what it missed before.
	firstRound chan struct{}
	readAt     time.Time
	// probedAt is when the last probe began, and routineAt is when one is due in any case.
	probedAt, routineAt time.Time
	// refused is settings that the server has turned away. To try again could have the account locked.
	refused *config.Connector
	// loaded says that the outline and the checkpoint are those that go with offset, which is Debezium's record.
	loaded bool
	offset string
	// located says that the first transaction after the checkpoint has been looked up.
	located bool
}

func (p *probing) beginSession() {
	p.refused, p.loaded, p.located = nil, true, false
	p.postpone(time.Now())
}

// postpone spreads the probes of connectors that began together.
func (p *probing) postpone(now time.Time) {
	p.routineAt = now.Add(routineInterval + rand.N(routineInterval))
}

// Refresh returns once a monitor whose figures nobody has read lately has brought them up to date, or when ctx ends.
func (m *Monitor) Refresh(ctx context.Context) {
	m.mu.Lock()
	m.watchLocked(time.Now())
	firstRound := m.probing.firstRound
	m.mu.Unlock()
	select {
	case <-firstRound:
	case <-ctx.Done():
	}
}

func (m *Monitor) watchLocked(now time.Time) {
	if m.probing.readAt = now; m.probing.firstRound == nil {
		m.probing.firstRound = make(chan struct{})
		go m.watch(m.probing.firstRound)
	}
}

func (m *Monitor) watch(firstRound chan struct{}) {
	m.probeIfDue()
	close(firstRound)
	for ticks, watched := time.Tick(probeTick), true; watched; {
		select {
		case <-m.ctx.Done():
			return
		case <-ticks:
		}
		m.probeIfDue()
		m.update(func() {
			if watched = time.Since(m.probing.readAt) < watchLife; !watched {
				m.probing.firstRound = nil
			}
		})
	}
}

// probe is one round of questions. Its answers count only if no session has begun or ended meanwhile.
type probe struct {
	monitor            *Monitor
	settings           *config.Connector
	epoch              int
	running, inSession bool
	interval           time.Duration
}

func (m *Monitor) probeIfDue() {
	defer fault.Catch(func(error) {}) // the figures then age as they do without an answer
	p, due := m.nextProbe(time.Now())
	if !due {
		return
	}
	if p.settings = m.stored.Settings(); p.settings == nil {
		return
	}
	ctx, cancel := context.WithTimeout(m.ctx, probeTimeout)
	defer cancel()
	if !p.inSession {
		p.recall(ctx)
	}
	if !p.inSession && !p.settings.Snapshot.Streams { // it has no use for the binlog, so is not behind
		p.update(func() { m.gauge = lagGauge{} })
		return
	}
	p.ask(ctx)
	p.update(func() {
		if g := &m.gauge; !p.inSession && m.checkpoint != nil && g.through().IsZero() {
			g.committed = timeOf(m.checkpoint.Seconds) // for want of an answer, the most that the lag can be
		}
	})
}

func (m *Monitor) nextProbe(now time.Time) (p probe, due bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.starting {
		return p, false
	}
	p = probe{monitor: m, epoch: m.epoch, running: m.running, inSession: m.inSession, interval: behindInterval}
	if !m.running {
		p.interval = restingInterval
	}
	lag, known := m.gauge.streamLag(now)
	behind := !m.inSession || !known || lag > behindAfter
	if due = behind && now.Sub(m.probing.probedAt) >= p.interval || now.After(m.probing.routineAt); due {
		m.probing.probedAt = now
		m.probing.postpone(now)
	}
	return p, due
}

func (p *probe) update(change func()) {
	p.monitor.update(func() {
		if p.monitor.epoch == p.epoch {
			change()
		}
	})
}

// recall reads what is stored of a connector that has not run here, or whose offset has been moved.
func (p *probe) recall(ctx context.Context) {
	m := p.monitor
	var known probing
	if m.update(func() { known = m.probing }); known.loaded && p.running {
		return
	}
	brief, cancel := context.WithTimeout(ctx, offsetTimeout)
	defer cancel()
	offset, err := m.stored.Offset(brief)
	if err != nil || known.loaded && offset == known.offset {
		return
	}
	state, err := m.stored.State(ctx)
	if err != nil {
		return
	}
	var drawn outline
	checkpoint := state.Checkpoint
	if checkpoint != nil {
		drawn = outlineOf(p.settings, loadHistory(state, false).catalog, state.Versions) // the stored names are folded already
	}
	if checkpoint == nil || string(checkpoint.ConnectOffset()) != offset {
		checkpoint = nil
		if moved, err := offsets.ParseConnectOffset([]byte(offset)); err == nil {
			checkpoint = &moved
		}
	}
	p.update(func() {
		m.outline, m.checkpoint, m.storedAt, m.gauge = drawn, checkpoint, time.Time{}, lagGauge{}
		m.probing.loaded, m.probing.offset, m.probing.located = true, offset, false
		if checkpoint != nil {
			m.gauge.begin(checkpoint.Position)
		}
	})
}

// ask takes a sounding, and looks up in the binlog what that does not tell.
func (p *probe) ask(ctx context.Context) {
	m, wanted := p.monitor, false
	if p.update(func() { wanted = m.probing.refused != p.settings && m.checkpoint != nil }); !wanted {
		return
	}
	source, err := connect(ctx, p.settings)
	if err != nil {
		if !IsRetry(err) {
			p.update(func() { m.probing.refused = p.settings })
		}
		return
	}
	defer source.conn.Quit()
	found, err := source.sound(p.interval)
	if err != nil {
		return
	}
	if p.inSession {
		p.update(func() { m.gauge.note(found) })
	} else {
		p.locate(ctx, source, found)
	}
	p.dateFile(ctx, source)
}

func (s *source) sound(interval time.Duration) (_ *sounding, err error) {
	found := &sounding{life: interval + probeSlack, server: s.server.UUID}
	if found.retention, err = s.conn.Retention(); err != nil {
		return nil, err
	}
	found.at = time.Now()
	clock, err := s.conn.Clock()
	if err != nil {
		return nil, err
	}
	found.skew = clock.Sub(found.at) - time.Since(found.at)/2
	if found.files, err = s.conn.BinlogFiles(); err != nil {
		return nil, err
	}
	return found, nil
}

// locate stands in for the stream while there is none: the lag begins with the first transaction after the checkpoint.
func (p *probe) locate(ctx context.Context, source *source, found *sounding) {
	m, settled := p.monitor, true
	var from offsets.Position
	p.update(func() {
		from = m.checkpoint.Position
		settled = m.probing.located || m.gauge.reached(found) || !from.ByGTID && !found.shares(from)
	})
	if settled {
		p.update(func() { m.gauge.note(found) })
		return
	}
	first := mark{place: found.end()}
	err := source.read(ctx, from, func(e *binlog.Event) (bool, error) {
		if !e.OpensTransaction() {
			return false, nil
		}
		opening, err := binlog.ParseOpening(e)
		first = mark{place: source.filePosition(e.File, e.Start), committed: commitTime(e, &opening)}
		return true, err
	})
	p.update(func() {
		if err == nil {
			// By GTID, the files before that transaction may go.
			if m.gauge.advance(first, time.Time{}); !from.ByGTID {
				m.gauge.needed = from.File
			}
		}
		m.probing.located = !first.committed.IsZero() || err != nil && !IsRetry(err)
		m.gauge.note(found)
	})
}

// dateFile finds when the server left the needed file, which is when it began the next.
func (p *probe) dateFile(ctx context.Context, source *source) {
	g := &p.monitor.gauge
	var file, next string
	p.update(func() {
		if g.closed != g.needed && g.latest.retention.Limited {
			file, next = g.needed, g.successor()
		}
	})
	if next == "" {
		return
	}
	// After a failure, the next probe tries again.
	_ = source.read(ctx, source.filePosition(next, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
		if e.Type == binlog.FormatDescription {
			p.update(func() { g.closed, g.closedAt = file, timeOf(int64(e.Seconds)) })
		}
		return e.Type == binlog.FormatDescription, nil
	})
}
