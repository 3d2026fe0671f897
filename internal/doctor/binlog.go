package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
)

const (
	// shortRetention would not outlast an outage over a long weekend.
	shortRetention = 72 * time.Hour
	// advisedRetention is also the most that RDS for MySQL allows.
	advisedRetention = 7 * 24 * time.Hour
	// persistSince is the first version of MySQL with SET PERSIST.
	persistSince = 80000
)

func (d *database) settingFinding(setting *mysql.SettingError) Finding {
	const reconnect = "Change that, and have the application reconnect, since a session keeps the value that it began with."
	found := func(id ID, message, advice string, steps ...Step) Finding {
		return Finding{ID: id, Level: Fault, Message: message, Fix: fix(advice, steps...), refusal: refusal{hostKey, setting}}
	}
	switch setting.Variable {
	case "binlog_format":
		return found(BinlogFormat, "The server has binlog_format="+setting.Value+", so it logs statements in place of rows.", reconnect, d.set(setting.Variable, "ROW")...)
	case "binlog_row_image":
		return found(BinlogRowImage, "The server has binlog_row_image="+setting.Value+", so its binlog leaves out columns.", reconnect, d.set(setting.Variable, "FULL")...)
	case "binlog_storage_engine":
		return found(BinlogOff, "The server keeps its binlog inside a storage engine, which binwire cannot read.", "Change its options, and restart it:", dropOption(setting.Variable, setting.Value))
	case "log_bin":
		return d.binlogOff(found(BinlogOff, "The server keeps no binlog.", "Turn it on, remove any skip-log-bin or disable-log-bin, and restart the server:", option("log-bin=mysql-bin")))
	}
	message := "The server is a replica with " + setting.Variable + "=OFF, so its binlog lacks the changes that it replicates."
	if d.retention.RDS {
		return found(BinlogReplica, message, "Connect to its source, or change that and reboot the instance:", d.parameter(setting.Variable, "1", false))
	}
	return found(BinlogReplica, message, "Connect to its source, or change that and restart the server:", option(setting.Variable+"=ON"))
}

func (d *database) binlogOff(finding Finding) Finding {
	switch {
	case d.variables["aurora_version"] != "":
		finding.Fix = fix("Give the cluster a binlog format, reboot its writer, and connect to that, since its readers have no binlog:", d.parameter("binlog_format", "ROW", false))
	case d.retention.RDS:
		finding.Fix = fix("RDS keeps one only with automated backups. Turning them on restarts the instance:",
			Step{Kind: Shell, Text: `aws rds modify-db-instance --db-instance-identifier "${DB_INSTANCE:?}" --backup-retention-period 1 --apply-immediately`})
	}
	return finding
}

func dropOption(name, value string) Step {
	return option("# remove the line " + name + "=" + quoteOption(value))
}

func (d *database) checkRetention() {
	kept := d.retention
	switch {
	case kept.RDS && !kept.Limited:
		d.binlog.skip("RDS's binlog retention hours, which by default are none; to have them checked, run %s", d.grant("SELECT", "mysql.rds_configuration").Text)
	case !kept.Limited:
		d.binlog.note("kept until it is purged")
	case kept.Period >= shortRetention:
		d.binlog.note("kept for %s", span(kept.Period))
	default:
		message := "The binlog is kept for only " + span(kept.Period) + "."
		if kept.Period == 0 {
			message = "RDS purges the binlog as soon as it can."
		}
		d.binlog.find(Finding{
			ID: BinlogRetention, Level: Warning, Message: message + " A connector that is down for longer loses its position, and needs a new snapshot.",
			Fix: fix("Keep it for a week, if the disk has room:", d.retentionSteps()...),
		})
	}
}

func (d *database) retentionSteps() (steps []Step) {
	hours := int(advisedRetention.Hours())
	if d.retention.RDS {
		return []Step{sql(fmt.Sprintf("CALL mysql.rds_set_configuration('binlog retention hours', %d)", hours))}
	}
	if d.variables["binlog_expire_logs_seconds"] == "" {
		return d.set("expire_logs_days", strconv.Itoa(hours/24))
	}
	if days := d.variables["expire_logs_days"]; !d.mariaDB && days != "" && days != "0" { // MySQL 8.0 refuses to have both
		steps = d.set("expire_logs_days", "0")
	}
	return append(steps, d.set("binlog_expire_logs_seconds", strconv.Itoa(hours*3600))...)
}

func span(period time.Duration) string {
	switch hours := int(period.Hours()); {
	case hours >= 48:
		return count(hours/24, "day")
	case hours > 0:
		return count(hours, "hour")
	}
	return count(int(period.Seconds()), "second")
}

// gtidModes are in the order in which a running server has to pass through them.
var gtidModes = []string{"OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"}

func (d *database) checkGTIDs() {
	if d.conn.Server().GTIDs {
		d.binlog.note("with GTIDs")
		return
	}
	mode := d.variables["gtid_mode"]
	d.binlog.find(Finding{
		ID: GTIDOff, Level: Warning, Fix: d.gtidFix(mode),
		Message: "The server has gtid_mode=" + mode + ". A position then holds only on this server, so a failover needs a new snapshot.",
	})
}

func (d *database) gtidFix(mode string) Fix {
	if d.retention.RDS {
		return fix("Turn GTIDs on, and reboot the instance:", d.parameter("enforce_gtid_consistency", "ON", false), d.parameter("gtid-mode", "ON", false))
	}
	var steps []Step
	if d.variables["enforce_gtid_consistency"] != "ON" {
		steps = d.set("enforce_gtid_consistency", "ON")
	}
	for _, next := range gtidModes[max(slices.Index(gtidModes, mode), 0)+1 : len(gtidModes)-1] {
		steps = append(steps, sql("SET GLOBAL gtid_mode = "+next))
	}
	return fix("Turn GTIDs on, each step on every server of the topology. Before the last, let all replicas and running connectors catch up.",
		append(steps, d.set("gtid_mode", "ON")...)...)
}

// checkLogged finds the captured databases that binlog-do-db or binlog-ignore-db leaves out. Its levels are those of a start.
func (d *database) checkLogged() {
	if !d.readsBinlog || !d.conn.Server().FiltersBinlog {
		return
	}
	unlogged, err := d.start.UnloggedDatabases()
	end, endErr := d.conn.BinlogEnd()
	if d.failed(d.binlog, "binlog-do-db", err) || d.failed(d.binlog, "binlog-do-db", endErr) {
		return
	}
	d.binlog.note("filtered by database, so run DDL only after USE of its table's")
	if len(unlogged) == 0 {
		return
	}
	name, step := "binlog-ignore-db", func(database string) Step { return dropOption("binlog-ignore-db", database) }
	if end.ListsLogged() {
		name, step = "binlog-do-db", func(database string) Step { return option("binlog-do-db=" + quoteOption(database)) }
	}
	finding := Finding{
		ID: BinlogFilter, Level: Fault, Subjects: unlogged,
		Message: "The server's " + name + " leaves captured databases out of the binlog, so their changes would never arrive.",
		Fix:     fix("Take them out of the include lists, or change the server's options and restart it:", mapped(unlogged, step)...),
	}
	if !d.settings.Filter.HasIncludeList() {
		const key = "database.exclude.list"
		finding.Level, finding.Property = Warning, key
		finding.Fix = fix("Change "+name+", or leave them out:", d.extend(key, unlogged))
	}
	d.binlog.find(finding)
}

// extend adds some names to one of the lists that choose tables.
func (d *database) extend(key string, names []string) Step {
	return property(ConnectorProperty, key, config.JoinPatterns(slices.Concat(d.settings.Filter.TableLists()[key], mapped(names, func(name string) string {
		if strings.Contains(name, ".") { // an unescaped dot could leave out more
			return config.Literal(name)
		}
		return expression(name)
	}))))
}
