package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A large transaction has more than 10 MB of rows, which binwire does not hold until the commit.
const largeRows, largeRepeats = 3000, 500

// Step is a transaction, or an ALTER.
type Step struct {
	statements []string
	kind       stepKind
}

type stepKind int

const (
	commits stepKind = iota
	rollsBack
	alters
)

// Workload draws steps from a seed, and enters the events that they make in its ledger.
type Workload struct {
	Ledger
	// StepsPerAlter says how rare ALTERs are.
	StepsPerAlter int

	random *rand.Rand
	serial int
}

// NewWorkload returns one for some tables of a database, which are empty.
func NewWorkload(seed uint64, database string, tables ...Table) *Workload {
	w := &Workload{
		Ledger:        Ledger{database: database, histories: map[history][]event{}},
		StepsPerAlter: 20, random: rand.New(rand.NewPCG(seed, 0)),
	}
	for _, t := range tables {
		w.tables = append(w.tables, &table{Table: t, path: database + "." + t.Name, enough: 12, shapes: [][]int{nil}})
	}
	return w
}

// Definition is the statement that creates a table.
func (w *Workload) Definition(table string) string { return w.table(table).definition() }

// Preload fills a table for a snapshot. The rows that later steps change are spread evenly among these.
func (w *Workload) Preload(name string, count int) Step {
	const spacing = 25
	t, rows := w.table(name), make([]row, count)
	for i := range rows {
		rows[i] = row{w.next(), w.next(), w.random.IntN(8)}
		w.add(t.history(rows[i]), event{op: opCreate, after: rows[i], shape: t.shape(), preloaded: true})
		if i%spacing == 0 {
			t.rows = append(t.rows, rows[i])
		}
	}
	t.enough = max(t.enough, len(t.rows))
	return Step{statements: []string{t.insertSQL(rows)}}
}

// Marker inserts one row, and returns its record's key.
func (w *Workload) Marker(name string) (_ Step, key string) {
	t := w.table(name)
	rows, statement := w.insert(t, 1, 0, w.next)
	return Step{statements: []string{statement}}, t.history(rows[0]).key
}

// Draw makes a run of small transactions and ALTERs, with a large transaction among them if asked.
func (w *Workload) Draw(large bool) []Step {
	const count = 60
	var steps []Step
	for i := range count {
		switch t := w.anyTable(); {
		case large && i == count/2:
			steps = append(steps, w.largeTransaction())
		case w.random.IntN(w.StepsPerAlter) == 0:
			steps = append(steps, w.alter(t))
		case w.random.IntN(20) == 0:
			steps = append(steps, Step{[]string{t.insertSQL([]row{{w.next(), w.next(), 0}})}, rollsBack})
		default:
			steps = append(steps, Step{statements: w.changes(1 + w.random.IntN(4))})
		}
	}
	return steps
}

func (w *Workload) next() int {
	w.serial++
	return w.serial
}

func (w *Workload) anyTable() *table { return w.tables[w.random.IntN(len(w.tables))] }

// anyID is often that of a deleted row, so that keys have several lives, and rows appear behind a snapshot's frontier.
func (w *Workload) anyID(t *table) int {
	if len(t.vacant) == 0 || w.random.IntN(4) == 0 {
		return w.next()
	}
	i := w.random.IntN(len(t.vacant))
	id := t.vacant[i]
	t.vacant = slices.Delete(t.vacant, i, i+1)
	return id
}

func (w *Workload) largeTransaction() Step {
	var statements []string
	for range 3 {
		_, insert := w.insert(w.anyTable(), largeRows/3, largeRepeats, w.next)
		statements = slices.Concat(statements, []string{insert}, w.changes(3))
	}
	return Step{statements: statements}
}

func (w *Workload) changes(count int) (statements []string) {
	for range count {
		statements = append(statements, w.change(w.anyTable()))
	}
	return statements
}

func (w *Workload) change(t *table) string {
	if len(t.rows) < t.enough {
		rows, statement := w.insert(t, 1+w.random.IntN(5), w.random.IntN(8), func() int { return w.anyID(t) })
		t.rows = append(t.rows, rows...)
		return statement
	}
	i := w.random.IntN(len(t.rows))
	switch chance := w.random.IntN(100); {
	case chance < 20:
		return w.delete(t, i)
	case chance < 35:
		return w.update(t, i, w.anyID(t))
	default:
		return w.update(t, i, t.rows[i].id)
	}
}

func (w *Workload) insert(t *table, count, repeats int, id func() int) (rows []row, statement string) {
	for range count {
		r := row{id(), w.next(), repeats}
		w.add(t.history(r), event{op: opCreate, after: r, shape: t.shape()})
		rows = append(rows, r)
	}
	return rows, t.insertSQL(rows)
}

func (w *Workload) update(t *table, i, id int) string {
	before, after := t.rows[i], row{id, w.next(), w.random.IntN(8)}
	t.rows[i] = after
	if t.history(before) == t.history(after) {
		w.add(t.history(after), event{op: opUpdate, before: before, after: after, shape: t.shape()})
	} else {
		w.enterDelete(t, before)
		w.add(t.history(after), event{op: opCreate, after: after, shape: t.shape()})
	}
	return t.updateSQL(before, after)
}

func (w *Workload) delete(t *table, i int) string {
	r := t.rows[i]
	t.rows = slices.Delete(t.rows, i, i+1)
	w.enterDelete(t, r)
	return fmt.Sprintf("DELETE FROM %s WHERE %s", t.path, t.condition(r))
}

func (w *Workload) enterDelete(t *table, r row) {
	t.vacant = append(t.vacant, r.id)
	w.add(t.history(r), event{op: opDelete, before: r, shape: t.shape()})
	w.add(t.history(r), event{op: opTombstone})
}

// alter moves the columns, so that a row decoded with the wrong definition cannot look right.
func (w *Workload) alter(t *table) Step {
	const mostAdded = 8
	var clauses []string
	added := slices.Clone(t.shapes[t.shape()])
	if len(added) >= mostAdded || len(added) > 0 && w.random.IntN(3) > 0 {
		clauses, added = append(clauses, fmt.Sprint("DROP COLUMN c", added[0])), added[1:]
	}
	if len(clauses) == 0 || w.random.IntN(2) == 0 {
		n, place := w.next(), []string{"FIRST", "AFTER id", "AFTER pad"}[w.random.IntN(3)]
		clauses, added = append(clauses, fmt.Sprintf("ADD COLUMN c%d INT NOT NULL DEFAULT %d %s", n, n, place)), append(added, n)
	}
	t.shapes = append(t.shapes, added)
	statement := fmt.Sprintf("ALTER TABLE %s %s", t.path, strings.Join(clauses, ", "))
	w.add(history{}, event{op: opAlter, statement: statement})
	return Step{[]string{statement}, alters}
}
