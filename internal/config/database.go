package config

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Database says how to reach MySQL or MariaDB.
type Database struct {
	Host           string
	Port           int
	User, Password string
	ServerID       uint32
	SSLMode        SSLMode
	TLS            TLS
	// InitialStatements are run on each connection before its queries.
	InitialStatements []string
	// ReadOnly, which no property sets, has the server refuse their writes and all later ones.
	ReadOnly bool

	ConnectTimeout time.Duration
	// ValidationTimeout, QueryTimeout and StreamTimeout limit the server's silence while a new
	// connection is checked, after a query, and in the binlog stream. Zero is no limit.
	ValidationTimeout, QueryTimeout, StreamTimeout time.Duration
	// NetReadSeconds and NetWriteSeconds are the server's own limits on the stream, or 0 if they were not set.
	NetReadSeconds, NetWriteSeconds int

	// IgnoreGTIDs is gtid.ignore.on.recovery, and SkipPositionCheck is internal.log.position.check.enable=false.
	IgnoreGTIDs, SkipPositionCheck bool
	// GTIDSources is nil unless gtid.source.includes or gtid.source.excludes is set.
	GTIDSources *GTIDSources
}

// GTIDSources selects the servers whose transactions count.
type GTIDSources struct {
	list selection
	// keepRows is gtid.source.filter.dml.events=false.
	keepRows bool
}

// CountsSource reports whether a GTID's source, a UUID or MariaDB's domain-server, passes the gtid.source lists.
func (c *Connector) CountsSource(source string) bool {
	return c.Database.GTIDSources == nil || c.Filter.selects(&c.Database.GTIDSources.list, source)
}

// DropsRowsFrom reports whether the rows of a GTID source's transactions are left out. Its DDL is followed all the same.
func (c *Connector) DropsRowsFrom(source string) bool {
	return !c.CountsSource(source) && !c.Database.GTIDSources.keepRows
}

var databaseRows = slices.Concat(loginRows, sslRows, timeoutRows, positionRows)

var loginRows = table[connectorDraft]{
	require("database.hostname", "MySQL's host name or address", into(func(c *connectorDraft) *string { return &c.Database.Host }, hostName)),
	honour("database.port", "3306", "MySQL's port",
		into(func(c *connectorDraft) *int { return &c.Database.Port }, between(1, math.MaxUint16))),
	require("database.user", "the MySQL account", text(func(c *connectorDraft) *string { return &c.Database.User })),
	honour("database.password", "", "its password, taken with any space around it", parser[connectorDraft]{
		set: func(c *connectorDraft, value string) error {
			c.Database.Password = value
			return nil
		},
	}),
	require("database.server.id", "a replica id that no other server or connector uses",
		into(func(c *connectorDraft) *uint32 { return &c.Database.ServerID }, between[uint32](1, math.MaxUint32))),
	honour("database.initial.statements", "", "SQL for each new connection, with ; between statements and ;; for a semicolon; the binlog is read without its session settings",
		into(func(c *connectorDraft) *[]string { return &c.Database.InitialStatements }, splitStatements)),
	ignoreInConnector("TIMESTAMP is read in UTC, so its instant is right in any zone", "database.connectionTimeZone", "database.timezone"),
	refuseInConnector("other JDBC drivers", "database.jdbc.driver").unless("com.mysql.cj.jdbc.Driver", "com.mysql.jdbc.Driver", "org.mariadb.jdbc.Driver"),
	refuseInConnector("other JDBC drivers", "database.protocol").unless("jdbc:mysql", "jdbc:mariadb"),
}

// shortestStreamTimeout spans a few of the server's heartbeats.
const shortestStreamTimeout = 3 * time.Second

var timeoutRows = slices.Concat(
	table[connectorDraft]{
		honour("connect.timeout.ms", "30000", "the limit on connecting to MySQL",
			into(func(c *connectorDraft) *time.Duration { return &c.Database.ConnectTimeout }, milliseconds(1))),
		honour("connection.validation.timeout.ms", "60000", "the limit on each query by which a new connection is set up and the server checked",
			into(func(c *connectorDraft) *time.Duration { return &c.Database.ValidationTimeout }, milliseconds(1))),
		honour("database.query.timeout.ms", "600000", "how long the server may be silent after any other query; 0 is no limit",
			into(func(c *connectorDraft) *time.Duration { return &c.Database.QueryTimeout }, milliseconds(0))),
		honour("connect.keep.alive", "true", "whether a binlog stream that has fallen silent is opened again", checkOneOf[connectorDraft]("true", "false")),
		honour("connect.keep.alive.interval.ms", "8000", "how long the stream may be silent before that; less than 3000 counts as 3000",
			into(func(c *connectorDraft) *time.Duration { return &c.Database.StreamTimeout }, func(value string) (time.Duration, error) {
				interval, err := milliseconds(0)(value)
				return max(interval, shortestStreamTimeout), err
			})).mootIf(func(given map[string]string) bool {
			return isSetTo(given, "connect.keep.alive", "false")
		}),
		ignoreInConnector("errors.max.retries counts every attempt to connect again", "connect.keep.alive.max.reconnect.attempts"),
		honour("binlog.net.read.timeout", "0", "the stream's net_read_timeout, in seconds; 0 keeps the server's",
			into(func(c *connectorDraft) *int { return &c.Database.NetReadSeconds }, between(0, math.MaxInt32))),
		honour("binlog.net.write.timeout", "0", "the stream's net_write_timeout, in seconds; 0 is a day, which outlasts a slow sink",
			into(func(c *connectorDraft) *int { return &c.Database.NetWriteSeconds }, between(0, math.MaxInt32))),
	},
	driverTimeoutRows("connectTimeout", "connect.timeout.ms", func(d *Database) *time.Duration { return &d.ConnectTimeout }),
	driverTimeoutRows("socketTimeout", "database.query.timeout.ms", func(d *Database) *time.Duration { return &d.QueryTimeout }),
)

// driverTimeoutRows lets an option of the JDBC driver stand for a property that is not set.
func driverTimeoutRows(option, twin string, field func(*Database) *time.Duration) (rows table[connectorDraft]) {
	for _, key := range driverKeys(option) {
		rows = append(rows, honour(key, "", "stands for "+twin+" if that is not set; 0 is no limit",
			into(func(c *connectorDraft) *time.Duration { return field(&c.Database) }, milliseconds(0))).
			mootIf(func(given map[string]string) bool { return isSet(given, twin) }))
	}
	return rows
}

var positionRows = table[connectorDraft]{
	gtidSourceRow("gtid.source.includes", "expressions for the only GTID sources that count (a server's UUID, or MariaDB's domain-server); after a failover, the server may lack the others' transactions", true),
	gtidSourceRow("gtid.source.excludes", "expressions for the GTID sources that do not count", false),
	honour("gtid.source.filter.dml.events", "true", "whether the rows from sources that do not count are left out",
		toggle(func(c *connectorDraft) *bool { return &c.Database.GTIDSources.keepRows }, "false", "true")).
		mootIf(func(given map[string]string) bool {
			return !isSet(given, "gtid.source.includes") && !isSet(given, "gtid.source.excludes")
		}),
	honour("gtid.ignore.on.recovery", "false", "whether a start goes by the offset's file and position, and works out its GTIDs anew",
		boolean(func(c *connectorDraft) *bool { return &c.Database.IgnoreGTIDs })),
	honour("internal.log.position.check.enable", "true", "whether a start checks that the server has the position; if not, only the server can refuse it",
		toggle(func(c *connectorDraft) *bool { return &c.Database.SkipPositionCheck }, "false", "true")),
}

func gtidSourceRow(key, about string, include bool) property[connectorDraft] {
	return honour(key, "", about, parser[connectorDraft]{set: func(c *connectorDraft, value string) error {
		if c.Database.GTIDSources != nil {
			return errors.New("it cannot be combined with gtid.source.includes; remove one of them")
		}
		names, err := parseNames(key, value)
		c.Database.GTIDSources = &GTIDSources{list: selection{names, include}}
		return err
	}})
}

func splitStatements(list string) ([]string, error) {
	var statements []string
	for _, statement := range untilSemicolon.FindAllString(list, -1) {
		if statement = strings.TrimSpace(statement); statement != "" {
			statements = append(statements, strings.ReplaceAll(statement, ";;", ";"))
		}
	}
	return statements, nil
}

var untilSemicolon = regexp.MustCompile(`(?:[^;]|;;)+`)
