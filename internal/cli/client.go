package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

const (
	defaultURL = "http://localhost:8083"
	// callTimeout is beyond the 90 seconds after which Connect itself gives up a call.
	callTimeout = 2 * time.Minute
	// maxReplyBytes is far above the table definitions of any real server, which are the largest reply.
	maxReplyBytes = 256 << 20
)

// endpoint is how to reach one REST API, as the flags and the environment give it.
type endpoint struct {
	// flag names the URL's flag, and prefix begins the names of the others.
	flag, prefix          string
	url, user             string
	caFile, cert, keyFile string
}

// workerFlags gives a command --url, and the flags for a binwire worker's credentials.
func workerFlags(command *cobra.Command) *endpoint {
	e := &endpoint{flag: "url"}
	e.addFlags(command, "a binwire worker's REST API (or $BINWIRE_URL; default "+defaultURL+")")
	return e
}

// peerFlags gives a command the same for a Java cluster, as --NAME, --NAME-user and so on.
func peerFlags(command *cobra.Command, name string) *endpoint {
	e := &endpoint{flag: name, prefix: name + "-"}
	e.addFlags(command, "the Kafka Connect cluster's REST API")
	return e
}

func (e *endpoint) addFlags(command *cobra.Command, usage string) {
	flags := command.Flags()
	flags.StringVar(&e.url, e.flag, "", usage)
	add := func(value *string, name, usage string) {
		flags.StringVar(value, e.prefix+name, "", fmt.Sprintf("%s (or $%s)", usage, e.variable(name)))
	}
	add(&e.user, "user", "NAME[:PASSWORD] for --"+e.flag+"; the password is better kept in $"+e.variable("password"))
	add(&e.caFile, "ca-file", "PEM file of the authorities that sign --"+e.flag+"'s certificate")
	add(&e.cert, "cert-file", "PEM file of a client certificate for --"+e.flag)
	add(&e.keyFile, "key-file", "PEM file of that certificate's key, if it is apart")
}

// variable names the environment's stand-in for a flag.
func (e *endpoint) variable(name string) string {
	return "BINWIRE_" + strings.ToUpper(strings.ReplaceAll(e.prefix+name, "-", "_"))
}

func (e *endpoint) setting(flag, name string) string {
	return cmp.Or(flag, os.Getenv(e.variable(name)))
}

// client calls Kafka Connect's REST API, on a binwire worker or a Java one.
type client struct {
	// base is the API's URL, without credentials or a final slash.
	base           string
	user, password string
	http           *http.Client
	// credentialsHint says how to give credentials, and addressHint how to name another server.
	credentialsHint, addressHint string
}

// client reads the files that the endpoint names. Its errors repeat nothing of the URL, which may hold a password.
func (e *endpoint) client() (*client, error) {
	text := e.url
	if e.prefix == "" {
		text = cmp.Or(e.setting(text, "url"), defaultURL)
	}
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" ||
		strings.ContainsAny(text, "?#") || strings.Contains(address.Path, "@") {
		return nil, usageErrorf("--%s is not of the form http[s]://host[:port][/path]", e.flag)
	}
	c := &client{
		credentialsHint: fmt.Sprintf("give --%suser and $%s", e.prefix, e.variable("password")),
		addressHint:     "check that the worker runs, and that --" + e.flag + " names its REST API",
	}
	c.user, c.password, _ = strings.Cut(e.setting(e.user, "user"), ":")
	if c.user == "" {
		c.user = address.User.Username()
		c.password, _ = address.User.Password()
	}
	c.password = e.setting(c.password, "password")
	address.User = nil
	c.base = strings.TrimRight(address.String(), "/")

	transport := http.DefaultTransport.(*http.Transport).Clone()
	if transport.TLSClientConfig, err = e.tlsConfig(); err != nil {
		return nil, err
	}
	// A redirect could take the credentials, or a config's secrets, to another server.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.http = &http.Client{Transport: transport, Timeout: callTimeout, CheckRedirect: stay}
	return c, nil
}

func (e *endpoint) tlsConfig() (*tls.Config, error) {
	settings := &tls.Config{}
	if path := e.setting(e.caFile, "ca-file"); path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("--%sca-file: %w", e.prefix, err)
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(bytes.TrimPrefix(text, []byte("\uFEFF"))) {
			return nil, fmt.Errorf("--%sca-file: %s holds no PEM certificate", e.prefix, path)
		}
	}
	if path := e.setting(e.cert, "cert-file"); path != "" {
		pair, err := tls.LoadX509KeyPair(path, cmp.Or(e.setting(e.keyFile, "key-file"), path))
		if err != nil {
			return nil, fmt.Errorf("--%scert-file: %w", e.prefix, err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

// refusal is a reply whose status is not one of success.
type refusal struct {
	call    string
	status  int
	message string
	// stray says that the server does not know the call.
	stray bool
}

func (r *refusal) Error() string { return fmt.Sprintf("%s: %s (HTTP %d)", r.call, r.message, r.status) }

func (r *refusal) exitStatus() int {
	switch {
	case r.stray, r.status == http.StatusUnauthorized, r.status == http.StatusForbidden, r.status >= http.StatusBadGateway:
		return exitUnreachable
	case r.status == http.StatusNotFound:
		return exitNotFound
	}
	return exitFailure
}

// statusOf gives the HTTP status with which a call was refused, or 0.
func statusOf(err error) int {
	if refused, is := errors.AsType[*refusal](err); is {
		return refused.status
	}
	return 0
}

// connectorPath is the path of a connector, followed by tail, as in "/status".
func connectorPath(name, tail string) string { return "/connectors/" + url.PathEscape(name) + tail }

// call sends body as JSON and decodes the reply into result. Either may be nil.
func (c *client) call(ctx context.Context, method, path string, body, result any) error {
	response, err := c.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer func() { _ = response.Close() }()
	if result == nil {
		return nil
	}
	decoder := json.NewDecoder(io.LimitReader(response, maxReplyBytes))
	decoder.UseNumber()
	if err := decoder.Decode(result); err != nil {
		return withStatus(exitUnreachable, fmt.Errorf("%s %s%s: the reply is not that of Kafka Connect's API: %w", method, c.base, path, err))
	}
	return nil
}

// open sends a request, and returns the body of a successful reply for the caller to close.
func (c *client) open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	var text []byte
	if body != nil {
		var err error
		if text, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	if c.user != "" {
		request.SetBasicAuth(c.user, c.password)
	}
	response, err := c.http.Do(request)
	if err != nil && ctx.Err() == nil {
		err = withStatus(exitUnreachable, fmt.Errorf("%w; %s", err, c.addressHint))
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	return nil, c.refusal(method+" "+c.base+path, response)
}

func (c *client) refusal(call string, response *http.Response) *refusal {
	var body struct{ Message string }
	// A proxy's error is not JSON, and its status then has to do.
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&body)
	refused := &refusal{call: call, status: response.StatusCode, message: cmp.Or(body.Message, http.StatusText(response.StatusCode))}
	if refused.status == http.StatusUnauthorized {
		refused.message += "; " + c.credentialsHint
	}
	// A worker words the 404 for a connector itself, so the standard text is for a path that it does not have.
	if refused.stray = strings.TrimPrefix(refused.message, "HTTP 404 ") == "Not Found"; refused.stray {
		refused.message += "; " + c.addressHint
	}
	return refused
}
