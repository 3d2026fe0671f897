package ddl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// Querier runs one statement, always on the same session, and returns its rows. NULL is "".
type Querier func(sql string) (rows [][]string, err error)

// ErrUnreadable is what a Querier wraps when a table or database is missing or not permitted:
// MySQL's errors 1044, 1049, 1142, 1143 and 1146.
var ErrUnreadable = errors.New("missing or not permitted")

// sessionSettings make SHOW CREATE TABLE complete and give it one form, whatever the server's defaults.
const sessionSettings = "SET NAMES utf8mb4, SESSION sql_mode = '', SESSION sql_quote_show_create = ON, " +
	"SESSION sql_select_limit = 18446744073709551615 /*!80030 , SESSION show_gipk_in_create_table_and_information_schema = ON */"

const baseTables = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED', 'SEQUENCE')"

// ReadServer reads today's definitions. It changes the session's sql_mode and character set.
//
// The catalog covers every database but the built-in ones, since a RENAME can bring a table in,
// and those too if include accepts them. A table that cannot be read is unknown.
//
// The changes are the records that Debezium makes up when it starts, in its order, for the
// databases that include accepts. At its default settings that is all but the built-in ones,
// whatever its filters say.
func ReadServer(q Querier, include func(database string) bool) (*Catalog, []schemas.SchemaChange, error) {
	r, err := newServerReader(q, include)
	if err != nil {
		return nil, nil, err
	}
	if err := r.readDatabases(); err != nil {
		return nil, nil, err
	}
	if err := r.readTables(); err != nil {
		return nil, nil, err
	}
	if err := r.readPrograms(); err != nil {
		return nil, nil, err
	}
	return r.catalog, append(r.drops, r.creates...), nil
}

type serverReader struct {
	q       Querier
	include func(database string) bool
	catalog *Catalog
	mariaDB bool
	// createDatabase holds, for each included database, its made-up CREATE until that is used.
	createDatabase map[string]string
	drops, creates []schemas.SchemaChange
}

func newServerReader(q Querier, include func(database string) bool) (*serverReader, error) {
	if _, err := q(sessionSettings); err != nil {
		return nil, fmt.Errorf("prepare to read table definitions: %w", err)
	}
	// MariaDB's @@version can be set to any text.
	rows, err := query(q, 4, "SELECT @@lower_case_table_names, @@character_set_server, @@collation_server, CONCAT('' /*M! , 'MariaDB' */)")
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errors.New("read table definitions: the server did not report its settings")
	}
	settings := rows[0]
	return &serverReader{
		q: q, include: include, catalog: NewCatalog(settings[0] != "0", nil), mariaDB: strings.Contains(settings[3], "MariaDB"),
		createDatabase: map[string]string{},
		drops:          []schemas.SchemaChange{{DDL: "SET character_set_server=" + settings[1] + ", collation_server=" + settings[2]}},
	}, nil
}

func (r *serverReader) covers(database string) bool {
	return !config.BuiltInDatabase(database) || r.include(database)
}

func (r *serverReader) readDatabases() error {
	rows, err := query(r.q, 3, "SELECT schema_name, default_character_set_name, default_collation_name FROM information_schema.schemata")
	for _, row := range rows {
		if name, charsetName := row[0], row[1]; r.covers(name) {
			r.catalog.Put(schemas.Definition{
				ID: schemas.TableID{Database: name}, Charset: charset(charsetName).name(), DeclaredCharset: charsetName,
			})
			r.createDatabase[name] = "CREATE DATABASE " + schemas.QuoteName(name) + " CHARSET " + charsetName + " COLLATE " + row[2]
		}
	}
	return err
}

func (r *serverReader) readTables() error {
	rows, err := query(r.q, 2, baseTables)
	if err != nil {
		return err
	}
	var ids []schemas.TableID
	for _, row := range rows {
		if r.covers(row[0]) {
			ids = append(ids, schemas.TableID{Database: row[0], Name: row[1]})
		}
	}
	slices.SortFunc(ids, compareNames)
	for _, id := range ids {
		changes, err := r.readTable(id)
		if err != nil {
			return err
		}
		if table := r.catalog.Table(id); len(changes) > 0 && r.include(id.Database) && table != nil && !table.Sequence {
			r.record(id, changes)
		}
	}
	r.catalog.markLookalikes(ids, nil)
	return nil
}

// record makes up the records of a table, and those of its database before the first table.
func (r *serverReader) record(id schemas.TableID, created []schemas.SchemaChange) {
	r.drops = append(r.drops, schemas.SchemaChange{
		Database: id.Database, Table: id.Name, Subject: r.catalog.fold(id), DDL: "DROP TABLE IF EXISTS " + id.Quoted(), Tables: tableChanges("DROP", id, nil),
	})
	if create, due := r.createDatabase[id.Database]; due {
		delete(r.createDatabase, id.Database)
		for _, text := range []string{"DROP DATABASE IF EXISTS " + schemas.QuoteName(id.Database), create, "USE " + schemas.QuoteName(id.Database)} {
			r.creates = append(r.creates, schemas.SchemaChange{Database: id.Database, DDL: text})
		}
	}
	r.creates = append(r.creates, created...)
}

// readTable puts a table in the catalog, and returns the record of its CREATE if it can be read.
func (r *serverReader) readTable(id schemas.TableID) ([]schemas.SchemaChange, error) {
	catalog := r.catalog
	var effect Effect
	rows, err := query(r.q, 2, "SHOW CREATE TABLE "+id.Quoted())
	if len(rows) > 0 {
		effect = catalog.Apply(ParseShown(Query{Database: id.Database, Text: []byte(rows[0][1]), MariaDB: r.mariaDB}))
		if table := catalog.Table(id); table != nil {
			err = r.recoverLabels(table)
		}
	}
	if errors.Is(err, ErrUnreadable) || errors.Is(err, errDoubtfulLabel) {
		catalog.Put(schemas.Definition{ID: id, Table: &schemas.Table{ID: catalog.fold(id), Unknown: err.Error()}})
		return effect.Changes, nil
	}
	return effect.Changes, err
}

// query runs a statement whose rows have at least the given number of columns.
func query(q Querier, columns int, sql string) ([][]string, error) {
	rows, err := q(sql)
	if err == nil && slices.ContainsFunc(rows, func(row []string) bool { return len(row) < columns }) {
		err = errors.New("the reply has too few columns")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sql, err)
	}
	return rows, nil
}

var stringEscaper = strings.NewReplacer(`\`, `\\`, `'`, `''`)

// quoteString is right under sessionSettings.
func quoteString(s string) string { return "'" + stringEscaper.Replace(s) + "'" }
