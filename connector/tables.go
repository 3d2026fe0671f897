package connector

import (
	"errors"
	"fmt"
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
	// numberSize is that of the table's number, with which a table map begins.
	numberSize = 6
)

// tables ties the binlog's table numbers to definitions.
type tables struct {
	byNumber map[uint64]*binding
	// byBody lets a table keep its binding when the server reopens it, and so gives it a new number.
	byBody  map[string]*binding
	tallies map[schemas.TableID]*tally
	// byRoute lists the tables, captured or not, that would go to each of the sink's routes.
	byRoute map[string]map[schemas.TableID]struct{}
	// generation counts the changes of definitions.
	generation int
}

// binding is a table map, which every transaction repeats, and what has been worked out from it.
type binding struct {
	body     string // without the number
	tableMap *rowimage.TableMap
	captured bool
	// The rest is set by the first rows event, and checked again in each later generation.
	generation int
	table      *schemas.Table
	decoder    *rowimage.Decoder
	tally      *tally
}

func newTables() tables {
	return tables{
		byNumber: map[uint64]*binding{}, byBody: map[string]*binding{},
		tallies: map[schemas.TableID]*tally{}, byRoute: map[string]map[schemas.TableID]struct{}{},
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
	}
}

func (a *assembler) captures(id schemas.TableID) bool {
	return a.settings.Filter.Table(id.Database, id.Name)
}

// trackRoutes notes that definitions have changed.
func (a *assembler) trackRoutes(definitions []schemas.Definition) {
	a.tables.generation++
	for _, definition := range definitions {
		if definition.ID.Name == "" {
			continue
		}
		route := a.route(definition.ID)
		sharers := a.tables.byRoute[route]
		if sharers == nil {
			sharers = map[schemas.TableID]struct{}{}
			a.tables.byRoute[route] = sharers
		}
		if sharers[definition.ID] = struct{}{}; definition.Dropped {
			delete(sharers, definition.ID)
		}
		if len(sharers) == 0 {
			delete(a.tables.byRoute, route)
		}
	}
}

func (a *assembler) mapTable(e *binlog.Event) error {
	number, _ := rowimage.TableID(e.Body)
	body := e.Body[min(numberSize, len(e.Body)):]
	if known := a.tables.byNumber[number]; known != nil && known.body == string(body) {
		return nil
	}
	b := a.tables.byBody[string(body)]
	if b == nil {
		tableMap, err := rowimage.ParseTableMap(e.Body)
		if err != nil {
			return fmt.Errorf("the table map at %s: %w", e.Place(), err)
		}
		b = &binding{body: string(body), tableMap: tableMap, captured: a.captures(tableMap.Table)}
		a.tables.byBody[b.body] = b
	}
	a.tables.byNumber[number] = b
	return nil
}

func (a *assembler) rows(e *binlog.Event, op envelope.Op) error {
	number, _ := rowimage.TableID(e.Body)
	b := a.tables.byNumber[number]
	switch {
	case !a.txn.begun:
		return fmt.Errorf("the rows at %s follow no BEGIN, so the connector's offset lies inside a transaction; stop it and set the offset to the transaction's start", e.Place())
	case b == nil:
		return fmt.Errorf("%w: the rows at %s follow no table map", binlog.ErrDamaged, e.Place())
	case !b.captured:
		return nil
	case e.Type == binlog.PartialUpdateRows:
		return fmt.Errorf("the update of %s at %s holds edits in place of whole JSON values, which is not supported yet; set binlog_row_value_options='' for all writers", b.tableMap.Table, e.Place())
	}
	if b.generation != a.tables.generation {
		if err := a.bind(b, e); err != nil {
			return fmt.Errorf("rows at %s: %w", e.Place(), err)
		}
	}
	images, rows, err := b.decoder.Images(e.Body, e.Type >= binlog.WriteRows, op == envelope.OpUpdate)
	if err == nil && a.settings.Snapshot == config.SnapshotRecovery && b.decoder.LacksLabel(images) {
		err = a.findDecoder(b, nil, e)
	}
	if err != nil {
		return fmt.Errorf("rows at %s: %w", e.Place(), err)
	}
	return a.hold(&heldSegment{
		segment: segment{op: op, source: sourceOf(e, a.txn.thread), table: b.table, decoder: b.decoder, images: images, lasting: e.Lasting, rows: rows},
		tally:   b.tally, event: a.txn.events,
	})
}

func (a *assembler) bind(b *binding, e *binlog.Event) error {
	id := b.tableMap.Table
	if table := a.history.catalog.Table(id); table == nil || table != b.table {
		if err := a.findDecoder(b, table, e); err != nil {
			return err
		}
	}
	route := a.route(id)
	for other := range a.tables.byRoute[route] {
		if other != id && a.captures(other) {
			return fmt.Errorf("tables %s and %s would both be published to %s; leave one of them out with table.exclude.list, or give it a connector with another topic.prefix", id, other, route)
		}
	}
	b.generation, b.tally = a.tables.generation, a.tables.tally(id)
	return nil
}

// findDecoder asks the server about a table whose definition we lack.
func (a *assembler) findDecoder(b *binding, stored *schemas.Table, e *binlog.Event) error {
	if stored != nil && stored.Unknown == "" {
		err := a.decodeAs(b, stored)
		if !errors.Is(err, rowimage.ErrMismatch) || a.settings.Snapshot != config.SnapshotRecovery {
			return err
		}
	}
	position := a.cursor.position()
	if a.txn.defined { // the rows of a CREATE TABLE ... SELECT, whose own DDL is not a later one
		position = a.cursor.after(e.File, e.End, a.txn.opening.GTID)
	}
	table, err := a.lookups.tableAt(b.tableMap.Table, position)
	if err != nil {
		if stored != nil && stored.Unknown != "" {
			err = fmt.Errorf("%s has to be read from the server, since %s: %w", stored.ID, stored.Unknown, err)
		}
		return err
	}
	if err := a.decodeAs(b, table); err != nil {
		return err
	}
	a.trackRoutes(a.history.learn(table, position))
	return nil
}

func (a *assembler) decodeAs(b *binding, table *schemas.Table) (err error) {
	wanted := make([]bool, len(table.Columns))
	for i, column := range table.Columns {
		wanted[i] = slices.Contains(table.Key, column.Name) || a.settings.Filter.Column(table.ID.Database, table.ID.Name, column.Name)
	}
	b.table = table
	b.decoder, err = rowimage.NewDecoder(b.tableMap, table, wanted)
	return err
}
