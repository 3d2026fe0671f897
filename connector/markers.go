package connector

import (
	"cmp"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/offsets"
)

// add gives rows their source, with Debezium's markers on the first and last of a table and of a request.
// The first and last segments have one row each.
func (r *reading) add(t *target, segments []segment, ends bool) error {
	request, lastJob := r.agenda.Request(t.Job)
	source := envelope.Source{Micros: r.pass.Micros, File: r.pass.High.File, Pos: r.pass.High.Pos, Thread: envelope.NoThread, Snapshot: envelope.SnapshotTrue}
	if request.Kind != offsets.Initial {
		source.ServerID = r.seq.assembler.cursor.serverID
	}
	if request.Kind == offsets.Blocking && !request.Begun && len(segments) > 0 {
		if err := r.restate(request, source); err != nil {
			return err
		}
	}
	var first, last envelope.SnapshotMarker
	switch {
	case request.Kind == offsets.Incremental:
		source.Snapshot, ends = envelope.SnapshotIncremental, false
	case !request.Begun && t.Number == request.Number+1: // Debezium has no first row if its first table is empty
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
		marker := markerPrecedence[min(slices.Index(markerPrecedence, opens), slices.Index(markerPrecedence, closes))]
		s.source.Snapshot = cmp.Or(marker, source.Snapshot)
		if err := r.seq.add(s); err != nil {
			return err
		}
		request.Begun = true
		t.Rows, r.rows, r.unsaved = t.Rows+int64(s.rows), r.rows+int64(s.rows), r.unsaved+s.rows
	}
	return nil
}

var markerPrecedence = []envelope.SnapshotMarker{envelope.SnapshotLast, envelope.SnapshotFirst, envelope.SnapshotLastInTable, envelope.SnapshotFirstInTable, ""}

// segments gives a piece's first and last rows segments of their own, since they may need markers.
func (p *piece) segments() []segment {
	part := func(images []byte, rows int) segment {
		return segment{op: envelope.OpRead, table: p.target.table, decoder: p.Decoder, images: images, rows: rows}
	}
	first, last := part(p.Images[:p.FirstEnd], 1), part(p.Images[p.LastStart:], 1)
	if p.Rows <= 2 {
		return []segment{first, last}[:p.Rows]
	}
	return []segment{first, part(p.Images[p.FirstEnd:p.LastStart], p.Rows-2), last}
}
