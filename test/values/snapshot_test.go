package values_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/config"
	source "github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

// exact writes down all that a row's slots hold.
func exact(slots []schemas.Value) []string {
	row := make([]string, len(slots))
	for i, slot := range slots {
		row[i] = fmt.Sprintf("kind %d: %s", slot.Kind, snapshot.AppendKey(nil, slots, []int{i}))
	}
	return row
}

// readSnapshot visits each block of a table's snapshot.
func (l *lab) readSnapshot(target snapshot.Target, options snapshot.Options, visit func(*snapshot.Block)) {
	l.t.Helper()
	dial := func(ctx context.Context) (*source.Conn, error) {
		return source.Dial(ctx, config.Database{Host: "127.0.0.1", Port: l.server.Port, User: "root", ConnectTimeout: time.Minute, SSLMode: config.SSLDisabled})
	}
	conn := stack.Must(dial(l.t.Context()))(l.t)
	defer conn.Close()
	server, end := stack.Must(conn.Inspect())(l.t), stack.Must(conn.BinlogEnd())(l.t)
	reader := snapshot.NewReader(dial, server, options)
	defer reader.Close()
	from := offsets.Position{File: end.File, Pos: end.Pos, ByGTID: server.GTIDs, GTIDs: end.Executed}
	pass := stack.Must(reader.Open(l.t.Context(), from, []snapshot.Target{target}))(l.t)
	stack.Check(l.t, pass.Problem(0))
	for block, err := range pass.Read(l.t.Context(), nil) {
		stack.Check(l.t, err)
		visit(block)
	}
}

// verifySnapshot requires a snapshot to give the very slots of the rows that were inserted in key order.
func (l *lab) verifySnapshot(t table, target snapshot.Target, options snapshot.Options) {
	l.t.Helper()
	var streamed, read [][]string
	plan := func(m *rowimage.TableMap) (*rowimage.Decoder, error) {
		return rowimage.NewDecoder(m, t.Table, target.Wanted)
	}
	stack.Check(l.t, l.eachImage(plan, len(t.Columns), func(_ *rowimage.Decoder, slots []schemas.Value) { streamed = append(streamed, exact(slots)) }))
	slots := make([]schemas.Value, len(t.Columns))
	l.readSnapshot(target, options, func(block *snapshot.Block) {
		for images := block.Images; len(images) > 0; read = append(read, exact(slots)) {
			var scratch []byte
			images = stack.Must(block.Decoder.Decode(images, slots, &scratch))(l.t)
		}
	})
	if len(read) != len(streamed) || len(read) == 0 {
		l.t.Fatalf("read %d rows, and streamed %d", len(read), len(streamed))
	}
	for row := range read {
		for i, got := range read[row] {
			if got != streamed[row][i] {
				l.t.Fatalf("row %d, %.200s:\nread     %.900q\nstreamed %.900q", row, t.declarations[i], got, streamed[row][i])
			}
		}
	}
}

// byID is a table as a target that is read in ranges.
func byID(t table) snapshot.Target {
	keyed := *t.Table
	keyed.Indexes = []schemas.Index{{Name: "PRIMARY", Columns: []string{"id"}, Unique: true}}
	return snapshot.Target{Table: &keyed}
}

func TestSnapshotOfEveryTypeAtItsEdges(t *testing.T) {
	onBoth(t, func(t *testing.T, server *stack.MySQL) {
		families := newLabOn(t, server, "MINIMAL").catalogue()
		for _, family := range slices.Sorted(maps.Keys(families)) {
			width := 150
			if family == "text" || family == "charsets" {
				width = 20 // to fit InnoDB's page
			}
			for columns := range slices.Chunk(families[family], width) {
				t.Run(family, func(t *testing.T) {
					l, table, r := newLabOn(t, server, "MINIMAL"), newTable(columns...), rand.New(rand.NewPCG(1, 5))
					l.create(table, "")
					l.insert(20, columns, func(row int, c column) string {
						if row < len(c.edges) {
							return c.edges[row]
						}
						return c.random(r)
					})
					target := byID(table)
					l.verifySnapshot(table, target, snapshot.Options{})
					target.Select = "SELECT * FROM lab.t"
					l.verifySnapshot(table, target, snapshot.Options{})
				})
			}
		}
	})
}

func TestSnapshotOfRandomTables(t *testing.T) {
	onBoth(t, func(t *testing.T, server *stack.MySQL) {
		families := newLabOn(t, server, "MINIMAL").catalogue()
		names := slices.Sorted(maps.Keys(families))
		for seed := range uint64(25) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(seed, 5))
				columns, wanted := make([]column, r.IntN(30)), []bool{true}
				for i := range columns {
					columns[i] = pick(r, families[pick(r, names)])
					columns[i].Nullable, wanted = r.IntN(2) == 0, append(wanted, r.IntN(5) > 0)
				}
				l, table := newLabOn(t, server, "MINIMAL"), newTable(columns...)
				l.create(table, pick(r, []string{"ENGINE=InnoDB", "ENGINE=InnoDB", "ENGINE=MyISAM"}))
				l.insert(1+r.IntN(40), columns, func(_ int, c column) string {
					if c.Nullable && r.IntN(4) == 0 {
						return "NULL"
					}
					return c.random(r)
				})
				target := byID(table)
				target.Wanted = wanted
				l.verifySnapshot(table, target, snapshot.Options{Threads: 1 + r.IntN(3), RangeRows: 1 + r.IntN(20)})
			})
		}
	})
}

func TestSnapshotTellsTypedScalarsFromTheirLookalikes(t *testing.T) {
	l, table := newLabOn(t, mysql, "MINIMAL"), newTable(document(), nullable(document()))
	l.create(table, "")
	scalars := []string{
		"12345678.9", "12345678.9e0", "0.0001", "0.0001e0", "100000000.0", "1e8", "1e23", "0.30", "-0e0", "2e0", "1e-3", "9999999.5e0", "NULL",
		"TIME'-03:04:05.5'", "'-03:04:05.500000'", "TIMESTAMP'2019-04-05 06:07:00'", "'2019-04-05 06:07:00.000000'", "DATE'2019-04-10'",
		"x'00FF'", "'base64:type15:AP8='", "CAST(REPEAT('z', 200) AS BINARY)", "b'101'", `'\Z \\u001a, "]}: '`, "JSON_ARRAY()", "JSON_OBJECT()",
	}
	r := rand.New(rand.NewPCG(16, 5))
	var tree func(depth int) string
	tree = func(depth int) string {
		if depth == 0 || r.IntN(3) == 0 {
			return pick(r, scalars)
		}
		return fmt.Sprintf(pick(r, []string{"JSON_ARRAY(%s, %s, %s)", "JSON_OBJECT('a', %s, '', %s, '[,', %s)"}), tree(depth-1), tree(depth-1), tree(depth-1))
	}
	l.insert(300, []column{{}, {}}, func(row int, _ column) string {
		if row%50 < 20 {
			return `'{"plain": [1.5, "text"]}'`
		}
		return "JSON_EXTRACT(JSON_ARRAY(" + tree(4) + "), '$[0]')"
	})
	l.exec("INSERT INTO t (id) VALUES (300)") // a document that was never set
	l.verifySnapshot(table, snapshot.Target{Table: table.Table}, snapshot.Options{})
	for threads := range 2 {
		l.verifySnapshot(table, byID(table), snapshot.Options{Threads: 1 + threads, RangeRows: 13})
	}
}

func TestSnapshotOfImpossibleDatesAndRowsOver16MiB(t *testing.T) {
	l, table := newLabOn(t, mysql, "MINIMAL"), newTable(octets(schemas.Blob, "LONGBLOB", 0), date())
	l.create(table, "")
	// The second row fills its packet exactly, so that an empty one follows.
	l.exec("SET sql_mode = 'ALLOW_INVALID_DATES'; INSERT INTO t VALUES (1, REPEAT('x', 17000000), '2021-02-31'), (2, REPEAT('y', %d), '2021-04-31'), (3, '', 0)", 1<<24-1-15)
	l.verifySnapshot(table, byID(table), snapshot.Options{})
}

func TestSnapshotKeysEqualStreamedKeys(t *testing.T) {
	onBoth(t, func(t *testing.T, server *stack.MySQL) {
		families := newLabOn(t, server, "MINIMAL").catalogue()
		r := rand.New(rand.NewPCG(55, 5))
		byType := map[string]column{}
		for _, family := range slices.Sorted(maps.Keys(families)) {
			for _, c := range families[family] {
				indexable := !slices.Contains([]schemas.Type{schemas.Text, schemas.Blob, schemas.JSON, schemas.Point, schemas.Geometry, schemas.Vector}, c.Type)
				kind := fmt.Sprint(c.Type, c.Unsigned, c.Length > 18, schemas.MaxCharBytes(c.Charset))
				if _, seen := byType[kind]; indexable && !c.Compressed && len(c.Labels) < 10 && (c.Length > 0 || c.Charset == "" && c.Type != schemas.Binary || c.Labels != nil) && (!seen || r.IntN(4) == 0) {
					byType[kind] = c
				}
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(byType)) {
			t.Run(kind, func(t *testing.T) { newLabOn(t, server, "MINIMAL").verifyKeys(byType[kind], r) })
		}
	})
}

func (l *lab) verifyKeys(c column, r *rand.Rand) {
	l.t.Helper()
	table, key := newTable(c), []string{"c1", "id"}
	table.declarations = append(table.declarations, "UNIQUE (c1, id)")
	l.create(table, "")
	l.insert(8, []column{c}, func(row int, c column) string {
		if row < len(c.edges) {
			return c.edges[row]
		}
		return c.random(r)
	})
	var streamed, read []snapshot.Key
	plan := func(m *rowimage.TableMap) (*rowimage.Decoder, error) {
		return rowimage.NewKeyDecoder(m, table.Table, key)
	}
	stack.Check(l.t, l.eachImage(plan, len(table.Columns), func(_ *rowimage.Decoder, slots []schemas.Value) {
		streamed = append(streamed, snapshot.Key(snapshot.AppendKey(nil, slots, []int{1, 0})))
	}))
	l.readSnapshot(snapshot.Target{Table: table.Table, Key: key}, snapshot.Options{RangeRows: 1}, func(block *snapshot.Block) {
		if block.Rows > 0 {
			read = append(read, block.Through)
		}
		if len(read) > len(streamed) {
			l.t.Fatalf("%s: read %q, of only %d rows", c.sql, read, len(streamed))
		}
	})
	slices.Sort(streamed)
	if slices.Sort(read); !slices.Equal(read, streamed) {
		l.t.Errorf("%s:\nread     %q\nstreamed %q", c.sql, read, streamed)
	}
}
