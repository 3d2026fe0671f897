package ddl

import "github.com/binwire/binwire/schemas"

// move is one table's part in RENAME TABLE or DROP TABLE, with the wording of its own record.
type move struct {
	from, to schemas.TableID
	wording  string
}

// renameTables is RENAME TABLE, whose pairs take effect from left to right.
type renameTables []move

func (p *parser) renameTables() {
	p.statement.Kind = Definition
	prefix := p.opening("RENAME TABLE ")
	var moves renameTables
	p.list(func() {
		start := p.token.start
		from := p.subject()
		p.expect("TO")
		to := p.subject()
		moves = append(moves, move{from, to, prefix + p.wording(start, p.consumed)})
	})
	p.statement.action = moves
}

func (moves renameTables) apply(e *edit) error {
	for _, m := range moves {
		table, err := e.catalog.knownTable(m.from)
		if err != nil {
			table = &schemas.Table{Unknown: err.Error()}
		}
		e.drop(m.from)
		e.putTable(m.to, *table)
	}
	e.describeEach("ALTER", moves)
	return nil
}

// dropTables is DROP TABLE.
type dropTables []move

func (p *parser) dropTables() {
	p.statement.Kind = Definition
	p.accept("IF", "EXISTS")
	prefix := p.opening("DROP TABLE ")
	var drops dropTables
	p.list(func() {
		id := p.subject()
		drops = append(drops, move{id, id, prefix + quoteTable(id)})
	})
	p.acceptAny("RESTRICT", "CASCADE")
	p.statement.action = drops
}

func (drops dropTables) apply(e *edit) error {
	for _, drop := range drops {
		e.drop(drop.from)
	}
	e.describeEach("DROP", drops)
	return nil
}
