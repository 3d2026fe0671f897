package capture_test

import (
	"context"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

func TestAnXATransactionDivergesItsTableAtTheCommit(t *testing.T) {
	const tables = plainTable + "; CREATE TABLE child (id INT PRIMARY KEY, v INT, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE); " +
		"INSERT INTO t VALUES (1); INSERT INTO child VALUES (1, 1)"
	for name, test := range map[string]struct {
		session, write, outcome string
		diverges                bool
	}{
		"a cascade":          {"DO 0", "DELETE FROM t", "COMMIT", true},
		"an undone cascade":  {"DO 0", "DELETE FROM t", "ROLLBACK", false},
		"a statement":        {"SET binlog_format=STATEMENT", "UPDATE child SET v = 2", "COMMIT", true},
		"a passed-over part": {"SET binlog_row_image=MINIMAL", "UPDATE child SET v = 2", "COMMIT", true},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCapture(t, withGTIDs, tables, stack.Config{"statement.events.handling.mode": "warn", "event.processing.failure.handling.mode": "warn"})
			logsCascades := len(stack.Must(c.db.Query("SHOW VARIABLES WHERE Variable_name = 'innodb_native_foreign_keys' AND Value = 'OFF'"))(t)) > 0
			c.catchUp()
			ctx, stop := context.WithCancel(t.Context())
			running, ended := connector.New(c.settings, c, connector.Options{Log: c.logger()}), make(chan error)
			go func() { ended <- running.Run(ctx) }()
			defer func() {
				stop()
				stack.Check(t, <-ended)
			}()
			diverged := func(absolved ...schemas.TableID) bool {
				stack.Check(t, running.Inspect().CatchUp(ctx, func(_ context.Context, s *connector.Standstill) error { return s.Absolve(absolved, false) }))
				return running.Status().Diverged["c.child"] != ""
			}
			c.exec(test.session + "; " + xa("'v'", test.write, "XA PREPARE ?"))
			if diverged(schemas.TableID{Database: "c", Name: "child"}) {
				t.Error("a verification has left the mark")
			}
			c.resolve("XA " + test.outcome + " 'v'")
			if got, want := diverged(), test.diverges && (!logsCascades || name != "a cascade"); got != want {
				t.Errorf("after the %s, diverged is %t", test.outcome, got)
			}
		})
	}
}
