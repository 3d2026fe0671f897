package snapshot

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/fault"
	"github.com/binwire/binwire/internal/mysql"
)

// worker reads pieces through one view.
type worker struct {
	*Pass
	view *session
	// room counts the bytes of the blocks that the caller has yet to get through.
	room *semaphore.Weighted
}

func (w *worker) run(s *schedule) {
	for w.life.Err() == nil && w.readNext(s) {
	}
}

// readNext takes the next piece and reads it. Where its end is known beforehand, the other workers go on meanwhile.
func (w *worker) readNext(s *schedule) bool {
	s.Lock()
	if len(s.tables) == 0 {
		s.Unlock()
		return false
	}
	t := s.tables[0]
	c := &piece{table: t, span: span{after: s.after}, blocks: make(chan *Block, aheadBytes/blockBytes)}
	defer close(c.blocks)
	if c.after == "" {
		c.after = t.After
	}
	if !send(w.life, s.pieces, c) {
		s.Unlock()
		return false
	}
	if c.err = attempt(w.delimit, c); c.err != nil || c.limit > 0 || t.held {
		defer s.Unlock()
		if c.err == nil {
			c.err = attempt(w.read, c)
		}
		s.advance(c)
		if t.held && !s.holds() {
			w.reader.holder.finish(unlockTables)
		}
	} else {
		s.advance(c)
		s.Unlock()
		c.err = attempt(w.read, c)
	}
	return c.err == nil
}

// attempt makes a panic the piece's error. Its blocks would otherwise end as if it had been read.
func attempt(step func(*piece) error, c *piece) (err error) {
	defer fault.Recover(&err)
	return step(c)
}

func (s *schedule) advance(past *piece) {
	switch s.after = past.through; {
	case past.err != nil:
		s.tables = nil
	case past.through == "":
		s.tables = s.tables[1:]
	}
}

// holds reports whether a table that is still to be read needs its lock.
func (s *schedule) holds() bool {
	for _, t := range s.tables {
		if t.held {
			return true
		}
	}
	return false
}

// delimit decides where a piece ends. A single view just counts rows. Otherwise the index is scanned
// ahead, for the next view to start from, or so that a filter that matches little still makes progress.
func (w *worker) delimit(c *piece) error {
	rows := int(c.rangeRows.Load())
	if err := w.checkPlan(c, rows); err != nil {
		return err
	}
	switch {
	case c.whole() || c.unranged:
		return nil
	case len(w.reader.views) == 1 && !c.filtered():
		c.limit = rows
		return nil
	case !c.large:
		return nil
	}
	query, err := c.boundaryQuery(c.after, rows)
	if err != nil {
		return err
	}
	return w.query(c, query, func(result *mysql.Rows) error {
		row, found, err := result.Append(nil)
		if !found {
			return err
		}
		fields, err := withTypes(c.keyFields(), result.Types)
		if err != nil {
			return err
		}
		decoder, err := rowimage.NewResultKeyDecoder(c.Table, fields, c.key)
		if err != nil {
			return err
		}
		key, err := newKeyReader(c.table, decoder).read(row)
		c.through = Key(key)
		return err
	})
}

// checkPlan asks, once a pass is well into a table, whether MySQL finds a range without scanning the index from its start.
// Despite FORCE INDEX it does not, if the index has all of a query's columns and the statistics take the table for empty.
func (w *worker) checkPlan(c *piece, rows int) error {
	const uncheckedRows = 10_000
	due := c.delimited >= uncheckedRows
	if c.delimited += rows; !due || c.planChecked || c.filtered() || w.reader.server.MariaDB {
		return nil
	}
	c.planChecked = true
	query, err := c.rowsQuery(c.span, rows, false)
	if len(w.reader.views) > 1 {
		query, err = c.boundaryQuery(c.after, rows)
	}
	if err != nil {
		return err
	}
	return w.view.use(w.grace, func(conn *mysql.Conn) error {
		const accessType = 4
		plan, err := conn.Query("EXPLAIN FORMAT=TRADITIONAL " + query)
		if c.unranged = len(plan) > 0 && len(plan[0]) > accessType && plan[0][accessType] == "index"; c.unranged {
			w.reader.options.Log.Warn("stale statistics have the server scan a table from its start in each pass; run ANALYZE TABLE on it", "table", c.Table.ID.String())
		}
		return err
	})
}

func (w *worker) read(c *piece) error {
	scan := &scan{worker: w, piece: c}
	return withJSONTypes(c.jsonTypes.Load(), func(jsonTypes bool) error {
		scan.jsonTypes = jsonTypes
		query, err := c.rowsQuery(c.span, c.limit, jsonTypes)
		if err != nil {
			return err
		}
		return w.query(c, query, scan.readRows)
	})
}

// query runs a query, and discards the rows that read leaves.
func (w *worker) query(c *piece, query string, read func(*mysql.Rows) error) error {
	s := w.view
	if c.held {
		s = w.reader.holder
	}
	if w.life.Err() != nil {
		return ErrClosed
	}
	err := s.use(w.grace, func(conn *mysql.Conn) error {
		if err := c.enterDatabase(conn); err != nil {
			return err
		}
		result, err := conn.Select(query)
		if err != nil {
			return err
		}
		return errors.Join(read(result), result.Close())
	})
	if errors.Is(err, context.Canceled) {
		w.reader.kill(s.id)
	}
	return err
}
