package rest

import (
	"io"
	"net/http"

	"github.com/binwire/binwire/internal/metrics"
)

// metrics is not forwarded: Prometheus scrapes each worker for its own connectors.
func (a *api) metrics(*http.Request) (reply, error) {
	return ok(document{metrics.MediaType, func(w io.Writer) error { return metrics.Write(w, a.Worker, a.Version) }}), nil
}
