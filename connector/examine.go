package connector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// ErrServerIDTaken is wrapped by the refusal of a database.server.id under which someone else reads the binlog.
var ErrServerIDTaken = errors.New("in use by another reader of this binlog")

// Examination asks a server what a start would ask it, one question at a time. It has no sink, registers as no replica
// and writes nothing. It is for one goroutine, and is no part of the stable API.
type Examination struct {
	source    *source
	assembler *assembler
}

// Examine begins an examination on a connection whose server has been identified. The connection stays the caller's.
func Examine(settings *config.Connector, conn *mysql.Conn) *Examination {
	format := &settings.Format
	around := surroundings{
		settings: settings, log: slog.New(slog.DiscardHandler), server: conn.Server(),
		route: func(id schemas.TableID) string { return format.Destination(format.Topic(id.Database, id.Name)) },
	}
	return &Examination{&source{settings: settings, server: conn.Server(), conn: conn}, &assembler{surroundings: around, tables: newTables()}}
}

// CheckServerID refuses an id that is taken, unless it is by a connector of this very name and topic.prefix.
func (e *Examination) CheckServerID(ctx context.Context) error { return e.source.checkServerID(ctx) }

// UnloggedDatabases lists those with captured tables that the binlog leaves out.
func (e *Examination) UnloggedDatabases() ([]string, error) { return e.source.unloggedDatabases() }

// ListTables returns the tables that the user can see, by name. It has to precede the methods below.
func (e *Examination) ListTables() (tables []schemas.TableID, err error) {
	a, filter := e.assembler, e.source.settings.Filter
	catalog, err := ddl.ListTables(e.source.query, a.server.FoldsNames, func(database string) bool {
		return !config.BuiltInDatabase(database) || filter.Database(database)
	})
	if err != nil {
		return nil, fmt.Errorf("list the tables: %w", err)
	}
	a.history = &history{catalog: catalog}
	catalog.Named = func(id schemas.TableID) bool { return filter.SpellsOut(id.Database, id.Name) }
	for _, definition := range catalog.Definitions() {
		if definition.Table != nil {
			a.track(definition)
			tables = append(tables, definition.ID)
		}
	}
	return tables, nil
}

// Read reads the definitions of some tables.
func (e *Examination) Read(tables []schemas.TableID) error {
	if err := ddl.ReadTables(e.source.query, e.assembler.history.catalog, tables); err != nil {
		return fmt.Errorf("read the table definitions: %w", err)
	}
	return nil
}

// Table is unknown until it has been read, and nil if the user sees none of that name.
func (e *Examination) Table(id schemas.TableID) *schemas.Table {
	return e.assembler.history.catalog.Table(id)
}

// Captures reports whether a table's rows would be published. It is exact once the table has been read.
func (e *Examination) Captures(id schemas.TableID) bool { return e.assembler.captures(id) }

// Topic is where a table's changes would go, or empty if that depends on each row.
func (e *Examination) Topic(id schemas.TableID) string { return e.assembler.route(id) }

// CheckTopic refuses a captured table whose topic is another's.
func (e *Examination) CheckTopic(id schemas.TableID) error { return e.assembler.checkRoute(id) }

// CheckGuardrail refuses more tables than the settings allow.
func (e *Examination) CheckGuardrail() error { return e.assembler.checkGuardrail() }

// Notices is what a connector's status would warn of.
type Notices struct {
	// Filters and Masks are the expressions that match nothing, and Selects the overridden tables that do not exist.
	Filters, Masks []config.Wish
	Selects        []string
	// Cascades names, by db.table, the foreign keys by which the server changes rows without row events.
	Cascades map[string][]string
}

// Notices goes by the definitions that have been read.
func (e *Examination) Notices() Notices {
	var n notices
	n.begin(New(e.source.settings, nil, Options{Log: e.assembler.log}), e.assembler)
	return Notices{Filters: n.wishes, Masks: n.masks, Selects: n.overrides, Cascades: n.cascades}
}

// Sample returns one row of a table that has been read, as a snapshot would give it to the sink. An empty table gives [snapshot.ErrNoRow].
func (e *Examination) Sample(ctx context.Context, reader *snapshot.Reader, table *schemas.Table) (*envelope.Change, error) {
	wanted, err := e.assembler.wantedColumns(table)
	if err != nil {
		return nil, err
	}
	row, err := reader.Sample(ctx, snapshot.Target{Table: table, Wanted: wanted, Select: e.assembler.overrideOf(table.ID)})
	if err != nil {
		return nil, err
	}
	end, _ := e.source.conn.BinlogEnd() // a row can be shown before the binlog is put right
	source := &envelope.Source{Micros: time.Now().UnixMicro(), File: end.File, Pos: end.Pos, Thread: envelope.NoThread, Snapshot: envelope.SnapshotTrue}
	return &envelope.Change{Op: envelope.OpRead, Table: table, After: row, Source: source}, nil
}
