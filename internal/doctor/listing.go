package doctor

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// The kinds of error that [Tables] and [Preview] give beside [config.Problems], for errors.Is.
var (
	// ErrServer is a failure of MySQL.
	ErrServer = errors.New("MySQL has failed")
	// ErrTable is a table that cannot be previewed.
	ErrTable = errors.New("the table cannot be previewed")
)

// failure is an error of one of those kinds, less the values that config providers gave.
type failure struct {
	kind error
	text string
}

func (f failure) Error() string { return f.text }

func (f failure) Is(target error) bool { return target == f.kind }

// Page chooses some of a server's tables.
type Page struct {
	// Search is a part of db.table, in any case. Database, if set, is the only one to list.
	Search, Database string
	OnlyCaptured     bool
	Offset, Limit    int
}

// Listing is a page of the tables that an account can see.
type Listing struct {
	// Total counts them all, Captured those that pass the connector's filters, and Matching those that the page is cut from.
	Total     int              `json:"total"`
	Captured  int              `json:"captured"`
	Matching  int              `json:"matching"`
	Offset    int              `json:"offset"`
	Databases []ListedDatabase `json:"databases"`
	Tables    []ListedTable    `json:"tables"`
}

// ListedDatabase is one that has tables.
type ListedDatabase struct {
	Name   string `json:"database"`
	Tables int    `json:"tables"`
	// Include is the entry of table.include.list for all of its tables.
	Include string `json:"include"`
	// CaseTwin says that another has the same name but for case.
	CaseTwin bool `json:"case_twin,omitempty"`
}

// ListedTable is one table to tick.
type ListedTable struct {
	Database string `json:"database"`
	Table    string `json:"table"`
	// Key is that of its events.
	Key []string `json:"key"`
	// Rows is the server's estimate.
	Rows     int64 `json:"rows"`
	Captured bool  `json:"captured"`
	// Include is the entry of table.include.list for this table alone.
	Include  string `json:"include"`
	CaseTwin bool   `json:"case_twin,omitempty"`
}

// Tables lists a page of a server's tables. It reads the names of all, and all else only of those on the page.
func Tables(ctx context.Context, patient Patient, page Page) (listing *Listing, err error) {
	d := patient.draft()
	if problems := d.connectionProblems(); len(problems) > 0 {
		return nil, problems
	}
	err = d.visit(ctx, func(v *visit) (err error) {
		listing, err = v.list(ctx, page)
		return err
	})
	return listing, err
}

func (v *visit) list(ctx context.Context, page Page) (*Listing, error) {
	listing := &Listing{Total: len(v.tables), Offset: page.Offset, Databases: listDatabases(v.tables)}
	var matching []schemas.TableID
	search, spellings := strings.ToLower(page.Search), map[string]int{}
	for _, id := range v.tables {
		name, captured := strings.ToLower(id.String()), v.Captures(id)
		if spellings[name]++; captured {
			listing.Captured++
		}
		if strings.Contains(name, search) && cmp.Or(page.Database, id.Database) == id.Database && (captured || !page.OnlyCaptured) {
			matching = append(matching, id)
		}
	}
	listing.Matching, matching = len(matching), matching[min(page.Offset, len(matching)):]
	matching = matching[:min(page.Limit, len(matching))]
	if err := v.Read(matching); err != nil {
		return nil, err
	}
	rows, err := v.reader.Estimates(ctx, matching)
	listing.Tables = mapped(matching, func(id schemas.TableID) ListedTable {
		key, _ := v.Table(id).MessageKey(v.settings.Format.Types) // the findings report an expression that backtracks too much
		twin := spellings[strings.ToLower(id.String())] > 1
		return ListedTable{
			Database: id.Database, Table: id.Name, Key: append([]string{}, key...), Rows: rows[id], Captured: v.Captures(id),
			Include: exactly(id.Database, twin) + `\.` + exactly(id.Name, twin), CaseTwin: twin,
		}
	})
	return listing, err
}

// listDatabases takes tables in order.
func listDatabases(tables []schemas.TableID) []ListedDatabase {
	databases, spellings := []ListedDatabase{}, map[string]int{}
	for _, id := range tables {
		if len(databases) == 0 || databases[len(databases)-1].Name != id.Database {
			databases = append(databases, ListedDatabase{Name: id.Database})
			spellings[strings.ToLower(id.Database)]++
		}
		databases[len(databases)-1].Tables++
	}
	for i, database := range databases {
		twin := spellings[strings.ToLower(database.Name)] > 1
		databases[i].Include, databases[i].CaseTwin = exactly(database.Name, twin)+`\..*`, twin
	}
	return databases
}

// exactly writes one part of a name for a filter, which ignores case unless it is told not to.
func exactly(part string, keepCase bool) string {
	if keepCase || !plainName.MatchString(part) {
		return config.Literal(part)
	}
	return part
}
