package ddl

import (
	"fmt"

	"github.com/binwire/binwire/schemas"
)

// A session that logs statements also logs those about its temporary tables, and only CREATE and
// DROP say that a table is one. So a catalog holds their names, as programs that do nothing.
const kindTemporary = "TEMPORARY"

// Session identifies the connection that ran a statement.
type Session struct{ Server, Thread uint32 }

func (s Session) temporaryID(id schemas.TableID) schemas.TableID {
	id.Name = fmt.Sprintf("%d/%d %s", s.Server, s.Thread, id.Name)
	return programID(kindTemporary, id)
}

func (p *parser) createTemporary() {
	p.accept("IF", "NOT", "EXISTS")
	p.statement.action = putProgram{id: p.statement.session.temporaryID(p.tableID()), program: &schemas.Program{}}
}

func (p *parser) dropTemporaries() {
	p.accept("IF", "EXISTS")
	var ids dropPrograms
	p.list(func() { ids = append(ids, p.statement.session.temporaryID(p.tableID())) })
	p.statement.action = ids
}

// isTemporary reports whether a name stands for a temporary table in a statement. It takes the server's
// word too, because a crash logs no DROP, and threads are then numbered from the start again.
func (c *Catalog) isTemporary(s *Statement, id schemas.TableID) bool {
	return s.usesTemporary && !c.definition(s.session.temporaryID(id)).Dropped
}

// moveTemporary renames a table if it is a temporary one, and reports whether it is.
func (e *edit) moveTemporary(from, to schemas.TableID) bool {
	if !e.catalog.isTemporary(e.statement, from) {
		return false
	}
	session := e.statement.session
	e.rename(session.temporaryID(from), session.temporaryID(to), nil)
	return true
}
