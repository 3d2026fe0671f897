package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

// Options are a Reader's settings. The zero value of each is a default.
type Options struct {
	// Threads is the number of views that read in parallel.
	Threads int
	// LockTimeout bounds the wait for a position to become visible. The wait for a table's lock is
	// always one second, because the table's other users queue behind it.
	LockTimeout time.Duration
	// NoLocks refuses a table that cannot be read exactly without a lock.
	NoLocks bool
	// RowsPerSecond limits the pace of all passes together.
	RowsPerSecond int
	// RangeRows is the most rows that one query asks for.
	RangeRows int
	Log       *slog.Logger
}

const (
	defaultLockTimeout = 10 * time.Second
	defaultRangeRows   = 20_000
	maxBlockRows       = 4096
	// blocksPerSecond is how often rows are handed over when their pace is limited.
	blocksPerSecond = 10
)

// Reader reads snapshots from one server, and keeps its connections between passes.
// One goroutine calls it.
type Reader struct {
	server    mysql.Server
	options   Options
	dial      func(context.Context) (*mysql.Conn, error)
	pace      *rate.Limiter
	blockRows int

	views []*session
	// holder locks and reads the tables that have no views.
	holder *session
	// asker has no transaction. asking guards it against the watch that an open pass keeps.
	asker  *session
	asking sync.Mutex

	// spare changes places with the first view once warming has opened a pass's tables on it.
	spare   *session
	warming *warming

	pass *Pass
	// unsound lists the tables whose last probe failed.
	unsound map[schemas.TableID]bool
	// starved lists the tables whose writers never left room for LOCK TABLES.
	starved map[schemas.TableID]bool
}

// NewReader returns a reader that connects when it first has to. dial checks that it reaches the stream's server.
func NewReader(dial func(context.Context) (*mysql.Conn, error), server mysql.Server, options Options) *Reader {
	options.LockTimeout = cmp.Or(options.LockTimeout, defaultLockTimeout)
	options.RangeRows = cmp.Or(options.RangeRows, defaultRangeRows)
	options.Log = cmp.Or(options.Log, slog.Default())
	r := &Reader{server: server, dial: dial, pace: rate.NewLimiter(rate.Inf, 0), blockRows: maxBlockRows, starved: map[schemas.TableID]bool{}}
	if options.RowsPerSecond > 0 {
		r.blockRows = min(max(options.RowsPerSecond/blocksPerSecond, 1), maxBlockRows)
		r.pace = rate.NewLimiter(rate.Limit(options.RowsPerSecond), r.blockRows)
		options.RangeRows = min(options.RangeRows, options.RowsPerSecond)
	}
	r.options = options
	r.unsound = map[schemas.TableID]bool{}
	r.asker, r.holder, r.spare = r.newSession(askerIdle), r.newSession(viewIdle), r.newSession(viewIdle)
	for range max(options.Threads, 1) {
		r.views = append(r.views, r.newSession(viewIdle))
	}
	return r
}

// Close ends the open pass and all connections.
func (r *Reader) Close() {
	if r.pass != nil {
		r.pass.Close()
	}
	r.stopWarming()
	r.asking.Lock()
	defer r.asking.Unlock()
	for _, s := range append([]*session{r.asker, r.holder, r.spare}, r.views...) {
		s.drop()
	}
}

// ask uses the connection that has no transaction.
func (r *Reader) ask(ctx context.Context, question func(*mysql.Conn) error) error {
	r.asking.Lock()
	defer r.asking.Unlock()
	return r.asker.begin(ctx, question)
}

// queryRow runs a query that answers with one row of so many fields.
func queryRow(conn *mysql.Conn, sql string, fields int) ([]string, error) {
	rows, err := conn.Query(sql)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 || len(rows[0]) != fields {
		return nil, fmt.Errorf("MySQL at %s did not answer with one row of %d fields", conn.Address(), fields)
	}
	return rows[0], nil
}

func execute(conn *mysql.Conn, statement string) error {
	_, err := conn.Query(statement)
	return err
}

func executeAll(conn *mysql.Conn, statements []string) error {
	for _, statement := range statements {
		if err := execute(conn, statement); err != nil {
			return err
		}
	}
	return nil
}
