package connector

import (
	"cmp"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// announce publishes the records by which a first start describes the server's tables.
func (a *assembler) announce(changes []schemas.SchemaChange, rowsFollow bool) error {
	at, changes := a.cursor.at, a.narrow(changes)
	return a.publishSchema(changes, func(i int) envelope.Source {
		source := envelope.Source{Micros: a.cursor.seconds * 1e6, File: at.File, Pos: at.Pos, Thread: envelope.NoThread, Snapshot: envelope.SnapshotTrue}
		if i == len(changes)-1 && !rowsFollow {
			source.Snapshot = envelope.SnapshotLast
		}
		return source
	})
}

// publishSchema empties each change as it goes, since a first start has the text of every table.
func (a *assembler) publishSchema(changes []schemas.SchemaChange, source func(i int) envelope.Source) error {
	if !a.settings.SchemaChanges {
		return nil
	}
	concerned := slices.ContainsFunc(changes, func(change schemas.SchemaChange) bool { return a.announces(&change) })
	for i := range changes {
		if !concerned || !a.announces(&changes[i]) && !a.isDetour(&changes[i]) {
			continue
		}
		if err := a.out.add(&segment{op: envelope.OpSchema, schema: new(changes[i]), source: source(i), ordinal: int64(i), row: a.cursor.lastRow}); err != nil {
			return err
		}
		changes[i] = schemas.SchemaChange{}
	}
	return nil
}

// announces reports whether a record belongs on the schema-change topic.
func (a *assembler) announces(change *schemas.SchemaChange) bool {
	switch capture := &a.settings.Capture; {
	case capture.OnlyCapturedTables && change.BlankTable: // it is about no table and no database
		return false
	case capture.OnlyCapturedTables && change.Subject.Name != "":
		return a.captures(change.Subject)
	case capture.OnlyCapturedTables || capture.OnlyCapturedDatabases:
		return change.Database == "" || a.settings.Filter.Database(change.Database)
	}
	return true
}

// isDetour reports whether a record is of a RENAME to a name that the same statement gives up again.
// Debezium finds no table in it to filter by, and so publishes it with the statement's others.
func (a *assembler) isDetour(change *schemas.SchemaChange) bool {
	return change.Subject.Name != "" && len(change.Tables) == 0 && a.history.catalog.Table(change.Subject) == nil && a.settings.Filter.Database(change.Database)
}

// narrow leaves, of a first start's records, those that are published. The records come as the server's settings, each
// table's DROP, and then for each database its own and its tables' CREATE. A database keeps none unless a table of it does.
func (a *assembler) narrow(changes []schemas.SchemaChange) []schemas.SchemaChange {
	var settings, drops []*schemas.SchemaChange
	byDatabase, ranks := map[string][]*schemas.SchemaChange{}, map[schemas.TableID]int{}
	for i := range changes {
		switch change := &changes[i]; {
		case !a.announces(change):
		case change.Database == "":
			settings = append(settings, change)
		case len(change.Tables) > 0 && change.Tables[0].Kind == "DROP":
			drops = append(drops, change)
			if a.settings.Capture.OnlyCapturedTables { // Debezium then keeps to the order of the include list
				ranks[change.Subject] = a.settings.Filter.Rank(change.Subject.Database, change.Subject.Name)
			}
		default:
			byDatabase[change.Database] = append(byDatabase[change.Database], change)
		}
	}
	byRank := func(x, y *schemas.SchemaChange) int { return cmp.Compare(ranks[x.Subject], ranks[y.Subject]) }
	slices.SortStableFunc(drops, byRank)
	order := slices.Concat(settings, drops)
	for _, drop := range drops {
		creates := byDatabase[drop.Database]
		slices.SortStableFunc(creates, byRank)
		order = append(order, creates...)
		delete(byDatabase, drop.Database)
	}
	kept := make([]schemas.SchemaChange, len(order))
	for i, change := range order {
		kept[i] = *change
	}
	return kept
}

// restate describes a blocking snapshot's tables to the schema-change topic again, as Debezium does. The snapshot can do without.
func (n *snapshots) restate(request *offsets.Request, source envelope.Source) error {
	a := n.seq.assembler
	if !a.settings.SchemaChanges {
		return nil
	}
	tables, databases := map[schemas.TableID]bool{}, map[string]bool{}
	for _, job := range n.agenda.Jobs() {
		if job.Request == request.Number {
			tables[job.Table], databases[job.Table.Database] = true, true
		}
	}
	other, err := n.seq.source.another(n.seq.ctx)
	var changes []schemas.SchemaChange
	if err == nil {
		defer other.conn.Close()
		_, changes, err = ddl.ReadServer(other.query, func(database string) bool { return databases[database] })
	}
	if err != nil {
		a.log.Warn("a blocking snapshot goes without its schema-change records", "cause", err)
	}
	source.Snapshot = ""
	changes = slices.DeleteFunc(changes, func(change schemas.SchemaChange) bool { return !tables[change.Subject] })
	return a.publishSchema(changes, func(int) envelope.Source { return source })
}
