package connector

import (
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// tableIndex finds the tables that a signal names.
type tableIndex struct {
	tables []schemas.TableID
	byName map[string]schemas.TableID
}

func newTableIndex(tables []schemas.TableID) tableIndex {
	index := tableIndex{tables, map[string]schemas.TableID{}}
	for _, table := range tables {
		index.byName[table.String()] = table
	}
	return index
}

// find lists each table once, in the order of the expressions.
func (x tableIndex) find(expressions ...string) (tables []schemas.TableID, unmatched []string, err error) {
	seen := map[schemas.TableID]bool{}
	for _, expression := range expressions {
		named, err := x.named(strings.TrimSpace(expression))
		if err != nil {
			return nil, nil, err
		}
		if named == nil {
			unmatched = append(unmatched, expression)
		}
		for _, table := range named {
			if !seen[table] {
				seen[table], tables = true, append(tables, table)
			}
		}
	}
	return tables, unmatched, nil
}

var unquoter = strings.NewReplacer(`"`, "", "`", "")

// named returns the table that an expression spells out, perhaps in quotes, or else those that it matches.
func (x tableIndex) named(expression string) (found []schemas.TableID, err error) {
	if table, ok := x.byName[unquoter.Replace(expression)]; ok {
		return []schemas.TableID{table}, nil
	}
	names, err := config.NewNames("data-collections", expression)
	for i := 0; err == nil && i < len(x.tables); i++ {
		var matched bool
		if matched, err = names.Matches(x.tables[i].String()); matched {
			found = append(found, x.tables[i])
		}
	}
	return found, err
}
