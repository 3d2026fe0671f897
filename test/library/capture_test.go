package library_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/test/stack"
)

// typedColumns has a column's type, its value, the type that Go gets, and how MySQL spells the value as Field.String does.
var typedColumns = [][4]string{
	{"TINYINT", "-128", "int64", "%s"},
	{"BIGINT", "-9223372036854775808", "int64", "%s"},
	{"YEAR", "2155", "int64", "%s"},
	{"BIT(12)", "2049", "uint64", "%s+0"},
	{"FLOAT", "1.25", "float32", "%s"},
	{"DOUBLE", "-0.1", "float64", "%s"},
	{"DECIMAL(10,2)", "-0.50", "envelope.Decimal", "%s"},
	{"DECIMAL(65,30)", "-12345678901234567890123456789012345.000000000000000000000000000001", "envelope.Decimal", "%s"},
	{"VARCHAR(9) CHARACTER SET gbk", `'华"为'`, "string", "%s"},
	{"SET('a','b','c')", "'a,c'", "string", "%s"},
	{"JSON", `'{"a":[1,"🌵"]}'`, "string", "REPLACE(%s,' ','')"},
	{"BINARY(3)", "x'ff00'", "[]uint8", "CONCAT('0x',LOWER(HEX(%s)))"},
	{"DATE", "'1000-02-28'", "time.Time", "%s"},
	{"DATETIME(6)", "'1969-12-31 23:59:59.000001'", "time.Time", "%s"},
	{"DATETIME", "'9999-12-31 23:59:59'", "time.Time", "%s"},
	{"TIMESTAMP(3)", "'2038-01-19 03:14:07.999'", "time.Time", "CONCAT(REPLACE(%s,' ','T'),'Z')"},
	{"TIME(1)", "'-838:59:58.9'", "time.Duration", "%s"},
	{"INT", "NULL", "<nil>", "IFNULL(%s,'NULL')"},
}

// beyondEvents are values that Debezium's events do not hold in their column's own type.
var beyondEvents = [][4]string{
	{"BIGINT UNSIGNED", "18446744073709551615", "uint64", "%s"},
	{"DATE", "'2027-02-31'", "string", "%s"},
	{"DATETIME", "'2027-00-01 01:02:03'", "string", "%s"},
	{"TIMESTAMP NULL", "0", "string", "%s"},
	{"POINT", "POINT(1,2)", "[]uint8", "CONCAT('0x',LOWER(HEX(%s)))"},
}

// checkTypes reads a row in the snapshot and in the stream, and compares it with SELECT.
func checkTypes(t *testing.T, database string, columns [][4]string, read func(connector.Capture) []*envelope.Event) {
	var definitions, values, spellings string
	for i, c := range columns {
		definitions, values = fmt.Sprintf("%s, c%d %s", definitions, i, c[0]), values+", "+c[1]
		spellings += ", " + fmt.Sprintf(c[3], fmt.Sprint("c", i))
	}
	const session = "SET sql_mode='ALLOW_INVALID_DATES', time_zone='+00:00'; "
	insert := func(id int) string { return fmt.Sprintf("INSERT INTO %s.t VALUES (%d%s)", database, id, values) }
	capture := captureOf(t, database, session+"CREATE TABLE t (id INT PRIMARY KEY"+definitions+"); "+insert(1))
	events := read(capture)
	stack.Check(t, db.Exec(session+insert(2)))
	if events = append(events, read(capture)...); len(events) != 2 || events[0].Op != envelope.OpRead || events[1].Op != envelope.OpCreate {
		t.Fatalf("got %v, want a row that was read and one that was created", events)
	}
	judge := stack.Must(db.Session())(t)
	defer func() { _ = judge.Close() }()
	stack.Check(t, judge.Exec(session))
	want := stack.Must(judge.Query("SELECT GTID_SUBSET('" + events[1].GTID + "', @@gtid_executed)" + spellings + " FROM " + database + ".t"))(t)[0]
	if e := events[1]; e.GTID == "" || want[0] != "1" || e.Database != database || e.Table != "t" || e.Pos == 0 || e.Time.Before(events[0].Time) {
		t.Errorf("the source is %+v", e)
	}
	for _, e := range events {
		for i, field := range e.After[1:] {
			if kind := fmt.Sprintf("%T", field.Value); field.String() != want[i+1] || kind != columns[i][2] {
				t.Errorf("%s: a %s is the %s %s, want the %s %s", e.Op, columns[i][0], kind, field, columns[i][2], want[i+1])
			}
		}
	}
}

func TestEventsHoldMySQLsValues(t *testing.T) {
	checkTypes(t, "typed", slices.Concat(typedColumns, beyondEvents), func(c connector.Capture) []*envelope.Event { return eventsOf(t, c) })
}

func TestRecordsParseBackToMySQLsValues(t *testing.T) {
	for _, decimals := range []string{"base64", "numeric"} {
		checkTypes(t, decimals+"_parsed", typedColumns, func(c connector.Capture) (events []*envelope.Event) {
			c.Properties = map[string]string{"value.converter.schemas.enable": "true", "value.converter.decimal.format": decimals}
			var out bytes.Buffer
			stack.Check(t, c.WriteRecords(t.Context(), &out, connector.ValueLines))
			for line := range bytes.Lines(out.Bytes()) {
				events = append(events, stack.Must(envelope.Parse(line))(t))
			}
			return events
		})
	}
}

func TestOwnFormatIsMaskedOrderedAndFlushed(t *testing.T) {
	const rows = 20_000
	capture := captureOf(t, "own", "CREATE TABLE t (id INT PRIMARY KEY, card VARCHAR(20), pin INT, note TEXT, born DATE)")
	capture.Properties = map[string]string{
		"column.mask.with.3.chars": "own.t.card", "column.exclude.list": "own.t.pin", "column.truncate.to.2.chars": "own.t.(note|born)",
	}
	eventsOf(t, capture)
	stack.Check(t, db.Exec(fmt.Sprintf("SET cte_max_recursion_depth = %d; INSERT INTO own.t WITH RECURSIVE s(n) AS "+
		"(SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %[1]d) SELECT n, '4111', 1234, 'secret', '2000-01-02' FROM s", rows)))
	var out, want bytes.Buffer
	stack.Check(t, capture.Write(t.Context(), bufio.NewWriterSize(&out, 1<<24), func(dst []byte, e *envelope.Event) ([]byte, error) {
		return append(e.After.AppendJSON(dst), '\n'), nil
	}))
	for id := range rows {
		fmt.Fprintf(&want, `{"id":%d,"card":"***","note":"se","born":"2000-01-02"}`+"\n", id+1)
	}
	if out.String() != want.String() {
		t.Errorf("got %d bytes, want %d: %.200s", out.Len(), want.Len(), &out)
	}
}

// Write reuses its event, so nothing of one change may show in the next. Each's events are kept, and spelled at the end.
func TestLentEventsEqualKeptOnes(t *testing.T) {
	const rounds = 50
	kept := captureOf(t, "lent", "CREATE TABLE wide (id INT PRIMARY KEY, a TEXT, b INT); CREATE TABLE slim (id INT PRIMARY KEY)")
	lent := kept
	lent.StateFile += ".lent"
	eventsOf(t, kept)
	eventsOf(t, lent)
	var sql, want strings.Builder
	for id := range rounds {
		fmt.Fprintf(&sql, "INSERT INTO wide VALUES (%d, 'x', 1); INSERT INTO slim VALUES (%[1]d); "+
			"UPDATE wide SET a = NULL; DELETE FROM slim; DELETE FROM wide; ", id)
		fmt.Fprintf(&want, `create wide null {"id":%d,"a":"x","b":1}
create slim null {"id":%[1]d}
update wide {"id":%[1]d,"a":"x","b":1} {"id":%[1]d,"a":null,"b":1}
delete slim {"id":%[1]d} null
delete wide {"id":%[1]d,"a":null,"b":1} null
`, id)
	}
	stack.Check(t, db.Exec("USE lent; BEGIN; "+sql.String()+"COMMIT"))
	spell := func(dst []byte, e *envelope.Event) ([]byte, error) {
		return fmt.Appendf(dst, "%s %s %s %s\n", e.Op, e.Table, e.Before.AppendJSON(nil), e.After.AppendJSON(nil)), nil
	}
	var written bytes.Buffer
	stack.Check(t, lent.Write(t.Context(), &written, spell))
	var handled []byte
	for _, e := range eventsOf(t, kept) {
		handled = stack.Must(spell(handled, e))(t)
	}
	if written.String() != want.String() || string(handled) != want.String() {
		t.Errorf("Write gave\n%s\nEach gave\n%s\nwant\n%s", &written, handled, &want)
	}
}

func TestAChangeThatFailedComesAgain(t *testing.T) {
	capture := captureOf(t, "again", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (0)")
	capture.From = "latest"
	eventsOf(t, capture)
	stack.Check(t, db.Exec("INSERT INTO again.t VALUES (1); ALTER TABLE again.t ADD v INT DEFAULT 5 FIRST"))
	refusal := errors.New("not now")
	if err := capture.Each(t.Context(), func(*envelope.Event) error { return refusal }); !errors.Is(err, refusal) {
		t.Fatalf("got %v", err)
	}
	if events := eventsOf(t, capture); len(events) != 1 || string(events[0].After.AppendJSON(nil)) != `{"id":1}` {
		t.Errorf("got %v, want the row with the id 1", events)
	}
}

// manyRows inserts many units' worth of rows, with the ids from 1 on.
func manyRows(table string, rows int) string {
	return fmt.Sprintf("SET cte_max_recursion_depth = %d; INSERT INTO %s WITH RECURSIVE s(n) AS "+
		"(SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %[1]d) SELECT n, REPEAT('x', 100) FROM s", rows, table)
}

func TestAFailureRepeatsNothingWithinItsRun(t *testing.T) {
	const rows = 10_000
	capture := captureOf(t, "once", "CREATE TABLE t (id INT PRIMARY KEY, pad TEXT)")
	eventsOf(t, capture)
	stack.Check(t, db.Exec(manyRows("once.t", rows)+"; INSERT INTO once.t VALUES (0, '')"))
	var out bytes.Buffer
	err := capture.Write(t.Context(), &out, func(dst []byte, e *envelope.Event) ([]byte, error) {
		return append(dst, byte(rows/e.After.Get("id").(int64))), nil
	})
	if text := fmt.Sprint(err); out.Len() != rows || !strings.Contains(text, "divide by zero") || strings.Contains(text, "bug in binwire") {
		t.Errorf("got %d rows, want %d, and then %v", out.Len(), rows, err)
	}
}

func TestAFailureWhileDrainingIsReturned(t *testing.T) {
	capture := captureOf(t, "draining", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
	full := errors.New("the disk is full")
	for given, want := range map[error]error{full: full, context.Canceled: nil} {
		ctx, cancel := context.WithCancel(t.Context())
		err := capture.Each(ctx, func(*envelope.Event) error {
			cancel()
			return given
		})
		if cancel(); !errors.Is(err, want) {
			t.Errorf("%v gives %v, want %v", given, err, want)
		}
	}
}

func TestASnapshotGoesOnFromTheStateFile(t *testing.T) {
	const rows, perRun = 60_000, 25_000
	capture := captureOf(t, "resumed", "CREATE TABLE t (id INT PRIMARY KEY, pad TEXT);"+manyRows("t", rows))
	capture.Properties = map[string]string{"snapshot.max.rows.per.second": "100000"}
	enough, seen := errors.New("enough"), int64(0)
	for _, ending := range []string{"error", "cancel", "none"} {
		ctx, cancel := context.WithCancel(t.Context())
		calls, saved := 0, seen
		err := capture.Each(ctx, func(e *envelope.Event) error {
			id := e.After.Get("id").(int64)
			if calls++; id > seen+1 || saved > 0 && id == 1 || ending == "none" && id <= saved {
				return fmt.Errorf("row %d comes after %d", id, seen)
			}
			if calls == perRun && ending == "error" {
				return enough
			}
			if seen = id; calls == perRun && ending == "cancel" {
				cancel()
			}
			return nil
		})
		if cancel(); err != nil && !errors.Is(err, enough) {
			t.Fatalf("in the run that ends with %s: %v", ending, err)
		}
	}
	if seen != rows {
		t.Errorf("the last row is %d, want %d", seen, rows)
	}
}

func TestAnUnwrappedDeleteNamesItsRow(t *testing.T) {
	for i, c := range [][2]string{{"delete.tombstone.handling.mode", "tombstone"}, {"drop.tombstones", "false"}, {"delete.tombstone.handling.mode", "rewrite-with-tombstone"}} {
		database := fmt.Sprint("unwrapped", i)
		capture := captureOf(t, database, "CREATE TABLE t (day DATE PRIMARY KEY); INSERT INTO t VALUES ('2027-01-02')")
		capture.Properties = map[string]string{"transforms": "u", "transforms.u.type": "io.debezium.transforms.ExtractNewRecordState", "transforms.u." + c[0]: c[1]}
		eventsOf(t, capture)
		stack.Check(t, db.Exec("DELETE FROM "+database+".t"))
		if events := eventsOf(t, capture); len(events) != 1 || events[0].Op != envelope.OpDelete || !strings.HasPrefix(string(events[0].Before.AppendJSON(nil)), `{"day":"2027-01-02"`) {
			t.Errorf("%s gives %v", c, events)
		}
	}
}

func TestTheExampleRunsInAModuleOfItsOwn(t *testing.T) {
	captureOf(t, "example", "CREATE TABLE item (id INT PRIMARY KEY); INSERT INTO item VALUES (1)")
	root, dir := stack.Must(filepath.Abs("../.."))(t), t.TempDir()
	stack.Check(t, os.CopyFS(dir, os.DirFS(root+"/examples/library")))
	stack.Check(t, os.WriteFile(dir+"/go.sum", stack.Must(os.ReadFile(root+"/go.sum"))(t), 0o600))
	const module = "github.com/binwire/binwire"
	for _, arguments := range [][]string{
		{"mod", "init", "example.test/outside"}, {"mod", "edit", "-require=" + module + "@v0.0.0", "-replace=" + module + "=" + root}, {"build", "-mod=mod"},
	} {
		if output, err := exec.Command("go", append([]string{"-C", dir}, arguments...)...).CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", arguments, err, output)
		}
	}
	run := func(whileRunning string, want ...string) {
		command := exec.CommandContext(t.Context(), dir+"/outside")
		command.Dir, command.Env = dir, append(os.Environ(), "MYSQL_URL="+urlOf("example"))
		lines := bufio.NewScanner(stack.Must(command.StdoutPipe())(t))
		stack.Check(t, command.Start())
		var got []string
		for lines.Scan() {
			if got = append(got, lines.Text()); len(got) == 1 {
				stack.Check(t, db.Exec(whileRunning))
			}
			if len(got) == len(want) {
				stack.Check(t, command.Process.Signal(os.Interrupt))
			}
		}
		if err := command.Wait(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q and %v, want %s", got, err, strings.Join(want, ", "))
		}
	}
	run("INSERT INTO example.item VALUES (2)", "read item 1", "create item 2")
	stack.Check(t, db.Exec("DELETE FROM example.item WHERE id = 1"))
	run("UPDATE example.item SET id = 3", "delete item 1", "update item 3")
}
