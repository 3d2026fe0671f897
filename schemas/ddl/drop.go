package ddl

// dropTables is DROP TABLE.
type dropTables []move

func (p *parser) dropTables() {
	p.statement.Kind = Definition
	p.accept("IF", "EXISTS")
	prefix := p.opening("DROP TABLE ")
	var drops dropTables
	p.list(func() {
		id := p.subject()
		drops = append(drops, move{id, id, prefix + id.Quoted()})
	})
	p.lockWait()
	p.acceptAny("RESTRICT", "CASCADE")
	p.statement.action = drops
}

func (drops dropTables) apply(e *edit) error {
	for _, drop := range drops {
		// DROP TABLE IF EXISTS leaves a view alone.
		if e.catalog.definition(drop.from).Program == nil {
			e.dropTable(drop.from)
		}
	}
	e.describeEach("DROP", drops)
	return nil
}
