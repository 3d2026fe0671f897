package mysql

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
)

// Server is what a server says of itself.
type Server struct {
	UUID string
	ID   uint32
	// GTIDs says that gtid_mode is ON.
	GTIDs bool
	// FoldsNames says that lower_case_table_names is not 0.
	FoldsNames bool
}

// Inspect identifies the server, and refuses one whose binlog does not hold whole rows.
func (c *Conn) Inspect() (Server, error) {
	rows, err := c.Query("SHOW GLOBAL VARIABLES WHERE Variable_name IN " +
		"('version','server_uuid','server_id','gtid_mode','lower_case_table_names','log_bin','binlog_format','binlog_row_image'," +
		"'log_replica_updates','log_slave_updates')")
	if err != nil {
		return Server{}, err
	}
	variables := map[string]string{}
	for _, row := range rows {
		variables[row[0]] = row[1]
	}
	if err := checkBinlogSettings(variables); err != nil {
		return Server{}, fmt.Errorf("the server at %s %w", c.Address(), err)
	}
	if variables["log_replica_updates"] == "OFF" || variables["log_slave_updates"] == "OFF" {
		if err := c.refuseReplica(); err != nil {
			return Server{}, err
		}
	}
	id, err := strconv.ParseUint(variables["server_id"], 10, 32)
	if err != nil {
		return Server{}, fmt.Errorf("read server_id: %w", err)
	}
	return Server{
		UUID:       variables["server_uuid"],
		ID:         uint32(id),
		GTIDs:      variables["gtid_mode"] == "ON",
		FoldsNames: variables["lower_case_table_names"] != "0",
	}, nil
}

func checkBinlogSettings(variables map[string]string) error {
	switch {
	case strings.Contains(variables["version"], "MariaDB"):
		return errors.New("is MariaDB, which is not supported yet")
	case variables["log_bin"] != "ON":
		return errors.New("keeps no binlog (log_bin is OFF); start it with --log-bin, and without --skip-log-bin")
	case variables["binlog_format"] != "ROW":
		return fmt.Errorf("has binlog_format=%s, which logs statements in place of rows; run SET PERSIST binlog_format=ROW, and reconnect its writers", variables["binlog_format"])
	case variables["binlog_row_image"] != "FULL":
		return fmt.Errorf("has binlog_row_image=%s, which leaves out columns; run SET PERSIST binlog_row_image=FULL, and reconnect its writers", variables["binlog_row_image"])
	}
	return nil
}

// refuseReplica is for a server that logs only its own clients' changes.
func (c *Conn) refuseReplica() error {
	sources, err := c.show("REPLICA STATUS", "SLAVE STATUS")
	if len(sources) > 0 {
		return fmt.Errorf("the server at %s is a replica with log_replica_updates=OFF, so its binlog lacks the changes that it replicates; "+
			"start it with --log-replica-updates, or connect to its source", c.Address())
	}
	return c.needs("REPLICATION CLIENT", err)
}

// show runs a SHOW statement that MySQL renamed in the course of version 8.
func (c *Conn) show(name, oldName string) ([][]string, error) {
	rows, err := c.Query("SHOW " + name)
	if Code(err) == gomysql.ER_PARSE_ERROR {
		return c.Query("SHOW " + oldName)
	}
	return rows, err
}

// BinlogEnd is where the server will write its next transaction.
type BinlogEnd struct {
	File string
	Pos  uint64
	// Executed is gtid_executed. It can trail File and Pos by the transactions that are still committing.
	Executed string

	// only and never are the lists of --binlog-do-db and --binlog-ignore-db.
	only, never string
}

// Logs reports whether the server writes a database's changes to its binlog.
func (e BinlogEnd) Logs(database string) bool {
	if e.only != "" {
		return slices.Contains(strings.Split(e.only, ","), database)
	}
	return !slices.Contains(strings.Split(e.never, ","), database)
}

// BinlogEnd reads the end of the binlog.
func (c *Conn) BinlogEnd() (BinlogEnd, error) {
	rows, err := c.show("BINARY LOG STATUS", "MASTER STATUS")
	if err != nil {
		return BinlogEnd{}, c.needs("REPLICATION CLIENT", err)
	}
	if len(rows) != 1 || len(rows[0]) < 5 {
		return BinlogEnd{}, fmt.Errorf("MySQL at %s reports no binlog position; check that log_bin is ON", c.Address())
	}
	status := rows[0]
	pos, err := strconv.ParseUint(status[1], 10, 64)
	return BinlogEnd{File: status[0], Pos: pos, only: status[2], never: status[3], Executed: strings.ReplaceAll(status[4], "\n", "")}, err
}

// BinlogFile is one file of the binlog.
type BinlogFile struct {
	Name string
	Size uint64
}

// BinlogFiles lists the files that the server still has, oldest first. There is at least one.
func (c *Conn) BinlogFiles() ([]BinlogFile, error) {
	rows, err := c.Query("SHOW BINARY LOGS")
	if err != nil {
		return nil, c.needs("REPLICATION CLIENT", err)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("MySQL at %s lists no binlog file; check that log_bin is ON", c.Address())
	}
	files := make([]BinlogFile, len(rows))
	for i, row := range rows {
		files[i].Name = row[0]
		if files[i].Size, err = strconv.ParseUint(row[1], 10, 64); err != nil {
			return nil, fmt.Errorf("read the size of %s: %w", row[0], err)
		}
	}
	return files, nil
}

// PurgedGTIDs reads gtid_purged: the transactions that no binlog file holds any longer.
func (c *Conn) PurgedGTIDs() (string, error) {
	rows, err := c.Query("SELECT @@global.gtid_purged")
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(rows[0][0], "\n", ""), nil
}

// Replica returns the host name under which a reader of the binlog with this server id is registered, if one is.
func (c *Conn) Replica(serverID uint32) (host string, found bool, err error) {
	rows, err := c.show("REPLICAS", "SLAVE HOSTS")
	for _, row := range rows {
		if row[0] == strconv.FormatUint(uint64(serverID), 10) {
			return row[1], true, nil
		}
	}
	return "", false, c.needs("REPLICATION SLAVE", err)
}

var selectGrant = regexp.MustCompile(`^GRANT (ALL|SELECT)\b`)

// CheckSelect refuses a user who may read no table at all. Such a user sees an empty server, and no error.
func (c *Conn) CheckSelect() error {
	grants, err := c.Query("SHOW GRANTS")
	if err != nil {
		return err
	}
	for _, grant := range grants {
		if selectGrant.MatchString(grant[0]) {
			return nil
		}
	}
	return fmt.Errorf("user %q may not read the definition of any table at %s; run GRANT SELECT on the captured tables TO its account, then restart the connector", c.settings.User, c.Address())
}
