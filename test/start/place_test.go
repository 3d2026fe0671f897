package start_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

// A pass begins when the stream is at the binlog's end. A stream that is to stop there gets no heartbeat for being idle.
func TestAStreamShowsAtOnceThatItIsAtTheEnd(t *testing.T) {
	t.Parallel()
	s := use(t, stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MariaDB}))(t), table("t", 1))
	conn := stack.Must(mysql.Dial(patient(t), config.Database{Host: "127.0.0.1", Port: s.Port, User: "root", ConnectTimeout: time.Minute, SSLMode: config.SSLDisabled}))(t)
	stack.Must(conn.Inspect())(t)
	end, reached := s.here(), ""
	stream := stack.Must(binlog.Open(conn, binlog.Request{From: offsets.Position{ByGTID: true, GTIDs: end.gtids}, StopAtEnd: true}))(t)
	defer stream.Close()
	stack.Check(t, stream.Each(patient(t), func(e *binlog.Event) (bool, error) {
		reached = fmt.Sprint(e.File, ":", e.End)
		return false, nil
	}))
	if want := end.file + ":" + end.pos; reached != want {
		t.Errorf("the stream came to %s of %s", reached, want)
	}
}
