package stack

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

const mysqlVersion = "8.4"

// MySQLConfig departs from the default server: row-format binlog, GTIDs on, utf8mb4, UTC,
// server id 1, TLS offered, and root without a password.
type MySQLConfig struct {
	WithoutGTIDs bool
	// Options are mysqld's own, such as "--binlog-row-metadata=FULL". They win over ours.
	Options []string
}

// MySQL is a running MySQL server.
type MySQL struct{ *Server }

// relaxedSync skips fsync. A commit still survives the death of mysqld, though not the machine's.
var relaxedSync = []string{
	"--sync-binlog=0", "--innodb-flush-log-at-trx-commit=2", "--innodb-flush-method=nosync", "--innodb-doublewrite=OFF",
}

// StartMySQL starts a server with no data.
func StartMySQL(config MySQLConfig) (*MySQL, error) {
	db := &MySQL{}
	if _, err := launch("MySQL", func(s *Server) error {
		db.Server = s
		return db.configure(config)
	}); err != nil {
		return nil, err
	}
	return db, nil
}

func (db *MySQL) configure(config MySQLConfig) error {
	mysqld, err := mysqldCommand()
	if err != nil {
		return err
	}
	template, err := mysqlTemplate(mysqld, config.Options)
	if err != nil {
		return err
	}
	options := []string{
		"--datadir=" + db.DataDir(), "--socket=mysql.sock", "--mysqlx=OFF",
		"--bind-address=127.0.0.1", "--port=" + strconv.Itoa(db.Port),
		"--server-id=1", "--log-bin=mysql-bin", "--character-set-server=utf8mb4", "--default-time-zone=+00:00",
	}
	if !config.WithoutGTIDs {
		options = append(options, "--gtid-mode=ON", "--enforce-gtid-consistency=ON")
	}
	db.command = slices.Concat(mysqld, options, config.Options)
	db.ready = func() error { return db.Exec("DO 1") }
	return os.CopyFS(db.DataDir(), os.DirFS(template))
}

// DataDir holds the server's tables and binlogs.
func (db *MySQL) DataDir() string { return filepath.Join(db.Dir, "data") }

// AddOptions gives mysqld more options, from its next start on.
func (db *MySQL) AddOptions(options ...string) { db.command = append(db.command, options...) }

var lastReplicaID atomic.Uint32

// Connector is a configuration, valid for binwire and Debezium's connector alike, that
// streams some databases from the present on under a server id of its own.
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
	if len(databases) > 0 {
		config["database.include.list"] = strings.Join(databases, ",")
	}
	return config
}

func mysqldCommand() ([]string, error) {
	prefix, err := condaPrefix("mysql-"+mysqlVersion, "mysql-server="+mysqlVersion)
	if err != nil {
		return nil, err
	}
	self, err := user.Current()
	if err != nil {
		return nil, err
	}
	return append([]string{filepath.Join(prefix, "bin", "mysqld"), "--no-defaults", "--user=" + self.Username}, relaxedSync...), nil
}

// mysqlTemplate returns an initialised data directory, which is far quicker to copy than to make.
func mysqlTemplate(mysqld, options []string) (string, error) {
	// Case folding is fixed at initialisation.
	folding := slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		return !strings.HasPrefix(strings.ReplaceAll(option, "_", "-"), "--lower-case-table-names")
	})
	dir, err := cached("mysql-"+mysqlVersion+"-template"+strings.Join(folding, ""), func(dir string) error {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		data := filepath.Join(dir, "data")
		initialize := []string{"--initialize-insecure", "--datadir=" + data, "--innodb-redo-log-capacity=8M"}
		if err := run(slices.Concat(mysqld, initialize, folding)...); err != nil {
			return err
		}
		// Without this file, each copy draws its own server UUID.
		return os.Remove(filepath.Join(data, "auto.cnf"))
	})
	return filepath.Join(dir, "data"), err
}
