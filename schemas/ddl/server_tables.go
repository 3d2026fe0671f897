package ddl

import "github.com/binwire/binwire/schemas"

// unread is why ListTables does not know a table's definition.
const unread = "it has not been read"

// ListTables gives a catalog of the base tables that the user can see, in which each is unknown until [ReadTables] has
// read it. Unlike [ReadServer], it takes little longer for thousands of tables than for one.
func ListTables(q Querier, foldNames bool, include func(database string) bool) (*Catalog, error) {
	rows, err := query(q, 2, baseTables)
	if err != nil {
		return nil, err
	}
	catalog := NewCatalog(foldNames, nil)
	for _, row := range rows {
		if id := catalog.fold(schemas.TableID{Database: row[0], Name: row[1]}); include(id.Database) {
			catalog.Put(schemas.Definition{ID: id, Table: &schemas.Table{ID: id, Unknown: unread}})
		}
	}
	return catalog, nil
}

// ReadTables puts today's definitions of some tables in a catalog. It changes the session as [ReadServer] does.
func ReadTables(q Querier, catalog *Catalog, ids []schemas.TableID) error {
	r, err := newServerReader(q, nil)
	if err != nil {
		return err
	}
	r.catalog = catalog
	for _, id := range ids {
		if _, err := r.readTable(id); err != nil {
			return err
		}
	}
	catalog.markLookalikes(ids, nil)
	return nil
}

// ReadTable reads today's definition of one base table. It returns nil if the user can see no
// such table, and changes the session as ReadServer does.
func ReadTable(q Querier, id schemas.TableID) (*schemas.Table, error) {
	r, err := newServerReader(q, nil)
	if err != nil {
		return nil, err
	}
	rows, err := query(q, 2, baseTables+" AND table_schema = "+quoteString(id.Database)+" AND table_name = "+quoteString(id.Name))
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	id = schemas.TableID{Database: rows[0][0], Name: rows[0][1]}
	if _, err := r.readTable(id); err != nil {
		return nil, err
	}
	// Whoever asks for a table wants its rows, so it is no shadow.
	r.catalog.markLookalikes([]schemas.TableID{id}, nil)
	return r.catalog.Table(id), nil
}
