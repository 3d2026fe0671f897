package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/binwire/binwire/schemas"
)

const primaryIndex = "PRIMARY"

// indexSpec is a new index. It has no name if the server is to choose one.
type indexSpec struct {
	schemas.Index
	// inline marks a UNIQUE within a column's definition.
	inline bool
	// replaces marks MariaDB's OR REPLACE, and ifNotExists its IF NOT EXISTS.
	replaces, ifNotExists bool
	// withoutOverlaps says that the last of Columns names a period.
	withoutOverlaps bool
}

// constraint reads an index, foreign key or check, if one is next.
func (p *parser) constraint(body *tableBody) bool {
	var index indexSpec
	named := p.accept("CONSTRAINT")
	if named {
		p.accept("IF", "NOT", "EXISTS") // of a check
	}
	if named && !p.at("PRIMARY", "UNIQUE", "FOREIGN", "CHECK") {
		index.Name = p.name()
	}
	primary := p.accept("PRIMARY", "KEY")
	switch {
	case primary:
		index.Unique = true
	case p.at("UNIQUE", "FULLTEXT", "SPATIAL"), p.atVectorIndex():
		index.Unique = p.advance().is("UNIQUE")
		p.acceptAny("INDEX", "KEY")
	case p.acceptAny("INDEX", "KEY"):
	case p.accept("FOREIGN", "KEY"):
		p.foreignKey(body, index.Name)
		return true
	case p.accept("CHECK"):
		p.skipUntil(",", ")")
		return true
	default:
		if named {
			p.unexpected()
		}
		return named
	}
	index.ifNotExists = p.accept("IF", "NOT", "EXISTS")
	if !p.at("(", "USING") {
		index.Name = p.name()
	}
	if primary {
		index.Name = primaryIndex
	}
	p.indexOptions(&index, "(")
	p.keyParts(&index)
	p.indexOptions(&index, ",", ")", "PARTITION")
	body.indexes = append(body.indexes, index)
	return true
}

// indexOptions reads up to one of the given tokens.
func (p *parser) indexOptions(index *indexSpec, stops ...string) {
	for !p.atEnd() && !p.at(stops...) {
		if p.acceptAny("USING", "TYPE") {
			index.Hashed = p.mariaDB && index.Unique && p.at("HASH")
		}
		p.skip()
	}
}

func (p *parser) keyParts(index *indexSpec) {
	p.group(func() {
		column, prefix := "", 0
		if !p.at("(") {
			if column = p.name(); p.accept("(") {
				prefix = p.integer()
				p.expect(")")
			}
		}
		if index.Columns = append(index.Columns, column); p.mariaDB {
			index.Prefixes = append(index.Prefixes, prefix)
		}
		index.withoutOverlaps = p.accept("WITHOUT", "OVERLAPS")
		p.skipUntil(",", ")")
	})
}

// mapParts gives an index the columns that rename returns, and leaves out those that it refuses.
func mapParts(index schemas.Index, rename func(column string) (string, bool)) schemas.Index {
	columns, prefixes := index.Columns, index.Prefixes
	index.Columns, index.Prefixes = nil, nil
	for i, column := range columns {
		if name, kept := rename(column); kept {
			index.Columns, index.Prefixes = append(index.Columns, name), append(index.Prefixes, prefixAt(prefixes, i))
		}
	}
	if !slices.ContainsFunc(index.Prefixes, func(prefix int) bool { return prefix > 0 }) {
		index.Prefixes = nil
	}
	return index
}

func prefixAt(prefixes []int, i int) int {
	if i < len(prefixes) {
		return prefixes[i]
	}
	return 0
}

// addIndexes adds indexes to a table that is being built, and settles its key.
// Only when creating the table does Debezium consider an inline UNIQUE for the key.
func addIndexes(table *schemas.Table, specs []indexSpec, creating bool) error {
	var candidates []schemas.Index
	for _, spec := range specs {
		spec.Columns = slices.Clone(spec.Columns)
		if spec.withoutOverlaps {
			spec.Columns = append(spec.Columns[:len(spec.Columns)-1], table.Period.End, table.Period.Start)
		}
		for i, name := range spec.Columns {
			if at := findColumn(table.Columns, name); at >= 0 {
				spec.Columns[i] = table.Columns[at].Name
			} else if name != "" {
				return fmt.Errorf("an index names the column %s, which is not in its tracked definition", schemas.QuoteName(name))
			}
		}
		if spec.Name == "" {
			spec.Name = freeIndexName(table.Indexes, cmp.Or(spec.Columns[0], "functional_index"))
		}
		spec.Index = mapParts(spec.Index, func(column string) (string, bool) {
			return column, column == "" || column != table.RowEnd || column == spec.Columns[0]
		})
		table.Indexes = append(table.Indexes, spec.Index)
		if creating || !spec.inline {
			candidates = append(candidates, spec.Index)
		}
	}
	settleKey(table, candidates)
	return nil
}

func freeIndexName(indexes []schemas.Index, base string) string {
	name := base
	for n := 2; findIndex(indexes, name) >= 0 || sameName(name, primaryIndex); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}

// settleKey chooses the columns of an event's key, as Debezium does: the primary key; else the
// key so far; else the first new unique index. Debezium also keeps a key whose index is gone, and
// takes an inline UNIQUE that allows NULL. Either would let compaction erase rows, so here a key
// is always unique and never null, and one that has ceased to be gives way to any index that is.
func settleKey(table *schemas.Table, candidates []schemas.Index) {
	if at := findIndex(table.Indexes, primaryIndex); at >= 0 {
		table.Key = table.Indexes[at].Columns
		for i := range table.Columns {
			if slices.Contains(table.Key, table.Columns[i].Name) {
				table.Columns[i].Nullable = false
			}
		}
		return
	}
	notNull := func(column string) bool { return !table.Columns[findColumn(table.Columns, column)].Nullable }
	if len(table.Key) > 0 {
		candidates = table.Indexes
		if slices.ContainsFunc(candidates, func(index schemas.Index) bool {
			return uniqueOver(index, func(column string) bool { return slices.Contains(table.Key, column) && notNull(column) })
		}) {
			return
		}
	}
	table.Key = nil
	if at := slices.IndexFunc(candidates, func(index schemas.Index) bool { return uniqueOver(index, notNull) }); at >= 0 {
		table.Key = candidates[at].Columns
	}
}

// uniqueOver reports whether an index is unique and made only of columns that qualify.
func uniqueOver(index schemas.Index, qualifies func(column string) bool) bool {
	return index.Unique && !slices.ContainsFunc(index.Columns, func(column string) bool {
		return column == "" || !qualifies(column)
	})
}
