package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/worker"
)

// connectorStatus is a connector's status, with binwire's additions to Connect's.
type connectorStatus struct {
	connectorState
	Snapshot *connector.SnapshotReport
	Warnings []string
	Diverged map[string]string   `json:"diverged_tables"`
	Cascades map[string][]string `json:"cascading_keys"`
	Unused   []string            `json:"unused_properties"`
	Renamed  map[string]string   `json:"renamed_properties"`
}

// current asks a connector's owner, so the status is never that from before a change.
func (c *client) current(ctx context.Context, name string) (status connectorStatus, err error) {
	err = c.call(ctx, http.MethodGet, connectorPath(name, "/status/current"), nil, &status)
	return status, err
}

// deadEnd explains a state that a connector does not leave by itself, and is nil for any other.
func (c connectorState) deadEnd(name string) error {
	now := c.effective()
	switch wayOn := wayOn(name, now.State); {
	case wayOn == "":
		return nil
	case now.State == worker.Failed:
		return withStatus(exitFailure, fmt.Errorf("%s has FAILED: %s\n%s", name, strings.TrimSpace(now.Trace), wayOn))
	default:
		return withStatus(exitFailure, fmt.Errorf("%s is %s.\n%s", name, now.State, wayOn))
	}
}

// wayOn says what gets a connector out of such a state.
func wayOn(name string, state worker.State) string {
	switch state {
	case worker.Failed:
		return "Put the cause right, then run binwire restart " + shellWord(name) + ", or binwire apply with a mended config"
	case worker.Paused, worker.Stopped:
		return "To go on, run binwire resume " + shellWord(name)
	}
	return ""
}
