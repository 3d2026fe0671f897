package cases

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// step is a statement, and the tables after it.
type step struct {
	*statement
	// pending has the changes of open transactions too.
	committed, pending tables
}

var (
	withoutRowEvents = regexp.MustCompile(`^(?i:ALTER|DROP|EXECUTE|RENAME|TRUNCATE) `)
	truncation       = regexp.MustCompile(`^(?i:TRUNCATE) `)

	errEventsMissing = errors.New("the events end too soon")
)

// replay rebuilds one table from its events, statement by statement.
type replay struct {
	table string
	// events are those still to come.
	events []*event
	// rows are the table's according to the events so far, and held are all that it has had.
	rows, held []row
	// forms has the published form of each value, which must be the same in snapshot and stream.
	forms   map[form][]byte
	lastTxn string
}

// form names a selected value under one schema.
type form struct {
	cell
	schemaType string
}

func newReplay(table string, events []*event) *replay {
	return &replay{table: table, events: events, forms: map[form][]byte{}}
}

// skipTo accepts a change that has no row events.
func (r *replay) skipTo(state tables) {
	r.rows = slices.Clone(state[r.table].rows)
	r.held = append(r.held, r.rows...)
}

// snapshot takes the events that must load the table.
func (r *replay) snapshot(state tables) error {
	_, err := r.reach(state, "r")
	return err
}

// follow takes the events of a step.
func (r *replay) follow(s step) (taken []*event, err error) {
	if withoutRowEvents.MatchString(s.sql) {
		r.skipTo(s.committed)
		if truncation.MatchString(s.sql) && len(r.events) > 0 && r.events[0].Op == "t" {
			taken, r.events = r.events[:1], r.events[1:]
		}
		return taken, nil
	}
	r.held = append(r.held, s.pending[r.table].rows...)
	if taken, err = r.reach(s.committed, "c", "u", "d"); err != nil || len(taken) == 0 {
		return taken, err
	}
	txn := taken[0].Source.GTID
	if txn == r.lastTxn || slices.ContainsFunc(taken, func(e *event) bool { return e.Source.GTID != txn }) {
		return nil, fmt.Errorf("the events of one commit do not have one GTID of their own: %v", taken)
	}
	r.lastTxn = txn
	return taken, nil
}

// reach applies events until the table is in a state.
func (r *replay) reach(state tables, ops ...string) (taken []*event, err error) {
	want := state[r.table]
	r.held = append(r.held, want.rows...)
	for !sameRows(r.rows, want.rows) {
		if len(r.events) == 0 {
			return nil, fmt.Errorf("%w: they give\n\t%v\nbut %s holds\n\t%v", errEventsMissing, r.rows, r.table, want.rows)
		}
		e := r.events[0]
		if !slices.Contains(ops, e.Op) {
			return nil, fmt.Errorf("%v: want an op among %q, to reach %v", e, ops, want.rows)
		}
		if err := errors.Join(checkShape(e, want.key), r.apply(e, want.key)); err != nil {
			return nil, fmt.Errorf("%v: %w", e, err)
		}
		taken, r.events = append(taken, e), r.events[1:]
	}
	return taken, nil
}

func checkShape(e *event, key []string) error {
	if (e.Before != nil) != (e.Op == "u" || e.Op == "d") || (e.After == nil) != (e.Op == "d") {
		return errors.New("it has the wrong images for its op")
	}
	if e.tombstoned != (e.Op == "d") {
		return errors.New("a tombstone must follow each delete, and nothing else")
	}
	if !slices.EqualFunc(e.keyColumns, key, func(f field, name string) bool { return f.Field == name }) {
		return fmt.Errorf("its key is %s, but the table's is %q", e.key, key)
	}
	for _, name := range key {
		if !bytes.Equal(e.key[name], e.subject()[name]) || e.Op == "u" && !bytes.Equal(e.key[name], e.Before[name]) {
			return fmt.Errorf("its key %s is not its row's", e.key)
		}
	}
	return nil
}

func (r *replay) apply(e *event, key []string) error {
	if e.Before != nil {
		i := slices.IndexFunc(r.rows, e.row(e.Before).shows)
		if i < 0 {
			return fmt.Errorf("it does not chain: the events before it give %v", r.rows)
		}
		if err := r.checkForms(e, e.Before, r.rows[i]); err != nil {
			return err
		}
		r.rows = slices.Delete(r.rows, i, i+1)
	}
	if e.After == nil {
		return nil
	}
	i := slices.IndexFunc(r.held, e.row(e.After).shows)
	if i < 0 {
		return fmt.Errorf("the table never held that row, only\n\t%v", slices.Compact(sortedRows(r.held)))
	}
	after := r.held[i]
	if len(key) > 0 && slices.ContainsFunc(r.rows, func(live row) bool { return sameKey(key, live, after) }) {
		return errors.New("it does not chain: its key is already live")
	}
	r.rows = append(r.rows, after)
	return r.checkForms(e, e.After, after)
}

func sameKey(key []string, a, b row) bool {
	return slices.EqualFunc(a, b, func(x, y cell) bool { return x == y || !slices.Contains(key, x.column) })
}

func (r *replay) checkForms(e *event, published image, selected row) error {
	for i, f := range e.columns {
		value, raw := form{selected[i], f.Type}, published[f.Field]
		if earlier, seen := r.forms[value]; seen && !bytes.Equal(earlier, raw) {
			return fmt.Errorf("%s is %.200s, but the same value was %.200s before", f.Field, raw, earlier)
		}
		r.forms[value] = raw
	}
	return nil
}
