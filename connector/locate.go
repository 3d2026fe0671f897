package connector

import (
	"context"
	"fmt"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/offsets"
)

// locate checks that the server can go on from a position with no gap, and
// gives the position in the terms in which this server is to be asked for it.
func (s *source) locate(ctx context.Context, position offsets.Position, published []string) (offsets.Position, error) {
	extent, err := s.extent()
	if err != nil {
		return position, err
	}
	position.ByGTID = position.ByGTID && !s.settings.Database.IgnoreGTIDs
	if position, err = extent.adapt(position); err == nil && !s.settings.Database.SkipPositionCheck {
		err = extent.check(position, published)
	}
	if err != nil || position.ByGTID || !s.server.GTIDs {
		return position, err
	}
	return s.withGTIDs(ctx, position, extent.oldest.GTIDs)
}

// checkBoundary refuses a file position at which no event begins.
func (s *source) checkBoundary(ctx context.Context, position offsets.Position) error {
	err := s.read(ctx, position, func(e *binlog.Event) (bool, error) { return e.File != position.File || e.End > position.Pos, nil })
	if err == nil || IsRetry(err) {
		return err
	}
	return fmt.Errorf("no event can be read at the offset %s; stop the connector and set its offset to the start of a transaction, "+
		"as SHOW BINLOG EVENTS lists them (%w)", position, err)
}

// withGTIDs works out which transactions precede a file position, so that it will survive a failover. The position
// stays as it is if a transaction without a GTID follows it, since a request by GTID would pass over that one.
func (s *source) withGTIDs(ctx context.Context, position offsets.Position, purged string) (offsets.Position, error) {
	before, err := offsets.ParseGTIDSet(purged)
	if err != nil {
		return position, err
	}
	// A position at BEGIN, as Debezium's are, lies after the GTID of a transaction that is still to be read.
	var last offsets.GTID
	settle := func() {
		if last.Number != 0 {
			before.Add(last)
		}
	}
	insideLast, beyond, anonymous := false, false, false
	err = s.read(ctx, s.filePosition(position.File, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
		switch {
		case beyond || e.File != position.File || e.OpensTransaction() && e.Start >= position.Pos:
			beyond, anonymous = true, e.Type == binlog.AnonymousGTID
			return anonymous || s.server.MariaDB, nil
		case e.Type == binlog.PreviousGTIDs:
			previous, err := binlog.ParsePrevious(e)
			if err == nil {
				previous.AddAll(before)
				before = previous
			}
			return false, err
		case !e.OpensTransaction():
			insideLast = insideLast || !outsideTransactions(e) && e.End > position.Pos
			return false, nil
		}
		opening, err := binlog.ParseOpening(e)
		settle()
		last = opening.GTID
		return false, err
	})
	switch {
	case IsRetry(err):
		return position, err
	case err != nil, anonymous, insideLast && last.Number == 0:
		return position, nil // the stream will report any damage that is in its way
	case !insideLast:
		settle()
	}
	return s.position(position.File, position.Pos, before.String()), nil
}

// outsideTransactions reports whether an event is of a kind that comes between two transactions, and belongs to neither.
func outsideTransactions(e *binlog.Event) bool {
	switch e.Type {
	case binlog.Rotate, binlog.Stop, binlog.FormatDescription, binlog.Heartbeat, binlog.HeartbeatV2:
		return true
	}
	return false
}
