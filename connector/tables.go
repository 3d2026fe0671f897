package connector

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

const (
	// maxBindings bounds the table maps that are remembered.
	maxBindings = 1 << 15
	// maxDecoded bounds the columns of those that have decoders, at about 150 bytes each.
	maxDecoded = 1 << 15
	// numberSize is that of the table's number, with which a table map and a rows event begin.
	numberSize = 6
)

// tables ties the binlog's table numbers to definitions.
type tables struct {
	byNumber map[uint64]*binding
	// byBody lets a table keep its binding when the server reopens it, and so gives it a new number.
	byBody  map[string]*binding
	tallies map[schemas.TableID]*tally
	// byRoute lists, by name, the tables, captured or not, that would go to each of the sink's routes.
	byRoute map[string][]schemas.TableID
	// merged counts, by route, those of them that the topic naming strategy means to share it.
	merged map[string]int
	// decoded counts the columns of the decoders that have been made since they were last dropped.
	decoded int
	// undefined keeps the server's refusals to define a table, which take long to get, until DDL may have changed them.
	undefined map[schemas.TableID]error
	// shadows lists the working tables that the log has named.
	shadows map[schemas.TableID]bool
	// generation counts the changes of definitions, from 1.
	generation int
}

func newTables() tables {
	return tables{
		byNumber: map[uint64]*binding{}, byBody: map[string]*binding{},
		tallies: map[schemas.TableID]*tally{}, byRoute: map[string][]schemas.TableID{}, merged: map[string]int{},
		undefined: map[schemas.TableID]error{}, shadows: map[schemas.TableID]bool{}, generation: 1,
	}
}

func (t *tables) tally(id schemas.TableID) *tally {
	if t.tallies[id] == nil {
		t.tallies[id] = &tally{table: id}
	}
	return t.tallies[id]
}

// trim is for use between transactions.
func (t *tables) trim() {
	if len(t.byNumber) > maxBindings {
		clear(t.byNumber)
	}
	if len(t.byBody) > maxBindings {
		clear(t.byNumber)
		clear(t.byBody)
		clear(t.tallies)
		clear(t.shadows)
	}
	if t.decoded > maxDecoded {
		// One that is confirmed would take a question to the server to make again.
		maps.DeleteFunc(t.byNumber, func(_ uint64, b *binding) bool { return b.decoder != nil && !b.confirmed })
		maps.DeleteFunc(t.byBody, func(_ string, b *binding) bool { return b.decoder != nil && !b.confirmed })
		t.decoded = 0
	}
}

// reconsider has the server asked again about the undefined tables that a statement may have changed.
func (t *tables) reconsider(statement *ddl.Statement) {
	for id := range t.undefined {
		if len(statement.Databases) > 0 || slices.ContainsFunc(statement.Tables, func(named schemas.TableID) bool { return strings.EqualFold(named.Name, id.Name) }) {
			delete(t.undefined, id)
			t.generation++
		}
	}
}

// track notes that a definition has changed.
func (a *assembler) track(definition schemas.Definition) {
	a.tables.generation++
	a.cascades.parents = nil
	id, t := definition.ID, &a.tables
	if id.Name == "" {
		return
	}
	route := a.route(id)
	sharers, change := t.byRoute[route], -1
	at, listed := slices.BinarySearchFunc(sharers, id, func(a, b schemas.TableID) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Name, b.Name))
	})
	switch {
	case listed == (definition.Table != nil):
		return
	case !listed:
		t.byRoute[route], change = slices.Insert(sharers, at, id), 1
	case len(sharers) > 1:
		t.byRoute[route] = slices.Delete(sharers, at, at+1)
	default:
		delete(t.byRoute, route)
	}
	if a.settings.Format.Merges(id.Database, id.Name) {
		if t.merged[route] += change; t.merged[route] == 0 {
			delete(t.merged, route)
		}
	}
}

func (a *assembler) mapTable(e *binlog.Event) error {
	number, _ := rowimage.TableID(e.Body)
	body := e.Body[min(numberSize, len(e.Body)):]
	if known := a.tables.byNumber[number]; known != nil && known.body == string(body) {
		a.guardQuery(known)
		return nil
	}
	b := a.tables.byBody[string(body)]
	if b == nil {
		tableMap, err := rowimage.ParseTableMap(e.Body)
		if err != nil {
			delete(a.tables.byNumber, number)
			return a.passOver(e, anyTable, a.unreadable(err))
		}
		tableMap.MariaDB = a.server.MariaDB
		b = &binding{body: string(body), tableMap: tableMap}
		a.tables.byBody[b.body] = b
	}
	if a.server.FiltersBinlog { // the new number may be the only sign of DDL
		b.generation, b.confirmed = 0, false
	}
	a.tables.byNumber[number] = b
	a.guardQuery(b)
	return nil
}

// guardQuery drops the text of a statement that writes a table with a masked column, since the events of the other
// tables that it writes, as through a trigger, would give the value away. Its table maps precede all of its rows.
func (a *assembler) guardQuery(b *binding) {
	if a.txn.query == "" {
		return
	}
	if table := a.history.catalog.Table(b.tableMap.Table); table != nil && table != b.judged {
		b.judged, b.concealed = table, table.Concealed(&a.settings.Format)
	}
	if b.concealed {
		a.txn.query = ""
	}
}
