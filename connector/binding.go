package connector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// binding is a table map, which every transaction repeats, and what has been worked out from it.
type binding struct {
	body     string // without the number
	tableMap *rowimage.TableMap
	// concealed says whether the definition judged has a masked or truncated column.
	judged    *schemas.Table
	concealed bool
	// The rest is set by the first rows event, and checked again in each later generation.
	generation int
	captured   bool
	// confirmed says that the server has been asked for DDL that its binlog lacks, since the table last had a new number.
	confirmed bool
	// A captured table has either a decoder, or a loss that says why not.
	table   *schemas.Table
	decoder *rowimage.Decoder
	loss    *loss
	tally   *tally
}

// bind fails only for what no setting passes over.
func (a *assembler) bind(b *binding, e *binlog.Event) error {
	id := b.tableMap.Table
	if a.captures(id) {
		if err := a.findDecoder(b, e); err != nil {
			return err
		}
	}
	// The definition, if it has only now been found, may be that of a sequence.
	if b.captured = a.captures(id); !b.captured {
		a.noteShadow(id)
	} else if err := a.checkRoute(id); err != nil {
		return err
	}
	b.generation, b.tally = a.tables.generation, a.tables.tally(id)
	return nil
}

func (a *assembler) checkRoute(id schemas.TableID) error {
	route, format := a.route(id), &a.settings.Format
	if a.rerouted(id) { // the encoder checks each topic that a transform gives
		return nil
	}
	if use := format.Reserved(route); use != "" {
		return fmt.Errorf("table %s would be published to %s, which is %s; leave it out with table.exclude.list, or rename one of the topics", id, route, use)
	}
	merges := format.Merges(id.Database, id.Name)
	if merges && a.tables.merged[route] == len(a.tables.byRoute[route]) { // there may be thousands
		return nil
	}
	for _, other := range a.tables.byRoute[route] {
		if other != id && (!merges || !format.Merges(other.Database, other.Name)) && !a.rerouted(other) && a.captures(other) {
			return fmt.Errorf("tables %s and %s would both be published to %s; leave one of them out with table.exclude.list, or give it a connector with another topic.prefix", id, other, route)
		}
	}
	return nil
}

// rerouted reports whether a transform chooses the topic of a table's changes.
func (a *assembler) rerouted(id schemas.TableID) bool {
	format := &a.settings.Format
	topic := format.Topic(id.Database, id.Name)
	return format.Destination(topic) != topic
}

// findDecoder prefers the definition that the stream has led to.
func (a *assembler) findDecoder(b *binding, e *binlog.Event) error {
	stored := a.history.catalog.Table(b.tableMap.Table)
	if !isKnown(stored) {
		return a.lookUp(b, stored, e)
	}
	if stored != b.table || b.loss != nil {
		a.decodeAs(b, stored)
	}
	if a.server.FiltersBinlog && !b.confirmed {
		if err := a.lookups.confirm(b.tableMap.Table); errors.Is(err, rowimage.ErrMismatch) {
			b.loss = a.undecodable(err)
		} else if b.confirmed = err == nil; err != nil {
			return err
		}
	}
	if b.loss != nil && a.settings.Snapshot.Mode == config.SnapshotRecovery && errors.Is(b.loss.cause, rowimage.ErrMismatch) {
		return a.lookUp(b, stored, e)
	}
	return nil
}

// lookUp asks the server for a definition, and as a last resort the table map. What that says is
// not stored, since it lacks defaults and indexes, and the server may be able to answer for later rows.
func (a *assembler) lookUp(b *binding, stored *schemas.Table, e *binlog.Event) error {
	id, position := b.tableMap.Table, a.cursor.position()
	if a.txn.defined { // the rows of a CREATE TABLE ... SELECT, whose own DDL is not a later one
		position = a.cursor.after(e.File, e.End, a.txn.opening.GTID)
	}
	refused := a.tables.undefined[id]
	if refused == nil {
		table, err := a.lookups.tableAt(id, position)
		if err == nil {
			if a.decodeAs(b, table); b.loss == nil || table.Sequence {
				a.track(a.history.learn(table, position))
				if stored == nil {
					return a.out.discovered(table)
				}
			}
			return nil
		}
		if !isUndefined(err) {
			return err
		}
		if refused = err; stored != nil && stored.Unknown != "" {
			refused = fmt.Errorf("%s has to be read from the server, since %s: %w", id, stored.Unknown, err)
		}
		a.tables.undefined[id] = refused
	}
	table, described := b.tableMap.Definition()
	if !described {
		b.loss = a.undecodable(refused)
		return nil
	}
	if b.table == nil {
		a.log.Warn("taking a table's definition from the binlog's row metadata, which lacks defaults and unique indexes", "table", id.String(), "cause", refused)
	}
	a.decodeAs(b, table)
	return nil
}

func (a *assembler) decodeAs(b *binding, table *schemas.Table) {
	b.table, b.decoder, b.loss = table, nil, nil
	a.tables.decoded += len(table.Columns)
	wanted, err := a.wantedColumns(table)
	if err != nil {
		b.loss = a.unprocessable(err)
		return
	}
	if b.decoder, err = rowimage.NewDecoder(b.tableMap, table, wanted); err != nil {
		b.loss = a.undecodable(err)
	}
}

// wantedColumns marks the columns that have to be decoded.
func (a *assembler) wantedColumns(table *schemas.Table) ([]bool, error) {
	id, filter := table.ID, a.settings.Filter
	key, err := table.MessageKey(a.settings.Format.Types)
	if len(a.settings.Capture.Reselections) > 0 { // they find a row by its table's own key
		key = slices.Concat(key, table.Key)
	}
	wanted := make([]bool, len(table.Columns))
	for i, column := range table.Columns {
		wanted[i] = slices.Contains(key, column.Name) || filter.Column(id.Database, id.Name, column.Name) || filter.Signals(id.Database, id.Name)
	}
	return wanted, err
}
