package connector

// holdLimit is how much of a transaction waits for its commit event. A larger one streams.
const holdLimit = 8 << 20

// heldRows is segments that own their images.
type heldRows struct {
	segments []heldSegment
	// images is the latest of the buffers that the segments point into, and bytes counts the images and statements of them all.
	images []byte
	bytes  int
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
	if s.lasting {
		return
	}
	if cap(h.images)-len(h.images) < len(s.images) { // append would copy bytes that the segments keep alive anyway
		h.images = make([]byte, 0, max(len(s.images), min(2*cap(h.images), holdLimit)))
	}
	h.images = append(h.images, s.images...)
	h.segments[len(h.segments)-1].images = h.images[len(h.images)-len(s.images):]
}

// dropFrom drops the segments from a serial number on. Their bytes still count, since the buffers keep them.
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
	h.segments, h.images, h.bytes = h.segments[:0], h.images[:0], 0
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
