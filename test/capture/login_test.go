package capture_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/test/stack"
)

// dial connects as the connector would, until the test ends.
func (c *capture) dial() (*mysql.Conn, error) { return mysql.Dial(c.t.Context(), c.settings.Database) }

func TestLoginsWithoutTLS(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: aMySQL(), Options: []string{
		"--caching-sha2-password-auto-generate-rsa-keys=OFF", "--caching-sha2-password-private-key-path=none", "--caching-sha2-password-public-key-path=none",
	}}))(t)
	password := strings.Repeat("long", 10)
	c := newCapture(t, db, "CREATE USER switched IDENTIFIED WITH sha256_password BY '"+password+"'; "+
		"CREATE USER keyless IDENTIFIED WITH caching_sha2_password BY '"+password+"'", nil)
	logIn := func(user, mode string) error {
		c.configure(stack.Config{"database.user": user, "database.password": password, "database.ssl.mode": mode})
		_, err := c.dial()
		return err
	}
	if err := logIn("switched", "disabled"); err != nil {
		t.Errorf("a long password for another plugin than the server's first: %v", err)
	}
	if err := logIn("keyless", "disabled"); !errors.Is(err, mysql.ErrNeedsTLS) || mysql.IsLost(err) {
		t.Errorf("a server without an RSA key: %v", err)
	}
	stack.Check(t, logIn("keyless", "required"))
}
