package capture_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

// blobRows rows of fillBlobs are more than the sockets and a connector's budget hold.
const blobRows = 300

var fillBlobs = strings.Repeat("INSERT INTO t VALUES (REPEAT('x',200000)); ", blobRows) + "DO 1"

// killReads sends KILL QUERY to each session that is reading the binlog, and notes it.
func (c *capture) killReads(killed map[string]bool) {
	sessions, err := c.db.Query("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'")
	if err != nil {
		c.t.Error(err)
	}
	for _, session := range sessions {
		killed[session[0]] = true
		_ = c.db.Exec("KILL QUERY " + session[0]) // that of an earlier read may just have gone
	}
}

func TestAScanThatIsKilledAtOnceMissesNothing(t *testing.T) {
	onBoth(t, "CREATE TABLE t (b LONGBLOB)", func(c *capture) {
		dials := 0
		dial := func() (*mysql.Conn, error) {
			dials++
			conn := stack.Must(c.dial())(c.t)
			_, err := conn.Inspect()
			return conn, err
		}
		present := func() offsets.Position {
			conn := stack.Must(dial())(c.t)
			defer conn.Close()
			end := conn.LastEnd()
			return offsets.Position{Server: conn.Server().UUID, File: end.File, Pos: end.Pos, ByGTID: conn.Server().GTIDs, GTIDs: end.Executed}
		}
		scan := func(from offsets.Position, atFirstRows func()) (starts []uint64) {
			dials = 0
			stack.Must(binlog.Scan(c.t.Context(), dial, binlog.Request{From: from}, func(e *binlog.Event) (bool, error) {
				if e.Type == binlog.WriteRows || e.Type == binlog.WriteRowsV1 {
					if starts = append(starts, e.Start); len(starts) == 1 {
						atFirstRows()
					}
				}
				return false, nil
			}))(c.t)
			return starts
		}
		c.exec("FLUSH BINARY LOGS")
		start := present()
		c.exec(fillBlobs)
		want := c.starts(c.either("Write_rows", "Write_rows_v1"))
		if got := scan(start, func() { c.killReads(map[string]bool{}) }); dials < 2 || len(want) != blobRows || !slices.Equal(got, want) {
			c.t.Errorf("the killed scan met %d rows events in %d reads, and the server lists %d", len(got), dials, len(want))
		}
		for _, from := range []offsets.Position{start, present()} {
			if scan(from, func() {}); dials != 1 {
				c.t.Errorf("the scan from %s took %d reads", from, dials)
			}
		}
	})
}

func TestAStreamThatIsKilledAgainAndAgainStillComesToTheEnd(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE t (b LONGBLOB)", nil)
	library := connector.Capture{
		URL: "mysql://root@" + c.db.Addr() + "/c", StateFile: t.TempDir() + "/state", Options: connector.Options{StopAtEnd: true, Log: c.logger()},
	}
	rows, killed := 0, map[string]bool{}
	count := func(*envelope.Event) error {
		if rows%10 == 0 {
			c.killReads(killed)
		}
		rows++
		return nil
	}
	stack.Check(t, library.Each(t.Context(), count))
	c.exec(fillBlobs + "; " + fillBlobs)
	if stack.Check(t, library.Each(t.Context(), count)); rows != 2*blobRows || len(killed) < 2 {
		t.Errorf("%d rows after %d reads were killed; want %d, after at least 2", rows, len(killed), 2*blobRows)
	}
}
