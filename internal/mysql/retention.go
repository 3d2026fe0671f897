package mysql

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Retention is how long a server keeps a binlog file after it has begun the next.
type Retention struct {
	// Limited is false if no file is purged for its age. On RDS it is also false if the user may not read the setting.
	Limited bool
	// Period is 0 on an RDS server that has no setting, and purges as soon as it can.
	Period time.Duration
	// RDS says that Amazon's "binlog retention hours" decides, and not the server's variables.
	RDS bool
}

// Retention reads the settings by which binlog files expire.
func (c *Conn) Retention() (Retention, error) {
	variables, err := c.Variables("basedir", "binlog_expire_logs_auto_purge", "binlog_expire_logs_seconds", "expire_logs_days")
	if err != nil {
		return Retention{}, err
	}
	rows, err := c.Query("SELECT value FROM mysql.rds_configuration WHERE name = 'binlog retention hours'")
	switch {
	case err != nil && !IsUnreadable(err):
		return Retention{}, err
	case len(rows) > 0:
		return Retention{Limited: true, Period: periodOf(rows[0][0], time.Hour), RDS: true}, nil
	case strings.Contains(variables["basedir"], "/rdsdbbin/"):
		return Retention{RDS: true}, nil
	}
	period := periodOf(variables["binlog_expire_logs_seconds"], time.Second)
	if period == 0 {
		period = periodOf(variables["expire_logs_days"], 24*time.Hour)
	}
	if period == 0 || variables["binlog_expire_logs_auto_purge"] == "OFF" {
		return Retention{}, nil
	}
	return Retention{Limited: true, Period: period}, nil
}

// periodOf is 0 for NULL, and for a variable that the server lacks.
func periodOf(number string, unit time.Duration) time.Duration {
	count, _ := strconv.ParseFloat(number, 64)
	return time.Duration(count * float64(unit))
}

// Clock reads the time by the server's clock.
func (c *Conn) Clock() (time.Time, error) {
	text, err := c.value("@@timestamp")
	if err != nil {
		return time.Time{}, err
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("read the clock of MySQL at %s: %w", c.Address(), err)
	}
	return time.UnixMicro(int64(seconds * 1e6)), nil
}
