package ddl

import (
	"strings"

	"github.com/binwire/binwire/schemas"
)

// analyze reads ANALYZE, which on MariaDB also runs a write to report on it.
func (p *parser) analyze() {
	if p.accept("FORMAT") {
		p.optionValue()
	}
	if p.at("INSERT", "REPLACE", "UPDATE", "DELETE") {
		p.write(p.takeKeyword())
	}
}

// write finds the tables that a statement-format write changes. A verb that it does not know leaves them untold.
func (p *parser) write(verb string) {
	p.statement.Kind = Write
	if verb == "WITH" {
		p.skipUntil("UPDATE", "DELETE", "SELECT")
		verb = p.takeKeyword()
	}
	for p.acceptAny("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE") || verb == "DELETE" && p.accept("QUICK") {
		continue
	}
	if verb == "INSERT" || verb == "UPDATE" || verb == "DELETE" {
		p.statement.event = verb
	}
	switch verb {
	case "INSERT", "REPLACE":
		p.accept("INTO")
		p.subject()
	case "LOAD":
		p.skipUntil("INTO")
		p.expect("INTO", "TABLE")
		p.subject()
	case "UPDATE":
		p.update()
	case "DELETE":
		if p.accept("HISTORY", "FROM") { // It removes no row that is current.
			p.statement.Kind = Irrelevant
			return
		}
		p.delete()
	case "SELECT", "DO":
		p.statement.callsOnly = true
	}
}

// join holds the tables that an UPDATE or DELETE names, under the lower-case name or alias that stands for each.
type join struct {
	all     []schemas.TableID
	byAlias map[string][]schemas.TableID
}

func (p *parser) update() {
	s, joined := p.statement, p.join()
	p.expect("SET")
	p.list(func() {
		// The column is written as c, t.c or db.t.c.
		qualifier, name := "", p.objectName()
		for p.accept(".") {
			qualifier, name = name, p.objectName()
		}
		if qualifier == "" && len(joined.all) > 1 {
			s.bareColumns = append(s.bareColumns, name)
		} else {
			p.markWritten(&joined, qualifier)
		}
		p.skipUntil(",", "WHERE", "ORDER", "LIMIT")
	})
	if len(s.bareColumns) == 0 {
		return
	}
	s.joinedOnly = make(map[schemas.TableID]bool)
	for _, id := range joined.all {
		s.joinedOnly[id] = true
	}
	for _, id := range s.Tables {
		delete(s.joinedOnly, id)
	}
	p.markWritten(&joined, "")
}

func (p *parser) delete() {
	from := p.accept("FROM")
	var targets []schemas.TableID
	p.list(func() {
		targets = append(targets, p.tableID())
		p.accept(".", "*")
	})
	if from && !p.at("USING") {
		p.statement.Tables = targets
		return
	}
	p.acceptAny("FROM", "USING")
	joined := p.join()
	for _, target := range targets {
		p.markWritten(&joined, target.Name)
	}
}

// markWritten lists the tables that a qualifier can stand for, or all of them if it is empty or unknown.
// It lists each group once.
func (p *parser) markWritten(joined *join, qualifier string) {
	key := strings.ToLower(qualifier)
	tables, found := joined.byAlias[key]
	if found {
		joined.byAlias[key] = nil
	} else {
		tables, joined.all = joined.all, nil
	}
	p.statement.Tables = append(p.statement.Tables, tables...)
}

func (p *parser) join() join {
	joined := join{byAlias: make(map[string][]schemas.TableID)}
	for wantTable := true; !p.atEnd() && !p.at("SET", "WHERE"); {
		switch {
		case wantTable && p.at("(") && !beginsQuery(p.peek()):
			p.advance()
		case wantTable && p.token.isName() && !p.at("LATERAL", "JSON_TABLE"):
			id := p.tableID()
			alias := strings.ToLower(p.alias(id.Name))
			joined.all = append(joined.all, id)
			joined.byAlias[alias] = append(joined.byAlias[alias], id)
			wantTable = false
		case p.accept("FOR", "JOIN"): // of an index hint
		default:
			wantTable = p.at(",", "JOIN", "STRAIGHT_JOIN")
			p.skip()
		}
	}
	return joined
}

func beginsQuery(t token) bool {
	return t.is("SELECT") || t.is("WITH") || t.is("VALUES") || t.is("TABLE")
}

// alias reads what follows a table's name in a join, and returns the name that it goes by.
func (p *parser) alias(tableName string) string {
	if p.accept("PARTITION") {
		p.skip()
	}
	if p.accept("AS") || p.token.isName() && !p.at("SET", "WHERE", "ON", "USING", "FOR", "USE", "IGNORE", "FORCE",
		"JOIN", "STRAIGHT_JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "NATURAL") {
		return p.name()
	}
	return tableName
}
