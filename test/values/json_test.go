package values_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/test/stack"
)

// The texts are those that Debezium 3.7.1 published for the same SQL, apart from the last two,
// where it has -1 for the integer and garbles the times.
func TestJSONIsSpelledAsByDebezium(t *testing.T) {
	cases := [][2]string{
		{`'[2.0, 2, -0.0, 0.001, 1e7, 1e23]'`, `[2.0,2,-0.0,0.001,10000000,99999999999999991611392]`},
		{`'[12345678.9, 1e-4]'`, `[12345678.90000000037252902984619140625,0.000100000000000000004792173602385929598312941379845142364501953125]`},
		{`'[18446744073709551615, -9223372036854775808, 65535, -32769]'`, `[18446744073709551615,-9223372036854775808,65535,-32769]`},
		{`JSON_OBJECT('dose', 0.30, 'neg', -0.05, 'z', 0.00)`, `{"z":0.00,"neg":-0.05,"dose":0.30}`},
		{`JSON_ARRAY(DATE'2019-04-05', TIME'03:04:05.5', TIMESTAMP'2019-04-05 06:07:08', x'00FF')`, `["2019-04-05","03:04:05.5","2019-04-05 06:07:08","AP8="]`},
		{`JSON_ARRAY(TIMESTAMP'0001-00-00 00:00:00.000010')`, `["0001-00-00 00:00:00.00001"]`},
		{`'"\\u001f\\u007f/\\b\\u2028é🌵"'`, "\"\\u001F\x7f/\\b\u2028é🌵\""},
		{`JSON_ARRAY(CAST(4294967295 AS UNSIGNED))`, `[4294967295]`},
		{`JSON_ARRAY(TIME'-00:00:01.5', TIME'-03:04:05')`, `["-00:00:01.5","-03:04:05"]`},
	}
	l, table := newLabOn(t, mysql, "MINIMAL"), newTable(document())
	l.create(table, "")
	var want [][]string
	for i, c := range cases {
		l.exec("INSERT INTO t VALUES (%d, %s)", i, c[0])
		want = append(want, []string{fmt.Sprint(i), c[1]})
	}
	l.expect(table, nil, want...)
}

func TestJSONThatWasNeverSet(t *testing.T) {
	l, table := newLabOn(t, mysql, "MINIMAL"), newTable(document())
	l.create(table, "")
	l.exec("INSERT INTO t (id) VALUES (1)")
	l.verify(table)
}

// An edit in place leaves unused bytes inside the document.
func TestJSONEditedInPlace(t *testing.T) {
	l, table := newLabOn(t, mysql, "MINIMAL"), newTable(document())
	l.create(table, "")
	l.exec(`SET sql_log_bin = 0; INSERT INTO t VALUES (1, '{"a": "a long text", "b": [1, "two", 3.5], "c": 70000}'); SET sql_log_bin = 1`)
	l.exec(`UPDATE t SET c1 = JSON_REMOVE(JSON_SET(c1, '$.a', 'x', '$.c', 7), '$.b[1]')`)
	if free := l.query("SELECT JSON_STORAGE_FREE(c1) FROM t")[0][0]; free == "0" {
		t.Fatal("the server rewrote the whole document")
	}
	l.expect(table, nil, []string{"1", `{"a":"a long text","b":[1,"two",3.5],"c":70000}`}, []string{"1", `{"a":"x","b":[1,3.5],"c":7}`})
}

var editKeys = []string{"a", "b", "aa", "B", "é", "", "odd key", "1", "a.b[0]", `q"\`, "\n\x1f\x7f", "🌵", "$", "*", `\u0041`}

func randomPath(r *rand.Rand) string {
	path := "$"
	for range 1 + r.IntN(3) {
		if r.IntN(2) == 0 {
			path += pick(r, []string{"[0]", "[1]", "[2]", "[99]", "[last]", "[last-1]", "[last-99]"})
		} else {
			path += `."` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\x1f", `\u001f`).Replace(pick(r, editKeys)) + `"`
		}
	}
	return quote(path)
}

// randomTree has members where random paths are likely to find them.
func randomTree(r *rand.Rand, depth int) string {
	if depth == 0 {
		return randomJSON(r, 0)
	}
	var members []string
	if r.IntN(2) == 0 {
		for range r.IntN(4) {
			members = append(members, randomTree(r, r.IntN(depth)))
		}
		return "JSON_ARRAY(" + strings.Join(members, ", ") + ")"
	}
	for range r.IntN(12) {
		members = append(members, quote(pick(r, editKeys)), randomTree(r, r.IntN(depth)))
	}
	return "JSON_OBJECT(" + strings.Join(members, ", ") + ")"
}

func randomEdits(r *rand.Rand, document string) string {
	for range 1 + r.IntN(4) {
		function, arguments := pick(r, []string{"JSON_SET", "JSON_SET", "JSON_REPLACE", "JSON_REMOVE"}), []string{document}
		for range 1 + r.IntN(4) {
			if arguments = append(arguments, randomPath(r)); function != "JSON_REMOVE" {
				arguments = append(arguments, randomTree(r, r.IntN(3)))
			}
		}
		document = function + "(" + strings.Join(arguments, ", ") + ")"
	}
	return document
}

// editAtRandom fills a table of JSON columns and edits them, and returns what SELECT saw.
func (l *lab) editAtRandom(t table, columns []column, seed uint64) (images [][]string) {
	r := rand.New(rand.NewPCG(seed, 3))
	// The server logs edits only if they are shorter than the document. Beyond 64 KiB it is a large one.
	pad := pick(r, []int{3000, 3000, 3000, 70000})
	l.insert(2, columns, func(row int, _ column) string {
		return pick(r, []string{
			fmt.Sprintf("JSON_ARRAY(%s, %s, 0, REPEAT('p', %d), %[1]s)", randomTree(r, 3), randomTree(r, 3), pad),
			fmt.Sprintf("JSON_OBJECT('a', %s, 'é', %s, 'pad', REPEAT('p', %d))", randomTree(r, 3), randomTree(r, 3), pad),
			"NULL",
		}[:2+row])
	})
	images = l.selectAll(t.Table)
	for range 12 {
		changes := []string{"id = id + 10"}
		for _, c := range t.Columns[1:] {
			if r.IntN(len(columns)) < 2 {
				changes = append(changes, c.Name+" = "+randomEdits(r, c.Name))
			}
		}
		before := l.selectAll(t.Table)
		l.exec("UPDATE t SET %s ORDER BY id", strings.Join(changes, ", "))
		for i, after := range l.selectAll(t.Table) {
			images = append(images, before[i], after)
		}
	}
	return images
}

func TestPartialJSONUpdatesEqualWholeOnes(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			columns := slices.Repeat([]column{nullable(document())}, []int{2, 3, 10}[seed%3])
			table := newTable(columns...)
			// With no key, a MINIMAL update has a whole before image and only the changes after it.
			table.declarations[0] = "id INT NOT NULL"
			run := func(settings string) (l *lab, selected [][]string) {
				l = newLabOn(t, mysql, "MINIMAL")
				l.create(table, "")
				l.exec("SET %s", settings)
				return l, l.editAtRandom(table, columns, seed)
			}
			l, _ := run("binlog_row_value_options = ''")
			whole := stack.Must(l.decode(table.Table, nil))(t)
			l, selected := run("binlog_row_value_options = PARTIAL_JSON, binlog_row_image = " + []string{"FULL", "MINIMAL"}[seed%2])
			l.verifyImages(table, selected)
			if diff := cmp.Diff(whole, stack.Must(l.decode(table.Table, nil))(t)); diff != "" {
				t.Errorf("images (-whole +partial):\n%.2000s", diff)
			}
			l.requireEvent(replication.PARTIAL_UPDATE_ROWS_EVENT)
			l.verifySkipping(table, rand.New(rand.NewPCG(seed, 4)))
		})
	}
}

func (l *lab) requireEvent(want replication.EventType) {
	l.t.Helper()
	found := false
	stack.Check(l.t, l.events(func(kind replication.EventType, _ []byte) error {
		found = found || kind == want
		return nil
	}))
	if !found {
		l.t.Errorf("the server logged no %s", want)
	}
}
