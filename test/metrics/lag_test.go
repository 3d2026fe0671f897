package metrics_test

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/test/stack"
)

const retention = 3600

// binlogBytes is the length of all the server's files.
func (t *trial) binlogBytes() (total float64) {
	for _, file := range stack.Must(t.db.Query("SHOW BINARY LOGS"))(t) {
		total += stack.Must(strconv.ParseFloat(file[1], 64))(t)
	}
	return total
}

func TestLagOfAnIdleAndAPausedConnector(test *testing.T) {
	test.Parallel()
	own := stack.Use(stack.StartMySQL(stack.MySQLConfig{Options: []string{"--binlog-expire-logs-seconds=" + strconv.Itoa(retention)}}))(test)
	t := newTrial(test, own, "lagging")
	t.exec("CREATE TABLE item (id INT PRIMARY KEY)")
	t.register(nil)
	t.exec("INSERT INTO item VALUES (1)")
	t.await(1, 1, "binwire_rows_total")

	t.await(3, unbounded, "binwire_checkpoint_age_seconds") // so the last change is that old
	t.await(0, 0, "binwire_lag_seconds")
	t.await(0, 0, "binwire_lag_bytes")
	t.await(retention, retention, "binwire_time_until_purge_seconds")

	t.pause()
	t.restartWorker()
	t.await(0, 0, "binwire_lag_seconds")

	length, began := t.binlogBytes(), time.Now()
	t.exec(fill("item", 2, 500) + "FLUSH BINARY LOGS;" + fill("item", 501, 900) + "FLUSH BINARY LOGS")
	ended := time.Now()
	t.restartWorker() // the new one knows only what the binlog says
	unread := t.binlogBytes() - length
	t.await(unread, unread, "binwire_lag_bytes")
	t.await(3, unbounded, "binwire_lag_seconds")

	least := time.Since(ended).Seconds() - 1 // MariaDB's times are in whole seconds
	standing := get[connector.Standing](t, "position")
	most := time.Since(began).Seconds() + 1
	if lag := *standing.LagSeconds; lag < least || lag > most {
		t.Errorf("the lag is %v s, and the first unread change is between %v and %v s old", lag, least, most)
	}
	if age := retention - *standing.PurgeSeconds; age < least || age > math.Ceil(most)+1 {
		t.Errorf("the purge is %v s away, and the file was left between %v and %v s ago", *standing.PurgeSeconds, least, most)
	}

	t.exec("SET GLOBAL binlog_expire_logs_seconds = 0")
	stack.Check(t, t.worker.Resume(t.name))
	t.await(899, 899, "binwire_rows_total")
	t.await(0, 0, "binwire_lag_bytes")
	if left, found := t.await(0, 0, "binwire_lag_seconds").Sum("binwire_time_until_purge_seconds"); found {
		t.Errorf("a server that never purges does so in %v s", left)
	}

	// Amazon's setting wins over the server's own.
	t.exec("SET sql_log_bin = 0; CREATE TABLE mysql.rds_configuration (name VARCHAR(100), value VARCHAR(100));" +
		"INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', '24')")
	stack.Check(t, t.worker.Restart(t.name))
	t.await(24*3600, 24*3600, "binwire_time_until_purge_seconds")

	t.pause()
	t.exec("INSERT INTO item VALUES (901)")
	stack.Check(t, own.Purge())
	t.restartWorker()
	t.await(0, 0, "binwire_time_until_purge_seconds")
}

func TestAConnectorThatDoesNotStreamHasNoLag(test *testing.T) {
	test.Parallel()
	t := newTrial(test, db, "once")
	t.exec("CREATE TABLE item (id INT PRIMARY KEY); INSERT INTO item VALUES (1)")
	t.register(stack.Config{"snapshot.mode": "initial_only"})
	t.await(1, 1, "binwire_rows_total")
	t.exec("INSERT INTO item VALUES (2)")
	awaitEqual(t, true, func() bool {
		s := get[connector.Standing](t, "position")
		return s.LagSeconds == nil && s.PurgeSeconds == nil
	})
}
