package connector

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// outlet receives what the assembler lets go of.
type outlet interface {
	// add takes a copy of the segment.
	add(*segment) error
	// hurry asks for a checkpoint as soon as if a change had been added.
	hurry()
	// preview sees a segment's rows before they are counted or added, and signalled those that are signals.
	preview(*segment) error
	signalled(*segment) error
	// defined follows DDL, and discovered a table that no DDL has told of.
	defined(*ddl.Effect) error
	discovered(*schemas.Table) error
}

// lookups answers what the stream alone cannot.
type lookups interface {
	// tableAt gives a table's definition at a position, or an undefinedError if there is none to be had.
	tableAt(schemas.TableID, offsets.Position) (*schemas.Table, error)
	// confirm gives a rowimage.ErrMismatch if the server's definition of a table shows DDL that its binlog lacks.
	confirm(schemas.TableID) error
	// read visits the events from a place in one of this server's files.
	read(from offsets.Position, visit func(*binlog.Event) (done bool, err error)) error
	// readPrepare visits the events of an XA transaction's prepare, searching for it unless at is on this server.
	readPrepare(xid string, at offsets.Position, commit *binlog.Event, visit func(*binlog.Event) (done bool, err error)) error
}

// surroundings is all that an assembler is given.
type surroundings struct {
	settings *config.Connector
	log      *slog.Logger
	server   mysql.Server
	route    func(schemas.TableID) string
	// halt, if set, is the transaction before which to stop.
	halt    *refusal
	out     outlet
	lookups lookups
}

// assembler turns events into the segments of committed transactions, and
// follows positions and definitions. It does no I/O of its own.
type assembler struct {
	surroundings
	cursor  *cursor
	history *history
	tables  tables
	txn     transaction
	xa      preparedSet
	// reader says what will become of a segment's rows.
	reader *rowReader
	// partial is what an earlier session delivered of a transaction, until this one has got as far.
	partial *offsets.Partial
	// diverged may be changed only if ownsDiverged, since checkpoints and statuses share it.
	diverged     map[string]string
	ownsDiverged bool
	lapses       *lapses
	cascades     cascades
}

func newAssembler(around surroundings, start *start) (*assembler, error) {
	cursor, err := newCursor(start.checkpoint, around.server.UUID)
	if err != nil {
		return nil, err
	}
	a := &assembler{
		surroundings: around, cursor: cursor, history: start.history, tables: newTables(), reader: newRowReader(around.settings),
		xa: newPreparedSet(start.checkpoint.Prepared), partial: start.checkpoint.Partial, diverged: start.checkpoint.Diverged, lapses: new(lapses),
	}
	a.history.catalog.Captured = a.captures
	a.history.catalog.Named = func(id schemas.TableID) bool { return a.settings.Filter.SpellsOut(id.Database, id.Name) }
	for definition := range a.history.catalog.All() {
		a.track(definition)
	}
	for _, route := range start.lost {
		for _, sharers := range []string{route, ""} { // any table whose rows choose their topics may have written it
			for _, id := range a.tables.byRoute[sharers] {
				if sharers != "" || a.captures(id) {
					a.diverge(id, "Kafka lost records of topic "+route+" that it had acknowledged")
				}
			}
		}
	}
	return a, a.checkGuardrail()
}

func (a *assembler) apply(e *binlog.Event) error {
	err := a.dispatch(e)
	a.txn.events++
	a.txn.metadata.latest = cmp.Or(e.Seconds, a.txn.metadata.latest) // a heartbeat has none
	return err
}

func (a *assembler) dispatch(e *binlog.Event) error {
	if op, hasRows := rowsOp(e.Type); hasRows {
		return a.rows(e, op)
	}
	switch e.Type {
	case binlog.GTID, binlog.AnonymousGTID, binlog.TaggedGTID:
		return a.open(e)
	case binlog.Query, binlog.ExecuteLoadQuery:
		return a.statement(e)
	case binlog.TableMap:
		return a.mapTable(e)
	case binlog.RowsQuery:
		if a.settings.Format.Query {
			a.txn.query = string(binlog.StatementText(e))
		}
		return nil
	case binlog.XID:
		return a.commit(e)
	case binlog.XAPrepare:
		return a.prepareXA(e)
	case binlog.Rotate:
		return a.rotate(e)
	case binlog.FormatDescription:
		return a.cursor.checkFile(e)
	case binlog.Heartbeat, binlog.HeartbeatV2:
		a.txn.events-- // not in the binlog, so not to be counted
		return nil
	case binlog.Stop, binlog.PreviousGTIDs, binlog.IntVar, binlog.Rand, binlog.UserVar,
		binlog.BeginLoadQuery, binlog.AppendBlock, binlog.DeleteFile, binlog.TransactionContext, binlog.ViewChange:
		return nil
	case binlog.Incident:
		return a.passOver(e, anyTable, a.unreadable(binlog.IncidentError(e)))
	}
	if e.Ignorable {
		return nil
	}
	return a.passOver(e, anyTable, a.unreadable(fmt.Errorf("it has the unknown type %d, and could carry rows; use a binwire that knows this version of the server", e.Type)))
}

// rotate also meets the end of a file that a crash of the server left in mid-transaction.
func (a *assembler) rotate(e *binlog.Event) error {
	if err := a.abandon(e); err != nil {
		return err
	}
	a.cursor.rotate(e)
	return nil
}

// update describes all that has been let go of. That is impossible while two transactions are delivered in part.
func (a *assembler) update() (update offsets.Update, possible bool) {
	checkpoint := a.cursor.checkpoint()
	checkpoint.Partial, checkpoint.Prepared, checkpoint.Diverged = a.partial, a.xa.positions(), a.diverged
	if a.midTransaction() {
		if a.partial != nil {
			return update, false
		}
		checkpoint.Partial = a.txn.progress()
	}
	a.cursor.moved, a.ownsDiverged = false, false
	return a.history.update(checkpoint), true
}

// inTransaction reports whether the stream is between a transaction's first event and its last.
func (a *assembler) inTransaction() bool { return a.txn.begun || a.txn.file != "" }

// midTransaction reports whether some changes of an unfinished transaction have been let go of.
func (a *assembler) midTransaction() bool { return a.txn.delivering }

// withWayOn adds to a stop the offset that lies just past the transaction in progress.
func (a *assembler) withWayOn(err error) error {
	t := &a.txn
	if err == nil || IsRetry(err) || t.file == "" {
		return err
	}
	end, found := a.transactionEnd()
	if !found {
		return err
	}
	after := offsets.Checkpoint{Position: a.cursor.after(t.file, end, t.opening.GTID)}
	return fmt.Errorf("%w. Everything before this transaction is delivered; to go on without it, stop the connector and set its offset to %s", err, after.ConnectOffset())
}

// transactionEnd reads on if the server does not log a transaction's length, as MariaDB does not.
func (a *assembler) transactionEnd() (end uint64, found bool) {
	t := &a.txn
	if t.opening.Length > 0 {
		return t.start + t.opening.Length, true
	}
	err := a.lookups.read(offsets.Position{File: t.file, Pos: t.start}, func(e *binlog.Event) (bool, error) {
		if e.File != t.file || e.OpensTransaction() && e.Start > t.start {
			return true, nil
		}
		end = max(end, e.End)
		return false, nil
	})
	return end, err == nil && end > t.start
}
