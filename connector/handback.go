package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/takeover"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// ErrCannotHandBack is wrapped when a connector's properties or state stand in the way of a hand-back.
var ErrCannotHandBack = errors.New("the connector cannot be handed back")

var (
	errBoundary = errors.New("the connector is between two transactions")
	errReading  = fmt.Errorf("%w during a snapshot, which Debezium could not go on with; let it finish, or end it with a stop-snapshot signal", ErrCannotHandBack)
)

// Handover is what a hand-back has left for Debezium.
type Handover struct {
	// Partition and Offset are the key and the value of Debezium's offset.
	Partition map[string]string `json:"partition"`
	Offset    json.RawMessage   `json:"offset"`
	// History says where the definitions of so many Tables were appended.
	History string `json:"history"`
	Tables  int    `json:"tables"`
}

// CheckHandBack says why a connector with these settings, and this status, could not be handed back.
func CheckHandBack(settings *config.Connector, status Status) error {
	switch history := &settings.History; {
	case history.Problem != nil:
		return fmt.Errorf("%w: %w", ErrCannotHandBack, history.Problem)
	case !history.IsSet():
		return fmt.Errorf("%w, since it names no schema history for Debezium; add %s and schema.history.internal.kafka.bootstrap.servers to its config",
			ErrCannotHandBack, config.HistoryTopicKey)
	case status.Snapshot != nil && status.Snapshot.Running:
		return errReading
	}
	return nil
}

// HandBack is a run that ends as soon as Debezium could go on with nothing lost or repeated. It stores a checkpoint
// there, and appends the definitions of that moment to Debezium's schema history. It can be repeated.
func (c *Connector) HandBack(ctx context.Context) (Handover, error) {
	if err := CheckHandBack(c.settings, Status{}); err != nil {
		return Handover{}, err
	}
	c.handover = &Handover{}
	defer func() { c.handover = nil }()
	if err := c.Run(ctx); err != nil || c.handover.Offset != nil {
		return *c.handover, err
	}
	cause := cmp.Or(c.Status().Cause, errors.New("a large transaction, or an XA transaction that is prepared, has yet to end"))
	return Handover{}, fmt.Errorf("the hand-back did not finish in time, and has to be asked for again: %w", cause)
}

// checkHandBackState refuses a hand-back before a session has changed anything.
func checkHandBackState(state *offsets.State) error {
	switch {
	case lacksOffset(state):
		return fmt.Errorf("%w, since it has no offset; Debezium needs nothing for a first start", ErrCannotHandBack)
	case len(state.Jobs) > 0, inSnapshot(state.Move):
		return errReading
	}
	return nil
}

// offsetSuffices reports whether an offset says all that has been delivered. It does not while the sink holds changes from
// beyond it, or while the rows of a prepared XA transaction wait, which Debezium would have published at once.
func (s *sequencer) offsetSuffices() bool {
	return !s.pipe.delivery.Cadence().Replaying && s.assembler.xa.withRows() == ""
}

// atBoundary reports whether a hand-back has come far enough.
func (s *sequencer) atBoundary() bool {
	a := s.assembler
	return s.connector.handover != nil && a.txn.file == "" && a.partial == nil && s.offsetSuffices()
}

// handBack follows the last checkpoint of a stream that ended with cause. A connector that fails inside a
// transaction can come no further, so its offset is handed back with Debezium's count of the events that are done.
func (s *sequencer) handBack(cause error) error {
	switch xid := s.assembler.xa.withRows(); {
	case IsRetry(cause), s.ctx.Err() != nil:
		return cause
	case xid != "" && cause != nil:
		return fmt.Errorf("%w: it fails while XA transaction %s is prepared, whose rows Debezium would never publish; put this right first: %w",
			ErrCannotHandBack, xid, cause)
	case !s.offsetSuffices():
		return cause
	}
	if err := s.settle(); err != nil {
		return err
	}
	update, possible := s.assembler.update()
	switch {
	case !possible:
		return cause
	case !s.snapshots.agenda.Empty():
		return errReading
	}
	present, tables, err := s.present(update.Checkpoint)
	if err == nil {
		err = takeover.Append(s.ctx, s.connector.settings, present)
	}
	if errors.Is(err, takeover.ErrOvertaken) {
		return fmt.Errorf("%w: %w", ErrCannotHandBack, err)
	}
	if err != nil {
		return err
	}
	settings := s.connector.settings
	*s.connector.handover = Handover{
		Partition: map[string]string{"server": settings.Format.TopicPrefix}, Offset: update.Checkpoint.ConnectOffset(),
		History: takeover.Place(&settings.History), Tables: tables,
	}
	s.assembler.log.Info("handed back to Debezium", "position", update.Checkpoint.Position.String(), "tables", tables)
	return nil
}

// present gathers the definitions at a checkpoint, and counts their tables.
func (s *sequencer) present(at offsets.Checkpoint) (present takeover.Present, tables int, err error) {
	other, err := s.source.another(s.ctx)
	if err != nil {
		return present, 0, err
	}
	defer other.conn.Close()
	rows, err := other.conn.Query("SELECT @@character_set_server")
	if err != nil || len(rows) == 0 {
		return present, 0, cmp.Or(err, errors.New("the server did not report its character set"))
	}
	present = takeover.Present{At: at, ServerCharset: rows[0][0]}
	for _, d := range s.assembler.history.catalog.Definitions() {
		if d.Table == nil {
			if d.ID.Name == "" {
				present.Definitions = append(present.Definitions, d)
			}
			continue
		}
		if d.Table, err = s.handedTable(d.Table, at.Position); err != nil {
			return present, 0, err
		}
		if d.Table != nil {
			present.Definitions, tables = append(present.Definitions, d), tables+1
		}
	}
	return present, tables, nil
}

// handedTable returns nil for a table that Debezium is not to know.
func (s *sequencer) handedTable(table *schemas.Table, at offsets.Position) (*schemas.Table, error) {
	a := s.assembler
	switch covered := s.source.covers(table.ID); {
	case table.Sequence, !covered && (a.settings.Capture.OnlyCapturedTables || !isKnown(table)):
		return nil, nil
	case isKnown(table):
		return table, nil
	}
	table, err := s.source.tableAt(s.ctx, table.ID, at)
	if err != nil && !IsRetry(err) {
		err = fmt.Errorf("%w: %w", ErrCannotHandBack, err)
	}
	return table, err
}
