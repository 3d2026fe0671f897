package capture_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/test/stack"
)

// runOn runs the connector until the test ends.
func (c *capture) runOn() *connector.Connector {
	c.t.Helper()
	running := connector.New(c.settings, c, connector.Options{Log: c.logger()})
	stopped := make(chan error, 1)
	go func() { stopped <- running.Run(c.t.Context()) }()
	c.t.Cleanup(func() { stack.Check(c.t, <-stopped) })
	return running
}

// awaitRecords waits for so many new ones that are wanted.
func (c *capture) awaitRecords(count int, wanted func(record) bool) {
	c.t.Helper()
	stack.Check(c.t, stack.Eventually(func() error {
		if count -= len(slices.DeleteFunc(c.records(), func(r record) bool { return !wanted(r) })); count > 0 {
			return fmt.Errorf("%d records are missing", count)
		}
		return nil
	}))
}

func isHeartbeat(r record) bool { return r.Op == "" }

func isOf(table string) func(record) bool {
	return func(r record) bool { return r.Source.Table == table }
}

func TestHeartbeatsOfAnIdleServer(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"heartbeat.interval.ms": "10"})
	c.runOn()
	c.awaitRecords(20, isHeartbeat)
}

func TestTheHeartbeatsStatementNeverHoldsUpTheStream(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"heartbeat.interval.ms": "20", "heartbeat.action.query": "UPDATE c.pulse SET n=n+1"})
	c.catchUp()
	running := c.runOn()
	awaitHealth := func(want string) {
		t.Helper()
		stack.Check(t, stack.Eventually(func() error {
			if got := fmt.Sprint(running.Status().Heartbeat); !strings.Contains(got, want) {
				return errors.New("the status says " + got)
			}
			return nil
		}))
	}
	awaitHealth("doesn't exist")
	c.exec("CREATE TABLE pulse (n INT); INSERT INTO pulse VALUES (0)")
	c.awaitRecords(3, isOf("pulse"))
	awaitHealth("<nil>")

	rival := stack.Must(c.db.Session())(t)
	defer func() { _ = rival.Close() }()
	stack.Check(t, rival.Exec("BEGIN;\nSELECT * FROM c.pulse FOR UPDATE;"))
	awaitHealth("has been running")
	c.exec("INSERT INTO t VALUES (1)")
	c.awaitRecords(1, isOf("t"))
	c.awaitRecords(2, isHeartbeat)
	stack.Check(t, rival.Exec("COMMIT"))
	awaitHealth("<nil>")
}

func TestAFailureThatRecursAtOnePlaceUsesUpTheRetries(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"errors.max.retries": "2", "retriable.restart.connector.wait.ms": "1"})
	c.cadence.Interval = stack.Patience
	c.catchUp()
	c.exec("INSERT INTO t VALUES (1)")
	c.broken = connector.Retry(io.ErrClosedPipe)
	ctx, cancel := context.WithTimeout(t.Context(), stack.Patience)
	defer cancel()
	if err := c.run(ctx); err == nil || !strings.Contains(err.Error(), "gave up after 2 retries") {
		t.Errorf("the connector ended with %v", err)
	}
}
