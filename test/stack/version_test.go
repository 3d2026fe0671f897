package stack

import (
	"strings"
	"testing"
)

func TestServerIsOfTheVersionAskedFor(t *testing.T) {
	db := Use(StartMySQL(MySQLConfig{}))(t)
	got := Must(db.Query("SELECT VERSION(), @@binlog_format"))(t)[0]
	right := strings.HasPrefix(got[0], string(DefaultVersion())+".")
	if db.IsMariaDB() {
		right = strings.Contains(got[0], "MariaDB")
	}
	if !right || got[1] != "ROW" {
		t.Errorf("asked for %s, got %q", DefaultVersion(), got)
	}
}

func TestUnknownVersionIsRefused(t *testing.T) {
	if _, err := StartMySQL(MySQLConfig{Version: "5.7"}); err == nil || !strings.Contains(err.Error(), versionVariable) {
		t.Errorf("got %v, want an error that names %s", err, versionVariable)
	}
}
