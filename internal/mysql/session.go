package mysql

import (
	"cmp"
	"fmt"
	"math"
	"time"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
)

const (
	// writeWait is how long the server waits for us to read.
	writeWait = 24 * time.Hour
	// idleWait is the servers' default for wait_timeout.
	idleWait = 8 * time.Hour
	// lockWait bounds the time for which a query that DDL holds up also holds up the queries behind it.
	lockWait = 5 * time.Second
)

// setUp runs the user's statements, and then undoes what of them would change the meaning of ours.
func (c *Conn) setUp() error {
	// A reader that waits for a slow sink would outlast the default write timeout. Without
	// autocommit, a query would hold its snapshot and its locks for as long as the stream that follows it.
	// The server's limits on queries would cut short, or refuse, those for the tables' definitions.
	session := fmt.Sprintf("SET NAMES utf8mb4, autocommit=1, lock_wait_timeout=%d, net_write_timeout=%d, "+
		"sql_select_limit=%d, max_join_size=%[3]d, sql_big_selects=1 /*!50708 , max_execution_time=0 */ /*M! , max_statement_time=0 */",
		lockWait/time.Second, writeWait/time.Second, uint64(math.MaxUint64))
	// A connection is idle while another scans the binlog. Under a short wait_timeout, no start would outlast that.
	if _, err := c.Query(fmt.Sprintf("%s, wait_timeout=%d", session, idleWait/time.Second)); err != nil || len(c.settings.InitialStatements) == 0 {
		return err
	}
	if c.settings.ReadOnly {
		if _, err := c.Query("SET SESSION TRANSACTION READ ONLY"); err != nil {
			return err
		}
	}
	for i, statement := range c.settings.InitialStatements {
		if _, err := c.Query(statement); err != nil {
			return fmt.Errorf("run statement %d of database.initial.statements: %w", i+1, err)
		}
	}
	_, err := c.Query(session)
	return err
}

// BeginStream readies the session for a request of the binlog, with the given assignments. No query may follow.
func (c *Conn) BeginStream(assignments string) error {
	if len(c.settings.InitialStatements) > 0 {
		if err := c.Command([]byte{gomysql.COM_RESET_CONNECTION}); err != nil {
			return err
		}
		if err := c.ReadOK(); err != nil {
			return err
		}
	}
	assignments += fmt.Sprintf(", net_write_timeout=%d", cmp.Or(c.settings.NetWriteSeconds, int(writeWait/time.Second)))
	if seconds := c.settings.NetReadSeconds; seconds > 0 {
		assignments += fmt.Sprintf(", net_read_timeout=%d", seconds)
	}
	_, err := c.Query("SET " + assignments)
	c.socket.raw.patience = c.settings.StreamTimeout
	return err
}
