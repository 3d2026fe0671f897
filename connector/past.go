package connector

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

// clockSkew is how far a start time may lie in what we take for the future.
const clockSkew = time.Minute

// startingPoint finds the position in the past that scan.startup.mode asks for.
func (s *source) startingPoint(ctx context.Context) (position offsets.Position, err error) {
	oldest, files, err := s.oldest()
	if err != nil {
		return position, err
	}
	switch startup := s.settings.Startup; {
	case startup.Mode == config.StartAtEarliest:
		position = s.filePosition(oldest.File, oldest.Pos)
	case startup.Mode == config.StartAtTime:
		position, err = s.atTime(ctx, startup.Time, files)
	case startup.GTIDs != "":
		return s.afterGTIDs(ctx, startup.GTIDs, oldest)
	default:
		position = s.filePosition(startup.File, startup.Pos)
		if i := slices.IndexFunc(files, func(f mysql.BinlogFile) bool { return f.Name == startup.File }); i < 0 || startup.Pos > files[i].Size {
			last := files[len(files)-1]
			return position, fmt.Errorf("%s is purged, or was never in the server's binlog, which ends at %s:%d; the first position that works is %s:%d",
				position, last.Name, last.Size, oldest.File, oldest.Pos)
		}
		position, err = s.atBoundary(ctx, position)
	}
	if err != nil {
		return position, err
	}
	return s.locate(ctx, position, nil)
}

// atBoundary refuses a position inside a transaction. One at its first statement, as Debezium's offsets are, stands for its start.
func (s *source) atBoundary(ctx context.Context, position offsets.Position) (offsets.Position, error) {
	if position.Pos <= binlog.FirstPos {
		return s.filePosition(position.File, binlog.FirstPos), nil
	}
	// start and end are those of the last transaction that begins before the position, as far as it has been read.
	var start, opened, end uint64
	var boundaries []uint64
	err := s.read(ctx, s.filePosition(position.File, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
		between := e.Type == binlog.Rotate || e.Type == binlog.Stop || e.Type == binlog.Heartbeat || e.Type == binlog.HeartbeatV2
		switch {
		case e.File != position.File || e.OpensTransaction() && e.Start >= position.Pos:
			if e.File == position.File {
				boundaries = append(boundaries, e.Start)
			}
			return true, nil
		case e.OpensTransaction():
			start, opened, end, boundaries = e.Start, e.End, e.End, nil
		case start == 0 || between:
			boundaries = append(boundaries, e.End)
		default:
			end = max(end, e.End)
		}
		return false, nil
	})
	switch pos := position.Pos; {
	case err != nil:
		return position, err
	case pos == opened && pos < end:
		return s.filePosition(position.File, start), nil
	case pos < end:
		return position, fmt.Errorf("%s lies inside a transaction; the first position that works is %s:%d, or %[2]s:%[4]d to have that transaction too",
			position, position.File, end, start)
	case pos == end || slices.Contains(boundaries, pos):
		return position, nil
	}
	// Only events that carry no change lie between.
	return s.filePosition(position.File, max(end, binlog.FirstPos)), nil
}

// afterGTIDs starts with the first transaction that a set lacks.
func (s *source) afterGTIDs(ctx context.Context, text string, oldest offsets.Position) (offsets.Position, error) {
	set, err := offsets.ParseGTIDSet(text)
	if err != nil {
		return offsets.Position{}, err
	}
	end, err := s.end()
	position := s.position(end.File, end.Pos, set.String())
	switch {
	case err != nil:
		return position, err
	case !s.server.GTIDs:
		return position, fmt.Errorf("the server has no GTIDs, since gtid_mode is not ON; start from a file and a position, of which the first that works is %s", oldest)
	case !position.Reached(oldest):
		return position, fmt.Errorf("transactions that %q lacks have been purged; the first set that works is %q", text, oldest.GTIDs)
	case !end.Reached(position):
		return position, fmt.Errorf("%q has transactions that the server lacks; it has executed %q", text, end.GTIDs)
	}
	err = s.read(ctx, position, func(e *binlog.Event) (bool, error) {
		if e.OpensTransaction() {
			position.File, position.Pos = e.File, e.Start
		}
		return e.OpensTransaction(), nil
	})
	return position, err
}

// atTime finds the first transaction that committed at or after a time. Where the binlog has only
// whole seconds, that takes in the whole second, so that no later transaction is missed.
func (s *source) atTime(ctx context.Context, at time.Time, files []mysql.BinlogFile) (offsets.Position, error) {
	if time.Until(at) > clockSkew {
		return offsets.Position{}, fmt.Errorf("%s is in the future; to start from the present, use latest-offset", stampOf(at))
	}
	var failure error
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
		return offsets.Position{}, fmt.Errorf("%s is before the oldest binlog, %s; the first time that works is %s, or use earliest-offset", stampOf(at), files[0].Name, stampOf(oldest))
	}
	// No file has a transaction that is later than the making of the next.
	first := max(sort.Search(len(files), func(i int) bool { return created(i) >= at.Unix() })-1, 0)
	if failure != nil {
		return offsets.Position{}, failure
	}
	end, err := s.end()
	if err != nil {
		return end, err
	}
	found := s.filePosition(end.File, end.Pos)
	err = s.read(ctx, s.filePosition(files[first].Name, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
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
