package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A large transaction has more than 10 MB of rows, which binwire does not hold until the commit.
const largeRows, largeRepeats = 3000, 500

// step is a transaction, or an ALTER.
type step struct {
	statements []string
	kind       stepKind
}

type stepKind int

const (
	commits stepKind = iota
	rollsBack
	alters
)

// row is a row's own columns. Its pad is rev, as eight digits, repeated.
type row struct{ id, rev, repeats int }

func (r row) padSQL() string { return fmt.Sprintf("REPEAT('%08d', %d)", r.rev, r.repeats) }

// table models a table. Each column that an ALTER added is cN, with N as its only value.
type table struct {
	name  string
	keyed bool
	// rows are those that may be changed again.
	rows  []row
	added []int
}

func (t *table) image(r row) image {
	i := image{"id": r.id, "rev": r.rev, "pad": strings.Repeat(fmt.Sprintf("%08d", r.rev), r.repeats)}
	for _, n := range t.added {
		i[fmt.Sprint("c", n)] = n
	}
	return i
}

func (t *table) history(r row) history {
	if !t.keyed {
		return history{table: t.name}
	}
	return history{t.name, fmt.Sprintf(`{"id":%d}`, r.id)}
}

// workload draws steps from a seed, and enters the events that they make in a ledger.
type workload struct {
	random *rand.Rand
	tables []*table
	ledger ledger
	serial int
}

func newWorkload(seed uint64) *workload {
	return &workload{
		random: rand.New(rand.NewPCG(seed, 0)),
		tables: []*table{{name: "item", keyed: true}, {name: "note"}},
		ledger: ledger{},
	}
}

func (w *workload) next() int {
	w.serial++
	return w.serial
}

func (w *workload) anyTable() *table { return w.tables[w.random.IntN(3)/2] }

// draw makes a run of small transactions and ALTERs, with a large transaction among them if asked.
func (w *workload) draw(large bool) []step {
	const count = 60
	var steps []step
	for i := range count {
		switch chance := w.random.IntN(100); {
		case large && i == count/2:
			steps = append(steps, w.largeTransaction())
		case chance < 5:
			steps = append(steps, w.alter(w.anyTable()))
		case chance < 10:
			steps = append(steps, step{[]string{"INSERT INTO shop.item (id) VALUES (-1)"}, rollsBack})
		default:
			steps = append(steps, step{statements: w.changes(1 + w.random.IntN(4))})
		}
	}
	return steps
}

func (w *workload) largeTransaction() step {
	var statements []string
	for range 3 {
		_, insert := w.insert(w.anyTable(), largeRows/3, largeRepeats)
		statements = slices.Concat(statements, []string{insert}, w.changes(3))
	}
	return step{statements: statements}
}

func (w *workload) changes(count int) (statements []string) {
	for range count {
		statements = append(statements, w.change(w.anyTable()))
	}
	return statements
}

// change keeps few rows alive, so that each key has a long history.
func (w *workload) change(t *table) string {
	const fewRows = 12
	if len(t.rows) < fewRows {
		rows, statement := w.insert(t, 1+w.random.IntN(5), w.random.IntN(8))
		t.rows = append(t.rows, rows...)
		return statement
	}
	i := w.random.IntN(len(t.rows))
	switch chance := w.random.IntN(100); {
	case chance < 20:
		return w.delete(t, i)
	case chance < 35:
		return w.update(t, i, w.next())
	default:
		return w.update(t, i, t.rows[i].id)
	}
}

func (w *workload) insert(t *table, count, repeats int) (rows []row, statement string) {
	var values []string
	for range count {
		r := row{w.next(), w.next(), repeats}
		w.ledger.add(t.history(r), describe("c", nil, t.image(r)))
		rows, values = append(rows, r), append(values, fmt.Sprintf("(%d, %d, %s)", r.id, r.rev, r.padSQL()))
	}
	return rows, fmt.Sprintf("INSERT INTO shop.%s (id, rev, pad) VALUES %s", t.name, strings.Join(values, ", "))
}

func (w *workload) update(t *table, i, id int) string {
	before, after := t.rows[i], row{id, w.next(), w.random.IntN(8)}
	t.rows[i] = after
	if t.history(before) == t.history(after) {
		w.ledger.add(t.history(after), describe("u", t.image(before), t.image(after)))
	} else {
		w.enterDelete(t, before)
		w.ledger.add(t.history(after), describe("c", nil, t.image(after)))
	}
	return fmt.Sprintf("UPDATE shop.%s SET id = %d, rev = %d, pad = %s WHERE id = %d", t.name, after.id, after.rev, after.padSQL(), before.id)
}

func (w *workload) delete(t *table, i int) string {
	r := t.rows[i]
	t.rows = slices.Delete(t.rows, i, i+1)
	w.enterDelete(t, r)
	return fmt.Sprintf("DELETE FROM shop.%s WHERE id = %d", t.name, r.id)
}

func (w *workload) enterDelete(t *table, r row) {
	w.ledger.add(t.history(r), describe("d", t.image(r), nil))
	w.ledger.add(t.history(r), tombstone)
}

// alter moves the columns, so that a row decoded with the wrong definition cannot look right.
func (w *workload) alter(t *table) step {
	var clauses []string
	if len(t.added) > 0 && w.random.IntN(3) > 0 {
		clauses, t.added = append(clauses, fmt.Sprint("DROP COLUMN c", t.added[0])), t.added[1:]
	}
	if len(clauses) == 0 || w.random.IntN(2) == 0 {
		n, place := w.next(), []string{"FIRST", "AFTER id", "AFTER pad"}[w.random.IntN(3)]
		clauses, t.added = append(clauses, fmt.Sprintf("ADD COLUMN c%d INT NOT NULL DEFAULT %d %s", n, n, place)), append(t.added, n)
	}
	statement := fmt.Sprintf("ALTER TABLE shop.%s %s", t.name, strings.Join(clauses, ", "))
	w.ledger.add(history{table: schemaChanges}, statement)
	return step{[]string{statement}, alters}
}
