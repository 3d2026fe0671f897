package cli

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

const defaultURL = "http://localhost:8083"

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
