package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/binwire/binwire/internal/worker"
)

const (
	// forwardPause separates the attempts at a call whose worker is not there, or not the right one any more.
	forwardPause = 100 * time.Millisecond
	// maxForwardedBytes is the limit of the largest body, a savepoint.
	maxForwardedBytes = 16 << 20
	// syncTimeout bounds the wait to see a forwarded change here too.
	syncTimeout = 2 * time.Second
	// fellowTimeout ends a forwarded call before its sender gives up, so that the caller learns what it was waiting for.
	fellowTimeout = callTimeout - 3*time.Second
)

// Cluster is what calls between workers need of a [worker.Worker].
type Cluster interface {
	Sign(recipient string, message []byte) []byte
	Verify(message, signature []byte) bool
	Sync(ctx context.Context) error
	AwaitDeparture(ctx context.Context, id string) error
}

// forward runs a call here or, if it is another worker's, there. For as long as the call is known to have had no effect,
// it tries again: that outlasts a rebalance, and the session of a worker that has died.
func (a *api) forward(local call) call {
	if a.Cluster == nil {
		return local
	}
	return func(r *http.Request) (reply, error) {
		if r.Header.Get(signatureHeader) != "" {
			return serveFellow(local, r)
		}
		body, err := holdBody(r)
		if err != nil {
			return local(r)
		}
		for {
			r.Body = io.NopCloser(bytes.NewReader(body))
			answer, err := local(r)
			again := errors.Is(err, worker.ErrRebalancing)
			if to, is := errors.AsType[*worker.Elsewhere](err); is {
				answer, again, err = a.send(r, body, to)
			}
			if !again {
				return answer, err
			}
			select {
			case <-time.After(forwardPause):
			case <-r.Context().Done():
				return answer, err
			}
		}
	}
}

// serveFellow hands a call that is not this worker's back to the one that sent it, so that none goes round in circles.
func serveFellow(local call, r *http.Request) (reply, error) {
	ctx, cancel := context.WithTimeout(r.Context(), fellowTimeout)
	defer cancel()
	answer, err := local(r.WithContext(ctx))
	if _, elsewhere := errors.AsType[*worker.Elsewhere](err); elsewhere || errors.Is(err, worker.ErrRebalancing) {
		return reply{}, fail(http.StatusMisdirectedRequest, "%v", err)
	}
	return answer, err
}

// holdBody reads a request's body, and leaves it to be read again, with the same error if there was one.
func holdBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxForwardedBytes))
	var again io.Reader = bytes.NewReader(body)
	if err != nil {
		again = io.MultiReader(again, brokenReader{err})
	}
	r.Body = io.NopCloser(again)
	return body, err
}

type brokenReader struct{ err error }

func (b brokenReader) Read([]byte) (int, error) { return 0, b.err }

// send makes one attempt at a call on another worker, and says whether it is certain to have had no effect.
func (a *api) send(r *http.Request, body []byte, to *worker.Elsewhere) (_ reply, again bool, _ error) {
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	go func() {
		// A frozen worker takes the call, and never answers.
		if a.Cluster.AwaitDeparture(ctx, to.ID) == nil {
			cancel(errors.New("it has left the group"))
		}
	}()
	request, err := http.NewRequestWithContext(ctx, r.Method, to.URL+r.URL.RequestURI(), bytes.NewReader(body))
	if err != nil {
		return reply{}, false, err
	}
	if media := r.Header.Get("Content-Type"); media != "" {
		request.Header.Set("Content-Type", media)
	}
	if !sign(a.Cluster, request, body, to.ID) {
		return reply{}, true, worker.ErrRebalancing
	}
	response, err := NewClient(a.Settings).Do(request)
	if err != nil {
		again, err = unanswered(to, err)
		return reply{}, again, err
	}
	defer func() { _ = response.Body.Close() }()
	return a.relay(r, response, to)
}

func unanswered(to *worker.Elsewhere, err error) (again bool, _ error) {
	if failed, is := errors.AsType[*net.OpError](err); is && failed.Op == "dial" {
		return true, fail(http.StatusInternalServerError, "This call is for worker %s, which cannot be reached: %v; "+
			"its listeners and rest.advertised.host.name have to give an address that the other workers can reach", to.ID, failed)
	}
	return false, fail(http.StatusInternalServerError, "Worker %s did not answer this call, which may still have taken effect: %v", to.ID, err)
}

func (a *api) relay(r *http.Request, response *http.Response, from *worker.Elsewhere) (_ reply, again bool, _ error) {
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		_, err = unanswered(from, err)
		return reply{}, false, err
	case response.StatusCode == http.StatusMisdirectedRequest, response.StatusCode == http.StatusServiceUnavailable:
		return reply{}, true, worker.ErrRebalancing
	case response.StatusCode == http.StatusUnauthorized:
		// It may not have read a new key yet.
		return reply{}, true, fail(http.StatusInternalServerError, "Worker %s does not accept this worker's signature; "+
			"check that the two have the same config.storage.topic, and that their clocks agree", from.ID)
	case len(text) > 0 && !json.Valid(text):
		return reply{}, false, fail(http.StatusInternalServerError, "What answers at %s is not a worker, and says %s", from.URL, response.Status)
	}
	answer := reply{code: response.StatusCode}
	if len(text) > 0 {
		answer.body = json.RawMessage(text)
	}
	if location, err := url.Parse(response.Header.Get("Location")); err == nil && location.Host != "" {
		location.Scheme, location.Host = schemeOf(r), r.Host
		answer.location = location.String()
	}
	if r.Method == http.MethodGet {
		return answer, false, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), syncTimeout)
	defer cancel()
	_ = a.Cluster.Sync(ctx) // the call has had its effect, and this worker sees that as soon as it can
	return answer, false, nil
}
