package connector

import (
	"context"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// learnUnseen gives a history the tables that pass the filters and existed at a position, but that it lacks. A user
// who is granted SELECT on a table when that is added to the filters could not see it when the history began.
func (s *source) learnUnseen(ctx context.Context, h *history, position offsets.Position) (learnt []schemas.TableID, err error) {
	unseen, err := s.unlisted(h.catalog)
	if err == nil && len(unseen) > 0 {
		unseen, err = s.existingAt(ctx, h.catalog, position, unseen)
	}
	if err != nil || len(unseen) == 0 {
		return nil, err
	}
	found, err := s.inventoryAt(ctx, position)
	if err != nil {
		return nil, err
	}
	for _, id := range unseen {
		if table := found.catalog.Table(id); table != nil {
			h.learn(table, position)
			learnt = append(learnt, id)
		}
	}
	return learnt, nil
}

// unlisted gives the server's tables that pass the filters, and that a catalog lacks.
func (s *source) unlisted(catalog *ddl.Catalog) (tables []schemas.TableID, err error) {
	visible, err := s.baseTables()
	for _, table := range visible {
		if id := s.fold(table); catalog.Table(id) == nil && s.covers(id) {
			tables = append(tables, id)
		}
	}
	return tables, err
}

// existingAt leaves out the tables that the stream will bring about after a position.
func (s *source) existingAt(ctx context.Context, known *ddl.Catalog, position offsets.Position, tables []schemas.TableID) (existing []schemas.TableID, err error) {
	end, err := s.end()
	if err != nil {
		return nil, err
	}
	catalog := known.Clone()
	// A name that is given up before it is taken, as in an online schema change, was in use all along.
	left, arrives := map[schemas.TableID]bool{}, map[schemas.TableID]bool{}
	err = s.scanDDL(ctx, position, s.inFiles(end), func(statement *ddl.Statement, _ offsets.Position) {
		effect := catalog.Apply(statement)
		for _, rename := range effect.Renamed {
			left[rename.From] = true
			arrives[rename.To] = arrives[rename.To] || !left[rename.To]
		}
		for _, id := range effect.Created {
			arrives[id] = true
		}
	})
	for _, id := range tables {
		if !arrives[id] {
			existing = append(existing, id)
		}
	}
	return existing, err
}
