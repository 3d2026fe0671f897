package connector

import (
	"strings"
	"testing"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// firstBytes is an outlet that keeps the first byte of each segment.
type firstBytes []byte

func (f *firstBytes) add(s *segment) error {
	*f = append(*f, s.images[0])
	return nil
}

func (*firstBytes) hurry() {}

// MySQL 8.4 cannot be made to log undone rows, so these transactions are made up.
// A small letter is a small rows event, and a capital one is too large to hold.
func TestUndoneRows(t *testing.T) {
	for _, c := range []struct{ script, delivered, stop string }{
		{"a;b;ROLLBACK", "", ""},
		{"a;SAVEPOINT `Try`;b;ROLLBACK TO `try`;c;ROLLBACK TO `try`;d;COMMIT", "ad", ""},
		{"SAVEPOINT s;a;SAVEPOINT t;b;SAVEPOINT s;c;ROLLBACK TO s;COMMIT", "ab", ""},
		{"a;B;SAVEPOINT s;c;ROLLBACK TO s;d;COMMIT", "aBd", ""},
		{"a;SAVEPOINT s;B;ROLLBACK TO s", "aB", "already published"},
		{"A;ROLLBACK", "A", "already published"},
		{"a;ROLLBACK TO s", "", "not in the binlog"},
	} {
		var out firstBytes
		a, err := newAssembler(surroundings{settings: new(config.Connector), out: &out},
			&start{history: loadHistory(&offsets.State{Checkpoint: new(offsets.Checkpoint)}, false)})
		for step := range strings.SplitSeq("BEGIN;"+c.script, ";") {
			switch {
			case err != nil:
			case len(step) > 1:
				const beforeText = 14 // an empty header, and no database
				err = a.apply(&binlog.Event{Type: binlog.Query, Body: append(make([]byte, beforeText), step...)})
			default:
				images := []byte(step)
				if step != strings.ToLower(step) {
					images = append(images, make([]byte, holdLimit)...)
				}
				err = a.hold(&heldSegment{segment: segment{op: envelope.OpCreate, images: images, rows: 1}, tally: a.tables.tally(schemas.TableID{})})
			}
		}
		if string(out) != c.delivered || (err == nil) != (c.stop == "") || err != nil && !strings.Contains(err.Error(), c.stop) {
			t.Errorf("%s delivers %q, and ends with %v", c.script, out, err)
		}
	}
}
