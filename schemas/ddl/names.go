package ddl

import (
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// sameName compares the names of columns or indexes, which never depend on case.
func sameName(a, b string) bool { return strings.EqualFold(a, b) }

func containsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return sameName(other, name) })
}

func findColumn(columns []schemas.Column, name string) int {
	return slices.IndexFunc(columns, func(c schemas.Column) bool { return sameName(c.Name, name) })
}

func findIndex(indexes []schemas.Index, name string) int {
	return slices.IndexFunc(indexes, func(i schemas.Index) bool { return sameName(i.Name, name) })
}

// compareNames orders tables by db.table.
func compareNames(a, b schemas.TableID) int {
	if a.Database == b.Database {
		return strings.Compare(a.Name, b.Name)
	}
	return strings.Compare(a.String(), b.String())
}

// distinct removes repeats, keeping the order of first appearance.
func distinct(ids []schemas.TableID) []schemas.TableID {
	seen := make(map[schemas.TableID]bool, len(ids))
	return slices.DeleteFunc(slices.Clone(ids), func(id schemas.TableID) bool {
		repeat := seen[id]
		seen[id] = true
		return repeat
	})
}
