package mysql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
)

// passing lists the server errors that a later attempt may not meet.
var passing = []uint16{
	gomysql.ER_CON_COUNT_ERROR, gomysql.ER_OUT_OF_RESOURCES, gomysql.ER_SERVER_SHUTDOWN, gomysql.ER_CANT_CREATE_THREAD,
	gomysql.ER_NET_READ_ERROR, gomysql.ER_NET_READ_INTERRUPTED, gomysql.ER_NET_ERROR_ON_WRITE, gomysql.ER_NET_WRITE_INTERRUPTED,
	gomysql.ER_TOO_MANY_USER_CONNECTIONS, gomysql.ER_USER_LIMIT_REACHED, gomysql.ER_LOCK_WAIT_TIMEOUT, gomysql.ER_LOCK_DEADLOCK,
	gomysql.ER_QUERY_INTERRUPTED, gomysql.ER_ABORTING_CONNECTION,
	gomysql.ER_MAX_PREPARED_STMT_COUNT_REACHED, gomysql.ER_NEED_REPREPARE,
	1927, // MariaDB's ER_CONNECTION_KILLED
	1969, // MariaDB's ER_STATEMENT_TIMEOUT
	3024, // ER_QUERY_TIMEOUT
	3032, // ER_SERVER_OFFLINE_MODE
	3169, // ER_SESSION_WAS_KILLED
	4031, // ER_CLIENT_INTERACTION_TIMEOUT
	6400, // ER_SERVER_OFFLINE_MODE_REASON, which MySQL 9 has beside 3032
	6401, // ER_SERVER_OFFLINE_MODE_USER, likewise
}

func isPassing(answer *gomysql.MyError) bool {
	// A Galera node that is out of its cluster uses the code with which a proxy refuses a command for good.
	unready := answer.Code == gomysql.ER_UNKNOWN_COM_ERROR && strings.HasPrefix(answer.Message, "WSREP")
	return unready || slices.Contains(passing, answer.Code)
}

// The obstacles on the way to a login, for errors.Is.
var (
	// ErrSilent is a server that has said nothing for too long.
	ErrSilent = errors.New("no answer")
	// ErrNotMySQL is a server that greets in another protocol.
	ErrNotMySQL = errors.New("not MySQL's protocol")
	// ErrNoTLS is a server without the TLS that the settings require.
	ErrNoTLS = errors.New("no usable TLS")
	// ErrNeedsTLS is a login that the settings keep from the TLS that it needs.
	ErrNeedsTLS = errors.New("TLS is needed")
	// ErrTrust is a certificate that we do not accept, or a store that cannot be read.
	ErrTrust = errors.New("an untrusted certificate")
	// ErrCertificateRefused is a server's refusal of our side of TLS.
	ErrCertificateRefused = errors.New("a refused certificate")
	// ErrLogin is a server's refusal of the account.
	ErrLogin = errors.New("a refused login")
)

// obstacle is an error in its own words that counts as one of the above.
type obstacle struct {
	kind error
	error
}

func (o obstacle) Is(target error) bool { return target == o.kind }

func (o obstacle) Unwrap() error { return o.error }

// GrantError is a refusal for want of a privilege.
type GrantError struct {
	Privilege string
	error
}

func (e *GrantError) Unwrap() error { return e.error }

// lostError is a failure of the network, or a passing one of the server.
type lostError struct{ error }

func (e *lostError) Unwrap() error { return e.error }

// Lost marks an error as one that connecting again may cure.
func Lost(err error) error { return &lostError{err} }

// IsLost reports whether connecting again may cure the error.
func IsLost(err error) bool {
	_, ok := errors.AsType[*lostError](err)
	return ok
}

// Code is the number of the server's error, or 0 if err is not one.
func Code(err error) uint16 {
	if answer, ok := errors.AsType[*gomysql.MyError](err); ok {
		return answer.Code
	}
	return 0
}

// IsUnreadable reports whether a table or database is gone, or hidden from this user.
func IsUnreadable(err error) bool {
	return slices.Contains([]uint16{gomysql.ER_BAD_DB_ERROR, gomysql.ER_NO_SUCH_TABLE, gomysql.ER_DBACCESS_DENIED_ERROR, gomysql.ER_TABLEACCESS_DENIED_ERROR, gomysql.ER_COLUMNACCESS_DENIED_ERROR}, Code(err))
}

func (c *Conn) describe(err error) error {
	if err == nil {
		return nil
	}
	answer, answered := errors.AsType[*gomysql.MyError](err)
	switch {
	case c.socket.raw.expired:
		return Lost(obstacle{ErrSilent, fmt.Errorf("MySQL at %s has been silent for %v; check the server and the network", c.Address(), c.socket.raw.patience)})
	case !answered:
		return Lost(fmt.Errorf("lost the connection to MySQL at %s: %w; check the server and the network", c.Address(), err))
	}
	err = fmt.Errorf("MySQL at %s answered: %w", c.Address(), answer)
	if isPassing(answer) {
		return Lost(err)
	}
	return err
}

// Needs adds the statement that cures a refusal for want of a global privilege.
func (c *Conn) Needs(privilege string, err error) error {
	if code := Code(err); code == gomysql.ER_SPECIFIC_ACCESS_DENIED_ERROR || code == gomysql.ER_ACCESS_DENIED_ERROR {
		return &GrantError{privilege, fmt.Errorf("%w; run GRANT %s ON *.* TO the account of user %q, then restart the connector", err, privilege, c.settings.User)}
	}
	return err
}
