package rest

import (
	"errors"
	"net/http"

	"github.com/binwire/binwire/internal/worker"
)

// connectVersion is the Kafka Connect whose API this is. Tools choose their calls by it.
const connectVersion = "4.4.0"

func (a *api) root(*http.Request) (reply, error) {
	return ok(struct {
		Version   string `json:"version"`
		Commit    string `json:"commit"`
		ClusterID string `json:"kafka_cluster_id"`
	}{connectVersion, "binwire-" + a.Version, a.Worker.ClusterID()}), nil
}

func (a *api) health(*http.Request) (reply, error) {
	type health struct {
		Status  string `json:"status"`
		Message string `json:"message"`
	}
	switch err := a.Worker.Health(); {
	case err == nil:
		return ok(health{"healthy", "Worker has completed startup and is ready to handle requests."}), nil
	case errors.Is(err, worker.ErrStarting):
		return reply{code: http.StatusServiceUnavailable, body: health{"starting", err.Error()}}, nil
	default:
		return reply{code: http.StatusInternalServerError, body: health{"unhealthy", err.Error()}}, nil
	}
}
