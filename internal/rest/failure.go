package rest

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/worker"
)

// failure is Connect's error body.
type failure struct {
	Code    int    `json:"error_code"`
	Message string `json:"message"`
}

func fail(code int, format string, arguments ...any) failure {
	return failure{code, fmt.Sprintf(format, arguments...)}
}

func (f failure) Error() string { return f.Message }

func (f failure) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	reply{code: f.Code, body: f}.write(w)
}

// explain turns the error of a call about the named connector into Connect's.
func explain(err error, name string) failure {
	if f, is := errors.AsType[failure](err); is {
		return f
	}
	if problems, is := errors.AsType[config.Problems](err); is {
		return fail(http.StatusBadRequest, "Connector %v", problems)
	}
	switch {
	case errors.Is(err, worker.ErrNotFound):
		return fail(http.StatusNotFound, "Connector %s not found", name)
	case errors.Is(err, worker.ErrNotStopped):
		return fail(http.StatusBadRequest, "Connectors must be in the STOPPED state before their offsets can be modified; "+
			"first PUT /connectors/%s/stop", name)
	case errors.Is(err, worker.ErrBadOffset), errors.Is(err, connector.ErrBadSignal):
		return failure{http.StatusBadRequest, err.Error()}
	case errors.Is(err, worker.ErrTrackingOff), errors.Is(err, worker.ErrResetOff):
		return failure{http.StatusForbidden, err.Error()}
	case errors.Is(err, worker.ErrRebalancing), errors.Is(err, worker.ErrNotRunning):
		return failure{http.StatusConflict, err.Error()}
	case errors.Is(err, worker.ErrStarting), errors.Is(err, worker.ErrStopping):
		return failure{http.StatusServiceUnavailable, err.Error()}
	}
	return failure{http.StatusInternalServerError, err.Error()}
}

// missing words a 404 as Connect does for one particular call. It returns other errors as they are.
func missing(err error, format string, arguments ...any) error {
	if errors.Is(err, worker.ErrNotFound) {
		return fail(http.StatusNotFound, format, arguments...)
	}
	return err
}
