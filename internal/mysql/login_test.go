package mysql

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
)

const password = "open sesame"

// greeting offers no TLS.
const greeting = "\x0a8.4.0\x00\x01\x00\x00\x0012345678\x00\xff\xf7\xff\x02\x00\x08\x00\x15" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00123456789012\x00mysql_native_password\x00"

// dialScript dials a server that greets and answers the login with a packet. It returns what the server received.
func dialScript(t *testing.T, answer string) ([]byte, error) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	received := make(chan []byte, 1)
	go func() {
		defer close(received)
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer func() { _ = conn.Close() }()
		for i, packet := range []string{greeting, answer} {
			_, _ = conn.Write(append([]byte{byte(len(packet)), 0, 0, byte(2 * i)}, packet...))
		}
		all, _ := io.ReadAll(conn)
		received <- all
	}()
	port := netip.MustParseAddrPort(listener.Addr().String()).Port()
	_, err = Dial(t.Context(), config.Database{Host: "127.0.0.1", Port: int(port), User: "u", Password: password})
	return <-received, err
}

func TestThePasswordIsNotSentInClear(t *testing.T) {
	received, err := dialScript(t, "\xfemysql_clear_password\x00") // as for a PAM or LDAP account
	if err == nil || IsLost(err) || !strings.Contains(err.Error(), "clear text") || bytes.Contains(received, []byte(password)) {
		t.Errorf("the login ended in: %v", err)
	}
}

func TestAnUnknownPluginIsNotTriedAgain(t *testing.T) {
	for _, plugin := range []string{"dialog", "parsec", "authentication_ldap_sasl_client"} {
		if _, err := dialScript(t, "\xfe"+plugin+"\x00"); !errors.Is(err, ErrLogin) || IsLost(err) || !strings.Contains(err.Error(), plugin) {
			t.Errorf("the login ended in: %v", err)
		}
	}
}

func TestPassingRefusalsAreTriedAgain(t *testing.T) {
	for _, c := range []struct {
		code    uint16
		message string
		lost    bool
	}{
		{1047, "WSREP has not yet prepared node for application use", true},
		{1047, "Unknown command", false},
		{6400, "The server is currently in offline mode since 2026-01-01, reason: maintenance", true},
		{6401, "The server is currently in offline mode since 2026-01-01, set by user root", true},
	} {
		packet := string([]byte{0xff, byte(c.code), byte(c.code >> 8)}) + "#HY000" + c.message
		if _, err := dialScript(t, packet); Code(err) != c.code || IsLost(err) != c.lost {
			t.Errorf("lost is %v for: %v", IsLost(err), err)
		}
	}
}
