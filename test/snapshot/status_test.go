package snapshot_test

import (
	"fmt"
	"slices"
	"testing"
)

// markers gives a topic's markers, with each run of "true" as one.
func (l *lab) markers(table string) (markers []string) {
	for _, e := range l.events(table) {
		if last := len(markers) - 1; last < 0 || e.Source.Snapshot != "true" || markers[last] != "true" {
			markers = append(markers, e.Source.Snapshot)
		}
	}
	return markers
}

func TestMarkers(t *testing.T) {
	t.Parallel()
	const opens, closes = "first_in_data_collection", "last_in_data_collection"
	for name, c := range map[string]struct {
		last    shape
		empties int
	}{
		"more empty tables than a pass takes": {textKey, 260},
		"no key at the end":                   {noKey, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, sharedDB, workers[plain])
			l.create("b", integerKey, slowRows)
			l.create("c", integerKey, 1)
			l.create("c0", integerKey, 0)
			l.create("d", noKey, 2)
			l.create("e", c.last, 5000)
			for i := range c.empties {
				l.exec(fmt.Sprintf("CREATE TABLE z%d (id INT PRIMARY KEY)", i))
			}
			l.start(slowPace)
			l.awaitRows("b", 20)
			l.config[paceKey] = "2000" // so that e outlasts a pass
			l.hurry()
			l.finish()
			for table, want := range map[string][]string{"b": {"first", "true", closes}, "c": {closes}, "d": {opens, closes}, "e": {opens, "true", "last"}} {
				if got := l.markers(table); !slices.Equal(got, want) {
					t.Errorf("%s is marked %q, want %q", table, got, want)
				}
			}
		})
	}
}

func TestStatusShowsProgress(t *testing.T) {
	t.Parallel()
	l := newLab(t, sharedDB, workers[plain])
	l.create("a", integerKey, slowRows)
	l.create("b", integerKey, slowRows)
	l.exec("ANALYZE TABLE a, b")
	l.start(slowPace)
	s := l.await("rows", func(s status) bool { return l.progressOf(s, "a").Rows >= slowPace })
	a, b := l.progressOf(s, "a"), l.progressOf(s, "b")
	if a.State != "reading" || b.State != "waiting" || b.Rows != 0 || a.Estimate < slowRows/2 || a.Estimate > slowRows*2 {
		t.Errorf("in the first table: %+v", s.Snapshot)
	}
	if a.SecondsLeft == nil || b.SecondsLeft == nil || *a.SecondsLeft < (a.Estimate-a.Rows)/slowPace/2 || *b.SecondsLeft <= *a.SecondsLeft {
		t.Errorf("the time left: %+v", s.Snapshot)
	}
	l.hurry()
	if b = l.progressOf(l.finish(), "b"); b.State != "done" || b.Rows != slowRows || b.Estimate != slowRows || *b.SecondsLeft != 0 {
		t.Errorf("at the end: %+v", b)
	}
}

func TestInterruptedTableWithoutAKey(t *testing.T) {
	t.Parallel()
	t.Run("its repeats are reported", func(t *testing.T) {
		l, _ := midway(t, plain, noKey, nil)
		l.hurry()
		reported := l.progressOf(l.finish(), "t").Repeated
		if repeats := l.expectInOrder("t"); repeats == 0 || repeats != reported {
			t.Errorf("%d rows were repeated, and %d reported", repeats, reported)
		}
	})
	t.Run("a transaction takes it back", func(t *testing.T) {
		l, _ := midway(t, exactlyOnce, noKey, nil)
		l.hurry()
		// On a slow machine, a part may have had to be committed by now.
		reported := l.progressOf(l.finish(), "t").Repeated
		if repeats := l.expectInOrder("t"); repeats != reported || repeats > 0 && repeats < 3*slowPace {
			t.Errorf("%d rows were repeated, and %d reported", repeats, reported)
		}
	})
}
