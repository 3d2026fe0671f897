package envelope

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

func formatWith(t testing.TB, more map[string]string) config.Format {
	properties := map[string]string{
		"name": "n", "connector.class": config.MySQLConnector, "topic.prefix": "p", "snapshot.mode": "no_data",
		"database.hostname": "db", "database.user": "u", "database.server.id": "1",
	}
	maps.Copy(properties, more)
	c, err := config.ParseConnector(properties, nil)
	if err != nil {
		t.Fatal(err)
	}
	return c.Format
}

func insertOf(table *schemas.Table, v schemas.Value) *Change {
	return &Change{Op: OpCreate, Table: table, After: item(7, v), Source: someSource()}
}

func bytesValue(s string) schemas.Value {
	return schemas.Value{Kind: schemas.KindBytes, Bytes: []byte(s)}
}

func TestHiddenColumnsAreInNeitherKeyNorValue(t *testing.T) {
	table := itemTable("item", schemas.Column{Type: schemas.BigInt, Hidden: true})
	table.Key = []string{"id", "v"}
	r := mustEncode(t, newFormat(plain).NewEncoder(), insertOf(table, schemas.IntValue(1)))[0]
	requireWords(t, string(r.Key), `{"id":7}`)
	requireWords(t, string(r.Value), `"after":{"id":7}`)
}

func TestTruncationKeepsWholeCharacters(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(7, 8)), []rune("aé华🌵\"")
	table := itemTable("item", schemas.Column{Type: schemas.Text})
	for length := range 8 {
		e := newFormat(formatWith(t, map[string]string{fmt.Sprintf("column.truncate.to.%d.chars", length): ".*"})).NewEncoder()
		for range 200 {
			var whole []rune
			for range random.IntN(10) {
				whole = append(whole, alphabet[random.IntN(len(alphabet))])
			}
			want := whole
			for len(utf16.Encode(want)) > length {
				want = want[:len(want)-1]
			}
			var event struct {
				Payload struct{ After struct{ V string } }
			}
			err := json.Unmarshal(mustEncode(t, e, insertOf(table, schemas.TextValue([]byte(string(whole)))))[0].Value, &event)
			if got := event.Payload.After.V; err != nil || got != string(want) {
				t.Fatalf("%q cut to %d is %q (%v)", string(whole), length, got, err)
			}
		}
	}
}

func TestDamagedSpatialValuesNeverPanic(t *testing.T) {
	lenient := plain
	lenient.Types.Unconvertible = config.FailureSkips
	for kind, fits := range map[schemas.Type]func(int) bool{
		schemas.Point:    func(size int) bool { return size == 25 },
		schemas.Geometry: func(size int) bool { return size >= 9 },
		schemas.Vector:   func(size int) bool { return size%4 == 0 },
	} {
		table := itemTable("item", schemas.Column{Type: kind, Nullable: true})
		for size := 1; size < 40; size++ {
			change := insertOf(table, bytesValue(strings.Repeat("\xff", size)))
			if _, err := encode(newFormat(plain).NewEncoder(), change); (err == nil) != fits(size) {
				t.Errorf("a %s of %d bytes gives the error %v", kind, size, err)
			}
			value := mustEncode(t, newFormat(lenient).NewEncoder(), change)[0].Value
			if !json.Valid(value) || strings.Contains(string(value), `"v":null`) == fits(size) {
				t.Errorf("under skip, a %s of %d bytes gives %s", kind, size, value)
			}
		}
	}
}

func TestNoErrorOrWarningShowsAConcealedValue(t *testing.T) {
	for _, mode := range []string{"fail", "warn"} {
		settings := formatWith(t, map[string]string{
			"column.mask.hash.v2.MD5.with.salt.pepper": ".*id", "column.truncate.to.4.chars": ".*v",
			"time.precision.mode": "isostring", "event.converting.failure.handling.mode": mode,
		})
		table := itemTable("item", schemas.Column{Type: schemas.Date})
		table.Columns[0].Type = schemas.Text
		change := insertOf(table, schemas.Value{Kind: schemas.KindCivil, Bits: uint64(schemas.NewCivil(1987, 2, 31, 0, 0, 0, 0))})
		change.After[0] = schemas.TextValue([]byte("secret"))
		var said strings.Builder
		_, err := encode(NewFormat(settings, everyColumn, slog.New(slog.NewTextHandler(&said, nil))).NewEncoder(), change)
		fmt.Fprint(&said, err)
		requireWords(t, said.String(), "column v")
		for _, secret := range []string{"secret", "pepper", "02-31"} {
			if strings.Contains(said.String(), secret) {
				t.Errorf("under %s, %q is in: %s", mode, secret, &said)
			}
		}
	}
}

func TestAConverterRefusesATypeThatItWouldFalsify(t *testing.T) {
	settings := formatWith(t, map[string]string{
		"converters": "sink", "sink.type": "io.debezium.connector.binlog.converters.JdbcSinkDataTypesConverter", "sink.selector.boolean": ".*v",
	})
	_, err := encode(newFormat(settings).NewEncoder(), insertOf(itemTable("item", schemas.Column{Type: schemas.Blob}), bytesValue("")))
	requireWords(t, fmt.Sprint(err), "column v of shop.item", "sink.selector.boolean", "BLOB")
}

func TestTreatedColumnsAllocateNothing(t *testing.T) {
	e := newFormat(formatWith(t, map[string]string{
		"column.mask.hash.SHA-256.with.salt.s": ".*hashed.v", "column.mask.with.3.chars": ".*starred.v", "column.truncate.to.3.chars": ".*cut.v",
	})).NewEncoder()
	text := schemas.TextValue([]byte("some 🌵 text"))
	for _, change := range []*Change{
		insertOf(itemTable("hashed", schemas.Column{Type: schemas.Text}), text),
		insertOf(itemTable("starred", schemas.Column{Type: schemas.Text}), text),
		insertOf(itemTable("cut", schemas.Column{Type: schemas.Text}), text),
		insertOf(itemTable("point", schemas.Column{Type: schemas.Point}), bytesValue(strings.Repeat("\x01", 25))),
		insertOf(itemTable("vector", schemas.Column{Type: schemas.Vector}), bytesValue("four or twelve!!")),
	} {
		allocations := testing.AllocsPerRun(100, func() {
			if err := e.Encode(change, discard); err != nil {
				t.Fatal(err)
			}
		})
		if allocations != 0 {
			t.Errorf("a row of %s allocates %v times", change.Table.ID, allocations)
		}
	}
}

func BenchmarkText(b *testing.B) {
	for name, piece := range map[string]string{
		"prose": "Some plain words, and a few more of them, to the end of a line.\n",
		"json":  `{"id":12345,"name":"some name","tags":["a","bc"],"ok":true},`,
	} {
		b.Run(name, func(b *testing.B) {
			e := newFormat(plain).NewEncoder()
			change := insertOf(itemTable("item", schemas.Column{Type: schemas.Text}), schemas.TextValue([]byte(strings.Repeat(piece, 200))))
			b.SetBytes(int64(200 * len(piece)))
			for b.Loop() {
				if err := e.Encode(change, discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkWideUpdate(b *testing.B) {
	wide, row := *orders, orderRows(2)[1]
	for i := len(orders.Columns); i < 100; i++ {
		column := orders.Columns[i%len(orders.Columns)]
		column.Name += fmt.Sprint(i)
		wide.Columns, row = append(wide.Columns, column), append(row, row[i%len(orders.Columns)])
	}
	e, change := newFormat(plain).NewEncoder(), &Change{Op: OpUpdate, Table: &wide, Before: row, After: row, Source: someSource()}
	for b.Loop() {
		if err := e.Encode(change, discard); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkPlans reports what a table keeps in memory once it has seen an insert, an update and a delete.
func BenchmarkPlans(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	e, row, before := newFormat(plain).NewEncoder(), orderRows(1)[0], heap()
	var tables []*schemas.Table
	for b.Loop() {
		tables = append(tables, new(*orders))
		for _, op := range []Op{OpCreate, OpUpdate, OpDelete} {
			if err := e.Encode(&Change{Op: op, Table: tables[len(tables)-1], Before: row, After: row, Source: someSource()}, discard); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric((heap()-before)/float64(len(tables)), "B/table")
	runtime.KeepAlive([]any{e, tables})
}
