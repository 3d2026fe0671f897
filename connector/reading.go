package connector

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
)

const (
	// checkpointRows bounds the rows between two checkpoints, and so those that a crash repeats without transactions.
	checkpointRows = 10_000
	// stallLimit closes the views of a table that is read whole, which have no deadline, if no row leaves for so long.
	stallLimit = time.Minute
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
	// A block that is left over is read again, unless the pass would then have got nowhere.
	var err error
	if held := &r.held; held.target != nil && (held.End || !held.target.whole && r.current == nil && !n.pass.progressed) {
		err = r.publishHeld()
	}
	if err = cmp.Or(err, r.save()); err != nil {
		return n.seq.spoil(err)
	}
	for i, t := range n.pass.targets {
		if problem := n.pass.Problem(i); problem != nil && n.agenda.Current(t.Table) == t.Job {
			if errors.Is(failure, problem) {
				failure = nil
			}
			err = cmp.Or(err, n.setBack(t.Job, problem))
		}
	}
	n.report()
	return cmp.Or(err, failure, n.seq.pipe.wait())
}

func (r *reading) readBlocks() error {
	p := r.pass
	omit := func(i int) map[snapshot.Key]struct{} {
		if p.targets[i].whole {
			return nil
		}
		return p.targets[i].overlay.changed
	}
	var last *target
	for block, err := range p.Read(r.seq.ctx, omit) {
		if errors.Is(err, snapshot.ErrClosed) || r.seq.ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		t := p.targets[block.Target]
		// A table that is read whole may outlast the deadline, but is not begun after it.
		if t.whole && !p.closer.Reset(stallLimit) && t != last {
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
			if p.closer.Reset(left); left <= 0 {
				return nil
			}
		}
		if !t.whole && len(r.seq.connector.signals) > 0 {
			return nil
		}
	}
	return nil
}

func (r *reading) begin(t *target) {
	t.Recover()
	if t.whole {
		clear(t.overlay.rows)
		t.Rows, t.Repeated = 0, t.Repeated+t.Rows
	}
}

func (r *reading) take(t *target, block *snapshot.Block) error {
	switch empty := block.Rows == 0 && (!block.End || len(t.overlay.rows) == 0); {
	case empty && r.held.target == t:
		r.held.Through, r.held.End = cmp.Or(block.Through, r.held.Through), block.End
		return nil
	case empty:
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
	var segments []segment
	if p.Rows > 0 {
		segments = append(segments, segment{op: envelope.OpRead, table: t.table, decoder: p.Decoder, images: p.Images, rows: p.Rows})
	}
	if p.End {
		segments = append(segments, t.overlay.take(t.overlay.keys())...)
	}
	if err := r.add(t, segments, p.End); err != nil {
		return err
	}
	r.current, t.through = t, cmp.Or(p.Through, t.through)
	if p.End {
		r.current, r.pass.progressed = nil, true
		r.end(t.Job, agenda.Done)
	}
	return r.saveIfDue(t, p.Rows)
}

// add gives rows their source, with Debezium's markers on the first and last of a table and of a request.
func (r *reading) add(t *target, segments []segment, ends bool) error {
	request, lastJob := r.agenda.Request(t.Job)
	source := envelope.Source{Micros: r.pass.Micros, File: r.pass.High.File, Pos: r.pass.High.Pos, Thread: envelope.NoThread, Snapshot: envelope.SnapshotTrue}
	var first, last envelope.SnapshotMarker
	switch {
	case request.Kind == offsets.Incremental:
		source.Snapshot, ends = envelope.SnapshotIncremental, false
	case !request.Begun:
		first = envelope.SnapshotFirst
	case t.Rows == 0:
		first = envelope.SnapshotFirstInTable
	}
	if ends {
		if last = envelope.SnapshotLastInTable; lastJob {
			last = envelope.SnapshotLast
		}
	}
	for i := range segments {
		s, opens, closes := &segments[i], first, last
		if i > 0 {
			opens = ""
		}
		if i < len(segments)-1 {
			closes = ""
		}
		s.source = source
		for _, part := range mark(s, opens, closes) {
			if err := r.seq.add(&part); err != nil {
				return err
			}
		}
		request.Begun = true
		t.Rows, r.rows, r.unsaved = t.Rows+int64(s.rows), r.rows+int64(s.rows), r.unsaved+s.rows
	}
	return nil
}

var markerPrecedence = []envelope.SnapshotMarker{envelope.SnapshotLast, envelope.SnapshotFirst, envelope.SnapshotLastInTable, envelope.SnapshotFirstInTable, ""}

// mark cuts off a segment's first and last rows, where they have markers of their own.
func mark(s *segment, first, last envelope.SnapshotMarker) (parts []segment) {
	from, to := 0, s.rows
	part := func(skip, rows int, marker envelope.SnapshotMarker) {
		if skip < rows {
			parts = append(parts, *s)
			added := &parts[len(parts)-1]
			added.skip, added.rows, added.source.Snapshot = skip, rows, cmp.Or(marker, s.source.Snapshot)
		}
	}
	if s.rows == 1 {
		part(0, 1, markerPrecedence[min(slices.Index(markerPrecedence, first), slices.Index(markerPrecedence, last))])
		return parts
	}
	if first != "" {
		from++
	}
	if last != "" {
		to--
	}
	part(0, from, first)
	part(from, to, "")
	part(to, s.rows, last)
	return parts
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
func (r *reading) saveIfDue(t *target, blockRows int) error {
	cadence := r.seq.pipe.delivery.Cadence()
	if cadence.Atomic && t.whole && r.current != nil {
		cadence.Interval = splitAfter
	}
	if time.Since(r.reported) > reportInterval {
		r.report()
	}
	if err := r.seq.beatIfDue(); err != nil {
		return err
	}
	if time.Since(r.seq.checkpointed) < cadence.Interval && (cadence.Atomic || r.unsaved+blockRows <= checkpointRows) {
		return nil
	}
	return r.save()
}

func (r *reading) save() error {
	if err := r.moveFrontier(); err != nil {
		return err
	}
	r.unsaved = 0
	return r.seq.checkpoint()
}
