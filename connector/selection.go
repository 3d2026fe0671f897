package connector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// captures reports whether a table's rows are published. The answer can change with any definition.
func (a *assembler) captures(id schemas.TableID) bool {
	return captures(a.settings.Filter, a.history.catalog, id)
}

func captures(filter *config.Filter, catalog *ddl.Catalog, id schemas.TableID) bool {
	if !filter.Table(id.Database, id.Name) || catalog.Shadow(id) {
		return false
	}
	table := catalog.Table(id)
	return table == nil || !table.Sequence
}

// capturedIn lists, by name, the tables of a catalog whose rows are read.
func capturedIn(filter *config.Filter, catalog *ddl.Catalog) (ids []schemas.TableID) {
	for _, d := range catalog.Definitions() {
		if d.Table != nil && captures(filter, catalog, d.ID) {
			ids = append(ids, d.ID)
		}
	}
	return ids
}

func (a *assembler) capturedTables() []schemas.TableID {
	return capturedIn(a.settings.Filter, a.history.catalog)
}

// CapturedTables lists the tables whose rows are published, as they are at the checkpoint that a state has to have.
func CapturedTables(settings *config.Connector, state *offsets.State) (tables []*schemas.Table) {
	catalog := loadHistory(state, false).catalog // the stored names are folded already
	for _, id := range capturedIn(settings.Filter, catalog) {
		if !settings.Filter.Signals(id.Database, id.Name) {
			tables = append(tables, catalog.Table(id))
		}
	}
	return tables
}

// noteShadow says once that rows which pass the filters are left out.
func (a *assembler) noteShadow(id schemas.TableID) {
	if !a.tables.shadows[id] && a.settings.Filter.Table(id.Database, id.Name) && a.history.catalog.Shadow(id) {
		a.tables.shadows[id] = true
		a.log.Info("leaving out the rows of an online schema change's working table; if a _new table is your own, spell out its name in table.include.list", "table", id.String())
	}
}

// describes reports whether the schema-change topic covers a table.
func (a *assembler) describes(id schemas.TableID) bool {
	switch capture := &a.settings.Capture; {
	case capture.OnlyCapturedTables:
		return a.captures(id)
	case capture.OnlyCapturedDatabases:
		return a.settings.Filter.Database(id.Database)
	}
	return !config.BuiltInDatabase(id.Database) || a.settings.Filter.Database(id.Database)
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

// checkGuardrail counts the tables that Debezium's does: not only the captured ones, but all that it would describe.
func (a *assembler) checkGuardrail() error {
	capture := &a.settings.Capture
	if capture.MaxTables == 0 {
		return nil
	}
	count := 0
	for _, sharers := range a.tables.byRoute {
		for _, id := range sharers {
			if a.describes(id) {
				count++
			}
		}
	}
	if count <= capture.MaxTables {
		return nil
	}
	problem := fmt.Sprintf("the connector covers %d tables, and guardrail.collections.max is %d; raise it, or narrow the filters", count, capture.MaxTables)
	if !capture.OnlyCapturedTables {
		problem += " and set schema.history.internal.store.only.captured.tables.ddl=true"
	}
	if capture.MaxTablesStops {
		return errors.New(problem)
	}
	a.log.Warn(problem)
	return nil
}
