package mysql

import (
	"bufio"
	"errors"
	"net"
	"os"
	"time"
)

// socket reads in large pieces, where TLS alone would ask for one record at a time.
type socket struct {
	net.Conn
	raw    *impatient
	buffer *bufio.Reader
}

func newSocket(conn net.Conn) *socket {
	raw := &impatient{Conn: conn, patience: silence}
	return &socket{raw, raw, bufio.NewReaderSize(raw, 128<<10)}
}

func (s *socket) Read(p []byte) (int, error) { return s.buffer.Read(p) }

// impatient bounds each wait for the server, unless its patience is 0. Time that we spend elsewhere does not count.
type impatient struct {
	net.Conn
	patience time.Duration
	// expired says that the last read waited in vain. go-mysql keeps only the text of such an error.
	expired bool
}

func (i *impatient) deadline() time.Time {
	if i.patience == 0 {
		return time.Time{}
	}
	return time.Now().Add(i.patience)
}

func (i *impatient) Read(p []byte) (int, error) {
	if err := i.SetReadDeadline(i.deadline()); err != nil {
		return 0, err
	}
	n, err := i.Conn.Read(p)
	i.expired = errors.Is(err, os.ErrDeadlineExceeded)
	return n, err
}

func (i *impatient) Write(p []byte) (int, error) {
	if err := i.SetWriteDeadline(i.deadline()); err != nil {
		return 0, err
	}
	return i.Conn.Write(p)
}
