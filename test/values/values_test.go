package values_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/binwire/binwire/internal/binlog/rowimage"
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
	onBoth(t, func(t *testing.T, server *stack.MySQL) {
		families := newLabOn(t, server, "FULL").catalogue()
		for _, family := range slices.Sorted(maps.Keys(families)) {
			width := 150
			if family == "text" || family == "charsets" {
				width = 20 // to fit InnoDB's page
			}
			for columns := range slices.Chunk(families[family], width) {
				t.Run(family, func(t *testing.T) { newLabOn(t, server, "FULL").verifyEdges(columns) })
			}
		}
	})
}

func (l *lab) verifyEdges(columns []column) {
	l.t.Helper()
	table, r := newTable(columns...), rand.New(rand.NewPCG(1, 1))
	l.create(table, "")
	l.insert(30, columns, func(row int, c column) string {
		if row < len(c.edges) {
			return c.edges[row]
		}
		return c.random(r)
	})
	l.verify(table)
}

func TestRandomTables(t *testing.T) {
	onBoth(t, func(t *testing.T, server *stack.MySQL) {
		families := newLabOn(t, server, "FULL").catalogue()
		for seed := range uint64(60) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				verifyRandomTable(t, server, families, rand.New(rand.NewPCG(seed, 2)))
			})
		}
	})
}

func verifyRandomTable(t *testing.T, server *stack.MySQL, families map[string][]column, r *rand.Rand) {
	t.Helper()
	names := slices.Sorted(maps.Keys(families))
	columns := make([]column, r.IntN(34))
	for i := range columns {
		columns[i] = pick(r, families[pick(r, names)])
		columns[i].Nullable = r.IntN(2) == 0
	}
	metadata := pick(r, []string{"MINIMAL", "FULL"})
	l, table := newLabOn(t, server, metadata), newTable(columns...)
	l.create(table, pick(r, []string{"ENGINE=InnoDB", "ENGINE=InnoDB", "ENGINE=MyISAM"}))
	l.insert(1+r.IntN(40), columns, func(_ int, c column) string {
		if c.Nullable && r.IntN(4) == 0 {
			return "NULL"
		}
		return c.random(r)
	})
	l.verify(table)
	l.verifySkipping(table, r)
	l.verifyDefinition(table, metadata == "FULL")
}

// verifyDefinition requires that the table map gives the table's definition if it can, and else none.
func (l *lab) verifyDefinition(t table, fullMetadata bool) {
	l.t.Helper()
	ambiguous := l.server.IsMariaDB() && slices.ContainsFunc(t.Columns, func(c schemas.Column) bool {
		return slices.Contains([]schemas.Type{schemas.UUID, schemas.Inet4, schemas.Inet6}, c.Type) || c.Type == schemas.Binary && c.Length == 16
	})
	stack.Check(l.t, l.eachImage(func(m *rowimage.TableMap) (*rowimage.Decoder, error) {
		got, ok := m.Definition()
		if ok != (fullMetadata && !ambiguous) {
			l.t.Fatalf("a definition was given: %v", ok)
		}
		if !ok {
			return rowimage.NewDecoder(m, t.Table, nil)
		}
		if diff := cmp.Diff(t.Columns, got.Columns, cmpopts.IgnoreTypes(&schemas.Declaration{})); diff != "" || !slices.Equal(got.Key, []string{"id"}) {
			l.t.Fatalf("key %v, columns (-want +got):\n%s", got.Key, diff)
		}
		return rowimage.NewDecoder(m, got, nil)
	}, len(t.Columns), func(*rowimage.Decoder, []schemas.Value) {}))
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

func TestImpossibleDates(t *testing.T) {
	l, table := newLab(t, "MINIMAL"), newTable(date(), dateTime(2))
	l.create(table, "")
	l.exec("SET sql_mode = 'ALLOW_INVALID_DATES'; INSERT INTO t VALUES (1, '2021-02-31', '2021-04-31 01:02:03.04')")
	l.verify(table)
}

func TestValueOver16MiB(t *testing.T) {
	l, table := newLabOn(t, mysql, "MINIMAL"), newTable(octets(schemas.Blob, "LONGBLOB", 0), year())
	l.create(table, "")
	l.exec("INSERT INTO t VALUES (1, REPEAT('x', 17000000), 2001)")
	l.expect(table, nil, []string{"1", strings.Repeat("x", 17000000), "2001"})
}

// SELECT has no valid answer here. Debezium too gives one replacement character.
func TestHalfASurrogatePair(t *testing.T) {
	l := newLabOn(t, mysql, "MINIMAL")
	table := newTable(text(schemas.VarChar, "VARCHAR", 9, "utf8mb3"), text(schemas.VarChar, "VARCHAR", 9, "utf8mb4"), document())
	l.create(table, "")
	l.exec("INSERT INTO t VALUES (1, _ucs2 x'0041D8000042', _ucs2 x'0041D8000042', JSON_ARRAY(c2))")
	l.expect(table, nil, []string{"1", "A\uFFFDB", "A\uFFFDB", "[\"A\uFFFDB\"]"})
}

func TestGeneratedColumnsAreLoggedAndIndexExpressionsAreNot(t *testing.T) {
	virtual, invisible := nullable(integer(schemas.Int, false)), nullable(year())
	virtual.sql += " AS (c1->'$.n[0]' + 1) VIRTUAL"
	invisible.sql += " DEFAULT 2001 INVISIBLE"
	l, table := newLabOn(t, mysql, "FULL"), newTable(document(), virtual, invisible)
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

// A server computes a virtual column only when it needs it, so each way to change a row is tried.
func TestGeneratedColumnsInEveryImage(t *testing.T) {
	onBoth(t, func(t *testing.T, server *stack.MySQL) {
		number, words, stored := nullable(integer(schemas.Int, false)), nullable(text(schemas.Text, "TEXT", 0, "latin1")), nullable(integer(schemas.Int, false))
		number.sql += " AS (c1 + 1) VIRTUAL"
		words.sql += " AS (REPEAT(c1, 3)) VIRTUAL"
		stored.sql += " AS (c1 * 2) STORED"
		l, table := newLabOn(t, server, "FULL"), newTable(integer(schemas.Int, false), number, words, stored)
		l.create(table, "")
		l.exec("INSERT INTO t (id, c1) VALUES (1, 1)")
		want := l.selectAll(table.Table)
		for _, statement := range []string{
			"UPDATE t SET c1 = 2", "UPDATE t SET id = 2", "UPDATE t, (SELECT 2 AS id) s SET c1 = 3 WHERE t.id = s.id",
			"INSERT INTO t (id, c1) VALUES (2, 9) ON DUPLICATE KEY UPDATE c1 = 4", "REPLACE INTO t (id, c1) VALUES (2, 5)",
		} {
			l.exec("%s", statement)
			want = append(want, want[len(want)-1], l.selectAll(table.Table)[0])
		}
		l.exec("DELETE FROM t")
		l.verifyImages(table, append(want, want[len(want)-1]))
	})
}

func TestKeysAreLeftAsStored(t *testing.T) {
	onBoth(t, func(t *testing.T, server *stack.MySQL) {
		l := newLabOn(t, server, "MINIMAL")
		table := newTable(textOf([]rune("a"), schemas.Char, "CHAR", 4, "ucs2"), text(schemas.VarChar, "VARCHAR", 4, "latin1"),
			octets(schemas.Binary, "BINARY", 3), enum("ascii", "z", "a"), set("ascii", "z", "a"), year())
		l.create(table, "")
		l.exec("INSERT INTO t VALUES (1, 'é ', 'é ', 'a', 'a', 'z,a', 2001)")
		var got []schemas.Value
		stack.Check(t, l.eachImage(func(m *rowimage.TableMap) (*rowimage.Decoder, error) {
			return rowimage.NewKeyDecoder(m, table.Table, []string{"c5", "c4", "c3", "c2", "c1", "id"})
		}, len(table.Columns), func(_ *rowimage.Decoder, slots []schemas.Value) { got = slots }))
		stored := func(b string) schemas.Value { return schemas.Value{Kind: schemas.KindBytes, Bytes: []byte(b)} }
		want := []schemas.Value{
			{Kind: schemas.KindInt, Bits: 1}, stored("\x00\xe9"), stored("\xe9 "), stored("a\x00\x00"),
			{Kind: schemas.KindUint, Bits: 2}, {Kind: schemas.KindUint, Bits: 3}, {Kind: schemas.KindNull},
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("slots (-want +got):\n%s", diff)
		}
	})
}
