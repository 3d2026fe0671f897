package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/binwire/binwire/internal/takeover"
	"github.com/binwire/binwire/offsets"
)

// lacksOffset reports whether a connector has never had an offset, or has had it deleted.
func lacksOffset(state *offsets.State) bool {
	if state.Move != nil {
		return state.Move.To == nil
	}
	return state.Checkpoint == nil
}

// adopt goes on from an offset that someone else wrote.
func (c *Connector) adopt(ctx context.Context, source *source, state *offsets.State) (*start, error) {
	checkpoint := *state.Move.To
	checkpoint.Position.Server = source.server.UUID
	position, err := source.locate(ctx, checkpoint.Position, nil)
	if err == nil && !position.ByGTID {
		err = source.checkBoundary(ctx, position)
	}
	if err != nil {
		return nil, err
	}
	checkpoint.Position = position
	if state.Checkpoint != nil {
		checkpoint.Diverged = state.Checkpoint.Diverged
	}
	found := &start{checkpoint: checkpoint, reread: readNone}
	if checkpoint.Snapshot != nil {
		found.reread = readAll
	} else if record := state.Move.Record; record != nil {
		if found.unfinished, err = takeover.ParseUnfinished(record); err != nil {
			return nil, err
		}
	}
	found.history, err = c.historyAt(ctx, source, state, position)
	return found, err
}

// historyAt prefers the stored definitions unless Debezium has run since, and those of Debezium to the server's.
func (c *Connector) historyAt(ctx context.Context, source *source, state *offsets.State, position offsets.Position) (*history, error) {
	inherited := source.inherit(ctx, state.Move, position)
	if state.Checkpoint != nil && !inherited.succeeds(state.Checkpoint) {
		if history, err := storedHistoryAt(ctx, source, state, position); history != nil || err != nil {
			return history, err
		}
	}
	var found inventory
	var err error
	if inherited.past != nil {
		c.options.Log.Info("taking definitions from Debezium's schema history", "records", inherited.past.Records)
		found, err = source.inheritedAt(ctx, inherited.past, position)
	} else {
		found, err = source.inventoryAt(ctx, position)
	}
	if err != nil {
		return nil, err
	}
	undefined, err := source.fillIn(ctx, found, position)
	switch {
	case err != nil:
		return nil, err
	case source.stopsAt(undefined) && source.settings.History.IsSet() && state.Checkpoint == nil && !state.Move.StateMissing:
		// Nothing is stored, so that a start with the right history is still a first one.
		flaw := cmp.Or(inherited.flaw, errors.New("what Debezium's schema history has is missing or does not lead to today's definition"))
		return nil, fmt.Errorf("cannot take over, since the definition that %s had at %s cannot be known (%s): %w; restore the history and restart the connector, "+
			"let Debezium read on past that DDL first, or leave the table out with table.exclude.list", undefined, position, undefined.cause, flaw)
	case inherited.flaw != nil:
		c.options.Log.Warn("definitions come from the server and the binlog, so a schema may be worded otherwise than Debezium's", "cause", inherited.flaw)
	}
	// The stream delivers all that precedes any undefined rows, and then stops at them.
	return replaceHistory(state, found.catalog, position), nil
}

// storedHistoryAt winds the stored definitions back or forward. It returns nil if no unbroken binlog joins them to the position.
// The offset may have been moved for that very reason.
func storedHistoryAt(ctx context.Context, source *source, state *offsets.State, position offsets.Position) (*history, error) {
	stored := state.Checkpoint
	if !position.Reached(stored.History.Since) {
		return nil, nil
	}
	if err := source.checkReset(ctx, *stored); err != nil {
		return nil, onlyRetry(err)
	}
	if stored.Position.Reached(position) {
		return rewindHistory(state, source.server.FoldsNames, position), nil
	}
	from, err := source.locate(ctx, stored.Position, nil)
	if err != nil || !position.Reached(from) {
		return nil, onlyRetry(err)
	}
	history := loadHistory(state, source.server.FoldsNames)
	if err := source.scanDDL(ctx, from, position, history.replay); err != nil {
		return nil, onlyRetry(err)
	}
	return history, nil
}
