//go:build peers

package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/binwire/binwire/test/stack"
)

func (p *tab) connectAsRoot() {
	p.t.Helper()
	p.fill("Host", db.Addr())
	p.fill("User", "root")
	p.click("Test connection", "Continue")
}

func wantCaptured(t *testing.T, worker *stack.Worker, connector string, want ...string) {
	t.Helper()
	slices.Sort(want)
	stack.Must(worker.AwaitTask(connector, "RUNNING"))(t)
	var reply struct{ Tables []struct{ Table string } }
	stack.Check(t, worker.Call(http.MethodGet, "/connectors/"+url.PathEscape(connector)+"/tables", nil, &reply))
	var have []string
	for _, each := range reply.Tables {
		have = append(have, each.Table)
	}
	if slices.Sort(have); !slices.Equal(have, want) {
		t.Errorf("%v captures %q, want %q", storedConfig(t, worker, connector), have, want)
	}
}

func TestFromAnAddressToEvents(t *testing.T) {
	t.Parallel()
	exec(t, `CREATE DATABASE shop; USE shop;
		CREATE TABLE orders (id BIGINT PRIMARY KEY, note TEXT); INSERT INTO orders VALUES (9007199254740993, '`+markup+`');
		CREATE TABLE audit (what TEXT);
		CREATE USER guided IDENTIFIED BY ' s3cret '; GRANT SELECT ON shop.* TO guided`)
	worker := startWorker(t)
	p := visit(t, worker)
	p.see("Stream your first database", worker.Addr())
	p.review("overview-empty")

	p.click("Connect to MySQL")
	p.fill("Host", db.Addr())
	p.fill("User", "guided")
	p.fill("Password", "wrong")
	p.click("Test connection")
	p.see("Fault: MySQL connection")
	p.fill("Password", " s3cret ")
	p.click("Test connection")
	p.see("Connected, but the server is not ready", "GRANT ")
	p.review("new-connect")
	for _, fix := range stack.Must(evaluate[[]string](p, "[...document.querySelectorAll('.notice.bad pre')].map(fix => fix.innerText)"))(t) {
		exec(t, fix)
	}
	p.click("Test again")
	p.see("Connected, and the server is ready")

	p.click("Continue")
	p.fill("Search tables", "shop.")
	p.see("Tick all 2 ", "audit No key")
	p.click("Continue")
	p.see("Tick at least one table.")
	p.click("orders")
	p.see("1 table ticked")
	p.review("new-tables")

	p.click("Continue")
	p.fill("Connector name", "My shop")
	p.review("new-start")
	p.click("Continue")
	p.see("Grants : Passed", "My-shop.shop.orders", `"id": 9007199254740993`, markup)
	p.click("The config, without its secrets")
	p.see(`"database.password": "********"`)
	p.review("new-review")

	p.click("Create connector")
	p.seeState("Running")
	exec(t, "INSERT INTO shop.orders VALUES (1, 'streamed')")
	awaitRecords(t, 2, "My-shop.shop.orders")
	wantCaptured(t, worker, "My shop", "shop.orders")
}

func TestTicksBecomeAnExactFilter(t *testing.T) {
	t.Parallel()
	const odd = "tick (a,b) $"
	ticked := []string{markup, "a.c", "one,two", "case", "x+"}
	script := "CREATE DATABASE ticks; CREATE DATABASE `" + odd + "`; CREATE DATABASE `TICK (a,b) $`;"
	for _, table := range slices.Concat(ticked, []string{"abc", "one", "CASE", "xx"}) {
		script += "CREATE TABLE ticks.`" + table + "` (id INT PRIMARY KEY);"
	}
	exec(t, script+"CREATE TABLE `TICK (a,b) $`.twin (id INT PRIMARY KEY); USE `"+odd+"`;"+
		"CREATE TABLE `left,out` (id INT PRIMARY KEY); CREATE TABLE `left,out2` (id INT PRIMARY KEY)")
	worker := startWorker(t)
	p := visit(t, worker)
	p.click("New connector")
	p.connectAsRoot()
	p.fill("Search tables", "tick")
	p.see("Tick all 12 ")
	p.click(ticked...)
	p.click(odd, "left,out")
	p.see("6 tables ticked, and the future tables of 1 database.")
	p.review("new-tables-odd")
	p.click("Continue", "Only changes from now on")
	p.fill("Connector name", "ticks")
	p.click("Continue", "Create connector")
	p.seeState("Running")

	exec(t, "USE `"+odd+"`; CREATE TABLE later (id INT PRIMARY KEY); INSERT INTO later VALUES (1)")
	p.click("Tables")
	p.see(odd + ".later 0")
	want := []string{odd + ".left,out2", odd + ".later"}
	for _, table := range ticked {
		want = append(want, "ticks."+table)
	}
	wantCaptured(t, worker, "ticks", want...)
}

func TestAPointInTimeAndAPrefixThatIsTaken(t *testing.T) {
	t.Parallel()
	makeItems(t, "timed")
	since := time.Now().Truncate(time.Second).Add(2 * time.Second)
	worker := startWorker(t)
	stack.Check(t, worker.Register("earlier", db.Connector("timed", "timed")))
	p := newTab(t)
	command(p, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
	p.do(chromedp.Navigate(worker.URL + "/ui/#/new"))
	time.Sleep(time.Until(since))
	exec(t, "INSERT INTO timed.item VALUES (4, 'spoon', 1)")

	p.connectAsRoot()
	p.fill("Search tables", "timed.")
	p.click("Tick all 1", "Continue", "A point in time", "Since")
	p.await("document.activeElement.value = " + quoted(since.In(time.FixedZone("Tokyo", 9*3600)).Format("2006-01-02T15:04:05")))
	p.click("Continue")
	p.await("document.activeElement.validationMessage?.includes('earlier has this prefix')")
	p.fill("Topic prefix", "since")
	p.click("Continue", "Create connector")
	p.see("Rows published 1")
	awaitRecords(t, 1, "since.timed.item")
}

// tabTo presses Tab until a control shows that it has the focus.
func (p *tab) tabTo(label string) {
	p.t.Helper()
	p.await("eyes.controls().map(eyes.labelOf).includes(" + quoted(label) + ")")
	for range 100 {
		if stack.Must(evaluate[string](p, "eyes.focus()"))(p.t) == label {
			return
		}
		p.press(kb.Tab)
	}
	p.t.Fatalf("Tab does not reach %s", label)
}

func TestByKeyboardAlone(t *testing.T) {
	t.Parallel()
	makeItems(t, "keyed")
	worker := startWorker(t)
	p := visit(t, worker)
	p.tabTo("New connector")
	p.press(kb.Enter)
	p.await("eyes.focus() === 'Host'")
	p.press("127.0.0.1" + kb.Tab + fmt.Sprint(db.Port) + kb.Tab + "root" + kb.Enter)
	p.see("Connected")
	p.press(kb.Enter)
	p.tabTo("Search tables")
	p.press("keyed")
	p.see("Tick all 1 ")
	p.tabTo("keyed")
	p.press(" ")
	p.tabTo("Continue")
	p.press(kb.Enter)
	p.tabTo("Existing rows, then every change")
	p.press(kb.ArrowDown + kb.Enter)
	p.tabTo("Create connector")
	p.press(kb.Enter)
	p.seeState("Running")
	exec(t, "INSERT INTO keyed.item VALUES (4, 'spoon', 1)")
	awaitRecords(t, 1, "keyed.keyed.item")
	if filter := storedConfig(t, worker, "keyed")["database.include.list"]; filter != "keyed" {
		t.Errorf("a plain name has become the filter %s", filter)
	}

	p.tabTo("More")
	p.press(kb.Enter + kb.ArrowUp)
	p.await("eyes.focus() === 'Delete…'")
	p.review("menu")
	p.press(kb.Enter)
	p.await("eyes.focus() === 'Cancel'")
	p.press(kb.Escape)
	p.await("eyes.focus() === 'More'")
	p.seeState("Running")
}

func TestPastedConfigs(t *testing.T) {
	t.Parallel()
	makeItems(t, "pasted")
	worker := startWorker(t)
	p := visit(t, worker)
	p.click("Paste a Debezium config")
	p.fill("Config", "{\n  \"name\": \"a\",\n  \"config\": {\"a\" \""+markup+"\"}\n}")
	p.click("Continue")
	p.see("The config cannot be read", "line 3")
	p.review("new-paste")

	p.fill("Config", "\ufeff"+strings.ReplaceAll(fmt.Sprintf(`{
		"connector.class": "io.debezium.connector.mysql.MySqlConnector",
		"database.hostname": "127.0.0.1", "database.port": %d, "database.user": "root", "database.server.id": 4294967001,
		"topic.prefix": "pasted", "database.include.list": "pasted", "table.include.list": "item",
		"snapshot.mode": "INITIAL", "tombstones.on.delete": false
	}`, db.Port), "\n", " \r\n"))
	p.click("Continue")
	p.see("The config has no name")
	p.fill("Connector name", "pasted")
	p.click("Continue")
	p.see("Apply this fix")
	p.review("new-review-fix")
	p.click("Create connector")
	p.see("Create it with 1 fault?")
	p.review("dialog-fault")
	p.click("Cancel", "Apply this fix")
	p.see("pasted.pasted.item", "kettle")
	p.click("Create connector")
	p.seeState("Running")
	awaitRecords(t, 3, "pasted.pasted.item")
	if stored := storedConfig(t, worker, "pasted"); stored["database.server.id"] != "4294967001" || stored["tombstones.on.delete"] != "false" {
		t.Errorf("it has stored %v", stored)
	}
}
