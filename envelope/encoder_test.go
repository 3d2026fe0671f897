package envelope

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// test/compat holds the bytes to Debezium's. These tests cover what it cannot see.

var plain = config.Format{TopicPrefix: "p", TopicDelimiter: ".", Tombstones: true}

func everyColumn(_, _, _ string) bool { return true }

func newFormat(settings config.Format) *Format {
	return NewFormat(settings, everyColumn, slog.New(slog.DiscardHandler))
}

func itemTable(name string, column schemas.Column) *schemas.Table {
	column.Name = "v"
	return &schemas.Table{
		ID:      schemas.TableID{Database: "shop", Name: name},
		Columns: []schemas.Column{{Name: "id", Type: schemas.Int}, column},
		Key:     []string{"id"},
	}
}

func item(id int64, v schemas.Value) []schemas.Value { return []schemas.Value{schemas.IntValue(id), v} }

func someSource() *Source {
	return &Source{
		Micros: 1798883702248414, ServerID: 1, File: "mysql-bin.000001", Pos: 13844, Thread: 47,
		Transaction: []byte("4fbcc155-068d-11f2-ae94-02fc00000001:45"), HasGTID: true,
	}
}

func encode(e *Encoder, c *Change) (records []Record, err error) {
	err = e.Encode(c, func(r *Record) error {
		kept := *r
		kept.Key, kept.Value = bytes.Clone(r.Key), bytes.Clone(r.Value)
		kept.Headers = slices.Clone(append(r.Headers, Header{Key: "the receiver's"}))
		records = append(records, kept)
		return nil
	})
	return records, err
}

func mustEncode(t *testing.T, e *Encoder, c *Change) []Record {
	t.Helper()
	records, err := encode(e, c)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func TestRecordsOfEachOperation(t *testing.T) {
	table, null := itemTable("item", schemas.Column{Type: schemas.Int, Nullable: true}), schemas.Value{}
	e := newFormat(plain).NewEncoder()
	for _, c := range []struct {
		change Change
		want   string
	}{
		{Change{Op: OpCreate, After: item(1, null)}, `c p.shop.item {"id":1}; `},
		{Change{Op: OpSchema, Schema: &schemas.SchemaChange{Database: "shop"}}, `ddl p {"databaseName":"shop"} first; `},
		{Change{Op: OpUpdate, Before: item(1, null), After: item(1, schemas.IntValue(2))}, `u p.shop.item {"id":1}; `},
		{Change{Op: OpUpdate, Before: item(1, null), After: item(2, null)}, `d p.shop.item {"id":1} __debezium.newkey={"id":2}; ` +
			`tombstone p.shop.item {"id":1} __debezium.newkey={"id":2}; c p.shop.item {"id":2} __debezium.oldkey={"id":1}; `},
		{Change{Op: OpDelete, Before: item(2, null)}, `d p.shop.item {"id":2}; tombstone p.shop.item {"id":2}; `},
		{Change{Op: OpTruncate}, `t p.shop.item ; `},
	} {
		c.change.Table, c.change.Source = table, someSource()
		got := ""
		for _, r := range mustEncode(t, e, &c.change) {
			got += fmt.Sprintf("%s %s %s", r.Role, r.Topic, r.Key)
			for _, header := range r.Headers[:len(r.Headers)-1] {
				got += fmt.Sprintf(" %s=%s", header.Key, header.Value)
			}
			got += map[bool]string{true: " first"}[r.HasPartition] + "; "
			if tombstone := r.Role == RoleTombstone; tombstone != (r.Value == nil) || !tombstone && !json.Valid(r.Value) {
				t.Errorf("record %s has the value %q", r.Role, r.Value)
			}
		}
		if got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestReceiverErrorEndsTheChange(t *testing.T) {
	table, full, calls := itemTable("item", schemas.Column{Type: schemas.Int}), errors.New("full"), 0
	change := &Change{Op: OpUpdate, Table: table, Before: item(1, schemas.IntValue(0)), After: item(2, schemas.IntValue(0)), Source: someSource()}
	err := newFormat(plain).NewEncoder().Encode(change, func(*Record) error { calls++; return full })
	if !errors.Is(err, full) || calls != 1 {
		t.Errorf("error %v after %d records, want the receiver's after 1", err, calls)
	}
}

// Sources are changed in place, one field at a time, as the stream does with its buffers.
func TestRememberedTextIsNeverStale(t *testing.T) {
	format := newFormat(plain)
	tables := []*schemas.Table{itemTable("a", schemas.Column{Type: schemas.Int}), itemTable("b", schemas.Column{Type: schemas.Int})}
	var group sync.WaitGroup
	for seed := range uint64(3) {
		group.Go(func() {
			random, used, s := rand.New(rand.NewPCG(seed, 1)), format.NewEncoder(), someSource()
			c := &Change{Op: OpCreate, Table: tables[0], Source: s, Before: item(1, schemas.IntValue(1)), After: item(1, schemas.IntValue(2))}
			moves := []func(){
				func() {}, func() { s.Micros++ }, func() { s.ServerID++ }, func() { s.Pos++ }, func() { c.Row++ },
				func() { s.Transaction[0] ^= 1 }, func() { s.HasGTID = !s.HasGTID }, func() { s.File = fmt.Sprint("bin.", random.IntN(2)) },
				func() { s.Thread = random.Int64N(3) - 1 }, func() { s.Snapshot = []SnapshotMarker{"", SnapshotLast}[random.IntN(2)] },
				func() { c.Table = tables[random.IntN(2)] }, func() { c.Op = Op("cudt"[random.IntN(4)]) },
			}
			for range 2000 {
				moves[random.IntN(len(moves))]()
				if got, want := valueBeforeClock(used, c), valueBeforeClock(format.NewEncoder(), c); got != want {
					t.Errorf("a used encoder gives\n%s\nand a new one\n%s", got, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func valueBeforeClock(e *Encoder, c *Change) string {
	records, err := encode(e, c)
	if err != nil {
		panic(err)
	}
	value := string(records[0].Value)
	return value[:strings.LastIndex(value, `"ts_ms"`)]
}

func TestTickSetsTheClock(t *testing.T) {
	e := newFormat(plain).NewEncoder()
	change := &Change{Op: OpTruncate, Table: itemTable("item", schemas.Column{Type: schemas.Int}), Source: someSource()}
	for range 2 {
		before := time.Now().UnixNano()
		e.Tick()
		after := time.Now().UnixNano()
		var clock struct {
			Millis int64 `json:"ts_ms"`
			Micros int64 `json:"ts_us"`
			Nanos  int64 `json:"ts_ns"`
		}
		if err := json.Unmarshal(mustEncode(t, e, change)[0].Value, &clock); err != nil {
			t.Fatal(err)
		}
		if clock.Nanos < before || clock.Nanos > after || clock.Micros != clock.Nanos/1e3 || clock.Millis != clock.Nanos/1e6 {
			t.Errorf("the clock is %+v, want one from %d to %d", clock, before, after)
		}
	}
}

func TestNullHandling(t *testing.T) {
	table := itemTable("item", schemas.Column{Type: schemas.Int, Nullable: true, Declared: &schemas.Declaration{Default: new("5")}})
	for nulls, want := range map[config.NullHandling][]string{
		config.NullsTruthful: {`"v":null`, `"snapshot":"false"`},
		config.NullsReplaced: {`"v":5`, `"snapshot":"false"`},
		config.NullsKept:     {`"v":null`, `"snapshot":null`},
	} {
		settings := plain
		settings.Value.Nulls = nulls
		change := &Change{Op: OpCreate, Table: table, After: item(1, schemas.Value{}), Source: someSource()}
		requireWords(t, string(mustEncode(t, newFormat(settings).NewEncoder(), change)[0].Value), want...)
	}
}

func requireWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from: %s", word, text)
		}
	}
}

var february31 = schemas.Value{Kind: schemas.KindCivil, Bits: uint64(schemas.NewCivil(2011, 2, 31, 1, 2, 3, 450000))}

func TestAStopSaysWhereAndWhatToDo(t *testing.T) {
	settings := plain
	settings.Types.Time = config.TimeConnect
	e := newFormat(settings).NewEncoder()
	for _, c := range []struct {
		column    schemas.Column
		good, bad schemas.Value
		words     []string
	}{
		{schemas.Column{Type: schemas.BigInt, Unsigned: true}, schemas.Value{Kind: schemas.KindUint}, schemas.Value{Kind: schemas.KindUint, Bits: 1 << 63},
			[]string{"9223372036854775808", "bigint.unsigned.handling.mode", "precise", "long"}},
		{schemas.Column{Type: schemas.DateTime, Scale: 2}, schemas.Value{Kind: schemas.KindCivil}, february31,
			[]string{"2011-02-31 01:02:03.45:", "event.converting.failure.handling.mode"}},
		{schemas.Column{Type: schemas.Time}, schemas.Value{Kind: schemas.KindDuration}, schemas.Value{Kind: schemas.KindDuration, Bits: 90_000e6},
			[]string{"25:00:00", "time.precision.mode"}},
		{schemas.Column{Type: schemas.Int}, schemas.IntValue(0), schemas.Value{}, []string{"NOT NULL", "snapshot.mode=recovery"}},
		{schemas.Column{Type: schemas.Vector}, schemas.Value{Kind: schemas.KindBytes}, schemas.Value{Kind: schemas.KindBytes, Bytes: []byte("odd")},
			[]string{"0x6f6464", "column.exclude.list"}},
	} {
		// Only the last of a key change's three records is at fault.
		change := &Change{Op: OpUpdate, Table: itemTable("item", c.column), Before: item(6, c.good), After: item(7, c.bad), Source: someSource()}
		records, err := encode(e, change)
		if err == nil || len(records) > 0 {
			t.Fatalf("%s gives %d records and the error %v", c.column.Type, len(records), err)
		}
		requireWords(t, err.Error(), append(c.words, "shop.item (id=7)", "column v", "mysql-bin.000001:13844", "02fc00000001:45")...)
	}
}

func TestAnExcludedColumnMattersOnlyInTheKey(t *testing.T) {
	e := NewFormat(plain, func(_, _, column string) bool { return column != "v" }, slog.Default()).NewEncoder()
	change := &Change{Op: OpCreate, Table: itemTable("item", schemas.Column{Type: "novel"}), After: item(1, schemas.Value{}), Source: someSource()}
	requireWords(t, string(mustEncode(t, e, change)[0].Value), `"after":{"id":1}`)

	change.Table = itemTable("item", schemas.Column{Type: "novel"})
	change.Table.Key = []string{"v"}
	_, err := encode(e, change)
	requireWords(t, fmt.Sprint(err), "column v of shop.item", "part of the key", "NOVEL", "table.exclude.list")
}

func TestStandInsAreLoggedSparingly(t *testing.T) {
	for mode, lines := range map[config.FailureMode]int{config.FailureWarns: 1, config.FailureSkips: 0} {
		var log bytes.Buffer
		settings := plain
		settings.Types.Unconvertible = mode
		e := NewFormat(settings, everyColumn, slog.New(slog.NewTextHandler(&log, nil))).NewEncoder()
		change := &Change{Op: OpCreate, Table: itemTable("item", schemas.Column{Type: schemas.Date, Nullable: true}), After: item(7, february31), Source: someSource()}
		for range 100 {
			requireWords(t, string(mustEncode(t, e, change)[0].Value), `"v":null`)
		}
		if strings.Count(log.String(), "\n") != lines || strings.Count(log.String(), "column v holds 2011-02-31") != lines {
			t.Errorf("mode %s should log %d lines, but logs: %s", mode, lines, &log)
		}
	}
}

func TestTopicNames(t *testing.T) {
	for name, want := range map[string]string{
		"a-b_c.D9":               "p.shop.a-b_c.D9",
		"华为 $":                   "p.shop.____",
		strings.Repeat("é", 300): "p.shop." + strings.Repeat("_", 242),
	} {
		if got := newFormat(plain).Topic(schemas.TableID{Database: "shop", Name: name}); got != want {
			t.Errorf("table %s has the topic %s, want %s", name, got, want)
		}
	}
}

func TestIdlePlansAreDropped(t *testing.T) {
	format := newFormat(plain)
	busy := itemTable("busy", schemas.Column{Type: schemas.Date})
	first, _ := format.planOf(busy, 0)
	for now := int64(0); now < 10*idleMillis; now += idleMillis / 10 {
		if _, err := format.planOf(itemTable("item", schemas.Column{Type: schemas.Date}), now); err != nil {
			t.Fatal(err)
		}
		if again, _ := format.planOf(busy, now); again != first {
			t.Fatal("a plan that is in use was made again")
		}
	}
	plans := 0
	for range format.plans.byTable.Range {
		plans++
	}
	if plans > 21 {
		t.Errorf("%d plans are kept", plans)
	}
}

func TestPlansMakeWayInAFullHeap(t *testing.T) {
	format := newFormat(plain)
	var tables []*schemas.Table
	for now := range int64(100) {
		tables = append(tables, new(*orders))
		p, err := format.planOf(tables[now], now)
		if err != nil {
			t.Fatal(err)
		}
		p.bytes.Store(leastRoom / 8)
	}
	for _, c := range []struct{ spare, kept int }{{0, 100}, {-10 * leastRoom / 8, 90}, {-1 << 30, 90}, {-leanHeap - 3*leastRoom*largeShare, 24}, {-leanHeap, 8}} {
		format.plans.sweep(100, int64(c.spare))
		for i, table := range tables {
			if _, kept := format.plans.byTable.Load(table); kept != (i >= 100-c.kept) {
				t.Fatalf("with %d bytes to spare, plan %d is kept: %v; want the last %d", c.spare, i, kept, c.kept)
			}
		}
	}
}

// Each table has names of its own, so a step that two compiles shared would show in the other's records.
func TestPlansAreCompiledAgainSideBySide(t *testing.T) {
	format, clock := newFormat(plain), regexp.MustCompile(`"ts_.s":\d+`)
	text := func(e *Encoder, c *Change) string {
		records, err := e.Records(c)
		text := fmt.Sprint(err)
		for _, r := range records {
			text += fmt.Sprintf("\n%s %s %s", r.Topic, r.Key, clock.ReplaceAll(r.Value, nil))
		}
		return text
	}
	wanted := map[*Change]string{}
	for n := range 8 {
		table := &schemas.Table{ID: schemas.TableID{Database: "db", Name: fmt.Sprint("t", n)}, Key: []string{fmt.Sprint("c", n, "_0")}}
		var before, after []schemas.Value
		for i := range 1 + 3*n {
			table.Columns = append(table.Columns, schemas.Column{Name: fmt.Sprint("c", n, "_", i), Type: schemas.Int})
			before, after = append(before, schemas.IntValue(int64(i))), append(after, schemas.IntValue(int64(i+n%2)))
		}
		for _, op := range []Op{OpCreate, OpUpdate, OpDelete} {
			c := &Change{Op: op, Table: table, Before: before, After: after, Source: someSource()}
			if wanted[c] = text(newFormat(plain).NewEncoder(), c); !strings.HasPrefix(wanted[c], "<nil>\n") {
				t.Fatal(wanted[c])
			}
		}
	}
	var encoders sync.WaitGroup
	for range 4 {
		encoders.Go(func() {
			e := format.NewEncoder()
			for range 20 {
				for c, want := range wanted {
					if got := text(e, c); got != want {
						t.Errorf("got  %s\nwant %s", got, want)
						return
					}
				}
				format.plans.sweep(math.MaxInt64, 0)
			}
		})
	}
	encoders.Wait()
}
