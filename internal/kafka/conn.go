package kafka

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/binwire/binwire/internal/fault"
)

const (
	// silenceLimit is how long a broker may make no progress on a request before its connection is given up.
	silenceLimit = 10 * time.Second
	// brokerTimeout is how long a broker may wait for others on our behalf. It answers before we give up on it.
	brokerTimeout = 7 * time.Second
	// writeStep is how much of a request counts as progress when it has been written.
	writeStep = 256 << 10
	// maxResponseSize is well above the 100 MiB to which a broker limits a request, and so a batch, by default.
	maxResponseSize = 1 << 30
	// frameHeaderSize covers a response's length and correlation id.
	frameHeaderSize = 8
)

var (
	errSilent   = fmt.Errorf("no answer for %v", silenceLimit)
	errHungUp   = errors.New("it closed the connection")
	errNotKafka = errors.New("what answers there is not a Kafka listener of this security.protocol")
)

// conn is a connection to one broker, which answers requests in the order that they were sent. One goroutine at a
// time may send. The connection's own goroutine is always reading, so it sees at once when the broker hangs up.
type conn struct {
	socket   net.Conn
	origin   linkError // all of an error about this connection but its cause
	clientID string
	offered  map[int16]versionRange // by API key; constant after the handshake
	nextID   int32                  // belongs to the sender
	// mechanism is nil without SASL. renewAt belongs to the sender, and is zero if the login lasts for ever.
	mechanism sasl.Mechanism
	renewAt   time.Time

	mu       sync.Mutex
	pending  []*exchange
	watchdog *time.Timer // runs while pending is not empty
	cause    error       // why the connection ended; nil while it lives
	// mutedUntil is when a broker that enforces a quota will read from the connection again.
	mutedUntil time.Time
}

// exchange is a request that has been sent, and later its outcome.
type exchange struct {
	id   int32
	hold time.Duration // how long the request allows the broker to hold back its answer
	done chan struct{}

	frame []byte // the whole response, from its length on
	err   error
}

func (e *exchange) wait() ([]byte, error) {
	<-e.done
	return e.frame, e.err
}

// newConn takes over a socket. The connection lasts until it fails, is closed, or life ends.
func newConn(life context.Context, socket net.Conn, origin linkError, clientID string) *conn {
	c := &conn{socket: socket, origin: origin, clientID: clientID}
	c.watchdog = time.AfterFunc(silenceLimit, func() { c.fail(errSilent) })
	c.watchdog.Stop()
	stop := context.AfterFunc(life, c.close)
	go func() {
		defer stop()
		c.fail(fault.Guard(c.readResponses)())
	}()
	return c
}

func (c *conn) close() { c.fail(ErrClosed) }

func (c *conn) alive() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cause == nil
}

// fail ends the connection and every exchange on it. The first cause stands.
func (c *conn) fail(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cause != nil {
		return
	}
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		cause = errHungUp
	}
	c.cause = cause
	c.watchdog.Stop()
	_ = c.socket.Close() // nothing more can be done with it either way
	for _, e := range c.pending {
		e.err = c.origin.because(cause, true)
		close(e.done)
	}
	c.pending = nil
}

// correlationID returns the id for the next request.
func (c *conn) correlationID() int32 {
	c.nextID++
	return c.nextID
}

// send writes a whole request, without waiting for its answer. It does not use the bytes after it returns.
func (c *conn) send(id int32, request net.Buffers, hold time.Duration) *exchange {
	e := &exchange{id: id, hold: hold, done: make(chan struct{})}
	if err := c.enqueue(e); err != nil {
		e.err = err
		close(e.done)
		return e
	}
	for len(request) > 0 {
		c.progress(e)
		step := cutStep(&request)
		_, err := step.WriteTo(c.socket)
		if secured, ok := c.socket.(tlsSocket); ok && err == nil {
			err = secured.staged.Flush()
		}
		if err != nil {
			c.fail(err)
			break
		}
	}
	return e
}

// cutStep takes up to writeStep bytes off the front of a request.
func cutStep(request *net.Buffers) (step net.Buffers) {
	for room := writeStep; room > 0 && len(*request) > 0; {
		first := (*request)[0]
		n := min(room, len(first))
		step, room = append(step, first[:n]), room-n
		if (*request)[0] = first[n:]; n == len(first) {
			*request = (*request)[1:]
		}
	}
	return step
}

func (c *conn) enqueue(e *exchange) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cause != nil {
		return c.origin.because(c.cause, false)
	}
	c.pending = append(c.pending, e)
	return nil
}

// progress rewinds the watchdog, but only for the oldest exchange: the kernel accepts later requests even when the
// broker is frozen.
func (c *conn) progress(e *exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) > 0 && c.pending[0] == e {
		c.rewindLocked()
	}
}

// throttled notes the pause that an answer has announced. That silence is no sign of a dead broker.
func (c *conn) throttled(pause time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mutedUntil = time.Now().Add(pause)
	c.rewindLocked()
}

// rewindLocked starts the wait for the oldest exchange anew, or ends it if there is none.
func (c *conn) rewindLocked() {
	if len(c.pending) == 0 {
		c.watchdog.Stop()
		return
	}
	c.watchdog.Reset(max(time.Until(c.mutedUntil), 0) + c.pending[0].hold + silenceLimit)
}

func (c *conn) oldest() *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) == 0 {
		return nil
	}
	return c.pending[0]
}

func (c *conn) readResponses() error {
	reader := bufio.NewReader(c.socket)
	for {
		header, err := reader.Peek(frameHeaderSize)
		if err != nil {
			return err
		}
		e, length := c.oldest(), binary.BigEndian.Uint32(header)
		if e == nil || e.id != int32(binary.BigEndian.Uint32(header[4:])) || length < 4 || length > maxResponseSize {
			return errNotKafka
		}
		frame := make([]byte, 4+length)
		for rest := frame; len(rest) > 0; {
			n, err := reader.Read(rest)
			if err != nil {
				return err
			}
			rest = rest[n:]
			c.progress(e)
		}
		c.answer(e, frame)
	}
}

func (c *conn) answer(e *exchange, frame []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cause != nil {
		return
	}
	c.pending[0], c.pending = nil, c.pending[1:]
	c.rewindLocked()
	e.frame = frame
	close(e.done)
}
