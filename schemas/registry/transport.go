package registry

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/binwire/binwire/internal/config"
)

const (
	connectTimeout = 10 * time.Second
	readTimeout    = 20 * time.Second
	// maxAnswerBytes is several times the schema of a table with MySQL's 4,096 columns.
	maxAnswerBytes = 16 << 20
)

func newServers(settings *config.Registry) ([]server, error) {
	secure, err := settings.TLS.Config()
	if err != nil {
		return nil, err
	}
	connect := cmp.Or(settings.ConnectTimeout, connectTimeout)
	timeout := connect + cmp.Or(settings.ReadTimeout, readTimeout)
	// Requests are rare, and nothing closes a client, so an idle connection is not kept for long.
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: connect}).DialContext, TLSClientConfig: secure, TLSHandshakeTimeout: connect,
		ResponseHeaderTimeout: timeout - connect, IdleConnTimeout: 5 * time.Second,
	}
	if settings.Proxy != "" {
		transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: settings.Proxy})
	}
	tokens := tokenSource(settings, newHTTPClient(transport, timeout))

	servers := make([]server, len(settings.URLs))
	for i, text := range settings.URLs {
		base, err := url.Parse(text)
		if err != nil {
			return nil, causeOf(err)
		}
		signer := &signer{next: transport, headers: settings.Headers, user: base.User, tokens: tokens}
		if base.User = nil; settings.User != "" {
			signer.user = url.UserPassword(settings.User, settings.Password)
		}
		client := newHTTPClient(signer, timeout)
		if servers[i].url = base.String(); settings.Apicurio {
			servers[i].api = &apicurio{client, base, settings.ContentIDs}
		} else if servers[i].api, err = newConfluent(client, base, settings.Normalizes); err != nil {
			return nil, err
		}
	}
	return servers, nil
}

// newHTTPClient follows no redirect, which could take the credentials elsewhere.
func newHTTPClient(transport http.RoundTripper, timeout time.Duration) *http.Client {
	return &http.Client{
		Transport: transport, Timeout: timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func tokenSource(settings *config.Registry, client *http.Client) oauth2.TokenSource {
	switch {
	case settings.TokenURL != "":
		credentials := &clientcredentials.Config{
			TokenURL: settings.TokenURL, ClientID: settings.ClientID, ClientSecret: settings.ClientSecret, Scopes: strings.Fields(settings.Scope),
		}
		return oauth2.ReuseTokenSource(nil, issuer{credentials, client})
	case settings.Token != "":
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: settings.Token})
	}
	return nil
}

// An issuer fetches tokens. One that comes without expires_in is used once, where the library would keep it for ever.
type issuer struct {
	credentials *clientcredentials.Config
	client      *http.Client
}

func (i issuer) Token() (*oauth2.Token, error) {
	token, err := i.credentials.Token(context.WithValue(context.Background(), oauth2.HTTPClient, i.client))
	if err == nil && token.Expiry.IsZero() {
		token.Expiry = time.Now()
	}
	return token, err
}

// A signer gives each request the configured headers and credentials, and bounds its answer.
type signer struct {
	next    http.RoundTripper
	headers map[string]string
	user    *url.Userinfo
	tokens  oauth2.TokenSource
}

func (s *signer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "binwire")
	for name, value := range s.headers {
		request.Header.Set(name, value)
	}
	next := s.next
	if s.tokens != nil {
		next = &oauth2.Transport{Source: s.tokens, Base: next}
	} else if s.user != nil {
		password, _ := s.user.Password()
		request.SetBasicAuth(s.user.Username(), password)
	}
	response, err := next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	}
	return response, err
}
