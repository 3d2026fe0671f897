package ddl

import (
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// sequences is CREATE SEQUENCE or DROP SEQUENCE.
type sequences struct {
	ids   []schemas.TableID
	drops bool
}

func (p *parser) createSequence() {
	p.statement.Kind, p.statement.IfNotExists = Definition, p.accept("IF", "NOT", "EXISTS")
	p.statement.action = sequences{ids: []schemas.TableID{p.subject()}}
	p.skipUntil()
}

func (p *parser) dropSequences() {
	p.statement.Kind = Definition
	p.accept("IF", "EXISTS")
	p.list(func() { p.subject() })
	p.statement.action = sequences{ids: p.statement.Tables, drops: true}
}

func (s sequences) apply(e *edit) error {
	for _, id := range s.ids {
		old := e.catalog.definition(id)
		switch {
		case s.drops && old.Table != nil && (old.Table.Sequence || old.Table.Unknown != ""):
			e.drop(id)
		case !s.drops && (old.Dropped || !e.statement.IfNotExists):
			e.create(id, sequenceTable(e.catalog.databaseCharset(id.Database)))
		}
	}
	e.announce()
	return nil
}

func sequenceTable(c charset) schemas.Table {
	table := schemas.Table{Sequence: true, Charset: c.name(), DeclaredCharset: string(c)}
	for name := range strings.FieldsSeq("next_not_cached_value minimum_value maximum_value start_value increment cache_size cycle_option cycle_count") {
		column := schemas.Column{Name: name, Type: schemas.BigInt, Unsigned: slices.Contains([]string{"cache_size", "cycle_option"}, name)}
		if name == "cycle_option" {
			column.Type = schemas.TinyInt
		}
		table.Columns = append(table.Columns, column)
	}
	return table
}
