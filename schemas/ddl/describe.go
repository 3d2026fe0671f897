package ddl

import (
	"strings"

	"github.com/binwire/binwire/schemas"
)

// announce adds the record of a statement that describes nothing. It is filed under the
// session's default database, whichever database the statement is about.
func (e *edit) announce() {
	if s := e.statement; s.text != "" {
		e.effect.Changes = append(e.effect.Changes, schemas.SchemaChange{Database: s.database, BlankTable: true, DDL: s.text})
	}
}

func (e *edit) describeDatabase(name string) {
	e.effect.Changes = append(e.effect.Changes, schemas.SchemaChange{Database: name, DDL: e.statement.wording})
}

func (e *edit) describe(kind, wording string, id schemas.TableID) {
	e.describeEach(kind, []move{{to: id, wording: wording}})
}

// describeEach adds a record for each table, as it stands after the whole statement. Neighbours
// in one database share a source.table that names them all.
func (e *edit) describeEach(kind string, moves []move) {
	for len(moves) > 0 {
		var ids []schemas.TableID
		for len(ids) < len(moves) && moves[len(ids)].to.Database == moves[0].to.Database {
			ids = append(ids, e.catalog.fold(moves[len(ids)].to))
		}
		names := joinInHashOrder(distinct(ids))
		for i, id := range ids {
			e.effect.Changes = append(e.effect.Changes, schemas.SchemaChange{
				Database: id.Database, Table: names, Subject: id, DDL: moves[i].wording, Tables: tableChanges(kind, id, e.catalog.Table(id)),
			})
		}
		moves = moves[len(ids):]
	}
}

// joinInHashOrder lists table names in the order in which a Java HashSet holds "db.table".
func joinInHashOrder(ids []schemas.TableID) string {
	schemas.SortInHashOrder(ids)
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.Name
	}
	return strings.Join(names, ",")
}

func tableChanges(kind string, id schemas.TableID, table *schemas.Table) []schemas.TableChange {
	quote := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	change := schemas.TableChange{Kind: kind, ID: quote(id.Database) + "." + quote(id.Name)}
	if kind == "DROP" {
		return []schemas.TableChange{change}
	}
	if table == nil || table.Unknown != "" {
		return nil
	}
	change.Table = table
	return []schemas.TableChange{change}
}

// Describe gives a table whose definition is known as Debezium describes its creation.
func Describe(table *schemas.Table) schemas.TableChange {
	return tableChanges("CREATE", table.ID, table)[0]
}
