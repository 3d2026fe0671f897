package cli

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/rest"
)

// healthTimeout is below the five seconds that the image gives its health check.
const healthTimeout = 4 * time.Second

func checkHealth(ctx context.Context, environment config.Environment) error {
	settings, err := environment.REST()
	if err != nil {
		return err
	}
	listener := settings.Advertised()
	if address := net.ParseIP(listener.Host); address != nil && address.IsUnspecified() {
		listener.Host = "127.0.0.1"
	}
	if settings.ClientTLS != nil {
		// The certificate is for the name by which others call, and this call carries no secret.
		settings.ClientTLS.InsecureSkipVerify, settings.ClientTLS.VerifyConnection = true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	address := listener.Scheme() + "://" + net.JoinHostPort(listener.Host, strconv.Itoa(listener.Port))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/health", nil)
	if err != nil {
		return err
	}
	response, err := rest.NewClient(settings).Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s/health answers %s; the worker's log says why", address, response.Status)
	}
	return nil
}
