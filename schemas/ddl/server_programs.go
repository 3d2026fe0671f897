package ddl

import (
	"errors"
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// programQueries list the kind, database, name, table, sql_mode, body and events of the programs that the
// user may see. They leave out sys, whose many programs are slow to list and write no user's table.
var programQueries = []string{
	"SELECT 'VIEW', table_schema, table_name, '', '', view_definition, '' FROM information_schema.views WHERE table_schema <> 'sys'",
	"SELECT 'TRIGGER', trigger_schema, trigger_name, event_object_table, sql_mode, action_statement, event_manipulation " +
		"FROM information_schema.triggers WHERE trigger_schema <> 'sys'",
	"SELECT routine_type, routine_schema, routine_name, '', sql_mode, routine_definition, '' FROM information_schema.routines " +
		"WHERE routine_schema <> 'sys' AND routine_type IN ('FUNCTION', 'PROCEDURE')",
}

var programGrants = map[string]string{kindView: "SHOW VIEW", kindTrigger: "TRIGGER", kindFunction: "SELECT ON *.*", kindProcedure: "SELECT ON *.*"}

func (r *serverReader) readPrograms() error {
	for _, sql := range programQueries {
		rows, err := query(r.q, 7, sql)
		if err != nil && !errors.Is(err, ErrUnreadable) {
			return err
		}
		for _, row := range rows {
			kind, id := row[0], schemas.TableID{Database: row[1], Name: row[2]}
			if !r.covers(id.Database) {
				continue
			}
			program := &schemas.Program{Events: row[6]}
			if row[3] != "" {
				program.On = schemas.TableID{Database: id.Database, Name: row[3]}
			}
			if row[5] == "" {
				program.Unknown = "its text was not shown at the first start, which takes GRANT " + programGrants[kind]
			}
			newParser(Query{Database: id.Database, Text: []byte(row[5]), SQLMode: quotingModes(row[4]), MariaDB: r.mariaDB}).
				survey(program, kind != kindView)
			r.catalog.Put(schemas.Definition{ID: programID(kind, id), Program: program})
		}
	}
	return nil
}

// quotingModes returns the bits of an sql_mode that decide where a quote ends.
func quotingModes(names string) (mode uint64) {
	for name, bit := range map[string]uint64{"ANSI_QUOTES": modeANSIQuotes, "MSSQL": modeMSSQL, "NO_BACKSLASH_ESCAPES": modeNoBackslashEscapes} {
		if slices.Contains(strings.Split(names, ","), name) {
			mode |= bit
		}
	}
	return mode
}
