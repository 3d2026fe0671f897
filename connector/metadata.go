package connector

import "github.com/binwire/binwire/envelope"

// metadata is what the transaction topic says of a transaction. None of it is stored: a session
// that goes on in mid-transaction reads that from its start, and so counts its events again.
type metadata struct {
	// opened is the time of the opening event, and latest that of the last one applied.
	// Without a commit time, Debezium gives BEGIN and END the time of the event that precedes each.
	opened, latest uint32
	// begun says that no BEGIN record is due. One precedes all else that is delivered of a transaction.
	begun  bool
	total  int64
	counts []envelope.TableCount
}

// count tells a segment how many events precede it, and adds its own.
func (m *metadata) count(s *heldSegment, reader *rowReader) {
	rows := s.tally
	s.preceding = envelope.EventCount{Total: m.total}
	if rows.counted > 0 {
		s.preceding.Table = m.counts[rows.counted-1].Events
	}
	events := reader.events(&s.segment)
	if events == 0 {
		return
	}
	if rows.counted == 0 {
		m.counts = append(m.counts, envelope.TableCount{Table: rows.table})
		rows.counted = len(m.counts)
	}
	m.counts[rows.counted-1].Events += events
	m.total += events
}

// startDelivering comes before each part of a transaction that is let go of ahead of its end.
func (a *assembler) startDelivering() error {
	t := &a.txn
	t.delivering = true
	if !a.settings.Format.Transactions || t.metadata.begun {
		return nil
	}
	t.metadata.begun = true
	return a.out.add(t.boundary(envelope.OpBegin, t.metadata.opened))
}

// publishEnd publishes the END record of a transaction that commits, even if none of its rows is captured.
func (a *assembler) publishEnd() error {
	t := &a.txn
	if !a.settings.Format.Transactions || len(t.id) == 0 {
		return nil
	}
	if err := a.startDelivering(); err != nil {
		return err
	}
	end := t.boundary(envelope.OpEnd, t.metadata.latest)
	end.counts = t.metadata.counts
	return a.out.add(end)
}

func (t *transaction) boundary(op envelope.Op, seconds uint32) *segment {
	t.marker = segment{op: op, source: envelope.Source{Micros: int64(seconds) * 1e6, File: t.file, Pos: t.start, Thread: envelope.NoThread}}
	t.stamp(&t.marker.source)
	return &t.marker
}
