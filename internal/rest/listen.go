package rest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/console"
)

// shutdownTimeout lets calls send their replies. By then the worker is gone, so none waits for it.
const shutdownTimeout = time.Second

// Listeners are the open sockets of the API.
type Listeners struct {
	// Advertised is where other workers reach this one. Its Host is the worker's id.
	Advertised *url.URL
	sockets    []socket
}

type socket struct {
	net.Listener
	settings config.Listener
}

func (s socket) address() *net.TCPAddr { return s.Addr().(*net.TCPAddr) }

// Listen opens all listeners. The caller closes them.
func Listen(ctx context.Context, settings config.REST) (_ *Listeners, err error) {
	l := &Listeners{}
	defer func() {
		if err != nil {
			l.Close()
		}
	}()
	for _, each := range settings.Listeners {
		opened, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(each.Host, strconv.Itoa(each.Port)))
		if err != nil {
			return nil, fmt.Errorf("cannot serve the REST API: %w; end what holds the address, or set listeners to another one", err)
		}
		if each.TLS != nil {
			opened = tls.NewListener(opened, each.TLS)
		}
		l.sockets = append(l.sockets, socket{opened, each})
	}
	l.Advertised, err = l.advertise(settings)
	return l, err
}

func (l *Listeners) advertise(settings config.REST) (*url.URL, error) {
	chosen := l.sockets[slices.IndexFunc(l.sockets, func(s socket) bool { return s.settings == settings.Advertised() })]
	host, port := chosen.settings.Host, chosen.address().Port
	if settings.AdvertisedPort != 0 {
		port = settings.AdvertisedPort
	}
	switch {
	case settings.AdvertisedHost != "":
		host = settings.AdvertisedHost
	case chosen.address().IP.IsUnspecified():
		var err error
		if host, err = os.Hostname(); err != nil {
			return nil, fmt.Errorf("cannot tell this machine's name: %w; set rest.advertised.host.name", err)
		}
	}
	return &url.URL{Scheme: settings.AdvertisedScheme, Host: net.JoinHostPort(host, strconv.Itoa(port))}, nil
}

// String lists the URLs that are listened on, with commas between them.
func (l *Listeners) String() string {
	var urls []string
	for _, s := range l.sockets {
		urls = append(urls, s.settings.Scheme()+"://"+s.Addr().String())
	}
	return strings.Join(urls, ",")
}

// Console is the address of the web console.
func (l *Listeners) Console() string { return l.Advertised.String() + console.Path }

// Serve answers calls on all listeners until ctx ends or one of them fails.
func (l *Listeners) Serve(ctx context.Context, options Options) error {
	parts, ctx := errgroup.WithContext(ctx)
	for _, s := range l.sockets {
		server := NewServer(options)
		server.Handler = guard(options, s.settings, server.Handler)
		parts.Go(func() error {
			if err := server.Serve(s); !errors.Is(err, http.ErrServerClosed) {
				return fmt.Errorf("serve the REST API: %w", err)
			}
			return nil
		})
		parts.Go(func() error {
			<-ctx.Done()
			closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
			defer cancel()
			// Whoever is still connected after that is cut off by the exit.
			_ = server.Shutdown(closing)
			return nil
		})
	}
	return parts.Wait()
}

// Close closes the listeners. It may follow Serve.
func (l *Listeners) Close() {
	for _, s := range l.sockets {
		_ = s.Close()
	}
}

// NewClient returns the client by which a worker calls another. It presents the HTTPS listener's
// certificate and trusts what that trusts. It takes no proxy and follows no redirect, and a call's context bounds it.
func NewClient(settings config.REST) *http.Client {
	const connectTimeout = 5 * time.Second
	return &http.Client{
		Transport: &http.Transport{
			DialContext:     (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig: settings.ClientTLS, TLSHandshakeTimeout: connectTimeout,
			// Calls between workers are rare, and one on a connection that has died could not be repeated safely.
			DisableKeepAlives: true,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
