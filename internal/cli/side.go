package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/takeover"
	"github.com/binwire/binwire/internal/worker"
)

// side is a connector on one of the two clusters between which it moves.
type side struct {
	*client
	name string
	// peer, if it is set, has the Java worker's properties. Its topic is used if topic is set.
	peer  *config.Peer
	topic *takeover.OffsetsTopic
}

func newSide(e *endpoint, name, propertiesFile string) (s *side, err error) {
	s = &side{name: name}
	if s.client, err = e.client(); err == nil && propertiesFile != "" {
		s.peer, err = config.ReadPeer(propertiesFile)
	}
	return s, err
}

func (s *side) String() string { return s.name + " on " + s.base }

// url is for showing the user a call.
func (s *side) url(tail string) string { return s.base + connectorPath(s.name, tail) }

// do makes a call about the connector that can be repeated, and repeats it while the cluster is rebalancing.
func (s *side) do(ctx context.Context, method, tail string, body, result any) error {
	return settle(ctx, func() (bool, error) {
		err := s.call(ctx, method, connectorPath(s.name, tail), body, result)
		return statusOf(err) != http.StatusConflict, err
	})
}

// isUnserved reports whether a call failed because that version of Connect does not have it.
func isUnserved(err error) bool {
	return statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusMethodNotAllowed
}

// config returns nil if the cluster has no such connector.
func (s *side) config(ctx context.Context) (properties map[string]string, err error) {
	if err = s.do(ctx, http.MethodGet, "/config", nil, &properties); statusOf(err) == http.StatusNotFound {
		return nil, nil
	}
	return properties, err
}

func topicPrefixOf(properties map[string]string) string {
	return cmp.Or(strings.TrimSpace(properties["topic.prefix"]), strings.TrimSpace(properties["database.server.name"]))
}

// await reads the status until it is one that is wanted. A connector that was just created has none yet.
func (s *side) await(ctx context.Context, wanted func(connectorState) bool) (state connectorState, err error) {
	err = settle(ctx, func() (bool, error) {
		state = connectorState{}
		if err := s.do(ctx, http.MethodGet, "/status", nil, &state); err != nil {
			return statusOf(err) != http.StatusNotFound, err
		}
		if wanted(state) {
			return true, nil
		}
		last := state.effective()
		return false, fmt.Errorf("%s is still %s", s, strings.TrimSpace(string(last.State)+" "+firstLine(last.Trace)))
	})
	return state, err
}

func (s *side) state(ctx context.Context) (connectorState, error) {
	return s.await(ctx, func(connectorState) bool { return true })
}

// halt ends the connector's task, which stores its offset. It is paused first: Connect gives a stopping task only
// seconds, and one that is still polling or sending then loses its last offset.
func (s *side) halt(ctx context.Context) error {
	state, err := s.state(ctx)
	if err == nil && state.Connector.State != worker.Stopped {
		if err = s.do(ctx, http.MethodPut, "/pause", nil, nil); err == nil {
			state, err = s.await(ctx, func(c connectorState) bool { return c.paused() || c.stopped() })
		}
	}
	if err != nil {
		return err
	}
	ended := connectorState.stopped
	if err = s.do(ctx, http.MethodPut, "/stop", nil, nil); isUnserved(err) {
		// Connect has no stop before 3.5. A task that is restarted while it is paused ends, and does not begin again.
		if ended, err = connectorState.paused, nil; len(state.Tasks) > 0 {
			err = s.do(ctx, http.MethodPost, "/tasks/0/restart", nil, nil)
		}
	}
	if err == nil {
		_, err = s.await(ctx, ended)
	}
	return err
}

// start resumes the connector, and waits until its task runs.
func (s *side) start(ctx context.Context) error {
	if err := s.do(ctx, http.MethodPut, "/resume", nil, nil); err != nil {
		return err
	}
	return s.awaitRunning(ctx)
}

func (s *side) awaitRunning(ctx context.Context) error {
	state, err := s.await(ctx, func(c connectorState) bool {
		_, failed := c.failure()
		return failed || c.running()
	})
	if trace, failed := state.failure(); err == nil && failed {
		return fmt.Errorf("%s has failed: %s", s, firstLine(trace))
	}
	return err
}

func bothSides(name string, java *endpoint, properties string, binwire *endpoint) (there, here *side, err error) {
	if there, err = newSide(java, name, properties); err != nil {
		return nil, nil, err
	}
	if here, err = newSide(binwire, name, ""); err == nil && here.base == there.base {
		err = fmt.Errorf("--%s and --url are the same; one is the Java cluster, and the other binwire", java.flag)
	}
	return there, here, err
}
