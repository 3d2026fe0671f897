package login

import (
	"testing"

	"github.com/binwire/binwire/internal/config"
)

// Nothing is sent.
func TestTheClientsOptionsAreTrimmed(t *testing.T) {
	settings := config.Kafka{TokenURL: "http://127.0.0.1/token"}
	settings.Login.ClientID, settings.Login.ClientSecret, settings.Login.Scope = " me", "a b+\n", "read write "
	source, err := newTokens(settings)
	check(t, err)
	request, err := source.request(t.Context())
	check(t, err)
	if id, secret, _ := request.BasicAuth(); id != "me" || secret != "a b+" || request.FormValue("scope") != "read write" {
		t.Errorf("%q with %q asks for %q", id, secret, request.FormValue("scope"))
	}
}
