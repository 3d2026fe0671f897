package capture_test

import (
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// The server prints an emoji in a label as "?", in SHOW CREATE TABLE and in each CREATE that it logs in its own words.
func TestLabelsThatTheServerCannotPrint(t *testing.T) {
	const column = "(e ENUM('?','🌵'))"
	both := func(table string) []string {
		return []string{"c " + table + ` {"e":"?"}`, "c " + table + ` {"e":"\uD83C\uDF35"}`}
	}
	onBoth(t, "CREATE TABLE t "+column, func(c *capture) {
		c.catchUp()
		c.follows("INSERT INTO t VALUES (1),(2)", both("t")...)
		c.follows("CREATE TABLE copied SELECT * FROM t", both("copied")...)
		c.follows("CREATE TABLE optioned CHARSET utf8mb4 COMMENT 'x' SELECT * FROM t", both("optioned")...)
		if c.db == withoutGTIDs { // GTIDs forbid it
			c.follows("CREATE TABLE plain ENGINE=MyISAM SELECT * FROM t", both("plain")...)
		}
		c.follows("CREATE TEMPORARY TABLE brief "+column+"; CREATE TABLE twin LIKE brief; INSERT INTO twin VALUES (1),(2)", both("twin")...)
		if !c.db.IsMariaDB() {
			c.follows("SET sql_generate_invisible_primary_key=ON; CREATE TABLE keyed "+column+"; INSERT INTO keyed VALUES (2)",
				`c keyed {"my_row_id":1,"e":"\uD83C\uDF35"}`)
		}
	})
}

func TestLabelsAreWhatTheServerMadeOfThem(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE model (`é` ENUM('男'))", nil)
	c.catchUp()
	for _, script := range []string{
		"SET NAMES utf8; CREATE TABLE t (`é` ENUM('a🌵'))",
		"SET NAMES utf8; CREATE TABLE t (`é` ENUM('中é') CHARSET latin1)",
		"SET character_set_connection=latin1; CREATE TABLE t (`é` ENUM('中é'))",
		"SET character_set_connection=utf8; CREATE TABLE t (`é` ENUM('中🌵'))",
		"SET NAMES latin1; CREATE TEMPORARY TABLE brief LIKE model; CREATE TABLE t LIKE brief",
	} {
		c.exec("DROP TABLE IF EXISTS t; " + script + "; INSERT INTO t VALUES (1)")
		c.catchUp()
		c.delivered(`c t {"é":"` + stack.Must(c.db.Query("SELECT * FROM c.t"))(t)[0][0] + `"}`)
	}
}

func TestAStopNamesWhyADefinitionWasLost(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, stack.Config{"table.exclude.list": "c.model"})
	c.catchUp()
	c.exec("SET sql_log_bin=0; CREATE TABLE model (id INT); SET sql_log_bin=1; DROP TABLE t; CREATE TABLE t LIKE model; INSERT INTO t VALUES (1); ALTER TABLE t ADD n INT")
	_ = c.stops("c.t", "model", "table.exclude.list")
}

func TestRecoveryLearnsALabelAddedOutsideTheBinlog(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE t (e ENUM('a'), s SET('a'), id INT PRIMARY KEY)", nil)
	c.catchUp()
	for _, step := range []struct{ change, write, key, want string }{
		{"e ENUM('a','b')", "INSERT INTO t VALUES ('b','a',7)", "id=7", `c t {"e":"b","s":"a","id":7}`},
		{"s SET('a','b')", "UPDATE t SET s='a,b'", "id=7", `u t {"e":"b","s":"a,b","id":7}`},
	} {
		c.exec("SET sql_log_bin=0; ALTER TABLE t MODIFY " + step.change + "; SET sql_log_bin=1; " + step.write)
		c.configure(nil)
		_ = c.stops("c.t", step.key, "mysql-bin.", "snapshot.mode=recovery")
		c.configure(stack.Config{"snapshot.mode": "recovery"})
		c.catchUp()
		c.delivered(step.want)
	}
}
