// Package ddl_test runs DDL on a real server, follows its binlog with a catalog, and compares
// the catalog with what the server then says about itself.
package ddl_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"testing"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
	"github.com/binwire/binwire/test/stack"
)

// db is the server under test, and maria is a MariaDB, which may be the same.
var db, maria *stack.MySQL

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		options := []string{"--binlog-row-metadata=FULL", "--log-bin-trust-function-creators=ON"}
		if db, err = stack.StartMySQL(stack.MySQLConfig{Options: options}); err != nil || db.IsMariaDB() {
			maria = db
			return err
		}
		maria, err = stack.StartMySQL(stack.MySQLConfig{Version: stack.MariaDB, Options: options})
		return err
	})
}

// servers lists db, and maria if that is another.
func servers() []*stack.MySQL { return slices.Compact([]*stack.MySQL{db, maria}) }

func openSession(t *testing.T, server *stack.MySQL) *stack.Session {
	t.Helper()
	session := stack.Must(server.Session())(t)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func querier(session *stack.Session) ddl.Querier {
	return func(sql string) ([][]string, error) {
		rows, err := session.Query(sql)
		if refusal, ok := errors.AsType[*mysql.MyError](err); ok && slices.Contains([]uint16{1044, 1049, 1142, 1143, 1146}, refusal.Code) {
			return nil, fmt.Errorf("%w: %w", ddl.ErrUnreadable, err)
		}
		for _, row := range rows {
			for i := range row {
				if row[i] == stack.Null {
					row[i] = ""
				}
			}
		}
		return rows, err
	}
}

func notBuiltIn(database string) bool { return !config.BuiltInDatabase(database) }

// follower keeps a catalog in step with the binlog.
type follower struct {
	t      *testing.T
	server *stack.MySQL
	// writer runs the DDL, and judge asks about it.
	writer, judge *stack.Session
	catalog       *ddl.Catalog
	// stored is what a state topic would hold.
	stored   []schemas.Definition
	events   *replication.BinlogStreamer
	position uint32
}

// follow starts from the present. Databases whose names begin with "d_" are dropped afterwards.
func follow(t *testing.T, server *stack.MySQL) *follower {
	t.Helper()
	f := &follower{t: t, server: server, writer: openSession(t, server), judge: openSession(t, server)}
	var err error
	f.catalog, _, err = ddl.ReadServer(querier(f.judge), notBuiltIn)
	stack.Check(t, err)
	f.stored = f.catalog.Definitions()
	syncer := replication.NewBinlogSyncer(replication.BinlogSyncerConfig{
		ServerID: 77, Host: "127.0.0.1", Port: uint16(server.Port), User: "root", Logger: slog.New(slog.DiscardHandler),
		RowsEventDecodeFunc: func(*replication.RowsEvent, []byte) error { return nil },
		Flavor:              map[bool]string{false: mysql.MySQLFlavor, true: mysql.MariaDBFlavor}[server.IsMariaDB()], DumpCommandFlag: replication.BINLOG_SEND_ANNOTATE_ROWS_EVENT,
	})
	t.Cleanup(syncer.Close)
	start := f.head()
	f.events, f.position = stack.Must(syncer.StartSync(start))(t), start.Pos
	t.Cleanup(func() {
		_ = f.writer.Close()
		for _, row := range f.ask(`SELECT schema_name FROM information_schema.schemata WHERE schema_name LIKE 'd\_%'`) {
			stack.Check(t, f.judge.Exec("DROP DATABASE `"+row[0]+"`"))
		}
	})
	return f
}

func (f *follower) ask(sql string) [][]string {
	f.t.Helper()
	return stack.Must(querier(f.judge)(sql))(f.t)
}

func (f *follower) head() mysql.Position {
	logs := f.ask("SHOW BINARY LOGS")
	row := logs[len(logs)-1]
	return mysql.Position{Name: row[0], Pos: uint32(stack.Must(strconv.ParseUint(row[1], 10, 32))(f.t))}
}

// run executes a script, and returns the statements that it left in the binlog.
func (f *follower) run(script string) []*ddl.Statement {
	f.t.Helper()
	stack.Check(f.t, f.writer.Exec(script))
	return f.catchUp()
}

func (f *follower) catchUp() []*ddl.Statement {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), stack.Patience)
	defer cancel()
	var statements []*ddl.Statement
	for end := f.head().Pos; f.position < end; {
		event := stack.Must(f.events.GetEvent(ctx))(f.t)
		f.position = max(f.position, event.Header.LogPos)
		switch body := event.Event.(type) {
		case *replication.TableMapEvent:
			f.checkTableMap(body)
		case *replication.QueryEvent:
			if text := string(body.Query); text != "BEGIN" && text != "COMMIT" {
				statement := ddl.Parse(f.queryOf(event))
				f.stored = append(f.stored, f.catalog.Apply(statement).Definitions...)
				statements = append(statements, statement)
			}
		}
	}
	return statements
}

// checkTableMap proves that rows hold the catalog's columns, the hidden ones too.
func (f *follower) checkTableMap(event *replication.TableMapEvent) {
	id := schemas.TableID{Database: string(event.Schema), Name: string(event.Table)}
	table := f.catalog.Table(id)
	if !notBuiltIn(id.Database) {
		return
	}
	if table == nil || len(table.Columns) != int(event.ColumnCount) {
		f.t.Fatalf("rows of %s have %d columns, but the catalog has %+v", id, event.ColumnCount, table)
	}
	for i, column := range table.Columns {
		if names := event.ColumnNameString(); len(names) > 0 && names[i] != column.Name {
			f.t.Errorf("%s: column %s is %s in the table map", id, column.Name, names[i])
		}
		if _, nullable := event.Nullable(i); nullable != column.Nullable {
			f.t.Errorf("%s.%s: nullable is %t in the table map", id, column.Name, nullable)
		}
	}
}

// queryOf reads a query event as the connector does.
func (f *follower) queryOf(event *replication.BinlogEvent) ddl.Query {
	body := event.RawData[replication.EventHeaderSize : len(event.RawData)-replication.BinlogChecksumLength]
	return stack.Must(binlog.ParseStatement(&binlog.Event{Type: binlog.Query, Body: body, MariaDB: f.server.IsMariaDB()}))(f.t).Query()
}
