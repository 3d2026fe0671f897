package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

const (
	// absentTable is a name that no table has. The server checks a grant before it looks for the table.
	absentTable = "binwire_doctor_f3a9c1e07b"
	// tablesPerProbe keeps a UNION well within the server's stack.
	tablesPerProbe = 50
)

func (d *database) grant(privileges, on string) Step {
	return sql("GRANT " + privileges + " ON " + on + " TO " + d.account)
}

// allOf names a database in a GRANT, where _ and % are wildcards unless partial_revokes is on.
func (d *database) allOf(database string) string {
	if d.variables["partial_revokes"] != "ON" {
		database = grantWildcards.Replace(database)
	}
	return schemas.QuoteName(database) + ".*"
}

// checkReplication adds what reading the binlog takes to the denials that have been met so far.
func (d *database) checkReplication(ctx context.Context, denials []*mysql.GrantError) {
	err := d.tryReplicating(ctx)
	if denial, denied := errors.AsType[*mysql.GrantError](err); denied {
		denials = append(denials, denial)
	} else if d.readsBinlog {
		d.failed(d.grants, "REPLICATION SLAVE", err)
	}
	if len(denials) == 0 {
		return
	}
	privileges := distinct(mapped(denials, func(e *mysql.GrantError) string { return e.Privilege }))
	denials = slices.CompactFunc(denials, func(a, b *mysql.GrantError) bool { return a.Privilege == b.Privilege })
	d.grants.find(Finding{
		ID: GrantReplication, Level: Fault, Property: userKey,
		Message: "The account may not read the binlog: it lacks " + strings.Join(privileges, " and ") + ".",
		Fix:     fix("Grant that. A role counts only if it is one of the account's default roles.", d.grant(strings.Join(privileges, ", "), "*.*")),
		refusal: refusal{userKey, errors.Join(mapped(denials, func(e *mysql.GrantError) error { return e })...)},
	})
}

// tryReplicating asks MySQL for its replicas, which takes the same grant as reading the binlog. MariaDB has to be asked
// for the binlog itself: without a server id, that displaces no reader.
func (d *database) tryReplicating(ctx context.Context) error {
	if !d.mariaDB {
		_, err := d.conn.Replicas()
		return err
	}
	conn, err := dial(ctx, &d.settings.Database)
	if err != nil {
		return err
	}
	end, _ := conn.BinlogEnd() // without a position, the first event of the oldest file will do
	stream, err := binlog.Open(conn, binlog.Request{From: offsets.Position{File: end.File, Pos: max(end.Pos, binlog.FirstPos)}, StopAtEnd: true})
	if err == nil {
		defer stream.Close()
		err = stream.Each(ctx, func(*binlog.Event) (bool, error) { return true, nil })
	}
	return conn.Needs("REPLICATION SLAVE", err)
}

// denies runs a statement that reads nothing, and reports whether it is refused for want of a grant.
func (d *database) denies(statement string) bool {
	_, err := d.conn.Query(statement)
	switch mysql.Code(err) {
	case gomysql.ER_DBACCESS_DENIED_ERROR, gomysql.ER_TABLEACCESS_DENIED_ERROR, gomysql.ER_COLUMNACCESS_DENIED_ERROR:
		return true
	case gomysql.ER_BAD_DB_ERROR, gomysql.ER_NO_SUCH_TABLE, gomysql.ER_WRONG_DB_NAME, gomysql.ER_WRONG_TABLE_NAME, gomysql.ER_TOO_LONG_IDENT:
	default:
		d.failed(d.grants, "the grants on the tables", err)
	}
	return false
}

func (d *database) deniesSelect(tables ...schemas.TableID) bool {
	return d.denies(strings.Join(mapped(tables, func(id schemas.TableID) string {
		return "SELECT 1 FROM " + id.Quoted() + " WHERE FALSE"
	}), " UNION ALL "))
}

// checkSelect returns those of the unmatched expressions that may only lack a grant.
func (d *database) checkSelect(unmatched []config.Wish) (hidden []config.Wish) {
	denied := d.deniedTables()
	advice := "Grant that, or leave the tables out."
	for _, wish := range unmatched {
		if id, spelled := spelledOut(wish); spelled && d.deniesSelect(id) {
			denied, hidden = append(denied, id), append(hidden, wish)
			advice = "Grant that. The server does not tell whether what it hides exists, so check the filters' spelling too."
		}
	}
	switch {
	case len(denied) > 0:
		d.grants.find(Finding{
			ID: GrantSelect, Level: Fault, Property: userKey, Message: "The account may not read tables that the filters ask for, which stops the connector at their first row.",
			Subjects: mapped(denied, func(id schemas.TableID) string { return strings.Replace(id.String(), absentTable, "*", 1) }),
			Fix:      fix(advice, d.selectGrants(denied)...),
		})
	case len(d.visible) == 0:
		return d.checkAnySelect(unmatched)
	default:
		d.checkWholeDatabases()
	}
	return hidden
}

func (d *database) checkAnySelect(unmatched []config.Wish) (hidden []config.Wish) {
	err := d.conn.CheckSelect()
	if _, denied := errors.AsType[*mysql.GrantError](err); !denied {
		d.failed(d.grants, "SELECT", err)
		return nil
	}
	d.grants.find(Finding{
		ID: GrantSelect, Level: Fault, Property: userKey, Message: "The account may not read any table.",
		Fix: fix("Grant SELECT on the databases to capture, or on all:", d.grant("SELECT", "*.*")),
	})
	return slices.DeleteFunc(slices.Clone(unmatched), isBare)
}

// deniedTables lists the captured tables that the account sees, but cannot read as far as it has to.
func (d *database) deniedTables() (denied []schemas.TableID) {
	var known []schemas.TableID
	for _, table := range d.captured {
		switch {
		case table.Unknown == "":
			known = append(known, table.ID)
		case d.denies("SHOW CREATE TABLE " + table.ID.Quoted()):
			denied = append(denied, table.ID)
		default:
			d.tables.skip("%s, whose definition cannot be read: %s", table.ID, table.Unknown)
		}
	}
	if !d.settings.Snapshot.ReadsRows {
		return denied
	}
	for some := range slices.Chunk(known, tablesPerProbe) {
		if d.deniesSelect(some...) {
			denied = append(denied, slices.DeleteFunc(slices.Clone(some), func(id schemas.TableID) bool { return !d.deniesSelect(id) })...)
		}
	}
	return denied
}

var tableExpression = regexp.MustCompile(`^\^?([\w-]+)(?:\\\.|\[\.\]|\.)(?:([\w-]+)\$?|[.\\[(].*|[\w-]+[^|]*)$`)

// spelledOut gives the table that an expression names. Its name is absentTable if only the database is spelled out.
func spelledOut(wish config.Wish) (_ schemas.TableID, spelled bool) {
	if wish.OfDatabase() {
		return schemas.TableID{Database: wish.Expression, Name: absentTable}, plainName.MatchString(wish.Expression)
	}
	parts := tableExpression.FindStringSubmatch(wish.Expression)
	switch {
	case parts == nil:
		return schemas.TableID{}, false
	case parts[2] == "":
		return schemas.TableID{Database: parts[1], Name: absentTable}, true
	}
	return schemas.TableID{Database: parts[1], Name: parts[2]}, true
}

// selectGrants grants no more than the tables, unless a database has too many of them.
func (d *database) selectGrants(tables []schemas.TableID) (steps []Step) {
	byDatabase := map[string][]string{}
	for _, id := range tables {
		byDatabase[id.Database] = append(byDatabase[id.Database], id.Name)
	}
	for _, database := range slices.Sorted(maps.Keys(byDatabase)) {
		names := distinct(byDatabase[database])
		if len(names) > maxSubjects || slices.Contains(names, absentTable) {
			steps = append(steps, d.grant("SELECT", d.allOf(database)))
			continue
		}
		for _, name := range names {
			steps = append(steps, d.grant("SELECT", schemas.TableID{Database: database, Name: name}.Quoted()))
		}
	}
	return steps
}

func databasesOf(tables []*schemas.Table) []string {
	return distinct(mapped(tables, func(t *schemas.Table) string { return t.ID.Database }))
}

func namesOf(tables []*schemas.Table) []string {
	return mapped(tables, func(t *schemas.Table) string { return t.ID.String() })
}

// checkWholeDatabases finds those of which the filters take any table, while the grants are for single ones.
func (d *database) checkWholeDatabases() {
	partial := slices.DeleteFunc(databasesOf(d.captured), func(database string) bool {
		return !d.settings.Filter.Table(database, absentTable) || !d.deniesSelect(schemas.TableID{Database: database, Name: absentTable})
	})
	if len(partial) > 0 {
		d.grants.find(Finding{
			ID: GrantDatabase, Level: Warning, Property: userKey, Subjects: partial,
			Message: "The filters capture whole databases of which the account may read only some tables. A row of any other would stop the connector.",
			Fix: fix("List the tables in table.include.list, or grant SELECT on all:",
				mapped(partial, func(database string) Step { return d.grant("SELECT", d.allOf(database)) })...),
		})
	}
}

func (d *database) checkSnapshotLocks() {
	if !d.settings.Snapshot.ReadsRows {
		return
	}
	listed := slices.DeleteFunc(slices.Clone(d.captured), func(t *schemas.Table) bool {
		matched, _ := d.settings.Snapshot.Tables.Matches(t.ID.String()) // a start reports an expression that backtracks too much
		return t.Unknown != "" || !matched && !d.settings.Snapshot.Tables.Empty()
	})
	held := slices.DeleteFunc(slices.Clone(listed), func(t *schemas.Table) bool { return !snapshot.StaysLocked(t) })
	if tables, steps := d.unlockable(held); len(tables) > 0 {
		d.grants.find(Finding{
			ID: GrantLock, Level: Fault, Property: userKey, Subjects: namesOf(tables),
			Message: "The snapshot has to lock tables whose engine has no transactions, and may not.",
			Fix:     fix("Convert them to InnoDB, or allow the lock:", steps...),
		})
	}
	locksAll, err := snapshot.LocksAll(d.conn)
	if d.failed(d.grants, "performance_schema", err) || !locksAll {
		return
	}
	if tables, steps := d.unlockable(listed); len(tables) > 0 {
		if d.denies("SELECT 1 FROM performance_schema.metadata_locks WHERE FALSE") && d.variables["performance_schema"] == "ON" {
			steps = []Step{d.grant("SELECT", "performance_schema.*")}
		}
		d.grants.find(Finding{
			ID: GrantCommits, Level: Fault, Property: userKey,
			Message: fmt.Sprintf("Without GTIDs, the snapshot of %s has to see in performance_schema which transactions are committing, "+
				"or else lock each table for a moment. It can do neither.", count(len(tables), "table")),
			Fix: fix("Turn GTIDs on, or allow one of the two:", steps...),
		})
	}
}

// unlockable returns those of some tables that a snapshot could not lock, and the steps that let it.
func (d *database) unlockable(tables []*schemas.Table) (_ []*schemas.Table, steps []Step) {
	denied := slices.DeleteFunc(databasesOf(tables), func(database string) bool {
		_, err := d.conn.Query("LOCK TABLES " + schemas.TableID{Database: database, Name: absentTable}.Quoted() + " READ")
		if !mysql.IsUnreadable(err) {
			d.failed(d.grants, "LOCK TABLES", err)
		}
		return mysql.Code(err) != gomysql.ER_DBACCESS_DENIED_ERROR
	})
	for _, database := range denied {
		// Only one of an account's grants on a database counts, so this one would hide a SELECT through a wildcard.
		steps = append(steps, d.grant("SELECT, LOCK TABLES", d.allOf(database)))
	}
	if d.settings.Snapshot.NoLocks {
		return tables, append(steps, property(ConnectorProperty, "snapshot.locking.mode", "minimal"))
	}
	return slices.DeleteFunc(slices.Clone(tables), func(t *schemas.Table) bool { return !slices.Contains(denied, t.ID.Database) }), steps
}
