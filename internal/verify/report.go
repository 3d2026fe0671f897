package verify

import (
	"slices"
	"time"
)

// Request says what to verify.
type Request struct {
	// Tables are named as db.table. None stands for all that are captured.
	Tables []string `json:"tables,omitempty"`
	Repair bool     `json:"repair"`
}

// Verdict is what has been found of one table, or of all.
type Verdict string

// The verdicts.
const (
	Equal Verdict = "equal"
	// Repaired says that there were differences, and that Kafka has acknowledged the records that mend them.
	Repaired  Verdict = "repaired"
	Unknown   Verdict = "unknown"
	Different Verdict = "different"
)

// worse gives the verdict of two things together.
func worse(a, b Verdict) Verdict {
	order := []Verdict{Equal, Repaired, Unknown, Different}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// State says whether a verification has ended.
type State string

// The states.
const (
	Running State = "running"
	Done    State = "done"
)

// Phase is what a verification is doing.
type Phase string

// The phases. All but the first and the last come again for each batch of tables, and for each attempt.
const (
	Waiting    Phase = "waiting"
	CatchingUp Phase = "catching up"
	Reading    Phase = "reading"
	Comparing  Phase = "comparing"
	Repairing  Phase = "repairing"
	Finished   Phase = "done"
)

// Report is a verification so far.
type Report struct {
	ID        string    `json:"id"`
	State     State     `json:"state"`
	Repair    bool      `json:"repair"`
	StartedAt time.Time `json:"started_at"`
	Seconds   float64   `json:"seconds"`
	Progress  Progress  `json:"progress"`
	// Verdict is empty until it is done. Reason is why it could not come to every table.
	Verdict Verdict `json:"verdict,omitempty"`
	Reason  string  `json:"reason,omitempty"`
	// Tables are those that have a verdict.
	Tables []TableReport `json:"tables"`
}

// Progress counts all that has been read and published, in every attempt.
type Progress struct {
	Phase            Phase `json:"phase"`
	Rows             int64 `json:"rows"`
	RowsEstimated    int64 `json:"rows_estimated"`
	Records          int64 `json:"records"`
	RecordsEstimated int64 `json:"records_estimated"`
	Repaired         int64 `json:"repaired"`
}

// TableReport is what has been found of one table.
type TableReport struct {
	Table   string  `json:"table"`
	Topic   string  `json:"topic,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Reason is why nothing can be told, or why a repair has not succeeded.
	Reason string `json:"reason,omitempty"`
	// Position is the place in the binlog at which the two were compared.
	Position string `json:"position,omitempty"`
	Counts
	Repaired int64    `json:"repaired"`
	Notes    []string `json:"notes,omitempty"`
}

// Counts are a table's rows, and its differences of each kind.
type Counts struct {
	Rows      int64 `json:"rows"`
	Missing   int64 `json:"missing"`
	Extra     int64 `json:"extra"`
	Different int64 `json:"different"`
}

func (c Counts) differences() int64 { return c.Missing + c.Extra + c.Different }

// Kind says how a key differs.
type Kind string

// The kinds of difference.
const (
	// MissingRow is in the table and not in the topic, and ExtraRow the reverse.
	MissingRow   Kind = "missing"
	ExtraRow     Kind = "extra"
	DifferentRow Kind = "different"
)

// Difference is one key in which a topic departs from its table.
type Difference struct {
	Table string `json:"table"`
	Kind  Kind   `json:"kind"`
	// Key is printable text. For a table that has none, it is the start of the row.
	Key string `json:"key"`
	// Columns are those that differ.
	Columns []string `json:"columns,omitempty"`
	// Count is set if it is above 1, as it can be without a key.
	Count int64 `json:"count,omitempty"`
}

// Page is some of the differences.
type Page struct {
	Differences []Difference `json:"differences"`
	// Next numbers the page that follows, and is 0 on the last.
	Next int `json:"next,omitempty"`
}
