package config

import "strings"

// Exclusions lists the expressions of table.exclude.list, if that is set.
func (f *Filter) Exclusions() []Wish {
	if f.tables.include {
		return nil
	}
	return f.tables.wishes(false)
}

// ColumnWishes lists the expressions of column.include.list or column.exclude.list.
func (f *Filter) ColumnWishes() []Wish { return f.columns.wishes(false) }

// OfDatabase reports whether the expression is for a database's name alone.
func (w Wish) OfDatabase() bool { return w.ofDatabase }

// Matches reports whether the expression matches a name as it stands.
func (w Wish) Matches(name string) bool {
	matched, _ := w.names.Matches(name) // one that backtracks too much is the Filter's to report
	return matched
}

// Spelled returns the expression with plain dots in place of escaped ones.
func (w Wish) Spelled() string { return unescapeDots.Replace(w.Expression) }

// Nearest returns the first of some names that the expression is the fewest typos away from, if any is near.
func (w Wish) Nearest(names []string) string {
	spellings := make([]spelling, len(names))
	for i, name := range names {
		spellings[i] = spelling{strings.ToLower(name), name}
	}
	return nearest(strings.ToLower(w.Spelled()), spellings)
}

// JoinPatterns writes expressions as the value of a list.
func JoinPatterns(expressions []string) string {
	escaped := make([]string, len(expressions))
	for i, expression := range expressions {
		escaped[i] = strings.ReplaceAll(expression, ",", `\,`)
	}
	return strings.Join(escaped, ",")
}
