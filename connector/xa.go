package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/offsets"
)

// preparedSet is the XA transactions that wait for their outcome. Their rows
// are kept while they fit in holdLimit; the others are read from the binlog
// again at their commit, as all are after a restart.
type preparedSet struct {
	byID map[string]prepared
	size int
}

type prepared struct {
	at offsets.Position
	// rows is nil if they were not kept.
	rows *heldRows
	// diverges is the tables that its commit changes beyond those rows. Reading it again finds them too.
	diverges []consequence
	// rowless says that it is known to have no row of a captured table.
	rowless bool
}

func newPreparedSet(stored map[string]offsets.Position) preparedSet {
	set := preparedSet{byID: map[string]prepared{}}
	for xid, at := range stored {
		set.byID[xid] = prepared{at: at}
	}
	return set
}

func (s *preparedSet) positions() map[string]offsets.Position {
	positions := make(map[string]offsets.Position, len(s.byID))
	for xid, waiting := range s.byID {
		positions[xid] = waiting.at
	}
	return positions
}

// withRows names one of them that may have rows to publish, or is empty.
func (s *preparedSet) withRows() (xid string) {
	for xid, waiting := range s.byID {
		if !waiting.rowless {
			return xid
		}
	}
	return ""
}

func (s *preparedSet) forget(xid string) {
	if rows := s.byID[xid].rows; rows != nil {
		s.size -= rows.size()
	}
	delete(s.byID, xid)
}

func (a *assembler) startXA(e *binlog.Event, thread uint32, xid string) error {
	a.txn.xid, a.txn.xaStart = xid, offsets.Position{Server: a.server.UUID, File: e.File, Pos: e.Start}
	return a.begin(e, thread)
}

// repeatAtCommit has a divergence that is met in an XA transaction's prepare count again at its commit.
// Until then the table still equals its topic, so a verification would clear the mark.
func (a *assembler) repeatAtCommit(c consequence) {
	t := &a.txn
	if t.xid != "" && !slices.ContainsFunc(t.diverges, func(known consequence) bool { return known.table == c.table }) {
		t.diverges = append(t.diverges, c)
	}
}

func (a *assembler) prepareXA(e *binlog.Event) error {
	t := &a.txn
	onePhase, err := binlog.CommitsInOnePhase(e)
	switch {
	case err != nil:
		return err
	case onePhase && t.overflowed:
		return a.commitFromBinlog(e, t.xid, t.xaStart)
	case onePhase:
		return a.commit(e)
	}
	waiting := prepared{at: t.xaStart, diverges: t.diverges, rowless: !t.overflowed && len(t.held.segments) == 0}
	if !t.overflowed && a.xa.size+t.held.size() <= holdLimit {
		waiting.rows = new(heldRows)
		for i := range t.held.segments {
			t.held.segments[i].own() // a few rows that wait for hours must not keep a slab
			waiting.rows.add(&t.held.segments[i])
		}
		a.xa.size += waiting.rows.size()
	}
	a.xa.byID[t.xid] = waiting
	a.end(e)
	return nil
}

// commitXA publishes the prepared rows as changes of the committing transaction.
func (a *assembler) commitXA(e *binlog.Event, xid string) error {
	if err := a.name(e); err != nil {
		return err
	}
	waiting := a.xa.byID[xid]
	if waiting.rows == nil {
		return a.commitFromBinlog(e, xid, waiting.at)
	}
	for _, c := range waiting.diverges {
		a.relapse(c)
	}
	for i := range waiting.rows.segments {
		s := &waiting.rows.segments[i]
		s.tally = a.tables.tally(s.table.ID) // the one it had may have been trimmed
		if err := a.release(s); err != nil {
			return err
		}
	}
	a.xa.forget(xid)
	return a.commit(e)
}

func (a *assembler) commitFromBinlog(commit *binlog.Event, xid string, at offsets.Position) error {
	t := &a.txn
	t.begun, t.xid, t.overflowed, t.savepoints = true, "", false, nil
	whole, latest := false, t.metadata.latest
	err := a.lookups.readPrepare(xid, at, commit, func(e *binlog.Event) (bool, error) {
		switch e.Type {
		case binlog.XAPrepare:
			whole = true
			return true, nil
		case binlog.Rotate, binlog.FormatDescription, binlog.GTID: // MariaDB's XA START is part of its GTID event
			return false, nil
		case binlog.Query:
			if statement, started := startsXA(e, xid); started {
				t.enter(e, statement.Thread)
				t.events = 1
				return false, nil
			}
		}
		return false, a.apply(e)
	})
	if err == nil && !whole {
		err = Retry(errors.New("the binlog ended inside it"))
	}
	if err != nil {
		return fmt.Errorf("read the rows of XA transaction %s, which commits at %s: %w", xid, commit.Place(), err)
	}
	t.metadata.latest = latest // END is the same record as when the rows were held
	a.xa.forget(xid)
	return a.commit(commit)
}

func startsXA(e *binlog.Event, xid string) (binlog.Statement, bool) {
	statement, err := binlog.ParseStatement(e)
	control, name := statement.Control()
	return statement, err == nil && control == binlog.XAStart && name == xid
}

// findRowless reads the prepares that an earlier session met. One that cannot be read any more is taken to have rows.
func (a *assembler) findRowless() error {
	for xid, waiting := range a.xa.byID {
		if waiting.at.Server != a.server.UUID {
			continue
		}
		err := a.lookups.read(waiting.at, func(e *binlog.Event) (bool, error) {
			if e.Type == binlog.TableMap {
				tableMap, err := rowimage.ParseTableMap(e.Body)
				return err != nil || a.captures(tableMap.Table), err
			}
			waiting.rowless = e.Type == binlog.XAPrepare
			return waiting.rowless, nil
		})
		if IsRetry(err) {
			return err
		}
		a.xa.byID[xid] = waiting
	}
	return nil
}

// findPrepare searches the binlog, from the commit backwards, for an XA transaction whose prepare we did not see on this server.
func (s *source) findPrepare(ctx context.Context, xid string, commit *binlog.Event) (offsets.Position, error) {
	other, err := s.another(ctx)
	if err != nil {
		return offsets.Position{}, err
	}
	defer other.conn.Close()
	files, err := other.conn.BinlogFiles()
	if err != nil {
		return offsets.Position{}, err
	}
	for _, file := range slices.Backward(files) {
		if offsets.CompareFiles(file.Name, commit.File) > 0 {
			continue
		}
		var found offsets.Position
		err := s.read(ctx, s.filePosition(file.Name, binlog.FirstPos), func(e *binlog.Event) (bool, error) {
			if e.File != file.Name || e.File == commit.File && e.Start >= commit.Start {
				return true, nil
			}
			if e.Type == binlog.Query {
				if _, started := startsXA(e, xid); started {
					found = s.filePosition(e.File, e.Start)
				}
			}
			return false, nil
		})
		if err != nil || found.File != "" {
			return found, err
		}
	}
	return offsets.Position{}, fmt.Errorf("its prepare is in no binlog that the server still has (the oldest is %s)", files[0].Name)
}
