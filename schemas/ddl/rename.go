package ddl

import "github.com/binwire/binwire/schemas"

// move is one table's part in RENAME TABLE or DROP TABLE, with the wording of its own record.
type move struct {
	from, to schemas.TableID
	wording  string
}

// renameTables is RENAME TABLE, whose pairs take effect from left to right.
type renameTables struct {
	moves    []move
	ifExists bool
}

func (p *parser) renameTables() {
	p.statement.Kind = Definition
	ifExists := p.accept("IF", "EXISTS")
	prefix := p.opening("RENAME TABLE ")
	var moves []move
	p.list(func() {
		start := p.token.start
		from := p.subject()
		p.lockWait()
		p.expect("TO")
		to := p.subject()
		moves = append(moves, move{from, to, prefix + p.wording(start, p.consumed)})
	})
	p.statement.action = renameTables{moves, ifExists}
}

func (r renameTables) apply(e *edit) error {
	for _, m := range r.moves {
		if !e.moveTemporary(m.from, m.to) && (!r.ifExists || !e.catalog.definition(m.from).Dropped) {
			e.rename(m.from, m.to, e.catalog.tableOrUnknown(m.from))
		}
	}
	e.describeEach("ALTER", r.moves)
	return nil
}
