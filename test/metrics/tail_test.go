package metrics_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/test/stack"
)

// watcher follows a live tail.
type watcher struct {
	*trial
	query, cursor string
}

func (t *trial) watch(table string) *watcher {
	w := &watcher{trial: t, query: "tail?table=" + table}
	w.cursor = get[connector.TailPage](t, w.query).Cursor
	return w
}

// next waits until the tail has shown or passed over that many changes.
func (w *watcher) next(count int64) (shown []*connector.TailChange) {
	w.Helper()
	var seen int64
	awaitEqual(w, count, func() int64 {
		page := get[connector.TailPage](w.trial, w.query+"&cursor="+w.cursor)
		w.cursor, shown, seen = page.Cursor, append(shown, page.Changes...), seen+page.PassedOver+int64(len(page.Changes))
		return seen
	})
	return shown
}

func TestTheTailShowsWhatSelectDoesAndNothingThatTheTopicHides(test *testing.T) {
	test.Parallel()
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"id":1}`)
	}))
	test.Cleanup(registry.Close)
	t := newTrial(test, db, "tailed")
	t.exec("CREATE TABLE item (id BIGINT UNSIGNED PRIMARY KEY, price DECIMAL(30,10), seen DATETIME(6), note TEXT, story MEDIUMTEXT," +
		"starred VARCHAR(20), short VARCHAR(20), excluded VARCHAR(20), blanked VARCHAR(20), replaced VARCHAR(20))")
	t.register(stack.Config{
		"value.converter": "io.confluent.connect.avro.AvroConverter", "value.converter.schema.registry.url": registry.URL,
		"bigint.unsigned.handling.mode": "precise", "include.schema.changes": "false",
		"column.mask.with.3.chars": ".*starred", "column.truncate.to.2.chars": ".*short", "column.exclude.list": ".*excluded",
		"transforms": "unwrap,rename,mask", "transforms.unwrap.type": "io.debezium.transforms.ExtractNewRecordState",
		"transforms.rename.type": "org.apache.kafka.connect.transforms.ReplaceField$Value", "transforms.rename.exclude": "replaced",
		"transforms.rename.renames":                        "blanked:renamed",
		"transforms.unwrap.delete.tombstone.handling.mode": "rewrite",
		"transforms.mask.type":                             "org.apache.kafka.connect.transforms.MaskField$Value", "transforms.mask.fields": "renamed",
	})
	tail := t.watch("")
	t.exec("INSERT INTO item VALUES (18446744073709551615, 12345678901234567890.0123456789, '2026-01-02 03:04:05.678901', NULL, REPEAT('€', 5000)," +
		"'hunter2', 'hunter2', 'hunter2', 'hunter2', 'hunter2')")
	was := stack.Must(db.Query("SELECT id, price, seen FROM tailed.item"))(t)[0]
	t.exec("UPDATE item SET note = '<b>', story = CONCAT(story, 'x'), starred = 'hunter3', short = 'hunter3', blanked = 'hunter3'; DELETE FROM item")
	changes := tail.next(3)

	start := strings.Repeat("€", 341)
	want := []connector.TailColumn{
		{Name: "id", Key: true, Before: &was[0], After: &was[0]},
		{Name: "price", Before: &was[1], After: &was[1]},
		{Name: "seen", Before: &was[2], After: &was[2]},
		{Name: "note", After: new("<b>"), Changed: true},
		{Name: "story", Before: &start, After: &start, Changed: true, Cut: true},
		{Name: "starred", Before: new("***"), After: new("***")},
		{Name: "short", Before: new("hu"), After: new("hu")},
		{Name: "blanked", Masked: true},
	}
	if diff := cmp.Diff(want, changes[1].Columns); diff != "" {
		t.Errorf("the update (-want +got):\n%s", diff)
	}
	for i, op := range []string{"create", "update", "delete"} {
		if c := changes[i]; c.Op != op || c.Table != "tailed.item" {
			t.Errorf("change %d is %+v", i, c)
		}
	}
	if text := string(stack.Must(json.Marshal(changes))(t)); strings.Contains(text, "hunter") {
		t.Errorf("a hidden value is shown: %s", text)
	}
}

func TestTheTailSamplesAndAccountsForTheRest(test *testing.T) {
	test.Parallel()
	t := newTrial(test, db, "flooded")
	t.exec("CREATE TABLE busy (id INT PRIMARY KEY); CREATE TABLE quiet (id INT PRIMARY KEY)")
	t.register(nil)
	all, quiet := t.watch(""), t.watch("flooded.quiet")
	t.exec("BEGIN;" + fill("busy", 1, 5000) + "INSERT INTO quiet VALUES (7);" + fill("busy", 5001, 10_000) + "COMMIT")
	t.await(10_001, 10_001, "binwire_rows_total") // while nobody reads the tail

	if shown := all.next(10_001); len(shown) == 0 || len(shown) > 200 {
		t.Errorf("%d changes are shown", len(shown))
	}
	if shown := quiet.next(1); len(shown) != 1 || *shown[0].Columns[0].After != "7" {
		t.Errorf("the quiet table's tail has %+v", shown)
	}
}
