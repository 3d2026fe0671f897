package connector

import (
	"fmt"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

func (a *assembler) statement(e *binlog.Event) error {
	logged, err := binlog.ParseStatement(e)
	if err != nil {
		return err
	}
	switch control, name := logged.Control(); control {
	case binlog.Begin:
		return a.begin(e, logged.Thread)
	case binlog.Commit:
		return a.commit(e)
	case binlog.Rollback:
		return a.rollback(e)
	case binlog.Savepoint:
		a.savepoint(name)
	case binlog.RollbackTo:
		return a.rollbackTo(e, name)
	case binlog.XAStart:
		return a.startXA(e, logged.Thread, name)
	case binlog.XAEnd:
	case binlog.XACommit:
		return a.commitXA(e, name)
	case binlog.XARollback:
		a.xa.forget(name)
		a.end(e)
	case binlog.NoControl:
		return a.sql(e, ddl.Parse(logged.Query()))
	}
	return nil
}

// sql follows a statement that is a transaction of its own, or a part of one.
func (a *assembler) sql(e *binlog.Event, statement *ddl.Statement) error {
	t := &a.txn
	if !t.begun {
		if err := a.name(e); err != nil {
			return err
		}
	}
	if statement.Kind == ddl.Write || statement.WritesRows {
		if err := a.statementWrite(e, statement); err != nil {
			return err
		}
	}
	if applied := statement.StartsTransaction && t.defined; statement.Kind != ddl.Write && !applied {
		if err := a.define(e, statement); err != nil {
			return err
		}
	}
	if !t.begun {
		a.end(e)
	} else if statement.StartsTransaction {
		t.defined, t.delivering = true, true
	}
	return nil
}

// statementWrite meets DML that was logged as text, from which the changed rows cannot be known.
func (a *assembler) statementWrite(e *binlog.Event, statement *ddl.Statement) error {
	written := slices.DeleteFunc(slices.Clone(statement.Tables), func(id schemas.TableID) bool { return !a.captures(id) })
	what := "tables that it does not name"
	if len(written) > 0 {
		what = written[0].String()
	} else if len(statement.Tables) > 0 {
		return nil
	}
	problem := fmt.Sprintf("the statement at %s writes %s, and was logged as text, without its rows", e.Place(), what)
	if !a.settings.WarnOnStatements {
		return fmt.Errorf("%s; have its session use binlog_format=ROW, or set statement.events.handling.mode=warn to go on without such changes", problem)
	}
	if len(written) == 0 {
		a.log.Warn(problem)
	}
	for _, id := range written {
		a.diverge(id, problem)
	}
	return nil
}

func (a *assembler) define(e *binlog.Event, statement *ddl.Statement) error {
	t := &a.txn
	effect := a.history.apply(statement, a.cursor.after(e.File, e.End, t.opening.GTID))
	if len(effect.Definitions) > 0 {
		a.trackRoutes(effect.Definitions)
		a.out.hurry()
	}
	source := sourceOf(e, envelope.NoThread)
	if t.begun {
		source.Thread = t.thread
	}
	t.stamp(&source)
	for _, id := range effect.Emptied {
		if statement.Kind != ddl.Truncate || a.settings.Format.Skipped.Truncate {
			a.diverge(id, fmt.Sprintf("the statement at %s changed its rows without row events", e.Place()))
		} else if err := a.truncate(id, source); err != nil {
			return err
		}
	}
	return a.publishSchema(effect.Changes, func(int) envelope.Source { return source })
}

func (a *assembler) truncate(id schemas.TableID, source envelope.Source) (err error) {
	if !a.captures(id) {
		return nil
	}
	table := a.history.catalog.Table(id)
	if table == nil || table.Unknown != "" {
		if table, err = a.lookups.tableAt(id, a.cursor.position()); err != nil {
			return err
		}
	}
	return a.out.add(&segment{op: envelope.OpTruncate, table: table, source: source, row: a.lastRow})
}

// announce publishes the records by which a first start describes the server's tables.
func (a *assembler) announce(changes []schemas.SchemaChange) error {
	at := a.cursor.at
	return a.publishSchema(changes, func(i int) envelope.Source {
		source := envelope.Source{Micros: a.cursor.seconds * 1e6, File: at.File, Pos: at.Pos, Thread: envelope.NoThread, Snapshot: envelope.SnapshotTrue}
		if i == len(changes)-1 {
			source.Snapshot = envelope.SnapshotLast
		}
		return source
	})
}

func (a *assembler) publishSchema(changes []schemas.SchemaChange, source func(i int) envelope.Source) error {
	if !a.settings.SchemaChanges {
		return nil
	}
	for i := range changes {
		if err := a.out.add(&segment{op: envelope.OpSchema, schema: &changes[i], source: source(i), ordinal: int64(i), row: a.lastRow}); err != nil {
			return err
		}
	}
	return nil
}
