package connector

import (
	"fmt"
	"slices"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// keptChanges bounds the DDL that a monitor lists.
const keptChanges = 500

// outline is what a monitor keeps of the table definitions.
type outline struct {
	captured map[schemas.TableID]struct{}
	// changes has at least the last keptChanges versions that DDL made of captured tables.
	changes []offsets.Version
	// next is the number of the first version that has not been seen.
	next uint64
}

func outlineOf(settings *config.Connector, catalog *ddl.Catalog, versions []offsets.Version) outline {
	o := outline{captured: map[schemas.TableID]struct{}{}}
	o.follow(settings.Filter, catalog, versions)
	return o
}

func (o *outline) follow(filter *config.Filter, catalog *ddl.Catalog, versions []offsets.Version) {
	for _, v := range versions {
		if v.Number < o.next {
			continue
		}
		o.next = v.Number + 1
		_, was := o.captured[v.ID]
		is := v.Table != nil && captures(filter, catalog, v.ID) && !filter.Signals(v.ID.Database, v.ID.Name)
		if delete(o.captured, v.ID); is {
			o.captured[v.ID] = struct{}{}
		}
		if v.Since == nil || !was && !is {
			continue
		}
		if o.changes = append(o.changes, v); len(o.changes) == 2*keptChanges {
			o.changes = slices.Delete(o.changes, 0, keptChanges)
		}
	}
}

// defined takes the versions that a checkpoint is about to store.
func (m *Monitor) defined(filter *config.Filter, catalog *ddl.Catalog, versions []offsets.Version) {
	if len(versions) > 0 {
		m.update(func() { m.outline.follow(filter, catalog, versions) })
	}
}

// DDLChange is what one statement did to one table.
type DDLChange struct {
	Table string `json:"table"`
	// Position is just after the statement.
	Position string    `json:"position"`
	Time     time.Time `json:"time,omitzero"`
	// Dropped is also set for the old name of a table that was renamed.
	Dropped bool   `json:"dropped,omitempty"`
	DDL     string `json:"ddl,omitempty"`
	// Columns is the result, in place of a statement that was not kept.
	Columns []string `json:"columns,omitempty"`
}

// DDL lists the latest changes of captured tables, the newest first.
func (m *Monitor) DDL() []DDLChange {
	m.mu.Lock()
	versions := slices.Clone(m.outline.changes[max(len(m.outline.changes)-keptChanges, 0):])
	m.mu.Unlock()
	changes := make([]DDLChange, 0, len(versions))
	for _, v := range slices.Backward(versions) {
		change := DDLChange{
			Table: v.ID.String(), Position: fmt.Sprintf("%s:%d", v.Since.File, v.Since.Pos),
			Time: timeOf(v.Seconds), Dropped: v.Table == nil, DDL: v.Statement,
		}
		if v.Statement == "" && v.Table != nil {
			for _, column := range v.Table.Columns {
				if !column.Hidden {
					change.Columns = append(change.Columns, column.Name+" "+column.Declaration().Type)
				}
			}
		}
		changes = append(changes, change)
	}
	return changes
}
