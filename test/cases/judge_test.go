package cases

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/binwire/binwire/test/stack"
)

// history is what a case did to its database.
type history struct{ setUp, stream []step }

// loaded is the state between the set-up and the stream.
func (h history) loaded() tables { return h.setUp[len(h.setUp)-1].committed }

func (h history) tableNames() map[string]bool {
	names := map[string]bool{}
	for _, s := range slices.Concat(h.setUp, h.stream) {
		for name := range s.committed {
			names[name] = true
		}
	}
	return names
}

// judge checks a connector's events, which are listed by table.
func (w *watcher) judge(h history, events map[string][]*event) (faults []error) {
	for _, name := range slices.Sorted(maps.Keys(h.tableNames())) {
		if w.captures(name) {
			faults = append(faults, w.judgeTable(h, newReplay(name, events[name])))
			delete(events, name)
		}
	}
	for name, strays := range events {
		faults = append(faults, fmt.Errorf("%s is no captured table, but has events: %v", name, strays))
	}
	return faults
}

func (w *watcher) judgeTable(h history, r *replay) error {
	steps := h.stream
	if w.start == beforeSetUp {
		steps = slices.Concat(h.setUp, h.stream)
	} else if err := r.snapshot(h.loaded()); err != nil {
		return w.blame("the snapshot", h.setUp[len(h.setUp)-1], err)
	}
	for i, s := range steps {
		if r.table == w.script.unloggedCascade() && i >= len(steps)-len(h.stream) {
			break
		}
		taken, err := r.follow(s)
		if err == nil {
			err = w.checkExpected(s, r.table, taken)
		}
		if err != nil {
			return w.blame(s.sql, s, err)
		}
	}
	if len(r.events) > 0 {
		return fmt.Errorf("no statement explains %v", r.events)
	}
	return nil
}

// blame lets the events of a connector that must stop end early, but not be wrong.
func (w *watcher) blame(cause string, s step, err error) error {
	if errors.Is(err, errEventsMissing) && s.mayStop && w.mustStop() {
		return nil
	}
	return fmt.Errorf("at %.120s: %w", cause, err)
}

func (w *watcher) checkExpected(s step, table string, events []*event) error {
	expected := slices.DeleteFunc(slices.Clone(s.expected), func(e expectation) bool { return e.table != table })
	if len(expected) == 0 {
		return nil
	}
	expected = slices.DeleteFunc(expected, func(e expectation) bool { return !strings.Contains(w.name, e.scope) })
	if len(events) != len(expected) {
		return fmt.Errorf("want %d events of %s, got %v", len(expected), table, events)
	}
	var faults []error
	for i, want := range expected {
		if events[i].Op != want.op {
			return fmt.Errorf("want op %s, got %v", want.op, events[i])
		}
		for name, value := range want.fields {
			if got := events[i].subject()[name]; !sameJSON(got, value) {
				faults = append(faults, fmt.Errorf("in event %d, %s.%s is %.300s, want %s", i+1, table, name, got, value))
			}
		}
	}
	return errors.Join(faults...)
}

// sameJSON compares numbers by their digits, and strings however they are escaped.
func sameJSON(a, b json.RawMessage) bool {
	var x, y string
	if bytes.HasPrefix(a, []byte(`"`)) && bytes.HasPrefix(b, []byte(`"`)) {
		return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && x == y
	}
	return bytes.Equal(a, b)
}

// judgeStatus checks the status of a connector that has failed or caught up. Its findings about
// tables may trail the records by a checkpoint, so only those are worth asking for again.
func (w *watcher) judgeStatus() error {
	body, err := w.status()
	if err != nil {
		return err
	}
	var status struct {
		Tasks    []stack.State
		Diverged map[string]string `json:"diverged_tables"`
	}
	if err := json.Unmarshal(body, &status); err != nil || len(status.Tasks) != 1 {
		return fmt.Errorf("the status has no task: %s", body)
	}
	task := status.Tasks[0]
	if (task.State == "FAILED") != w.mustStop() {
		return stack.GiveUp(fmt.Errorf("the task is %s: %s", task.State, task.Trace))
	}
	if w.mustStop() {
		return mention(task.Trace, w.script.stopWords)
	}
	var diverged []string
	for _, name := range slices.Sorted(maps.Keys(status.Diverged)) {
		diverged = append(diverged, strings.TrimPrefix(name, w.script.database+"."))
	}
	want := w.script.diverged
	if w.config["skipped.operations"] == "none" && slices.ContainsFunc(w.script.stream, isTruncation) {
		want = nil // Its topic says so.
	}
	if table := w.script.unloggedCascade(); table != "" {
		want = slices.Sorted(slices.Values(append([]string{table}, want...)))
	}
	if !slices.Equal(diverged, want) {
		return fmt.Errorf("diverged are %v, want %q", status.Diverged, want)
	}
	return mention(string(body), w.script.statusWords)
}

func isTruncation(s *statement) bool { return truncation.MatchString(s.sql) }

func mention(text string, words []string) error {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return fmt.Errorf("the status lacks %q: %s", word, text)
		}
	}
	return nil
}
