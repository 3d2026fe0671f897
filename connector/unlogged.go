package connector

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// checkLogged keeps a captured database that binlog-do-db or binlog-ignore-db leaves out from looking like a quiet one.
// One that an include list asks for is refused. One that is captured only because all are is marked as diverged.
func (c *Connector) checkLogged(source *source, checkpoint *offsets.Checkpoint) error {
	const cause = "the server's binlog-do-db or binlog-ignore-db leaves it out of the binlog, so its changes will never arrive"
	unlogged, err := source.unloggedDatabases()
	if err != nil || len(unlogged) == 0 {
		return err
	}
	if c.settings.Filter.HasIncludeList() {
		return fmt.Errorf("database %s is captured, but %s; change that option and restart the server, or take the database out of the include lists", unlogged[0], cause)
	}
	diverged := map[string]string{}
	maps.Copy(diverged, checkpoint.Diverged)
	for _, database := range unlogged {
		if diverged[database+".*"] != cause {
			c.options.Log.Warn("a database is captured, but "+cause+"; name it in database.exclude.list", "database", database)
		}
		diverged[database+".*"] = cause
	}
	checkpoint.Diverged = diverged
	return nil
}

// unloggedDatabases lists those with captured tables that the binlog leaves out.
func (s *source) unloggedDatabases() (unlogged []string, err error) {
	if !s.server.FiltersBinlog {
		return nil, nil
	}
	end, err := s.conn.BinlogEnd()
	if err != nil {
		return nil, err
	}
	tables, err := s.baseTables()
	for _, table := range tables {
		if database := table.Database; !end.Logs(database) && !slices.Contains(unlogged, database) && s.settings.Filter.Table(database, table.Name) {
			unlogged = append(unlogged, database)
		}
	}
	slices.Sort(unlogged)
	return unlogged, err
}

// confirm looks for DDL that a filtered binlog lacks, and that a table map cannot show, such as a renamed column. The server numbers a
// table anew after any DDL, so this is for each new number. The table's definition on the server has to be the one that holds at
// the position, or one that the binlog leads to from there. If not, the error is a [rowimage.ErrMismatch].
func (s *source) confirm(ctx context.Context, id schemas.TableID, catalog *ddl.Catalog, position offsets.Position) error {
	other, err := s.another(ctx)
	if err != nil {
		return err
	}
	defer other.conn.Close()
	today, err := ddl.ReadTable(other.query, id)
	if err != nil || !contradict(catalog.Table(id), today) {
		return err
	}
	end, err := other.end()
	if err != nil {
		return err
	}
	ahead, explained := catalog.Clone(), false
	err = s.scanDDL(ctx, position, s.filePosition(end.File, end.Pos), func(statement *ddl.Statement, _ offsets.Position) {
		ahead.Apply(statement)
		explained = explained || !contradict(ahead.Table(id), today)
	})
	if err != nil || explained {
		return err
	}
	return fmt.Errorf("%s has been altered by DDL that is not in the binlog, since binlog-do-db and binlog-ignore-db judge a statement by its session's default database; "+
		"run DDL after USE %s; %w", id, id.Database, rowimage.ErrMismatch)
}

// contradict reports whether two known definitions would give the same bytes different meanings.
func contradict(a, b *schemas.Table) bool {
	if !isKnown(a) || !isKnown(b) {
		return false
	}
	return !slices.EqualFunc(a.Columns, b.Columns, func(x, y schemas.Column) bool {
		// MariaDB's JSON has a character set only as the server describes it.
		sameCharset := x.Charset == y.Charset || x.Type == schemas.JSON || y.Type == schemas.JSON
		return x.Hidden && y.Hidden || x.Name == y.Name && x.Unsigned == y.Unsigned && sameCharset && slices.Equal(x.Labels, y.Labels)
	})
}
