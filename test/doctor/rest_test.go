package doctor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/test/doctor/clinic"
	"github.com/binwire/binwire/test/stack"
)

func post[Reply any](t *testing.T, worker *stack.Worker, path string, body any) (reply Reply) {
	t.Helper()
	stack.Check(t, worker.Call(http.MethodPost, "/doctor/"+path, body, &reply))
	return reply
}

func wantRefusal(t *testing.T, worker *stack.Worker, path string, body any, code int, words string) {
	t.Helper()
	err := worker.Call(http.MethodPost, "/doctor/"+path, body, nil)
	if refusal, ok := errors.AsType[*stack.HTTPError](err); !ok || refusal.Code != code || !strings.Contains(refusal.Body, words) || strings.Contains(refusal.Body, "-secret") {
		t.Errorf("%s: got %v, want %d about %q", path, err, code, words)
	}
}

func TestREST(t *testing.T) {
	t.Parallel()
	worker := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Properties: []string{
		"config.providers=file", "config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider",
	}}))(t)
	for name, test := range map[string]func(*testing.T, *stack.Worker){
		"running": besideARunningConnector, "tables": listTables, "preview": previewForms, "secrets": previewHidesSecrets, "writes": previewWritesNothing,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, worker)
		})
	}
}

func besideARunningConnector(t *testing.T, worker *stack.Worker) {
	c := shop(t, "running").As("running", clinic.Replication, "SELECT ON running.*")
	if db.IsMariaDB() {
		c.Run("GRANT REPLICATION MASTER ADMIN ON *.* TO running")
	}
	c.Connector = c.Connector.With(stack.Config{
		"name": "running", "topic.prefix": "running", "column.mask.with.3.chars": "running.people.email", "column.exclude.list": "running.people.ssn",
		"transforms": "unwrap,route", "transforms.unwrap.type": "io.debezium.transforms.ExtractNewRecordState",
		"transforms.route.type": "org.apache.kafka.connect.transforms.RegexRouter", "transforms.route.regex": `.*\.people`, "transforms.route.replacement": "folk",
	})
	sample := post[doctor.Sample](t, worker, "preview", c.Connector)
	if topics := slices.Concat(topicsWith(t, "running"), topicsWith(t, "folk")); len(topics) > 0 {
		t.Errorf("a preview has made the topics %q", topics)
	}
	stack.Check(t, worker.Register("running", c.Connector))
	published, shown := stack.Must(broker.Await(1, "folk"))(t)[0], sample.Records[0]
	if shown.Topic != "folk" || shown.Key.Text != string(published.Key) || shown.Value.Text != string(published.Value) || strings.Contains(shown.Value.Text, "ann@") {
		t.Errorf("the preview is %+v %+v, and the record %s %s", shown.Key, shown.Value, published.Key, published.Value)
	}

	readers := func() [][]string {
		return stack.Must(db.Query("SELECT id FROM information_schema.processlist WHERE user='running' AND command LIKE 'Binlog Dump%' ORDER BY id LIMIT 1"))(t)
	}
	before := readers()
	masked := c.Connector.With(stack.Config{"database.password": config.Mask})
	if report := post[doctor.Report](t, worker, "findings", masked); len(report.Findings) > 0 || clinic.State(&report, "server-id") != doctor.Passed {
		t.Errorf("a connector is no rival of its own: %+v", report)
	}
	if again := post[doctor.Sample](t, worker, "preview", masked); again.Records[0].Value.Text != shown.Value.Text {
		t.Errorf("with the stored password, the preview is %+v", again)
	}
	c.Connector["name"] = "rival"
	c.Cure(doctor.ServerIDTaken, doctor.Fault)
	if len(before) != 1 || !reflect.DeepEqual(readers(), before) {
		t.Errorf("the connector's stream was %q, and is %q", before, readers())
	}
	keepsItsPassword(t, worker, masked)
}

func keepsItsPassword(t *testing.T, worker *stack.Worker, masked stack.Config) {
	port, _ := clinic.Listen(t, "SSH-2.0-elsewhere\r\n") // a visit would give a finding, or a 502
	for _, edit := range []stack.Config{{"database.port": port}, {"database.hostname": "localhost"}, {"database.ssl.mode": "disabled"}, {"name": "another"}, {"name": ""}} {
		edited := masked.With(edit)
		report := post[doctor.Report](t, worker, "findings", edited)
		if clinic.State(&report, "mysql") != doctor.Skipped || !strings.Contains(fmt.Sprint(report), "the secret itself") || strings.Contains(fmt.Sprint(report), "-secret") {
			t.Errorf("%v: %+v", edit, report)
		}
		wantRefusal(t, worker, "tables", edited, http.StatusBadRequest, "send the secret itself")
		wantRefusal(t, worker, "preview", edited, http.StatusBadRequest, "send the secret itself")
	}
}

func listTables(t *testing.T, worker *stack.Worker) {
	c := shop(t, "listed").As("lister", "SELECT ON listed.*")
	names := []string{"Orders", "a,b|.*", "<img src=x>", "ordersx"}
	for _, name := range names {
		c.Run("CREATE TABLE listed.`" + name + "` (n INT)")
	}
	c.Run("CREATE VIEW listed.v AS SELECT 1", "ANALYZE TABLE listed.people")
	login := stack.Config{}
	for _, key := range []string{"hostname", "port", "user", "password"} {
		login["database."+key] = c.Connector["database."+key]
	}
	all := post[doctor.Listing](t, worker, "tables", login)
	want := doctor.ListedTable{Database: "listed", Table: "people", Key: []string{"id"}, Rows: 1, Captured: true, Include: `listed\.people`}
	if all.Total != 6 || len(all.Tables) != 6 || !reflect.DeepEqual(all.Tables[5], want) || len(all.Tables[0].Key) > 0 || all.Databases[0].Tables != 6 {
		t.Fatalf("%+v", all)
	}
	for _, table := range all.Tables {
		ticked := post[doctor.Listing](t, worker, "tables?captured=true", login.With(stack.Config{"table.include.list": table.Include}))
		if ticked.Captured != 1 || ticked.Tables[0].Table != table.Table {
			t.Errorf("%s has to capture %s alone: %+v", table.Include, table.Table, ticked)
		}
	}
	if page := post[doctor.Listing](t, worker, "tables?search=D.ORD&offset=1&limit=1", login); page.Matching != 3 || len(page.Tables) != 1 || page.Tables[0].Table != "orders" {
		t.Errorf("%+v", page)
	}
	if page := post[doctor.Listing](t, worker, "tables?offset=99", login); page.Tables == nil || len(page.Tables) > 0 {
		t.Errorf("%+v", page)
	}
	wantRefusal(t, worker, "tables?limit=-1", login, http.StatusBadRequest, "limit")
	wantRefusal(t, worker, "tables", []byte("a=b"), http.StatusBadRequest, "JSON")
	wantRefusal(t, worker, "tables", stack.Config{}, http.StatusBadRequest, "database.hostname")
	wantRefusal(t, worker, "tables", login.With(stack.Config{"database.password": "wrong-secret"}), http.StatusBadGateway, "Access denied")
}

func previewForms(t *testing.T, worker *stack.Worker) {
	connector := shop(t, "forms").Connector
	preview := func(query string, more stack.Config) doctor.Sample {
		return post[doctor.Sample](t, worker, "preview"+query, connector.With(more))
	}
	if sample := preview("?database=forms&table=orders", nil); !sample.Empty || sample.Dropped {
		t.Errorf("%+v", sample)
	}
	avro := preview("", stack.Config{
		"value.converter": "io.confluent.connect.avro.AvroConverter", "value.converter.schema.registry.url": "http://127.0.0.1:" + clinic.ClosedPort(t),
	}).Records[0]
	var event struct{ After map[string]any }
	decoder := json.NewDecoder(bytes.NewReader([]byte(avro.Value.Text)))
	decoder.UseNumber()
	stack.Check(t, decoder.Decode(&event))
	if avro.Key.Format != "json" || avro.Value.Format != "avro" || !strings.Contains(avro.Value.Schema, `"Envelope"`) ||
		event.After["id"] != json.Number("9007199254740993") || event.After["note"] != "<b>née</b>" {
		t.Errorf("%+v", avro.Value)
	}
	selected := preview("", stack.Config{
		"snapshot.select.statement.overrides": "forms.people", "snapshot.select.statement.overrides.forms.people": "SELECT id, 'none' AS email FROM people",
	})
	if text := selected.Records[0].Value.Text; !strings.Contains(text, `"email":"none"`) || strings.Contains(text, "078051120") {
		t.Errorf("the preview has not been read through the override: %s", text)
	}
	if sample := preview("", stack.Config{"transforms": "drop", "transforms.drop.type": "org.apache.kafka.connect.transforms.Filter"}); !sample.Dropped {
		t.Errorf("%+v", sample)
	}
	wantRefusal(t, worker, "preview", connector.With(stack.Config{"column.mask.with.3.char": "forms.people.ssn"}), http.StatusBadRequest, "did you mean")
	wantRefusal(t, worker, "preview?database=forms&table=people", connector.With(stack.Config{"table.exclude.list": "forms.people"}), http.StatusBadRequest, "does not pass")
	wantRefusal(t, worker, "preview?database=mysql&table=user", connector, http.StatusBadRequest, "sees no table")
}

func previewHidesSecrets(t *testing.T, worker *stack.Worker) {
	const insert = "org.apache.kafka.connect.transforms.Insert"
	connector := shop(t, "inserted").Connector.With(stack.Config{
		"name": "inserted", "topic.prefix": "inserted", "transforms": "token,provided,plain",
		"transforms.token.type": insert + "Header", "transforms.token.header": "token", "transforms.token.value.literal": "stored-secret",
		"transforms.plain.type": insert + "Header", "transforms.plain.header": "plain", "transforms.plain.value.literal": "open",
		"transforms.provided.type": insert + "Field$Value", "transforms.provided.static.field": "tag",
		"transforms.provided.static.value": "${file:" + save(t, "secrets.properties", stack.Config{"tag": "provided-secret"}) + ":tag}",
	})
	stack.Check(t, worker.Create("inserted", connector))
	var read stack.Config
	stack.Check(t, worker.Call(http.MethodGet, "/connectors/inserted/config", nil, &read))
	shown := string(post[json.RawMessage](t, worker, "preview", read))
	if strings.Contains(shown, "-secret") || strings.Count(shown, config.Mask) != 2 || !strings.Contains(shown, `"text":"open"`) {
		t.Errorf("the preview is %s", shown)
	}
}

func previewWritesNothing(t *testing.T, worker *stack.Worker) {
	c := shop(t, "written")
	c.Run("CREATE FUNCTION written.f() RETURNS INT DETERMINISTIC BEGIN INSERT IGNORE INTO written.orders VALUES (1); RETURN 1; END")
	wantRefusal(t, worker, "preview?database=written&table=people", c.Connector.With(stack.Config{
		"snapshot.select.statement.overrides": "written.people", "snapshot.select.statement.overrides.written.people": "SELECT id, written.f() AS note FROM people",
	}), http.StatusBadRequest, "READ ONLY")
	if rows := stack.Must(db.Query("SELECT id FROM written.orders"))(t); len(rows) > 0 {
		t.Errorf("the preview has written %q", rows)
	}
}
