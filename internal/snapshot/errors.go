package snapshot

import (
	"errors"
	"fmt"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/mysql"
)

var (
	// ErrBusy is in the errors after which a pass should simply be tried again later.
	ErrBusy = errors.New("the snapshot has to wait")
	// ErrGone is in the problem of a table that was dropped or altered since its definition, or that
	// another session has locked. A later pass may well read it.
	ErrGone = errors.New("it cannot be read just now")
	// ErrNeedsLock is in the problem of a table that needs a lock which the grants or the settings forbid.
	ErrNeedsLock = errors.New("needs a lock")
	// ErrLater is the problem of a table that is left to a later pass, for no fault of its own.
	ErrLater = errors.New("it is left to a later pass")
	// ErrClosed ends the reading of a pass that was closed.
	ErrClosed = errors.New("the snapshot's views are closed")
)

// passing marks an error as ErrBusy if waiting may cure it.
func passing(err error) error {
	if !errors.Is(err, ErrBusy) && (mysql.IsLost(err) || isChanged(err)) {
		return fmt.Errorf("%w: %w", ErrBusy, err)
	}
	return err
}

// isBroken reports whether an error is the connection's, and not one table's.
func isBroken(err error) bool { return mysql.IsLost(err) && !isLocked(err) }

func isLocked(err error) bool {
	return mysql.Code(err) == gomysql.ER_LOCK_WAIT_TIMEOUT || mysql.Code(err) == gomysql.ER_LOCK_DEADLOCK
}

// isChanged reports whether a table is not as its definition says.
func isChanged(err error) bool {
	switch mysql.Code(err) {
	case gomysql.ER_BAD_DB_ERROR, gomysql.ER_NO_SUCH_TABLE, gomysql.ER_BAD_FIELD_ERROR, gomysql.ER_KEY_DOES_NOT_EXITS, gomysql.ER_TABLE_DEF_CHANGED:
		return true
	}
	return false
}

func isDenied(err error) bool {
	switch mysql.Code(err) {
	case gomysql.ER_DBACCESS_DENIED_ERROR, gomysql.ER_TABLEACCESS_DENIED_ERROR, gomysql.ER_COLUMNACCESS_DENIED_ERROR, gomysql.ER_SPECIFIC_ACCESS_DENIED_ERROR:
		return true
	}
	return false
}

// explain words the server's refusal to read a table as that table's problem.
func (t *table) explain(err error) error {
	switch {
	case isChanged(err) || isLocked(err):
		return fmt.Errorf("table %s: %w: %w", t.Table.ID, ErrGone, err)
	case isDenied(err):
		return fmt.Errorf("table %s may not be read: %w; run GRANT SELECT ON %s TO the connector's account, or leave the table out with table.exclude.list",
			t.Table.ID, err, t.Table.ID.Quoted())
	}
	return fmt.Errorf("read table %s: %w", t.Table.ID, err)
}
