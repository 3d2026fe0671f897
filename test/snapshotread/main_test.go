// Package snapshotread_test reads real servers' tables through internal/snapshot.
package snapshotread_test

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
	"github.com/binwire/binwire/test/stack"
)

const database = "lab"

// shared has defaults that would spoil a careless reader's rows.
var shared *stack.MySQL

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		shared, err = stack.StartMySQL(stack.MySQLConfig{Options: []string{
			"--sql-mode=ANSI_QUOTES,PAD_CHAR_TO_FULL_LENGTH,NO_BACKSLASH_ESCAPES,NO_ZERO_DATE,ONLY_FULL_GROUP_BY",
			"--default-time-zone=+05:30", "--transaction-isolation=READ-COMMITTED", "--completion-type=RELEASE",
			"--group-concat-max-len=4", "--optimizer-switch=derived_merge=off",
		}})
		return err
	})
}

// lab is an empty database, and a session in it.
type lab struct {
	t       testing.TB
	db      *stack.MySQL
	session *stack.Session
	conn    *mysql.Conn
	// user is the account of the readers.
	user string
}

func newLab(t testing.TB, db *stack.MySQL) *lab {
	t.Helper()
	l := &lab{t: t, db: db, user: "root"}
	l.session = l.newSession()
	l.exec("DROP DATABASE IF EXISTS %[1]s; CREATE DATABASE %[1]s; USE %[1]s", database)
	l.conn = stack.Must(l.dial(t.Context()))(t)
	return l
}

// newSession has a mode that lets in zero and impossible dates, and clamps what is out of range.
func (l *lab) newSession() *stack.Session {
	session := stack.Must(l.db.Session())(l.t)
	l.t.Cleanup(func() { _ = session.Close() })
	stack.Check(l.t, session.Exec("SET sql_mode='ALLOW_INVALID_DATES', completion_type='NO_CHAIN'"))
	return session
}

func (l *lab) exec(format string, args ...any) {
	l.t.Helper()
	stack.Check(l.t, l.session.Exec(fmt.Sprintf(format, args...)))
}

// numbers returns the first field of a query's rows.
func (l *lab) numbers(format string, args ...any) (numbers []int64) {
	l.t.Helper()
	for _, row := range stack.Must(l.session.Query(fmt.Sprintf(format, args...)))(l.t) {
		numbers = append(numbers, stack.Must(strconv.ParseInt(row[0], 10, 64))(l.t))
	}
	return numbers
}

// fill inserts rows that are expressions of i, from 1 to count.
func (l *lab) fill(table string, count int, expressions string) {
	l.t.Helper()
	l.exec("INSERT INTO %s WITH RECURSIVE s(v) AS (SELECT 0 UNION ALL SELECT v+1 FROM s WHERE v<499) "+
		"SELECT %s FROM (SELECT 1+a.v*500+b.v AS i FROM s a, s b WHERE a.v*500<%[3]d) x WHERE i<=%[3]d", table, expressions, count)
}

func (l *lab) dial(ctx context.Context) (*mysql.Conn, error) {
	return mysql.Dial(ctx, config.Database{Host: "127.0.0.1", Port: l.db.Port, User: l.user, ConnectTimeout: time.Minute, SSLMode: config.SSLDisabled})
}

func (l *lab) reader(options snapshot.Options) *snapshot.Reader {
	l.t.Helper()
	options.Log = slog.New(slog.DiscardHandler)
	r := snapshot.NewReader(l.dial, stack.Must(l.conn.Inspect())(l.t), options)
	l.t.Cleanup(r.Close)
	return r
}

func (l *lab) target(name string) snapshot.Target {
	l.t.Helper()
	return snapshot.Target{Table: stack.Must(ddl.ReadTable(l.conn.Query, schemas.TableID{Database: database, Name: name}))(l.t)}
}

// position is where a stream that has caught up would be.
func (l *lab) position() offsets.Position {
	l.t.Helper()
	server, end := stack.Must(l.conn.Inspect())(l.t), stack.Must(l.conn.BinlogEnd())(l.t)
	return offsets.Position{Server: server.UUID, File: end.File, Pos: end.Pos, ByGTID: server.GTIDs, GTIDs: end.Executed}
}

// open starts a pass that can read all of its targets.
func (l *lab) open(r *snapshot.Reader, targets ...snapshot.Target) *snapshot.Pass {
	l.t.Helper()
	pass := stack.Must(r.Open(l.t.Context(), l.position(), targets))(l.t)
	for i := range targets {
		stack.Check(l.t, pass.Problem(i))
	}
	return pass
}

// eachRow decodes a block.
func (l *lab) eachRow(block *snapshot.Block, table *schemas.Table, visit func([]schemas.Value)) {
	l.t.Helper()
	slots, images := make([]schemas.Value, len(table.Columns)), block.Images
	for range block.Rows {
		var scratch []byte
		images = stack.Must(block.Decoder.Decode(images, slots, &scratch))(l.t)
		visit(slots)
	}
	if len(images) > 0 {
		l.t.Fatalf("%d bytes follow a block's %d rows", len(images), block.Rows)
	}
}

// firsts returns the first column of a block's rows, which numbers them in all these tests.
func (l *lab) firsts(block *snapshot.Block, table *schemas.Table) (numbers []int64) {
	l.t.Helper()
	l.eachRow(block, table, func(slots []schemas.Value) { numbers = append(numbers, int64(slots[0].Bits)) })
	return numbers
}

// drain reads a pass of one target.
func (l *lab) drain(pass *snapshot.Pass, target snapshot.Target) (numbers []int64) {
	l.t.Helper()
	ended := false
	for block, err := range pass.Read(l.t.Context(), nil) {
		stack.Check(l.t, err)
		numbers, ended = append(numbers, l.firsts(block, target.Table)...), block.End
	}
	if !ended {
		l.t.Fatal("the last block does not end the table")
	}
	return numbers
}

func (l *lab) read(r *snapshot.Reader, target snapshot.Target) []int64 {
	l.t.Helper()
	return l.drain(l.open(r, target), target)
}

func (l *lab) status(name string) int64 {
	l.t.Helper()
	rows := stack.Must(l.session.Query("SHOW GLOBAL STATUS LIKE '" + name + "'"))(l.t)
	return stack.Must(strconv.ParseInt(rows[0][1], 10, 64))(l.t)
}

func sequence(first, last int64) (numbers []int64) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}
