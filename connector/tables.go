package connector

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

const (
	// maxBindings bounds the table maps that are remembered.
	maxBindings = 1 << 15
	// maxDecoded bounds the columns of those that have decoders, at about 150 bytes each.
	maxDecoded = 1 << 15
	// numberSize is that of the table's number, with which a table map and a rows event begin.
	numberSize = 6
	// endsStatement is set in the flags, which follow that number, of a statement's last rows event.
	endsStatement = 1
)

// tables ties the binlog's table numbers to definitions.
type tables struct {
	byNumber map[uint64]*binding
	// byBody lets a table keep its binding when the server reopens it, and so gives it a new number.
	byBody  map[string]*binding
	tallies map[schemas.TableID]*tally
	// byRoute lists, by name, the tables, captured or not, that would go to each of the sink's routes.
	byRoute map[string][]schemas.TableID
	// merged counts, by route, those of them that the topic naming strategy means to share it.
	merged map[string]int
	// decoded counts the columns of the decoders that have been made since they were last dropped.
	decoded int
	// undefined keeps the server's refusals to define a table, which take long to get, until DDL may have changed them.
	undefined map[schemas.TableID]error
	// shadows lists the working tables that the log has named.
	shadows map[schemas.TableID]bool
	// generation counts the changes of definitions, from 1.
	generation int
}

func newTables() tables {
	return tables{
		byNumber: map[uint64]*binding{}, byBody: map[string]*binding{},
		tallies: map[schemas.TableID]*tally{}, byRoute: map[string][]schemas.TableID{}, merged: map[string]int{},
		undefined: map[schemas.TableID]error{}, shadows: map[schemas.TableID]bool{}, generation: 1,
	}
}

func (t *tables) tally(id schemas.TableID) *tally {
	if t.tallies[id] == nil {
		t.tallies[id] = &tally{table: id}
	}
	return t.tallies[id]
}

// trim is for use between transactions.
func (t *tables) trim() {
	if len(t.byNumber) > maxBindings {
		clear(t.byNumber)
	}
	if len(t.byBody) > maxBindings {
		clear(t.byNumber)
		clear(t.byBody)
		clear(t.tallies)
		clear(t.shadows)
	}
	if t.decoded > maxDecoded {
		// One that is confirmed would take a question to the server to make again.
		maps.DeleteFunc(t.byNumber, func(_ uint64, b *binding) bool { return b.decoder != nil && !b.confirmed })
		maps.DeleteFunc(t.byBody, func(_ string, b *binding) bool { return b.decoder != nil && !b.confirmed })
		t.decoded = 0
	}
}

// track notes that a definition has changed.
func (a *assembler) track(definition schemas.Definition) {
	a.tables.generation++
	a.cascades.parents = nil
	id, t := definition.ID, &a.tables
	if id.Name == "" {
		return
	}
	route := a.route(id)
	sharers, change := t.byRoute[route], -1
	at, listed := slices.BinarySearchFunc(sharers, id, func(a, b schemas.TableID) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Name, b.Name))
	})
	switch {
	case listed == (definition.Table != nil):
		return
	case !listed:
		t.byRoute[route], change = slices.Insert(sharers, at, id), 1
	case len(sharers) > 1:
		t.byRoute[route] = slices.Delete(sharers, at, at+1)
	default:
		delete(t.byRoute, route)
	}
	if a.settings.Format.Merges(id.Database, id.Name) {
		if t.merged[route] += change; t.merged[route] == 0 {
			delete(t.merged, route)
		}
	}
}

func (a *assembler) mapTable(e *binlog.Event) error {
	number, _ := rowimage.TableID(e.Body)
	body := e.Body[min(numberSize, len(e.Body)):]
	if known := a.tables.byNumber[number]; known != nil && known.body == string(body) {
		a.guardQuery(known)
		return nil
	}
	b := a.tables.byBody[string(body)]
	if b == nil {
		tableMap, err := rowimage.ParseTableMap(e.Body)
		if err != nil {
			delete(a.tables.byNumber, number)
			return a.passOver(e, anyTable, a.unreadable(err))
		}
		tableMap.MariaDB = a.server.MariaDB
		b = &binding{body: string(body), tableMap: tableMap}
		a.tables.byBody[b.body] = b
	}
	if a.server.FiltersBinlog { // the new number may be the only sign of DDL
		b.generation, b.confirmed = 0, false
	}
	a.tables.byNumber[number] = b
	a.guardQuery(b)
	return nil
}

// guardQuery drops the text of a statement that writes a table with a masked column, since the events of the other
// tables that it writes, as through a trigger, would give the value away. Its table maps precede all of its rows.
func (a *assembler) guardQuery(b *binding) {
	if a.txn.query == "" {
		return
	}
	if table := a.history.catalog.Table(b.tableMap.Table); table != nil && table != b.judged {
		b.judged, b.concealed = table, table.Concealed(a.settings.Format.Types)
	}
	if b.concealed {
		a.txn.query = ""
	}
}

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
