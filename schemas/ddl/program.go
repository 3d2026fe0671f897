package ddl

import (
	"strings"

	"github.com/binwire/binwire/schemas"
)

// The kinds of stored program, as SQL names them.
const (
	kindView      = "VIEW"
	kindTrigger   = "TRIGGER"
	kindFunction  = "FUNCTION"
	kindProcedure = "PROCEDURE"
)

// programID gives a program its place in a catalog. The names of routines never depend on case.
func programID(kind string, id schemas.TableID) schemas.TableID {
	switch kind {
	case kindView:
		return id
	case kindFunction, kindProcedure:
		id.Name = strings.ToLower(id.Name)
	}
	id.Name = "\x00" + strings.ToLower(kind) + " " + id.Name
	return id
}

// programKind undoes programID.
func programKind(id schemas.TableID) (kind string, plain schemas.TableID) {
	marked, isMarked := strings.CutPrefix(id.Name, "\x00")
	if !isMarked {
		return kindView, id
	}
	kind, id.Name, _ = strings.Cut(marked, " ")
	return strings.ToUpper(kind), id
}

// putProgram is the CREATE of a view, trigger or routine, or ALTER VIEW.
type putProgram struct {
	id          schemas.TableID
	program     *schemas.Program
	ifNotExists bool
}

// createProgram reads what follows CREATE or ALTER, if that defines a program's body.
func (p *parser) createProgram(altering bool) {
	for p.at("ALGORITHM", "DEFINER", "SQL", "AGGREGATE") {
		// The server quotes the definer's name, so that it is none of these.
		p.skipUntil(kindView, kindTrigger, kindFunction, kindProcedure, "EVENT", "PACKAGE")
	}
	if !p.at(kindView) && (altering || !p.at(kindTrigger, kindFunction, kindProcedure)) {
		return
	}
	kind := p.takeKeyword()
	put := putProgram{ifNotExists: p.accept("IF", "NOT", "EXISTS"), program: &schemas.Program{}}
	id := p.tableID()
	body := *p
	if kind != kindView {
		body.statement = &Statement{database: id.Database}
	}
	if kind == kindTrigger {
		var events []string
		for ; !body.atEnd() && !body.at("ON"); body.skip() {
			if body.at("INSERT", "UPDATE", "DELETE") {
				events = append(events, body.token.keyword())
			}
		}
		put.program.Events = strings.Join(events, ",")
		body.expect("ON")
		put.program.On = body.tableID()
		id.Database = put.program.On.Database
	}
	body.survey(put.program, kind != kindView)
	put.id = programID(kind, id)
	p.statement.action = put
}

func (put putProgram) apply(e *edit) error {
	if !put.ifNotExists || e.catalog.definition(put.id).Dropped {
		e.put(schemas.Definition{ID: put.id, Program: put.program})
	}
	return nil
}

// dropPrograms is the DROP of views, a trigger or a routine.
type dropPrograms []schemas.TableID

func (p *parser) dropPrograms() {
	if !p.at(kindView, kindTrigger, kindFunction, kindProcedure) {
		return
	}
	kind := p.takeKeyword()
	p.accept("IF", "EXISTS")
	var ids dropPrograms
	p.list(func() { ids = append(ids, programID(kind, p.tableID())) })
	p.statement.action = ids
}

func (ids dropPrograms) apply(e *edit) error {
	for _, id := range ids {
		if e.catalog.Table(id) == nil {
			e.drop(id)
		} else {
			// The server logs a CREATE TABLE IF NOT EXISTS that a view made void,
			// and a catalog that did not know of the view has believed it.
			e.putTable(id, schemas.Table{Unknown: "a view of the same name was dropped"})
		}
	}
	return nil
}
