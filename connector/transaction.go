package connector

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// transaction is the one being read. Its buffers are kept from one to the next.
type transaction struct {
	transactionState
	// id is the GTID, or else the file and position of the first statement.
	id []byte
	// held is the rows that wait for the commit event, and tables lists those that have had rows let go of.
	held   heldRows
	tables []*tally
	// incoming and marker are room for the rows event being read, and for a BEGIN or END, so that neither costs an allocation.
	incoming heldSegment
	marker   segment
	// prefixOf is the last GTID whose text was made, and prefix that text up to its number.
	prefixOf offsets.GTID
	prefix   string
	// foreignSource says that the gtid.source lists leave out the rows from that GTID's source.
	foreignSource bool
}

func (t *transaction) dropsRows() bool { return t.foreignSource && t.opening.GTID.Number != 0 }

type transactionState struct {
	opening binlog.Opening
	// file and start are the place of the opening event, and first is that of the BEGIN or XA START before the rows.
	file  string
	start uint64
	first offsets.Position
	// begun says that a commit event, and not the next statement, will end the transaction.
	begun  bool
	thread int64
	// query is the statement whose rows are being read, if it is wanted and the server has logged it.
	query string
	// events counts from BEGIN, and eventsDone is the count at the last event that was let go of.
	events, eventsDone int64
	// rowsEvents counts those of any table, and released is the count at the last that was let go of.
	rowsEvents, released int
	savepoints           savepoints
	// streaming says that nothing more is held, and delivering that a checkpoint has to say how far the transaction has got.
	streaming, delivering bool
	// foreseen says that the transaction has been read to its end, and undone lists what it was found to roll back.
	foreseen bool
	undone   spans
	// defined says that the DDL of a CREATE TABLE ... SELECT has been applied.
	defined bool
	// xid and xaStart are set in the prepare of an XA transaction, and overflowed once that has proved too large to hold.
	xid        string
	xaStart    offsets.Position
	overflowed bool
	// diverges is the tables that such a prepare has marked as diverged.
	diverges []consequence
	// done is what an earlier session delivered.
	done     *offsets.Partial
	metadata metadata
}

// tally counts the rows that the transaction has in one table.
type tally struct {
	table schemas.TableID
	// seen counts those let go of, and done those that an earlier session delivered.
	seen, done int64
	listed     bool
	// counted is the table's place in the transaction's metadata, from 1, once it has had an event.
	counted int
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
	t.incoming.images, t.incoming.source.Query = nil, "" // they may be large
	t.transactionState, t.id, t.tables = transactionState{}, t.id[:0], t.tables[:0]
}

// enter meets the BEGIN or XA START that the transaction's rows follow.
func (t *transaction) enter(e *binlog.Event, thread uint32) {
	t.first.File, t.first.Pos, t.thread, t.rowsEvents = e.File, e.Start, int64(thread), 0
	if e.MariaDB {
		t.thread = envelope.NoThread
	}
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
	t.file, t.start, t.metadata.opened = e.File, e.Start, e.Seconds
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
			t.foreignSource = a.settings.DropsRowsFrom(gtid.Source.String())
		}
		t.id = strconv.AppendUint(append(t.id[:0], t.prefix...), uint64(gtid.Number), 10)
	}
	if a.halt != nil && a.halt.transaction == string(t.id) {
		return a.halt.error
	}
	t.metadata.opened = cmp.Or(t.metadata.opened, first.Seconds)
	if done := a.partial; done != nil && (done.Transaction == "" || done.Transaction == string(t.id)) {
		t.done, t.defined, t.metadata.begun = done, done.Defined, true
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
	t.begun, t.events = true, 0
	t.enter(e, thread)
	return a.name(e)
}

// release numbers a segment's rows, and lets go of those that stand and have not been delivered yet.
func (a *assembler) release(s *heldSegment) error {
	t, rows := &a.txn, s.tally
	if t.foreseen && t.undone.contain(s.serial) {
		return nil
	}
	t.list(rows)
	t.stamp(&s.source)
	s.ordinal = rows.seen
	rows.seen += int64(s.rows)
	t.released, t.eventsDone = s.serial+1, s.event+1
	if a.settings.Format.Transactions {
		if err := a.out.preview(&s.segment); err != nil {
			return err
		}
		t.metadata.count(s, a.reader)
	}
	if t.done != nil {
		if s.skip = deliveredRows(t.done, s); s.skip == s.rows {
			return nil
		}
		a.partial, t.delivering = nil, true
	}
	if !a.reader.skips(&s.segment) {
		if err := a.startDelivering(); err != nil {
			return err
		}
		a.cursor.lastRow = s.rows - 1
		if err := a.addRows(&s.segment); err != nil {
			return err
		}
	}
	if id := rows.table; s.op == envelope.OpCreate && a.settings.Filter.Signals(id.Database, id.Name) {
		return a.out.signalled(&s.segment)
	}
	return nil
}

// addRows cuts a segment whose events, each with a copy of a long statement, would outgrow a batch.
func (a *assembler) addRows(s *segment) error {
	if s.source.Query == "" {
		return a.out.add(s)
	}
	most, window := max(batchSize/len(s.source.Query), 1), *s
	for ; window.skip < s.rows; window.skip = window.rows {
		window.rows = min(window.skip+most, s.rows)
		if err := a.out.add(&window); err != nil {
			return err
		}
	}
	return nil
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

func (a *assembler) commit(e *binlog.Event) error {
	if err := a.releaseHeld(); err != nil {
		return err
	}
	if err := a.publishEnd(); err != nil {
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
