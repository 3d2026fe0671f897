//go:build peers

package console

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/binwire/binwire/test/stack"
)

func TestWatchingAConnector(t *testing.T) {
	t.Parallel()
	const table = "`" + markup + "`"
	makeItems(t, "watched")
	exec(t, "CREATE TABLE watched."+table+" (id BIGINT PRIMARY KEY, `<b>` TEXT, price DECIMAL(10, 2), note TEXT)")
	p, _ := openConnector(t, "watched", stack.Config{"decimal.handling.mode": "string"})
	p.seeState("Running")
	p.see("Rows published 3", "Checkpoint mysql-bin.", "Server "+db.Addr())
	p.review("summary")

	p.click("Live tail")
	p.see("Waiting for changes")
	p.review("tail-empty")
	exec(t, fmt.Sprintf("USE watched; INSERT INTO %s VALUES (9007199254740993, '%s', 19.90, NULL);"+
		"UPDATE %[1]s SET price = 24.50, note = 'NULL'; DELETE FROM item WHERE id = 2", table, markup))
	p.see("Insert watched."+markup+" id = 9007199254740993", "<b> "+markup, "2 columns unchanged", "Delete watched.item id = 2")
	p.await("[...document.querySelectorAll('del, ins')].map(side => side.innerText).join() === '19.90,24.50,NULL,NULL'")
	p.await("document.querySelector('del .absent') && !document.querySelector('ins .absent')")
	p.await("[...document.querySelectorAll('.values dt')].every(name => name.offsetHeight < 2 * parseFloat(getComputedStyle(name).lineHeight))")
	p.review("tail")

	p.await("getSelection().selectAllChildren(document.querySelector('ins')) ?? true")
	exec(t, "UPDATE watched.item SET name = 'samovar' WHERE id = 1")
	p.see("Show 1 new change")
	p.await("String(getSelection()).trim() === '24.50'")
	p.click("Show 1 new change")
	p.see("kettle samovar")

	p.click("Tables")
	p.see("watched.item Done 3 0 1 1", "watched."+markup)
	p.review("tables")
	p.click("Tail: watched.item")
	p.see("Change a row of watched.item")
	p.fill("Table to watch", "item")
	p.press(kb.Enter)
	p.see("No captured table is named “item”")
	p.click("Tables", "Snapshot: watched."+markup, "Start snapshot")
	p.see("watched." + markup + " Done 1 1 1 0")

	exec(t, "ALTER TABLE watched."+table+" ADD colour TEXT COMMENT '"+markup+"'")
	p.click("DDL history")
	p.see("ADD colour TEXT COMMENT '" + markup + "'")
	p.review("ddl")

	p.click("Log")
	p.see("streaming")
	p.review("log")

	p.click("Flink SQL", "Generate")
	p.see("CREATE VIEW", "'watched.watched.item'")
	p.review("flink")

	p.click("More", "Run the doctor")
	p.see("MySQL connection : Passed")
	p.review("doctor")
}

func TestAHaltedBrowserDoesNotHoldUpTheStream(t *testing.T) {
	t.Parallel()
	exec(t, "CREATE DATABASE flood; CREATE TABLE flood.big (id INT PRIMARY KEY)")
	p, _ := openConnector(t, "flood", nil)
	p.seeState("Running")
	p.click("Live tail")
	p.see("Waiting for changes")
	command(p, debugger.Enable, debugger.EnableParams{})
	halts := chromedp.Events(p.ctx, debugger.Paused)
	command(p, debugger.Pause, cdp.Empty{})
	for _, err := range halts {
		stack.Check(t, err)
		break
	}
	exec(t, insertNumbers("flood.big", 5000))
	awaitRecords(t, 5000, "flood.flood.big")

	command(p, debugger.Resume, debugger.ResumeParams{})
	p.await("document.querySelector('.entry') && document.querySelectorAll('.entry').length <= 100")
	p.see("changes passed unseen")
	p.review("tail-sampled")
}

func TestSnapshotProgress(t *testing.T) {
	t.Parallel()
	exec(t, "CREATE DATABASE slow; CREATE TABLE slow.big (id INT PRIMARY KEY);"+insertNumbers("slow.big", 20_000))
	p, worker := openConnector(t, "slow", stack.Config{"snapshot.max.rows.per.second": "200"})
	p.seeState("Snapshotting")
	p.see("0 of 1 table done")
	p.await("document.querySelector('progress').value > 0")
	p.review("summary-snapshot")
	p.click("Tables")
	p.see(" of ~")
	p.review("tables-snapshot")
	p.click("Summary", "Pause snapshot")
	p.see("Snapshot on hold")
	p.click("Resume snapshot")
	p.see("Snapshot under way")

	// The figures of this row change at each poll, and must do so around what is selected and focused.
	p.click("Connectors")
	p.see("All is well: 1 snapshotting", "slow Snapshotting "+worker.Addr())
	p.await("(globalThis.link = document.querySelector('tbody a'), link.focus(), getSelection().selectAllChildren(link), true)")
	p.await("globalThis.curve = document.querySelector('.spark .curve').getAttribute('d')")
	p.await("curve !== document.querySelector('.spark .curve').getAttribute('d')")
	p.await("document.activeElement === link && String(getSelection()) === 'slow'")
	p.await("/^Rows per second .* at most [1-9]/.test(document.querySelector('.plot').ariaLabel)")
}

func TestAnErrorAndTheWayOn(t *testing.T) {
	t.Parallel()
	const table = "broken.`" + markup + "`"
	exec(t, "CREATE DATABASE broken; CREATE TABLE "+table+" (id INT PRIMARY KEY, n BIGINT UNSIGNED)")
	p, worker := openConnector(t, "broken", nil)
	exec(t, "INSERT INTO "+table+" VALUES (1, 18446744073709551615)")
	trace := strings.Join(strings.Fields(stack.Must(worker.AwaitTask("broken", "FAILED"))(t).Trace), " ")
	if !strings.Contains(trace, markup) {
		t.Fatalf("the error does not name the table: %s", trace)
	}

	p.click("Connectors")
	p.see("1 of 1 needs attention", "broken has failed", trace)
	p.await("document.title.startsWith('(1) ')")
	p.review("overview-failed")
	p.click("Open broken")
	p.see("This connector has failed", trace)
	p.review("summary-failed")

	p.click("Edit the config")
	p.addProperty("bigint.unsigned.handling.mode", "precise")
	p.click("Save…", "Save config")
	p.seeState("Running")
	p.seeNo("has failed")
	p.see("Properties")
	p.click("Summary")
	p.see("Rows published 1")
}
