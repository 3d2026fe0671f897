package capture_test

import (
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

func TestAKilledReadIsNotTakenForTheEnd(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	c := newCapture(t, db, "CREATE TABLE t (b LONGBLOB)", nil)
	connect := func() (*mysql.Conn, offsets.Position) {
		conn := stack.Must(c.dial())(t)
		server, end := stack.Must(conn.Inspect())(t), stack.Must(conn.BinlogEnd())(t)
		return conn, offsets.Position{Server: server.UUID, File: end.File, Pos: end.Pos, ByGTID: true, GTIDs: end.Executed}
	}
	open := func(conn *mysql.Conn, from offsets.Position) *binlog.Stream {
		stream := stack.Must(binlog.Open(conn, binlog.Request{From: from, StopAtEnd: true}))(t)
		t.Cleanup(stream.Close)
		return stream
	}
	drain := func(stream *binlog.Stream) error {
		return stream.Each(t.Context(), func(*binlog.Event) (bool, error) { return false, nil })
	}
	_, start := connect()
	c.exec(strings.Repeat("INSERT INTO t VALUES (REPEAT('x',200000)); ", 200) + "DO 1") // more than the sockets hold
	conn, end := connect()
	id := stack.Must(conn.Query("SELECT CONNECTION_ID()"))(t)[0][0]
	killed := open(conn, start)
	whole := map[offsets.Position]*mysql.Conn{}
	for _, from := range []offsets.Position{start, end, {File: start.File, Pos: start.Pos}, {File: end.File, Pos: end.Pos}} {
		whole[from], _ = connect()
	}

	time.Sleep(2100 * time.Millisecond) // until then, an early end is put down to a file that is not yet synced
	c.exec("KILL QUERY " + id)
	err := drain(killed)
	if t.Log(err); !mysql.IsLost(err) {
		t.Errorf("the killed read ended in: %v", err)
	}
	for from, conn := range whole {
		if err := drain(open(conn, from)); err != nil {
			t.Errorf("the read from %s ended in: %v", from, err)
		}
	}
}
