package connector

import (
	"context"
	"fmt"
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

// pastCatalog gives the definitions that held at a starting point. It refuses the
// point, before anything is published, if rows follow it whose definition cannot be known.
func (s *source) pastCatalog(ctx context.Context, position offsets.Position) (*ddl.Catalog, error) {
	catalog, _, err := s.catalogAt(ctx, position)
	if err != nil {
		return nil, err
	}
	undefined, err := s.undefinedRows(ctx, catalog, position)
	if err != nil || len(undefined) == 0 {
		return catalog, err
	}
	if err := s.recall(ctx, catalog, position); err != nil {
		return nil, err
	}
	if undefined, err = s.undefinedRows(ctx, catalog, position); err != nil || len(undefined) == 0 || s.settings.Capture.Undefined != config.FailureStops {
		return catalog, err
	}
	var tables []string
	first := position
	for id, after := range undefined {
		if tables = append(tables, id.String()); after.Reached(first) {
			first = after
		}
	}
	slices.Sort(tables)
	return nil, fmt.Errorf("the definition that %s had at %s cannot be known, because later DDL changed it and its CREATE TABLE is no longer in the binlog; "+
		"leave it out with table.exclude.list, or start from the first position that works, %s", strings.Join(tables, " and "), position, first)
}

// recall fills in the unknown definitions that follow from the binlog before a position.
func (s *source) recall(ctx context.Context, catalog *ddl.Catalog, position offsets.Position) error {
	oldest, _, err := s.oldest()
	if err != nil {
		return err
	}
	earlier, _, err := s.catalogAt(ctx, oldest)
	if err != nil {
		return err
	}
	err = s.scanDDL(ctx, oldest, position, func(statement *ddl.Statement, _ offsets.Position) { earlier.Apply(statement) })
	unknown := map[schemas.TableID]bool{}
	for _, d := range catalog.Definitions() {
		unknown[d.ID] = d.Table != nil && d.Table.Unknown != "" || d.ID.Name == "" && d.Charset == ""
	}
	for _, d := range earlier.Definitions() {
		if doubted, listed := unknown[d.ID]; doubted || !listed && d.Table != nil && catalog.Table(d.ID) == nil {
			catalog.Put(d)
		}
	}
	return err
}

// undefinedRows finds the captured tables that have rows, after a position, which neither the catalog nor
// the stream nor the server can describe. For each it gives the position from which the server's word holds.
func (s *source) undefinedRows(ctx context.Context, start *ddl.Catalog, position offsets.Position) (map[schemas.TableID]offsets.Position, error) {
	touched, err := s.touchedSince(ctx, position)
	captured := func(id schemas.TableID) bool {
		return id.Name == "" && s.settings.Filter.Database(id.Database) || s.settings.Filter.Table(id.Database, id.Name)
	}
	if maps.DeleteFunc(touched, func(id schemas.TableID, _ offsets.Position) bool { return !captured(id) }); err != nil || len(touched) == 0 {
		return nil, err
	}
	last := s.filePosition(position.File, position.Pos)
	for _, after := range touched {
		if after = s.filePosition(after.File, after.Pos); after.Reached(last) {
			last = after
		}
	}
	catalog, undefined := ddl.NewCatalog(s.server.FoldsNames, start.Definitions()), map[schemas.TableID]offsets.Position{}
	err = s.read(ctx, position, func(e *binlog.Event) (bool, error) {
		here := s.filePosition(e.File, e.End)
		if e.Type != binlog.TableMap {
			statement, err := definitionIn(e)
			if statement != nil {
				catalog.Apply(statement)
			}
			return here.Reached(last), err
		}
		tableMap, err := rowimage.ParseTableMap(e.Body)
		if err != nil {
			return false, nil // the stream will report it
		}
		id, table := s.fold(tableMap.Table), catalog.Table(tableMap.Table)
		after, changed := touched[id]
		if !changed && table == nil {
			after, changed = touched[schemas.TableID{Database: id.Database}]
		}
		if changed && (table == nil || table.Unknown != "") && !here.Reached(s.filePosition(after.File, after.Pos)) && captured(id) && !catalog.Shadow(id) {
			tableMap.MariaDB = s.server.MariaDB
			if _, described := tableMap.Definition(); !described {
				undefined[id] = after
			}
		}
		return false, nil
	})
	return undefined, err
}
