package doctor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

const (
	portKey     = "database.port"
	passwordKey = "database.password"
	sslModeKey  = "database.ssl.mode"
)

// connect reports whether there is a connection to an identified server.
func (d *database) connect(ctx context.Context) bool {
	var err error
	if d.conn, err = mysql.Dial(ctx, d.settings.Database); err != nil {
		finding := connectionFinding(&d.settings.Database, err)
		if finding.refusal.cause = fmt.Errorf("unable to connect: %w", err); finding.refusal.key == "" {
			finding.refusal.key = hostKey
		}
		d.connection.find(finding)
		return false
	}
	if err := d.identify(); err != nil {
		d.conn.Close()
		d.connection.find(fromError(MySQLFailure, hostKey, err))
		return false
	}
	return true
}

func connectionFinding(settings *config.Database, err error) Finding {
	found := func(id ID, key, advice string, steps ...Step) Finding {
		finding := fromError(id, key, err)
		if finding.refusal.key, finding.Fix.Steps = "", steps; advice != "" {
			finding.Fix.Advice = advice
		}
		return finding
	}
	_, unnamed := errors.AsType[*net.DNSError](err)
	dial, undialled := errors.AsType[*net.OpError](err)
	undialled = undialled && dial.Op == "dial"
	switch {
	case unnamed:
		return found(MySQLDNS, hostKey, "Set database.hostname to a name that resolves where binwire runs, or to an address.")
	case undialled && dial.Timeout():
		return found(MySQLSilent, hostKey, "Open the port to this machine in the firewall or security group, or correct database.hostname.")
	case undialled:
		return found(MySQLRefused, portKey, "Start the server, or set database.hostname and database.port to where it listens (its bind_address and port). "+
			"In a container, localhost is the container itself.")
	case errors.Is(err, mysql.ErrSilent):
		return found(MySQLSilent, portKey, "The port is open, so either the server hangs, or it is not MySQL, which speaks first. Revive the server, or correct database.port.")
	case errors.Is(err, mysql.ErrNotMySQL):
		return found(MySQLProtocol, portKey, "")
	case errors.Is(err, mysql.ErrNeedsTLS):
		return found(MySQLTLS, sslModeKey, "Connect with TLS:", property(ConnectorProperty, sslModeKey, "required"))
	case errors.Is(err, mysql.ErrNoTLS):
		return found(MySQLTLS, sslModeKey, "Give the server TLS 1.2 and a certificate (ssl_cert and ssl_key in my.cnf). Or, if the network is trusted, do without:",
			property(ConnectorProperty, sslModeKey, "disabled"))
	case errors.Is(err, mysql.ErrTrust):
		return found(MySQLTLS, "database.ssl.truststore", "")
	case errors.Is(err, mysql.ErrCertificateRefused):
		return found(MySQLTLS, "database.ssl.keystore", "")
	case errors.Is(err, mysql.ErrLogin):
		return loginFinding(settings, found(MySQLLogin, passwordKey, ""))
	}
	return found(MySQLFailure, hostKey, "")
}

// loginFinding cannot tell a wrong password from a missing account, since the server does not.
func loginFinding(settings *config.Database, finding Finding) Finding {
	if settings.Password != strings.TrimSpace(settings.Password) {
		finding.refusal.key = passwordKey
		return finding
	}
	finding.Fix.Advice += " If there is no such account, create it, with the quoted password in place of <password>:"
	finding.Fix.Steps = []Step{sql("CREATE USER " + schemas.QuoteName(settings.User) + "@`%` IDENTIFIED BY <password>")}
	return finding
}

// dial connects to an identified server, whatever its faults.
func dial(ctx context.Context, settings *config.Database) (*mysql.Conn, error) {
	conn, err := mysql.Dial(ctx, *settings)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Faults(); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
