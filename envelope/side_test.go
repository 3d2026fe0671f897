package envelope

import (
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

func parsedFormat(t *testing.T, more map[string]string) *Format {
	t.Helper()
	properties := map[string]string{
		"name": "n", "connector.class": config.MySQLConnector, "topic.prefix": "p", "snapshot.mode": "no_data",
		"database.hostname": "unused", "database.user": "unused", "database.server.id": "1",
	}
	maps.Copy(properties, more)
	settings, err := config.ParseConnector(properties, &config.Worker{})
	if err != nil {
		t.Fatal(err)
	}
	return NewFormat(settings.Format, settings.Filter.Column, slog.New(slog.DiscardHandler))
}

func TestEventsAreCountedAsTheyArePublished(t *testing.T) {
	table, random := itemTable("item", schemas.Column{Type: schemas.Int}), rand.New(rand.NewPCG(1, 2))
	coin := func() bool { return random.IntN(2) == 0 }
	for range 200 {
		settings := plain
		settings.Transactions, settings.SkipUnchanged, settings.Tombstones = true, coin(), coin()
		settings.Skipped = config.Operations{Create: coin(), Update: random.IntN(4) == 0, Delete: coin()}
		e, preceding := newFormat(settings).NewEncoder(), EventCount{Total: 7}
		for range 10 {
			c := &Change{Op: []Op{OpCreate, OpUpdate, OpUpdate, OpDelete}[random.IntN(4)], Table: table, Source: someSource(), Preceding: preceding}
			c.Before, c.After = item(random.Int64N(2), schemas.IntValue(random.Int64N(2))), item(0, schemas.IntValue(0))
			want := preceding.Plus(e.Events(c))
			for _, record := range mustEncode(t, e, c) {
				if record.Value == nil {
					continue
				}
				var event struct {
					Transaction struct {
						Total int64 `json:"total_order"`
						Table int64 `json:"data_collection_order"`
					}
				}
				preceding = preceding.Plus(1)
				if err := json.Unmarshal(record.Value, &event); err != nil || EventCount(event.Transaction) != preceding {
					t.Fatalf("%s: want the orders %v (%v)", record.Value, preceding, err)
				}
			}
			if preceding != want {
				t.Fatalf("%+v under %+v: published up to %v, and counted up to %v", c, settings, preceding, want)
			}
		}
	}
}

func TestAChangeOfAnUnpublishedKeyIsAChange(t *testing.T) {
	e := parsedFormat(t, map[string]string{"skip.messages.without.change": "true", "column.exclude.list": `.*\.id`}).NewEncoder()
	table, v := itemTable("item", schemas.Column{Type: schemas.Int}), schemas.IntValue(0)
	if records := mustEncode(t, e, &Change{Op: OpUpdate, Table: table, Before: item(1, v), After: item(2, v), Source: someSource()}); len(records) != 3 {
		t.Errorf("got %d records, want a delete, its tombstone and a create", len(records))
	}
}

func TestASnapshotRowIsInNoTransaction(t *testing.T) {
	e := parsedFormat(t, map[string]string{"provide.transaction.metadata": "true"}).NewEncoder()
	records := mustEncode(t, e, &Change{
		Op: OpRead, Table: itemTable("item", schemas.Column{Type: schemas.Int}), After: item(1, schemas.IntValue(2)),
		Source: &Source{Thread: NoThread, Snapshot: SnapshotLastInTable},
	})
	for _, want := range []string{`{"before":null,"after":{"id":1,"v":2},`, `"snapshot":"last_in_data_collection"`, `"transaction":null,"op":"r"`} {
		if len(records) != 1 || records[0].Role != RoleRead || !strings.Contains(string(records[0].Value), want) {
			t.Errorf("%+v lacks %s", records, want)
		}
	}
}

func TestNothingButTheKeyShowsAConcealedValue(t *testing.T) {
	table := itemTable("item", schemas.Column{Type: schemas.VarChar, Length: 20, Charset: "utf8mb4"})
	source := someSource()
	source.Query = "INSERT INTO item VALUES (1, 'secret')"
	c := &Change{Op: OpCreate, Table: table, After: item(1, schemas.TextValue([]byte("secret"))), Source: source}
	for _, rule := range []string{"column.mask.with.3.chars", "column.mask.hash.v2.MD5.with.salt.s", "column.truncate.to.2.chars", "column.exclude.list"} {
		excludes := rule == "column.exclude.list"
		table.Key = map[bool][]string{false: {"id", "v"}, true: {"id"}}[excludes] // the column lists do not apply to a key
		f := parsedFormat(t, map[string]string{rule: `shop\.item\.v`, "include.query": map[bool]string{false: "true"}[excludes]})
		letter, err := f.DeadLetter(c, errors.New(f.Describe(c)), 1000)
		shown := string(letter) + string(mustEncode(t, f.NewEncoder(), c)[0].Value)
		if err != nil || strings.Contains(shown, "secret") || !strings.Contains(shown, `"withheld":["v"]`) {
			t.Errorf("%s: %s (%v)", rule, shown, err)
		}
	}
}

func TestADeadLetterFitsAndHoldsOnlyWholeValues(t *testing.T) {
	table, f, random := itemTable("item", schemas.Column{Type: schemas.Text}), newFormat(plain), rand.New(rand.NewPCG(3, 4))
	for range 500 {
		before, after := strings.Repeat("\"é\n", random.IntN(100)), strings.Repeat("x", random.IntN(600))
		c := &Change{Op: OpUpdate, Table: table, Source: someSource()}
		c.Before, c.After = item(1, schemas.TextValue([]byte(before))), item(1, schemas.TextValue([]byte(after)))
		room := 400 + random.IntN(1200)
		text, err := f.DeadLetter(c, errors.New("why"), room)
		var got letter
		if err := errors.Join(err, json.Unmarshal(text, &got)); err != nil || len(text) > room || got.After["id"] != "1" {
			t.Fatalf("in %d bytes: %s (%v)", room, text, err)
		}
		left := strings.Join(got.TooLarge, " ")
		if (got.Before["v"] == before) == strings.Contains(left, "before.v") || (got.After["v"] == after) == strings.Contains(left, "after.v") {
			t.Fatalf("a value is neither whole nor named as left out: %s", text)
		}
	}
}
