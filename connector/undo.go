package connector

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/binwire/binwire/internal/binlog"
)

// savepoints counts, by name, the rows events that precede each savepoint.
type savepoints map[string]int

func (s *savepoints) set(name string, serial int) {
	if *s == nil {
		*s = savepoints{}
	}
	(*s)[savepointKey(name)] = serial
}

// savepointKey is equal for the names that the server takes to be. It ignores the quotes
// that the session's settings add, and case and accents, as utf8mb3_general_ci does.
func savepointKey(name string) string {
	if len(name) > 1 && (name[0] == '`' || name[0] == '"') {
		quote := name[:1]
		name = strings.ReplaceAll(name[1:len(name)-1], quote+quote, quote)
	}
	return strings.Map(baseLetter, name)
}

func baseLetter(r rune) rune {
	switch {
	case r == 'ß':
		return 'S'
	case r >= utf8.RuneSelf && r != 'й' && r != 'Й' && unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic):
		r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
	}
	return unicode.ToUpper(r)
}

func (a *assembler) savepoint(name string) {
	t := &a.txn
	t.savepoints.set(name, t.rowsEvents)
	if !t.foreseen {
		t.streaming = false // the rows that follow may be undone, however many came before
	}
}

func (a *assembler) rollbackTo(e *binlog.Event, name string) error {
	t := &a.txn
	serial, known := t.savepoints[savepointKey(name)]
	if !known && t.released+len(t.held.segments) > 0 {
		return fmt.Errorf("transaction %s rolls back, at %s, to savepoint %s, which is not in the binlog", t.id, e.Place(), name)
	}
	return a.undo(e, serial)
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
	if !a.txn.begun && a.txn.file == "" {
		return nil
	}
	if err := a.undo(e, 0); err != nil {
		return err
	}
	a.txn.reset()
	return nil
}

// undo drops the transaction's rows events from a serial number on. They are all of tables that
// have transactions, since both servers log the rows of other tables as transactions of their own.
func (a *assembler) undo(e *binlog.Event, serial int) error {
	t := &a.txn
	if serial < t.released {
		tables := make([]string, len(t.tables))
		for i, rows := range t.tables {
			tables[i] = rows.table.String()
		}
		return fmt.Errorf("transaction %s is undone at %s, though the server had logged it as one that commits, and some of its rows are already published; "+
			"the topics of %s have to be mended by hand", t.id, e.Place(), strings.Join(tables, ", "))
	}
	t.held.dropFrom(serial)
	return nil
}

// foresee reads a transaction that is too large to hold to its end, to learn which of its rows will be undone.
// MySQL spares the common one that, by marking it as free of statements: nothing else makes it log a ROLLBACK.
func (a *assembler) foresee() error {
	t := &a.txn
	if t.opening.RowsOnly && t.savepoints == nil {
		return nil
	}
	var ahead lookahead
	err := a.lookups.read(t.first, ahead.visit)
	if err == nil && !ahead.ended {
		err = Retry(errors.New("the binlog ended inside it"))
	}
	if err != nil {
		return fmt.Errorf("read ahead in transaction %s: %w", t.id, err)
	}
	t.foreseen, t.undone = true, ahead.undone
	return nil
}

// span is the rows events from one serial number up to, but not including, another.
type span struct{ from, to int }

// spans are in order, and do not overlap.
type spans []span

func (s spans) contain(serial int) bool {
	_, found := slices.BinarySearchFunc(s, serial, func(s span, serial int) int {
		switch {
		case s.to <= serial:
			return -1
		case s.from > serial:
			return 1
		}
		return 0
	})
	return found
}

// lookahead follows one transaction, from its BEGIN or XA START, only as far as rollbacks go.
type lookahead struct {
	begun, ended bool
	rowsEvents   int
	savepoints   savepoints
	undone       spans
}

func (l *lookahead) visit(e *binlog.Event) (done bool, err error) {
	switch _, hasRows := rowsOp(e.Type); {
	case hasRows:
		l.rowsEvents++
	case e.Type == binlog.Query:
		err = l.statement(e)
	case e.Type == binlog.XID, e.Type == binlog.XAPrepare:
		l.ended = true
	case l.begun && (e.Type == binlog.Rotate || e.OpensTransaction()): // a crash has cut it short
		l.undo(0)
		l.ended = true
	}
	return l.ended, err
}

func (l *lookahead) statement(e *binlog.Event) error {
	logged, err := binlog.ParseStatement(e)
	switch control, name := logged.Control(); control {
	case binlog.Begin, binlog.XAStart:
		l.begun = true
	case binlog.Savepoint:
		l.savepoints.set(name, l.rowsEvents)
	case binlog.RollbackTo:
		serial, known := l.savepoints[savepointKey(name)]
		if !known {
			return fmt.Errorf("it rolls back, at %s, to savepoint %s, which is not in the binlog", e.Place(), name)
		}
		l.undo(serial)
	case binlog.Rollback, binlog.XARollback:
		l.undo(0)
		l.ended = true
	case binlog.Commit, binlog.XACommit:
		l.ended = true
	case binlog.XAEnd, binlog.NoControl:
	}
	return err
}

func (l *lookahead) undo(from int) {
	for last := len(l.undone) - 1; last >= 0 && l.undone[last].to >= from; last-- {
		from, l.undone = min(from, l.undone[last].from), l.undone[:last]
	}
	l.undone = append(l.undone, span{from, l.rowsEvents})
}
