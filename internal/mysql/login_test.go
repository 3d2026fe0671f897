package mysql

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
)

func TestThePasswordIsNotSentInClear(t *testing.T) {
	const password = "open sesame"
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
		// A greeting without TLS, and then the request that a PAM or LDAP account leads to.
		greeting := "\x0a8.4.0\x00\x01\x00\x00\x0012345678\x00\xff\xf7\xff\x02\x00\x08\x00\x15" + strings.Repeat("\x00", 10) + "123456789012\x00mysql_native_password\x00"
		for i, packet := range []string{greeting, "\xfemysql_clear_password\x00"} {
			_, _ = conn.Write(append([]byte{byte(len(packet)), 0, 0, byte(2 * i)}, packet...))
		}
		all, _ := io.ReadAll(conn)
		received <- all
	}()
	port := netip.MustParseAddrPort(listener.Addr().String()).Port()
	_, err = Dial(t.Context(), config.Database{Host: "127.0.0.1", Port: int(port), User: "u", Password: password})
	if err == nil || IsLost(err) || !strings.Contains(err.Error(), "clear text") || bytes.Contains(<-received, []byte(password)) {
		t.Errorf("the login ended in: %v", err)
	}
}
