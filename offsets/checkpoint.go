package offsets

import "github.com/binwire/binwire/schemas"

// Checkpoint is all that a connector needs, beside the table definitions that
// it names, to go on. Every change before it has been delivered.
type Checkpoint struct {
	Position Position `json:"position"`
	// FileCreated is when Position.File was begun. It tells the file from a namesake made after a reset.
	FileCreated uint32 `json:"file_created,omitempty"`
	// ServerID and Seconds are the origin and time of the last transaction.
	ServerID uint32 `json:"server_id,omitempty"`
	Seconds  int64  `json:"seconds,omitempty"`
	// LastRow is the index of the file's last published row, which Debezium leaves in later statements' source.
	LastRow int `json:"last_row,omitempty"`
	// Partial is a transaction after Position that has been delivered in part.
	Partial *Partial `json:"partial,omitempty"`
	// Prepared maps the id of each unresolved XA transaction to the start of its prepare.
	Prepared map[string]Position `json:"prepared,omitempty"`
	History  History             `json:"history"`
	// Diverged says, by db.table, why a table's topic may no longer equal it.
	Diverged map[string]string `json:"diverged,omitempty"`
	// Snapshot is nil if no table is to be read.
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	// Output is set if the changes go to a folder of files.
	Output *Output `json:"output,omitempty"`
}

// Partial is the delivered part of a transaction.
type Partial struct {
	// Transaction is empty in an offset adopted from Debezium, which means the first transaction met.
	Transaction string `json:"transaction,omitempty"`
	// Rows counts the rows done in each table. Unlike a count of events, it holds on every replica.
	Rows []TableRows `json:"rows,omitempty"`
	// Defined says that the DDL of a CREATE TABLE ... SELECT is done.
	Defined bool `json:"defined,omitempty"`
	// Events and EventRows are Debezium's measure: the events done, from BEGIN on, and the rows done of the next.
	Events    int64 `json:"events,omitempty"`
	EventRows int64 `json:"event_rows,omitempty"`
}

// TableRows is a count of one table's rows.
type TableRows struct {
	Table schemas.TableID `json:"table"`
	Rows  int64           `json:"rows"`
}

// History names the versions that are in effect: those numbered from First up
// to, but not including, Next. Writing versions therefore changes nothing
// until a checkpoint names them, however many batches they take.
type History struct {
	First uint64 `json:"first"`
	Next  uint64 `json:"next"`
	// Since is the earliest position for which the versions give every definition.
	Since Position `json:"since"`
}

// Version is one state of one table or database.
type Version struct {
	Number uint64 `json:"-"`
	// Since is where it took effect, or nil if it already held when the history began.
	Since *Position `json:"since,omitempty"`
	// Statement is the start of the DDL that made it, without passwords, and Seconds its time. They are only for people, and may be missing.
	Statement string `json:"statement,omitempty"`
	Seconds   int64  `json:"seconds,omitempty"`
	// FormerName is the table's name before the DDL, if that renamed it. FormerColumns gives
	// the earlier name of each column that it renamed, and "" for each that it added.
	FormerName    schemas.TableID   `json:"former_name,omitzero"`
	FormerColumns map[string]string `json:"former_columns,omitempty"`
	schemas.Definition
}

// State is what a sink has kept.
type State struct {
	// Checkpoint is nil before the first one.
	Checkpoint *Checkpoint
	// Versions are those that the checkpoint names, in order.
	Versions []Version
	// Obsolete numbers the versions before the checkpoint's first whose removal was interrupted.
	Obsolete []uint64
	// Jobs are those that the checkpoint names, in order, and EndedJobs numbers any others that are still stored.
	Jobs      []Job
	EndedJobs []uint64
	// TableLists is the filters under which tables were last captured, or nil.
	TableLists map[string][]string
	// Move is set when the connector is not to go on from Checkpoint.
	Move *Move
	// Published names the transactions after the checkpoint of which the sink already holds changes.
	Published []string
	// Lost lists the routes on which the sink has lost changes that it had acknowledged.
	Lost []string
}

// Move is a position that was given from outside.
type Move struct {
	// To is nil for a reset.
	To *Checkpoint
	// Record is Debezium's offset record, from which To was read.
	Record []byte
	// StateMissing says that nobody moved the offset: it is our own, and the state that went with it is gone.
	StateMissing bool
}

// Update is a new checkpoint, and the changes to the versions and jobs since the one before.
type Update struct {
	Checkpoint Checkpoint
	Added      []Version
	Removed    []uint64
	AddedJobs  []Job
	EndedJobs  []uint64
	// TableLists is nil unless the filters have changed.
	TableLists map[string][]string
}

// After returns an update that does the work of earlier, which was never stored, and of u.
func (u Update) After(earlier Update) Update {
	u.Added = append(earlier.Added, u.Added...)
	u.Removed = append(earlier.Removed, u.Removed...)
	u.AddedJobs = append(earlier.AddedJobs, u.AddedJobs...)
	u.EndedJobs = append(earlier.EndedJobs, u.EndedJobs...)
	if u.TableLists == nil {
		u.TableLists = earlier.TableLists
	}
	return u
}
