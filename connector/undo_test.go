package connector

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// madeUp is a transaction's events, and the outlet and look-ups of an assembler that reads them.
// Of a script's steps, a small letter is a small rows event, and a capital one is too large to hold.
type madeUp struct {
	lookups
	events    []binlog.Event
	delivered []byte
	reads     int
}

func (m *madeUp) add(s *segment) error {
	m.delivered = append(m.delivered, s.images[0])
	return nil
}

func (*madeUp) hurry()                          {}
func (*madeUp) preview(*segment) error          { return nil }
func (*madeUp) signalled(*segment) error        { return nil }
func (*madeUp) defined(*ddl.Effect) error       { return nil }
func (*madeUp) discovered(*schemas.Table) error { return nil }

func (m *madeUp) read(_ offsets.Position, visit func(*binlog.Event) (bool, error)) error {
	m.reads++
	for i := range m.events {
		if done, err := visit(&m.events[i]); done || err != nil {
			return err
		}
	}
	return nil
}

func (m *madeUp) assembler(settings *config.Connector) (*assembler, error) {
	return newAssembler(surroundings{settings: settings, log: slog.New(slog.DiscardHandler), out: m, lookups: m},
		&start{history: loadHistory(&offsets.State{Checkpoint: new(offsets.Checkpoint)}, false)})
}

func queryEvent(text string) binlog.Event {
	const beforeText = 14 // an empty header, and no database
	return binlog.Event{Type: binlog.Query, Body: append(make([]byte, beforeText), text...)}
}

var tooLarge = make([]byte, holdLimit+1)

func (m *madeUp) play(script string, rowsOnly bool) error {
	for step := range strings.SplitSeq("BEGIN;"+script, ";") {
		event := queryEvent(step)
		if len(step) == 1 {
			event = binlog.Event{Type: binlog.WriteRows, Body: []byte(step)}
		} else if step == "crash" {
			event = binlog.Event{Type: binlog.Rotate}
		}
		m.events = append(m.events, event)
	}
	a, err := m.assembler(&config.Connector{Filter: new(config.Filter)})
	a.txn.opening.RowsOnly = rowsOnly
	for i := 0; err == nil && i < len(m.events); i++ {
		e := &m.events[i]
		if e.Type != binlog.WriteRows {
			err = a.apply(e)
			continue
		}
		images := e.Body
		if images[0] < 'a' {
			images = append(tooLarge[:0], images[0])[:len(tooLarge)]
		}
		a.txn.rowsEvents++
		err = a.hold(&heldSegment{
			segment: segment{op: envelope.OpCreate, images: images, rows: 1}, tally: a.tables.tally(schemas.TableID{}), serial: a.txn.rowsEvents - 1,
		})
	}
	return err
}

func TestUndoneRows(t *testing.T) {
	for _, c := range []struct {
		script, delivered, stop string
		rowsOnly                bool
		reads                   int
	}{
		{script: "a;b;ROLLBACK"},
		{script: "a;SAVEPOINT `Try`;b;ROLLBACK TO `try`;c;ROLLBACK TO try;d;COMMIT", delivered: "ad"},
		{script: "a;SAVEPOINT `É``\"`;b;SAVEPOINT `e`;ROLLBACK TO \"e`\"\"\";COMMIT", delivered: "a"},
		{script: "a;B;C;COMMIT", delivered: "aBC", rowsOnly: true},
		{script: "a;B;SAVEPOINT s;c;ROLLBACK TO s;d;COMMIT", delivered: "aBd", rowsOnly: true},
		{script: "a;B;SAVEPOINT s;C;ROLLBACK TO s;d;COMMIT", delivered: "aBd", rowsOnly: true, reads: 1},
		{script: "a;B;SAVEPOINT s;C;SAVEPOINT t;D;COMMIT", delivered: "aBCD", reads: 1},
		{script: "a;B;ROLLBACK", reads: 1},
		{script: "a;B;crash", reads: 1},
		{script: "a;B", stop: "ended inside it", reads: 1},
		{script: "A;ROLLBACK", delivered: "A", stop: "already published", rowsOnly: true},
		{script: "a;ROLLBACK TO s", stop: "not in the binlog"},
		{script: "A;ROLLBACK TO s", stop: "not in the binlog", reads: 1},
	} {
		var m madeUp
		err := m.play(c.script, c.rowsOnly)
		if string(m.delivered) != c.delivered || m.reads != c.reads || (err == nil) != (c.stop == "") || err != nil && !strings.Contains(err.Error(), c.stop) {
			t.Errorf("%s delivers %q after %d further reads, and ends with %v", c.script, m.delivered, m.reads, err)
		}
	}
}

// randomScript also returns the rows that stand, which it keeps as the server does: on a stack with the savepoints.
func randomScript(random *rand.Rand) (script, standing string) {
	var steps, stack []string
	for letter := 'a'; letter <= 'z'; {
		name := fmt.Sprint("s", random.IntN(3))
		switch at, choice := slices.Index(stack, name), random.IntN(12); {
		case choice < 3:
			steps, stack = append(steps, "SAVEPOINT "+name), append(slices.DeleteFunc(stack, func(s string) bool { return s == name }), name)
		case choice < 6 && at >= 0:
			steps, stack = append(steps, "ROLLBACK TO "+name), stack[:at+1]
		default:
			rows := string(letter)
			if letter++; choice == 11 {
				rows = strings.ToUpper(rows)
			}
			steps, stack = append(steps, rows), append(stack, rows)
		}
	}
	stack = slices.DeleteFunc(stack, func(s string) bool { return len(s) > 1 })
	return strings.Join(steps, ";"), strings.Join(stack, "")
}

func TestRandomSavepointsLeaveWhatTheyLeaveOnAStack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1000 {
		script, standing := randomScript(random)
		var committed, undone madeUp
		if err := committed.play(script+";COMMIT", i%2 == 0); err != nil || string(committed.delivered) != standing {
			t.Fatalf("%s delivers %q, not %q, and ends with %v", script, committed.delivered, standing, err)
		}
		if err := undone.play(script+";ROLLBACK", false); err != nil || len(undone.delivered) > 0 {
			t.Fatalf("%s;ROLLBACK delivers %q, and ends with %v", script, undone.delivered, err)
		}
	}
}
