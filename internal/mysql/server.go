package mysql

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
)

// Server is what a server says of itself.
type Server struct {
	// UUID is server_uuid. MariaDB has none, so there it is made of the server's id.
	UUID    string
	ID      uint32
	MariaDB bool
	// GTIDs says that gtid_mode is ON. MariaDB always has them.
	GTIDs bool
	// FoldsNames says that lower_case_table_names is not 0.
	FoldsNames bool
	// FiltersBinlog says that binlog-do-db or binlog-ignore-db is set. They judge DDL
	// by its session's default database, so the binlog can lack that of any table.
	FiltersBinlog bool
	// LogsCascades says that what a foreign key carries on has row events too, as it has by default from MySQL 9.6 on.
	LogsCascades bool
}

// CheckReplicaID refuses the server's own id for a reader of its binlog.
func (s Server) CheckReplicaID(id uint32) error {
	if id == s.ID {
		return fmt.Errorf("server id %d is in use by the MySQL server itself; choose another database.server.id", id)
	}
	return nil
}

// Server is what Inspect found.
func (c *Conn) Server() Server { return c.server }

// Inspect identifies the server, and refuses one whose binlog does not hold whole rows. It precedes all questions about the binlog.
func (c *Conn) Inspect() (Server, error) {
	faults, err := c.Faults()
	if len(faults) > 0 {
		err = faults[0]
	}
	if err != nil {
		return Server{}, err
	}
	return c.server, nil
}

// Faults is Inspect with every reason for a refusal: each [SettingError], and the failures to ask about the binlog.
// After an error, the server has not even been identified.
func (c *Conn) Faults() (faults []error, err error) {
	defer c.allow(c.settings.ValidationTimeout)()
	variables, err := c.Variables("server_uuid", "server_id", "gtid_mode", "lower_case_table_names", "log_bin", "binlog_format", "binlog_row_image",
		"log_replica_updates", "log_slave_updates", "gtid_domain_id", "binlog_storage_engine", "wsrep_on", "wsrep_node_name", "innodb_native_foreign_keys")
	if err == nil {
		c.server, err = identify(variables)
	}
	if err != nil {
		return nil, err
	}
	faults = c.wrongSettings(variables)
	if variables["log_replica_updates"] == "OFF" || variables["log_slave_updates"] == "OFF" {
		if err := c.refuseReplica(variables); err != nil {
			faults = append(faults, err)
		}
	}
	end, err := c.BinlogEnd()
	if _, denied := errors.AsType[*GrantError](err); denied || err != nil && variables["log_bin"] == "ON" {
		faults = append(faults, err)
	}
	c.server.FiltersBinlog = end.only != "" || end.never != ""
	return faults, nil
}

// Variables reads those of some global variables that the server has. Their names are put into the query as they are.
func (c *Conn) Variables(names ...string) (map[string]string, error) {
	rows, err := c.Query("SHOW GLOBAL VARIABLES WHERE Variable_name IN ('" + strings.Join(names, "','") + "')")
	variables := map[string]string{}
	for _, row := range rows {
		variables[row[0]] = row[1]
	}
	return variables, err
}

// SettingError is a global variable under which the binlog lacks rows.
type SettingError struct {
	Variable, Value string
	error
}

func identify(variables map[string]string) (Server, error) {
	id, err := strconv.ParseUint(variables["server_id"], 10, 32)
	if err != nil {
		return Server{}, fmt.Errorf("read server_id: %w", err)
	}
	server := Server{
		UUID:       variables["server_uuid"],
		ID:         uint32(id),
		MariaDB:    variables["gtid_domain_id"] != "", // its version can be set to any text
		GTIDs:      variables["gtid_mode"] == "ON",
		FoldsNames: variables["lower_case_table_names"] != "0",

		LogsCascades: variables["innodb_native_foreign_keys"] == "OFF",
	}
	if server.MariaDB {
		// Its server_uid and host name change with each new container. Only the nodes of a Galera cluster share an id.
		server.UUID, server.GTIDs = "mariadb-"+variables["server_id"], true
		if variables["wsrep_on"] == "ON" {
			server.UUID += "-" + variables["wsrep_node_name"]
		}
	}
	return server, nil
}

func (c *Conn) wrongSettings(variables map[string]string) (faults []error) {
	set := "run SET PERSIST %s, and reconnect its writers"
	if c.server.MariaDB {
		set = "run SET GLOBAL %s, put that in its option file too, and reconnect its writers"
	}
	require := func(variable, wanted, complaint string) {
		if value := variables[variable]; value != wanted {
			faults = append(faults, &SettingError{variable, value, fmt.Errorf("the server at %s %s", c.Address(), complaint)})
		}
	}
	require("log_bin", "ON", "keeps no binlog (log_bin is OFF); start it with --log-bin, and without --skip-log-bin")
	require("binlog_storage_engine", "", "keeps its binlog inside a storage engine, which is not supported; start it without --binlog-storage-engine")
	require("binlog_format", "ROW", fmt.Sprintf("has binlog_format=%s, which logs statements in place of rows; "+set, variables["binlog_format"], "binlog_format=ROW"))
	require("binlog_row_image", "FULL", fmt.Sprintf("has binlog_row_image=%s, which leaves out columns; "+set, variables["binlog_row_image"], "binlog_row_image=FULL"))
	return faults
}

// refuseReplica is for a server that logs only its own clients' changes.
func (c *Conn) refuseReplica(variables map[string]string) error {
	setting := "log_replica_updates"
	if c.server.MariaDB || variables[setting] == "" {
		setting = "log_slave_updates"
	}
	replicates, err := c.replicates()
	if replicates || variables["wsrep_on"] == "ON" {
		return &SettingError{setting, "OFF", fmt.Errorf("the server at %s is a replica with %s=OFF, so its binlog lacks the changes that it replicates; "+
			"start it with --%s, or connect to its source", c.Address(), setting, strings.ReplaceAll(setting, "_", "-"))}
	}
	return c.Needs("REPLICATION CLIENT", err)
}

func (c *Conn) replicates() (bool, error) {
	sources, err := c.show("REPLICA STATUS", "SLAVE STATUS")
	if !c.server.MariaDB || len(sources) > 0 {
		return len(sources) > 0, err
	}
	// That takes SLAVE MONITOR, which few readers have, and leaves out named sources. Anyone may count the running ones.
	running, err := c.Query("SHOW GLOBAL STATUS LIKE 'Slaves_running'")
	return len(running) > 0 && running[0][1] != "0", err
}

// show runs a SHOW statement that MySQL renamed in the course of version 8.
func (c *Conn) show(name, oldName string) ([][]string, error) {
	if !c.server.MariaDB {
		if rows, err := c.Query("SHOW " + name); Code(err) != gomysql.ER_PARSE_ERROR {
			return rows, err
		}
	}
	return c.Query("SHOW " + oldName)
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
	return &GrantError{"SELECT", fmt.Errorf("user %q may not read the definition of any table at %s; run GRANT SELECT on the captured tables TO its account, then restart the connector", c.settings.User, c.Address())}
}
