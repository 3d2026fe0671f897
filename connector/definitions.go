package connector

import (
	"context"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// inventory is what the server's present tells of a position.
type inventory struct {
	catalog *ddl.Catalog
	// announcements describe today's tables to the schema-change topic.
	announcements []schemas.SchemaChange
	// touched is what DDL has changed since the position, and where it last did.
	touched map[schemas.TableID]offsets.Position
}

// inventoryAt gives the definitions that held at a position. Today's definition
// is trusted only if no DDL has touched the table since; the others are unknown.
func (s *source) inventoryAt(ctx context.Context, position offsets.Position) (found inventory, err error) {
	found.catalog, found.announcements, err = ddl.ReadServer(s.query, func(database string) bool {
		return !config.BuiltInDatabase(database) || s.settings.Filter.Database(database)
	})
	if err != nil {
		return found, fmt.Errorf("read the table definitions: %w", err)
	}
	if !hasTables(found.catalog) {
		if err := s.conn.CheckSelect(); err != nil {
			return found, err
		}
	}
	found.touched, err = s.touchedSince(ctx, position)
	forget(found.catalog, found.touched)
	return found, err
}

func hasTables(catalog *ddl.Catalog) bool {
	for d := range catalog.All() {
		if d.Table != nil {
			return true
		}
	}
	return false
}

// forget makes unknown what DDL has touched.
func forget(catalog *ddl.Catalog, touched map[schemas.TableID]offsets.Position) {
	for id, after := range touched {
		unknown := schemas.Definition{ID: id} // a database, whose character set is not known
		if id.Name != "" {
			unknown.Table = &schemas.Table{ID: id, Unknown: fmt.Sprintf("DDL before %s:%d changed it, and its earlier definition is not stored", after.File, after.Pos)}
		}
		catalog.Put(unknown)
	}
}

// tableAt gives one table's definition at a position, under the same rule.
func (s *source) tableAt(ctx context.Context, id schemas.TableID, position offsets.Position) (*schemas.Table, error) {
	other, err := s.another(ctx)
	if err != nil {
		return nil, err
	}
	defer other.conn.Close()
	table, err := ddl.ReadTable(other.query, id)
	if err != nil {
		return nil, fmt.Errorf("read the definition of %s: %w", id, err)
	}
	touched, err := other.touchedSince(ctx, position)
	if err != nil {
		return nil, err
	}
	after, changed := touched[s.fold(id)]
	if !changed && table == nil { // it may have been dropped with its database
		after, changed = touched[s.fold(schemas.TableID{Database: id.Database})]
	}
	if changed {
		return nil, fmt.Errorf("the definition that %s had at this position cannot be known, because later DDL changed it; "+
			"leave the table out with table.exclude.list, or move the offset to the first position that works, %s", id, offsets.Checkpoint{Position: after}.ConnectOffset())
	}
	switch {
	case table == nil:
		return nil, fmt.Errorf("user %q cannot see the definition of %s; GRANT SELECT on that table, or leave it out with table.exclude.list", s.settings.Database.User, id)
	case table.Unknown != "":
		return nil, fmt.Errorf("the definition of %s cannot be read: %s; put that right (a denied command needs GRANT SELECT on the whole table), or leave the table out with table.exclude.list", id, table.Unknown)
	}
	return table, nil
}

func (s *source) query(sql string) ([][]string, error) {
	rows, err := s.conn.Query(sql)
	if mysql.IsUnreadable(err) {
		return nil, fmt.Errorf("%w: %w", ddl.ErrUnreadable, err)
	}
	return rows, err
}

// touchedSince finds the tables and databases that DDL has changed since a position, and where it last did.
func (s *source) touchedSince(ctx context.Context, position offsets.Position) (map[schemas.TableID]offsets.Position, error) {
	end, err := s.end()
	if err != nil {
		return nil, err
	}
	if end == position {
		return nil, nil
	}
	touched := map[schemas.TableID]offsets.Position{}
	// gtid_executed can trail the binlog, so the file says where the present is.
	err = s.scanDDL(ctx, position, s.filePosition(end.File, end.Pos), func(statement *ddl.Statement, after offsets.Position) {
		if statement.Kind != ddl.Definition {
			return
		}
		subjects := slices.Clone(statement.Tables)
		for _, name := range statement.Databases {
			subjects = append(subjects, schemas.TableID{Database: name})
		}
		for _, id := range subjects {
			// Whether IF NOT EXISTS made the table or found it, today's definition
			// has held ever since, unless a namesake went with its database.
			if _, remade := touched[s.fold(schemas.TableID{Database: id.Database})]; remade || !statement.IfNotExists {
				touched[s.fold(id)] = after
			}
		}
	})
	return touched, err
}

// fold spells a name as the server keeps it.
func (s *source) fold(id schemas.TableID) schemas.TableID {
	if !s.server.FoldsNames {
		return id
	}
	return id.Folded()
}

// scanDDL visits the DDL between two positions, each statement with the position that follows it.
func (s *source) scanDDL(ctx context.Context, from, to offsets.Position, visit func(*ddl.Statement, offsets.Position)) error {
	// Comparing GTID sets costs more than reading a transaction, so the end is looked for only now and then.
	const checkEvery = 1024
	place, err := newCursor(offsets.Checkpoint{Position: from}, s.server.UUID)
	if err != nil {
		return err
	}
	var transactions, transactionEnd uint64
	return s.read(ctx, from, func(e *binlog.Event) (bool, error) {
		if e.OpensTransaction() {
			opening, err := binlog.ParseOpening(e)
			place.pass(e, opening.GTID)
			transactions, transactionEnd = transactions+1, e.Start+opening.Length
			return transactions%checkEvery == 0 && !to.Reached(place.position()), err
		}
		statement, err := definitionIn(e)
		if statement == nil {
			return false, err
		}
		place.moveTo(e.File, max(e.End, transactionEnd)) // the rows of a CREATE TABLE ... SELECT follow it
		after := place.position()
		if !to.Reached(after) {
			return true, nil
		}
		visit(statement, after)
		return false, nil
	})
}

// definitionIn returns an event's statement if that changes definitions, and else nil.
func definitionIn(e *binlog.Event) (*ddl.Statement, error) {
	if e.Type != binlog.Query {
		return nil, nil
	}
	logged, err := binlog.ParseStatement(e)
	if control, _ := logged.Control(); err != nil || control != binlog.NoControl {
		return nil, err
	}
	if statement := ddl.Parse(logged.Query()); statement.Defines() {
		return statement, nil
	}
	return nil, nil
}
