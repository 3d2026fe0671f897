//go:build peers

package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/binwire/binwire/test/stack"
)

// addProperty makes a property the first in the Config tab's editor, on line 2.
func (p *tab) addProperty(key, value string) {
	p.t.Helper()
	p.click("Properties")
	text := stack.Must(evaluate[string](p, "document.activeElement.value"))(p.t)
	p.fill("Properties", strings.Replace(text, "{", fmt.Sprintf("{\n  %s: %s,", quoted(key), quoted(value)), 1))
}

func (p *tab) chooseFile(path string) {
	p.t.Helper()
	p.see("Savepoint file")
	p.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	makeItems(t, "cycled")
	p, worker := openConnector(t, "cycled", nil)
	awaitRecords(t, 3, "cycled.cycled.item")
	p.click("Pause")
	p.seeState("Paused")
	stack.Must(worker.AwaitTask("cycled", "PAUSED"))(t)
	p.click("Resume")
	p.seeState("Running")

	starts := func() int { return strings.Count(worker.Log(), "streaming") }
	before := starts()
	p.click("Restart")
	stack.Check(t, stack.Eventually(func() error {
		if starts() == before {
			return errors.New("it has not started again")
		}
		return nil
	}))
	stack.Must(worker.AwaitTask("cycled", "RUNNING"))(t)

	p.click("Tables", "Snapshot: cycled.item")
	p.review("dialog-snapshot")
	p.click("Start snapshot")
	awaitRecords(t, 6, "cycled.cycled.item")

	p.click("More", "Stop…", "Cancel", "More", "Delete…")
	p.review("dialog-delete")
	p.click("Cancel")
	if status := stack.Must(worker.Status("cycled"))(t); status.Connector.State != "RUNNING" {
		t.Fatalf("a cancelled action has left it %+v", status)
	}
	p.click("More", "Stop…", "Stop connector")
	p.seeState("Stopped")
	p.click("More", "Delete…", "Delete connector")
	p.see("Stream your first database")
	p.await("history.back() ?? true")
	p.see("There is no such connector")
	p.review("missing")
}

func TestEditingKeepsSecrets(t *testing.T) {
	t.Parallel()
	makeItems(t, "edited")
	exec(t, "CREATE USER editor IDENTIFIED BY 'hunter2'; GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO editor")
	p, worker := openConnector(t, "edited", stack.Config{"database.user": "editor", "database.password": "hunter2"})
	awaitRecords(t, 3, "edited.edited.item")
	p.click("More", "Run the doctor")
	p.see("MySQL connection : Passed", "as editor@")
	p.click("Close", "Config")
	p.addProperty("decimal.handling.mode", markup)
	p.await(`document.activeElement.value.includes('"database.password": "********"')`)
	p.click("Log", "Config", "Save…")
	p.see("1 problem to fix", markup)
	p.review("config")
	p.click("Line 2")
	p.await("String(getSelection()).includes('decimal.handling.mode')")

	p.click("Discard")
	p.await("!document.querySelector('textarea').value.includes('decimal')")
	p.addProperty("column.exclude.list", "edited.item.name")
	p.click("Save…")
	p.see("Save 1 change to edited?", "column.exclude.list not set edited.item.name")
	p.review("dialog-config")
	p.click("Save config")
	p.see("Saved the config.")
	stack.Check(t, stack.Eventually(func() error {
		var status stack.Status
		err := worker.Call(http.MethodGet, "/connectors/edited/status/current", nil, &status)
		if err == nil && (len(status.Tasks) == 0 || status.Tasks[0].State != "RUNNING") {
			return fmt.Errorf("it is %+v", status)
		}
		return err
	}))
	exec(t, "INSERT INTO edited.item VALUES (4, 'withheld', 1)")
	if last := stack.Must(broker.Await(4, "edited.edited.item"))(t)[3]; strings.Contains(string(last.Value), "withheld") {
		t.Errorf("the edit has no effect on %s", last.Value)
	}
}

func TestVerifyAndRepair(t *testing.T) {
	t.Parallel()
	makeItems(t, "verified")
	const table = "`" + markup + "`"
	exec(t, "CREATE TABLE verified."+table+" (id VARCHAR(40) PRIMARY KEY)")
	p, _ := openConnector(t, "verified", nil)
	p.see("Rows published 3")
	p.seeState("Running")
	p.click("More", "Verify…")
	p.see("Check that the topics are complete")
	p.review("verify-empty")

	exec(t, `USE verified; SET sql_log_bin = 0;
		UPDATE item SET name = 'urn' WHERE id = 1; DELETE FROM item WHERE id = 2; INSERT INTO item VALUES (4, 'spoon', 1);
		INSERT INTO `+table+` VALUES ('`+markup+`')`)
	p.click("Start verification")
	p.see("The topics differ", "verified.item Different 3 1 1 1 0", "id=1 Different name", "id=2 Only in the topic", "id=4 Missing in the topic")
	p.see("verified." + markup + " Different 1 1 0 0 0")
	p.await("[...document.querySelectorAll('td code')].some(key => key.innerText.includes(" + quoted(markup) + "))")
	p.review("verify")
	p.click("Repair…", "Repair")
	p.see("The topics have been repaired")
	p.review("verify-repaired")
	p.click("Start verification")
	p.see("The topics equal their tables")
	p.seeNo("Only in the topic")
}

func TestSavepoints(t *testing.T) {
	t.Parallel()
	makeItems(t, "saved")
	p, _ := openConnector(t, "saved", stack.Config{"snapshot.mode": "no_data"})
	folder := t.TempDir()
	stack.Must(chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}))(t)
	p.click("More", "Download a savepoint")
	var files []string
	stack.Check(t, stack.Eventually(func() (err error) {
		if files, err = filepath.Glob(filepath.Join(folder, "saved-*.savepoint")); err == nil && len(files) == 0 {
			return errors.New("nothing has been downloaded")
		}
		return err
	}))
	exec(t, "INSERT INTO saved.item VALUES (4, 'spoon', 1)")
	awaitRecords(t, 1, "saved.saved.item")

	cut, whole := filepath.Join(folder, "cut"), stack.Must(os.ReadFile(files[0]))(t)
	stack.Check(t, os.WriteFile(cut, whole[:len(whole)/2], 0o600))
	p.click("More", "Restore a savepoint…")
	p.chooseFile(cut)
	p.see("This file cannot be restored")
	p.click("Stop and restore")
	p.see("That did not work")
	p.click("Cancel")
	p.seeState("Running")

	p.click("More", "Restore a savepoint…")
	p.chooseFile(files[0])
	p.see("Saved from saved", "Position mysql-bin.")
	p.review("dialog-restore")
	p.click("Stop and restore")
	p.seeState("Stopped")
	p.click("Resume")
	awaitRecords(t, 2, "saved.saved.item")
}

func TestChangingTheOffset(t *testing.T) {
	t.Parallel()
	makeItems(t, "moved")
	p, worker := openConnector(t, "moved", nil)
	awaitRecords(t, 3, "moved.moved.item")
	exec(t, "USE moved; INSERT INTO item VALUES (4, 'too many', 18446744073709551615); DELETE FROM item WHERE id = 1")
	_, offset, _ := strings.Cut(stack.Must(worker.AwaitTask("moved", "FAILED"))(t).Trace, "set its offset to ")

	p.click("Change its offset…")
	for _, bad := range []struct{ text, cause string }{{"null", "it is not an object"}, {`{"pos": 4}`, "That did not work"}} {
		p.fill("New offset", bad.text)
		p.click("Stop and change")
		p.await("!document.querySelector('[aria-busy]')")
		p.see(bad.cause)
	}
	p.seeNo("it is not an object")
	p.review("dialog-offset")
	p.click("Cancel")
	p.seeState("Failed")

	p.click("Change its offset…")
	p.fill("New offset", offset)
	p.click("Stop and change")
	p.seeState("Stopped")
	p.click("Resume")
	const deletionAndTombstone = 2
	awaitRecords(t, 3+deletionAndTombstone, "moved.moved.item")

	exec(t, "SET sql_log_bin = 0; DELETE FROM moved.item WHERE id = 4")
	p.click("More", "Change its offset…", "Delete its offsets", "Stop and change")
	p.seeState("Stopped")
	p.click("Resume")
	const readAgain = 2
	awaitRecords(t, 3+deletionAndTombstone+readAgain, "moved.moved.item")
}

func TestAConnectorThatHasNeverRun(t *testing.T) {
	t.Parallel()
	makeItems(t, "unborn")
	worker := startWorker(t)
	p := visit(t, worker)
	file := map[string]any{"name": "unborn", "initial_state": "STOPPED", "config": db.Connector("unborn", "unborn")}
	p.click("Paste a Debezium config")
	p.fill("Config", string(stack.Must(json.Marshal(file))(t)))
	p.click("Continue", "Create connector")
	p.seeState("Stopped")
	p.see("Checkpoint None yet")
	p.review("summary-stopped")
	for _, each := range []struct{ tab, says string }{
		{"Tables", "No table is captured"}, {"Live tail", "Nothing is flowing"}, {"DDL history", "No DDL so far"}, {"Log", "Recent log"},
	} {
		p.click(each.tab)
		p.await("!document.querySelector('.loading, .notice')")
		p.see(each.says)
	}
	p.click("Flink SQL", "Generate")
	p.see("There is no SQL for this connector")
	p.click("More", "Download a savepoint")
	p.await("document.querySelector('.toast.bad')")
	p.review("refusals")
}

func TestAnyName(t *testing.T) {
	t.Parallel()
	makeItems(t, "named")
	worker := startWorker(t)
	p := visit(t, worker)
	for i, name := range []string{"..", "/", "-", markup + " ?#%41&" + strings.Repeat("long", 100)} {
		prefix := fmt.Sprint("named", i)
		stack.Check(t, worker.Register(name, db.Connector(prefix, "named")))
		p.click(name)
		p.see("Topic prefix " + prefix)
		p.click("Pause")
		stack.Must(worker.AwaitTask(name, "PAUSED"))(t)
		p.seeState("Paused")
		p.review(prefix)
		p.click("Connectors")
	}
	p.see("4 paused")
	p.review("overview-names")
}
