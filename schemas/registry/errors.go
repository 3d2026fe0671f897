package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"github.com/binwire/binwire/internal/certs"
)

var errNoRegistry = errors.New("the answer is not that of a schema registry")

// A statusError is an answer other than success.
type statusError struct {
	status  int
	message string
}

// newStatusError keeps only a registry's own message. Any other body may be a proxy's page, or repeat the request's secrets.
func newStatusError(status int, body []byte) error {
	var answer struct{ Message string }
	_ = json.Unmarshal(body, &answer)
	return &statusError{status, strings.Join(strings.Fields(answer.Message), " ")}
}

func (e *statusError) Error() string {
	if e.message == "" || e.status == http.StatusUnauthorized {
		return fmt.Sprintf("%d %s", e.status, http.StatusText(e.status))
	}
	// Confluent's message repeats both schemas.
	return fmt.Sprintf("%d %s: %.600s", e.status, http.StatusText(e.status), e.message)
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return refusal.status
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// isOutage tells a registry that is down, overloaded or out of reach from one that refuses, or is refused.
func isOutage(err error) bool {
	if status := statusOf(err); status != 0 {
		return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	if certs.IsRefusal(err) || errors.Is(err, http.ErrSchemeMismatch) {
		return false
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF)
}

// causeOf leaves out the URL of the request, and all that a token endpoint may have echoed.
func causeOf(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return errors.New(strings.TrimSpace(fmt.Sprintf("the token endpoint answers %s %.40s", refusal.Response.Status, refusal.ErrorCode)))
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// unreadable marks an answer that could not be decoded.
func unreadable(err error) error {
	_, malformed := errors.AsType[*json.SyntaxError](err)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	if _, huge := errors.AsType[*http.MaxBytesError](err); malformed || mistyped || huge {
		return errNoRegistry
	}
	return err
}
