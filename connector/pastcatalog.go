package connector

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// undefinedRows are the rows, after some position, whose definition cannot be known.
type undefinedRows struct {
	tables map[string]bool
	// cause is why the last of them have no definition.
	cause string
	// end is the start of the transaction that follows the last of them.
	end offsets.Position
}

func (u undefinedRows) String() string {
	return strings.Join(slices.Sorted(maps.Keys(u.tables)), " and ")
}

func (s *source) stopsAt(undefined undefinedRows) bool {
	return len(undefined.tables) > 0 && s.settings.Capture.Undefined == config.FailureStops
}

// pastCatalog gives the definitions that held at a position, as far as they can be known.
func (s *source) pastCatalog(ctx context.Context, position offsets.Position) (catalog *ddl.Catalog, undefined undefinedRows, err error) {
	found, err := s.inventoryAt(ctx, position)
	if err == nil {
		undefined, err = s.fillIn(ctx, found, position)
	}
	return found.catalog, undefined, err
}

// fillIn completes the catalog of a position from the binlog before it, but only if rows need that.
func (s *source) fillIn(ctx context.Context, found inventory, position offsets.Position) (undefinedRows, error) {
	undefined, err := s.findUndefined(ctx, found.catalog, position, found.touched)
	if err != nil || len(undefined.tables) == 0 {
		return undefined, err
	}
	if err := s.recall(ctx, found.catalog, position); err != nil {
		return undefined, err
	}
	return s.findUndefined(ctx, found.catalog, position, found.touched)
}

// recall fills in the unknown definitions that follow from the binlog before a position.
func (s *source) recall(ctx context.Context, catalog *ddl.Catalog, position offsets.Position) error {
	x, err := s.readableExtent(ctx)
	if err != nil {
		return err
	}
	oldest, err := s.locate(ctx, s.inFiles(x.oldest), nil)
	if err != nil {
		return err
	}
	earlier, err := s.inventoryAt(ctx, oldest)
	if err != nil {
		return err
	}
	err = s.scanDDL(ctx, oldest, position, func(statement *ddl.Statement, _ offsets.Position) { earlier.catalog.Apply(statement) })
	unknown := map[schemas.TableID]bool{}
	for d := range catalog.All() {
		unknown[d.ID] = d.Table != nil && d.Table.Unknown != "" || d.ID.Name == "" && d.Charset == ""
	}
	for _, d := range earlier.catalog.Definitions() {
		if doubted, listed := unknown[d.ID]; doubted || !listed && d.Table != nil && catalog.Table(d.ID) == nil {
			catalog.Put(d)
		}
	}
	return err
}

// findUndefined finds the captured rows, after a position, which neither the catalog nor the stream nor the server can describe.
func (s *source) findUndefined(ctx context.Context, start *ddl.Catalog, position offsets.Position, touched map[schemas.TableID]offsets.Position) (undefinedRows, error) {
	undefined, last := undefinedRows{tables: map[string]bool{}}, s.filePosition("", 0)
	for id, after := range touched {
		if s.covers(id) && s.inFiles(after).Reached(last) {
			last = s.inFiles(after)
		}
	}
	if last.File == "" {
		return undefined, nil
	}
	catalog, inUndefined := start.Clone(), false
	err := s.read(ctx, position, func(e *binlog.Event) (bool, error) {
		here := s.filePosition(e.File, e.End)
		switch {
		case e.OpensTransaction() && inUndefined:
			undefined.end, inUndefined = s.filePosition(e.File, e.Start), false
		case e.Type == binlog.TableMap:
			if id, lacking := s.lacksDefinition(e, catalog, touched); lacking {
				undefined.tables[id.String()], undefined.end, inUndefined = true, last, true
				undefined.cause = id.String() + ": " + whyUndefined(catalog.Table(id))
			}
		}
		statement, err := definitionIn(e)
		if statement != nil {
			catalog.Apply(statement)
		}
		return here.Reached(last), err
	})
	return undefined, err
}

func whyUndefined(table *schemas.Table) string {
	if table == nil {
		return "it was dropped with its database, and its CREATE TABLE is no longer in the binlog"
	}
	return table.Unknown
}

// covers reports whether a table, or a database, passes the filters.
func (s *source) covers(id schemas.TableID) bool {
	return id.Name == "" && s.settings.Filter.Database(id.Database) || s.settings.Filter.Table(id.Database, id.Name)
}

// lacksDefinition judges a table map. The server's word holds only after the last DDL on the table.
func (s *source) lacksDefinition(e *binlog.Event, catalog *ddl.Catalog, touched map[schemas.TableID]offsets.Position) (schemas.TableID, bool) {
	tableMap, err := rowimage.ParseTableMap(e.Body)
	if err != nil {
		return schemas.TableID{}, false // the stream will report it
	}
	id, table := s.fold(tableMap.Table), catalog.Table(tableMap.Table)
	after, changed := touched[id]
	if !changed && table == nil { // it may have been dropped with its database
		after, changed = touched[schemas.TableID{Database: id.Database}]
	}
	if !changed || isKnown(table) || s.filePosition(e.File, e.End).Reached(s.inFiles(after)) || !s.covers(id) || catalog.Shadow(id) {
		return id, false
	}
	tableMap.MariaDB = s.server.MariaDB
	_, described := tableMap.Definition()
	return id, !described
}
