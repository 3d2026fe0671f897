package library_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/test/stack"
)

func TestARowThatCannotBeDecodedRepeatsNothingWithinItsRun(t *testing.T) {
	const rows = 10_000
	capture := captureOf(t, "undecoded", "CREATE TABLE t (id INT PRIMARY KEY, pad TEXT); CREATE TABLE sized (size ENUM('s'))")
	eventsOf(t, capture)
	stack.Check(t, db.Exec("SET sql_log_bin=0; ALTER TABLE undecoded.sized MODIFY size ENUM('s','m')"))
	stack.Check(t, db.Exec(manyRows("undecoded.t", rows)+"; INSERT INTO undecoded.sized VALUES ('m')"))
	var seen int64
	err := capture.Each(t.Context(), func(e *envelope.Event) error {
		if seen++; e.After.Get("id") != seen {
			return fmt.Errorf("event %d is %s", seen, e.After.AppendJSON(nil))
		}
		return nil
	})
	if seen != rows || !strings.Contains(fmt.Sprint(err), "cannot publish undecoded.sized") {
		t.Errorf("got %d rows, want %d, and then %v", seen, rows, err)
	}
}
