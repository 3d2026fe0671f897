package files

import (
	"context"
	"errors"
	"net"
	"time"
)

const (
	dialTimeout = 10 * time.Second
	// silence is how long HDFS may leave a call unanswered. The library would wait for ever.
	silence = 30 * time.Second
	// largestFirstByte is that of the length of Hadoop's largest reply, 128 MiB.
	largestFirstByte = 8
)

var errNotNameNode = errors.New("what answers there is no name node")

// boundedConn gives up on a peer that falls silent. The library reads only while it awaits an answer.
type boundedConn struct {
	net.Conn
	// unproven is set on a name node's connection until its first reply.
	unproven bool
}

func dialBounded(toNameNode bool) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &boundedConn{Conn: conn, unproven: toNameNode}, nil
	}
}

func (c *boundedConn) Read(buffer []byte) (n int, err error) {
	if err = c.SetReadDeadline(time.Now().Add(silence)); err == nil {
		n, err = c.Conn.Read(buffer)
	}
	if c.unproven && n > 0 {
		// The library would take the "HTTP" of a name node's web port for a length, and allocate it.
		if c.unproven = false; buffer[0] > largestFirstByte {
			n, err = 0, errNotNameNode
		}
	}
	return n, err
}

func (c *boundedConn) Write(text []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(silence)); err != nil {
		return 0, err
	}
	return c.Conn.Write(text)
}
