// Package values_test writes rows to real servers, decodes them from the binlog, and
// compares each value with what SELECT returns.
package values_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

const database = "lab"

// db is the server under test. It is also one of the others, which serve the tests of their own features.
var db, mysql, mariaDB *stack.MySQL

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		if db, err = stack.StartMySQL(stack.MySQLConfig{}); err != nil {
			return err
		}
		if db.IsMariaDB() {
			mariaDB = db
			mysql, err = stack.StartMySQL(stack.MySQLConfig{Version: stack.MySQL84})
		} else {
			mysql = db
			mariaDB, err = stack.StartMySQL(stack.MySQLConfig{Version: stack.MariaDB})
		}
		return err
	})
}

// onBoth runs a test on MySQL and on MariaDB.
func onBoth(t *testing.T, test func(*testing.T, *stack.MySQL)) {
	t.Helper()
	for _, server := range []*stack.MySQL{mysql, mariaDB} {
		t.Run(string(server.Version), func(t *testing.T) { test(t, server) })
	}
}

// lab is a session with an empty database and a binlog file of its own.
type lab struct {
	t       *testing.T
	server  *stack.MySQL
	session *stack.Session
	binlog  string
}

func newLab(t *testing.T, rowMetadata string) *lab {
	t.Helper()
	return newLabOn(t, db, rowMetadata)
}

// newLabOn starts a session whose empty sql_mode lets in zero dates and clamps what is out of range.
func newLabOn(t *testing.T, server *stack.MySQL, rowMetadata string) *lab {
	t.Helper()
	l := &lab{t: t, server: server, session: stack.Must(server.Session())(t)}
	t.Cleanup(func() { stack.Check(t, l.session.Close()) })
	l.exec("DROP DATABASE IF EXISTS %[1]s; CREATE DATABASE %[1]s; USE %[1]s", database)
	l.exec("SET sql_mode = ''; SET GLOBAL binlog_row_metadata = %s", rowMetadata)
	l.newBinlog()
	return l
}

// newBinlog forgets the rows that were logged so far.
func (l *lab) newBinlog() {
	l.t.Helper()
	l.exec("FLUSH BINARY LOGS")
	files := l.query("SHOW BINARY LOGS")
	l.binlog = filepath.Join(l.server.DataDir(), files[len(files)-1][0])
}

func (l *lab) exec(format string, args ...any) {
	l.t.Helper()
	stack.Check(l.t, l.session.Exec(fmt.Sprintf(format, args...)))
}

func (l *lab) query(query string) [][]string {
	l.t.Helper()
	return stack.Must(l.session.Query(query))(l.t)
}

// table is the table "t" of a lab. Its first column is the key, id.
type table struct {
	*schemas.Table
	declarations []string
}

func newTable(columns ...column) table {
	t := table{Table: &schemas.Table{ID: schemas.TableID{Database: database, Name: "t"}}}
	t.Columns = []schemas.Column{{Name: "id", Type: schemas.Int}}
	t.declarations = []string{"id INT PRIMARY KEY"}
	for i, c := range columns {
		c.Name = fmt.Sprint("c", i+1)
		if !c.Nullable {
			c.sql += " NOT NULL"
		}
		t.Columns = append(t.Columns, c.Column)
		t.declarations = append(t.declarations, c.Name+" "+c.sql)
	}
	return t
}

func (l *lab) create(t table, options string) {
	l.t.Helper()
	l.exec("CREATE TABLE t (%s) %s", strings.Join(t.declarations, ", "), options)
}

// events calls visit with the type and body of each event in the lab's binlog.
func (l *lab) events(visit func(replication.EventType, []byte) error) error {
	const magicSize, typeAt, sizeAt = 4, 4, 9
	for rest := stack.Must(os.ReadFile(l.binlog))(l.t)[magicSize:]; len(rest) > 0; {
		size := binary.LittleEndian.Uint32(rest[sizeAt:])
		body := rest[replication.EventHeaderSize : size-replication.BinlogChecksumLength]
		if err := visit(replication.EventType(rest[typeAt]), body); err != nil {
			return err
		}
		rest = rest[size:]
	}
	return nil
}

// eachImage decodes the lab's binlog, with a decoder for each table map from plan.
func (l *lab) eachImage(plan func(*rowimage.TableMap) (*rowimage.Decoder, error), columns int, visit func(*rowimage.Decoder, []schemas.Value)) error {
	var d *rowimage.Decoder
	return l.events(func(kind replication.EventType, body []byte) error {
		if kind == replication.TABLE_MAP_EVENT {
			m, err := rowimage.ParseTableMap(body)
			stack.Check(l.t, err)
			m.MariaDB = l.server.IsMariaDB()
			d, err = plan(m)
			return err
		}
		images, count, err := imagesOf(d, kind, body)
		slots := make([]schemas.Value, columns)
		for ; count > 0 && err == nil; count-- {
			var scratch []byte // grows while earlier slots point into it
			if images, err = d.Decode(images, slots, &scratch); err == nil {
				visit(d, slots)
			}
		}
		if err == nil && len(images) > 0 {
			err = fmt.Errorf("%d bytes follow the rows that were counted", len(images))
		}
		return err
	})
}

func imagesOf(d *rowimage.Decoder, kind replication.EventType, body []byte) (images []byte, count int, err error) {
	version2 := kind >= replication.WRITE_ROWS_EVENTv2
	switch kind {
	case replication.WRITE_ROWS_EVENTv1, replication.WRITE_ROWS_EVENTv2, replication.DELETE_ROWS_EVENTv1, replication.DELETE_ROWS_EVENTv2:
		return d.Images(body, version2, false)
	case replication.UPDATE_ROWS_EVENTv1, replication.UPDATE_ROWS_EVENTv2:
		images, count, err = d.Images(body, version2, true)
	case replication.PARTIAL_UPDATE_ROWS_EVENT:
		images, count, err = d.EditedImages(body)
	default:
	}
	return images, 2 * count, err
}

// decode returns every image in the lab's binlog as text.
func (l *lab) decode(t *schemas.Table, wanted []bool) (decoded [][]string, err error) {
	plan := func(m *rowimage.TableMap) (*rowimage.Decoder, error) { return rowimage.NewDecoder(m, t, wanted) }
	err = l.eachImage(plan, len(t.Columns), func(_ *rowimage.Decoder, slots []schemas.Value) {
		decoded = append(decoded, renderRow(t, slots))
	})
	return decoded, err
}

func (l *lab) selectAll(t *schemas.Table) [][]string {
	l.t.Helper()
	var expressions []string
	for _, c := range t.Columns {
		expressions = append(expressions, exactly(c))
	}
	return l.query("SELECT " + strings.Join(expressions, ", ") + " FROM t ORDER BY id")
}

// verify updates and deletes the rows that were inserted in key order, and then requires the four
// images of each row to hold what SELECT returned.
func (l *lab) verify(t table) {
	l.t.Helper()
	before := l.selectAll(t.Table)
	l.exec("UPDATE t SET id = id + 1000000 ORDER BY id")
	after := l.selectAll(t.Table)
	l.exec("DELETE FROM t ORDER BY id")
	want := append([][]string{}, before...)
	for i := range before {
		want = append(want, before[i], after[i])
	}
	l.verifyImages(t, append(want, after...))
}

func (l *lab) verifyImages(t table, want [][]string) {
	l.t.Helper()
	got := stack.Must(l.decode(t.Table, nil))(l.t)
	if len(got) != len(want) || len(want) == 0 {
		l.t.Fatalf("decoded %d images, want %d", len(got), len(want))
	}
	for row := range want {
		for i, c := range t.Columns {
			if !agree(c, got[row][i], want[row][i]) {
				l.t.Fatalf("image %d, %.200s:\ndecoded  %.500q\nselected %.500q", row, t.declarations[i], got[row][i], want[row][i])
			}
		}
	}
}
