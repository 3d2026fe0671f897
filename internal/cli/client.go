package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// callTimeout is beyond the 90 seconds after which Connect itself gives up a call.
	callTimeout = 2 * time.Minute
	// maxReplyBytes is far above the table definitions of any real server, which are the largest reply.
	maxReplyBytes = 256 << 20
)

// client calls Kafka Connect's REST API, on a binwire worker or a Java one.
type client struct {
	// base is the API's URL, without credentials or a final slash.
	base           string
	user, password string
	http           *http.Client
	// credentialsHint says how to give credentials, and addressHint how to name another server.
	credentialsHint, addressHint string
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
