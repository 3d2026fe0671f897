package doctor

import (
	"context"
	"errors"
	"log/slog"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/schemas"
)

// visit is a look at a server's tables.
type visit struct {
	*connector.Examination
	settings *config.Connector
	tables   []schemas.TableID
	reader   *snapshot.Reader
}

// visit calls look with the server's tables listed.
func (d *draft) visit(ctx context.Context, look func(*visit) error) error {
	harmless(&d.settings.Database)
	// A select override can call a function that writes.
	d.settings.Database.InitialStatements = append(d.settings.Database.InitialStatements, "SET SESSION TRANSACTION READ ONLY")
	err := func() error {
		conn, err := dial(ctx, &d.settings.Database)
		if err != nil {
			return err
		}
		defer conn.Close()
		another := func(ctx context.Context) (*mysql.Conn, error) { return dial(ctx, &d.settings.Database) }
		v := &visit{
			Examination: connector.Examine(d.settings, conn), settings: d.settings,
			reader: snapshot.NewReader(another, conn.Server(), snapshot.Options{Log: slog.New(slog.DiscardHandler)}),
		}
		defer v.reader.Close()
		if v.tables, err = v.ListTables(); err != nil {
			return err
		}
		return look(v)
	}()
	// What rests on a filter's guess is not shown.
	if guessed := d.settings.Filter.Err(); guessed != nil {
		err = failure{ErrTable, guessed.Error()}
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrTable):
		return failure{ErrTable, d.conceal(err.Error())}
	}
	return failure{ErrServer, d.conceal(err.Error())}
}
