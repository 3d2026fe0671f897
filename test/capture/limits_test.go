package capture_test

import (
	"testing"
	"time"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/test/stack"
)

func TestOfflineModeIsWaitedOut(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: aMySQL()}))(t)
	c := newCapture(t, db, "CREATE USER plain; SET GLOBAL offline_mode=ON", stack.Config{"database.user": "plain"})
	if _, err := c.dial(); !mysql.IsLost(err) || mysql.Code(err) == 0 {
		t.Errorf("the login ended in: %v", err)
	}
}

func TestALackOfPreparedStatementsIsWaitedOut(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable, nil)
	conn := stack.Must(c.dial())(t)
	defer c.exec("SET GLOBAL max_prepared_stmt_count=DEFAULT")
	c.exec("SET GLOBAL max_prepared_stmt_count=0")
	if _, err := conn.Select("SELECT id FROM c.t"); !mysql.IsLost(err) || mysql.Code(err) == 0 {
		t.Errorf("the query ended in: %v", err)
	}
}

func TestAConnectionOutlastsAShortWaitTimeout(t *testing.T) {
	c := newCapture(t, withGTIDs, "SET GLOBAL wait_timeout=1", nil)
	defer c.exec("SET GLOBAL wait_timeout=DEFAULT")
	conn := stack.Must(c.dial())(t)
	time.Sleep(1500 * time.Millisecond)
	stack.Must(conn.Query("DO 1"))(t)

	c.configure(stack.Config{"database.initial.statements": "SET wait_timeout=2000"})
	if got := stack.Must(stack.Must(c.dial())(t).Query("SELECT @@wait_timeout"))(t)[0][0]; got != "2000" {
		t.Errorf("the user's own limit has become %s", got)
	}
}
