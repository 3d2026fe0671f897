package kafka

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/kafka-go/protocol/saslauthenticate"
	"github.com/segmentio/kafka-go/protocol/saslhandshake"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/binwire/binwire/internal/certs"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka/login"
)

const (
	// tlsRecordSize is the most that one TLS record carries.
	tlsRecordSize = 16 << 10
	// tooManyLogins ends Amazon MSK's refusal of a login over its rate limit, whose code is that of wrong credentials.
	tooManyLogins = "Too many connects"
)

// security is what all of a client's connections share. A part that the protocol lacks is nil.
type security struct {
	tls       *tls.Config
	mechanism sasl.Mechanism
}

// loadSecurity returns a function that reads the stores when it is first called.
func loadSecurity(cluster config.Kafka) func() (security, error) {
	return sync.OnceValues(func() (s security, err error) {
		if cluster.Protocol.Encrypts() {
			s.tls, err = cluster.TLS.Config()
		}
		if err == nil && cluster.Protocol.LogsIn() {
			s.mechanism, err = login.New(cluster)
		}
		if err != nil {
			return security{}, fmt.Errorf("set up %s for Kafka: %w", cluster.Protocol, err)
		}
		return s, nil
	})
}

// tlsSocket gathers the small pieces of a request into whole records, until it is flushed.
type tlsSocket struct {
	*tls.Conn
	staged *bufio.Writer
}

func (s tlsSocket) Write(p []byte) (int, error) { return s.staged.Write(p) }

// Close leaves out TLS's farewell, which a frozen broker would hold up.
func (s tlsSocket) Close() error { return s.NetConn().Close() }

// encrypt takes over a socket, and closes it if the handshake fails.
func encrypt(ctx context.Context, socket net.Conn, settings *tls.Config, origin linkError) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	host, _, _ := net.SplitHostPort(origin.broker) // the socket is connected to it
	secured := tls.Client(socket, certs.ForHost(settings, host))
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = socket.Close() // it has carried nothing
		return nil, origin.because(fmt.Errorf("TLS handshake: %w", err), false)
	}
	return tlsSocket{secured, bufio.NewWriterSize(secured, tlsRecordSize)}, nil
}

// dialFailure makes a refused certificate final. Any other broken link has not carried the caller's request.
func dialFailure(err error) error {
	lost, ok := errors.AsType[*linkError](err)
	if !ok {
		return err
	}
	if _, ours := errors.AsType[*tls.CertificateVerificationError](lost.cause); ours {
		return fmt.Errorf("the certificate of Kafka broker %s is not trusted: %w; put its issuer in ssl.truststore.location, "+
			"and connect by a name that it lists", lost.broker, lost.cause)
	}
	if certs.IsRefusal(lost.cause) {
		return fmt.Errorf("the Kafka broker %s refuses the TLS connection: %w; check that ssl.keystore.location holds a certificate "+
			"that the broker trusts, and that both sides share a protocol and a cipher suite", lost.broker, lost.cause)
	}
	lost.sent = false
	return err
}

// logIn runs a SASL exchange. Requests that are in flight are answered first, since a broker takes one at a time.
func (c *conn) logIn(ctx context.Context) error {
	broker, name := c.origin.broker, c.mechanism.Name()
	session, message, err := c.mechanism.Authenticate(ctx, broker)
	if errors.Is(err, login.ErrUnavailable) {
		return c.origin.because(err, false)
	}
	if err == nil {
		err = c.announce(ctx, name)
	}
	if err == nil {
		err = c.converse(ctx, session, message)
	}
	if err != nil && !isLinkError(err) {
		return fmt.Errorf("log in to Kafka with %s: %w", name, err)
	}
	return err
}

func (c *conn) announce(ctx context.Context, mechanism string) error {
	raw, err := c.roundTrip(ctx, &saslhandshake.Request{Mechanism: mechanism}, 0)
	if err != nil {
		return err
	}
	answer, err := decode[*saslhandshake.Response](raw)
	if err != nil {
		return err
	}
	var offer string
	if len(answer.Mechanisms) > 0 {
		offer = "it offers " + strings.Join(answer.Mechanisms, ", ")
	}
	return refused(raw.broker, answer.ErrorCode, offer, "")
}

func (c *conn) converse(ctx context.Context, session sasl.Session, message []byte) error {
	for {
		sent := time.Now()
		raw, err := c.roundTrip(ctx, &saslauthenticate.Request{AuthBytes: message}, 0)
		if err != nil {
			return err
		}
		answer, err := decode[*saslauthenticate.Response](raw)
		if err != nil {
			return err
		}
		if answer.ErrorCode != 0 && strings.HasSuffix(answer.ErrorMessage, tooManyLogins) {
			return c.origin.because(errors.New("it limits the rate of logins: "+answer.ErrorMessage), false)
		}
		if err := refused(raw.broker, answer.ErrorCode, answer.ErrorMessage, ""); err != nil {
			return err
		}
		if c.renewAt = (time.Time{}); answer.SessionLifetimeMs > 0 {
			const longestSession = 365 * 24 * 3600 * 1000 // keeps the product within a Duration
			c.renewAt = sent.Add(time.Duration(min(answer.SessionLifetimeMs, longestSession)) * time.Millisecond / 3 * 2)
		}
		var done bool
		if done, message, err = session.Challenge(answer.AuthBytes); done || err != nil {
			return err
		}
	}
}

// renew logs in again if two thirds of the session are over, since a broker hangs up on the first request after its end.
// If that fails, the connection ends. A new one then shows whether the failure is final.
func (c *conn) renew(ctx context.Context) {
	if c.renewAt.IsZero() || time.Now().Before(c.renewAt) {
		return
	}
	if err := c.logIn(ctx); err != nil {
		c.fail(err)
	}
}
