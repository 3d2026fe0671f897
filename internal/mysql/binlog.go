package mysql

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// BinlogEnd is where the server will write its next transaction.
type BinlogEnd struct {
	File string
	Pos  uint64
	// Executed is gtid_executed, or MariaDB's gtid_binlog_state. It can trail File and Pos by the transactions that are still committing.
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

// ListsLogged reports whether binlog-do-db is set, under which binlog-ignore-db does not count.
func (e BinlogEnd) ListsLogged() bool { return e.only != "" }

// BinlogEnd reads the end of the binlog.
func (c *Conn) BinlogEnd() (end BinlogEnd, err error) {
	if c.server.MariaDB { // first, so that it is not ahead of the file
		if end.Executed, err = c.value("@@global.gtid_binlog_state"); err != nil {
			return end, err
		}
	}
	rows, err := c.show("BINARY LOG STATUS", "MASTER STATUS")
	if err != nil {
		return end, c.Needs(c.monitorPrivilege(), err)
	}
	if len(rows) != 1 || len(rows[0]) < 4 {
		return end, fmt.Errorf("MySQL at %s reports no binlog position; check that log_bin is ON", c.Address())
	}
	status := rows[0]
	end.File, end.only, end.never = status[0], status[2], status[3]
	if c.server.FoldsNames {
		end.only, end.never = FoldName(end.only), FoldName(end.never)
	}
	if !c.server.MariaDB && len(status) > 4 {
		end.Executed = strings.ReplaceAll(status[4], "\n", "")
	}
	end.Pos, err = strconv.ParseUint(status[1], 10, 64)
	c.end, c.endReadAt = end, time.Now()
	return end, err
}

// LastEnd is the last end that this connection read, as Inspect does. Its File is empty if there is none.
func (c *Conn) LastEnd() BinlogEnd { return c.end }

// SendableEnd is the last end that this connection read, once the server should be able to send all before it.
// MySQL shows a position before it has synced the file that far, and sends only what it has synced.
func (c *Conn) SendableEnd() (end BinlogEnd, known bool) {
	const longestSync = 2 * time.Second
	return c.end, c.end.File != "" && time.Since(c.endReadAt) > longestSync
}

func (c *Conn) monitorPrivilege() string {
	if c.server.MariaDB {
		return "BINLOG MONITOR"
	}
	return "REPLICATION CLIENT"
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
		return nil, c.Needs(c.monitorPrivilege(), err)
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

// PurgedGTIDs reads the transactions that no binlog file holds any longer: those before the oldest.
func (c *Conn) PurgedGTIDs(oldest string) (string, error) {
	if c.server.MariaDB {
		return c.GTIDsAt(oldest, 4)
	}
	purged, err := c.value("@@global.gtid_purged")
	return strings.ReplaceAll(purged, "\n", ""), err
}

// GTIDsAt has MariaDB read one of its files up to a position, for the GTIDs that precede it.
func (c *Conn) GTIDsAt(file string, pos uint64) (string, error) {
	gtids, err := c.value(fmt.Sprintf("IFNULL(BINLOG_GTID_POS(X'%x', %d), '?')", file, pos))
	if gtids == "?" { // most likely it has just been purged
		return "", Lost(fmt.Errorf("MariaDB at %s cannot read %s up to %d; check that the file is there and whole", c.Address(), file, pos))
	}
	return gtids, c.Needs(c.monitorPrivilege(), err)
}

// ReplicatedGTIDs reads MariaDB's gtid_slave_pos: how far the server came as a replica, whether or not it logged those transactions.
func (c *Conn) ReplicatedGTIDs() (string, error) { return c.value("@@global.gtid_slave_pos") }

// Replica returns the host name under which a reader of the binlog with this server id is registered, if one is known to be.
func (c *Conn) Replica(serverID uint32) (host string, found bool, err error) {
	hosts, err := c.Replicas()
	if _, denied := errors.AsType[*GrantError](err); denied && c.server.MariaDB {
		return "", false, nil // a reader has no other need of that privilege
	}
	host, found = hosts[serverID]
	return host, found, err
}

// Replicas gives the host names of the binlog's registered readers, by their server ids.
func (c *Conn) Replicas() (map[uint32]string, error) {
	rows, err := c.show("REPLICAS", "SLAVE HOSTS")
	hosts := map[uint32]string{}
	for _, row := range rows {
		if id, err := strconv.ParseUint(row[0], 10, 32); err == nil {
			hosts[uint32(id)] = row[1]
		}
	}
	if c.server.MariaDB {
		return hosts, c.Needs("REPLICATION MASTER ADMIN", err)
	}
	return hosts, c.Needs("REPLICATION SLAVE", err)
}
