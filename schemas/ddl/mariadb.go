package ddl

import (
	"fmt"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// systemPeriod is the name of the period of a system-versioned table.
const systemPeriod = "SYSTEM_TIME"

// mariaDBBody is the part of a tableBody that only MariaDB has.
type mariaDBBody struct {
	mariaDB        bool
	addsVersioning bool
	period         schemas.Period
	// sequence is nil unless the statement has that option.
	sequence *bool
}

// oracleTypes gives the meanings that sql_mode=ORACLE adds to the names of types.
var oracleTypes = map[string]string{"VARCHAR2": "VARCHAR", "RAW": "VARBINARY", "CLOB": "LONGTEXT"}

// dialectType reads a type that sql_mode, or a qualifier such as oracle_schema, gives another
// meaning, and returns its plain name. It returns "" before any other type.
func (p *parser) dialectType() string {
	mode := p.mode
	if p.mariaDB && p.peek().is(".") {
		mode = map[string]uint64{"oracle_schema": modeOracle, "maxdb_schema": modeMaxDB}[strings.ToLower(p.name())]
		p.advance()
		p.token.qualified = false
	}
	oracle, sized := p.mode&modeOracle != 0, p.peek().is("(")
	var name string
	switch word := p.token.keyword(); {
	case word == "DATE" && mode&modeOracle != 0, word == "TIMESTAMP" && mode&modeMaxDB != 0:
		name = "DATETIME"
	case !oracle:
	case word == "NUMBER" && sized:
		name = "DECIMAL"
	case word == "NUMBER":
		name = "DOUBLE"
	case word == "BLOB" && !sized:
		name = "LONGBLOB"
	default:
		name = oracleTypes[word]
	}
	if name != "" {
		p.advance()
	}
	return name
}

func (p *parser) compression(c *columnSpec) bool {
	if !p.mariaDB || !p.accept("COMPRESSED") {
		return false
	}
	if c.Compressed = true; p.accept("=") {
		p.skip()
	}
	return true
}

// generation reads what follows a column's AS.
func (p *parser) generation(c *columnSpec) {
	c.generated = true
	if p.accept("ROW") {
		c.Nullable, c.startsRow, c.endsRow = false, p.at("START"), p.at("END")
	}
	p.skip()
}

func (p *parser) versioningAttribute(c *columnSpec) bool {
	if p.accept("WITH", "SYSTEM", "VERSIONING") {
		c.versioned = true
		return true
	}
	return p.accept("WITHOUT", "SYSTEM", "VERSIONING")
}

// engineAttribute passes a name = value that a storage engine defines for a table or column.
func (p *parser) engineAttribute() bool {
	if !p.mariaDB || !p.token.isName() || !p.peek().is("=") {
		return false
	}
	p.advance()
	p.optionValue()
	return true
}

// bareExpression passes a default that MariaDB takes without parentheses and that is no literal.
func (p *parser) bareExpression() {
	switch {
	case p.accept("NEXT", "VALUE", "FOR"), p.accept("PREVIOUS", "VALUE", "FOR"):
	case p.at("CASE", "{"):
		for depth := 0; !p.atEnd(); p.skip() {
			if p.at("CASE", "{") {
				depth++
			} else if p.at("END", "}") {
				if depth--; depth == 0 {
					break
				}
			}
		}
	}
	for p.accept("@") {
		continue
	}
	for p.skip(); p.accept("."); {
		p.skip()
	}
	if p.at("(") {
		p.skip()
	}
}

// atVectorIndex tells such an index from a column that is named vector.
func (p *parser) atVectorIndex() bool {
	if !p.mariaDB || !p.at("VECTOR") {
		return false
	}
	ahead := *p
	ahead.advance()
	return ahead.typeName() == ""
}

// period reads the definition of a period, if one is next.
func (p *parser) period(body *tableBody) bool {
	if !p.accept("PERIOD", "FOR") && !p.accept("PERIOD", "IF", "NOT", "EXISTS", "FOR") {
		return false
	}
	period := schemas.Period{Name: p.name()}
	p.expect("(")
	period.Start = p.name()
	p.expect(",")
	period.End = p.name()
	p.expect(")")
	if !sameName(period.Name, systemPeriod) { // The columns of that one say what they are.
		body.period = period
	}
	return true
}

// keepPeriods carries over the old periods, of application and system time, following their columns.
func (a *alterTable) keepPeriods(table, old *schemas.Table, slots []columnSlot) {
	if findColumn(visibleColumns(old), old.RowEnd) >= 0 && !a.dropsVersioning {
		table.RowStart, _ = followColumn(old.RowStart, slots)
		table.RowEnd, _ = followColumn(old.RowEnd, slots)
		for i, column := range table.Columns {
			table.Columns[i].Hidden = a.hidesSystemTime && (column.Name == table.RowStart || column.Name == table.RowEnd)
		}
	}
	if old.Period.Name != "" && !sameName(old.Period.Name, a.droppedPeriod) {
		table.Period.Name = old.Period.Name
		table.Period.Start, _ = followColumn(old.Period.Start, slots)
		table.Period.End, _ = followColumn(old.Period.End, slots)
	}
}

// settlePeriod gives a table the new period, unless it has one, and makes its columns NOT NULL.
func (b *tableBody) settlePeriod(table *schemas.Table) error {
	if table.Period.Name == "" {
		table.Period = b.period
	}
	if table.Period.Name == "" {
		return nil
	}
	for _, name := range []*string{&table.Period.Start, &table.Period.End} {
		at := findColumn(table.Columns, *name)
		if at < 0 {
			return fmt.Errorf("a period names the column %s, which is not in its tracked definition", schemas.QuoteName(*name))
		}
		*name, table.Columns[at].Nullable = table.Columns[at].Name, false
	}
	return nil
}

// lockWait passes MariaDB's WAIT or NOWAIT.
func (p *parser) lockWait() {
	if !p.accept("NOWAIT") && p.accept("WAIT") {
		p.skip()
	}
}
