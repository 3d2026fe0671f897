package connector

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// Survey reads tables beside a connector, on connections of its own, and stores nothing. Its changes are a clean
// changelog, as a first snapshot's are, that leads to the tables as they are at one position.
type Survey struct {
	// Settings are the connector's, and State is one that it has stored, from which the definitions are followed.
	Settings *config.Connector
	State    *offsets.State
	Tables   []schemas.TableID
	// NoLocks passes over a table that cannot be read without a lock.
	NoLocks bool
	// Prepare is a [Delivery]'s. It is given only the rows of the tables.
	Prepare func(iter.Seq[*envelope.Change]) (Batch, error)
	// Until, if set, is asked once the tables are read. It gives the position to stream on to, which may not be in the past.
	Until func(context.Context) (offsets.Position, error)
	// OnProgress must not block.
	OnProgress func(*SnapshotReport)
}

// Surveyed is what a survey has met on its way.
type Surveyed struct {
	Position offsets.Position
	// Versions are the definitions that came after those of the state.
	Versions []offsets.Version
	// Outcomes say how each table's reading ended.
	Outcomes []agenda.Outcome
	// Written has the tables that had row events, and Diverged, by db.table, those that changed without.
	Written  map[schemas.TableID]bool
	Diverged map[string]string
}

// surveying is a survey's session, and its sink.
type surveying struct {
	Survey
	Surveyed
	wanted map[schemas.TableID]bool
	// goal is where to stop, once it is known.
	goal *offsets.Position
}

var errSurveyed = errors.New("the survey is complete")

// Run makes one attempt. Another may succeed if [IsRetry] holds for its error.
func (s Survey) Run(ctx context.Context) (*Surveyed, error) {
	run := &surveying{Survey: s, Surveyed: Surveyed{Written: map[schemas.TableID]bool{}}, wanted: map[schemas.TableID]bool{}}
	for _, id := range s.Tables {
		run.wanted[id] = true
	}
	c := New(s.settings(), run, Options{Log: slog.New(slog.DiscardHandler), OnStatus: func(status Status) {
		if status.Snapshot != nil {
			s.OnProgress(status.Snapshot)
		}
	}})
	c.survey = run
	switch err := c.runSession(ctx); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, errSurveyed):
		return &run.Surveyed, nil
	case err == nil:
		return nil, Retry(errors.New("the server has ended the stream"))
	default:
		return nil, err
	}
}

// settings leave out all that a connector does beside reading.
func (s *Survey) settings() *config.Connector {
	settings := *s.Settings
	settings.Name += " survey"
	for settings.Database.ServerID == s.Settings.Database.ServerID {
		settings.Database.ServerID = spareServerID()
	}
	settings.SchemaChanges, settings.Signals.FromTable, settings.Capture.HeartbeatInterval = false, false, 0
	settings.Format.Transactions, settings.Format.Query, settings.Format.Skipped.Truncate = false, false, true
	settings.Snapshot.SnapshotPolicy, settings.Snapshot.Delay = config.SnapshotPolicy{Streams: true}, 0
	settings.Snapshot.NoLocks = settings.Snapshot.NoLocks || s.NoLocks
	return &settings
}

// Open gives the connector's state with jobs of the survey's own. As a signal's, they read no override, and one that fails is passed over.
func (s *surveying) Open(context.Context) (Delivery, *offsets.State, error) {
	const request = 1
	checkpoint := *s.State.Checkpoint
	state := &offsets.State{Checkpoint: &checkpoint, Versions: s.State.Versions[:len(s.State.Versions):len(s.State.Versions)]}
	for i, id := range s.Tables {
		state.Jobs = append(state.Jobs, offsets.Job{Number: request + 1 + uint64(i), Request: request, Table: id, Gated: true})
	}
	checkpoint.Diverged, checkpoint.Snapshot = nil, &offsets.Snapshot{Requests: []offsets.Request{{Number: request, Kind: offsets.Incremental}}}
	return s, state, nil
}

func (s *surveying) Route(id schemas.TableID) string { return ownRoute(id) }

func (s *surveying) Expect(context.Context, iter.Seq[schemas.TableID]) {}

func (s *surveying) Prepare(_ context.Context, changes iter.Seq[*envelope.Change]) (Batch, error) {
	return s.Survey.Prepare(changes)
}

func (s *surveying) Commit(_ context.Context, update offsets.Update) (Pending, error) {
	s.Versions, s.Diverged = append(s.Versions, update.Added...), update.Checkpoint.Diverged
	return nil, nil
}

func (s *surveying) Cadence() Cadence { return Cadence{Interval: time.Second} }

func (s *surveying) Close() {}

// takes reports whether a segment has rows of the survey's tables.
func (s *surveying) takes(rows *segment) bool {
	if rows.decoder == nil || !s.wanted[rows.table.ID] {
		return false
	}
	if rows.tableMap != nil {
		s.Written[rows.table.ID] = true
	}
	return true
}

// advance follows each event once the tables are read, so that it finds the stream exactly at its goal.
func (s *surveying) advance(n *snapshots) error {
	a := n.seq.assembler
	if !n.agenda.Empty() || a.inTransaction() {
		return nil
	}
	if s.goal == nil {
		n.disconnect()
		if err := s.chooseGoal(n); err != nil {
			return err
		}
	}
	if !n.reached(*s.goal) {
		return nil
	}
	s.Position, s.Outcomes = a.cursor.position(), n.agenda.Finished()
	return errSurveyed
}

func (s *surveying) chooseGoal(n *snapshots) error {
	if s.Until == nil {
		s.goal = new(n.place)
		return nil
	}
	goal, err := s.Until(n.seq.ctx)
	if err == nil && goal.Server != n.seq.source.server.UUID {
		err = Retry(errors.New("the connector has moved to another server"))
	}
	s.goal = &goal
	return err
}
