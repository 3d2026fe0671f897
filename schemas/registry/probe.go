package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/binwire/binwire/internal/config"
)

// ErrCredentials is wrapped by a probe's error if the registry has refused the converter's credentials.
var ErrCredentials = errors.New("check the converter's credentials, and what they allow")

// Probe asks each URL of a registry for a list, which changes nothing there, and returns an error or nil for each. One
// that cannot be reached wraps [ErrUnavailable].
func Probe(ctx context.Context, settings *config.Registry) []error {
	servers, err := newServers(settings)
	if err != nil {
		return []error{fmt.Errorf("prepare the connection to the schema registry: %w; check the converter's stores, and their passwords", err)}
	}
	failures := make([]error, len(servers))
	var probes sync.WaitGroup
	for i, s := range servers {
		probes.Go(func() { failures[i] = explainProbe(s, s.list(ctx)) })
	}
	probes.Wait()
	return failures
}

func explainProbe(s server, err error) error {
	switch status := statusOf(err); {
	case err == nil:
		return nil
	case isOutage(err):
		return fmt.Errorf("%w at %s: %w; check the converter's URL, and that the registry is up", ErrUnavailable, s.url, causeOf(err))
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("the schema registry at %s refuses the converter: %w; %w", s.url, causeOf(err), ErrCredentials)
	}
	return fmt.Errorf("no schema registry can be used at %s: %w; check the converter's URL, with its scheme and path, and its trust store", s.url, causeOf(err))
}
