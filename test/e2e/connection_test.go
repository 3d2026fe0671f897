package e2e

import (
	"io"
	"math"
	"net"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/binwire/binwire/test/stack"
)

// cutter stands between the worker and MySQL, and cuts connections in the middle of an answer.
type cutter struct {
	listener net.Listener
	server   atomic.Pointer[stack.MySQL]
	// limits says, for each cut to come, how many bytes the connection may have carried.
	limits chan int64
	cuts   atomic.Int32
}

func startCutter(t *testing.T, db *stack.MySQL) *cutter {
	c := &cutter{listener: stack.Must(net.Listen("tcp", "127.0.0.1:0"))(t), limits: make(chan int64, 2)}
	c.server.Store(db)
	t.Cleanup(func() { _ = c.listener.Close() })
	go func() {
		for {
			client, err := c.listener.Accept()
			if err != nil {
				return
			}
			go c.relay(client)
		}
	}()
	return c
}

func (c *cutter) port() string { return strconv.Itoa(c.listener.Addr().(*net.TCPAddr).Port) }

// streamStart is more than any connection carries but the binlog's.
const streamStart = 1 << 20

func (c *cutter) relay(client net.Conn) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", c.server.Load().Addr())
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client) // Either side's end ends both.
		_ = server.Close()
	}()
	if _, err := io.CopyN(client, server, streamStart); err != nil {
		return
	}
	limit := int64(math.MaxInt64)
	select {
	case limit = <-c.limits:
	default:
	}
	if _, err := io.CopyN(client, server, limit-streamStart); err == nil {
		c.cuts.Add(1)
	} else if limit != math.MaxInt64 { // another connection, which read ahead, was cut first
		c.limits <- limit
	}
}

// The first cut comes when part of the large transaction is in Kafka, and the second while
// that part is read again.
func TestConnectionCutTwiceInOneTransaction(t *testing.T) {
	survive(t, []variant{plainByGTID, transactedByFile}, func(tr *trial) {
		c := startCutter(tr.t, tr.db)
		tr.reconfigure(stack.Config{"database.port": c.port()})
		c.limits <- 11 << 20
		c.limits <- 5 << 20
		tr.write(large)
		tr.awaitAll()
		if cuts := c.cuts.Load(); cuts != 2 {
			tr.t.Errorf("the connection was cut %d times, want 2", cuts)
		}
	})
}

func (tr *trial) reconfigure(more stack.Config) {
	tr.t.Helper()
	tr.check(tr.worker.StopConnector(connector))
	tr.check(tr.worker.Update(connector, tr.config.With(more)))
	tr.check(tr.worker.Resume(connector))
	tr.awaitTask("RUNNING")
}

// A stalled Kafka stalls the reading of the binlog, for longer than the server's default lets
// a write wait. That must cost nothing, and neither must the server's ending the connection.
func TestKafkaStalledBeyondNetWriteTimeout(t *testing.T) {
	impatient := variant{"default with GTIDs", 7, setup{mysql: stack.MySQLConfig{Options: []string{"--net-write-timeout=1"}}}, stack.Uncommitted}
	survive(t, []variant{impatient.withOwnBroker()}, func(tr *trial) {
		tr.check(tr.broker.Freeze())
		for range 4 { // More than the worker and the sockets hold.
			tr.write(large)
		}
		time.Sleep(3 * time.Second)
		readers := stack.Must(tr.db.Query("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"))(tr.t)
		if len(readers) != 1 {
			tr.t.Fatalf("%d connections read the binlog, want 1", len(readers))
		}
		tr.exec("KILL " + readers[0][0])
		tr.check(tr.broker.Thaw())
	})
}
