package ddl

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

// createTable is CREATE TABLE.
type createTable struct {
	id, like schemas.TableID
	tableBody
	// replaces marks CREATE OR REPLACE.
	replaces bool
	// printed is set if the server may have written the text, in place of the client's.
	printed bool
	// misread is set if such a text, which is UTF-8 with backslash escapes, may have been read otherwise.
	misread bool
}

// newCreate reads the table's name, and lists it in both spellings if it may have been misread.
func (p *parser) newCreate(replaces bool) *createTable {
	asUTF8 := *p
	asUTF8.clientCharset, asUTF8.pairs = utf8mb4, nil
	create := &createTable{id: p.subject(), tableBody: p.newBody(), replaces: replaces}
	create.printed = !p.shown && (p.byServer || p.looksPrinted())
	create.misread = create.printed && (p.clientCharset != utf8mb4 && p.clientCharset != utf8mb3 && !isASCII(p.source) ||
		p.mode&modeNoBackslashEscapes != 0 && strings.Contains(p.source, `\`))
	if create.misread && utf8.ValidString(p.source) {
		asUTF8.subject()
	}
	return create
}

func (p *parser) createTable(replaces bool) {
	s := p.statement
	s.Kind, s.IfNotExists = Definition, p.accept("IF", "NOT", "EXISTS")
	create := p.newCreate(replaces)
	if replaces && p.failed { // All that it did was to drop the old table.
		s.action = dropTables{{create.id, create.id, "DROP TABLE " + create.id.Quoted()}}
		p.skipUntil()
		return
	}
	s.action = create
	s.WritesRows = hasQuery(p.lexer, p.token)
	switch {
	case s.WritesRows:
		p.err = errors.New("its columns come from a CREATE TABLE ... SELECT that was logged as a statement")
	case p.accept("LIKE"):
		create.like = p.tableID()
	case p.accept("(", "LIKE"):
		create.like = p.tableID()
		p.expect(")")
	default:
		p.group(func() { p.tableElement(&create.tableBody, false) })
		for p.accept(",") || p.accept("START", "TRANSACTION") || p.tableOption(&create.tableBody) {
			continue
		}
		if p.at("PARTITION") {
			p.skipUntil()
		}
	}
}

// hasQuery looks for the reserved words that begin a query, from t on.
func hasQuery(rest lexer, t token) bool {
	for t.kind != tokenEnd {
		next := rest.next()
		if t.is("SELECT") || t.is("TABLE") || t.is("VALUES") && (next.is("ROW") || next.is("(")) {
			return true
		}
		t = next
	}
	return false
}

// hasStartTransaction looks for the words that the server adds to a CREATE ... SELECT.
// It writes them after ENGINE and before the other table options.
func hasStartTransaction(rest lexer) bool {
	var before token
	for t := rest.next(); t.kind != tokenEnd; before, t = t, rest.next() {
		if before.is("START") && t.is("TRANSACTION") {
			return true
		}
	}
	return false
}

func (c *createTable) apply(e *edit) error {
	exists := !e.catalog.definition(c.id).Dropped
	if e.statement.IfNotExists && exists {
		e.announce()
		return nil
	}
	if c.replaces && exists {
		e.markEmptied([]schemas.TableID{c.id})
	}
	table, err := c.build(e.catalog, e.statement)
	if err != nil {
		return err
	}
	e.create(c.id, *table)
	e.effect.Created = append(e.effect.Created, e.catalog.fold(c.id))
	e.describe("CREATE", e.statement.wording, c.id)
	// There is a second name if the first may have been misread.
	if names := e.statement.Tables; len(names) > 1 || slices.ContainsFunc(table.Columns, c.doubts) {
		for _, id := range names {
			e.putTable(id, schemas.Table{Unknown: "the server logged its CREATE TABLE in words that may not spell its labels and names exactly"})
		}
	}
	return nil
}

// doubts reports whether a column's name or labels may be other than the logged text has them.
func (c *createTable) doubts(column schemas.Column) bool {
	words := column.Name + strings.Join(column.Labels, "")
	return c.printed && doubtfulLabels(&column) != nil || c.misread && (!isASCII(words) || strings.Contains(words, `\`))
}

func (c *createTable) build(catalog *Catalog, s *Statement) (*schemas.Table, error) {
	if c.like.Name != "" {
		if catalog.isTemporary(s, c.like) {
			return nil, errors.New("it was made LIKE a temporary table")
		}
		table, err := catalog.knownTable(c.like)
		if err != nil {
			return nil, err
		}
		if table = new(*table); c.mariaDB {
			table = rebuilt(table)
		}
		table.ForeignKeys = nil
		return table, nil
	}
	table := &schemas.Table{ForeignKeys: joinForeignKeys(catalog.fold(c.id).Name, nil, nil, c.foreignKeys)}
	c.setOptions(table, cmp.Or(c.charsets.named, catalog.databaseCharset(c.id.Database)))
	slots := make([]columnSlot, len(c.columns))
	for i := range c.columns {
		slots[i] = columnSlot{clause: &c.columns[i]}
	}
	if err := c.resolveColumns(table, slots, ""); err != nil {
		return nil, err
	}
	var systemTime []schemas.Column
	if c.addsVersioning || slices.ContainsFunc(c.columns, func(c columnClause) bool { return c.spec.versioned }) {
		systemTime = implicitSystemTime(table)
	}
	return table, c.complete(table, systemTime, true)
}
