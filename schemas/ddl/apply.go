package ddl

import (
	"reflect"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// Effect is what a statement did.
type Effect struct {
	// Definitions are those that changed, each once, to be stored.
	Definitions []schemas.Definition
	// Changes are the statement's records on the schema-change topic. An Irrelevant statement
	// can have one too, such as FLUSH TABLES or CREATE EVENT.
	//
	// At its default settings, Debezium 3.7.1 applies no filter to these records: it publishes
	// those of excluded databases and tables, and describes excluded columns. It tests Database
	// against the database filter only under store.only.captured.databases.ddl=true. The table
	// filter changes one record, that of CREATE UNIQUE INDEX: see [Catalog.Captured].
	//
	// Where Debezium's description of a table is false, these say what is true. A table whose
	// definition is unknown is not described.
	Changes []schemas.SchemaChange
	// Emptied lists tables whose rows changed without row events: by TRUNCATE or CREATE OR REPLACE;
	// by dropping, truncating, exchanging or converting a partition; by discarding or importing a
	// tablespace; by ALTER IGNORE; or by a change of type that rounds values.
	Emptied []schemas.TableID
	// Created lists the tables that the statement made, and that were empty then.
	Created []schemas.TableID
	// Renamed lists the changes of name, in the order in which they took effect.
	Renamed []Rename
	// FormerColumns gives, for each table, the earlier name of each column that was renamed, and "" for each that was added.
	FormerColumns map[schemas.TableID]map[string]string
}

// Rename is one table's change of name.
type Rename struct {
	From, To schemas.TableID
	// Swap marks a step of an online schema change: From was a shadow, or To is one.
	Swap bool
}

// Apply follows a statement of any kind. One that it cannot follow makes its tables unknown.
func (c *Catalog) Apply(s *Statement) Effect {
	e := &edit{catalog: c, statement: s, before: make(map[schemas.TableID]schemas.Definition)}
	switch s.Kind {
	case Irrelevant:
		if s.action != nil && s.problem == nil {
			_ = s.action.apply(e) // Those of this kind cannot fail.
		}
		e.announce()
	case Truncate:
		if len(s.Tables) == 0 || !c.isTemporary(s, s.Tables[0]) {
			e.markEmptied(s.Tables)
		}
	case Definition:
		err := s.problem
		if err == nil {
			err = s.action.apply(e)
		}
		if err != nil {
			e.giveUp(err)
		}
	case Write:
	}
	return e.finish()
}

// edit is one statement's work on a catalog.
type edit struct {
	catalog   *Catalog
	statement *Statement
	effect    Effect
	// touched lists the keys of before, in order.
	touched []schemas.TableID
	before  map[schemas.TableID]schemas.Definition
	// named lists the tables that got their names from this statement.
	named []schemas.TableID
}

func (e *edit) put(definition schemas.Definition) {
	old := e.catalog.definition(definition.ID)
	if _, seen := e.before[old.ID]; !seen {
		e.before[old.ID] = old
		e.touched = append(e.touched, old.ID)
	}
	e.catalog.Put(definition)
}

func (e *edit) putTable(id schemas.TableID, table schemas.Table) {
	old := e.catalog.Table(id)
	table.ID, table.Lookalike = e.catalog.fold(id), old != nil && old.Lookalike
	e.catalog.shareColumns(&table)
	e.put(schemas.Definition{ID: id, Table: &table})
}

func (e *edit) putDatabase(name string, c charset) {
	e.put(schemas.Definition{ID: schemas.TableID{Database: name}, Charset: c.name(), DeclaredCharset: string(c)})
}

func (e *edit) drop(id schemas.TableID) { e.put(schemas.Definition{ID: id, Dropped: true}) }

func (e *edit) markEmptied(ids []schemas.TableID) {
	for _, id := range ids {
		e.effect.Emptied = append(e.effect.Emptied, e.catalog.fold(id))
	}
}

func (e *edit) noteFormerColumns(id schemas.TableID, slots []columnSlot) {
	former := map[string]string{}
	for i := range slots {
		if slot := &slots[i]; slot.oldName != slot.name() {
			former[slot.name()] = slot.oldName
		}
	}
	if len(former) > 0 {
		e.effect.FormerColumns = map[schemas.TableID]map[string]string{e.catalog.fold(id): former}
	}
}

// rename moves what has a name, with its triggers, to another.
func (e *edit) rename(from, to schemas.TableID, table *schemas.Table) {
	from, to = e.catalog.fold(from), e.catalog.fold(to)
	old := e.catalog.definition(from)
	if old.Program != nil {
		e.drop(from)
		e.put(schemas.Definition{ID: to, Program: old.Program})
		return
	}
	e.effect.Renamed = append(e.effect.Renamed, Rename{From: from, To: to, Swap: e.catalog.standsIn(from, to)})
	for _, id := range e.catalog.triggersOf(from) {
		trigger := *e.catalog.definition(id).Program
		trigger.On = to
		e.put(schemas.Definition{ID: id, Program: &trigger})
	}
	e.drop(from)
	moved := *table
	moved.ForeignKeys = renameForeignKeys(table.ForeignKeys, from.Name, to.Name)
	e.putTable(to, moved)
	e.followParent(from, to)
	e.named = append(e.named, to)
}

// create puts a new table in the place of whatever had its name.
func (e *edit) create(id schemas.TableID, table schemas.Table) {
	e.dropTable(id)
	e.putTable(id, table)
	e.named = append(e.named, e.catalog.fold(id))
}

func (e *edit) dropTable(id schemas.TableID) {
	for _, trigger := range e.catalog.triggersOf(id) {
		e.drop(trigger)
	}
	e.drop(id)
}

// giveUp forgets every definition that the statement may have changed.
func (e *edit) giveUp(reason error) {
	s := e.statement
	ids := slices.Clone(s.Tables)
	for _, name := range s.Databases {
		ids = append(ids, schemas.TableID{Database: name})
	}
	if s.garbledNames {
		for _, definition := range e.catalog.Definitions() {
			if definition.Program == nil && !isASCII(definition.ID.String()) {
				ids = append(ids, definition.ID)
			}
		}
	}
	for _, id := range ids {
		switch {
		case s.IfNotExists && !e.catalog.definition(id).Dropped: // The server left it alone.
		case id.Name == "":
			e.putDatabase(id.Database, "")
		default:
			if e.catalog.Table(id) == nil {
				e.named = append(e.named, id)
			}
			e.putTable(id, schemas.Table{Unknown: reason.Error()})
		}
	}
	e.announce()
}

// finish lists the definitions that changed, and gives the others their old address back.
func (e *edit) finish() Effect {
	e.catalog.markLookalikes(e.named, e.effect.Renamed)
	for i, rename := range e.effect.Renamed {
		e.effect.Renamed[i].Swap = rename.Swap || e.catalog.Shadow(rename.To)
	}
	for _, id := range e.touched {
		if now := e.catalog.definition(id); reflect.DeepEqual(now, e.before[id]) {
			e.catalog.Put(e.before[id])
		} else {
			e.effect.Definitions = append(e.effect.Definitions, now)
		}
	}
	return e.effect
}
