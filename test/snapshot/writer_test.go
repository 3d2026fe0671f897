package snapshot_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/test/stack"
)

// shape is a kind of table. Each also has the columns n, which names a row whatever its key, and rev.
type shape struct {
	// key declares the key's columns, and values gives them from a number, for which # stands.
	key     string
	values  map[string]string
	options string
}

var (
	integerKey = shape{key: "id INT, PRIMARY KEY (id)", values: map[string]string{"id": "# - 5000"}}
	// The order of textKey is far from that of its bytes.
	textKey = shape{
		key:    "id VARCHAR(20) COLLATE utf8mb4_unicode_ci, PRIMARY KEY (id)",
		values: map[string]string{"id": "CONCAT(ELT(1 + # % 7, 'a', 'B', 'é', 'Z', '_', 'Ä', 'ß'), #)"},
	}
	compositeKey = shape{
		key:    "region CHAR(2) CHARACTER SET latin1, id BIGINT UNSIGNED, PRIMARY KEY (region, id DESC)",
		values: map[string]string{"region": "ELT(1 + # % 3, 'eu', 'US', 'às')", "id": "#"},
	}
	enumKey = shape{
		key:    "size ENUM('small','medium','large'), id VARBINARY(16), PRIMARY KEY (size, id)",
		values: map[string]string{"size": "1 + # % 3", "id": "UNHEX(LEFT(SHA2(#, 256), 32))"},
	}
	noKey     = shape{key: "id INT", values: integerKey.values}
	myISAM    = shape{key: integerKey.key, values: integerKey.values, options: "ENGINE=MyISAM"}
	versioned = shape{key: integerKey.key, values: integerKey.values, options: "WITH SYSTEM VERSIONING"}
)

// keySpacing leaves room for inserts between the first rows.
const keySpacing = 11

// table is one that writers may change.
type table struct {
	name string
	shape
	rows int
}

func (t table) keyFrom(number string) (columns, values []string) {
	for column, value := range t.values {
		columns, values = append(columns, column), append(values, strings.ReplaceAll(value, "#", "("+number+")"))
	}
	return columns, values
}

func (l *lab) create(name string, s shape, rows int) table {
	l.t.Helper()
	t := table{name, s, rows}
	columns, values := t.keyFrom(fmt.Sprint("i*", keySpacing))
	l.exec(fmt.Sprintf("CREATE TABLE %s (n INT NOT NULL, rev INT NOT NULL DEFAULT 0, %s, KEY (n)) %s", name, s.key, s.options))
	l.exec(fmt.Sprintf("INSERT INTO %s (n, %s) WITH RECURSIVE s(v) AS (SELECT 0 UNION ALL SELECT v+1 FROM s WHERE v<499) "+
		"SELECT i, %s FROM (SELECT 1+a.v*500+b.v AS i FROM s a, s b WHERE a.v*500<%[4]d) x WHERE i<=%[4]d",
		name, strings.Join(columns, ","), strings.Join(values, ","), rows))
	return t
}

// writer draws changes from a seed.
type writer struct {
	random  *rand.Rand
	session *stack.Session
}

// lastRow keeps the n of inserted rows apart.
var lastRow atomic.Int32

func (l *lab) newWriter(seed uint64) *writer {
	return &writer{rand.New(rand.NewPCG(seed, 5)), l.newSession()}
}

// draw picks rows and keys evenly, so that they fall on both sides of any frontier.
func (w *writer) draw(t table) string {
	n := 1 + w.random.IntN(t.rows)
	columns, values := t.keyFrom(fmt.Sprint(w.random.IntN(t.rows * keySpacing)))
	switch chance := w.random.IntN(100); {
	case chance < 20:
		return fmt.Sprintf("INSERT IGNORE INTO %s (n, %s) VALUES (%d, %s)", t.name, strings.Join(columns, ","), 1_000_000+lastRow.Add(1), strings.Join(values, ","))
	case chance < 30:
		return fmt.Sprintf("DELETE FROM %s WHERE n = %d", t.name, n)
	case chance < 55:
		return fmt.Sprintf("UPDATE IGNORE %s SET rev = rev + 1, %s = %s WHERE n = %d", t.name, slices.Max(columns), values[slices.Index(columns, slices.Max(columns))], n)
	case chance < 60 && t.key == textKey.key: // another key for Kafka, but the same for the server
		return fmt.Sprintf("UPDATE %s SET id = UPPER(id) WHERE n = %d", t.name, n)
	}
	return fmt.Sprintf("UPDATE %s SET rev = rev + 1 WHERE n BETWEEN %d AND %d", t.name, n, n+4)
}

// transaction changes each table once.
func (w *writer) transaction(tables ...table) error {
	statements := []string{"BEGIN"}
	for _, t := range tables {
		statements = append(statements, w.draw(t))
	}
	err := w.session.Exec(strings.Join(append(statements, "COMMIT"), ";"))
	if answer, ok := errors.AsType[*mysql.MyError](err); ok && answer.Code == mysql.ER_LOCK_DEADLOCK {
		return nil
	}
	return err
}

// churn makes enough changes to have every kind on both sides of a frontier, and one in every stretch of rows.
func (l *lab) churn(t table) {
	l.t.Helper()
	for range 10 {
		l.check(l.writer.transaction(slices.Repeat([]table{t}, 15)...))
	}
	l.exec(fmt.Sprintf("UPDATE %[1]s SET rev = rev + 1 WHERE n %% 5 = 0; DELETE FROM %[1]s WHERE n %% 37 = %d", t.name, l.writer.random.IntN(37)))
}

// keepWriting runs transactions that overlap, so that the tables are never free of writers, and now and then an ALTER.
func (l *lab) keepWriting(seed uint64, tables []table) (stop func()) {
	var stops []func()
	repeat := func(pause time.Duration, step func() error) { stops = append(stops, stack.Repeat(l.t, pause, step)) }
	for i := range uint64(3) {
		w := l.newWriter(seed<<8 + i)
		repeat(time.Duration(1+i*3)*time.Millisecond, func() error { return w.transaction(tables...) })
	}
	w, added := l.newWriter(seed), 0
	repeat(2500*time.Millisecond, func() error {
		added++ // FIRST moves the columns, so that a row read by the wrong definition cannot look right
		return w.session.Exec(fmt.Sprintf("ALTER TABLE %s ADD c%d INT DEFAULT %[2]d FIRST", tables[w.random.IntN(len(tables))].name, added))
	})
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}
