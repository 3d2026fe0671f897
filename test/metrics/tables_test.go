package metrics_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/worker"
	"github.com/binwire/binwire/test/stack"
)

type tableList struct {
	Total, Matched int
	Tables         []struct {
		Table    string
		Rows     connector.RowCounts
		Snapshot struct{ State string }
	}
}

func (l tableList) names() (names []string) {
	for _, table := range l.Tables {
		names = append(names, table.Table)
	}
	return names
}

func TestCountsAreThoseOfTheTopic(test *testing.T) {
	test.Parallel()
	for name, mode := range map[string]string{"plain": "disabled", "atomic": "enabled"} {
		test.Run(name, func(test *testing.T) {
			test.Parallel()
			t := newTrial(test, db, name, "exactly.once.source.support="+mode)
			t.exec("CREATE TABLE item (id INT PRIMARY KEY, n INT); CREATE TABLE empty_one (id INT PRIMARY KEY);" + fill("item", 1, 30))
			t.register(stack.Config{
				"snapshot.mode": "initial", "skipped.operations": "none", "tombstones.on.delete": "false", "skip.messages.without.change": "true",
				"column.exclude.list": ".*hidden",
			})
			t.await(30, 30, "binwire_rows_total", "op=read")
			t.exec(fill("item", 31, 2030) + "UPDATE item SET n = 1 WHERE id <= 7; DELETE FROM item WHERE id > 2025;" +
				"ALTER TABLE item ADD hidden INT; UPDATE item SET hidden = 1; BEGIN; DELETE FROM item; ROLLBACK")
			stack.Check(t, t.worker.Restart(name))
			t.exec("TRUNCATE item")
			scrape := t.await(1, 1, "binwire_rows_total", "op=truncate", "database="+name, "table=item")

			published := len(stack.Must(broker.Read(stack.Committed, name+"."+name+".item"))(t))
			for _, metric := range []string{"binwire_rows_total", "binwire_connector_rows_total"} {
				if counted, _ := scrape.Sum(metric); int(counted) != published {
					t.Errorf("%s is %v, and the topic has %d", metric, counted, published)
				}
			}
			if _, found := scrape.Sum("binwire_rows_total", "table=empty_one"); found {
				t.Error("a table that has had no rows has a series")
			}
			t.pause()
			list := get[tableList](t, "tables?sort=rows")
			want := connector.RowCounts{Read: 30, Create: 2000, Update: 7, Delete: 5, Truncate: 1}
			if !slices.Equal(list.names(), []string{name + ".item", name + ".empty_one"}) || list.Tables[0].Rows != want {
				t.Errorf("the tables are %+v", list)
			}
		})
	}
}

func TestTablesAndTheirDDLOutlastTheWorker(test *testing.T) {
	test.Parallel()
	t := newTrial(test, db, "shaped")
	t.exec("CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE left_out (id INT PRIMARY KEY); INSERT INTO a VALUES (1)")
	t.register(stack.Config{"snapshot.mode": "initial", "table.exclude.list": "shaped.left_out"})
	awaitEqual(t, "done", func() string { return get[tableList](t, "tables").Tables[0].Snapshot.State })
	t.exec("ALTER TABLE a ADD n INT; ALTER TABLE left_out ADD n INT; CREATE TABLE gone (id INT); DROP TABLE gone;" +
		"CREATE TABLE `Far<b>` (id INT) CONNECTION='mysql://ann:hunter2@far/db/t'; CREATE USER shaper IDENTIFIED BY 'hunter2'; RENAME TABLE a TO b")

	check := func() {
		t.Helper()
		awaitEqual(t, []string{"shaped.Far<b>", "shaped.b"}, func() []string { return get[tableList](t, "tables").names() })
		var history []string
		for _, c := range get[struct{ Changes []connector.DDLChange }](t, "ddl").Changes {
			if c.Time.IsZero() || c.Position == "" || strings.Contains(c.DDL, "hunter2") {
				t.Errorf("a change is %+v", c)
			}
			verb, _, _ := strings.Cut(c.DDL, " ")
			history = append(history, verb+" "+c.Table+map[bool]string{true: " dropped"}[c.Dropped])
		}
		slices.Sort(history[:2])
		want := []string{"RENAME shaped.a dropped", "RENAME shaped.b", "CREATE shaped.Far<b>", "DROP shaped.gone dropped", "CREATE shaped.gone", "ALTER shaped.a"}
		if !slices.Equal(history, want) {
			t.Errorf("the history is %q, want %q", history, want)
		}
	}
	check()
	t.pause()
	t.restartWorker()
	check()

	if list := get[tableList](t, "tables?filter=+FAR"); list.Total != 2 || list.Matched != 1 || !slices.Equal(list.names(), []string{"shaped.Far<b>"}) {
		t.Errorf("a filter gives %+v", list)
	}
	if names := get[tableList](t, "tables?offset=1&limit=5").names(); !slices.Equal(names, []string{"shaped.b"}) {
		t.Errorf("the second page has %q", names)
	}
	for path, code := range map[string]int{"shaped/tables?limit=1001": 400, "shaped/ddl?offset=-1": 400, "shaped/tables?sort=x": 400, "nobody/log": 404} {
		if refusal, _ := errors.AsType[*stack.HTTPError](t.worker.Call(http.MethodGet, "/connectors/"+path, nil, nil)); refusal == nil || refusal.Code != code {
			t.Errorf("%s gives %v, want %d", path, refusal, code)
		}
	}
}

func TestTheLogIsQuietAndHoldsNoRow(test *testing.T) {
	test.Parallel()
	t := newTrial(test, db, "logged", "log.format=json")
	t.exec("CREATE TABLE person (email VARCHAR(50) PRIMARY KEY, born DATE, id INT)")
	t.register(stack.Config{"note\u009b\u202e": "unused, and so logged"})
	t.exec("INSERT INTO person VALUES ('first@example.com', NULL, 1)")
	t.await(1, 1, "binwire_rows_total")
	before := t.worker.Log()
	t.exec("UPDATE person SET id = 2; DELETE FROM person")
	t.await(3, 3, "binwire_rows_total")
	if added := strings.TrimPrefix(t.worker.Log(), before); added != "" {
		t.Errorf("streaming is logged: %s", added)
	}

	t.exec("SET sql_mode = 'ALLOW_INVALID_DATES'; INSERT INTO person VALUES ('ann@example.com', '1987-02-31', 3)")
	task := stack.Must(t.worker.AwaitTask(t.name, "FAILED"))(t)
	if !strings.Contains(task.Trace, "ann@example.com") {
		t.Errorf("the status does not name the row: %s", task.Trace)
	}
	t.await(1, 1, "binwire_connector_state", "state=failed")
	t.await(1, unbounded, "binwire_lag_seconds")

	lines := get[struct{ Lines []worker.LogLine }](t, "log").Lines
	last := lines[len(lines)-1]
	if last.Level != "ERROR" || !strings.Contains(last.Attributes[0].Value, "logged.person (email=?) at ") {
		t.Errorf("the recent log ends with %+v", last)
	}
	if all := t.worker.Log() + string(stack.Must(json.Marshal(lines))(t)); strings.Contains(all, "example.com") || strings.Contains(all, "1987-") {
		t.Errorf("the log has a row's values:\n%s", all)
	}
	if !strings.Contains(t.worker.Log(), `note\u009b\u202e`) {
		t.Errorf("the log does not escape what a terminal would obey: %q", t.worker.Log())
	}
	for line := range strings.Lines(t.worker.Log()) {
		var record struct{ Level, Msg string }
		if err := json.Unmarshal([]byte(line), &record); err != nil || record.Level == "" || record.Msg == "" {
			t.Errorf("%v: %s", err, line)
		}
	}
}
