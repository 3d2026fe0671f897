package cli_test

import (
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func TestSnapshotWaitsForTheRows(t *testing.T) {
	run(t, workers[0], "apply", file(t, newShop(t, "reread"))).want(0)
	wantRecords := func(want int) {
		t.Helper()
		if have := stack.Must(broker.Read(stack.Committed, "reread.reread.item"))(t); len(have) != want {
			t.Fatalf("the topic has %d records, want %d", len(have), want)
		}
	}
	run(t, workers[0], "snapshot", "reread", "--wait").want(0, "100% 3 rows", "reread.item  done")
	wantRecords(3)
	run(t, workers[1], "snapshot", "reread", "reread.item", "--where", "id > 2", "--wait", "--json").want(0, `"rows_done": 1,`)
	wantRecords(4)
	run(t, workers[0], "snapshot", "reread", "reread.absent").want(1, `no captured table matches "reread.absent"`)
	run(t, workers[1], "snapshot", "reread", "reread.item", "reread.absent", "--wait").want(1, `no captured table matches "reread.absent"`)
	wantRecords(7)
	run(t, workers[0], "snapshot", "reread", "--where", "colour = 1", "--wait").want(1, "colour")
}

func TestSnapshotIsSteered(t *testing.T) {
	shop := newShop(t, "steered").With(stack.Config{"snapshot.max.rows.per.second": "1"})
	stack.Check(t, db.Exec("INSERT INTO steered.item WITH RECURSIVE n (id) AS (SELECT 4 UNION SELECT id + 1 FROM n WHERE id < 900) SELECT id FROM n"))
	run(t, workers[0], "apply", file(t, shop)).want(0)
	run(t, workers[0], "snapshot", "steered").want(0, "steered.item")
	run(t, workers[1], "snapshot", "steered", "--pause").want(0, ", paused")
	run(t, workers[1], "status", "steered").want(0, ", paused", "steered.item")
	run(t, workers[0], "snapshot", "steered", "--wait").want(5, "binwire snapshot steered --resume")
	run(t, workers[0], "snapshot", "steered", "--resume").want(0)
	run(t, workers[1], "snapshot", "steered", "--stop").want(0, "stopped")
}
