package mysql

import (
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/go-mysql-org/go-mysql/client"
	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/certs"
	"github.com/binwire/binwire/internal/config"
)

// chooseTLS looks at the server's greeting ahead of go-mysql, which lacks the mode "preferred".
func (c *Conn) chooseTLS(conn *client.Conn) error {
	mode := c.settings.SSLMode
	if mode == config.SSLDisabled {
		return nil
	}
	header, err := c.socket.buffer.Peek(4)
	if err != nil {
		return err
	}
	packet, err := c.socket.buffer.Peek(4 + int(binary.LittleEndian.Uint16(header)))
	if err != nil {
		return err
	}
	const beforeFlags = 4 + 8 + 1 // a connection id, part of the scramble, a filler
	_, afterVersion, _ := bytes.Cut(packet[4:], []byte{0})
	greets := len(afterVersion) >= beforeFlags+2 && packet[4] != gomysql.ERR_HEADER
	switch {
	case greets && uint32(binary.LittleEndian.Uint16(afterVersion[beforeFlags:]))&gomysql.CLIENT_SSL != 0:
	case mode < config.SSLRequired:
		return nil
	case greets:
		return unsafeError{obstacle{ErrNoTLS, fmt.Errorf("the server at %s offers no TLS, which database.ssl.mode requires; give the server a certificate, or set database.ssl.mode=preferred", c.Address())}}
	}
	settings, err := tlsSettings(c.settings)
	if err != nil {
		return unsafeError{obstacle{ErrTrust, fmt.Errorf("%w; check database.ssl.truststore and database.ssl.keystore, and their passwords", err)}}
	}
	conn.SetTLSConfig(settings)
	c.encrypted = true
	return nil
}

// rsaSuites lack forward secrecy, so Go offers them only on request, and last. MySQL 5.7 has no other that Go has.
var rsaSuites = []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384}

// tlsSettings reads the stores for each connection, so a renewed certificate needs no restart.
func tlsSettings(database config.Database) (*tls.Config, error) {
	database.TLS.SkipHostCheck = database.SSLMode != config.SSLVerifyIdentity
	settings, err := database.TLS.Config()
	if err != nil {
		return nil, err
	}
	// As in Debezium's binlog client, a trust store counts in the lax modes too.
	if database.SSLMode < config.SSLVerifyCA && !database.TLS.Trust.IsSet() {
		settings.VerifyConnection = nil
	}
	for _, suite := range tls.CipherSuites() {
		settings.CipherSuites = append(settings.CipherSuites, suite.ID)
	}
	settings.CipherSuites = append(settings.CipherSuites, rsaSuites...)
	return certs.ForHost(settings, database.Host), nil
}

// tlsRefusal explains a certificate that either side has turned down. It is nil for any other error.
func (c *Conn) tlsRefusal(err error) error {
	if untrusted, ours := errors.AsType[*tls.CertificateVerificationError](err); ours {
		return obstacle{ErrTrust, fmt.Errorf("the certificate of the server at %s fails the check that database.ssl.mode asks for: %w; "+
			"connect by a name that it lists, and put its issuer in database.ssl.truststore", c.Address(), untrusted.Err)}
	}
	if _, garbled := errors.AsType[tls.RecordHeaderError](err); garbled {
		return obstacle{ErrNoTLS, fmt.Errorf("the server at %s offers TLS, but not version 1.2 or later, as with MySQL before 5.7.28; "+
			"upgrade it, or set database.ssl.mode=disabled", c.Address())}
	}
	if certs.IsRefusal(err) {
		return obstacle{ErrCertificateRefused, fmt.Errorf("the server at %s refuses the TLS connection: %w; check that it trusts the certificate in database.ssl.keystore, "+
			"and that it speaks TLS 1.2 or later", c.Address(), err)}
	}
	return nil
}
