package rest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/worker"
)

// reply is a status code and, unless it is nil, a body that is a document or is sent as JSON.
type reply struct {
	code     int
	body     any
	location string
}

// document is a body of another type than JSON.
type document struct {
	media string
	write func(io.Writer) error
}

func ok(body any) reply {
	return reply{code: http.StatusOK, body: body}
}

// listOf makes a list that is [] in JSON when it is empty, and not null.
func listOf[T any](items []T) []T {
	return append([]T{}, items...)
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (r reply) write(w http.ResponseWriter) {
	if r.location != "" {
		w.Header().Set("Location", r.location)
	}
	if r.body == nil {
		w.WriteHeader(r.code)
		return
	}
	body, is := r.body.(document)
	if !is {
		body = document{"application/json", r.writeJSON}
	}
	w.Header().Set("Content-Type", body.media)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(r.code)
	// This fails only when the client is gone, and then there is nobody to tell.
	_ = body.write(w)
}

func (r reply) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r.body)
}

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

// flag reads a query's boolean, which Connect takes as false unless it is true.
func flag(r *http.Request, key string) bool {
	return strings.EqualFold(r.URL.Query().Get(key), "true")
}

func requireJSON(r *http.Request) error {
	if header := r.Header.Get("Content-Type"); header != "" {
		if media, _, _ := mime.ParseMediaType(header); media != "application/json" {
			return fail(http.StatusUnsupportedMediaType, "HTTP 415 Unsupported Media Type; send Content-Type: application/json")
		}
	}
	return nil
}

// readBody decodes a request's JSON.
func readBody[T any](r *http.Request, decode func(text []byte) (T, error)) (decoded T, err error) {
	if err := requireJSON(r); err != nil {
		return decoded, err
	}
	text, err := config.ReadText(r.Body)
	if err == nil {
		decoded, err = decode(text)
	}
	code := http.StatusBadRequest
	switch {
	case err == nil:
		return decoded, nil
	case errors.Is(err, config.ErrTooLarge):
		code = http.StatusRequestEntityTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		code = http.StatusRequestTimeout
	}
	return decoded, fail(code, "Cannot read the request's body: %v", err)
}
