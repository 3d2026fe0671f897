package ddl

import (
	"cmp"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// tableBody is what CREATE TABLE and ALTER TABLE can both declare.
type tableBody struct {
	columns     []columnClause
	indexes     []indexSpec
	foreignKeys []schemas.ForeignKey
	charsets    charsetOptions
	// comment and engine are nil unless the statement gives them.
	comment, engine *string
	mariaDBBody
	// explicitTimestamps is explicit_defaults_for_timestamp.
	explicitTimestamps bool
}

func (p *parser) newBody() tableBody {
	return tableBody{explicitTimestamps: p.explicitTimestamps, mariaDBBody: mariaDBBody{mariaDB: p.mariaDB}}
}

// tableElement reads a column, a constraint or a period. conditional marks IF NOT EXISTS before its list.
func (p *parser) tableElement(body *tableBody, conditional bool) {
	if !p.period(body) && !p.constraint(body) {
		column := p.column(body, conditional)
		body.columns = append(body.columns, columnClause{spec: column, conditional: conditional})
	}
}

// tableOption reads one table option, if one is next.
func (p *parser) tableOption(body *tableBody) bool {
	if p.accept("DEFAULT") && !p.at("CHARSET", "CHARACTER", "CHAR", "COLLATE") {
		p.unexpected()
	}
	var options charsetOptions
	switch {
	case p.charsetOption(&options):
		// Debezium takes a table's spelling from the last such clause.
		body.charsets.named = cmp.Or(options.defaultCharset(), body.charsets.named)
		body.charsets.inherited = body.charsets.inherited || options.inherited
	case p.accept("COMMENT"):
		body.comment = new(p.comment())
	case p.accept("ENGINE"), p.accept("STORAGE", "ENGINE"):
		body.engine = new(strings.ToLower(p.optionValue()))
	case p.accept("WITH", "SYSTEM", "VERSIONING"):
		body.addsVersioning = true
	case p.accept("SEQUENCE"):
		body.sequence = new(p.optionValue() == "1")
	default:
		return p.skipTableOption()
	}
	return true
}

// skipTableOption passes an option that has no bearing on rows.
func (p *parser) skipTableOption() bool {
	known := p.accept("DATA", "DIRECTORY") || p.accept("INDEX", "DIRECTORY") || p.acceptAny(
		"AUTOEXTEND_SIZE", "AUTO_INCREMENT", "AVG_ROW_LENGTH", "CHECKSUM", "PAGE_CHECKSUM", "COMPRESSION",
		"CONNECTION", "DELAY_KEY_WRITE", "ENCRYPTION", "TRANSACTIONAL", "ENGINE_ATTRIBUTE", "INSERT_METHOD",
		"KEY_BLOCK_SIZE", "MAX_ROWS", "MIN_ROWS", "PACK_KEYS", "PASSWORD", "ROW_FORMAT", "SECONDARY_ENGINE",
		"SECONDARY_ENGINE_ATTRIBUTE", "STATS_AUTO_RECALC", "STATS_PERSISTENT", "STATS_SAMPLE_PAGES",
		"STORAGE", "TABLESPACE", "TABLE_CHECKSUM", "UNION")
	if known {
		p.accept("=")
		p.skip()
	}
	return known || p.engineAttribute()
}

// setOptions gives a table its character set, and what the statement says of it besides.
func (b *tableBody) setOptions(table *schemas.Table, c charset) {
	table.Charset, table.DeclaredCharset = c.name(), string(c)
	table.Comment, table.Sequence = valueOr(b.comment, table.Comment), valueOr(b.sequence, table.Sequence)
	if b.engine != nil {
		table.Engine = strings.TrimPrefix(*b.engine, "innodb")
	}
}

// complete adds the new period and indexes to a table that has its columns, and then the hidden columns.
func (b *tableBody) complete(table *schemas.Table, systemTime []schemas.Column, creating bool) error {
	for _, clause := range b.columns {
		if clause.spec.startsRow {
			table.RowStart = clause.spec.Name
		} else if clause.spec.endsRow {
			table.RowEnd = clause.spec.Name
		}
	}
	if err := b.settlePeriod(table); err != nil {
		return err
	}
	if err := addIndexes(table, b.indexes, creating); err != nil {
		return err
	}
	if b.mariaDB {
		addHiddenColumns(table, systemTime)
	}
	return nil
}
