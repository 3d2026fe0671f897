//go:build peers && huge

package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/binwire/binwire/test/stack"
)

// The console stays quick because a page's elements do not grow with the tables. Only the review has to read them all.
func TestHugeCluster(t *testing.T) {
	const connectors, tables, mostElements, quick = 50, 10_000, 1500, 5 * time.Second
	var script strings.Builder
	script.WriteString("SET sql_log_bin = 0; CREATE DATABASE many; USE many;")
	for i := range tables {
		fmt.Fprintf(&script, "CREATE TABLE t%05d (id INT PRIMARY KEY) ENGINE=MEMORY;", i)
	}
	exec(t, script.String())
	makeItems(t, "few")
	// A connector's first start reads the definition of every table that its account sees.
	exec(t, "CREATE USER few; GRANT SELECT ON few.* TO few; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO few")
	worker := startWorker(t)
	stack.Check(t, worker.Register("many", db.Connector("many", "many")))
	for i := 1; i < connectors; i++ {
		stack.Check(t, worker.Create(fmt.Sprint("few", i), db.Connector(fmt.Sprint("few", i), "few").With(stack.Config{"database.user": "few"})))
	}
	for i := 1; i < connectors; i++ {
		stack.Must(worker.AwaitTask(fmt.Sprint("few", i), "RUNNING"))(t)
	}

	p := newTab(t)
	timed := func(name string, limit time.Duration, act func(), outcome string) {
		t.Helper()
		start := time.Now()
		act()
		p.see(outcome)
		took := time.Since(start)
		elements := stack.Must(evaluate[int](p, "document.querySelectorAll('*').length"))(t)
		t.Logf("%s: %s, %d elements", name, took.Round(time.Millisecond), elements)
		if elements > mostElements || took > limit {
			t.Errorf("%s is over %d elements or %s", name, mostElements, limit)
		}
	}
	step := func(name string, act func(), outcome string) { t.Helper(); timed(name, quick, act, outcome) }
	step("the overview", func() { p.do(chromedp.Navigate(worker.URL + "/ui/")) }, "All is well: 50 running")
	p.review("huge-overview")
	step("searching connectors", func() { p.fill("Search connectors", "many"); p.seeNo("few1") }, "many Running")
	step("a connector's summary", func() { p.click("many") }, "Checkpoint mysql-bin.")
	step("its tables", func() { p.click("Tables") }, "1–50 of 10,000")
	step("their next page", func() { p.click("Next") }, "many.t00099")
	p.review("huge-tables")
	step("searching them", func() { p.fill("Search tables", "t09999") }, "many.t09999")
	step("the tail of one", func() { p.click("Tail: many.t09999") }, "Change a row of many.t09999")

	p.click("Connectors", "New connector")
	p.connectAsRoot()
	step("searching the server's tables", func() { p.fill("Search tables", "many.t099") }, "1–50 of 100 ")
	step("ticking those", func() { p.click("Tick all 100") }, "100 tables ticked.")
	step("listing their database", func() { p.fill("Search tables", "many.") }, "1–50 of 10,000")
	step("ticking them all", func() { p.click("Tick all 10,000") }, "10,000 tables ticked")
	p.review("huge-new-tables")
	// On a busy machine the doctor runs out of time for so many definitions, and its verdict says so.
	timed("their review", stack.Patience, func() { p.click("Continue", "Only changes from now on", "Continue") }, "MySQL connection : Passed")
	t.Log("its verdict:", stack.Must(evaluate[string](p, "document.querySelector('.step [role=status]').innerText"))(t))
	p.review("huge-new-review")
}
