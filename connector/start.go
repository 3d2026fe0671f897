package connector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/takeover"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// patience is how long a server that lacks transactions which we have seen is given to catch up.
const patience = time.Minute

// start is the place from which a session streams, and the definitions that hold there.
type start struct {
	checkpoint offsets.Checkpoint
	history    *history
	// announcements describe every table to the schema-change topic, at a first start.
	announcements []schemas.SchemaChange
	// lost lists the routes on which the sink has lost changes.
	lost   []string
	reread reread
	// unseen lists the tables that pass the filters, and that no earlier session could see.
	unseen []schemas.TableID
	// unfinished is the snapshot by signal that an offset from outside was in the middle of.
	unfinished takeover.Unfinished
}

func (c *Connector) findStart(ctx context.Context, source *source, state *offsets.State) (*start, error) {
	found, err := c.chooseStart(ctx, source, state)
	err = c.awaitServer(err)
	if _, lost := errors.AsType[*lostError](err); lost {
		found, err = c.startOver(ctx, source, state, err)
	}
	if err != nil {
		return nil, err
	}
	found.lost = state.Lost
	return found, c.checkLogged(source, &found.checkpoint)
}

func (c *Connector) chooseStart(ctx context.Context, source *source, state *offsets.State) (*start, error) {
	snapshot, startup := &c.settings.Snapshot, c.settings.Startup.Mode
	switch move := state.Move; {
	case move == nil && state.Checkpoint != nil:
		return resume(ctx, source, state)
	case move != nil && move.StateMissing && !snapshot.OnLostState && !inSnapshot(move):
		return nil, errors.New("the connector has an offset, but its state topic, which holds the table definitions, is empty or gone; " +
			"stop it and restore a savepoint, set snapshot.mode=recovery to read the definitions from the server, or delete the offsets to start anew")
	case inSnapshot(move) && !snapshot.ReadsRows:
		return nil, fmt.Errorf(`the offset is that of an unfinished snapshot, and snapshot.mode=%s reads no rows; `+
			`set snapshot.mode=initial, or remove the offset's "snapshot" field to go on without the unread rows`, snapshot.Mode)
	case move != nil && move.To != nil:
		c.options.Log.Info("adopting the offset in Connect's offsets topic", "position", move.To.Position.String())
		return c.adopt(ctx, source, state)
	case snapshot.Mode == config.SnapshotRecovery:
		return nil, errors.New("snapshot.mode=recovery rebuilds the table definitions for a stored offset, and this connector has none; use snapshot.mode=no_data for a first start")
	case startup == config.StartAtEarliest || startup == config.StartAtOffset || startup == config.StartAtTime:
		found, err := beginInPast(ctx, source, state)
		if err != nil {
			err = fmt.Errorf("cannot start as %s=%s asks: %w", config.StartupModeKey, startup, err)
		}
		return found, err
	}
	return begin(ctx, source, state)
}

// inSnapshot reports whether an offset from outside is that of an unfinished snapshot, which then starts again from nothing.
func inSnapshot(move *offsets.Move) bool {
	return move != nil && move.To != nil && move.To.Snapshot != nil
}

// startOver goes on from the present, with a new snapshot, where the mode allows that. What was deleted in the gap stays in the topics.
func (c *Connector) startOver(ctx context.Context, source *source, state *offsets.State, cause error) (*start, error) {
	snapshot, move := &c.settings.Snapshot, state.Move
	switch {
	case lacksOffset(state): // it is a start mode's position
		return nil, cause
	case snapshot.OnLostPosition || inSnapshot(move):
	case !snapshot.Streams && !snapshot.Always && len(state.Jobs) == 0 && (move != nil || sameFilters(c.settings.Filter, state.TableLists)):
		return nil, errRest
	default:
		return nil, cause
	}
	c.options.Log.Warn("the stored position is lost, so the connector starts from the present", "cause", cause)
	found, err := begin(ctx, source, state)
	if err != nil {
		return nil, err
	}
	harm := "its changes are missing from the topics"
	if snapshot.ReadsRows {
		harm = "rows that were deleted in it stay in the topics"
	}
	found.reread = readAgain
	found.checkpoint.Diverged = map[string]string{anyTable.String(): fmt.Sprintf("binlog was lost before %s, so %s", found.checkpoint.Position, harm)}
	return found, nil
}

// awaitServer has a server that is behind tried again, for a while.
func (c *Connector) awaitServer(err error) error {
	if !errors.Is(err, errBehind) {
		c.behindSince = time.Time{}
		return err
	}
	if c.behindSince.IsZero() {
		c.behindSince = time.Now()
	}
	if time.Since(c.behindSince) < patience {
		return Retry(fmt.Errorf("%w; waiting up to %v for it to catch up", err, patience))
	}
	return lostf("%w; point the connector at a server that has them, or %s", err, startAfresh)
}

// begin starts at the present. DDL that comes while the definitions are read leaves its table unknown, so it then tries again.
func begin(ctx context.Context, source *source, state *offsets.State) (*start, error) {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		position, err := source.end()
		if err != nil {
			return nil, err
		}
		found, err := source.inventoryAt(ctx, position)
		if err != nil {
			return nil, err
		}
		if attempt == attempts || !slices.ContainsFunc(slices.Collect(maps.Keys(found.touched)), source.covers) {
			return &start{
				checkpoint:    offsets.Checkpoint{Position: position, Seconds: time.Now().Unix()},
				history:       replaceHistory(state, found.catalog, position),
				announcements: found.announcements,
				reread:        readAll,
			}, nil
		}
	}
}

// beginInPast announces no tables, since it could describe only today's.
func beginInPast(ctx context.Context, source *source, state *offsets.State) (*start, error) {
	position, err := source.startingPoint(ctx)
	if err != nil {
		return nil, err
	}
	catalog, undefined, err := source.pastCatalog(ctx, position)
	if err != nil {
		return nil, err
	}
	if source.stopsAt(undefined) {
		return nil, source.refuseStart(ctx, undefined.end, "the definition that %s had at %s cannot be known (%s); "+
			"leave it out with table.exclude.list, or start later", undefined, position, undefined.cause)
	}
	return &start{checkpoint: offsets.Checkpoint{Position: position}, history: replaceHistory(state, catalog, position), reread: readNone}, nil
}

// resume goes on from the stored checkpoint.
func resume(ctx context.Context, source *source, state *offsets.State) (*start, error) {
	checkpoint := *state.Checkpoint
	if err := source.checkReset(ctx, checkpoint); err != nil {
		return nil, err
	}
	published := state.Published
	if partial := checkpoint.Partial; partial != nil && partial.Transaction != "" {
		published = append([]string{partial.Transaction}, published...)
	}
	position, err := source.locate(ctx, checkpoint.Position, published)
	if err != nil {
		return nil, err
	}
	checkpoint.Position = position
	history := loadHistory(state, source.server.FoldsNames)
	unseen, err := source.learnUnseen(ctx, history, position)
	return &start{checkpoint: checkpoint, history: history, unseen: unseen}, err
}
