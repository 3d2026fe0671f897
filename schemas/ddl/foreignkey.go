package ddl

import (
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
	body.foreignKeys = append(body.foreignKeys, schemas.ForeignKey{Name: name, Cascades: p.referenceActions(",", ")", "PARTITION")})
}

// referenceActions reads up to one of the given tokens, and reports whether an action changes rows.
func (p *parser) referenceActions(stops ...string) (cascades bool) {
	for !p.atEnd() && !p.at(stops...) {
		cascades = cascades || p.at("CASCADE", "SET")
		p.skip()
	}
	return cascades
}

// inlineReference reads a column's REFERENCES, which MySQL ignores before version 9.
// Not knowing the version, it keeps one of MySQL's only if it matters.
func (p *parser) inlineReference(body *tableBody) bool {
	if !p.accept("REFERENCES") {
		return false
	}
	p.tableID()
	if cascades := p.referenceActions(",", ")", "FIRST", "AFTER", "PARTITION"); cascades || p.mariaDB {
		body.foreignKeys = append(body.foreignKeys, schemas.ForeignKey{Cascades: cascades})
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
