package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

const unlockTables = "UNLOCK TABLES"

// StaysLocked reports whether a table's engine has no views, so that it is locked for as long as it is read.
func StaysLocked(t *schemas.Table) bool {
	return !storage{engine: cmp.Or(t.Engine, "InnoDB")}.hasViews()
}

// lockAll leaves those of the tables locked that can be, and gives the others a problem.
func (r *Reader) lockAll(conn *mysql.Conn, tables []*table) error {
	why := "no unique index keeps its rows in order"
	if tables[0].held {
		why = "its engine has no transactions"
	}
	if !r.options.NoLocks {
		err := r.lock(conn, tables)
		// Debezium's documented grants allow only the global lock. It will do for the moment in which views open.
		if isDenied(err) && !tables[0].held {
			err = flushAndLock(conn, nil)
		}
		if err == nil || isBroken(err) {
			return err
		}
	}
	if err := r.lockEach(conn, tables, why); err != nil {
		return err
	}
	tables = slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return t.problem != nil })
	if len(tables) == 0 {
		return nil
	}
	return r.lock(conn, tables)
}

// lockEach locks one table at a time, and releases it at once. A table that cannot be locked gets a problem.
func (r *Reader) lockEach(conn *mysql.Conn, tables []*table, why string) error {
	for _, t := range tables {
		if r.options.NoLocks {
			t.problem = t.needsLock(why, "remove snapshot.locking.mode=none")
			continue
		}
		err := r.lock(conn, []*table{t})
		if err == nil {
			err = execute(conn, unlockTables)
		}
		switch {
		case err == nil:
		case isBroken(err):
			return err
		case mysql.Code(err) == gomysql.ER_SPECIFIC_ACCESS_DENIED_ERROR:
			t.problem = t.needsLock(why, "its writers never pause, so run GRANT RELOAD ON *.* TO the connector's account")
		case isDenied(err):
			t.problem = t.needsLock(why, "run GRANT SELECT, LOCK TABLES ON "+schemas.QuoteName(t.Table.ID.Database)+".* TO the connector's account")
		default:
			t.problem = t.explain(err)
		}
	}
	return nil
}

func (t *table) needsLock(why, way string) error {
	return fmt.Errorf("the snapshot of table %s %w, because %s; %s", t.Table.ID, ErrNeedsLock, why, way)
}

// lock keeps writers from tables. LOCK TABLES lets new writers pass while it waits, so busy ones
// starve it. FLUSH does not, but for the same reason it holds up every user of the tables meanwhile.
func (r *Reader) lock(conn *mysql.Conn, tables []*table) error {
	var names []string
	for _, t := range tables {
		names = append(names, t.Table.ID.Quoted())
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if !slices.ContainsFunc(tables, func(t *table) bool { return r.starved[t.Table.ID] }) {
		if err := execute(conn, "LOCK TABLES "+strings.Join(names, " READ,")+" READ"); !isLocked(err) {
			return err
		}
	}
	err := flushAndLock(conn, names)
	for _, t := range tables {
		r.starved[t.Table.ID] = err == nil
	}
	return err
}

// flushAndLock locks the named tables, or else the whole server. It lifts the session's READ ONLY
// for that one statement, which MySQL 9 counts as a write.
func flushAndLock(conn *mysql.Conn, names []string) error {
	if err := execute(conn, "SET SESSION TRANSACTION READ WRITE"); err != nil {
		return err
	}
	err := execute(conn, "FLUSH TABLES "+strings.Join(names, ",")+" WITH READ LOCK")
	return cmp.Or(execute(conn, "SET SESSION TRANSACTION READ ONLY"), err)
}
