package connector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/config"
)

// endsStatement is set in the flags, which follow the table's number, of a statement's last rows event.
const endsStatement = 1

// rowsOp says whether an event holds rows, and what happened to them.
func rowsOp(kind binlog.EventType) (op envelope.Op, hasRows bool) {
	switch kind {
	case binlog.WriteRows, binlog.WriteRowsV1:
		return envelope.OpCreate, true
	case binlog.UpdateRows, binlog.UpdateRowsV1, binlog.PartialUpdateRows:
		return envelope.OpUpdate, true
	case binlog.DeleteRows, binlog.DeleteRowsV1:
		return envelope.OpDelete, true
	default:
		return 0, false
	}
}

var errUnmapped = fmt.Errorf("%w: rows follow no table map", binlog.ErrDamaged)

func (a *assembler) rows(e *binlog.Event, op envelope.Op) error {
	t := &a.txn
	if !t.begun {
		return fmt.Errorf("the rows at %s follow no BEGIN, so the connector's offset lies inside a transaction; stop it and set the offset to the transaction's start", e.Place())
	}
	serial, query := t.rowsEvents, t.query
	t.rowsEvents++
	if query != "" && len(e.Body) > numberSize && e.Body[numberSize]&endsStatement != 0 {
		t.query = ""
	}
	if t.dropsRows() {
		return nil
	}
	number, _ := rowimage.TableID(e.Body)
	b := a.tables.byNumber[number]
	if b == nil {
		return a.passOver(e, anyTable, a.unreadable(errUnmapped))
	}
	if b.generation != a.tables.generation {
		if err := a.bind(b, e); err != nil {
			return fmt.Errorf("rows at %s: %w", e.Place(), err)
		}
	}
	if a.cascade(b, e, op); !b.captured {
		return nil
	}
	s := &t.incoming
	*s = heldSegment{segment: segment{op: op, source: sourceOf(e, t.thread), lasting: e.Lasting}, tally: b.tally, event: t.events, serial: serial}
	s.source.Query = query
	switch lost, err := a.readImages(b, e, &s.segment); {
	case err != nil:
		return fmt.Errorf("rows at %s: %w", e.Place(), err)
	case lost != nil:
		return a.passOver(e, b.tableMap.Table, lost)
	}
	return a.hold(s)
}

func imagesOf(decoder *rowimage.Decoder, e *binlog.Event, op envelope.Op) (images []byte, rows int, err error) {
	if e.Type == binlog.PartialUpdateRows {
		return decoder.EditedImages(e.Body)
	}
	return decoder.Images(e.Body, e.Type >= binlog.WriteRows, op == envelope.OpUpdate)
}

// readImages gives a segment the rows of its event, or says why they are lost.
func (a *assembler) readImages(b *binding, e *binlog.Event, s *segment) (lost *loss, err error) {
	if b.loss != nil {
		return b.loss, nil
	}
	s.images, s.rows, err = imagesOf(b.decoder, e, s.op)
	switch {
	case errors.Is(err, rowimage.ErrPartialImage):
		return a.unprocessable(err), nil
	case err != nil:
		return a.unreadable(err), nil
	case a.settings.Snapshot.Mode == config.SnapshotRecovery && b.decoder.LacksLabel(s.images):
		if err := a.lookUp(b, nil, e); err != nil || b.loss != nil {
			return b.loss, err
		}
	}
	// Nothing may look past the images, where the stream is still being read into.
	s.images, s.slab = slices.Clip(s.images), e.SlabOf(s.images)
	s.table, s.decoder, s.tableMap = b.table, b.decoder, b.tableMap
	return nil, nil
}
