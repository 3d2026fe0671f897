package ddl

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// foreignKeyInfix stands between a table's name and a number in the names that the server gives foreign keys.
const foreignKeyInfix = "_ibfk_"

// foreignKey reads what follows FOREIGN KEY. name is that of the constraint, if it has one.
func (p *parser) foreignKey(body *tableBody, name string) {
	p.accept("IF", "NOT", "EXISTS")
	if p.mariaDB && name == "" && !p.at("(") {
		name = p.name()
	}
	p.skipUntil("REFERENCES")
	p.expect("REFERENCES")
	key := p.reference(",", ")", "PARTITION")
	key.Name = name
	body.foreignKeys = append(body.foreignKeys, key)
}

// reference reads what follows REFERENCES, up to one of the given tokens.
func (p *parser) reference(stops ...string) (key schemas.ForeignKey) {
	qualified := p.peek().is(".")
	if key.Parent = p.tableID(); !qualified && len(p.statement.Tables) > 0 { // it is in the child's database, not the session's
		key.Parent.Database = p.statement.Tables[0].Database
	}
	if p.at("(") {
		p.group(func() {
			key.Referenced = append(key.Referenced, p.name())
			p.skipUntil(",", ")")
		})
	}
	for !p.atEnd() && !p.at(stops...) {
		switch {
		case p.accept("ON", "DELETE"):
			key.OnDelete = p.at("CASCADE", "SET")
		case p.accept("ON", "UPDATE"):
			key.OnUpdate = p.at("CASCADE", "SET")
		default:
			p.skip()
		}
	}
	if key.Cascades = key.OnDelete || key.OnUpdate; !key.Cascades {
		return schemas.ForeignKey{}
	}
	return key
}

// inlineReference reads a column's REFERENCES, which MySQL ignores before version 9.
// Not knowing the version, it keeps one of MySQL's only if it matters.
func (p *parser) inlineReference(body *tableBody) bool {
	if !p.accept("REFERENCES") {
		return false
	}
	if key := p.reference(",", ")", "FIRST", "AFTER", "PARTITION"); key.Cascades || p.mariaDB {
		body.foreignKeys = append(body.foreignKeys, key)
	}
	return true
}

// joinForeignKeys returns a table's old foreign keys, but for the dropped ones, and then the new ones.
func joinForeignKeys(table string, old []schemas.ForeignKey, dropped []string, added []schemas.ForeignKey) (keys []schemas.ForeignKey) {
	last := 0
	for _, key := range old {
		if number, err := strconv.Atoi(strings.TrimPrefix(key.Name, table+foreignKeyInfix)); err == nil {
			last = max(last, number)
		}
		if !containsName(dropped, key.Name) {
			keys = append(keys, key)
		}
	}
	for _, key := range added {
		if key.Name == "" {
			last++
			key.Name = table + foreignKeyInfix + strconv.Itoa(last)
		}
		if !slices.ContainsFunc(keys, func(other schemas.ForeignKey) bool { return sameName(other.Name, key.Name) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// followParent has the cascading keys that refer to a table follow its new name, as the server does.
func (e *edit) followParent(from, to schemas.TableID) {
	refers := func(key schemas.ForeignKey) bool { return key.Cascades && e.catalog.fold(key.Parent) == from }
	for _, id := range e.catalog.Children(from) {
		child := *e.catalog.Table(id)
		child.ForeignKeys = slices.Clone(child.ForeignKeys)
		for i, key := range child.ForeignKeys {
			if refers(key) {
				child.ForeignKeys[i].Parent = to
			}
		}
		e.putTable(id, child)
	}
}

// renameForeignKeys follows a table's new name, as the server does, in the names that it gave.
func renameForeignKeys(keys []schemas.ForeignKey, from, to string) []schemas.ForeignKey {
	keys = slices.Clone(keys)
	for i, key := range keys {
		if number, given := strings.CutPrefix(key.Name, from+foreignKeyInfix); given {
			keys[i].Name = to + foreignKeyInfix + number
		}
	}
	return keys
}

// Cascades reports whether any table has a cascading foreign key.
func (c *Catalog) Cascades() bool { return len(c.children) > 0 }

// Children lists, by name, the tables that have a cascading foreign key to a table.
func (c *Catalog) Children(parent schemas.TableID) []schemas.TableID {
	return slices.SortedFunc(maps.Keys(c.children[c.fold(parent)]), compareNames)
}

// indexParents follows a table from one version to the next, either of which may be nil.
func (c *Catalog) indexParents(id schemas.TableID, old, now *schemas.Table) {
	for _, parent := range c.parentsOf(old) {
		if delete(c.children[parent], id); len(c.children[parent]) == 0 {
			delete(c.children, parent)
		}
	}
	for _, parent := range c.parentsOf(now) {
		if c.children[parent] == nil {
			c.children[parent] = map[schemas.TableID]struct{}{}
		}
		c.children[parent][id] = struct{}{}
	}
}

func (c *Catalog) parentsOf(table *schemas.Table) (parents []schemas.TableID) {
	if table == nil {
		return nil
	}
	for _, key := range table.ForeignKeys {
		if key.Cascades {
			parents = append(parents, c.fold(key.Parent))
		}
	}
	return parents
}
