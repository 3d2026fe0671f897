package envelope

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/linkedin/goavro/v2"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// test/transforms holds transforms to Connect's bytes. These tests cover what Connect cannot judge.

// chained returns an encoder whose transforms are each a class and its options, a line for each.
// A class is in io.debezium.transforms, or else one of Connect's with a $.
func chained(t testing.TB, transforms ...string) *Encoder {
	t.Helper()
	properties := map[string]string{
		"name": "n", "connector.class": config.MySQLConnector, "topic.prefix": "p", "database.hostname": "h", "database.user": "u",
		"database.server.id": "1", "extended.headers.enabled": "false",
		"key.converter": "JsonConverter", "key.converter.schemas.enable": "false",
		"value.converter": "JsonConverter", "value.converter.schemas.enable": "false",
	}
	for i, transform := range transforms {
		properties["transforms"] += fmt.Sprintf("t%d,", i)
		home := "io.debezium.transforms."
		if class, _, _ := strings.Cut(transform, "\n"); strings.Contains(class, "$") {
			home = "org.apache.kafka.connect.transforms."
		}
		for line := range strings.Lines("type=" + home + transform) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			properties[fmt.Sprintf("transforms.t%d.%s", i, key)] = value
		}
	}
	settings, err := config.ParseConnector(properties, nil)
	if err != nil {
		t.Fatal(err)
	}
	return newFormat(settings.Format).NewEncoder()
}

// published spells a change's records, or its error.
func published(e *Encoder, c Change) string {
	c.Source = someSource()
	records, err := e.Records(&c)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, r := range records {
		lines = append(lines, fmt.Sprintf("%s %s %s", r.Topic, r.Key, r.Value))
	}
	return strings.Join(lines, "; ")
}

// The expected records follow LegacyDeleteHandlingStrategy of Debezium 3.1.3.
func TestOlderDeleteOptions(t *testing.T) {
	const rewritten, nulled, tombstone = `p.shop.item {"id":1} {"id":1,"v":2,"__deleted":"true"}`, `p.shop.item {"id":1} null`, `p.shop.item {"id":1} `
	deletion := Change{Op: OpDelete, Table: itemTable("item", schemas.Column{Type: schemas.Int}), Before: item(1, schemas.IntValue(2))}
	for options, want := range map[string]string{
		"drop.tombstones=true":                                              "",
		"drop.tombstones=false":                                             tombstone,
		"delete.handling.mode=drop":                                         "",
		"delete.handling.mode=none":                                         nulled,
		"delete.handling.mode=none\ndrop.tombstones=false":                  nulled + "; " + tombstone,
		"delete.handling.mode=rewrite":                                      rewritten,
		"delete.handling.mode=rewrite\ndrop.tombstones=false":               rewritten + "; " + tombstone,
		"delete.handling.mode=rewrite\ndelete.tombstone.handling.mode=drop": "",
	} {
		if got := published(chained(t, "ExtractNewRecordState\n"+options), deletion); got != want {
			t.Errorf("%q gives %s, want %s", options, got, want)
		}
	}
}

func TestUnwrapTellsTheCommitTimeFromTheClock(t *testing.T) {
	e := chained(t, "ExtractNewRecordState\nadd.fields=source.ts_ms,ts_ms")
	got := published(e, Change{Op: OpCreate, Table: itemTable("item", schemas.Column{Type: schemas.Int}), After: item(1, schemas.IntValue(2))})
	if want := fmt.Sprintf(`"__source_ts_ms":1798883702248,"__ts_ms":%d}`, e.now()); !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want it to end %s", got, want)
	}
}

func TestExpressions(t *testing.T) {
	rows := orderRows(2)
	rows[1][0], rows[1][3].Bits = rows[0][0], 1250
	update := Change{Op: OpUpdate, Table: orders, Before: rows[0], After: rows[1]}
	const unmoved = "p.bench.orders {"
	for expression, want := range map[string]string{
		`value.op == "u" && value.before.status != value.after.status ? "moved." + value.after.status : nil`:           "moved.paid {",
		`value.after.amount == 12.5 && key.id % 2 == 0 && value.before.note == nil ? "exact" : nil`:                    "exact {",
		`value.source.table in ["orders"] && valueSchema.name endsWith ".Envelope" ? upper(topic) : nil`:               "P.BENCH.ORDERS {",
		`value.after["status"] matches "^p" && "id" in keySchema.fields ? "named" : nil`:                               "named {",
		`value?.ddl.more ?? value.transaction?.id ?? header.absent?.value`:                                             unmoved,
		`"note" in value.after && len(key) == 1 && value.before != value.after && key == {id: key.id} ? "whole" : nil`: "whole {",
		`let row = value.after; row.stats`: `has no field "stats"`,
		`value.source.snapshot`:            "false {",
		`value.after.stats`:                `transform t0: its expression fails: the record has no field "stats"`,
		`value.transaction.id`:             `it reads "id" of nil`,
		`value.after.quantity`:             "its expression gives int",
		`value.after.city`:                 `the transforms give the topic "上海"`,
		`"__binwire-state-mine"`:           "which is a connector's state topic",
	} {
		if got := published(chained(t, "ContentBasedRouter\nlanguage=expr\ntopic.expression="+expression), update); !strings.Contains(got, want) {
			t.Errorf("%s gives %.300s, want %s", expression, got, want)
		}
	}
}

func TestARouterThatMovesNothingDoesNotLetATableIntoTheWorkersTopic(t *testing.T) {
	settings, err := config.ParseConnector(map[string]string{
		"name": "n", "connector.class": config.MySQLConnector, "topic.prefix": "p", "database.hostname": "h", "database.user": "u", "database.server.id": "1",
		"transforms": "r", "transforms.r.type": "io.debezium.transforms.ContentBasedRouter", "transforms.r.language": "expr", "transforms.r.topic.expression": "nil",
	}, &config.Worker{Configs: config.StorageTopic{Name: "p.shop.item"}})
	if err != nil {
		t.Fatal(err)
	}
	change := Change{Op: OpCreate, Table: itemTable("item", schemas.Column{Type: schemas.Int}), After: item(1, schemas.IntValue(2))}
	requireWords(t, published(newFormat(settings.Format).NewEncoder(), change), "the worker keeps its own records")
}

var outboxTable = &schemas.Table{
	ID: schemas.TableID{Database: "shop", Name: "outbox"}, Key: []string{"id"},
	Columns: []schemas.Column{
		{Name: "id", Type: schemas.Int}, {Name: "aggregatetype", Type: schemas.VarChar},
		{Name: "aggregateid", Type: schemas.Int}, {Name: "payload", Type: schemas.VarChar},
	},
}

const expandingOutbox = "outbox.EventRouter\ntable.expand.json.payload=true\n"

func outboxEvent(payload string) Change {
	return Change{Op: OpCreate, Table: outboxTable, Source: someSource(), After: []schemas.Value{
		schemas.IntValue(1), schemas.TextValue([]byte("order")), schemas.IntValue(2), schemas.TextValue([]byte(payload)),
	}}
}

func randomJSON(random *rand.Rand, depth int) any {
	switch kind := random.IntN(8); {
	case depth == 0 || kind < 2 && depth < 4:
		object := map[string]any{}
		for range random.IntN(4) {
			object[[]string{"a", "b", "", "}\"é"}[random.IntN(4)]] = randomJSON(random, depth+1)
		}
		return object
	case kind == 2 && depth < 4:
		items := make([]any, random.IntN(3))
		for i := range items {
			items[i] = randomJSON(random, depth+1)
		}
		return items
	default:
		return []any{nil, true, "<\n🌵", float64(random.IntN(9)), 1e12, random.Float64()}[random.IntN(6)]
	}
}

// withoutNulls drops the null members, which an array's objects get for each other's.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			if withoutNulls(member) == nil {
				delete(value, name)
			}
		}
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	}
	return value
}

func TestExpandedPayloadsKeepEveryValue(t *testing.T) {
	e := chained(t, expandingOutbox+"table.json.payload.null.behavior=optional_bytes\ntable.json.payload.empty.array.behavior=optional_string")
	random, expanded := rand.New(rand.NewPCG(7, 7)), 0
	for range 10_000 {
		want := randomJSON(random, 0)
		payload, _ := json.Marshal(want)
		text := strings.TrimPrefix(published(e, outboxEvent(string(payload))), "outbox.event.order 2 ")
		var got any
		if err := json.Unmarshal([]byte(text), &got); err != nil {
			t.Fatalf("%s gives %s", payload, text)
		}
		if got == string(payload) {
			continue
		}
		if expanded++; !reflect.DeepEqual(withoutNulls(got), withoutNulls(want)) {
			t.Fatalf("%s gives %s", payload, text)
		}
	}
	if expanded < 8000 {
		t.Errorf("only %d payloads were expanded", expanded)
	}
}

func TestPayloadsThatStayText(t *testing.T) {
	var sparse strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&sparse, `{"k%d":1},`, i)
	}
	e := chained(t, expandingOutbox)
	for _, payload := range []string{
		``, `[1]`, `{`, `{"a":1,}`, `{"a":99999999999999999999}`, `{"a":1e999}`, `{"a":"\ud800"}`,
		strings.Repeat(`{"a":`, 2000) + "1" + strings.Repeat("}", 2000), `{"a":[` + sparse.String() + `{}]}`,
	} {
		want, _ := json.Marshal(payload)
		if got := published(e, outboxEvent(payload)); got != "outbox.event.order 2 "+string(want) {
			t.Errorf("%.50s gives %.200s", payload, got)
		}
	}
}

func TestChainsServeAvro(t *testing.T) {
	deletion := Change{Op: OpDelete, Table: itemTable("item", schemas.Column{Type: schemas.Int}), Before: item(1, schemas.IntValue(2)), Source: someSource()}
	for _, c := range []struct {
		chain  []string
		change Change
		want   string
	}{
		{
			[]string{"ExtractNewRecordState\ndelete.handling.mode=rewrite\nadd.fields=op", "ByLogicalTableRouter\ntopic.regex=.*\ntopic.replacement=all"},
			deletion, `all map[__deleted:map[string:true] __op:map[string:d] id:1 v:2]`,
		},
		{
			[]string{expandingOutbox}, outboxEvent(`{"id":7,"lines":[{"sku":"x"},{"count":2}]}`),
			`outbox.event.order map[payload:map[id:map[int:7] lines:map[array:[` +
				`map[payload.lines:map[count:<nil> sku:map[string:x]]] map[payload.lines:map[count:map[int:2] sku:<nil>]]]]]]`,
		},
		{[]string{"outbox.EventRouter"}, outboxEvent("plain"), `outbox.event.order plain`},
	} {
		settings := chained(t, c.chain...).format.settings
		settings.Value = avroConverter(config.NullsTruthful)
		f := newFormat(settings)
		var records []Record
		texts := identified(t, f, func() (err error) { records, err = f.NewEncoder().Records(&c.change); return err })
		codec, err := goavro.NewCodec(texts[0])
		if err != nil {
			t.Fatal(err)
		}
		value, rest, err := codec.NativeFromBinary(records[0].Value[5:])
		if got := fmt.Sprint(records[0].Topic, " ", value); err != nil || len(rest) > 0 || got != c.want {
			t.Errorf("%q gives %s and %d more bytes (%v), want %s", c.chain, got, len(rest), err, c.want)
		}
	}
}

func TestDeadLettersWithholdWhatTransformsHide(t *testing.T) {
	const unwrap = "ExtractNewRecordState"
	event := outboxEvent(`{"pin":"hunter2"}`)
	for _, c := range []struct {
		chain    []string
		withheld string
	}{
		{[]string{unwrap, "MaskField$Value\nfields=id,payload"}, "[id payload]"},
		{[]string{unwrap, "ReplaceField$Value\nexclude=id,payload"}, "[payload]"},
		{[]string{unwrap, "ReplaceField$Value\ninclude=aggregateid"}, "[aggregatetype payload]"},
		{[]string{unwrap, "ReplaceField$Value\nrenames=payload:body", "MaskField$Value\nfields=body"}, "[payload]"},
		{[]string{"Flatten$Value\ndelimiter=_", "MaskField$Value\nfields=after_payload"}, "[payload]"},
		{[]string{expandingOutbox, "MaskField$Value\nfields=pin"}, "[payload]"},
		{[]string{"ReplaceField$Value\ninclude=after,op", "ReplaceField$Key\ninclude=id"}, "[]"},
	} {
		text, err := chained(t, c.chain...).format.DeadLetter(&event, errRequired, 1<<20)
		var got letter
		if err == nil {
			err = json.Unmarshal(text, &got)
		}
		if err != nil || fmt.Sprint(got.Withheld) != c.withheld || len(got.After)+len(got.Withheld) != len(event.After) {
			t.Errorf("%q gives %s (%v), want it without %s", c.chain, text, err, c.withheld)
		}
	}
}

func TestBranchesOfWideTablesShareOneBound(t *testing.T) {
	const tables, columns, patterns, mostBytes = 4, 150, 500, 24 << 20
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	e, random, start := chained(t, "ExtractChangedRecordState\nheader.changed.name=changed"), rand.New(rand.NewPCG(7, 7)), heap()
	for n := range tables {
		update := Change{Op: OpUpdate, Table: &schemas.Table{ID: schemas.TableID{Database: "shop", Name: fmt.Sprint("wide", n)}}, Source: someSource()}
		for i := range columns {
			update.Table.Columns = append(update.Table.Columns, schemas.Column{Name: fmt.Sprint("column", i), Type: schemas.Int})
			update.Before, update.After = append(update.Before, schemas.IntValue(0)), append(update.After, schemas.IntValue(0))
		}
		for range patterns {
			update.After[random.IntN(columns)].Bits ^= 1
			if err := e.Encode(&update, discard); err != nil {
				t.Fatal(err)
			}
		}
	}
	if held := heap() - start; held > mostBytes {
		t.Errorf("the encoder holds %d MiB", held>>20)
	}
	runtime.KeepAlive(e)
}

func commonChains(t testing.TB) map[string]func() error {
	rows, event := orderRows(2), outboxEvent(`{"id":7,"total":12.5,"note":"a \"b\"","lines":[{"sku":"x","count":1},{"sku":"y","count":2}]}`)
	update := Change{Op: OpUpdate, Table: orders, Before: rows[0], After: rows[1], Source: someSource()}
	run := func(c Change, transforms ...string) func() error {
		e := chained(t, transforms...)
		return func() error { return e.Encode(&c, discard) }
	}
	return map[string]func() error{
		"unwrap and route": run(update,
			"ExtractNewRecordState\ndelete.tombstone.handling.mode=rewrite\nadd.fields=op,source.ts_ms\nadd.headers=pos\nroute.by.field=status",
			"ByLogicalTableRouter\ntopic.regex=(.*)\ntopic.replacement=all.$1"),
		"outbox":          run(event, "outbox.EventRouter"),
		"expanded outbox": run(event, expandingOutbox),
	}
}

func BenchmarkCommonChains(b *testing.B) {
	for name, encode := range commonChains(b) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := encode(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestEveryRowFailsThatGivesARequiredFieldANullOfItsSource(t *testing.T) {
	e := chained(t, "ExtractNewRecordState\nadd.headers=source.gtid", "HeaderToValue\nheaders=__source_gtid\nfields=v\noperation=move")
	table, source := itemTable("item", schemas.Column{Type: schemas.VarChar}), someSource()
	source.HasGTID = false
	for row := range 2 {
		records, err := e.Records(&Change{Op: OpCreate, Table: table, After: item(1, schemas.TextValue([]byte("a"))), Source: source, Row: row})
		if !errors.Is(err, errNullResult) {
			t.Errorf("row %d: got %v, want a refusal", row, err)
		}
		for _, r := range records {
			t.Errorf("row %d is published as %s", row, r.Value)
		}
	}
}
