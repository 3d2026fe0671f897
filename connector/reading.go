package connector

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
)

const (
	// checkpointRows bounds the rows between two checkpoints. Without transactions, a crash repeats at most twice as many.
	checkpointRows = 10_000
	// stallLimit closes the views of a table that is read whole, which have no deadline, if no row leaves for so long.
	stallLimit = time.Minute
	// overtime is what a pass has left after a table that outlasted it, to find whether any row follows.
	overtime = time.Second
)

// reading publishes the rows of one pass, while the stream waits at its end.
type reading struct {
	*snapshots
	// held is the latest block that had rows. It waits for the next, since only that tells whether its last row is the last of all.
	held piece
	// current is the target whose published rows are ahead of its frontier, if any.
	current *target
	// unsaved counts the rows since the last checkpoint.
	unsaved int
	// exposed is when the rows of an unfinished table that is read whole began to wait for a checkpoint, or zero.
	exposed time.Time
}

// piece is a block of a target, with images of its own.
type piece struct {
	target *target
	snapshot.Block
}

// read returns once the sink has acknowledged the last checkpoint, so that a replay of the stream meets the same frontiers.
func (n *snapshots) read() error {
	r := &reading{snapshots: n}
	failure := r.readBlocks()
	n.pass.Close()
	if err := r.conclude(failure); err != nil {
		return n.seq.spoil(err)
	}
	var err error
	for i, t := range n.pass.targets {
		if problem := n.pass.Problem(i); problem != nil && n.agenda.Current(t.Table) == t.Job {
			if errors.Is(failure, problem) {
				failure = nil
			}
			err = cmp.Or(err, n.setBack(t.Job, problem))
		}
	}
	// A job that was set back for good has lost its gate, which has to be stored too.
	if err := n.seq.settle(); err != nil {
		return err
	}
	n.report()
	return cmp.Or(err, failure)
}

// conclude settles the held block, which is read again unless it is published, and the frontier.
func (r *reading) conclude(failure error) error {
	if t := r.held.target; t != nil && r.held.End {
		// Whether these are the request's last rows shows only beside the tables that follow.
		request, last := r.agenda.Request(t.Job)
		if last || t.whole || request.Kind == offsets.Incremental || t.Ending && !r.pass.progressed {
			return cmp.Or(r.publishHeld(), r.moveFrontier())
		}
		t.Ending = true
	}
	if interrupted := failure == nil || errors.Is(failure, snapshot.ErrBusy); interrupted && !r.exposed.IsZero() && r.seq.pipe.delivery.Cadence().Atomic {
		return fmt.Errorf("taking back the rows of a table that has to be read whole: %w", ErrReopen)
	}
	if !r.exposed.IsZero() && r.seq.pipe.delivery.Cadence().Patient {
		return failure
	}
	return r.moveFrontier()
}

func (r *reading) readBlocks() error {
	p := r.pass
	omit := func(i int) map[snapshot.Key]struct{} { return p.targets[i].overlay.changed }
	var last *target
	late := false
	for block, err := range p.Read(r.seq.ctx, omit) {
		if errors.Is(err, snapshot.ErrClosed) || r.seq.ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		t := p.targets[block.Target]
		if late && (block.Rows > 0 || !block.End) {
			return nil
		}
		// A table that is read whole may outlast the deadline, but is not begun after it.
		if t.whole && !p.closer.Reset(stallLimit) {
			return nil
		}
		if t != last {
			r.begin(t)
		}
		last = t
		if err := r.take(t, block); err != nil {
			return r.seq.spoil(err)
		}
		if t.whole && block.End {
			left := time.Until(p.deadline)
			late = left < overtime/4
			p.closer.Reset(max(left, overtime))
		}
		if !t.whole && len(r.seq.connector.signals) > 0 {
			return nil
		}
	}
	return nil
}

func (r *reading) begin(t *target) {
	if t.Recover(); t.whole {
		t.Rows, t.Repeated = 0, t.Repeated+t.Rows
	}
}

func (r *reading) take(t *target, block *snapshot.Block) error {
	switch {
	case block.Rows == 0 && r.held.target == t:
		r.held.Through, r.held.End = cmp.Or(block.Through, r.held.Through), block.End
		return nil
	case block.Rows == 0 && (!block.End || len(t.overlay.rows) == 0):
		return r.publish(&piece{t, *block})
	}
	if err := r.publishHeld(); err != nil {
		return err
	}
	images := append(r.held.Images[:0], block.Images...)
	r.held = piece{t, *block}
	r.held.Images = images
	return nil
}

func (r *reading) publishHeld() error {
	if r.held.target == nil {
		return nil
	}
	err := r.publish(&r.held)
	r.held.target = nil
	return err
}

func (r *reading) publish(p *piece) error {
	t := p.target
	if r.current != t {
		if err := r.moveFrontier(); err != nil {
			return err
		}
	}
	segments := p.segments()
	if p.End {
		segments = append(segments, t.overlay.take(t.overlay.keys())...)
	}
	if err := r.add(t, segments, p.End); err != nil {
		return err
	}
	r.current, t.through = t, cmp.Or(p.Through, t.through)
	switch {
	case !t.whole || p.Rows == 0:
	case p.End:
		r.exposed = time.Time{}
	case r.exposed.IsZero():
		r.exposed = time.Now()
	}
	if p.End {
		r.current, r.pass.progressed = nil, true
		r.end(t.Job, agenda.Done)
	}
	return r.saveIfDue(p.Rows)
}

// moveFrontier completes what has been published of the current target with the overlay's rows among it.
func (r *reading) moveFrontier() error {
	t := r.current
	if r.current = nil; t == nil || t.whole || string(t.through) == string(t.Frontier) {
		return nil
	}
	keys, err := r.gate.delivered(t.Job, t.overlay.keys(), t.through)
	if err != nil {
		return err
	}
	t.Frontier, r.pass.progressed = []byte(t.through), true
	return r.add(t, t.overlay.take(keys), false)
}

// saveIfDue takes the next block to be as large as the last. A sink with transactions repeats no row, unless
// it commits a part of a table that has to be read whole.
func (r *reading) saveIfDue(blockRows int) error {
	if !r.agenda.Empty() { // the end is told only once the sink has it
		r.reportIfDue()
	}
	if err := r.seq.beatIfDue(); err != nil {
		return err
	}
	cadence := r.seq.pipe.delivery.Cadence()
	due := time.Since(r.seq.checkpointed) >= cadence.Interval
	switch {
	case !cadence.Atomic:
		due = due || r.unsaved+blockRows > checkpointRows
	case !r.exposed.IsZero():
		if due = !cadence.Patient && time.Since(r.exposed) >= splitAfter; due {
			r.exposed = time.Now()
		}
	}
	if !due {
		return nil
	}
	if err := r.moveFrontier(); err != nil {
		return err
	}
	r.unsaved = 0
	// Rows would otherwise run as far ahead of the stored frontier as the pipeline is long.
	return cmp.Or(r.seq.checkpoint(), r.seq.pipe.waitForEarlier())
}
