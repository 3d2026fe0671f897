package snapshot_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/binwire/binwire/test/stack"
)

// image is a row's JSON values, by column.
type image map[string]json.RawMessage

// agrees leaves out the columns that an ALTER has added in between.
func (i image) agrees(later image) bool {
	for column, value := range i {
		if string(later[column]) != string(value) {
			return false
		}
	}
	return true
}

type event struct {
	key           string
	Op            string
	Before, After image
	Source        struct{ Snapshot string }
	Transaction   struct{ ID string }
}

func (e event) String() string {
	return fmt.Sprintf("%s %s of %s to %s", e.Op, e.key, e.Before, e.After)
}

// events reads a table's topic, but for its tombstones. Where there is no key, n stands in.
func (l *lab) events(table string) (events []event) {
	l.t.Helper()
	for _, record := range stack.Must(broker.Read(stack.Committed, l.topic(table)))(l.t) {
		if record.Value == nil {
			continue
		}
		e := event{key: string(record.Key)}
		l.check(json.Unmarshal(record.Value, &e))
		if record.Key == nil {
			if e.key = string(e.After["n"]); e.After == nil {
				e.key = string(e.Before["n"])
			}
		}
		events = append(events, e)
	}
	return events
}

// replay is what a consumer makes of a topic.
type replay struct {
	rows map[string]image
	// repeats counts the reads of keys that were alive, and flaws lists all else that a clean changelog lacks.
	repeats int
	flaws   []string
}

func (r *replay) apply(e event) {
	last, alive := r.rows[e.key]
	switch {
	case e.Op == "t":
		clear(r.rows)
		return
	case e.Op == "r" && alive:
		r.repeats++
	case e.Op == "c" && alive, e.Before != nil && (!alive || !last.agrees(e.Before)):
		r.flaws = append(r.flaws, fmt.Sprintf("%v follows %s", e, last))
	}
	if r.rows[e.key] = e.After; e.After == nil {
		delete(r.rows, e.key)
	}
}

// expectEqual checks that replaying a topic gives its table.
func (l *lab) expectEqual(table string) *replay {
	l.t.Helper()
	r := &replay{rows: map[string]image{}}
	for _, e := range l.events(table) {
		r.apply(e)
	}
	surplus := map[string]int{}
	for _, row := range r.rows {
		surplus[fmt.Sprintf("n=%s,rev=%s", row["n"], row["rev"])]++
	}
	for _, row := range l.query("SELECT n, rev FROM " + table) {
		surplus[fmt.Sprintf("n=%s,rev=%s", row[0], row[1])]--
	}
	if maps.DeleteFunc(surplus, func(_ string, count int) bool { return count == 0 }); len(surplus) > 0 {
		l.t.Errorf("the topic of %s differs from it in %d rows; it has too many of %.500s", table, len(surplus), fmt.Sprint(surplus))
	}
	return r
}

// expectInOrder checks a table's topic for all but repeated reads, which it counts.
func (l *lab) expectInOrder(table string) (repeats int) {
	l.t.Helper()
	r := l.expectEqual(table)
	if len(r.flaws) > 0 {
		l.t.Errorf("the changelog of %s has %d flaws, such as %q", table, len(r.flaws), slices.Clip(r.flaws[:min(3, len(r.flaws))]))
	}
	return r.repeats
}

// expectClean checks that each life of a key starts with one r or c, that each before is the previous after, and that they add up to the table.
func (l *lab) expectClean(tables ...string) {
	l.t.Helper()
	for _, table := range tables {
		if repeats := l.expectInOrder(table); repeats > 0 {
			l.t.Errorf("%d rows of %s were read twice", repeats, table)
		}
	}
}
