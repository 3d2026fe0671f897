package connector

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
)

// Monitor is what can be seen of a connector: its lag, its counts, its DDL and a sample of its changes.
// It outlasts a Run, so it goes on telling of a connector that is paused or has failed.
//
// Any goroutine may read it, and none waits for MySQL or for the sink. It asks MySQL
// nothing beyond a few questions at a session's start, unless its figures are being read.
// The methods by which a connector feeds it do nothing on a nil Monitor.
type Monitor struct {
	stored Stored
	ctx    context.Context // its lifetime
	close  context.CancelFunc
	// feeds are the open live tails. The slice is replaced, under mu.
	feeds atomic.Pointer[[]*feed]

	mu sync.Mutex
	// starting says that a run has had neither a session nor a failure yet.
	running, starting, inSession bool
	// epoch counts the starts and ends of sessions, so that a probe which one has overtaken is dropped.
	epoch      int
	reconnects int64
	// checkpoint is the last that is known to be stored, and storedAt is when, if that was seen.
	checkpoint *offsets.Checkpoint
	storedAt   time.Time

	gauge    lagGauge
	probing  probing
	accounts accounts
	outline  outline
}

// Stored is what is kept of a connector, by which a Monitor knows one that is not running.
type Stored interface {
	// Settings is nil while the connector's properties are refused.
	Settings() *config.Connector
	// Offset reads Debezium's offset record, which is empty if there is none.
	Offset(context.Context) (string, error)
	State(context.Context) (*offsets.State, error)
}

// NewMonitor makes a monitor, to be given to each run of one connector in its Options.
func NewMonitor(stored Stored) *Monitor {
	m := &Monitor{stored: stored}
	m.ctx, m.close = context.WithCancel(context.Background())
	m.feeds.Store(new([]*feed))
	return m
}

// Close ends the monitor's questions to MySQL.
func (m *Monitor) Close() { m.close() }

// Figures are a connector's vital signs. One that is nil is not known.
type Figures struct {
	// LagSeconds is the age of the oldest transaction in the server's binlog that is neither delivered nor passed over.
	LagSeconds *float64 `json:"lag_seconds,omitempty"`
	// LagBytes is the length of the binlog from there on.
	LagBytes *uint64 `json:"lag_bytes,omitempty"`
	// PurgeSeconds is the least time for which the server keeps the connector's position. It is nil if that is for ever.
	PurgeSeconds *float64 `json:"purge_seconds,omitempty"`
	// CheckpointAge is in seconds. None is stored while the binlog stands still.
	CheckpointAge *float64 `json:"checkpoint_age_seconds,omitempty"`
	Rows          int64    `json:"rows"`
	RowsPerSecond float64  `json:"rows_per_second"`
	Reconnects    int64    `json:"reconnects"`
}

// Figures returns what is known now, and has the monitor keep that up to date for a while.
func (m *Monitor) Figures() Figures {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.watchLocked(now)
	f := Figures{Rows: m.accounts.total.Sum(), RowsPerSecond: m.accounts.rate.perSecond(now), Reconnects: m.reconnects}
	if lag, known := m.gauge.lag(now); known {
		f.LagSeconds = seconds(lag)
	}
	if behind, known := m.gauge.bytes(); known {
		f.LagBytes = &behind
	}
	if left, limited := m.gauge.untilPurged(now); limited {
		f.PurgeSeconds = seconds(left.Truncate(time.Second))
	}
	if !m.storedAt.IsZero() {
		f.CheckpointAge = seconds(now.Sub(m.storedAt))
	}
	return f
}

func seconds(span time.Duration) *float64 { return new(float64(span.Milliseconds()) / 1000) }

// Standing is where a connector is in its server's binlog.
type Standing struct {
	// Checkpoint is nil before the first start, and Server until the server has answered.
	Checkpoint *CheckpointPlace `json:"checkpoint,omitempty"`
	Server     *BinlogExtent    `json:"server,omitempty"`
	Figures
}

// CheckpointPlace is the position from which a connector would go on.
type CheckpointPlace struct {
	File  string `json:"file"`
	Pos   uint64 `json:"pos"`
	GTIDs string `json:"gtids,omitempty"`
	// Time is that of the last transaction before it.
	Time time.Time `json:"time,omitzero"`
}

// BinlogExtent is what the server last said of its binlog. File and Pos are its end.
type BinlogExtent struct {
	File             string    `json:"file"`
	Pos              uint64    `json:"pos"`
	OldestFile       string    `json:"oldest_file"`
	RetentionSeconds *float64  `json:"retention_seconds,omitempty"`
	AskedAt          time.Time `json:"asked_at"`
}

// Standing returns the position with the figures.
func (m *Monitor) Standing() Standing {
	standing := Standing{Figures: m.Figures()}
	m.mu.Lock()
	defer m.mu.Unlock()
	if c := m.checkpoint; c != nil {
		standing.Checkpoint = &CheckpointPlace{File: c.Position.File, Pos: c.Position.Pos, GTIDs: c.Position.GTIDs, Time: timeOf(c.Seconds)}
	}
	if s := m.gauge.latest; s != nil {
		end := s.end()
		if m.gauge.reached(s) { // the stream has come further since
			end = m.gauge.place
		}
		standing.Server = &BinlogExtent{File: end.File, Pos: end.Pos, OldestFile: s.files[0].Name, AskedAt: s.at.UTC()}
		if s.retention.Limited {
			standing.Server.RetentionSeconds = seconds(s.retention.Period)
		}
	}
	return standing
}

// timeOf takes 0 for a time that is not known.
func timeOf(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// CountReconnect counts one loss of MySQL or of the sink, however many attempts it takes to recover.
func (m *Monitor) CountReconnect() {
	m.update(func() { m.reconnects, m.starting = m.reconnects+1, false })
}

func (m *Monitor) update(change func()) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		change()
	}
}

func (m *Monitor) setRunning(running bool) {
	m.update(func() { m.running, m.starting = running, running })
}

// opened learns from a sink's state what became of the last session's checkpoints.
func (m *Monitor) opened(state *offsets.State) {
	m.update(func() { m.resolveLocked(state.Checkpoint) })
}

// beginSession precedes a session's first checkpoint.
func (m *Monitor) beginSession(source *source, start *start, state *offsets.State) {
	if m == nil {
		return
	}
	found, _ := source.sound(behindInterval) // the session will meet any failure that matters
	drawn := outlineOf(source.settings, start.history.catalog, slices.Concat(start.history.loaded, start.history.added))
	m.update(func() {
		if state.Move != nil || state.Checkpoint == nil {
			m.gauge = lagGauge{}
		}
		m.starting, m.inSession, m.epoch, m.outline = false, true, m.epoch+1, drawn
		m.probing.beginSession()
		m.gauge.begin(start.checkpoint.Position)
		m.gauge.note(found)
	})
}

// endSession follows the last acknowledgement.
func (m *Monitor) endSession() {
	m.update(func() {
		m.inSession, m.epoch = false, m.epoch+1
		if m.checkpoint != nil {
			m.probing.offset = string(m.checkpoint.ConnectOffset())
		}
	})
}
