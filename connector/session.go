package connector

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/offsets"
)

var (
	errUndrained  = fmt.Errorf("the sink did not take the last changes within %v", drainTimeout)
	errTablesRead = fmt.Errorf("the tables are read: %w", ErrReopen)
	// errTablesAdded follows a stream that stopped at the binlog's end, but brought tables to read.
	errTablesAdded = fmt.Errorf("there are more tables to read: %w", ErrReopen)
	// errEndedEarly follows a stream that was to stop at the binlog's end, and may have been killed before it.
	errEndedEarly = fmt.Errorf("the stream ended before the end that the server had shown: %w", ErrReopen)
	// errRest ends the session of a connector that does not stream, and has no table to read.
	errRest = errors.New("nothing is left to do")
)

// runSession is the one path of both start and recovery: fence, load, find the place, stream.
func (c *Connector) runSession(ctx context.Context) error {
	if ctx.Err() != nil {
		return nil
	}
	source, err := connect(ctx, c.settings)
	if err != nil {
		return err
	}
	defer source.conn.Close()
	delivery, state, err := c.sink.Open(ctx)
	if err != nil {
		return err
	}
	delivery = c.reselecting(delivery, source)
	defer delivery.Close()
	c.options.Monitor.opened(state)
	if c.handover != nil {
		if err := checkHandBackState(state); err != nil {
			return err
		}
	}
	if err := source.checkServerID(ctx); err != nil {
		return err
	}
	start, err := c.findStart(ctx, source, state)
	if err != nil {
		return err
	}

	c.options.Monitor.beginSession(source, start, state)
	defer c.options.Monitor.endSession()

	// Delivery outlives ctx, for as long as draining may take.
	draining, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(drainTimeout, func() { cancel(errUndrained) })
	})()
	pipe := startPipeline(draining, delivery, c)
	s := &sequencer{ctx: ctx, connector: c, source: source, pipe: pipe}
	err = c.stream(ctx, s, start, state)
	if s.snapshots != nil {
		s.snapshots.close()
	}
	if failure := pipe.close(); failure != nil {
		return failure
	}
	return err
}

func (c *Connector) stream(ctx context.Context, s *sequencer, start *start, state *offsets.State) error {
	// A change that reached the sink before a start position did would be lost by a crash.
	if err := s.storeStart(start, state); err != nil {
		return err
	}
	if c.handover != nil {
		if err := s.assembler.findRowless(); err != nil {
			return err
		}
	}
	if s.atBoundary() {
		return s.handBack(errBoundary)
	}
	reads := !s.snapshots.agenda.Empty()
	if !reads && !c.settings.Snapshot.Streams {
		return errRest
	}
	stream, err := binlog.Open(s.source.conn, binlog.Request{
		From:       start.checkpoint.Position,
		ServerID:   c.settings.Database.ServerID,
		Host:       s.source.replicaName(),
		StopAtEnd:  c.options.StopAtEnd && !reads,
		Statements: c.settings.Format.Query,
	})
	if err != nil {
		return err
	}
	defer stream.Close()
	c.options.Log.Info("streaming", "from", start.checkpoint.Position.String())
	err = s.run(ctx, stream)
	// Whatever ended the stream, what came before it is sound.
	if failure := s.checkpoint(); failure != nil {
		return failure
	}
	if c.handover != nil {
		return s.handBack(err)
	}
	if err != nil || ctx.Err() != nil {
		return err
	}
	if !s.snapshots.agenda.Empty() {
		return errTablesAdded
	}
	if again, err := c.pursuit.Unfinished(stream); !again {
		return err
	}
	return errEndedEarly
}
