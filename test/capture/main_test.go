// Package capture_test runs the connector against real MySQL, with a sink in memory.
package capture_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

// MariaDB has GTIDs in both.
var withGTIDs, withoutGTIDs *stack.MySQL

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		if withGTIDs, err = stack.StartMySQL(stack.MySQLConfig{}); err == nil {
			withoutGTIDs, err = stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true, Options: []string{"--server-id=2"}})
		}
		return err
	})
}

// capture is one connector on database `c`, which is made anew, and what it has delivered.
type capture struct {
	connector.Sink
	t        *testing.T
	db       *stack.MySQL
	settings *config.Connector

	// move is given to the next session, as if someone had set the offset.
	move *offsets.Move
	// afterCommit sees each update, on the goroutine that writes.
	afterCommit func(offsets.Update)
	// broken, if set, is what each write fails with.
	broken  error
	cadence connector.Cadence
	state   *offsets.State
	status  connector.Status
	log     bytes.Buffer

	mu     sync.Mutex
	output bytes.Buffer
	last   offsets.Checkpoint
}

// onBoth runs a test on a server with GTIDs and on one without.
func onBoth(t *testing.T, setUp string, test func(*capture)) {
	t.Helper()
	for name, db := range map[string]*stack.MySQL{"GTIDs": withGTIDs, "files": withoutGTIDs} {
		t.Run(name, func(t *testing.T) { test(newCapture(t, db, setUp, nil)) })
	}
}

func newCapture(t *testing.T, db *stack.MySQL, setUp string, more stack.Config) *capture {
	t.Helper()
	c := &capture{t: t, db: db, afterCommit: func(offsets.Update) {}}
	stack.Check(t, db.Exec("DROP DATABASE IF EXISTS c;\nCREATE DATABASE c;\n"))
	c.exec(setUp)
	c.configure(more)
	c.Sink = connector.RecordSink(c, connector.ValueLines, c.settings, new(offsets.Store), slog.New(slog.DiscardHandler))
	return c
}

func (c *capture) configure(more stack.Config) {
	c.t.Helper()
	properties := c.db.Connector("p", "c").With(stack.Config{"name": "c", "include.schema.changes": "false"}).With(more)
	c.settings = stack.Must(config.ParseConnector(properties, &config.Worker{MaxRecordBytes: 1 << 20}))(c.t)
}

// exec runs statements, separated by semicolons, in one session.
func (c *capture) exec(script string) {
	c.t.Helper()
	stack.Check(c.t, c.db.Exec(strings.ReplaceAll("USE c; "+script+";", ";", ";\n")))
}

func (c *capture) Write(lines []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.broken != nil {
		return 0, c.broken
	}
	return c.output.Write(lines)
}

func (c *capture) Open(ctx context.Context) (connector.Delivery, *offsets.State, error) {
	delivery, state, err := c.Sink.Open(ctx)
	if err == nil {
		state.Move, c.move, c.state = c.move, nil, state
	}
	return watched{delivery, c}, state, err
}

type watched struct {
	connector.Delivery
	capture *capture
}

func (w watched) Commit(ctx context.Context, update offsets.Update) (connector.Pending, error) {
	w.capture.last = update.Checkpoint
	w.capture.afterCommit(update)
	return w.Delivery.Commit(ctx, update)
}

func (w watched) Cadence() connector.Cadence { return w.capture.cadence }

func (c *capture) logger() *slog.Logger { return slog.New(slog.NewTextHandler(&c.log, nil)) }

// run is one life of the connector, which ends when it has caught up.
func (c *capture) run(ctx context.Context) error {
	running := connector.New(c.settings, c, connector.Options{Log: c.logger(), StopAtEnd: true})
	err := running.Run(ctx)
	c.status = running.Status()
	return err
}

func (c *capture) catchUp() {
	c.t.Helper()
	stack.Check(c.t, c.run(c.t.Context()))
}

// stops runs the connector into an error that has all the words.
func (c *capture) stops(words ...string) error {
	c.t.Helper()
	err := c.run(c.t.Context())
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			c.t.Fatalf("want a stop that names %q, got: %v", word, err)
		}
	}
	return err
}

// setOffset moves the connector to the offset at the end of the text.
func (c *capture) setOffset(text string) {
	c.t.Helper()
	text = text[strings.LastIndexByte(text, '{'):]
	to := stack.Must(offsets.ParseConnectOffset([]byte(text[:strings.IndexByte(text, '}')+1])))(c.t)
	c.move = &offsets.Move{To: &to}
}

// here is the end of the binlog, as an offset without GTIDs.
func (c *capture) here() string {
	c.t.Helper()
	status := c.binlogStatus()
	return fmt.Sprintf(`{"file":%q,"pos":%s}`, status[0], status[1])
}

// binlogStatus begins with the file and position at which the binlog ends.
func (c *capture) binlogStatus() []string {
	c.t.Helper()
	return stack.Must(c.db.Query(c.since84("SHOW BINARY LOG STATUS", "SHOW MASTER STATUS")))(c.t)[0]
}

// reset is the statement that empties the binlog and forgets its GTIDs.
func (c *capture) reset() string { return c.since84("RESET BINARY LOGS AND GTIDS", "RESET MASTER") }

func (c *capture) since84(statement, before string) string {
	if c.db.Version.AtLeast(stack.MySQL84) {
		return statement
	}
	return before
}

// either chooses by the kind of server.
func (c *capture) either(onMySQL, onMariaDB string) string {
	if c.db.IsMariaDB() {
		return onMariaDB
	}
	return onMySQL
}

// starts lists where the events of a type begin in the present file, as SHOW BINLOG EVENTS has them.
func (c *capture) starts(eventType string) (positions []uint64) {
	c.t.Helper()
	for _, row := range stack.Must(c.db.Query("SHOW BINLOG EVENTS IN '" + c.binlogStatus()[0] + "'"))(c.t) {
		if row[2] == eventType {
			positions = append(positions, stack.Must(strconv.ParseUint(row[1], 10, 64))(c.t))
		}
	}
	return positions
}

type event struct {
	Op            string
	Before, After json.RawMessage
	Source        struct {
		Table, File string
		Pos         uint64
		GTID, Query string
		Thread      *int64
	}
}

// take returns the events that have been delivered since it was last called.
func (c *capture) take() []event { return takeAs[event](c) }

func takeAs[T any](c *capture) (values []T) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	for line := range bytes.Lines(c.output.Bytes()) {
		var value T
		stack.Check(c.t, json.Unmarshal(line, &value))
		values = append(values, value)
	}
	c.output.Reset()
	return values
}

// delivered compares the new events, each as its operation, table and row.
func (c *capture) delivered(want ...string) {
	c.t.Helper()
	var got []string
	for _, e := range c.take() {
		row := e.After
		if e.Op == "d" {
			row = e.Before
		}
		got = append(got, fmt.Sprintf("%s %s %s", e.Op, e.Source.Table, row))
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("delivered\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// follows runs statements, catches up, and compares what that delivered.
func (c *capture) follows(script string, want ...string) {
	c.t.Helper()
	c.exec(script)
	c.catchUp()
	c.delivered(want...)
}

// deliveredInOrder checks that the new events have the ids from 1 to count.
func (c *capture) deliveredInOrder(count int) {
	c.t.Helper()
	events := c.take()
	for i, e := range events {
		var row struct{ ID int }
		if err := json.Unmarshal(e.After, &row); err != nil || row.ID != i+1 {
			c.t.Fatal(errors.Join(fmt.Errorf("event %d has id %d", i+1, row.ID), err))
		}
	}
	if len(events) != count {
		c.t.Fatalf("%d events, want %d", len(events), count)
	}
}
