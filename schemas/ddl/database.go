package ddl

import (
	"cmp"
	"maps"
	"slices"

	"github.com/binwire/binwire/schemas"
)

type (
	createDatabase struct {
		name    string
		charset charset
		// replaces marks CREATE OR REPLACE.
		replaces bool
	}
	alterDatabase struct {
		name    string
		charset charset
	}
	dropDatabase struct{ name string }
)

func (p *parser) databaseSubject(name string) string {
	p.statement.Kind = Definition
	if name != "" {
		p.statement.Databases = []string{name}
	}
	return name
}

func (p *parser) createDatabase(replaces bool) {
	p.statement.IfNotExists = p.accept("IF", "NOT", "EXISTS")
	name := p.databaseSubject(p.objectName())
	p.statement.action = createDatabase{name, cmp.Or(p.databaseOptions(), charset(p.serverCharset)), replaces}
}

func (p *parser) alterDatabase() {
	name := p.statement.database
	// The name is optional, and CHARSET, ENCRYPTION and COMMENT are not reserved words.
	unnamed := p.at("DEFAULT", "CHARACTER", "CHAR", "COLLATE", "READ") || p.at("CHARSET", "ENCRYPTION", "COMMENT") &&
		!slices.ContainsFunc([]string{"DEFAULT", "CHARACTER", "CHAR", "CHARSET", "COLLATE", "ENCRYPTION", "READ", "COMMENT"}, p.peek().is)
	if !unnamed {
		name = p.objectName()
	}
	p.statement.action = alterDatabase{p.databaseSubject(name), p.databaseOptions()}
}

func (p *parser) dropDatabase() {
	p.accept("IF", "EXISTS")
	p.statement.action = dropDatabase{p.databaseSubject(p.objectName())}
}

func (p *parser) databaseOptions() charset {
	var options charsetOptions
	for !p.atEnd() {
		p.accept("DEFAULT")
		switch {
		case p.charsetOption(&options):
		case p.acceptAny("ENCRYPTION", "COMMENT"), p.accept("READ", "ONLY"):
			p.optionValue()
		default:
			p.unexpected()
		}
	}
	if options.inherited {
		return cmp.Or(options.defaultCharset(), charset(p.serverCharset))
	}
	return options.defaultCharset()
}

func (d createDatabase) apply(e *edit) error {
	if d.replaces {
		e.dropDatabase(d.name)
	}
	if !e.statement.IfNotExists || e.catalog.definition(schemas.TableID{Database: d.name}).Dropped {
		e.putDatabase(d.name, d.charset)
	}
	e.describeDatabase(d.name)
	return nil
}

func (d alterDatabase) apply(e *edit) error {
	if d.charset != "" {
		e.putDatabase(d.name, d.charset)
	}
	e.announce()
	return nil
}

func (d dropDatabase) apply(e *edit) error {
	e.dropDatabase(d.name)
	e.describeDatabase(d.name)
	return nil
}

func (e *edit) dropDatabase(database string) {
	id := e.catalog.fold(schemas.TableID{Database: database})
	// The names include the empty one, of the database itself.
	for _, name := range slices.Sorted(maps.Keys(e.catalog.databases[id.Database])) {
		e.drop(schemas.TableID{Database: id.Database, Name: name})
	}
}
