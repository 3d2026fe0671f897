package doctor

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

// database is the examination of a connector's MySQL server.
type database struct {
	*draft
	connection, grants, binlog, serverID, filters, tables *check

	conn *mysql.Conn
	platform
	start *connector.Examination
	// readsBinlog says that the server has a binlog, and tells us its position.
	readsBinlog bool
	// visible are all tables that the account sees, and captured those that would be published.
	visible  []schemas.TableID
	captured []*schemas.Table
	// topics are those of the captured tables. One that depends on each row is empty.
	topics      []string
	topicsKnown bool
}

func newDatabase(d *draft) *database {
	return &database{
		draft: d, connection: newCheck("mysql", "MySQL connection"), grants: newCheck("grants", "Grants"), binlog: newCheck("binlog", "Binlog"),
		serverID: newCheck("server-id", "Server id"), filters: newCheck("filters", "Filters and masks"), tables: newCheck("tables", "Tables"),
	}
}

func (d *database) checks() []*check {
	return []*check{d.connection, d.grants, d.binlog, d.serverID, d.filters, d.tables}
}

func (d *database) examine(ctx context.Context) {
	if problems := d.connectionProblems(); len(problems) > 0 {
		skipAll(d.checks(), refusedKeys(problems))
		return
	}
	if left := harmless(&d.settings.Database); left > 0 {
		d.connection.skip("%s of database.initial.statements, which may change the server", count(left, "statement"))
	}
	if !d.connect(ctx) {
		skipAll(d.checks()[1:], "there is no connection to MySQL")
		return
	}
	defer d.conn.Close()
	d.checkEssentials(ctx)
	d.start = connector.Examine(d.settings, d.conn)
	d.checkRetention()
	d.checkGTIDs()
	d.checkOtherReaders(ctx)
	why := d.lacks(filterKeys)
	if why == "" {
		why = d.explain(d.readTables())
	}
	if why != "" {
		skipAll([]*check{d.filters, d.tables}, why)
		skipAll([]*check{d.grants, d.binlog}, "what depends on the tables")
		return
	}
	notices := d.start.Notices()
	d.checkFilters(notices, d.checkSelect(notices.Filters))
	d.checkSnapshotLocks()
	d.checkLogged()
	d.checkTables(notices.Cascades)
}

var (
	sessionStatement = regexp.MustCompile(`(?i)^(SET|USE)\s`)
	lastingStatement = regexp.MustCompile(`(?i)\b(GLOBAL|PERSIST|PERSIST_ONLY|PASSWORD|DEFAULT\s+ROLE|STATEMENT|RESOURCE|WRITE|\w+_read_only)\b|/\*`)
)

// harmless leaves of the user's statements those that only set up a session, such as SET ROLE, and counts the others.
// It also keeps a server that falls silent from holding us up.
func harmless(settings *config.Database) (left int) {
	kept := slices.DeleteFunc(slices.Clone(settings.InitialStatements), func(statement string) bool {
		return !sessionStatement.MatchString(statement) || lastingStatement.MatchString(statement)
	})
	left = len(settings.InitialStatements) - len(kept)
	if settings.InitialStatements = nil; len(kept) > 0 {
		settings.InitialStatements, settings.ReadOnly = kept, true // a SET can call a function that writes
	}
	settings.ValidationTimeout = min(settings.ValidationTimeout, answerWait)
	settings.QueryTimeout = min(cmp.Or(settings.QueryTimeout, answerWait), answerWait)
	return left
}

// explain words a failure to ask, or is empty for none. It ends a connection that has fallen silent, so that the
// questions which follow do not each wait as long.
func (d *database) explain(err error) string {
	if err == nil {
		return ""
	}
	if errors.Is(err, mysql.ErrSilent) {
		d.conn.Close()
	}
	return err.Error()
}

// failed reports whether a question has failed, and if so marks its check as incomplete.
func (d *database) failed(c *check, question string, err error) bool {
	if err != nil {
		c.skip("%s: %s", question, d.explain(err))
	}
	return err != nil
}

// checkEssentials makes the checks that validation shares.
func (d *database) checkEssentials(ctx context.Context) {
	var denials []*mysql.GrantError
	d.readsBinlog = true
	for _, err := range d.faults {
		if setting, wrong := errors.AsType[*mysql.SettingError](err); wrong {
			d.binlog.find(d.settingFinding(setting))
			d.readsBinlog = d.readsBinlog && setting.Variable != "log_bin"
			continue
		}
		d.readsBinlog = false
		if denial, denied := errors.AsType[*mysql.GrantError](err); denied {
			denials = append(denials, denial)
			d.binlog.skip("binlog-do-db and binlog-ignore-db, which take %s", denial.Privilege)
		} else {
			d.connection.find(fromError(MySQLFailure, hostKey, err))
		}
	}
	d.checkReplication(ctx, denials)
	d.checkOwnID()
}

func (d *database) readTables() (err error) {
	if d.visible, err = d.start.ListTables(); err != nil {
		return err
	}
	passing := slices.DeleteFunc(slices.Clone(d.visible), func(id schemas.TableID) bool { return !d.settings.Filter.Table(id.Database, id.Name) })
	if err := cmp.Or(d.settings.Filter.Err(), d.start.Read(passing)); err != nil {
		return err
	}
	for _, id := range passing {
		if d.start.Captures(id) {
			d.captured, d.topics = append(d.captured, d.start.Table(id)), append(d.topics, d.start.Topic(id))
		}
	}
	d.topicsKnown = true
	return nil
}
