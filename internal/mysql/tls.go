package mysql

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"fmt"

	"github.com/go-mysql-org/go-mysql/client"
	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/config"
)

// unsafeError is our own refusal to log in. Another attempt would meet it again.
type unsafeError struct{ error }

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
		return unsafeError{fmt.Errorf("the server at %s offers no TLS, which database.ssl.mode requires; give the server a certificate, or set database.ssl.mode=preferred", c.Address())}
	}
	// The standard check cannot leave out the host's name, so verify takes its place.
	conn.SetTLSConfig(&tls.Config{ServerName: c.settings.Host, InsecureSkipVerify: true, VerifyConnection: c.verify})
	return nil
}

func (c *Conn) verify(state tls.ConnectionState) error {
	if c.settings.SSLMode < config.SSLVerifyCA {
		return nil
	}
	options := x509.VerifyOptions{Intermediates: x509.NewCertPool()}
	if c.settings.SSLMode == config.SSLVerifyIdentity {
		options.DNSName = c.settings.Host
	}
	for _, certificate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := state.PeerCertificates[0].Verify(options); err != nil {
		return unsafeError{fmt.Errorf("the certificate of the server at %s fails the check that database.ssl.mode asks for: %w; "+
			"connect by a name that it lists, and add its issuer to the system's roots or name that in SSL_CERT_FILE", c.Address(), err)}
	}
	return nil
}

// loginSocket keeps the password off an unencrypted connection: go-mysql sends it as it is to any server that asks.
type loginSocket struct {
	*socket
	// bare is the password as that answer has it, until the login is over.
	bare []byte
	// refusal is kept here because go-mysql keeps only the text of a failed write.
	refusal error
}

func (s *loginSocket) Write(packet []byte) (int, error) {
	if len(s.bare) > 1 && bytes.Equal(packet[min(4, len(packet)):], s.bare) {
		s.refusal = unsafeError{fmt.Errorf("the server at %s asks for the password in clear text, on a connection without TLS; set database.ssl.mode=required", s.RemoteAddr())}
		return 0, s.refusal
	}
	return s.socket.Write(packet)
}
