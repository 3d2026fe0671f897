package savepoint

import (
	"maps"
	"slices"
	"time"

	"github.com/binwire/binwire/offsets"
)

// Summary is what people want to know of a savepoint.
type Summary struct {
	Format int `json:"format"`
	Origin
	Position offsets.Position `json:"position"`
	// Tables counts those that it has definitions of, captured or not.
	Tables       int       `json:"tables"`
	LastChangeAt time.Time `json:"last_change_at,omitzero"`
	// Partial is the transaction after Position that has been delivered in part.
	Partial  string            `json:"partial_transaction,omitempty"`
	Prepared []string          `json:"prepared_xa,omitempty"`
	Snapshot []Reading         `json:"snapshot,omitempty"`
	Diverged map[string]string `json:"diverged_tables,omitempty"`
}

// Reading is a table whose snapshot is unfinished.
type Reading struct {
	Table string              `json:"table"`
	Kind  offsets.RequestKind `json:"kind"`
	Rows  int64               `json:"rows_done"`
}

// Summary has no value of any row, not even a frontier.
func (s Savepoint) Summary() Summary {
	at := s.State.Checkpoint
	summary := Summary{
		Format: Format, Origin: s.Origin, Position: at.Position, Tables: len(tablesOf(s.State)),
		Prepared: slices.Sorted(maps.Keys(at.Prepared)), Diverged: at.Diverged,
	}
	if at.Seconds > 0 {
		summary.LastChangeAt = time.Unix(at.Seconds, 0).UTC()
	}
	if at.Partial != nil {
		summary.Partial = at.Partial.Transaction
	}
	for _, job := range s.State.Jobs {
		request := slices.IndexFunc(at.Snapshot.Requests, func(r offsets.Request) bool { return r.Number == job.Request })
		summary.Snapshot = append(summary.Snapshot, Reading{job.Table.String(), at.Snapshot.Requests[request].Kind, at.Snapshot.Progress[job.Number].Rows})
	}
	return summary
}
