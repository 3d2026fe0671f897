package ddl

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// longestName is the size to which both tools cut the names that they make.
const longestName = 64

var (
	// ghostName matches gh-ost's copy, change log, checkpoints and old table. It cuts the middle part.
	ghostName = regexp.MustCompile(`(?s)^_(.+?)_(gho|ghc|ghk|(?:\d{14}_)?del)$`)
	// perconaName matches pt-online-schema-change's copy and old table. It adds underscores until
	// the name is free, and cuts the end.
	perconaName = regexp.MustCompile(`(?s)^_(.+_(new|old)|.{63})$`)
)

// Shadow reports whether a table is a working table of gh-ost or pt-online-schema-change: it is
// named after a table that exists, and was made as a copy of it. The answer depends on other
// tables, so any statement with Definitions may change it.
func (c *Catalog) Shadow(id schemas.TableID) bool {
	id = c.fold(id)
	originals := c.originals(id)
	if table := c.Table(id); table != nil && c.isLookalike(table) {
		return slices.ContainsFunc(originals, func(original *schemas.Table) bool { return c.copiesInto(original.ID, id) })
	}
	return len(originals) > 0 || c.amongGhosts(id)
}

func (c *Catalog) isLookalike(table *schemas.Table) bool {
	return table.Lookalike || c.Named != nil && perconaName.MatchString(table.ID.Name) && !ghostName.MatchString(table.ID.Name) && c.Named(table.ID)
}

func hasWorkingName(name string) bool {
	return ghostName.MatchString(name) || perconaName.MatchString(name)
}

// namedAfter reports whether one of the tools could give that name to a working table for original.
func namedAfter(name, original string) bool {
	cut := len(name) >= longestName
	if parts := ghostName.FindStringSubmatch(name); parts != nil && (original == parts[1] || cut && strings.HasPrefix(original, parts[1])) {
		return true
	}
	for rest := name; name != original && strings.HasPrefix(rest, "_"); {
		rest = rest[1:]
		for _, whole := range []string{original + "_new", original + "_old"} {
			if whole == rest || cut && strings.HasPrefix(whole, rest) {
				return true
			}
		}
	}
	return false
}

// originals finds the tables that a table is named after.
func (c *Catalog) originals(id schemas.TableID) (found []*schemas.Table) {
	if !hasWorkingName(id.Name) {
		return nil
	}
	members := c.databases[id.Database]
	for name := range candidates(id.Name, members) {
		// The first test only saves time.
		if strings.Contains(id.Name, name[:min(len(name), longestName/2)]) && members[name].Table != nil && namedAfter(id.Name, name) {
			found = append(found, members[name].Table)
		}
	}
	return found
}

// candidates gives the names that a working table may be named after. Only one that was cut takes a search.
func candidates(name string, members map[string]schemas.Definition) iter.Seq[string] {
	if len(name) >= longestName {
		return maps.Keys(members)
	}
	if parts := ghostName.FindStringSubmatch(name); parts != nil {
		return slices.Values(parts[1:2])
	}
	var names []string
	for rest := name[:len(name)-len("_new")]; strings.HasPrefix(rest, "_"); rest = rest[1:] {
		names = append(names, rest[1:])
	}
	return slices.Values(names)
}

// amongGhosts recognises gh-ost's tables by each other. Their original is missing between the
// two steps of a cut-over, and has another name under --force-table-names.
func (c *Catalog) amongGhosts(id schemas.TableID) bool {
	parts := ghostName.FindStringSubmatch(id.Name)
	return parts != nil && slices.ContainsFunc([]string{"gho", "ghc", "del"}, func(suffix string) bool {
		return suffix != parts[2] && c.Table(schemas.TableID{Database: id.Database, Name: "_" + parts[1] + "_" + suffix}) != nil
	})
}

// copiesInto reports whether a trigger of pt-online-schema-change copies one table's changes to another.
func (c *Catalog) copiesInto(original, shadow schemas.TableID) bool {
	return slices.ContainsFunc(c.triggersOf(original), func(id schemas.TableID) bool {
		_, trigger := programKind(id)
		return strings.HasPrefix(trigger.Name, "pt_osc_") &&
			slices.ContainsFunc(c.definition(id).Program.Writes, func(written schemas.TableID) bool { return c.fold(written) == shadow })
	})
}

// standsIn reports whether a table that is about to be renamed is a shadow. Its original may be gone already.
func (c *Catalog) standsIn(from, to schemas.TableID) bool {
	table := c.Table(from)
	return c.Shadow(from) || table != nil && !c.isLookalike(table) && namedAfter(from.Name, to.Name)
}

// markLookalikes judges tables that have just got their names, and that nobody has seen yet.
// Nobody names a table like gh-ost's own by chance, but _new needs the columns of the original.
// People keep past rows in an _old or _del with those columns, so that has to be the original, swapped out.
func (c *Catalog) markLookalikes(ids []schemas.TableID, renames []Rename) {
	for _, id := range ids {
		table := c.Table(id)
		if table == nil || !hasWorkingName(table.ID.Name) {
			continue
		}
		parts := ghostName.FindStringSubmatch(table.ID.Name)
		if parts != nil && parts[2] != "del" {
			continue
		}
		retired := parts != nil || strings.HasSuffix(table.ID.Name, "_old")
		table.Lookalike = !c.amongGhosts(table.ID) && !slices.ContainsFunc(c.originals(table.ID), func(original *schemas.Table) bool {
			if retired {
				return slices.ContainsFunc(renames, func(r Rename) bool { return r.From == original.ID && r.To == table.ID })
			}
			return resemble(table, original)
		})
	}
}

// resemble reports whether two tables share most of the columns of the narrower one, or might.
func resemble(a, b *schemas.Table) bool {
	shared := 0
	for _, column := range a.Columns {
		if findColumn(b.Columns, column.Name) >= 0 {
			shared++
		}
	}
	return 2*shared > min(len(a.Columns), len(b.Columns)) || a.Unknown != "" || b.Unknown != ""
}
