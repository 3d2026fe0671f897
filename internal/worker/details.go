package worker

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/binwire/binwire/connector"
)

// details are binwire's additions to a task's status, as the status topic carries them to the other workers.
type details struct {
	Diverged  map[string]string         `json:"diverged_tables,omitempty"`
	Cascades  map[string][]string       `json:"cascading_keys,omitempty"`
	Snapshot  *connector.SnapshotReport `json:"snapshot,omitempty"`
	Unmatched []string                  `json:"unmatched,omitempty"`
	Heartbeat string                    `json:"heartbeat,omitempty"`
	BadSignal string                    `json:"bad_signal,omitempty"`
	Channels  map[string]string         `json:"channels,omitempty"`
}

// encodeDetails returns nil if there are none. In place of more than limit bytes, it says which worker has them.
func encodeDetails(status connector.Status, limit int, owner string) json.RawMessage {
	d := details{
		Diverged: status.Diverged, Cascades: status.Cascades, Snapshot: status.Snapshot, Unmatched: status.Unmatched,
		Heartbeat: textOf(status.Heartbeat), BadSignal: textOf(status.BadSignal), Channels: map[string]string{},
	}
	for name, cause := range status.Channels {
		d.Channels[name] = textOf(cause)
	}
	switch encoded := encode(d); {
	case string(encoded) == "{}":
		return nil
	case len(encoded) > limit:
		return encode(details{Unmatched: []string{fmt.Sprintf("the rest of this status is too long to pass on; ask worker %s", owner)}})
	default:
		return encoded
	}
}

func decodeDetails(encoded json.RawMessage) connector.Status {
	var d details
	if json.Unmarshal(encoded, &d) != nil {
		return connector.Status{}
	}
	status := connector.Status{
		Diverged: d.Diverged, Cascades: d.Cascades, Snapshot: d.Snapshot, Unmatched: d.Unmatched,
		Heartbeat: errorOf(d.Heartbeat), BadSignal: errorOf(d.BadSignal), Channels: map[string]error{},
	}
	for name, text := range d.Channels {
		status.Channels[name] = errorOf(text)
	}
	return status
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func errorOf(text string) error {
	if text == "" {
		return nil
	}
	return errors.New(text)
}
