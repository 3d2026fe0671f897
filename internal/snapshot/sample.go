package snapshot

import (
	"context"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

// Sample reads any one row of a target, as a pass would decode it, but without a view or a lock. An empty one gives [ErrNoRow].
func (r *Reader) Sample(ctx context.Context, target Target) (row []schemas.Value, err error) {
	err = r.ask(ctx, func(conn *mysql.Conn) (err error) {
		t := &table{Target: target}
		t.chooseFields(!r.server.MariaDB)
		if err := t.enterDatabase(conn); err != nil {
			return t.explain(err)
		}
		if err := t.checkSelect(conn); err != nil {
			return t.blame("its snapshot.select.statement.overrides", err)
		}
		if row, err = t.selectRow(conn, t.source()+where(t.filter())); err != nil {
			return t.explain(err)
		}
		return nil
	})
	return row, err
}
