package start_test

import (
	"bytes"
	"io"
	"net"
	"strconv"
	"sync"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// interposer passes on what a client sends, and runs something before the first command that has a text.
type interposer struct {
	io.Writer
	text   []byte
	before func()
}

func (i interposer) Write(command []byte) (int, error) {
	if bytes.Contains(command, i.text) {
		i.before()
	}
	return i.Writer.Write(command)
}

// interpose returns the port of a way to the server that runs a script just before the first command with a text.
func (s server) interpose(text, script string) string {
	listener := stack.Must(net.Listen("tcp", "127.0.0.1:0"))(s.t)
	s.t.Cleanup(func() { _ = listener.Close() })
	once := sync.OnceFunc(func() {
		if err := s.Exec("USE s;" + script); err != nil {
			s.t.Error(err)
		}
	})
	// Either end's leaving is the usual way for a copy to end.
	relay := func(to io.Writer, from, other net.Conn) {
		_, _ = io.Copy(to, from)
		_ = other.Close()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			db, err := net.Dial("tcp", s.Addr())
			if err != nil {
				s.t.Error(err)
				return
			}
			go relay(interposer{db, []byte(text), once}, client, db)
			go relay(client, db, client)
		}
	}()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func TestDDLWhileAFirstStartReadsTheDefinitions(t *testing.T) {
	onBoth(t, table("t"), func(s server) {
		port := s.interpose("SHOW CREATE TABLE", insert("t", 1)+"ALTER TABLE t RENAME COLUMN id TO n")
		s.life(stack.Config{"database.port": port}).delivers([]string{`r t {"n":1}`})
	})
}
