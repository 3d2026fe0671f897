package connector

import (
	"fmt"
	"log/slog"
	"maps"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// outlet receives what the assembler lets go of.
type outlet interface {
	// add takes a copy of the segment.
	add(*segment) error
	// hurry asks for a checkpoint as soon as if a change had been added.
	hurry()
}

// lookups answers what the stream alone cannot.
type lookups interface {
	tableAt(schemas.TableID, offsets.Position) (*schemas.Table, error)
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
	// partial is what an earlier session delivered of a transaction, until this one has got as far.
	partial *offsets.Partial
	// diverged is replaced, never changed, since checkpoints and statuses share it.
	diverged map[string]string
	// lastRow is the index of the file's last published row, which Debezium leaves in later statements' source.
	lastRow int
}

func newAssembler(around surroundings, start *start) (*assembler, error) {
	cursor, err := newCursor(start.checkpoint, around.server.UUID)
	if err != nil {
		return nil, err
	}
	a := &assembler{
		surroundings: around, cursor: cursor, history: start.history, tables: newTables(),
		xa: newPreparedSet(start.checkpoint.Prepared), partial: start.checkpoint.Partial, diverged: start.checkpoint.Diverged,
	}
	a.history.catalog.Captured = a.captures
	a.trackRoutes(start.history.catalog.Definitions())
	for _, route := range start.lost {
		for id := range a.tables.byRoute[route] {
			a.diverge(id, "Kafka lost records of topic "+route+" that it had acknowledged")
		}
	}
	return a, nil
}

func (a *assembler) apply(e *binlog.Event) error {
	err := a.dispatch(e)
	a.txn.events++
	return err
}

func (a *assembler) dispatch(e *binlog.Event) error {
	switch e.Type {
	case binlog.GTID, binlog.AnonymousGTID, binlog.TaggedGTID:
		return a.open(e)
	case binlog.Query, binlog.ExecuteLoadQuery:
		return a.statement(e)
	case binlog.TableMap:
		return a.mapTable(e)
	case binlog.WriteRows, binlog.WriteRowsV1:
		return a.rows(e, envelope.OpCreate)
	case binlog.UpdateRows, binlog.UpdateRowsV1, binlog.PartialUpdateRows:
		return a.rows(e, envelope.OpUpdate)
	case binlog.DeleteRows, binlog.DeleteRowsV1:
		return a.rows(e, envelope.OpDelete)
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
	case binlog.Stop, binlog.PreviousGTIDs, binlog.RowsQuery, binlog.IntVar, binlog.Rand, binlog.UserVar,
		binlog.BeginLoadQuery, binlog.AppendBlock, binlog.DeleteFile, binlog.TransactionContext, binlog.ViewChange:
		return nil
	case binlog.Incident:
		return fmt.Errorf("at %s, %w", e.Place(), binlog.IncidentError(e))
	case binlog.TransactionPayload:
		return fmt.Errorf("the transaction at %s is compressed, which is not supported yet; set binlog_transaction_compression=OFF for all writers", e.Place())
	}
	if e.Ignorable {
		return nil
	}
	return fmt.Errorf("the event at %s has the unknown type %d, and could carry rows; use a binwire that knows this version of MySQL", e.Place(), e.Type)
}

// rotate also meets the end of a file that a crash of the server left in mid-transaction.
func (a *assembler) rotate(e *binlog.Event) error {
	if err := a.abandon(e); err != nil {
		return err
	}
	a.cursor.rotate(e)
	a.lastRow = 0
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
	a.cursor.moved = false
	return a.history.update(checkpoint), true
}

// midTransaction reports whether some changes of an unfinished transaction have been let go of.
func (a *assembler) midTransaction() bool { return a.txn.delivering }

func (a *assembler) diverge(id schemas.TableID, why string) {
	if !a.captures(id) || a.diverged[id.String()] == why {
		return
	}
	a.log.Warn("a table's topic may no longer equal it", "table", id.String(), "cause", why)
	diverged := map[string]string{}
	maps.Copy(diverged, a.diverged)
	diverged[id.String()] = why
	a.diverged = diverged
	a.out.hurry()
}

// withWayOn adds to a stop the offset that lies just past the transaction in progress.
func (a *assembler) withWayOn(err error) error {
	t := &a.txn
	if IsRetry(err) || t.opening.Length == 0 {
		return err
	}
	after := offsets.Checkpoint{Position: a.cursor.after(t.file, t.start+t.opening.Length, t.opening.GTID)}
	return fmt.Errorf("%w. Everything before this transaction is delivered; to go on without it, stop the connector and set its offset to %s", err, after.ConnectOffset())
}
