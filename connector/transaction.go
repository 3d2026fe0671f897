package connector

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// holdLimit is how much of a transaction waits for its commit event. A larger one streams.
const holdLimit = 8 << 20

// transaction is the one being read. Its buffers are kept from one to the next.
type transaction struct {
	transactionState
	// id is the GTID, or else the file and position of the first statement.
	id []byte
	// held is the rows that wait for the commit event, and tables lists those that have had rows let go of.
	held   heldRows
	tables []*tally
	// savepoints counts, by name, the segments that precede each savepoint.
	savepoints map[string]int
	// prefixOf is the last GTID whose text was made, and prefix that text up to its number.
	prefixOf offsets.GTID
	prefix   string
}

type transactionState struct {
	opening binlog.Opening
	// file and start are the place of the opening event.
	file  string
	start uint64
	// begun says that a commit event, and not the next statement, will end the transaction.
	begun  bool
	thread int64
	// events counts from BEGIN, and eventsDone is the count at the last event that was let go of.
	events, eventsDone int64
	// released counts the segments that are no longer held.
	released int
	// streaming says that nothing more is held until a savepoint, and delivering that a checkpoint has to say how far the transaction has got.
	streaming, delivering bool
	// defined says that the DDL of a CREATE TABLE ... SELECT has been applied.
	defined bool
	// xid and xaStart are set in the prepare of an XA transaction, and overflowed once that has proved too large to hold.
	xid        string
	xaStart    offsets.Position
	overflowed bool
	// done is what an earlier session delivered.
	done *offsets.Partial
}

// heldRows is segments that own their images.
type heldRows struct {
	segments []heldSegment
	// images is the latest of the buffers that the segments point into, and bytes counts the images of them all.
	images []byte
	bytes  int
}

type heldSegment struct {
	segment
	tally *tally
	// event is the rows event's number, from BEGIN.
	event int64
}

func (h *heldRows) size() int { return h.bytes + len(h.segments)*segmentSize }

func (h *heldRows) add(s *heldSegment) {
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

func (h *heldRows) reset() {
	clear(h.segments)
	h.segments, h.images, h.bytes = h.segments[:0], h.images[:0], 0
}

// tally counts the rows that the transaction has in one table.
type tally struct {
	table schemas.TableID
	// seen counts those let go of, and done those that an earlier session delivered.
	seen, done int64
	listed     bool
}

func (t *transaction) list(rows *tally) {
	if !rows.listed {
		rows.listed, t.tables = true, append(t.tables, rows)
	}
}

func (t *transaction) reset() {
	for _, rows := range t.tables {
		*rows = tally{table: rows.table}
	}
	t.held.reset()
	t.transactionState, t.id, t.tables, t.savepoints = transactionState{}, t.id[:0], t.tables[:0], nil
}

func (t *transaction) progress() *offsets.Partial {
	partial := &offsets.Partial{Transaction: string(t.id), Defined: t.defined, Events: t.eventsDone}
	for _, rows := range t.tables {
		partial.Rows = append(partial.Rows, offsets.TableRows{Table: rows.table, Rows: max(rows.seen, rows.done)})
	}
	return partial
}

// stamp completes a source whose Micros is its event's. Debezium uses the commit time only where there is a GTID.
func (t *transaction) stamp(source *envelope.Source) {
	source.Transaction, source.HasGTID = t.id, t.opening.GTID.Number != 0
	if source.HasGTID && t.opening.Micros != 0 {
		source.Micros = t.opening.Micros
	}
}

func sourceOf(e *binlog.Event, thread int64) envelope.Source {
	return envelope.Source{Micros: int64(e.Seconds) * 1e6, ServerID: e.ServerID, File: e.File, Pos: e.Start, Thread: thread}
}

func (a *assembler) open(e *binlog.Event) (err error) {
	if err := a.abandon(e); err != nil {
		return err
	}
	t := &a.txn
	t.file, t.start = e.File, e.Start
	t.opening, err = binlog.ParseOpening(e)
	return err
}

// name gives the transaction its id, at its first statement, and finds out whether it was met before.
func (a *assembler) name(first *binlog.Event) error {
	t := &a.txn
	if gtid := t.opening.GTID; gtid.Number == 0 {
		t.id = offsets.AppendFileTransaction(t.id[:0], first.File, first.Start)
	} else {
		if t.prefix == "" || gtid.Source != t.prefixOf.Source || gtid.Tag != t.prefixOf.Tag {
			t.prefixOf, t.prefix = gtid, gtid.Prefix()
		}
		t.id = strconv.AppendInt(append(t.id[:0], t.prefix...), gtid.Number, 10)
	}
	if a.halt != nil && a.halt.transaction == string(t.id) {
		return a.halt.error
	}
	if done := a.partial; done != nil && (done.Transaction == "" || done.Transaction == string(t.id)) {
		t.done, t.defined = done, done.Defined
		for _, table := range done.Rows {
			rows := a.tables.tally(table.Table)
			rows.done = table.Rows
			t.list(rows)
		}
	}
	return nil
}

func (a *assembler) begin(e *binlog.Event, thread uint32) error {
	t := &a.txn
	if t.begun {
		return fmt.Errorf("%w: a transaction begins at %s inside another", binlog.ErrDamaged, e.Place())
	}
	t.begun, t.thread, t.events = true, int64(thread), 0
	return a.name(e)
}

// hold keeps rows back until their commit, if there is room.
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
	}
	t.streaming = true
	if err := a.releaseAll(&t.held); err != nil {
		return err
	}
	return a.release(s)
}

func (a *assembler) releaseAll(held *heldRows) error {
	for i := range held.segments {
		if err := a.release(&held.segments[i]); err != nil {
			return err
		}
	}
	held.reset()
	return nil
}

// release numbers a segment's rows, and lets go of those that have not been delivered yet.
func (a *assembler) release(s *heldSegment) error {
	t, rows := &a.txn, s.tally
	t.list(rows)
	t.stamp(&s.source)
	s.ordinal = rows.seen
	rows.seen += int64(s.rows)
	t.released, t.eventsDone = t.released+1, s.event+1
	if t.done != nil {
		if s.skip = deliveredRows(t.done, s); s.skip == s.rows {
			return nil
		}
		a.partial, t.delivering = nil, true
	}
	if a.skips(s.op) {
		return nil
	}
	t.delivering, a.lastRow = true, s.rows-1
	return a.out.add(&s.segment)
}

func deliveredRows(done *offsets.Partial, s *heldSegment) int {
	switch {
	case done.Transaction != "":
		return int(min(max(s.tally.done-s.ordinal, 0), int64(s.rows)))
	case s.event < done.Events:
		return s.rows
	case s.event == done.Events:
		return int(min(done.EventRows, int64(s.rows)))
	}
	return 0
}

func (a *assembler) skips(op envelope.Op) bool {
	skipped := &a.settings.Format.Skipped
	return op == envelope.OpCreate && skipped.Create || op == envelope.OpUpdate && skipped.Update || op == envelope.OpDelete && skipped.Delete
}

func (a *assembler) commit(e *binlog.Event) error {
	if err := a.releaseAll(&a.txn.held); err != nil {
		return err
	}
	a.end(e)
	return nil
}

// end moves the position past the transaction.
func (a *assembler) end(last *binlog.Event) {
	if a.txn.done != nil {
		a.partial = nil
	}
	a.cursor.pass(last, a.txn.opening.GTID)
	a.txn.reset()
	a.tables.trim()
}

func (a *assembler) rollback(e *binlog.Event) error {
	if err := a.undo(e, 0); err != nil {
		return err
	}
	a.end(e)
	return nil
}

// abandon drops a transaction that has no end, as the server did when it recovered from its crash.
func (a *assembler) abandon(e *binlog.Event) error {
	if err := a.undo(e, 0); err != nil {
		return err
	}
	if a.txn.begun || a.txn.file != "" {
		a.txn.reset()
	}
	return nil
}

// savepointKey ignores what MySQL does: case, and the quotes that the session's settings add.
func savepointKey(name string) string { return strings.ToLower(strings.Trim(name, "`\"")) }

func (a *assembler) savepoint(name string) {
	t := &a.txn
	if t.savepoints == nil {
		t.savepoints = map[string]int{}
	}
	t.savepoints[savepointKey(name)] = t.released + len(t.held.segments)
	t.streaming = false // the rows that follow may be undone, however many came before
}

func (a *assembler) rollbackTo(e *binlog.Event, name string) error {
	t := &a.txn
	kept, known := t.savepoints[savepointKey(name)]
	switch {
	case t.overflowed:
		return nil
	case !known && t.released+len(t.held.segments) > 0:
		return fmt.Errorf("transaction %s rolls back, at %s, to savepoint %s, which is not in the binlog", t.id, e.Place(), name)
	}
	return a.undo(e, kept)
}

// undo drops the transaction's segments but for the first few.
func (a *assembler) undo(e *binlog.Event, kept int) error {
	t := &a.txn
	if kept < t.released {
		tables := make([]string, len(t.tables))
		for i, rows := range t.tables {
			tables[i] = rows.table.String()
		}
		return fmt.Errorf("transaction %s rolls back, at %s, rows that are already published, because it is larger than the %d MiB that wait for a commit; "+
			"the topics of %s have to be mended by hand", t.id, e.Place(), holdLimit>>20, strings.Join(tables, ", "))
	}
	t.held.segments = t.held.segments[:min(kept-t.released, len(t.held.segments))]
	return nil
}
