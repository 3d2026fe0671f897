package capture_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/test/stack"
)

// certify writes a certificate for localhost that is its own issuer, and its key.
func certify(t *testing.T) (certificate, key string) {
	t.Helper()
	private := stack.Must(rsa.GenerateKey(rand.Reader, 2048))(t)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "test"}, DNSNames: []string{"localhost"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		stack.Check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return write("CERTIFICATE", stack.Must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))(t)),
		write("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(private))
}

func TestSSLModes(t *testing.T) {
	trusted, key := certify(t)
	t.Setenv("SSL_CERT_FILE", trusted) // the roots are read once, and no other test has any need of them
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{Options: []string{"--ssl-cert=" + trusted, "--ssl-key=" + key}}))(t)
	c := newCapture(t, db, plainTable, nil)
	for mode, encrypts := range map[string]bool{"disabled": false, "disable": false, "preferred": true, "required": true, "trust": true, "verify_ca": true, "verify-full": true} {
		c.configure(stack.Config{"database.ssl.mode": mode, "database.hostname": map[bool]string{true: "localhost", false: "127.0.0.1"}[mode == "verify-full"]})
		conn := stack.Must(mysql.Dial(t.Context(), c.settings.Database))(t)
		if cipher := stack.Must(conn.Query("SHOW STATUS LIKE 'Ssl_cipher'"))(t)[0][1]; (cipher != "") != encrypts {
			t.Errorf("%s has the cipher %q", mode, cipher)
		}
		conn.Close()
	}
	c.configure(stack.Config{"database.ssl.mode": "verify_identity"})
	_ = c.stops("certificate", "127.0.0.1")
	c.configure(stack.Config{"database.ssl.mode": "verify_ca"})
	c.catchUp()
	c.follows("INSERT INTO t VALUES (1)", created(1))

	stranger, strangersKey := certify(t)
	stack.Check(t, errors.Join(os.Rename(stranger, trusted), os.Rename(strangersKey, key)))
	c.exec(c.either("ALTER INSTANCE RELOAD TLS", "FLUSH SSL"))
	_ = c.stops("certificate", "unknown authority")
}

func TestInitialStatementsAndTimeouts(t *testing.T) {
	c := newCapture(t, withGTIDs, plainTable+"; CREATE DATABASE IF NOT EXISTS notes; CREATE TABLE notes.t (note TEXT)", stack.Config{
		"database.initial.statements": "SET sql_log_bin=0; INSERT INTO notes.t VALUES ('a;;é');SET NAMES latin1, autocommit=0;",
		"database.query.timeout.ms":   "1000", "binlog.net.read.timeout": "77", "binlog.net.write.timeout": "88",
	})
	defer c.exec("DROP DATABASE notes")
	c.catchUp()
	c.follows("INSERT INTO t VALUES (1)", created(1))
	conn := stack.Must(mysql.Dial(t.Context(), c.settings.Database))(t)
	defer conn.Close()
	if got := strings.Join(stack.Must(conn.Query("SELECT DISTINCT note, @@sql_log_bin+0, @@autocommit+0 FROM notes.t"))(t)[0], " "); got != "a;é 0 1" {
		t.Errorf("the session has %s", got)
	}
	stack.Check(t, conn.BeginStream("@unused=1"))
	if got := strings.Join(stack.Must(conn.Query("SELECT @@sql_log_bin+0, @@net_read_timeout, @@net_write_timeout"))(t)[0], " "); got != "1 77 88" {
		t.Errorf("the stream's session has %s", got)
	}

	slow := stack.Must(mysql.Dial(t.Context(), c.settings.Database))(t)
	defer slow.Close()
	if _, err := slow.Query("DO SLEEP(5)"); !mysql.IsLost(err) || !strings.Contains(err.Error(), "silent for 1s") {
		t.Errorf("a slow query ended in: %v", err)
	}
	c.configure(stack.Config{"database.initial.statements": "DO 1; nonsense"})
	_ = c.stops("statement 2 of database.initial.statements")
}
