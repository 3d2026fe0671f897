package mysql

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"syscall"

	"github.com/go-mysql-org/go-mysql/client"
	gomysql "github.com/go-mysql-org/go-mysql/mysql"
)

func (c *Conn) logIn(ctx context.Context) (err error) {
	if err := c.awaitGreeting(); err != nil {
		return err
	}
	login := &loginSocket{socket: c.socket, bare: append([]byte(c.settings.Password), 0)}
	dial := func(context.Context, string, string) (net.Conn, error) { return login, nil }
	if c.client, err = client.ConnectWithDialer(ctx, "tcp", c.Address(), c.settings.User, c.settings.Password, "", dial, c.chooseTLS); err != nil {
		return c.loginError(cmp.Or(login.refusal, err))
	}
	login.bare = nil
	return nil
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

func (c *Conn) loginError(err error) error {
	const secureTransportRequired, accountLocked, mariaDBAccountLocked = 3159, 3118, 4151
	if unsafe, ok := errors.AsType[unsafeError](err); ok {
		return unsafe.error
	}
	if refusal := c.tlsRefusal(err); refusal != nil {
		return refusal
	}
	// go-mysql has only words for this. Each further attempt would count towards max_connect_errors, and so get the host blocked.
	if Code(err) == 0 && strings.Contains(err.Error(), "auth plugin") {
		return obstacle{ErrLogin, fmt.Errorf("MySQL at %s asks for a kind of login that binwire lacks: %w; give the account (database.user) "+
			"caching_sha2_password, mysql_native_password or ed25519, by ALTER USER", c.Address(), err)}
	}
	err = c.describe(err)
	refuse := func(kind error, wayOn string) error { return obstacle{kind, fmt.Errorf("%w; %s", err, wayOn)} }
	switch Code(err) {
	case gomysql.ER_ACCESS_DENIED_ERROR, gomysql.ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
		if password := c.settings.Password; password != strings.TrimSpace(password) {
			return refuse(ErrLogin, "database.password begins or ends with a space, which counts, so remove it unless it is part of the password")
		}
		return refuse(ErrLogin, "check the user and password (database.user, database.password), and that the account may connect from this host, with the TLS and certificate that it requires")
	case gomysql.ER_PLUGIN_IS_NOT_LOADED: // MySQL answers an unknown user in the manner of a plugin drawn at random
		return refuse(ErrLogin, "check that the account exists (database.user), and if it does, give it a plugin that the server has, by ALTER USER")
	case gomysql.ER_HOST_NOT_PRIVILEGED:
		return refuse(ErrLogin, "create the account (database.user) for this host")
	case accountLocked, mariaDBAccountLocked:
		return refuse(ErrLogin, "unlock the account (database.user), by ALTER USER with ACCOUNT UNLOCK")
	case gomysql.ER_MUST_CHANGE_PASSWORD_LOGIN:
		return refuse(ErrLogin, "give the account (database.user) a new password, by ALTER USER with PASSWORD EXPIRE NEVER")
	case secureTransportRequired:
		return refuse(ErrNeedsTLS, "set database.ssl.mode=preferred")
	}
	return err
}

// unsafeError is our own refusal to log in. Another attempt would meet it again.
type unsafeError struct{ error }

// loginSocket makes up for what go-mysql gets wrong in a login without TLS. With TLS, it sees no packets.
type loginSocket struct {
	*socket
	// bare is the password as that answer has it, until the login is over.
	bare []byte
	// awaitsKey says that the server has been asked for the RSA key with which to encrypt the password.
	awaitsKey bool
	// refusal is kept here because go-mysql keeps only the text of a failed read or write.
	refusal error
}

// sha2Switch matches the start of a request to log in by one of the SHA-256 plugins, after its first byte.
var sha2Switch = regexp.MustCompile(`^(sha256|caching_sha2)_password\x00`)

func payloadOf(packet []byte) []byte { return packet[min(4, len(packet)):] }

func (s *loginSocket) refuse(why string) error {
	s.refusal = unsafeError{obstacle{ErrNeedsTLS, fmt.Errorf("the server at %s %s, on a connection without TLS; set database.ssl.mode=required", s.RemoteAddr(), why)}}
	return s.refusal
}

func (s *loginSocket) Read(p []byte) (int, error) {
	const scrambleSize = 20
	n, err := s.socket.Read(p)
	switch payload := payloadOf(p[:n]); {
	case s.bare == nil || len(payload) == 0:
	case s.awaitsKey && payload[0] == gomysql.ERR_HEADER: // go-mysql would take it for the key, and panic
		return 0, s.refuse("has no RSA key to protect the password")
	case payload[0] == gomysql.EOF_HEADER:
		// go-mysql takes the zero that ends the scramble for part of it, which garbles a password from its 21st byte on.
		if plugin := sha2Switch.Find(payload[1:]); plugin != nil && len(payload) == 1+len(plugin)+scrambleSize+1 {
			p[0]--
			n--
		}
	}
	return n, err
}

func (s *loginSocket) Write(packet []byte) (int, error) {
	const keyRequest = "\x02"
	if len(s.bare) > 1 && bytes.Equal(payloadOf(packet), s.bare) { // go-mysql sends it to any server that asks
		return 0, s.refuse("asks for the password in clear text")
	}
	s.awaitsKey = string(payloadOf(packet)) == keyRequest
	n, err := s.socket.Write(packet)
	// A server that turns a login down, as for its certificate, says why and hangs up. The read that follows gets the reason.
	if s.bare != nil && (errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)) {
		return len(packet), nil
	}
	return n, err
}
