package connector

import (
	"errors"
	"fmt"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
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

// overrideOf returns the query that is read in place of a table, or "".
func (a *assembler) overrideOf(id schemas.TableID) string {
	for name, query := range a.settings.Snapshot.Selects {
		if a.isNamed(id, name) {
			return query
		}
	}
	return ""
}

// isNamed compares a table with a db.table as the server would.
func (a *assembler) isNamed(id schemas.TableID, name string) bool {
	return id.String() == name || a.server.FoldsNames && mysql.FoldName(id.String()) == mysql.FoldName(name)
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
