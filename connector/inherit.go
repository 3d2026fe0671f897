package connector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/binwire/binwire/internal/takeover"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// inheritance is what Debezium's schema history has to say about an offset from outside.
type inheritance struct {
	// past is nil if there is no history to go by.
	past *takeover.Past
	// flaw is what is wrong with a history that the properties name.
	flaw error
}

// inherit reads the history up to an offset, which locate has given as position.
func (s *source) inherit(ctx context.Context, move *offsets.Move, position offsets.Position) inheritance {
	// Our own offset has left any history of Debezium's behind.
	if !s.settings.History.IsSet() || move.StateMissing {
		return inheritance{}
	}
	// The history has GTIDs only if the offset has, whatever has been worked out since.
	position.ByGTID = position.ByGTID && move.To.Position.ByGTID
	past, err := takeover.Replay(ctx, s.settings, s.server, position)
	switch place := takeover.Place(&s.settings.History); {
	case err != nil:
		return inheritance{flaw: err}
	case past.Records == 0:
		return inheritance{flaw: fmt.Errorf("%s has no schema history of Debezium's up to the offset", place)}
	case past.Damaged:
		return inheritance{past, fmt.Errorf("a record of Debezium's schema history in %s cannot be read", place)}
	}
	return inheritance{past: past}
}

// succeeds reports whether the history has been written to since a checkpoint, whose definitions may then be stale.
func (h inheritance) succeeds(stored *offsets.Checkpoint) bool {
	return h.past != nil && h.past.Last(stored.Position.Server).Reached(stored.Position)
}

// inheritedAt gives the definitions at a position in Debezium's wording, which the bytes of keys and schemas depend
// on. A recorded definition is taken only if the DDL since then leads from it to the one that the server has today.
func (s *source) inheritedAt(ctx context.Context, past *takeover.Past, position offsets.Position) (inventory, error) {
	end, err := s.end()
	if err != nil {
		return inventory{}, err
	}
	today, err := s.inventoryAt(ctx, end)
	if err != nil {
		return inventory{}, err
	}
	touched, err := s.touchedSince(ctx, position)
	if err != nil {
		return inventory{}, err
	}
	catalog := today.catalog.Clone()
	found := inventory{catalog: catalog, touched: touched}
	forget(catalog, touched)
	for _, d := range past.Catalog.Definitions() {
		if present := catalog.Table(d.ID); isKnown(d.Table) && isKnown(present) && sameRows(d.Table, present) {
			catalog.Put(schemas.Definition{ID: d.ID, Table: worded(present, d.Table)})
		}
	}
	if past.Damaged || !slices.ContainsFunc(slices.Collect(maps.Keys(touched)), s.covers) {
		return found, nil
	}
	recorded, err := s.mend(ctx, past, position)
	if err != nil {
		return found, onlyRetry(err)
	}
	borneOut, err := s.borneOut(ctx, recorded, position, s.inFiles(end), today.catalog)
	if err != nil {
		return inventory{}, err
	}
	for _, d := range recorded.Definitions() {
		_, changed := touched[d.ID]
		_, databaseChanged := touched[schemas.TableID{Database: d.ID.Database}]
		if (changed || databaseChanged && catalog.Table(d.ID) == nil) && (borneOut[d.ID] || d.Charset != "") {
			catalog.Put(d)
		}
	}
	return found, nil
}

// onlyRetry drops an error that another attempt would meet again.
func onlyRetry(err error) error {
	if IsRetry(err) || errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// mend takes the DDL between the history's last record and a position from the binlog, as far as the server still has it.
// A history lacks that if its end has been cut off, or if something other than Debezium has moved the offset.
func (s *source) mend(ctx context.Context, past *takeover.Past, position offsets.Position) (*ddl.Catalog, error) {
	last := past.Last(s.server.UUID)
	from, err := s.locate(ctx, last, nil)
	last.ByGTID = last.ByGTID && from.ByGTID
	recorded := err == nil && past.MeetsLast(last)
	if err != nil && !IsRetry(err) {
		from, past, err = s.replayPurged(ctx)
	}
	if err != nil {
		return nil, err
	}
	return past.Catalog, s.scanDDL(ctx, from, position, func(statement *ddl.Statement, _ offsets.Position) {
		if recorded && statement.Kind == ddl.Definition {
			recorded = false
			return
		}
		past.Catalog.Apply(statement)
	})
}

// replayPurged reads the history up to the start of the binlog that the server still has.
func (s *source) replayPurged(ctx context.Context) (oldest offsets.Position, past *takeover.Past, err error) {
	x, err := s.readableExtent(ctx)
	if err == nil {
		oldest, err = s.locate(ctx, s.inFiles(x.oldest), nil)
	}
	if err == nil {
		past, err = takeover.Replay(ctx, s.settings, s.server, oldest)
	}
	return oldest, past, err
}

// borneOut follows the recorded tables through the DDL up to today, and marks those against which nothing speaks.
func (s *source) borneOut(ctx context.Context, recorded *ddl.Catalog, from, to offsets.Position, today *ddl.Catalog) (map[schemas.TableID]bool, error) {
	// origins gives, by a table's latest name, the one that it had at first.
	sound, origins := map[schemas.TableID]bool{}, map[schemas.TableID]schemas.TableID{}
	for _, d := range recorded.Definitions() {
		if isKnown(d.Table) {
			sound[d.ID], origins[d.ID] = !hasDoubtfulLabel(d.Table), d.ID
		}
	}
	later := recorded.Clone()
	err := s.scanDDL(ctx, from, to, func(statement *ddl.Statement, _ offsets.Position) {
		effect := later.Apply(statement)
		for _, rename := range effect.Renamed {
			if origin, followed := origins[rename.From]; followed {
				delete(origins, rename.From)
				origins[rename.To] = origin
			}
		}
		for _, id := range effect.Created {
			delete(origins, id)
		}
		for _, d := range effect.Definitions {
			if origin, followed := origins[d.ID]; followed && !isKnown(d.Table) {
				sound[origin] = sound[origin] && d.Dropped
				delete(origins, d.ID)
			}
		}
	})
	for id, origin := range origins {
		if present := today.Table(id); isKnown(present) {
			sound[origin] = isKnown(later.Table(id)) && sameRows(later.Table(id), present)
		}
	}
	return sound, err
}

func isKnown(table *schemas.Table) bool { return table != nil && table.Unknown == "" }

// hasDoubtfulLabel looks for the "?" that the server prints in the place of an emoji.
func hasDoubtfulLabel(table *schemas.Table) bool {
	return slices.ContainsFunc(table.Columns, func(c schemas.Column) bool {
		return slices.ContainsFunc(c.Labels, func(label string) bool { return slices.Contains([]byte(label), '?') })
	})
}

// sameRows reports whether a recorded table reads every row as the server's does, and under the same primary key.
func sameRows(recorded, present *schemas.Table) bool {
	hasPrimaryKey := slices.ContainsFunc(present.Indexes, func(index schemas.Index) bool { return index.Name == "PRIMARY" })
	return (!hasPrimaryKey || slices.Equal(recorded.Key, present.Key)) && recorded.RowEnd == present.RowEnd &&
		slices.EqualFunc(recorded.Columns, present.Columns, func(a, b schemas.Column) bool {
			return a.Name == b.Name && a.Type == b.Type && a.Unsigned == b.Unsigned && a.Length == b.Length && a.Scale == b.Scale &&
				a.Charset == b.Charset && slices.Equal(a.Labels, b.Labels) && a.Nullable == b.Nullable && a.Hidden == b.Hidden && a.Compressed == b.Compressed
		})
}

// worded gives the server's table the declarations and the key by which Debezium knew it.
func worded(present, recorded *schemas.Table) *schemas.Table {
	table := *present
	table.Columns, table.Key = recorded.Columns, recorded.Key
	if recorded.Charset == present.Charset {
		table.DeclaredCharset = recorded.DeclaredCharset
	}
	return &table
}

// takeUp puts the rest of Debezium's incremental snapshot on the agenda.
func (n *snapshots) takeUp(unfinished takeover.Unfinished) error {
	a := n.seq.assembler
	if unfinished.Blocking {
		a.log.Warn("the offset was stored during a blocking snapshot, and does not say of which tables; send its signal again")
	}
	if len(unfinished.Readings) == 0 {
		return nil
	}
	var jobs []offsets.Job
	captured := newTableIndex(a.capturedTables())
	for _, reading := range unfinished.Readings {
		id, found := captured.byName[reading.Table]
		if !found {
			a.log.Warn("leaving a table that is not captured out of Debezium's unfinished snapshot", "table", reading.Table)
			continue
		}
		table := a.history.catalog.Table(id)
		key, err := table.MessageKey(a.settings.Format.Types)
		if err != nil {
			return err
		}
		job := offsets.Job{Table: id}
		if reading.SurrogateKey != "" {
			// Without that column, the table's own key serves, from the start.
			key, _ = n.surrogateKey(id, reading.SurrogateKey)
			job.Key = key
		}
		job.Where = reading.Where(table, key)
		jobs = append(jobs, job)
	}
	a.log.Info("going on with Debezium's incremental snapshot", "tables", len(jobs))
	n.agenda.Add(offsets.Incremental, unfinished.Signal, jobs)
	return nil
}
