// Package mysql connects to a MySQL server, and reads what a binlog reader has
// to know of it. A Conn is for one goroutine, but for Close.
package mysql

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/go-mysql-org/go-mysql/client"
	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/config"
)

const (
	// silence is how long the server may say nothing, at login or in the stream, before the connection counts as lost.
	silence = 8 * time.Second
	// queryTime is the same for a query, which may have to wait for a disk.
	queryTime = time.Minute
	// lockWait bounds the time for which a query that DDL holds up also holds up the queries behind it.
	lockWait = 5 * time.Second
)

// Conn is a connection to MySQL.
type Conn struct {
	client   *client.Conn
	socket   *socket
	settings config.Database
	unwatch  func() bool
}

// Dial connects and logs in. The connection is closed when ctx ends.
func Dial(ctx context.Context, settings config.Database) (*Conn, error) {
	c := &Conn{settings: settings}
	raw, err := (&net.Dialer{Timeout: min(settings.ConnectTimeout, silence)}).DialContext(ctx, "tcp", c.Address())
	if err != nil {
		return nil, &lostError{fmt.Errorf("cannot reach MySQL at %s: %w; check the host and port (database.hostname, database.port), and that the server is up", c.Address(), err)}
	}
	c.socket = newSocket(raw)
	c.unwatch = context.AfterFunc(ctx, func() { _ = raw.Close() })
	dial := func(context.Context, string, string) (net.Conn, error) { return c.socket, nil }
	if c.client, err = client.ConnectWithDialer(ctx, "tcp", c.Address(), settings.User, settings.Password, "", dial, c.chooseTLS); err != nil {
		c.Close()
		return nil, c.loginError(err)
	}
	// A replica's default write timeout is a minute, which a slow sink would outlast. Without
	// autocommit, a query would hold its snapshot and its locks for as long as the stream that follows it.
	if _, err := c.Query(fmt.Sprintf("SET NAMES utf8mb4, autocommit=1, lock_wait_timeout=%d, net_write_timeout=86400, sql_select_limit=%d", lockWait/time.Second, uint64(1<<64-1))); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// chooseTLS gives the mode "preferred", which go-mysql lacks: it encrypts if the server's greeting offers to.
func (c *Conn) chooseTLS(conn *client.Conn) error {
	if c.settings.SSLMode == config.SSLDisabled {
		return nil
	}
	header, err := c.socket.buffer.Peek(4)
	if err != nil {
		return err
	}
	packet, err := c.socket.buffer.Peek(4 + int(binary.LittleEndian.Uint16(header)))
	if err != nil {
		return err
	}
	const beforeFlags = 4 + 8 + 1 // a connection id, part of the scramble, a filler
	_, afterVersion, _ := bytes.Cut(packet[4:], []byte{0})
	if len(afterVersion) >= beforeFlags+2 && uint32(binary.LittleEndian.Uint16(afterVersion[beforeFlags:]))&gomysql.CLIENT_SSL != 0 {
		conn.SetTLSConfig(&tls.Config{InsecureSkipVerify: true}) // the mode encrypts without checking who answers, by definition
	}
	return nil
}

// Address is the server's host and port.
func (c *Conn) Address() string {
	return net.JoinHostPort(c.settings.Host, strconv.Itoa(c.settings.Port))
}

// Query runs one statement and returns its rows as text. NULL is the empty string.
func (c *Conn) Query(sql string) ([][]string, error) {
	c.socket.raw.patience = queryTime
	defer func() { c.socket.raw.patience = silence }()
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

// Close ends the connection. It may be called at any time, and more than once.
func (c *Conn) Close() {
	c.unwatch()
	_ = c.socket.Close() // nothing is waiting to be written
}
