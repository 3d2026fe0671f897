package login

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"

	"github.com/binwire/binwire/internal/certs"
	"github.com/binwire/binwire/internal/config"
)

const (
	endpointTimeout = 10 * time.Second
	maxAnswerSize   = 1 << 20
)

// errorCode is the only part of an endpoint's refusal that is quoted: a connector can name any address as the endpoint.
var errorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

// tokens fetches access tokens by the client credentials grant.
type tokens struct {
	settings config.Kafka
	endpoint *url.URL
	client   *http.Client

	// mu is held while a token is fetched, so that connections which open together share it.
	mu               sync.Mutex
	token            string
	renewAt, expires time.Time
}

func newOAuth(settings config.Kafka) (sasl.Mechanism, error) {
	source, err := newTokens(settings)
	if err != nil {
		return nil, err
	}
	extensions := map[string]string{}
	for option, value := range settings.Login.Options {
		if name, ok := strings.CutPrefix(option, "extension_"); ok {
			extensions[name] = value
		}
	}
	return oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
		token, err := source.get(ctx)
		return oauth.Auth{Token: token, Extensions: extensions}, err
	}), nil
}

func newTokens(settings config.Kafka) (*tokens, error) {
	endpoint, err := url.Parse(settings.TokenURL)
	if err != nil {
		return nil, errors.New("sasl.oauthbearer.token.endpoint.url is not a URL")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if transport.TLSClientConfig, err = settings.Login.EndpointTLS(); err != nil {
		return nil, fmt.Errorf("the ssl options of sasl.jaas.config: %w", err)
	}
	// A redirect would take the secret to an address that nobody has named.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &tokens{settings: settings, endpoint: endpoint, client: &http.Client{Transport: transport, CheckRedirect: stay, Timeout: endpointTimeout}}, nil
}

// get renews a token after four fifths of its life, as Kafka does, and keeps the old one while the endpoint is down.
func (t *tokens) get(ctx context.Context) (string, error) {
	if t.endpoint.Scheme == "file" {
		token, err := certs.ReadFile(cmp.Or(t.endpoint.Path, t.endpoint.Opaque))
		if err != nil {
			return "", fmt.Errorf("read the token that sasl.oauthbearer.token.endpoint.url names: %w", err)
		}
		return strings.TrimSpace(strings.TrimPrefix(string(token), "\ufeff")), nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	asked := time.Now()
	if asked.Before(t.renewAt) {
		return t.token, nil
	}
	token, life, err := t.fetch(ctx)
	switch {
	case err == nil:
		t.token, t.renewAt, t.expires = token, asked.Add(life/5*4), asked.Add(life)
	case !errors.Is(err, ErrUnavailable) || time.Until(t.expires) < endpointTimeout:
		return "", fmt.Errorf("get a token from %s://%s%s: %w", t.endpoint.Scheme, t.endpoint.Host, t.endpoint.Path, err)
	}
	return t.token, nil
}

func (t *tokens) request(ctx context.Context) (*http.Request, error) {
	id, secret, scope := t.settings.Login.Client()
	// Kafka trims them too. A secret that was read from a file often ends in a line break.
	id, secret, scope = strings.TrimSpace(id), strings.TrimSpace(secret), strings.TrimSpace(scope)
	form := url.Values{"grant_type": {"client_credentials"}}
	if scope != "" {
		form.Set("scope", scope)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.endpoint.String(), strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	// The standard asks for the encoding, and OAuth libraries always do it. Kafka by default does not.
	if t.settings.EncodesClient {
		id, secret = url.QueryEscape(id), url.QueryEscape(secret)
	}
	request.SetBasicAuth(id, secret)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Accept", "application/json")
	return request, nil
}

func (t *tokens) fetch(ctx context.Context) (token string, life time.Duration, err error) {
	request, err := t.request(ctx)
	if err != nil {
		return "", 0, err
	}
	response, err := t.client.Do(request)
	if err != nil {
		if err = errors.Unwrap(err); certs.IsRefusal(err) { // the outer error only repeats the URL
			return "", 0, fmt.Errorf("%w; give the login module in sasl.jaas.config the ssl.* options for the endpoint", err)
		}
		return "", 0, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerSize))
	if err != nil {
		return "", 0, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return readToken(response.StatusCode, body)
}

func readToken(status int, body []byte) (token string, life time.Duration, err error) {
	var answer struct {
		AccessToken string      `json:"access_token"`
		IDToken     string      `json:"id_token"`
		ExpiresIn   json.Number `json:"expires_in"`
		Error       string      `json:"error"`
	}
	_ = json.Unmarshal(body, &answer) // what cannot be read is missed below
	token = cmp.Or(answer.AccessToken, answer.IDToken)
	switch {
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return "", 0, fmt.Errorf("%w: it answered with status %d", ErrUnavailable, status)
	case status >= http.StatusMultipleChoices:
		return "", 0, fmt.Errorf("it answered with status %s; check the URL, and the client's id, secret and scope",
			strings.TrimSpace(fmt.Sprint(status, " ", errorCode.FindString(answer.Error))))
	case token == "":
		return "", 0, errors.New("its answer has no access_token; check sasl.oauthbearer.token.endpoint.url")
	}
	return token, lifeOf(token, answer.ExpiresIn), nil
}

// lifeOf prefers a JWT's own expiry, which is what a broker goes by. A token of unknown life is used once.
func lifeOf(token string, expiresIn json.Number) time.Duration {
	var claims struct{ Exp float64 }
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, err := base64.RawURLEncoding.DecodeString(parts[1])
		if err == nil && json.Unmarshal(payload, &claims) == nil && claims.Exp > 0 {
			return time.Until(time.Unix(int64(claims.Exp), 0))
		}
	}
	seconds, _ := expiresIn.Int64() // 0 if it is missing
	return time.Duration(seconds) * time.Second
}
