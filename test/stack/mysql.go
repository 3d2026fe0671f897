package stack

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// MySQLConfig departs from the default server: row-format binlog, GTIDs on, utf8mb4, UTC,
// server id 1, and root without a password. MySQL offers TLS.
type MySQLConfig struct {
	// Version is DefaultVersion unless it is set.
	Version Version
	// WithoutGTIDs makes no difference to MariaDB, which always has them.
	WithoutGTIDs bool
	// Options are mysqld's own, such as "--binlog-row-metadata=FULL". They win over ours.
	Options []string
}

// MySQL is a running MySQL or MariaDB server.
type MySQL struct {
	*Server
	Version Version
}

// StartMySQL starts a server with no data.
func StartMySQL(config MySQLConfig) (*MySQL, error) {
	db := &MySQL{Version: cmp.Or(config.Version, DefaultVersion())}
	name := "MySQL " + string(db.Version)
	if db.IsMariaDB() {
		name = "MariaDB"
	}
	if _, err := launch(name, func(s *Server) error {
		db.Server = s
		return db.configure(config)
	}); err != nil {
		return nil, err
	}
	return db, nil
}

func (db *MySQL) configure(config MySQLConfig) error {
	installed, err := db.Version.install()
	if err != nil {
		return err
	}
	template, err := installed.template(config.Options)
	if err != nil {
		return err
	}
	options := []string{
		// A server that starts empties its tmpdir of temporary tables, even another's.
		"--datadir=" + db.DataDir(), "--tmpdir=" + db.Dir, "--socket=mysql.sock",
		"--bind-address=127.0.0.1", "--port=" + strconv.Itoa(db.Port),
		"--server-id=1", "--log-bin=mysql-bin", "--character-set-server=utf8mb4", "--default-time-zone=+00:00",
	}
	gtids := installed.withGTIDs
	if config.WithoutGTIDs {
		gtids = installed.withoutGTIDs
	}
	db.command = slices.Concat(installed.serve, options, gtids, config.Options)
	db.ready = func() error { return db.Exec("DO 1") }
	return os.CopyFS(db.DataDir(), os.DirFS(template))
}

// IsMariaDB reports whether the server is MariaDB and not MySQL.
func (db *MySQL) IsMariaDB() bool { return db.Version == MariaDB }

// DataDir holds the server's tables and binlogs.
func (db *MySQL) DataDir() string { return filepath.Join(db.Dir, "data") }

// AddOptions gives mysqld more options, from its next start on.
func (db *MySQL) AddOptions(options ...string) { db.command = append(db.command, options...) }

var lastReplicaID atomic.Uint32

// Connector is a configuration, valid for binwire and Debezium's connector alike, that
// streams some databases from the present on under a server id of its own. Its class is
// the one for the server's kind.
func (db *MySQL) Connector(topicPrefix string, databases ...string) Config {
	config := Config{
		"connector.class":    "io.debezium.connector.mysql.MySqlConnector",
		"database.hostname":  "127.0.0.1",
		"database.port":      strconv.Itoa(db.Port),
		"database.user":      "root",
		"database.password":  "",
		"database.server.id": fmt.Sprint(5400 + lastReplicaID.Add(1)),
		"topic.prefix":       topicPrefix,
		"snapshot.mode":      "no_data",
	}
	if db.IsMariaDB() {
		config["connector.class"] = "io.debezium.connector.mariadb.MariaDbConnector"
	}
	if len(databases) > 0 {
		config["database.include.list"] = strings.Join(databases, ",")
	}
	return config
}
