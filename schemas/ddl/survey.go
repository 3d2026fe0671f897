package ddl

import (
	"slices"

	"github.com/binwire/binwire/schemas"
)

// surveyor finds, in one pass and without knowing the grammar of expressions or of compound
// statements, every name that may be a table that is read or a routine that is called.
type surveyor struct {
	*parser
	found    *schemas.Program
	seen     map[schemas.TableID]bool
	previous token
	// joining says, for each open parenthesis and for the outside, whether a list of tables is being read.
	joining []bool
}

// survey reads the rest of the text. In the body of a trigger or routine, it also finds what is written.
func (p *parser) survey(found *schemas.Program, body bool) {
	s := surveyor{parser: p, found: found, seen: make(map[schemas.TableID]bool), joining: []bool{false}}
	for mayWrite := body; p.token.kind != tokenEnd; {
		t := p.token
		switch {
		case mayWrite && s.atWrite():
			mayWrite = false // for the rest of this statement
			s.write()
		case t.is(";"):
			mayWrite, s.joining = body, []bool{false}
			p.advance()
		default:
			s.step()
		}
		s.previous = t
	}
	found.Writes = distinct(found.Writes)
	if p.err != nil || p.charsetProblem != nil {
		found.Unknown = "its text could not be read"
	}
}

func (s *surveyor) atWrite() bool {
	return s.at("INSERT", "REPLACE") && !s.peek().is("(") || s.at("UPDATE", "DELETE") && !s.previous.is("FOR")
}

func (s *surveyor) write() {
	ahead := *s.parser
	ahead.statement = &Statement{database: s.statement.database}
	if ahead.write(ahead.takeKeyword()); ahead.err != nil {
		s.found.Unknown = "one of its statements could not be read"
	}
	s.found.Writes = append(s.found.Writes, ahead.statement.Tables...)
	s.step()
}

var wordsBeforeTables = []string{"FROM", "JOIN", "STRAIGHT_JOIN", "UPDATE", "USING", "TABLE"}

func (s *surveyor) step() {
	joining := &s.joining[len(s.joining)-1]
	switch {
	case s.at(wordsBeforeTables...):
		*joining = true
	case s.at("SELECT", "WHERE", "SET", "GROUP", "HAVING", "ORDER", "LIMIT", "VALUES", "INTO"):
		*joining = false
	case s.at("DUPLICATE", "PORTION") && (s.previous.is("ON") || s.previous.is("FOR")): // Other triggers fire too.
		s.statement.event = ""
	case s.at("("):
		s.joining = append(s.joining, *joining && s.beforeTable())
	case s.at(")") && len(s.joining) > 1:
		s.joining = s.joining[:len(s.joining)-1]
	case s.token.isName() && !s.token.qualified && len(s.unquote(s.token)) > 0:
		s.name(*joining && s.beforeTable())
		return
	}
	s.advance()
}

func (s *surveyor) beforeTable() bool {
	return s.previous.is(",") || s.previous.is("(") || slices.ContainsFunc(wordsBeforeTables, s.previous.is)
}

func (s *surveyor) name(isTable bool) {
	next := s.peek()
	if !isTable && !s.previous.is("CALL") && !next.is("(") && !next.is(".") {
		s.advance()
		return
	}
	id := schemas.TableID{Database: s.statement.database, Name: s.objectName()}
	for s.at(".") && s.peek().isName() {
		s.advance()
		id = schemas.TableID{Database: id.Name, Name: s.objectName()}
	}
	switch {
	case s.previous.is("CALL"):
		s.note(&s.found.Calls, programID(kindProcedure, id))
	case s.at("(") && !s.previous.is("INTO"):
		s.note(&s.found.Calls, programID(kindFunction, id))
	case isTable:
		s.note(&s.found.Reads, id)
	}
}

func (s *surveyor) note(list *[]schemas.TableID, id schemas.TableID) {
	if !s.seen[id] {
		s.seen[id] = true
		*list = append(*list, id)
	}
}
