package ddl

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// Catalog holds the definitions of a server's databases and tables at one point of its binlog.
type Catalog struct {
	// Captured is the table filter; nil accepts every table. It matters only to CREATE UNIQUE INDEX,
	// which Debezium neither describes nor takes for the key if the table is not captured.
	Captured func(schemas.TableID) bool
	// Named reports whether the user has asked for a table by its very name, if it is set. Such a
	// table is not taken for a shadow on the strength of its name and columns alone.
	Named func(schemas.TableID) bool

	foldNames bool
	// databases maps a database's name and a table's name to the definition. That of the
	// database itself is under the empty name. None is Dropped.
	databases map[string]map[string]schemas.Definition
	// triggers maps a table to the IDs of its triggers.
	triggers map[schemas.TableID][]schemas.TableID
	// children maps a table to those whose cascading foreign keys refer to it.
	children map[schemas.TableID]map[schemas.TableID]struct{}
	models   models
}

// NewCatalog replays definitions. foldNames is true if lower_case_table_names is not 0; the
// catalog then keeps the names of databases and tables in lower case, and finds them in any.
func NewCatalog(foldNames bool, definitions []schemas.Definition) *Catalog {
	c := &Catalog{
		foldNames: foldNames,
		databases: make(map[string]map[string]schemas.Definition),
		triggers:  make(map[schemas.TableID][]schemas.TableID),
		children:  make(map[schemas.TableID]map[schemas.TableID]struct{}),
		models:    newModels(),
	}
	for _, definition := range definitions {
		c.Put(definition)
	}
	return c
}

// Clone returns a catalog with the same definitions, and no Captured or Named.
func (c *Catalog) Clone() *Catalog {
	clone := NewCatalog(c.foldNames, nil)
	for definition := range c.All() {
		clone.Put(definition)
	}
	return clone
}

// Table returns a table's definition, or nil if it has none. A changed table is a new pointer.
func (c *Catalog) Table(id schemas.TableID) *schemas.Table { return c.definition(id).Table }

// All visits everything in the catalog, in no order.
func (c *Catalog) All() iter.Seq[schemas.Definition] {
	return func(yield func(schemas.Definition) bool) {
		for _, members := range c.databases {
			for _, definition := range members {
				if !yield(definition) {
					return
				}
			}
		}
	}
}

// Definitions returns everything in the catalog, ordered by name, each database before its tables.
func (c *Catalog) Definitions() []schemas.Definition {
	var all []schemas.Definition
	for _, database := range slices.Sorted(maps.Keys(c.databases)) {
		members := c.databases[database]
		all = slices.Grow(all, len(members))
		for _, name := range slices.Sorted(maps.Keys(members)) {
			all = append(all, members[name])
		}
	}
	return all
}

// Put replaces or drops the one definition that has the same ID.
func (c *Catalog) Put(definition schemas.Definition) {
	id := c.fold(definition.ID)
	members := c.databases[id.Database]
	c.indexTrigger(id, members[id.Name].Program, definition.Program)
	c.indexParents(id, members[id.Name].Table, definition.Table)
	if definition.Dropped {
		if delete(members, id.Name); len(members) == 0 {
			delete(c.databases, id.Database)
		}
		return
	}
	if members == nil {
		members = make(map[string]schemas.Definition)
		c.databases[id.Database] = members
	}
	definition.ID = id
	members[id.Name] = definition
}

func (c *Catalog) indexTrigger(id schemas.TableID, old, now *schemas.Program) {
	if old != nil && old.On.Name != "" {
		on := c.fold(old.On)
		if c.triggers[on] = slices.DeleteFunc(c.triggers[on], func(other schemas.TableID) bool { return other == id }); len(c.triggers[on]) == 0 {
			delete(c.triggers, on)
		}
	}
	if now != nil && now.On.Name != "" {
		on := c.fold(now.On)
		c.triggers[on] = append(c.triggers[on], id)
	}
}

func (c *Catalog) triggersOf(table schemas.TableID) []schemas.TableID {
	return slices.Clone(c.triggers[c.fold(table)])
}

func (c *Catalog) fold(id schemas.TableID) schemas.TableID {
	if !c.foldNames {
		return id
	}
	return id.Folded()
}

// definition returns a Dropped definition for what the catalog lacks.
func (c *Catalog) definition(id schemas.TableID) schemas.Definition {
	id = c.fold(id)
	if definition, found := c.databases[id.Database][id.Name]; found {
		return definition
	}
	return schemas.Definition{ID: id, Dropped: true}
}

func (c *Catalog) databaseCharset(name string) charset {
	definition := c.definition(schemas.TableID{Database: name})
	return storedCharset(definition.Charset, definition.DeclaredCharset)
}

// knownTable returns a table to build on, or the reason why what is built on it is unknown.
func (c *Catalog) knownTable(id schemas.TableID) (*schemas.Table, error) {
	table := c.Table(id)
	switch {
	case table == nil:
		return nil, fmt.Errorf("its DDL builds on %s, whose definition was never seen", id.Quoted())
	case table.Unknown != "":
		return nil, errors.New(table.Unknown)
	}
	return table, nil
}

// tableOrUnknown returns a table to carry over to another name.
func (c *Catalog) tableOrUnknown(id schemas.TableID) *schemas.Table {
	table, err := c.knownTable(id)
	if err != nil {
		return &schemas.Table{Unknown: err.Error()}
	}
	return table
}
