package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

// startAfresh is the way on from a position that cannot be reached.
const startAfresh = "stop the connector and delete its offsets to start from the present, without the changes in between"

var errBehind = errors.New("the server lacks transactions that this connector has already seen")

// binlogExtent is the stretch of binlog that a server has.
type binlogExtent struct {
	oldest, end offsets.Position
	files       []mysql.BinlogFile
}

// locate checks that the server can go on from a position with no gap, and
// gives the position in the terms in which this server is to be asked for it.
func (s *source) locate(ctx context.Context, position offsets.Position, published []string) (offsets.Position, error) {
	var extent binlogExtent
	var err error
	if extent.oldest, extent.files, err = s.oldest(); err != nil {
		return position, err
	}
	if extent.end, err = s.end(); err != nil {
		return position, err
	}
	if position, err = extent.check(position, published); err != nil || position.ByGTID || !s.server.GTIDs {
		return position, err
	}
	return s.withGTIDs(ctx, position, extent.oldest.GTIDs)
}

func (x binlogExtent) check(position offsets.Position, published []string) (offsets.Position, error) {
	var err error
	if position.ByGTID && x.end.ByGTID {
		err = x.checkGTIDs(position)
	} else {
		position.ByGTID, position.GTIDs = false, ""
		err = x.checkFile(position)
	}
	if err != nil {
		return position, err
	}
	if i := slices.IndexFunc(published, x.end.Ahead()); i >= 0 {
		return position, fmt.Errorf("%w: changes of %s were published, and its binlog ends at %s", errBehind, published[i], x.end)
	}
	return position, nil
}

func (x binlogExtent) checkGTIDs(position offsets.Position) error {
	switch {
	case !position.Reached(x.oldest):
		return fmt.Errorf("the binlog that follows the connector's position has been purged: the connector has read %q, and gtid_purged is %q; "+
			"point it at a server that still has those transactions, or %s", position.GTIDs, x.oldest.GTIDs, startAfresh)
	case !x.end.Reached(position):
		return fmt.Errorf("%w: it has read %q, and gtid_executed is %q", errBehind, position.GTIDs, x.end.GTIDs)
	}
	return nil
}

func (x binlogExtent) checkFile(position offsets.Position) error {
	i := slices.IndexFunc(x.files, func(file mysql.BinlogFile) bool { return file.Name == position.File })
	switch {
	case position.Server != x.end.Server:
		return fmt.Errorf("the position %s is on server %s, but the address now leads to server %s, and without GTIDs a position holds on one server only; "+
			"point the connector back, or stop it and set its offsets to the matching position on the new server", position, position.Server, x.end.Server)
	case i < 0 && offsets.CompareFiles(position.File, x.oldest.File) < 0:
		return fmt.Errorf("the connector's position %s has been purged: the oldest binlog is %s; restore the missing files, or %s", position, x.oldest.File, startAfresh)
	case i < 0 || position.Pos > x.files[i].Size || position.Pos < binlog.FirstPos:
		return fmt.Errorf("the connector's position %s is not in the server's binlog, which runs from %s to %s:%d; correct its offsets, or %s",
			position, x.oldest.File, x.end.File, x.end.Pos, startAfresh)
	}
	return nil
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
	insideLast, anonymous := false, false
	err = s.read(ctx, s.filePosition(position.File, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
		switch {
		case e.File != position.File || e.OpensTransaction() && e.Start >= position.Pos:
			anonymous = e.Type == binlog.AnonymousGTID
			return anonymous, nil
		case e.Type == binlog.PreviousGTIDs:
			previous, err := offsets.DecodeGTIDSet(e.Body)
			if err == nil {
				before.AddAll(previous)
			}
			return false, err
		case !e.OpensTransaction():
			return false, nil
		}
		opening, err := binlog.ParseOpening(e)
		settle()
		last, insideLast = opening.GTID, e.Start+opening.Length > position.Pos || e.End == position.Pos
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
