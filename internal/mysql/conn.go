package mysql

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/go-mysql-org/go-mysql/client"
	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/config"
)

// silence is how long the server may say nothing, until the login is over, before the connection counts as lost.
const silence = 8 * time.Second

// Conn is a connection to MySQL.
type Conn struct {
	client   *client.Conn
	socket   *socket
	settings config.Database
	unwatch  func() bool
	// server is what Inspect found.
	server    Server
	encrypted bool
	// end is the last that BinlogEnd read, at endReadAt.
	end       BinlogEnd
	endReadAt time.Time
	// statement is the id of the last one that Select prepared, or 0.
	statement uint32
}

// Dial connects and logs in. The connection is closed when ctx ends.
func Dial(ctx context.Context, settings config.Database) (*Conn, error) {
	c := &Conn{settings: settings}
	raw, err := (&net.Dialer{Timeout: min(cmp.Or(settings.ConnectTimeout, silence), silence)}).DialContext(ctx, "tcp", c.Address())
	if err != nil {
		return nil, &lostError{fmt.Errorf("cannot reach MySQL at %s: %w; check the host and port (database.hostname, database.port), and that the server is up", c.Address(), err)}
	}
	c.socket = newSocket(raw)
	c.unwatch = context.AfterFunc(ctx, func() { _ = raw.Close() })
	if err := c.logIn(ctx); err != nil {
		c.Close()
		return nil, err
	}
	c.socket.raw.patience = settings.QueryTimeout
	defer c.allow(settings.ValidationTimeout)()
	if err := c.setUp(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Encrypted reports whether the connection uses TLS.
func (c *Conn) Encrypted() bool { return c.encrypted }

// allow sets how long the server may be silent, zero being for ever, and returns what restores the limit.
func (c *Conn) allow(patience time.Duration) (restore func()) {
	before := c.socket.raw.patience
	c.socket.raw.patience = patience
	return func() { c.socket.raw.patience = before }
}

// Address is the server's host and port.
func (c *Conn) Address() string {
	return net.JoinHostPort(c.settings.Host, strconv.Itoa(c.settings.Port))
}

// Query runs one statement and returns its rows as text. NULL is the empty string.
func (c *Conn) Query(sql string) ([][]string, error) {
	result, err := c.client.Execute(sql)
	if err != nil {
		return nil, c.describe(err)
	}
	defer result.Close()
	if result.Resultset == nil {
		return nil, nil
	}
	rows := make([][]string, len(result.Values))
	for r, values := range result.Values {
		rows[r] = make([]string, len(values))
		for column := range values {
			text, err := result.GetString(r, column)
			if err != nil {
				return nil, fmt.Errorf("read the answer to %s: %w", sql, err)
			}
			rows[r][column] = strings.Clone(text) // the result's memory is reused
		}
	}
	return rows, nil
}

// value reads one expression.
func (c *Conn) value(expression string) (string, error) {
	rows, err := c.Query("SELECT " + expression)
	if len(rows) == 0 {
		return "", err
	}
	return rows[0][0], nil
}

// Command sends one command of the client protocol. Its answer comes through Read or ReadOK.
func (c *Conn) Command(payload []byte) error {
	c.client.ResetSequence()
	return c.describe(c.client.WritePacket(append(make([]byte, 4, 4+len(payload)), payload...)))
}

// ReadOK reads the answer to a command that has no result.
func (c *Conn) ReadOK() error {
	_, err := c.client.ReadOKPacket()
	return c.describe(err)
}

// Read reads the server's packets as raw bytes, after decryption.
func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.client.Read(p)
	return n, c.describe(err)
}

// Buffered reports whether bytes have arrived that Read has not yet looked at.
func (c *Conn) Buffered() bool { return c.socket.buffer.Buffered() > 0 }

// PacketError is the error that an error packet reports.
func (c *Conn) PacketError(packet []byte) error {
	const codeAndState = 9
	if len(packet) < codeAndState {
		return c.describe(gomysql.ErrMalformPacket)
	}
	return c.describe(c.client.HandleErrorPacket(bytes.Clone(packet)))
}

// Quit is Close for an idle connection, which the server would else count and log as aborted.
func (c *Conn) Quit() {
	_ = c.Command([]byte{gomysql.COM_QUIT}) // it is closed either way
	c.Close()
}

// Close ends the connection. It may be called at any time, and more than once.
func (c *Conn) Close() {
	c.unwatch()
	_ = c.socket.Close() // nothing is waiting to be written
}
