package ledger

import (
	"fmt"
	"strings"
)

// Key is a kind of primary key.
type Key int

// The kinds. A TextKey is in mixed case, so the server's order of it is not that of its bytes.
const (
	NoKey Key = iota
	IntegerKey
	TextKey
)

// Table is one that a workload writes.
type Table struct {
	Name string
	Key  Key
}

// row is a row's own columns, or zero for no row. No two versions of any rows share a rev. The pad is rev, as eight digits, repeated.
type row struct{ id, rev, repeats int }

func (r row) code() string { return fmt.Sprintf("%c%d", "aBcDeFg"[r.id%7], r.id) }

// table models a table. Each column that an ALTER added is cN, with N as its only value.
type table struct {
	Table
	path string
	// rows are those that may be changed again. Inserts keep them at about enough, which is few, so that each key has a long history.
	rows   []row
	enough int
	// vacant are the ids of deleted rows.
	vacant []int
	// shapes lists the added columns of each version.
	shapes [][]int
}

func (t *table) shape() int { return len(t.shapes) - 1 }

func (t *table) definition() string {
	key := map[Key]string{NoKey: "KEY (id)", IntegerKey: "PRIMARY KEY (id)", TextKey: "code VARCHAR(12) PRIMARY KEY"}[t.Key]
	return fmt.Sprintf("CREATE TABLE %s (id INT NOT NULL, rev INT, pad MEDIUMTEXT, %s)", t.path, key)
}

func (t *table) image(r row, shape int) image {
	if r == (row{}) {
		return nil
	}
	i := image{"id": r.id, "rev": r.rev, "pad": strings.Repeat(fmt.Sprintf("%08d", r.rev), r.repeats)}
	if t.Key == TextKey {
		i["code"] = r.code()
	}
	for _, n := range t.shapes[shape] {
		i[fmt.Sprint("c", n)] = n
	}
	return i
}

func (t *table) history(r row) history {
	switch t.Key {
	case IntegerKey:
		return history{t.Name, fmt.Sprintf(`{"id":%d}`, r.id)}
	case TextKey:
		return history{t.Name, fmt.Sprintf(`{"code":%q}`, r.code())}
	}
	return history{table: t.Name}
}

// values gives a row's own columns, and their values in SQL.
func (t *table) values(r row) (columns, values []string) {
	columns, values = []string{"id", "rev", "pad"}, []string{fmt.Sprint(r.id), fmt.Sprint(r.rev), fmt.Sprintf("REPEAT('%08d', %d)", r.rev, r.repeats)}
	if t.Key == TextKey {
		return append(columns, "code"), append(values, "'"+r.code()+"'")
	}
	return columns, values
}

func (t *table) insertSQL(rows []row) string {
	columns, _ := t.values(row{})
	tuples := make([]string, len(rows))
	for i, r := range rows {
		_, values := t.values(r)
		tuples[i] = "(" + strings.Join(values, ", ") + ")"
	}
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", t.path, strings.Join(columns, ", "), strings.Join(tuples, ", "))
}

func (t *table) updateSQL(before, after row) string {
	assignments, values := t.values(after)
	for i := range assignments {
		assignments[i] += " = " + values[i]
	}
	return fmt.Sprintf("UPDATE %s SET %s WHERE %s", t.path, strings.Join(assignments, ", "), t.condition(before))
}

func (t *table) condition(r row) string {
	if t.Key == TextKey {
		return "code = '" + r.code() + "'"
	}
	return fmt.Sprint("id = ", r.id)
}
