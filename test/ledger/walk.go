package ledger

import (
	"fmt"
	"slices"
	"strings"
)

// walk follows one history's records through its events. Each record has to be the event after the last one, with two
// exceptions. A repeat goes back, if it has an excuse, and the records then go on from there. And until the stream has
// taken the key up, a read may pass over inserts and updates, but never over a delete.
type walk struct {
	table    *table
	events   []event
	sessions Sessions
	excused  map[string]int

	// places finds an event by what tells it from all others.
	places map[landmark]int
	// at is the event of the last record, and copies holds the latest record of each event.
	at     int
	copies map[int]witness
	// streamed says that the stream has shown that the snapshot is past this key.
	streamed bool
}

type landmark struct {
	rev       int
	deleted   bool
	statement string
}

func newWalk(t *table, events []event, sessions Sessions, excused map[string]int) *walk {
	w := &walk{table: t, events: events, sessions: sessions, excused: excused, places: map[landmark]int{}, at: -1, copies: map[int]witness{}}
	for i, e := range events {
		switch e.op {
		case opDelete:
			w.places[landmark{rev: e.before.rev, deleted: true}] = i
		case opCreate, opUpdate, opAlter:
			w.places[landmark{rev: e.after.rev, statement: e.statement}] = i
		}
	}
	return w
}

func flawf(harm Harm, format string, args ...any) *Flaw {
	return &Flaw{harm, fmt.Sprintf(format, args...)}
}

func (w *walk) through(witnesses []witness) *Flaw {
	for n := range witnesses {
		if flaw := w.step(witnesses[:n], witnesses[n], witnesses[n+1:]); flaw != nil {
			flaw.Text += quote(witnesses[max(n-3, 0) : n+1])
			return flaw
		}
	}
	if w.at == len(w.events)-1 {
		return nil
	}
	harm := Lost
	if _, published := w.copies[len(w.events)-1]; published {
		harm = Reordered
	}
	return flawf(harm, "the topic ends before %s%s", w.text(w.at+1), quote(witnesses[max(len(witnesses)-3, 0):]))
}

func quote(witnesses []witness) string {
	var text strings.Builder
	for _, w := range witnesses {
		fmt.Fprint(&text, "\n\t", w)
	}
	return text.String()
}

func (w *walk) step(before []witness, next witness, after []witness) *Flaw {
	i, found := w.locate(next)
	if !found {
		return flawf(Invented, "MySQL committed nothing like the last of these")
	}
	var last witness
	if len(before) > 0 {
		if last = before[len(before)-1]; last.Partition != next.Partition && last.turn == next.turn {
			return flawf(Reordered, "one writer has used two partitions")
		}
	}
	if flaw := w.checkGap(i, next, after); flaw != nil {
		return flaw
	}
	if flaw := w.checkRepeat(i, last, next); flaw != nil {
		return flaw
	}
	// The stream puts a read of its own before a delete only while the snapshot has yet to come to the key.
	passed := next.op == opDelete && last.op == opRead && ID(last.Record) == ""
	w.streamed = w.streamed || passed || next.op == opCreate || next.op == opUpdate
	w.at, w.copies[i] = i, next
	return nil
}

// checkGap looks at the events that a record passes over.
func (w *walk) checkGap(i int, next witness, after []witness) *Flaw {
	for skipped := w.at + 1; skipped < i; skipped++ {
		e := w.events[skipped]
		if next.op == opRead && (e.op == opCreate || e.op == opUpdate) {
			continue
		}
		_, sent := w.copies[skipped]
		switch {
		case e.preloaded:
			return flawf(Unclean, "a change comes before the row has been read")
		case sent || slices.ContainsFunc(after, func(later witness) bool { return later.content == w.text(skipped) }):
			return flawf(Reordered, "%s should have come first", w.text(skipped))
		}
		return flawf(Lost, "%s is missing", w.text(skipped))
	}
	return nil
}

func (w *walk) checkRepeat(i int, last, next witness) *Flaw {
	earlier, repeated := w.copies[i]
	switch {
	case repeated:
	case i <= w.at:
		return flawf(Reordered, "the last of these is older than the one before it")
	case next.op != opRead:
		return nil
	case w.streamed:
		return flawf(Unclean, "the row is read after the stream has taken it up")
	case last.op != opRead:
		return nil
	default:
		earlier = last // the row is read again, and has changed since
	}
	if w.sessions.Rank(next.Record) < w.sessions.Rank(earlier.Record) {
		return flawf(Reordered, "a superseded writer has written after its successor")
	}
	excuse := w.sessions.Excuse(earlier.Record, next.Record)
	if excuse == "" {
		return flawf(Repeated, "nothing allows the last of these to repeat %v", earlier)
	}
	w.excused[excuse]++
	return nil
}

// locate finds the event that a record is, in every value.
func (w *walk) locate(record witness) (i int, found bool) {
	mark := landmark{rev: record.rev, deleted: record.op == opDelete}
	switch record.op {
	case opTombstone:
		return w.locateTombstone(record)
	case opAlter:
		mark.statement = record.content
	}
	if i, found = w.places[mark]; !found || record.op != opRead {
		return i, found && !w.events[i].preloaded && record.content == w.text(i)
	}
	// A read has the columns of some moment between the row's change and its next.
	latest := w.table.shape()
	if i+1 < len(w.events) && w.table.Key != NoKey {
		latest = w.events[i+1].shape
	}
	for shape := w.events[i].shape; shape <= latest; shape++ {
		if record.content == describe(opRead, nil, w.table.image(w.events[i].after, shape)) {
			return i, true
		}
	}
	return i, false
}

// locateTombstone goes by the id if it has been seen before, since tombstones all look alike. Otherwise it takes the next.
func (w *walk) locateTombstone(record witness) (i int, found bool) {
	if next := w.at + 1; next < len(w.events) && w.events[next].op == opTombstone {
		return next, true
	}
	for i, earlier := range w.copies {
		if earlier.op == opTombstone && ID(earlier.Record) == ID(record.Record) {
			return i, true
		}
	}
	ahead := slices.IndexFunc(w.events[w.at+1:], func(e event) bool { return e.op == opTombstone })
	return w.at + 1 + ahead, ahead >= 0
}

func (w *walk) text(i int) string {
	switch e := w.events[i]; e.op {
	case opTombstone:
		return opTombstone
	case opAlter:
		return e.statement
	default:
		return describe(e.op, w.table.image(e.before, e.shape), w.table.image(e.after, e.shape))
	}
}
