package connector

import (
	"cmp"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/offsets"
)

// add gives rows their source, with Debezium's markers on the first and last of a table and of a request.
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
