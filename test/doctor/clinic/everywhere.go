package clinic

import (
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/test/stack"
)

// The cases in this file have fixes whose wording depends on the kind of server.

// CureSettings changes the server for all its users, and leaves it healthy.
func CureSettings(t *testing.T, db *stack.MySQL) {
	c := New(t, db, "settings")
	c.Run("CREATE DATABASE settings", "CREATE TABLE settings.t (id INT PRIMARY KEY)",
		"SET GLOBAL binlog_format=MIXED", "SET GLOBAL binlog_row_image=MINIMAL", "SET GLOBAL binlog_expire_logs_seconds=7200")
	c.Connector["database.server.id"] = "1"
	if report := c.Examine(); report.Faults != 3 || report.Warnings != 1 {
		t.Errorf("want all four findings at once, got %+v", report)
	}
	c.Cure(doctor.BinlogFormat, doctor.Fault, "MIXED")
	c.Cure(doctor.BinlogRowImage, doctor.Fault, "MINIMAL")
	c.Cure(doctor.BinlogRetention, doctor.Warning, "2 hours")
	c.Cure(doctor.ServerIDOwn, doctor.Fault)
	if db.Version == stack.MySQL80 {
		c.Run("SET GLOBAL binlog_expire_logs_seconds=0", "SET GLOBAL expire_logs_days=1")
		c.Cure(doctor.BinlogRetention, doctor.Warning, "24 hours")
	}
	c.Healthy("config", "mysql", "grants", "binlog", "server-id", "filters", "tables")
}

// CureGrants uses names that would end a quoted string, or stand for other databases.
func CureGrants(t *testing.T, db *stack.MySQL) {
	const name, quoted = "g_ `x'; --%", "`g_ ``x'; --%`"
	c := New(t, db, name)
	c.Run("CREATE DATABASE "+quoted, "CREATE TABLE "+quoted+".`t``1` (id INT PRIMARY KEY)", "CREATE TABLE "+quoted+".m (id INT PRIMARY KEY) ENGINE=MyISAM",
		"CREATE TABLE "+quoted+".unseen (id INT PRIMARY KEY)", "CREATE DATABASE `gy ``x'; --z`", "CREATE TABLE `gy ``x'; --z`.other (id INT)")
	c.As("o'`\\@;", "INSERT ON "+quoted+".`t``1`", "SELECT (id) ON "+quoted+".m")
	c.Cure(doctor.GrantReplication, doctor.Fault, "REPLICATION SLAVE")
	c.Cure(doctor.GrantSelect, doctor.Fault, "t`1", name+".m")
	c.Find(doctor.GrantLock, doctor.Fault, name+".m")
	c.Cure(doctor.GrantDatabase, doctor.Warning)
	c.Connector["snapshot.locking.mode"] = "none"
	c.Cure(doctor.GrantLock, doctor.Fault)
	c.Healthy("grants", "binlog", "filters", "tables")
	if report := c.Examine(); report.Checks[5].Detail != "3 of 3 visible tables captured" {
		t.Errorf("the grants have to open just the one database: %+v", report)
	}
}

// CureTables gives keys to tables, and takes the cascades from others.
func CureTables(t *testing.T, db *stack.MySQL) {
	c := New(t, db, "shape")
	c.Run("CREATE DATABASE shape", "CREATE DATABASE shape_parents", "CREATE TABLE shape_parents.p (a INT, `b``` INT, PRIMARY KEY (a, `b```))",
		"CREATE TABLE shape.`log``;` (row_id INT)", "INSERT INTO shape.`log``;` VALUES (1), (1)", "CREATE TABLE shape.counted (n INT AUTO_INCREMENT, KEY (n))",
		"CREATE TABLE shape.unique_only (n INT NOT NULL UNIQUE)", "CREATE TABLE shape.chosen (n INT)",
		"CREATE TABLE shape.child (id INT PRIMARY KEY, a INT, b INT, up INT, "+
			"CONSTRAINT `k``1` FOREIGN KEY (a, b) REFERENCES shape_parents.p (a, `b```) ON DELETE CASCADE, FOREIGN KEY (up) REFERENCES shape.child (id) ON DELETE SET NULL)")
	c.Connector["message.key.columns"] = "shape.chosen:n"
	if found := c.Find(doctor.TableKeyless, doctor.Warning); len(found[0].Subjects) != 2 {
		t.Errorf("two tables have no key, got %q", found[0].Subjects)
	}
	c.Cure(doctor.TableKeyless, doctor.Warning)
	c.Run("INSERT INTO shape.`log``;` VALUES (2)")
	if logsCascades(t, db) {
		c.Healthy("tables")
		return
	}
	c.Cure(doctor.TableCascade, doctor.Warning, "k`1")
	c.Healthy("tables")
	if db.Exec("INSERT INTO shape.child VALUES (1, 7, 7, NULL)") == nil || db.Exec("INSERT INTO shape.child VALUES (1, NULL, NULL, 9)") == nil {
		t.Error("the fix has dropped a foreign key")
	}
}

// logsCascades asks the binlog whether the server has logged a cascade into shape.child.
func logsCascades(t *testing.T, db *stack.MySQL) bool {
	stack.Check(t, db.Exec("INSERT INTO shape_parents.p VALUES (1, 1); INSERT INTO shape.child VALUES (1, 1, 1, NULL); DELETE FROM shape_parents.p"))
	files := stack.Must(db.Query("SHOW BINARY LOGS"))(t)
	ids, deletes := map[string]bool{}, false
	for _, event := range stack.Must(db.Query("SHOW BINLOG EVENTS IN '" + files[len(files)-1][0] + "'"))(t) {
		if words := strings.Fields(event[5]); len(words) > 2 && words[2] == "(shape.child)" {
			ids[words[1]] = true
		} else if strings.HasPrefix(event[2], "Delete_rows") && ids[words[1]] {
			deletes = true
		}
	}
	return deletes
}
