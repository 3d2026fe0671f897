package e2e

import (
	"encoding/json"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func TestOneRowFromMySQLToKafka(t *testing.T) {
	p := newPipeline(t, setup{})
	p.register()
	p.exec("INSERT INTO shop.item VALUES (1, 7, '华为')")

	records := stack.Must(p.broker.Await(1, p.topic("item")))(t)
	if len(records) != 1 {
		t.Fatalf("got %d records, want 1", len(records))
	}
	var event struct {
		Before, After json.RawMessage
		Op            string
		Source        struct{ Name, DB, Table, GTID string }
	}
	p.check(json.Unmarshal(records[0].Value, &event))
	gtid := stack.Must(p.db.Query("SELECT CONCAT(@@server_uuid, ':', SUBSTRING_INDEX(@@gtid_executed, '-', -1))"))(t)[0][0]
	for _, field := range []struct{ name, got, want string }{
		{"key", string(records[0].Key), `{"id":1}`},
		{"op", event.Op, "c"},
		{"before", string(event.Before), "null"},
		{"after", string(event.After), `{"id":1,"rev":7,"pad":"华为"}`},
		{"source", event.Source.Name + "." + event.Source.DB + "." + event.Source.Table, p.topic("item")},
		{"gtid", event.Source.GTID, gtid},
	} {
		if field.got != field.want {
			t.Errorf("%s is %s, want %s", field.name, field.got, field.want)
		}
	}
}
