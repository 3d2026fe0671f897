package connector

import (
	"fmt"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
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
		return a.sql(e, &logged)
	}
	return nil
}

// sql follows a statement that is a transaction of its own, or a part of one.
func (a *assembler) sql(e *binlog.Event, logged *binlog.Statement) error {
	t := &a.txn
	if !t.begun {
		if err := a.name(e); err != nil {
			return err
		}
	}
	statement := ddl.Parse(logged.Query())
	filtered, err := a.settings.Capture.FiltersOut(logged.Text)
	if err == nil && !t.dropsRows() && (statement.Kind == ddl.Write || statement.WritesRows) {
		err = a.statementWrite(e, statement, filtered)
	}
	if err != nil {
		return err
	}
	// DDL inside a transaction is that of a CREATE TABLE ... SELECT, whose rows follow it.
	creates := t.begun && statement.Kind == ddl.Definition
	if applied := creates && t.done != nil && t.done.Defined; statement.Kind != ddl.Write && !applied {
		if err := a.define(e, statement, filtered); err != nil {
			return err
		}
	}
	if creates {
		t.defined = true
		return a.startDelivering()
	}
	if !t.begun {
		a.end(e)
	}
	return nil
}

// statementWrite meets DML that was logged as text, from which the changed rows cannot be known.
func (a *assembler) statementWrite(e *binlog.Event, statement *ddl.Statement, filtered bool) error {
	written, untold := a.history.catalog.Writes(statement)
	written = slices.DeleteFunc(written, func(id schemas.TableID) bool { return !a.captures(id) })
	what := untold
	if len(written) > 0 {
		what = written[0].String()
	} else if untold == "" {
		return nil
	}
	problem := fmt.Sprintf("the statement at %s writes %s, and was logged as text, without its rows", e.Place(), what)
	if !a.settings.WarnOnStatements && !filtered {
		cure := "have its session use binlog_format=ROW"
		if len(written) > 0 && isVersionedByTransaction(a.history.catalog.Table(written[0])) {
			cure = "MariaDB always does that for a table that is versioned by transaction id, so version it by time, or leave it out with table.exclude.list"
		}
		return fmt.Errorf("%s; %s, or set statement.events.handling.mode=warn to go on without such changes", problem, cure)
	}
	if untold != "" {
		written = append(written, anyTable)
	}
	for _, id := range written {
		a.markDiverged(id, problem)
		a.repeatAtCommit(consequence{id, problem})
	}
	return nil
}

func isVersionedByTransaction(table *schemas.Table) bool {
	return table != nil && slices.ContainsFunc(table.Columns, func(c schemas.Column) bool { return c.Name == table.RowEnd && c.Type == schemas.BigInt })
}

// define follows DDL. If it is filtered, it gets no schema-change record.
func (a *assembler) define(e *binlog.Event, statement *ddl.Statement, filtered bool) error {
	t := &a.txn
	effect := a.history.apply(statement, a.cursor.after(e.File, e.End, t.opening.GTID))
	a.noteOrigin(e, &effect)
	a.noteStatement(e, &effect)
	a.noteLineage(&effect)
	a.tables.reconsider(statement)
	for _, definition := range effect.Definitions {
		a.track(definition)
		a.out.hurry()
		if table := definition.Table; table != nil && table.Unknown != "" && a.captures(table.ID) {
			a.log.Warn("cannot follow DDL, so the table's definition will be read from the server", "table", table.ID.String(), "at", e.Place(), "cause", table.Unknown)
		}
	}
	if err := a.out.defined(&effect); err != nil {
		return err
	}
	source := sourceOf(e, envelope.NoThread)
	if t.begun {
		source.Thread = t.thread
	}
	t.stamp(&source)
	for _, id := range effect.Emptied {
		if statement.Kind != ddl.Truncate || a.settings.Format.Skipped.Truncate {
			a.diverge(id, fmt.Sprintf("the statement at %s changed its rows without row events", e.Place()))
		} else if err := a.truncate(e, id, source); err != nil {
			return err
		}
	}
	if filtered {
		return nil
	}
	return a.publishSchema(effect.Changes, func(int) envelope.Source { return source })
}

func (a *assembler) truncate(e *binlog.Event, id schemas.TableID, source envelope.Source) (err error) {
	if !a.captures(id) {
		return nil
	}
	if a.unwraps() {
		a.markDiverged(id, fmt.Sprintf("the statement at %s emptied it, which unwrapped records cannot show", e.Place()))
	}
	table := a.history.catalog.Table(id)
	if !isKnown(table) {
		table, err = a.lookups.tableAt(id, a.cursor.position())
		if isUndefined(err) {
			return a.passOver(e, id, a.undecodable(err))
		}
		if err != nil {
			return err
		}
	}
	return a.out.add(&segment{op: envelope.OpTruncate, table: table, source: source, row: a.cursor.lastRow})
}

// unwraps reports whether a transform may take the envelope off records, which leaves nothing of a truncation.
func (a *assembler) unwraps() bool {
	return slices.ContainsFunc(a.settings.Format.Transforms, func(t config.Transform) bool {
		_, unwraps := t.Options.(*config.Unwrap)
		return unwraps
	})
}
