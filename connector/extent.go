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
const startAfresh = "stop the connector and delete its offsets to start anew, without the changes in between"

var errBehind = errors.New("the server lacks transactions that this connector has already seen")

// lostError is a position from which the server can no longer go on, since its binlog has been purged or reset.
type lostError struct{ error }

func (e *lostError) Unwrap() error { return e.error }

func lostf(format string, args ...any) error { return &lostError{fmt.Errorf(format, args...)} }

// binlogExtent is the stretch of binlog that a server has.
type binlogExtent struct {
	oldest, end offsets.Position
	files       []mysql.BinlogFile
	// purged and executed precede oldest and end. replicated is how far a MariaDB server came as a replica.
	purged, executed, replicated *offsets.GTIDSet
	// counts is the test of gtid.source.includes and gtid.source.excludes.
	counts func(offsets.Source) bool
}

func (s *source) extent() (x binlogExtent, err error) {
	if x.oldest, x.files, err = s.oldest(); err != nil {
		return x, err
	}
	if x.end, err = s.end(); err != nil {
		return x, err
	}
	var replicated string
	if s.server.MariaDB {
		if replicated, err = s.conn.ReplicatedGTIDs(); err != nil {
			return x, err
		}
	}
	var failed [3]error
	x.purged, failed[0] = offsets.ParseGTIDSet(x.oldest.GTIDs)
	x.executed, failed[1] = offsets.ParseGTIDSet(x.end.GTIDs)
	x.replicated, failed[2] = offsets.ParseGTIDSet(replicated)
	x.counts = func(source offsets.Source) bool { return s.settings.CountsSource(source.String()) }
	return x, errors.Join(failed[:]...)
}

// adapt gives a position in the terms of this server, if it can have any there.
func (x binlogExtent) adapt(position offsets.Position) (offsets.Position, error) {
	if !position.ByGTID || !x.end.ByGTID {
		position.ByGTID, position.GTIDs = false, ""
		if position.Server != x.end.Server {
			return position, fmt.Errorf("the position %s is on server %s, but the address now leads to server %s, and without GTIDs a position holds on one server only; "+
				"point the connector back, or stop it and set its offsets to the matching position on the new server", position, position.Server, x.end.Server)
		}
		return position, nil
	}
	read, err := offsets.ParseGTIDSet(position.GTIDs)
	if err != nil {
		return position, err
	}
	// The server would refuse a request that lacks any of what it has purged.
	read.AddAll(x.purged.Only(func(source offsets.Source) bool { return !x.counts(source) }))
	position.GTIDs = read.String()
	return position, nil
}

// has reports whether the server's binlog has come as far as a position's file and offset.
func (x binlogExtent) has(position offsets.Position) bool {
	position.ByGTID = false
	return x.end.Reached(position)
}

// check refuses a position from which the server cannot go on with no gap.
func (x binlogExtent) check(position offsets.Position, published []string) error {
	check := x.checkFile
	if position.ByGTID {
		check = x.checkGTIDs
	}
	if err := check(position); err != nil {
		return err
	}
	if i := slices.IndexFunc(published, x.end.Ahead()); i >= 0 {
		return fmt.Errorf("%w: changes of %s were published, and its binlog ends at %s", errBehind, published[i], x.end)
	}
	return nil
}

func (x binlogExtent) checkGTIDs(position offsets.Position) error {
	read, err := offsets.ParseGTIDSet(position.GTIDs)
	if err != nil {
		return err
	}
	// A domain that the position's own server no longer knows has been deleted, as a purged one can be.
	own := position.Server == x.end.Server && x.has(position)
	needed := read.Only(func(source offsets.Source) bool { return x.expects(source, read) && (!own || x.knows(source)) })
	switch {
	case !read.Contains(x.purged.Only(x.knows)):
		return lostf("the binlog that follows the connector's position has been purged: %q is missing; the connector has read %q, and the server's gtid_purged, or the start of its oldest file, is %q; "+
			"point it at a server that still has those transactions, or %s", x.purged.Only(x.knows).Without(read), position.GTIDs, x.oldest.GTIDs, startAfresh)
	case !x.executed.Contains(needed):
		return fmt.Errorf("%w: it has read %q, and the server has executed %q", errBehind, position.GTIDs, x.end.GTIDs)
	}
	return nil
}

// knows reports whether the binlog has, or has had, a source's domain. Only MariaDB has such.
func (x binlogExtent) knows(source offsets.Source) bool {
	return !source.MariaDB || x.executed.Latest(source.Domain).Number != 0
}

// expects reports whether the server has to have logged what was read from a source.
// A promoted MariaDB replica can go on from just where it stopped replicating, even if it logged none of that.
func (x binlogExtent) expects(source offsets.Source, read *offsets.GTIDSet) bool {
	return x.counts(source) && (!source.MariaDB || x.replicated.Latest(source.Domain) != read.Latest(source.Domain))
}

func (x binlogExtent) file(name string) int {
	return slices.IndexFunc(x.files, func(file mysql.BinlogFile) bool { return file.Name == name })
}

func (x binlogExtent) checkFile(position offsets.Position) error {
	switch i := x.file(position.File); {
	case i < 0 && offsets.CompareFiles(position.File, x.oldest.File) < 0:
		return lostf("the connector's position %s has been purged: the oldest binlog is %s; restore the missing files, or %s", position, x.oldest.File, startAfresh)
	case i < 0 || position.Pos > x.files[i].Size || position.Pos < binlog.FirstPos:
		return lostf("the connector's position %s is not in the server's binlog, which runs from %s to %s:%d; correct its offsets, or %s",
			position, x.oldest.File, x.end.File, x.end.Pos, startAfresh)
	}
	return nil
}

// checkReset refuses a binlog that was reset after the checkpoint. The same GTIDs name other
// transactions then, and a stream that is asked for by GTID may never touch the checkpoint's file.
func (s *source) checkReset(ctx context.Context, checkpoint offsets.Checkpoint) error {
	at := checkpoint.Position
	if checkpoint.FileCreated == 0 || at.Server != s.server.UUID || s.settings.Database.SkipPositionCheck {
		return nil
	}
	x, err := s.extent()
	switch {
	case err != nil:
		return err
	case x.file(at.File) >= 0:
		place, err := newCursor(checkpoint, s.server.UUID)
		if err != nil {
			return err
		}
		return s.read(ctx, s.filePosition(at.File, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
			if e.Type != binlog.FormatDescription {
				return false, nil
			}
			return true, place.checkFile(e)
		})
	case !at.ByGTID:
		return nil // locate reports the missing file
	}
	// What was read up to a purged file has been purged with it, unless the server never logged it.
	read, err := offsets.ParseGTIDSet(at.GTIDs)
	if err != nil {
		return err
	}
	logged := read.Only(func(source offsets.Source) bool { return x.expects(source, read) && x.knows(source) })
	if !x.has(at) || x.end.ByGTID && !x.purged.Contains(logged) {
		return lostf("the connector stopped in %s, which is gone although its transactions have not been purged, so the binlog has been reset or restored; %s", at.File, startAfresh)
	}
	return nil
}
