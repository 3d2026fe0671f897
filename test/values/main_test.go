// Package values_test writes rows to a real MySQL server, decodes them from its binlog, and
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

var db *stack.MySQL

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		db, err = stack.StartMySQL(stack.MySQLConfig{})
		return err
	})
}

// lab is a session with an empty database and a binlog file of its own.
type lab struct {
	t       *testing.T
	session *stack.Session
	binlog  string
}

// newLab starts a session whose empty sql_mode lets in zero dates and clamps what is out of range.
func newLab(t *testing.T, rowMetadata string) *lab {
	t.Helper()
	l := &lab{t: t, session: stack.Must(db.Session())(t)}
	t.Cleanup(func() { stack.Check(t, l.session.Close()) })
	l.exec("DROP DATABASE IF EXISTS %[1]s; CREATE DATABASE %[1]s; USE %[1]s", database)
	l.exec("SET sql_mode = ''; SET GLOBAL binlog_row_metadata = %s; FLUSH BINARY LOGS", rowMetadata)
	files := l.query("SHOW BINARY LOGS")
	l.binlog = filepath.Join(db.DataDir(), files[len(files)-1][0])
	return l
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

// decode returns every image in the lab's binlog as text.
func (l *lab) decode(t *schemas.Table, wanted []bool) (decoded [][]string, err error) {
	var decoder *rowimage.Decoder
	err = l.events(func(kind replication.EventType, body []byte) error {
		switch kind {
		case replication.TABLE_MAP_EVENT:
			m, err := rowimage.ParseTableMap(body)
			if err != nil || m.Table != t.ID {
				l.t.Fatalf("table map %+v, error %v; want one of %s", m, err, t.ID)
			}
			decoder, err = rowimage.NewDecoder(m, t, wanted)
			return err
		case replication.WRITE_ROWS_EVENTv2, replication.UPDATE_ROWS_EVENTv2, replication.DELETE_ROWS_EVENTv2:
			images, err := decodeEvent(decoder, t, body, kind == replication.UPDATE_ROWS_EVENTv2)
			decoded = append(decoded, images...)
			return err
		default:
			return nil
		}
	})
	return decoded, err
}

func decodeEvent(d *rowimage.Decoder, t *schemas.Table, body []byte, update bool) (decoded [][]string, err error) {
	images, count, err := d.Images(body, true, update)
	if update {
		count *= 2
	}
	slots := make([]schemas.Value, len(t.Columns))
	for ; count > 0 && err == nil; count-- {
		var scratch []byte // grows while earlier slots point into it
		if images, err = d.Decode(images, slots, &scratch); err == nil {
			decoded = append(decoded, renderRow(t, slots))
		}
	}
	if err == nil && len(images) > 0 {
		err = fmt.Errorf("%d bytes follow the rows that were counted", len(images))
	}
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
	want = append(want, after...)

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
