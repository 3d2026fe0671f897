package values_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

// insert writes rows with the keys from 0 on, in one statement.
func (l *lab) insert(rows int, columns []column, value func(row int, c column) string) {
	l.t.Helper()
	var tuples []string
	for row := range rows {
		values := []string{fmt.Sprint(row)}
		for _, c := range columns {
			values = append(values, value(row, c))
		}
		tuples = append(tuples, "("+strings.Join(values, ", ")+")")
	}
	l.exec("INSERT INTO t VALUES %s", strings.Join(tuples, ", "))
}

func TestEveryTypeAtItsEdges(t *testing.T) {
	families := catalogue()
	for _, family := range slices.Sorted(maps.Keys(families)) {
		width := 150
		if family == "text" {
			width = 20 // to fit InnoDB's page
		}
		for columns := range slices.Chunk(families[family], width) {
			t.Run(family, func(t *testing.T) {
				l, table, r := newLab(t, "FULL"), newTable(columns...), rand.New(rand.NewPCG(1, 1))
				l.create(table, "")
				l.insert(30, columns, func(row int, c column) string {
					if row < len(c.edges) {
						return c.edges[row]
					}
					return c.random(r)
				})
				l.verify(table)
			})
		}
	}
}

func TestRandomTables(t *testing.T) {
	families := catalogue()
	names := slices.Sorted(maps.Keys(families))
	for seed := range uint64(80) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 2))
			columns := make([]column, r.IntN(34))
			for i := range columns {
				columns[i] = pick(r, families[pick(r, names)])
				columns[i].Nullable = r.IntN(2) == 0
			}
			l, table := newLab(t, pick(r, []string{"MINIMAL", "FULL"})), newTable(columns...)
			l.create(table, pick(r, []string{"ENGINE=InnoDB", "ENGINE=InnoDB", "ENGINE=MyISAM"}))
			l.insert(1+r.IntN(40), columns, func(_ int, c column) string {
				if c.Nullable && r.IntN(4) == 0 {
					return "NULL"
				}
				return c.random(r)
			})
			l.verify(table)
			l.verifySkipping(table, r)
		})
	}
}

// verifySkipping requires that leaving some columns out makes them null and changes nothing else.
func (l *lab) verifySkipping(t table, r *rand.Rand) {
	l.t.Helper()
	want := stack.Must(l.decode(t.Table, nil))(l.t)
	wanted := make([]bool, len(t.Columns))
	for i := range wanted {
		if wanted[i] = r.IntN(2) == 0; !wanted[i] {
			for _, row := range want {
				row[i] = stack.Null
			}
		}
	}
	l.expect(t, wanted, want...)
}

func (l *lab) expect(t table, wanted []bool, images ...[]string) {
	l.t.Helper()
	if diff := cmp.Diff(images, stack.Must(l.decode(t.Table, wanted))(l.t)); diff != "" {
		l.t.Errorf("images (-want +got):\n%s", diff)
	}
}

// The texts are those that Debezium 3.7.1 published for the same SQL, apart from the last two,
// where it has -1 for the integer and garbles the times.
func TestJSONIsSpelledAsByDebezium(t *testing.T) {
	cases := [][2]string{
		{`'[2.0, 2, -0.0, 0.001, 1e7, 1e23]'`, `[2.0,2,-0.0,0.001,10000000,99999999999999991611392]`},
		{`'[12345678.9, 1e-4]'`, `[12345678.90000000037252902984619140625,0.000100000000000000004792173602385929598312941379845142364501953125]`},
		{`'[18446744073709551615, -9223372036854775808, 65535, -32769]'`, `[18446744073709551615,-9223372036854775808,65535,-32769]`},
		{`JSON_OBJECT('dose', 0.30, 'neg', -0.05, 'z', 0.00)`, `{"z":0.00,"neg":-0.05,"dose":0.30}`},
		{`JSON_ARRAY(DATE'2019-04-05', TIME'03:04:05.5', TIMESTAMP'2019-04-05 06:07:08', x'00FF')`, `["2019-04-05","03:04:05.5","2019-04-05 06:07:08","AP8="]`},
		{`JSON_ARRAY(TIMESTAMP'0001-00-00 00:00:00.000010')`, `["0001-00-00 00:00:00.00001"]`},
		{`'"\\u001f\\u007f/\\b\\u2028é🌵"'`, "\"\\u001F\x7f/\\b\u2028é🌵\""},
		{`JSON_ARRAY(CAST(4294967295 AS UNSIGNED))`, `[4294967295]`},
		{`JSON_ARRAY(TIME'-00:00:01.5', TIME'-03:04:05')`, `["-00:00:01.5","-03:04:05"]`},
	}
	l, table := newLab(t, "MINIMAL"), newTable(document())
	l.create(table, "")
	var want [][]string
	for i, c := range cases {
		l.exec("INSERT INTO t VALUES (%d, %s)", i, c[0])
		want = append(want, []string{fmt.Sprint(i), c[1]})
	}
	l.expect(table, nil, want...)
}

func TestJSONThatWasNeverSet(t *testing.T) {
	l, table := newLab(t, "MINIMAL"), newTable(document())
	l.create(table, "")
	l.exec("INSERT INTO t (id) VALUES (1)")
	l.verify(table)
}

// An edit in place leaves unused bytes inside the document.
func TestJSONEditedInPlace(t *testing.T) {
	l, table := newLab(t, "MINIMAL"), newTable(document())
	l.create(table, "")
	l.exec(`SET sql_log_bin = 0; INSERT INTO t VALUES (1, '{"a": "a long text", "b": [1, "two", 3.5], "c": 70000}'); SET sql_log_bin = 1`)
	l.exec(`UPDATE t SET c1 = JSON_REMOVE(JSON_SET(c1, '$.a', 'x', '$.c', 7), '$.b[1]')`)
	if free := l.query("SELECT JSON_STORAGE_FREE(c1) FROM t")[0][0]; free == "0" {
		t.Fatal("the server rewrote the whole document")
	}
	l.expect(table, nil, []string{"1", `{"a":"a long text","b":[1,"two",3.5],"c":70000}`}, []string{"1", `{"a":"x","b":[1,3.5],"c":7}`})
}

func TestImpossibleDates(t *testing.T) {
	l, table := newLab(t, "MINIMAL"), newTable(date(), dateTime(2))
	l.create(table, "")
	l.exec("SET sql_mode = 'ALLOW_INVALID_DATES'; INSERT INTO t VALUES (1, '2021-02-31', '2021-04-31 01:02:03.04')")
	l.verify(table)
}

func TestValueOver16MiB(t *testing.T) {
	l, table := newLab(t, "MINIMAL"), newTable(octets(schemas.Blob, "LONGBLOB", 0), year())
	l.create(table, "")
	l.exec("INSERT INTO t VALUES (1, REPEAT('x', 17000000), 2001)")
	l.expect(table, nil, []string{"1", strings.Repeat("x", 17000000), "2001"})
}

// SELECT has no valid answer here. Debezium too gives one replacement character.
func TestHalfASurrogatePair(t *testing.T) {
	l := newLab(t, "MINIMAL")
	table := newTable(text(schemas.VarChar, "VARCHAR", 9, "utf8mb3"), text(schemas.VarChar, "VARCHAR", 9, "utf8mb4"), document())
	l.create(table, "")
	l.exec("INSERT INTO t VALUES (1, _ucs2 x'0041D8000042', _ucs2 x'0041D8000042', JSON_ARRAY(c2))")
	l.expect(table, nil, []string{"1", "A\uFFFDB", "A\uFFFDB", "[\"A\uFFFDB\"]"})
}

func TestGeneratedColumnsAreLoggedAndIndexExpressionsAreNot(t *testing.T) {
	virtual, invisible := nullable(integer(schemas.Int, false)), nullable(year())
	virtual.sql += " AS (c1->'$.n[0]' + 1) VIRTUAL"
	invisible.sql += " DEFAULT 2001 INVISIBLE"
	l, table := newLab(t, "FULL"), newTable(document(), virtual, invisible)
	l.create(table, "")
	l.exec("ALTER TABLE t ADD KEY ((c3 + 1)), ADD KEY ((CAST(c1->'$.n' AS UNSIGNED ARRAY)))")
	l.exec(`INSERT INTO t (id, c1) VALUES (1, '{"n": [4, 5]}')`)
	l.verify(table)
}

func TestPartitionedTable(t *testing.T) {
	l, table := newLab(t, "MINIMAL"), newTable(year())
	l.create(table, "PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (2), PARTITION high VALUES LESS THAN MAXVALUE)")
	l.exec("INSERT INTO t VALUES (1, 2001), (2, 2002)")
	l.verify(table)
}
