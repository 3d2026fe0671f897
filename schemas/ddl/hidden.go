package ddl

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/binwire/binwire/schemas"
)

// The names of the columns of system time in a table that does not declare them.
const implicitRowStart, implicitRowEnd = "row_start", "row_end"

func visibleColumns(table *schemas.Table) []schemas.Column {
	return slices.DeleteFunc(slices.Clone(table.Columns), func(c schemas.Column) bool { return c.Hidden })
}

// implicitSystemTime returns the hidden columns of system time that a table has, or else new ones.
func implicitSystemTime(old *schemas.Table) (columns []schemas.Column) {
	for _, name := range []string{implicitRowStart, implicitRowEnd} {
		column := schemas.Column{Name: name, Type: schemas.Timestamp, Scale: 6, Hidden: true}
		if at := findColumn(old.Columns, name); at >= 0 && old.Columns[at].Hidden {
			column = old.Columns[at]
		}
		columns = append(columns, column)
	}
	return columns
}

// addHiddenColumns adds what MariaDB does to a table that has only its declared columns: those of
// system time, unless it declares them, and then a hash for each unique index that the engine cannot keep.
func addHiddenColumns(table *schemas.Table, systemTime []schemas.Column) {
	if systemTime != nil && table.RowEnd == "" {
		table.RowStart, table.RowEnd = implicitRowStart, implicitRowEnd
		table.Columns = append(table.Columns, systemTime...)
	}
	if !hashesByColumn(table) {
		return
	}
	number := 0
	for i := range table.Indexes {
		index := &table.Indexes[i]
		*index = withoutIdlePrefixes(table, *index)
		if index.Hashed = needsHash(table, index); !index.Hashed {
			continue
		}
		hash := schemas.Column{Type: schemas.BigInt, Unsigned: true, Hidden: true}
		for hash.Name == "" || findColumn(table.Columns, hash.Name) >= 0 {
			number++
			hash.Name = "DB_ROW_HASH_" + strconv.Itoa(number)
		}
		hash.Nullable = !uniqueOver(*index, func(name string) bool { return !table.Columns[findColumn(table.Columns, name)].Nullable })
		table.Columns = append(table.Columns, hash)
	}
}

// inheritedPrefixes returns the prefixes of an old index. A new column that takes an old one's
// name and place in it is indexed to the old one's length.
func inheritedPrefixes(old *schemas.Table, index schemas.Index, slots []columnSlot) []int {
	prefixes := make([]int, len(index.Columns))
	for i, name := range index.Columns {
		prefixes[i] = prefixAt(index.Prefixes, i)
		if at := findOrigin(slots, name); at >= 0 && slots[at].oldName == "" {
			column := &old.Columns[findColumn(old.Columns, name)]
			prefixes[i] = keyBytes(column, prefixes[i]) / max(1, schemas.MaxCharBytes(column.Charset))
		}
	}
	return prefixes
}

// withoutIdlePrefixes forgets, as the server does, the prefixes that leave nothing out.
func withoutIdlePrefixes(table *schemas.Table, index schemas.Index) schemas.Index {
	index.Prefixes = slices.Clone(index.Prefixes)
	for i, prefix := range index.Prefixes {
		if at := findColumn(table.Columns, index.Columns[i]); at < 0 || keyBytes(&table.Columns[at], prefix) == keyBytes(&table.Columns[at], 0) {
			index.Prefixes[i] = 0
		}
	}
	return mapParts(index, func(column string) (string, bool) { return column, true })
}

// longestKeys gives the size of the longest index of each engine that falls back on a hash.
var longestKeys = map[string]int{"": 3072, "myisam": 1000}

func hashesByColumn(table *schemas.Table) bool { return longestKeys[table.Engine] > 0 }

func needsHash(table *schemas.Table, index *schemas.Index) bool {
	if !index.Unique || index.Name == primaryIndex {
		return false
	}
	size := 0
	for i, name := range index.Columns {
		if at := findColumn(table.Columns, name); at >= 0 {
			size += keyBytes(&table.Columns[at], prefixAt(index.Prefixes, i))
		}
	}
	if at := findColumn(table.Columns, table.RowEnd); at >= 0 {
		size += keyBytes(&table.Columns[at], 0)
	}
	return index.Hashed || size > longestKeys[table.Engine]
}

var fixedKeyBytes = map[schemas.Type]int{
	schemas.TinyInt: 1, schemas.SmallInt: 2, schemas.MediumInt: 3, schemas.Int: 4, schemas.BigInt: 8, schemas.Float: 4, schemas.Double: 8,
	schemas.Year: 1, schemas.Date: 3, schemas.Time: 3, schemas.DateTime: 5, schemas.Timestamp: 4,
	schemas.UUID: 16, schemas.Inet4: 4, schemas.Inet6: 16, schemas.Point: 25,
}

// keyBytes returns what a column, or a prefix of it, adds to the size of an index.
func keyBytes(c *schemas.Column, prefix int) int {
	const unbounded = 1 << 16
	decimalBytes := func(digits int) int { return digits/9*4 + (digits%9+1)/2 }
	perCharacter := max(1, schemas.MaxCharBytes(c.Charset))
	switch c.Type {
	case schemas.Char, schemas.VarChar, schemas.Binary, schemas.VarBinary:
		return min(cmp.Or(prefix, c.Length), c.Length) * perCharacter
	case schemas.Text, schemas.Blob, schemas.Geometry:
		return cmp.Or(prefix, unbounded) * perCharacter
	case schemas.Decimal:
		return decimalBytes(c.Length-c.Scale) + decimalBytes(c.Scale)
	case schemas.Bit:
		return (c.Length + 7) / 8
	case schemas.Enum:
		return min(1+len(c.Labels)/256, 2)
	case schemas.Set:
		if size := (len(c.Labels) + 7) / 8; size <= 4 {
			return size
		}
		return 8
	default:
		return fixedKeyBytes[c.Type] + (c.Scale+1)/2
	}
}

// rebuilt returns a table as MariaDB makes it anew from its definition. That forgets USING HASH,
// so an index keeps its hash only if it needs one.
func rebuilt(old *schemas.Table) *schemas.Table {
	table := *old
	table.Columns, table.Indexes = visibleColumns(old), slices.Clone(old.Indexes)
	for i := range table.Indexes {
		table.Indexes[i].Hashed = table.Indexes[i].Hashed && !hashesByColumn(old)
	}
	var systemTime []schemas.Column
	if old.RowEnd != "" && findColumn(table.Columns, old.RowEnd) < 0 {
		table.RowEnd, systemTime = "", implicitSystemTime(old)
	}
	addHiddenColumns(&table, systemTime)
	return &table
}

// optimizeTables is MariaDB's OPTIMIZE TABLE, which rebuilds the tables of InnoDB.
type optimizeTables []schemas.TableID

func (p *parser) optimize() {
	if p.mariaDB && p.acceptAny("TABLE", "TABLES") {
		var ids optimizeTables
		p.list(func() { ids = append(ids, p.tableID()) })
		p.statement.action = ids
	}
}

func (ids optimizeTables) apply(e *edit) error {
	for _, id := range ids {
		if table, err := e.catalog.knownTable(id); err == nil && table.Engine == "" {
			e.putTable(id, *rebuilt(table))
		}
	}
	return nil
}
