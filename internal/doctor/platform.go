package doctor

import (
	"fmt"
	"strings"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

// platform is what the wording of a fix depends on.
type platform struct {
	faults    []error
	variables map[string]string
	// account is the one that we are logged in to, quoted.
	account   string
	retention mysql.Retention
	// version is as in a conditional comment: 80402.
	version int
	mariaDB bool
}

func (d *database) identify() (err error) {
	if d.faults, err = d.conn.Faults(); err != nil {
		return err
	}
	d.variables, err = d.conn.Variables("version", "aurora_version", "partial_revokes", "gtid_mode", "enforce_gtid_consistency",
		"binlog_expire_logs_seconds", "expire_logs_days", "performance_schema", "innodb_native_foreign_keys")
	if err != nil {
		return err
	}
	if d.retention, err = d.conn.Retention(); err != nil {
		return err
	}
	rows, err := d.conn.Query("SELECT CURRENT_USER()")
	if err != nil {
		return err
	}
	if len(rows) == 0 || !strings.Contains(rows[0][0], "@") {
		return fmt.Errorf("MySQL at %s does not name our account; connect to the server itself, and not to a proxy", d.conn.Address())
	}
	account, kind := rows[0][0], "MySQL"
	at := strings.LastIndexByte(account, '@')
	d.account = schemas.QuoteName(account[:at]) + "@" + schemas.QuoteName(account[at+1:])
	var major, minor, patch int
	_, _ = fmt.Sscanf(d.variables["version"], "%d.%d.%d", &major, &minor, &patch) // any other text gets the oldest forms
	if d.version, d.mariaDB = major*10000+minor*100+patch, d.conn.Server().MariaDB; d.mariaDB {
		kind = "MariaDB"
	}
	safety := map[bool]string{true: "with TLS", false: "without TLS"}[d.conn.Encrypted()]
	d.connection.note("%s %d.%d.%d at %s, as %s, %s", kind, major, minor, patch, d.conn.Address(), account, safety)
	return nil
}

// set returns the steps that change a variable for good, without a restart.
func (p *platform) set(variable, value string) []Step {
	switch {
	case p.retention.RDS:
		return []Step{p.parameter(variable, value, p.variables["aurora_version"] == "")}
	case p.mariaDB || p.version < persistSince:
		return []Step{sql("SET GLOBAL " + variable + " = " + value), option(variable + "=" + value)}
	}
	return []Step{sql("SET PERSIST " + variable + " = " + value)}
}

// parameter changes a variable on RDS, where no account may. The shell refuses the command until it is told the group.
func (p *platform) parameter(name, value string, immediate bool) Step {
	group := "db-parameter-group"
	if p.variables["aurora_version"] != "" {
		group = "db-cluster-parameter-group"
	}
	method := map[bool]string{true: "immediate", false: "pending-reboot"}[immediate]
	return Step{Kind: Shell, Text: fmt.Sprintf(`aws rds modify-%s --%[1]s-name "${PARAMETER_GROUP:?}" --parameters ParameterName=%s,ParameterValue=%s,ApplyMethod=%s`,
		group, name, value, method)}
}
