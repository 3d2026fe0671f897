package connector

import (
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// tableAt implements lookups. The search can be long, so it leaves nothing uncommitted.
func (s *sequencer) tableAt(id schemas.TableID, position offsets.Position) (*schemas.Table, error) {
	if err := s.checkpoint(); err != nil {
		return nil, err
	}
	table, err := s.source.tableAt(s.ctx, id, position)
	if err != nil && !IsRetry(err) && s.ctx.Err() == nil {
		err = &undefinedError{err}
	}
	return table, err
}

// confirm implements lookups.
func (s *sequencer) confirm(id schemas.TableID) error {
	return s.source.confirm(s.ctx, id, s.assembler.history.catalog, s.assembler.cursor.position())
}

// read implements lookups. Checkpoints and heartbeats go on meanwhile.
func (s *sequencer) read(from offsets.Position, visit func(*binlog.Event) (bool, error)) error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.source.read(s.ctx, from, func(e *binlog.Event) (bool, error) {
		if done, err := visit(e); done || err != nil {
			return done, err
		}
		if err := s.beatIfDue(); err != nil {
			return false, err
		}
		return false, s.checkpointIfDue()
	})
}

// readPrepare implements lookups.
func (s *sequencer) readPrepare(xid string, at offsets.Position, commit *binlog.Event, visit func(*binlog.Event) (bool, error)) error {
	if at.Server != s.source.server.UUID {
		if err := s.checkpoint(); err != nil {
			return err
		}
		var err error
		if at, err = s.source.findPrepare(s.ctx, xid, commit); err != nil {
			return err
		}
	}
	return s.read(at, visit)
}
