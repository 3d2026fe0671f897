package connector

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas/ddl"
)

// clockSkew is how far a start time may lie in what we take for the future.
const clockSkew = time.Minute

// startingPoint finds the position in the past that scan.startup.mode asks for.
func (s *source) startingPoint(ctx context.Context) (position offsets.Position, err error) {
	x, err := s.readableExtent(ctx)
	if err != nil {
		return position, err
	}
	switch startup := s.settings.Startup; {
	case startup.Mode == config.StartAtEarliest:
		position = s.inFiles(x.oldest)
	case startup.Mode == config.StartAtTime:
		position, err = s.atTime(ctx, startup.Time, x)
	case startup.GTIDs != "":
		return s.afterGTIDs(ctx, startup.GTIDs, x)
	default:
		position, err = s.atBoundary(ctx, s.filePosition(startup.File, startup.Pos), x)
	}
	if err != nil {
		return position, err
	}
	return s.locate(ctx, position, nil)
}

// readableExtent leaves out the files from before gtid_mode was turned ON, which the server keeps but will not send.
func (s *source) readableExtent(ctx context.Context) (binlogExtent, error) {
	x, err := s.extent()
	for err == nil && s.server.GTIDs && len(x.files) > 1 {
		err = s.read(ctx, s.inFiles(x.oldest), func(e *binlog.Event) (bool, error) { return e.OpensTransaction(), nil })
		if !errors.Is(err, binlog.ErrAnonymous) {
			break
		}
		x.files, err = x.files[1:], nil
		x.oldest.File = x.files[0].Name
	}
	return x, err
}

// inFiles gives a position of this server without its GTIDs.
func (s *source) inFiles(position offsets.Position) offsets.Position {
	return s.filePosition(position.File, position.Pos)
}

// refuseStart gives a cause, and offers the first position that works, from a transaction's start on.
func (s *source) refuseStart(ctx context.Context, from offsets.Position, format string, args ...any) error {
	first, err := s.firstWorking(ctx, from)
	if err != nil {
		return err
	}
	return fmt.Errorf("%s; the first position that works is %s", fmt.Sprintf(format, args...), first)
}

// firstWorking goes on from a transaction's start until every row that follows has a definition.
func (s *source) firstWorking(ctx context.Context, from offsets.Position) (offsets.Position, error) {
	for {
		position, err := s.locate(ctx, s.inFiles(from), nil)
		if err != nil {
			return position, err
		}
		_, undefined, err := s.pastCatalog(ctx, position)
		if err != nil || !s.stopsAt(undefined) {
			return position, err
		}
		from = undefined.end
	}
}

// atBoundary refuses a position inside a transaction. One at its first statement, as Debezium's offsets are, stands for its start.
func (s *source) atBoundary(ctx context.Context, position offsets.Position, x binlogExtent) (offsets.Position, error) {
	if i := x.file(position.File); i < 0 || position.Pos > x.files[i].Size {
		return position, s.refuseStart(ctx, x.oldest, "%s is purged, or is not in the binlog that the server can send, which ends at %s", position, s.inFiles(x.end))
	}
	// These belong to the last transaction that begins before the position.
	var start, opened, end uint64
	err := s.read(ctx, s.filePosition(position.File, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
		switch {
		case e.File != position.File || e.OpensTransaction() && e.Start >= position.Pos:
			return true, nil
		case e.OpensTransaction():
			start, opened, end = e.Start, e.End, e.End
		case start != 0 && !outsideTransactions(e):
			end = max(end, e.End)
		}
		return false, nil
	})
	switch {
	case err != nil:
		return position, err
	case position.Pos >= end: // only events that carry no change lie between
		return s.filePosition(position.File, max(end, binlog.FirstPos)), nil
	case position.Pos == opened:
		return s.filePosition(position.File, start), nil
	}
	return position, s.refuseStart(ctx, s.filePosition(position.File, end), "%s lies inside a transaction, which begins at %s:%d", position, position.File, start)
}

// afterGTIDs starts with the first transaction that a set lacks.
func (s *source) afterGTIDs(ctx context.Context, text string, x binlogExtent) (offsets.Position, error) {
	set, err := offsets.ParseGTIDSet(text)
	if err != nil {
		return offsets.Position{}, fmt.Errorf("%s: %w", config.StartupGTIDsKey, err)
	}
	position := s.position(x.end.File, x.end.Pos, set.String())
	switch {
	case !s.server.GTIDs:
		return position, s.refuseStart(ctx, x.oldest, "the server has no GTIDs, since gtid_mode is not ON, so give a file and a position")
	case !position.Reached(x.oldest):
		return position, s.refuseStart(ctx, x.oldest, "transactions that %q lacks have been purged", text)
	case !x.end.Reached(position):
		return position, fmt.Errorf("%q has transactions that the server lacks; it has executed %q", text, x.end.GTIDs)
	}
	err = s.read(ctx, position, func(e *binlog.Event) (bool, error) {
		if e.OpensTransaction() {
			position.File, position.Pos = e.File, e.Start
		}
		return e.OpensTransaction(), nil
	})
	if err != nil {
		return position, err
	}
	return position, s.checkGaps(ctx, position, s.inFiles(x.end))
}

// checkGaps refuses a set that has DDL from after its first gap. The server would leave that out, and the definitions would be wrong.
func (s *source) checkGaps(ctx context.Context, position, end offsets.Position) error {
	before, err := s.locate(ctx, s.inFiles(position), nil)
	if err != nil || before.ByGTID && before.Reached(position) {
		return err
	}
	sent, hidden := map[offsets.Position]bool{}, offsets.Position{}
	err = s.scanDDL(ctx, position, end, func(_ *ddl.Statement, after offsets.Position) { sent[s.inFiles(after)] = true })
	if err == nil {
		err = s.scanDDL(ctx, s.inFiles(position), end, func(_ *ddl.Statement, after offsets.Position) {
			if !sent[after] {
				hidden = after
			}
		})
	}
	if err != nil || hidden.File == "" {
		return err
	}
	return s.refuseStart(ctx, position, "%q lacks the transaction at %s but has the DDL before %s, which comes later and cannot be passed over", position.GTIDs, s.inFiles(position), hidden)
}

// atTime finds the first transaction that committed at or after a time. Where the binlog has only
// whole seconds, that takes in the whole second, so that no later transaction is missed.
func (s *source) atTime(ctx context.Context, at time.Time, x binlogExtent) (offsets.Position, error) {
	if time.Until(at) > clockSkew {
		return offsets.Position{}, fmt.Errorf("%s is in the future; to start from the present, use latest-offset", stampOf(at))
	}
	var failure error
	files := x.files
	created := func(i int) (seconds int64) {
		if failure == nil {
			failure = s.read(ctx, s.filePosition(files[i].Name, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
				seconds = int64(e.Seconds)
				return e.Type == binlog.FormatDescription, nil
			})
		}
		return seconds
	}
	if oldest := time.Unix(created(0), 0); failure == nil && at.Before(oldest) {
		return offsets.Position{}, s.refuseStart(ctx, x.oldest, "%s is before the oldest binlog, %s, which begins at %s", stampOf(at), files[0].Name, stampOf(oldest))
	}
	// No file has a transaction that is later than the making of the next.
	first := max(sort.Search(len(files), func(i int) bool { return created(i) >= at.Unix() })-1, 0)
	if failure != nil {
		return offsets.Position{}, failure
	}
	found := s.inFiles(x.end)
	err := s.read(ctx, s.filePosition(files[first].Name, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
		if !e.OpensTransaction() {
			return false, nil
		}
		here := s.filePosition(e.File, e.Start)
		opening, err := binlog.ParseOpening(e)
		if opening.Micros >= at.UnixMicro() || opening.Micros == 0 && int64(e.Seconds) >= at.Unix() {
			found = here
		}
		return here.Reached(found), err
	})
	return found, err
}

func stampOf(t time.Time) string {
	return fmt.Sprintf("%s (%d ms)", t.UTC().Format(time.RFC3339Nano), t.UnixMilli())
}
