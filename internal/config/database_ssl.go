package config

import (
	"errors"
	"slices"
	"strings"
)

// SSLMode says whether a connection to the database is encrypted, and what is checked of the server.
type SSLMode uint8

// The SSL modes, from the laxest to the strictest. The zero value was never set, and acts as SSLPreferred.
const (
	SSLDisabled SSLMode = iota + 1
	SSLPreferred
	SSLRequired
	SSLVerifyCA
	SSLVerifyIdentity
)

// sslModes has the names of both connector classes.
var sslModes = map[string]SSLMode{
	"disabled": SSLDisabled, "preferred": SSLPreferred, "required": SSLRequired, "verify_ca": SSLVerifyCA, "verify_identity": SSLVerifyIdentity,
	"disable": SSLDisabled, "trust": SSLRequired, "verify-ca": SSLVerifyCA, "verify-full": SSLVerifyIdentity,
}

const sslModeNames = "disabled, preferred, required, verify_ca or verify_identity, or MariaDB's disable, trust, verify-ca or verify-full"

// sslRows take the strictest mode that any of them asks for. The default comes last.
var sslRows = slices.Concat(
	driverSSLRows("sslMode", "as database.ssl.mode", askForSSLMode),
	driverSSLRows("useSSL", "true asks for preferred, and false for disabled", sslSwitch(SSLPreferred, SSLDisabled)),
	driverSSLRows("useSsl", "MariaDB's driver: true asks for verify-full, and false for disable", sslSwitch(SSLVerifyIdentity, SSLDisabled)),
	driverSSLRows("requireSSL", "true asks for required", sslSwitch(SSLRequired, 0)),
	driverSSLRows("verifyServerCertificate", "true asks for verify_ca", sslSwitch(SSLVerifyCA, 0)),
	table[connectorDraft]{
		honour("database.ssl.mode", "auto", sslModeNames+"; certificates are checked against the system's roots, and the strictest mode that any property asks for wins; "+
			"auto is preferred, or disable for MariaDbConnector", parser[connectorDraft]{set: settleSSLMode}),
		refuseInConnector("certificates for MySQL",
			"database.ssl.keystore", "database.ssl.keystore.password", "database.ssl.truststore", "database.ssl.truststore.password"),
		refuseInConnector("the JDBC driver's security options", driverKeys("ssl*", "tls*", "enabledTLS*", "enabledSSL*", "enabledSsl*", "trust*", "keyStore*",
			"clientCertificate*", "serverSslCert", "serverRSAPublicKeyFile", "serverRsaPublicKeyFile", "socks*", "*uthenticationPlugins",
			"restrictedAuth", "credentialType", "fipsCompliantJsse")...),
	},
)

func driverSSLRows(option, about string, set func(*connectorDraft, string) error) (rows table[connectorDraft]) {
	for _, key := range driverKeys(option) {
		rows = append(rows, honour(key, "", about, parser[connectorDraft]{set: set}))
	}
	return rows
}

func askForSSLMode(c *connectorDraft, name string) error {
	mode, known := sslModes[strings.ToLower(strings.TrimSpace(name))]
	if !known {
		return errors.New("use " + sslModeNames)
	}
	c.Database.SSLMode = max(c.Database.SSLMode, mode)
	return nil
}

func sslSwitch(on, off SSLMode) func(*connectorDraft, string) error {
	return func(c *connectorDraft, value string) error {
		name, err := oneOf("true", "false")(strings.TrimSpace(value))
		if name == "true" {
			c.Database.SSLMode = max(c.Database.SSLMode, on)
		} else {
			c.Database.SSLMode = max(c.Database.SSLMode, off)
		}
		return err
	}
}

func settleSSLMode(c *connectorDraft, name string) error {
	switch {
	case !strings.EqualFold(strings.TrimSpace(name), "auto"):
		return askForSSLMode(c, name)
	case c.Database.SSLMode != 0:
	case c.Format.MariaDB:
		c.Database.SSLMode = SSLDisabled
	default:
		c.Database.SSLMode = SSLPreferred
	}
	return nil
}
