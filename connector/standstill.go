package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

const (
	// standstillLimit bounds how long the stream waits for whoever has asked it to.
	standstillLimit = 10 * time.Second
	// holdPause separates the requests to a connector that has yet to catch up, and holdPatience bounds the wait for one that is not streaming.
	holdPause, holdPatience = 20 * time.Millisecond, 30 * time.Second
)

var (
	// ErrNotStreaming is in the error for a connector that cannot catch up with its server.
	ErrNotStreaming = errors.New("the connector is not streaming")
	// ErrResting is the error for a connector that has done its work, and never will stream.
	ErrResting = errors.New("the connector has read its tables, and its snapshot.mode does not stream")
	// ErrRepairRefused is in the error for a repair of which the sink has not taken every record.
	ErrRepairRefused = errors.New("a record of the repair is refused")

	errBehindGoal = errors.New("the stream has not come that far")
	errNewSession = errors.New("the connector has started a new session")
)

// hold asks the sequencer to stand still.
type hold struct {
	// session, if set, is the only one that will do, and goal is a place that it must have passed.
	session *sequencer
	goal    offsets.Position
	// parked hands over the sequencer, which then waits for released.
	parked   chan *sequencer
	released chan struct{}
}

// standStill fails only for what ends the session.
func (n *snapshots) standStill(pending pendingSignal) error {
	s, h := n.seq, pending.hold
	if h.session != nil && h.session != s {
		pending.answer <- errNewSession
		return nil
	}
	if h.goal.File != "" && !n.passed(h.goal) || s.assembler.partial != nil {
		pending.answer <- errBehindGoal
		return nil
	}
	if err := s.settle(); err != nil {
		pending.answer <- errNewSession
		return err
	}
	select {
	case h.parked <- s:
		<-h.released
	case <-pending.ctx.Done():
	}
	return nil
}

// passed reports whether every transaction before a place has been let go of.
func (n *snapshots) passed(goal offsets.Position) bool {
	a := n.seq.assembler
	return n.reached(goal) && (!a.inTransaction() || compareOffsets(a.cursor.at, goal) >= 0)
}

// Inspector lets one goroutine see a running connector's sink at places that it knows exactly.
type Inspector struct {
	connector *Connector
	// session is the one that was last seen to catch up. What an earlier one delivered twice is behind it.
	session *sequencer
	// lapses is the count of each table's divergences when it first caught up, which is when the inspection began.
	lapses map[schemas.TableID]uint64
}

// Inspect returns an Inspector, which has to catch up before anything else. It may be called at any time.
func (c *Connector) Inspect() *Inspector { return &Inspector{connector: c} }

// CatchUp is Hold at a place after all that the server has committed by now.
func (i *Inspector) CatchUp(ctx context.Context, work func(context.Context, *Standstill) error) error {
	for {
		if err := i.catchUpOnce(ctx, work); !errors.Is(err, errNewSession) {
			return err
		}
	}
}

func (i *Inspector) catchUpOnce(ctx context.Context, work func(context.Context, *Standstill) error) error {
	var session *sequencer
	err := i.hold(ctx, nil, offsets.Position{}, func(_ context.Context, s *Standstill) error {
		session = s.seq
		return nil
	})
	if err != nil {
		return err
	}
	other, err := session.source.another(ctx)
	if err != nil {
		return err
	}
	goal, err := other.end()
	if other.conn.Close(); err != nil {
		return err
	}
	return i.hold(ctx, session, goal, func(ctx context.Context, s *Standstill) error {
		if i.session == nil {
			i.lapses = i.connector.lapses.counts()
		}
		i.session = session
		return work(ctx, s)
	})
}

// Hold calls work while the stream stands still between two transactions, with all before them acknowledged. The work has to be short.
func (i *Inspector) Hold(ctx context.Context, work func(context.Context, *Standstill) error) error {
	if err := i.hold(ctx, i.session, offsets.Position{}, work); !errors.Is(err, errNewSession) {
		return err
	}
	return i.CatchUp(ctx, work)
}

func (i *Inspector) hold(ctx context.Context, session *sequencer, goal offsets.Position, work func(context.Context, *Standstill) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go i.connector.watchPhase(ctx, cancel)
	h := &hold{session: session, goal: goal, parked: make(chan *sequencer), released: make(chan struct{})}
	defer close(h.released)
	s, err := i.connector.park(ctx, h)
	for ; errors.Is(err, errBehindGoal); s, err = i.connector.park(ctx, h) {
		time.Sleep(holdPause)
	}
	if err != nil {
		return err
	}
	ctx, stop := context.WithTimeoutCause(ctx, standstillLimit, Retry(fmt.Errorf("Kafka did not answer within %v", standstillLimit))) //nolint:staticcheck // a name
	defer stop()
	if err = work(ctx, &Standstill{s, i}); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c *Connector) park(ctx context.Context, h *hold) (*sequencer, error) {
	pending := pendingSignal{ctx: ctx, answer: make(chan error, 1), hold: h}
	for signals := c.signals; ; signals = nil {
		select {
		case signals <- pending:
		case s := <-h.parked:
			return s, nil
		case err := <-pending.answer:
			return nil, err
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// watchPhase gives up on a connector that keeps failing. One that streams is waited for, however far behind it is.
func (c *Connector) watchPhase(ctx context.Context, giveUp context.CancelCauseFunc) {
	for streamed, ticks := time.Now(), time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if status := c.Status(); status.Phase == Streaming {
			streamed = time.Now()
		} else if time.Since(streamed) > holdPatience {
			giveUp(fmt.Errorf("%w: %w", ErrNotStreaming, cmp.Or(status.Cause, errors.New("it is still starting"))))
		}
	}
}

// Standstill is a connector that waits. It is of no use once the call that received it has returned.
type Standstill struct {
	seq       *sequencer
	inspector *Inspector
}

// Position is the place up to which the sink has every change, and beyond which it has none.
func (s *Standstill) Position() offsets.Position { return s.seq.assembler.cursor.position() }

// Table gives the definition that holds there, or nil.
func (s *Standstill) Table(id schemas.TableID) *schemas.Table {
	return s.seq.assembler.history.catalog.Table(id)
}

// Relapsed reports whether a table has diverged since the inspection began.
func (s *Standstill) Relapsed(id schemas.TableID) bool {
	lapses, before := &s.seq.connector.lapses, s.inspector.lapses
	return lapses.count(id) != before[id] || lapses.count(anyTable) != before[anyTable]
}

// Publish returns once the sink has acknowledged the records of some keys of a table, and a checkpoint after them.
// They have no ids, so a replay neither expects nor undoes them.
func (s *Standstill) Publish(table *schemas.Table, repairs [][]envelope.Record) error {
	lapses := &s.seq.connector.lapses
	before := lapses.count(table.ID)
	for _, records := range repairs {
		if err := s.seq.add(&segment{op: envelope.OpRepair, table: table, repair: records}); err != nil {
			return Retry(err)
		}
	}
	if err := s.seq.settle(); err != nil {
		return Retry(err)
	}
	if lapses.count(table.ID) != before {
		return fmt.Errorf("%w, since %s", ErrRepairRefused, s.seq.pipe.omissions.diverged[table.ID.String()])
	}
	return nil
}

// Absolve takes tables that are known to equal their topics off the diverged ones, unless they have relapsed, and returns once
// that is stored. If they are all that the connector captures, it also ends a divergence that names no table.
// Those that are no longer captured go too, since nothing could mend them.
func (s *Standstill) Absolve(tables []schemas.TableID, all bool) error {
	a := s.seq.assembler
	if all {
		tables = append(tables[:len(tables):len(tables)], anyTable)
	}
	doubtful := map[string]bool{}
	for _, id := range append(a.capturedTables(), anyTable) {
		doubtful[id.String()] = true
	}
	for _, id := range tables {
		doubtful[id.String()] = s.Relapsed(id)
	}
	absolved := func(name, _ string) bool {
		stays, known := doubtful[name]
		return !stays && (known || !strings.HasSuffix(name, ".*")) // which stands for a database that is not logged
	}
	a.diverged = maps.Clone(a.diverged)
	maps.DeleteFunc(a.diverged, absolved)
	maps.DeleteFunc(s.seq.pipe.omissions.diverged, absolved) // whose goroutine is idle
	if err := s.seq.settle(); err != nil {
		return Retry(err)
	}
	return nil
}
