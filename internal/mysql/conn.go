// Package mysql connects to a MySQL or MariaDB server, and reads what a binlog reader has
// to know of it. A Conn is for one goroutine, but for Close.
package mysql

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/go-mysql-org/go-mysql/client"
	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/config"
)

const (
	// silence is how long the server may say nothing, until the login is over, before the connection counts as lost.
	silence = 8 * time.Second
	// writeWait is how long the server waits for us to read.
	writeWait = 24 * time.Hour
	// lockWait bounds the time for which a query that DDL holds up also holds up the queries behind it.
	lockWait = 5 * time.Second
)

// Conn is a connection to MySQL.
type Conn struct {
	client   *client.Conn
	socket   *socket
	settings config.Database
	unwatch  func() bool
	// server is what Inspect found.
	server    Server
	encrypted bool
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
	if err := c.awaitGreeting(); err != nil {
		c.Close()
		return nil, err
	}
	login := &loginSocket{socket: c.socket, bare: append([]byte(settings.Password), 0)}
	dial := func(context.Context, string, string) (net.Conn, error) { return login, nil }
	if c.client, err = client.ConnectWithDialer(ctx, "tcp", c.Address(), settings.User, settings.Password, "", dial, c.chooseTLS); err != nil {
		c.Close()
		return nil, c.loginError(cmp.Or(login.refusal, err))
	}
	login.bare, c.socket.raw.patience = nil, settings.QueryTimeout
	defer c.allow(settings.ValidationTimeout)()
	if err := c.setUp(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// awaitGreeting keeps the login from a server of another kind, whose first bytes would be taken for a length.
func (c *Conn) awaitGreeting() error {
	start, err := c.socket.buffer.Peek(5)
	if err != nil {
		return c.describe(err)
	}
	// Three bytes of length, a sequence number, and the protocol's version or the mark of an error.
	if start[2] != 0 || start[4] != gomysql.ClassicProtocolVersion && start[4] != gomysql.ERR_HEADER {
		return Lost(obstacle{ErrNotMySQL, fmt.Errorf("what answers at %s does not speak MySQL's protocol; "+
			"set database.port to MySQL's own port, which is 3306 by default, and not that of its X protocol", c.Address())})
	}
	return nil
}

// Encrypted reports whether the connection uses TLS.
func (c *Conn) Encrypted() bool { return c.encrypted }

// setUp runs the user's statements, and then undoes what of them would change the meaning of ours.
func (c *Conn) setUp() error {
	// A reader that waits for a slow sink would outlast the default write timeout. Without
	// autocommit, a query would hold its snapshot and its locks for as long as the stream that follows it.
	// The server's limits on queries would cut short, or refuse, those for the tables' definitions.
	session := fmt.Sprintf("SET NAMES utf8mb4, autocommit=1, lock_wait_timeout=%d, net_write_timeout=%d, "+
		"sql_select_limit=%d, max_join_size=%[3]d, sql_big_selects=1 /*!50708 , max_execution_time=0 */ /*M! , max_statement_time=0 */",
		lockWait/time.Second, writeWait/time.Second, uint64(math.MaxUint64))
	if _, err := c.Query(session); err != nil || len(c.settings.InitialStatements) == 0 {
		return err
	}
	if c.settings.ReadOnly {
		if _, err := c.Query("SET SESSION TRANSACTION READ ONLY"); err != nil {
			return err
		}
	}
	for i, statement := range c.settings.InitialStatements {
		if _, err := c.Query(statement); err != nil {
			return fmt.Errorf("run statement %d of database.initial.statements: %w", i+1, err)
		}
	}
	_, err := c.Query(session)
	return err
}

// BeginStream readies the session for a request of the binlog, with the given assignments. No query may follow.
func (c *Conn) BeginStream(assignments string) error {
	if len(c.settings.InitialStatements) > 0 {
		if err := c.Command([]byte{gomysql.COM_RESET_CONNECTION}); err != nil {
			return err
		}
		if err := c.ReadOK(); err != nil {
			return err
		}
	}
	assignments += fmt.Sprintf(", net_write_timeout=%d", cmp.Or(c.settings.NetWriteSeconds, int(writeWait/time.Second)))
	if seconds := c.settings.NetReadSeconds; seconds > 0 {
		assignments += fmt.Sprintf(", net_read_timeout=%d", seconds)
	}
	_, err := c.Query("SET " + assignments)
	c.socket.raw.patience = c.settings.StreamTimeout
	return err
}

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
