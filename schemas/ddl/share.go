package ddl

import (
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// maxModels bounds what a catalog remembers in order to share it.
const maxModels = 1 << 12

// models finds columns that are in memory already. Columns are most of a definition's memory, and they
// recur: one by one from table to table, and as whole lists from version to version and from tenant to tenant.
type models struct {
	seed maphash.Seed
	// tables gives, by a hash of their names and types, the table that was last defined with some columns.
	tables map[uint64]schemas.TableID
	// columns gives the last column of each name.
	columns map[string]*schemas.Column
	// declarations gives the last of each type, for columns whose names differ.
	declarations map[declaredType]*schemas.Declaration
}

type declaredType struct {
	name, charset string
	length, scale int
}

func newModels() models {
	return models{
		seed: maphash.MakeSeed(), tables: map[uint64]schemas.TableID{},
		columns: map[string]*schemas.Column{}, declarations: map[declaredType]*schemas.Declaration{},
	}
}

// shareColumns replaces the columns of a table that nobody has seen yet by equal ones.
func (c *Catalog) shareColumns(table *schemas.Table) {
	m := &c.models
	var hash maphash.Hash
	hash.SetSeed(m.seed)
	for i := range table.Columns {
		_, _ = hash.WriteString(table.Columns[i].Name) // a hash takes all
		_, _ = hash.WriteString(string(table.Columns[i].Type))
	}
	id, found := m.tables[hash.Sum64()]
	if model := c.Table(id); found && model != nil && reflect.DeepEqual(model.Columns, table.Columns) {
		table.Columns = model.Columns
	} else {
		table.Columns = slices.Clone(table.Columns) // they may be an earlier version's
		for i := range table.Columns {
			m.share(&table.Columns[i])
		}
	}
	remember(m.tables, hash.Sum64(), table.ID)
}

// share has a column point to the texts and numbers of an equal one.
func (m *models) share(column *schemas.Column) {
	if model := m.columns[column.Name]; reflect.DeepEqual(model, column) {
		*column = *model
		return
	}
	key := declaredType{column.Declaration().Type, column.Charset, column.Length, column.Scale}
	if model := m.declarations[key]; reflect.DeepEqual(model, column.Declared) {
		column.Declared = model
	} else {
		remember(m.declarations, key, column.Declared)
	}
	remember(m.columns, column.Name, new(*column))
}

func remember[K comparable, V any](known map[K]V, key K, value V) {
	if len(known) >= maxModels {
		clear(known)
	}
	known[key] = value
}
