package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

const (
	startView = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"
	endView   = "ROLLBACK"
	// tablesPerTouch keeps a UNION well within the server's stack.
	tablesPerTouch = 50
)

// Open ends the last pass and starts another, whose views hold every transaction before from.
// An error that wraps ErrBusy asks for another try later.
//
// The targets' definitions have to be those at from, and the pass is of use only if no DDL touches
// them between from and High. Later DDL waits for the pass, which then closes itself.
// following is a guess at the tables of the next pass.
func (r *Reader) Open(ctx context.Context, from offsets.Position, targets []Target, following ...schemas.TableID) (*Pass, error) {
	if r.pass != nil {
		r.pass.Close()
	}
	r.takeWarmView(ctx, targets)
	r.warm(following)
	p := newPass(r, targets)
	r.pass = p
	if err := p.open(ctx, from); err != nil {
		p.Close()
		return nil, passing(err)
	}
	p.watcher.Go(p.watch)
	return p, nil
}

func (p *Pass) open(ctx context.Context, from offsets.Position) error {
	r := p.reader
	r.asking.Lock()
	defer r.asking.Unlock()
	if err := p.inspect(ctx); err != nil {
		return err
	}
	for _, t := range p.readable(func(t *table) bool { return t.Distant && t.locked() }) {
		t.problem = ErrLater
	}
	if err := r.asker.use(ctx, func(conn *mysql.Conn) error { return p.awaitVisible(ctx, conn, from) }); err != nil {
		return err
	}
	// Connecting takes too long to be done under a lock.
	for _, view := range r.views {
		if err := view.begin(ctx, func(conn *mysql.Conn) error { return execute(conn, endView) }); err != nil {
			return err
		}
	}
	if held := p.readable(func(t *table) bool { return t.held }); held != nil {
		if err := r.holder.begin(ctx, func(conn *mysql.Conn) error { return r.lockAll(conn, held) }); err != nil {
			return err
		}
	}
	if gated := p.readable(func(t *table) bool { return t.locked() && !t.held }); gated != nil {
		defer r.asker.finish(unlockTables)
		if err := r.asker.use(ctx, func(conn *mysql.Conn) error { return r.lockAll(conn, gated) }); err != nil {
			return err
		}
	}
	p.touches = touches(idsOf(p.readable(func(t *table) bool { return !t.held })))
	for _, view := range r.views {
		if err := view.use(ctx, p.openView); err != nil {
			return err
		}
	}
	return r.asker.use(ctx, p.readHigh)
}

// readable lists the tables that have no problem and that pass a test.
func (p *Pass) readable(test func(*table) bool) (tables []*table) {
	for _, t := range p.tables {
		if t.problem == nil && test(t) {
			tables = append(tables, t)
		}
	}
	return tables
}

func idsOf(tables []*table) []schemas.TableID {
	ids := make([]schemas.TableID, len(tables))
	for i, t := range tables {
		ids[i] = t.Table.ID
	}
	return ids
}

// touches returns queries that take the tables' metadata locks, and read nothing.
func touches(tables []schemas.TableID) (queries []string) {
	for batch := range slices.Chunk(tables, tablesPerTouch) {
		selects := make([]string, len(batch))
		for i, id := range batch {
			selects[i] = "SELECT 1 FROM " + id.Quoted() + " WHERE FALSE"
		}
		queries = append(queries, strings.Join(selects, " UNION ALL "))
	}
	return queries
}

func (p *Pass) openView(conn *mysql.Conn) error {
	if err := execute(conn, startView); err != nil {
		return err
	}
	return p.touch(conn)
}

func (p *Pass) touch(conn *mysql.Conn) error { return executeAll(conn, p.touches) }

// readHigh takes a file position, since gtid_executed can trail a view.
func (p *Pass) readHigh(conn *mysql.Conn) error {
	end, err := conn.BinlogEnd()
	if err != nil {
		return err
	}
	p.High = offsets.Position{Server: p.reader.server.UUID, File: end.File, Pos: end.Pos}
	row, err := queryRow(conn, "SELECT CAST(UNIX_TIMESTAMP(NOW(6))*1000000 AS SIGNED)", 1)
	if err != nil {
		return err
	}
	if p.Micros, err = strconv.ParseInt(row[0], 10, 64); err != nil {
		return fmt.Errorf("read the server's clock: %w", err)
	}
	return nil
}
