package offsets

import (
	"encoding/json"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// Snapshot is a checkpoint's account of the tables that are still to be read. The jobs
// themselves are entries of their own, so it stays small however many tables wait.
type Snapshot struct {
	Requests []Request `json:"requests"`
	// Pending numbers the jobs that are in effect.
	Pending []Span `json:"pending"`
	// Progress holds, by number, the jobs that have begun.
	Progress map[uint64]Progress `json:"progress,omitempty"`
	Paused   bool                `json:"paused,omitempty"`
}

// Span is the numbers from its first item to its second.
type Span [2]uint64

// Request is one reason to read tables: a start, new filters or a signal.
type Request struct {
	Number uint64      `json:"number"`
	Kind   RequestKind `json:"kind"`
	// Signal is the id of the signal that asked for it.
	Signal string `json:"signal,omitempty"`
	// Begun says that its first row has been delivered.
	Begun bool `json:"begun,omitempty"`
}

// RequestKind is Debezium's name for a kind of snapshot, which decides how its rows are marked.
type RequestKind string

// The kinds of snapshot.
const (
	Initial     RequestKind = "INITIAL"
	Incremental RequestKind = "INCREMENTAL"
	Blocking    RequestKind = "BLOCKING"
)

// Job is the reading of one table. It never changes once stored.
type Job struct {
	Number  uint64          `json:"-"`
	Request uint64          `json:"request"`
	Table   schemas.TableID `json:"table"`
	// Gated says that this is the table's first reading, so that the stream leaves the rows above the frontier to it.
	Gated bool `json:"gated,omitempty"`
	// Where is a signal's condition, and Key its surrogate key.
	Where string   `json:"where,omitempty"`
	Key   []string `json:"key,omitempty"`
}

// Progress is how far a job has come.
type Progress struct {
	// Frontier is the key up to which the table has been delivered, and Order describes that key.
	// A table that has to be read whole has neither.
	Frontier []byte          `json:"frontier,omitempty"`
	Order    json.RawMessage `json:"order,omitempty"`
	Rows     int64           `json:"rows,omitempty"`
	// Repeated counts the rows that were delivered by readings which had to start again.
	Repeated int64 `json:"repeated,omitempty"`
}

// Has reports whether a request of the kind is unfinished. A nil Snapshot has none.
func (s *Snapshot) Has(kind RequestKind) bool {
	return s != nil && slices.ContainsFunc(s.Requests, func(r Request) bool { return r.Kind == kind })
}

func (s *Snapshot) isPending(number uint64) bool {
	return s != nil && slices.ContainsFunc(s.Pending, func(span Span) bool { return span[0] <= number && number <= span[1] })
}

func (s *Snapshot) pendingCount() (count uint64) {
	if s != nil {
		for _, span := range s.Pending {
			count += span[1] - span[0] + 1
		}
	}
	return count
}
