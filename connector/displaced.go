package connector

import (
	"errors"
	"slices"
	"time"

	"github.com/binwire/binwire/internal/binlog"
)

// A reader that is displaced rivalLimit times within rivalSpan has a rival.
const rivalLimit, rivalSpan = 3, time.Minute

// displacements holds the recent times at which another reader took this connector's server id.
//
// Once is no proof of a clash: the late request of a superseded or killed worker does it too. A rival that the server
// lists is refused by name at the next start, and this count finds the others.
type displacements []time.Time

// showRival notes a session's end, and reports whether going on would only displace another reader in turn.
func (d *displacements) showRival(end error) bool {
	if !errors.Is(end, binlog.ErrDisplaced) {
		return false
	}
	*d = append(slices.DeleteFunc(*d, func(at time.Time) bool { return time.Since(at) > rivalSpan }), time.Now())
	return len(*d) >= rivalLimit
}
