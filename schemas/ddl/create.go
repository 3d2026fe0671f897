package ddl

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// tableBody is what CREATE TABLE and ALTER TABLE can both declare.
type tableBody struct {
	columns []columnClause
	indexes []indexSpec
	charset charset
	// explicitTimestamps is explicit_defaults_for_timestamp.
	explicitTimestamps bool
}

// createTable is CREATE TABLE.
type createTable struct {
	id, like schemas.TableID
	tableBody
	// printed is set if the server may have written the text, in place of the client's.
	printed bool
	// misread is set if such a text, which is UTF-8, has been read in another character set.
	misread bool
}

func (p *parser) createTable() {
	s := p.statement
	s.Kind, s.IfNotExists = Definition, p.accept("IF", "NOT", "EXISTS")
	create := &createTable{id: p.subject(), tableBody: tableBody{explicitTimestamps: p.explicitTimestamps}}
	create.printed = !p.shown && (p.byServer || looksPrinted(p.source))
	create.misread = create.printed && p.clientCharset != utf8mb4 && p.clientCharset != utf8mb3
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
		s.StartsTransaction = hasStartTransaction(p.lexer)
		p.group(func() { p.tableElement(&create.tableBody) })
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
		if t.is("SELECT") || t.is("TABLE") || t.is("VALUES") && next.is("ROW") {
			return true
		}
		t = next
	}
	return false
}

// hasStartTransaction looks on its own, because the answer is needed even if the columns cannot be read.
// The server writes the words after ENGINE and before the other table options.
func hasStartTransaction(rest lexer) bool {
	var before token
	for t := rest.next(); t.kind != tokenEnd; before, t = t, rest.next() {
		if before.is("START") && t.is("TRANSACTION") {
			return true
		}
	}
	return false
}

func (p *parser) tableElement(body *tableBody) {
	if !p.constraint(body) {
		column := p.column(body)
		body.columns = append(body.columns, columnClause{spec: column})
	}
}

// tableOption reads one table option, if one is next.
func (p *parser) tableOption(body *tableBody) bool {
	if p.accept("DEFAULT") && !p.at("CHARSET", "CHARACTER", "CHAR", "COLLATE") {
		p.unexpected()
	}
	// Debezium takes a table's spelling from the last such clause.
	if options := (charsetOptions{}); p.charsetOption(&options) {
		body.charset = options.defaultCharset()
		return true
	}
	known := p.accept("DATA", "DIRECTORY") || p.accept("INDEX", "DIRECTORY") || p.acceptAny(
		"AUTOEXTEND_SIZE", "AUTO_INCREMENT", "AVG_ROW_LENGTH", "CHECKSUM", "COMMENT", "COMPRESSION",
		"CONNECTION", "DELAY_KEY_WRITE", "ENCRYPTION", "ENGINE", "ENGINE_ATTRIBUTE", "INSERT_METHOD",
		"KEY_BLOCK_SIZE", "MAX_ROWS", "MIN_ROWS", "PACK_KEYS", "PASSWORD", "ROW_FORMAT", "SECONDARY_ENGINE",
		"SECONDARY_ENGINE_ATTRIBUTE", "STATS_AUTO_RECALC", "STATS_PERSISTENT", "STATS_SAMPLE_PAGES",
		"STORAGE", "TABLESPACE", "TABLE_CHECKSUM", "UNION")
	if known {
		p.accept("=")
		p.skip()
	}
	return known
}

func (c *createTable) apply(e *edit) error {
	if e.statement.IfNotExists && e.catalog.Table(c.id) != nil {
		e.announce()
		return nil
	}
	table, err := c.build(e.catalog)
	if err != nil {
		return err
	}
	e.putTable(c.id, *table)
	e.describe("CREATE", e.statement.wording, c.id)
	if slices.ContainsFunc(table.Columns, c.doubts) {
		e.putTable(c.id, schemas.Table{Unknown: "the server logged its CREATE TABLE in words that may not spell its labels and names exactly"})
	}
	return nil
}

func (c *createTable) doubts(column schemas.Column) bool {
	return c.printed && doubtfulLabels(&column) != nil || c.misread && !isASCII(column.Name+strings.Join(column.Labels, ""))
}

func (c *createTable) build(catalog *Catalog) (*schemas.Table, error) {
	if c.like.Name != "" {
		return catalog.knownTable(c.like)
	}
	table := &schemas.Table{}
	setTableCharset(table, cmp.Or(c.charset, catalog.databaseCharset(c.id.Database)))
	slots := make([]columnSlot, len(c.columns))
	for i := range c.columns {
		slots[i] = columnSlot{clause: &c.columns[i]}
	}
	if err := c.resolveColumns(table, slots, ""); err != nil {
		return nil, err
	}
	return table, addIndexes(table, c.indexes, true)
}

func setTableCharset(table *schemas.Table, c charset) {
	table.Charset, table.DeclaredCharset = c.name(), string(c)
}
