package connector

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// notices keeps in the status what would otherwise look like tables in which nothing happens: filters
// that match no table, which is no stop since tables can be made later, and changes that have no row events.
type notices struct {
	connector *Connector
	assembler *assembler
	// wishes and overrides are those that no table has met, and capturing says that some table has been captured.
	wishes    []config.Wish
	overrides []string
	// masks are the expressions of masks and truncations that no captured column has met.
	masks     []config.Wish
	capturing bool
	cascades  map[string][]string
	// stale says that the status lacks a change.
	stale bool
}

func (n *notices) begin(c *Connector, a *assembler) {
	*n = notices{connector: c, assembler: a, wishes: c.settings.Wishes(), cascades: map[string][]string{}}
	n.overrides = slices.Sorted(maps.Keys(c.settings.Snapshot.Selects))
	n.masks = c.settings.Format.Types.Rules.Wishes()
	n.note(a.history.catalog.All())
	if unmatched := n.report(); len(unmatched) > 0 && !c.planned {
		c.options.Log.Warn("unless the tables are yet to be made, check the filters, and GRANT SELECT on the captured tables",
			"user", c.settings.Database.User, "found", unmatched)
	}
}

func (n *notices) follow(definitions []schemas.Definition) {
	n.stale = n.note(slices.Values(definitions)) || n.stale
}

// renew is called at each checkpoint, since a report for each statement would copy every table's cascades each time.
func (n *notices) renew() {
	if n.stale {
		n.stale = false
		n.report()
	}
}

func (n *notices) note(definitions iter.Seq[schemas.Definition]) (changed bool) {
	unmet, capturing := n.unmet(), n.capturing
	for d := range definitions {
		var keys []string
		if d.Table != nil {
			n.wishes = slices.DeleteFunc(n.wishes, func(w config.Wish) bool { return w.Names(d.ID.Database, d.ID.Name) })
			n.overrides = slices.DeleteFunc(n.overrides, func(name string) bool { return n.assembler.isNamed(d.ID, name) })
			if n.assembler.captures(d.ID) {
				n.capturing, keys = true, cascadingKeys(d.Table)
				for _, column := range d.Table.Columns {
					n.masks = slices.DeleteFunc(n.masks, func(w config.Wish) bool { return w.NamesColumn(d.ID.Database, d.ID.Name, column.Name) })
				}
			}
		}
		if name := d.ID.String(); !slices.Equal(keys, n.cascades[name]) {
			if n.cascades[name], changed = keys, true; keys == nil {
				delete(n.cascades, name)
			}
		}
	}
	return changed || unmet != n.unmet() || capturing != n.capturing
}

func (n *notices) unmet() int { return len(n.wishes) + len(n.overrides) + len(n.masks) }

func cascadingKeys(table *schemas.Table) (names []string) {
	for _, key := range table.ForeignKeys {
		if key.Cascades {
			names = append(names, key.Name)
		}
	}
	return names
}

func (n *notices) report() (unmatched []string) {
	if !n.capturing {
		unmatched = append(unmatched, "no known table passes the filters; check them, and that the user has SELECT on the tables")
	}
	for _, wish := range n.wishes {
		unmatched = append(unmatched, fmt.Sprintf("%s: %#q matches no table that the user can see", wish.Property, wish.Expression))
	}
	for _, mask := range n.masks {
		unmatched = append(unmatched, fmt.Sprintf("%s: %#q matches no captured db.table.column, so it hides nothing", mask.Property, mask.Expression))
	}
	for _, name := range n.overrides {
		unmatched = append(unmatched, fmt.Sprintf("%s: %#q is no table that the user can see", config.SelectsKey, name))
	}
	cascades := maps.Clone(n.cascades)
	n.connector.report(func(s *Status) { s.Unmatched, s.Cascades = unmatched, cascades })
	return unmatched
}
