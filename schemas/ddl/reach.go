package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

const unnamedTables = "tables that it does not name"

// Writes lists the tables whose rows a statement of the kind Write, or one that WritesRows, may have
// changed: by itself, or through the views, triggers and routines that the catalog knows.
// If there may be others, untold says which, in words that can follow "writes".
func (c *Catalog) Writes(s *Statement) (tables []schemas.TableID, untold string) {
	r := &reach{catalog: c, statement: s, written: make(map[writing]bool), ran: make(map[schemas.TableID]bool)}
	for _, id := range s.Tables {
		if !c.isTemporary(s, id) && (!s.joinedOnly[id] || mayHaveAny(c.Table(id), s.bareColumns)) {
			r.write(id, s.event)
		}
	}
	r.follow(&s.uses)
	if len(s.Tables) == 0 && (!s.callsOnly || len(r.ran) == 0) {
		r.untold = unnamedTables
	}
	return distinct(r.tables), r.untold
}

func mayHaveAny(table *schemas.Table, columns []string) bool {
	return table == nil || table.Unknown != "" || slices.ContainsFunc(columns, func(name string) bool { return findColumn(table.Columns, name) >= 0 })
}

// reach collects the tables that one statement can write.
type reach struct {
	catalog   *Catalog
	statement *Statement
	written   map[writing]bool
	ran       map[schemas.TableID]bool
	tables    []schemas.TableID
	untold    string
}

// writing is one way to change a table. An empty event stands for all three.
type writing struct {
	table schemas.TableID
	event string
}

func (r *reach) write(id schemas.TableID, event string) {
	definition := r.catalog.definition(id)
	if r.written[writing{definition.ID, event}] {
		return
	}
	r.written[writing{definition.ID, event}] = true
	if view := definition.Program; view != nil {
		r.doubt(definition.ID, view.Unknown)
		r.run(definition.ID)
		for _, base := range view.Reads {
			r.write(base, event)
		}
		return
	}
	r.tables = append(r.tables, definition.ID)
	for _, trigger := range r.catalog.triggersOf(id) {
		if events := r.catalog.definition(trigger).Program.Events; events == "" || strings.Contains(events, event) {
			r.run(trigger)
		}
	}
}

// run follows a program that may be run. Most names are of tables and of built-in functions.
func (r *reach) run(id schemas.TableID) {
	definition := r.catalog.definition(id)
	kind, _ := programKind(id)
	switch program := definition.Program; {
	case program == nil && kind == kindProcedure:
		r.doubt(id, "it was never seen")
	case program != nil && !r.ran[definition.ID]:
		r.ran[definition.ID] = true
		if kind != kindView { // A view that is only read is taken to call nothing that writes.
			r.doubt(id, program.Unknown)
		}
		r.follow(program)
	}
}

func (r *reach) follow(program *schemas.Program) {
	for _, id := range program.Writes {
		if !r.catalog.isTemporary(r.statement, id) {
			r.write(id, "")
		}
	}
	for _, id := range program.Reads {
		r.run(id)
	}
	for _, id := range program.Calls {
		r.run(id)
	}
}

func (r *reach) doubt(id schemas.TableID, reason string) {
	if kind, plain := programKind(id); reason != "" {
		r.untold = cmp.Or(r.untold, fmt.Sprintf("tables behind the %s %s (%s)", strings.ToLower(kind), plain, reason))
	}
}
