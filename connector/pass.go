package connector

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

const (
	// unlockedTries is how often a table that has to be read whole is tried without a lock, in the hope that nobody writes it just then.
	unlockedTries = 2
	// nearRows is the most rows that are read ahead of a table while it is locked, or watched in earnest.
	nearRows = 10_000
)

// pass is a set of open views, and what the stream has shown of their tables since just before they opened.
type pass struct {
	*snapshot.Pass
	targets []*target
	// overlaySize is that of all the targets' overlays.
	overlaySize int
	deadline    time.Time
	// closer ends the views when their time is up, even if the sink has the sequencer waiting.
	closer *time.Timer
	closed atomic.Bool
	// progressed says that a frontier has moved, or a job has ended.
	progressed bool
}

// target is one table of a pass.
type target struct {
	*agenda.Job
	table   *schemas.Table
	overlay *overlay
	whole   bool
	// distant says that the pass is not expected to come to the table soon.
	distant bool
	// through is the key up to which the views' rows have been published. It becomes the frontier once the overlay's have too.
	through snapshot.Key
}

func (p *pass) sound() bool { return p.overlaySize <= overlayBudget }

// postponeDisturbed leaves out the tables that have to be read whole, and whose views may differ from the stream's
// place. A lock rules that out, unless the stream had to overshoot High, which can follow an event that it never sees.
func (p *pass) postponeDisturbed(overshot bool) {
	for i, t := range p.targets {
		if t.whole && len(t.overlay.changed) > 0 && (overshot || !p.Locked(i)) {
			if p.Postpone(i); !t.distant {
				t.Disturbed++
			}
		}
	}
}

func (p *pass) concerns(effect *ddl.Effect) bool {
	return slices.ContainsFunc(p.targets, func(t *target) bool {
		return slices.Contains(effect.Emptied, t.Table) || slices.Contains(effect.Created, t.Table) ||
			slices.ContainsFunc(effect.Definitions, func(d schemas.Definition) bool { return d.ID == t.Table }) ||
			slices.ContainsFunc(effect.Renamed, func(r ddl.Rename) bool { return r.To == t.Table })
	})
}

// beginPass leaves n.pass nil if no table can be read just now.
func (n *snapshots) beginPass() error {
	if err := n.seq.flush(); err != nil {
		return err
	}
	if n.began.IsZero() {
		n.began = time.Now()
	}
	if err := n.estimate(); err != nil {
		return err
	}
	p := &pass{}
	var wanted []snapshot.Target
	jobs, near := n.agenda.Next(time.Now(), min(nearRows, int64(cmp.Or(n.seq.connector.settings.Snapshot.RowsPerSecond, math.MaxInt32)/4+1)))
	following := n.agenda.Following(jobs)
	for i, job := range jobs {
		want, err := n.targetOf(job)
		if err != nil {
			if err := n.setBack(job, err); err != nil {
				return err
			}
			continue
		}
		want.Distant = i >= near
		wanted = append(wanted, want)
		p.targets = append(p.targets, &target{Job: job, table: want.Table, distant: want.Distant, through: want.After})
	}
	if len(wanted) == 0 {
		n.idleUntil = time.Now().Add(busyPause)
		return nil
	}
	var err error
	if p.Pass, err = n.connect().Open(n.seq.ctx, n.seq.assembler.cursor.position(), wanted, following...); err != nil {
		return err
	}
	n.startClock(p)
	n.seq.pipe.expect(p.Occupied())
	n.pass, n.gate.overlays = p, map[*agenda.Job]*overlay{}
	usable := true
	for i, t := range p.targets {
		if p.Problem(i) != nil {
			continue
		}
		t.whole = p.Whole(i)
		t.overlay = newOverlay(t.Gated && !t.whole, &p.overlaySize)
		n.gate.overlays[t.Job] = t.overlay
		usable = n.adoptOrder(t, p.Order(i)) && usable
	}
	if usable {
		return nil
	}
	// A gate has gone, and a replay of the stream has to find it gone.
	n.endPass()
	return n.seq.settle()
}

func (n *snapshots) startClock(p *pass) {
	length := passTime
	if p.LockedAll {
		length = lockingPassTime
	}
	length = min(length<<min(n.stretch, 16), longestPassTime)
	p.deadline = time.Now().Add(length)
	p.closer = time.AfterFunc(length, func() {
		p.closed.Store(true)
		p.Close()
	})
}

// adoptOrder reports whether the target's frontier, if it has one, still holds.
func (n *snapshots) adoptOrder(t *target, order snapshot.Order) bool {
	if len(t.Frontier) > 0 {
		if stored, err := orderOf(t.Job); err != nil || !stored.Equal(order) {
			n.agenda.Restart(t.Job)
			return false
		}
	}
	t.Definition = t.table
	t.Order, _ = json.Marshal(order) // it holds only numbers and strings
	return true
}

func (n *snapshots) endPass() {
	p := n.pass
	if p == nil {
		return
	}
	if p.closer.Stop(); p.progressed {
		n.stretch = max(n.stretch-1, 0)
	} else if p.closed.Load() {
		n.stretch++
	}
	p.Close()
	n.pass, n.gate.overlays = nil, nil
	clear(n.gate.readers)
}

func (n *snapshots) targetOf(job *agenda.Job) (snapshot.Target, error) {
	a := n.seq.assembler
	table, err := n.definition(job.Table)
	if err == nil {
		err = a.checkRoute(job.Table)
	}
	if err != nil {
		return snapshot.Target{}, err
	}
	want := snapshot.Target{Table: table, After: snapshot.Key(job.Frontier), Where: job.Where, Key: job.Key, Watched: job.Disturbed < unlockedTries}
	request, _ := n.agenda.Request(job)
	if request.Kind != offsets.Incremental && job.Where == "" {
		want.Select = a.overrideOf(job.Table)
	}
	if request.Kind == offsets.Blocking && isSelect.MatchString(job.Where) {
		want.Where, want.Select = "", job.Where
	}
	want.Wanted, err = a.wantedColumns(table)
	return want, err
}

var errVanished = fmt.Errorf("the table no longer has that name: %w", snapshot.ErrGone)

func (n *snapshots) definition(id schemas.TableID) (*schemas.Table, error) {
	a := n.seq.assembler
	switch table := a.history.catalog.Table(id); {
	case table == nil:
		return nil, errVanished
	case table.Unknown == "":
		return table, nil
	}
	position := a.cursor.position()
	table, err := n.seq.tableAt(id, position)
	if err == nil {
		a.track(a.history.learn(table, position))
	}
	return table, err
}

// setBack deals with a table that could not be read. What a signal asked for is reported and passed over; any other is a stop.
func (n *snapshots) setBack(job *agenda.Job, cause error) error {
	// A table that could not be locked may yet be found without writers.
	unlockable := errors.Is(cause, snapshot.ErrNeedsLock) && job.Disturbed > 0
	switch {
	case errors.Is(cause, snapshot.ErrLater):
		return nil
	case errors.Is(cause, snapshot.ErrGone) && mysql.IsLost(cause): // another session has locked it
		job.Rest(cause, time.Now())
		return nil
	case IsRetry(cause) || n.seq.ctx.Err() != nil:
		return cause
	case unlockable:
		job.Disturbed = 0
	}
	if (unlockable || errors.Is(cause, snapshot.ErrGone) || isUndefined(cause)) && job.Fail(cause, time.Now()) {
		return nil
	}
	job.Trouble = cause
	switch request, _ := n.agenda.Request(job); {
	case errors.Is(cause, errVanished): // a swap was left half done, and may still bring the rows back
		n.stop(job)
	case request.Kind != offsets.Initial:
		n.seq.connector.reportSignal(request.Signal, fmt.Errorf("%s is passed over: %w", job.Table, cause))
		n.end(job, agenda.Skipped)
	default:
		return fmt.Errorf("cannot snapshot %s: %w", job.Table, cause)
	}
	return nil
}

func (n *snapshots) end(job *agenda.Job, how agenda.State) {
	level := slog.LevelInfo
	if how == agenda.Done && job.Rows < nearRows { // there may be thousands
		level = slog.LevelDebug
	}
	n.seq.connector.options.Log.Log(n.seq.ctx, level, "a table's snapshot has ended", "table", job.Table.String(), "state", how, "rows", job.Rows)
	n.agenda.End(job, how)
	n.seq.hurry()
}
