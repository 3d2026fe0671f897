package connector

import "github.com/binwire/binwire/internal/binlog"

// holdLimit is how much of a transaction waits for its commit event. A larger one streams.
const holdLimit = 8 << 20

// heldRows is segments that own their images.
type heldRows struct {
	segments []heldSegment
	// borrowed and copies are what the segments point into: the stream's slabs, and our own.
	borrowed, copies slabs
	// room is the rest of the last copy, which stays for the next transaction to go on filling.
	room []byte
	// bytes counts the images and statements.
	bytes int
}

type heldSegment struct {
	segment
	tally *tally
	// event is the rows event's number among all events from BEGIN on, and serial that among the rows events.
	event  int64
	serial int
}

func (h *heldRows) size() int { return h.bytes + len(h.segments)*segmentSize }

func (h *heldRows) add(s *heldSegment) {
	if len(h.segments) == 0 || h.segments[len(h.segments)-1].source.Query != s.source.Query {
		h.bytes += len(s.source.Query)
	}
	h.segments, h.bytes = append(h.segments, *s), h.bytes+len(s.images)
	switch added := &h.segments[len(h.segments)-1]; {
	case s.lasting:
	case s.slab != nil && h.borrowed.size() <= h.bytes+h.bytes/4: // a few rows among many that are left out are copied
		h.borrowed.hold(s.slab)
	case len(s.images) > binlog.SlabSize:
		added.own()
	default:
		added.images, added.slab = h.copy(s.images)
	}
}

func (h *heldRows) copy(images []byte) ([]byte, *binlog.Slab) {
	if len(h.copies) == 0 || len(images) > len(h.room) {
		fresh := binlog.NewSlab()
		h.copies, h.room = append(h.copies, fresh), fresh.Bytes
	}
	n := copy(h.room, images)
	images, h.room = h.room[:n:n], h.room[n:]
	return images, h.copies[len(h.copies)-1]
}

// dropFrom drops the segments from a serial number on. Their bytes still count, since the slabs keep them.
func (h *heldRows) dropFrom(serial int) {
	kept := len(h.segments)
	for kept > 0 && h.segments[kept-1].serial >= serial {
		kept--
	}
	clear(h.segments[kept:])
	h.segments = h.segments[:kept]
}

func (h *heldRows) reset() {
	clear(h.segments)
	h.borrowed.release(0)
	h.copies.release(1)
	h.segments, h.bytes = h.segments[:0], 0
}

// hold keeps rows back until their commit if there is room, and otherwise until it is known that they will stand.
func (a *assembler) hold(s *heldSegment) error {
	t := &a.txn
	switch {
	case t.overflowed:
		return nil
	case !t.streaming && t.held.size()+len(s.images) <= holdLimit:
		t.held.add(s)
		return nil
	case t.xid != "": // it may yet be rolled back, so it is read again at its commit
		t.overflowed = true
		t.held.reset()
		return nil
	case !t.streaming:
		if err := a.foresee(); err != nil {
			return err
		}
		t.streaming = true
		if err := a.releaseHeld(); err != nil {
			return err
		}
	}
	return a.release(s)
}

func (a *assembler) releaseHeld() error {
	held := &a.txn.held
	for i := range held.segments {
		if err := a.release(&held.segments[i]); err != nil {
			return err
		}
	}
	held.reset()
	return nil
}
