package cluster_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

const sessionTimeout = 4 * time.Second

// shortSession keeps the default heartbeat.interval.ms, which alone would use up the time allowed for a move.
var shortSession = fmt.Sprint("session.timeout.ms=", sessionTimeout.Milliseconds())

// rowsPerWriter are enough to reach every partition.
const rowsPerWriter = 8

// keepWriting inserts some rows from an id on, and then raises their rev by one again and again, until stop is called.
func keepWriting(t *testing.T, server *stack.MySQL, shop string, firstID int) (stop func()) {
	t.Helper()
	for id := firstID; id < firstID+rowsPerWriter; id++ {
		stack.Check(t, server.Exec(fmt.Sprintf("INSERT INTO %s.item VALUES (%d, 0)", shop, id)))
	}
	return server.KeepRunning(t, 20*time.Millisecond, "UPDATE "+shop+".item SET rev = rev + 1")
}

// awaitRevisions waits until each key's last event has the rev that its table has, and returns all revs by key.
func awaitRevisions(t *testing.T, isolation stack.Isolation, shop string, servers ...*stack.MySQL) (revisions map[int][]int) {
	t.Helper()
	want := map[int]int{}
	for _, server := range servers {
		for _, row := range stack.Must(server.Query("SELECT id, rev FROM " + shop + ".item"))(t) {
			want[stack.Must(strconv.Atoi(row[0]))(t)] = stack.Must(strconv.Atoi(row[1]))(t)
		}
	}
	stack.Check(t, stack.Eventually(func() error {
		last := map[int]int{}
		revisions = map[int][]int{}
		err := broker.Scan(isolation, func(record *kgo.Record) {
			var event struct{ After struct{ ID, Rev int } }
			stack.Check(t, json.Unmarshal(record.Value, &event))
			id := event.After.ID
			last[id], revisions[id] = event.After.Rev, append(revisions[id], event.After.Rev)
		}, itemTopic(shop))
		if err == nil && !maps.Equal(last, want) {
			err = fmt.Errorf("the topic ends on %v, and the tables have %v", last, want)
		}
		return err
	}))
	return revisions
}

func expectEachOnce(t *testing.T, revisions map[int][]int) {
	t.Helper()
	for id, revs := range revisions {
		for i, rev := range revs {
			if rev != i {
				t.Fatalf("event %d of row %d has rev %d", i, id, rev)
			}
		}
	}
}

// The test has a limit in time, so it does not run beside the others.
func TestKilledOwnersConnectorMoves(t *testing.T) {
	const limit = sessionTimeout + 2*time.Second
	f := newFleet(t, "killed", 3, shortSession)
	stack.Check(t, f.workers[0].Register("c", newShop(t, db, "killed")))
	stop := keepWriting(t, db, "killed", 0)

	for alive := f.workers; len(alive) > 1; {
		owner := f.owner("c", alive)
		alive = slices.DeleteFunc(slices.Clone(alive), func(w *stack.Worker) bool { return w == owner })
		killed := time.Now()
		owner.Kill()
		f.owner("c", alive)
		took := time.Since(killed)
		if t.Log("the move took", took); took > limit {
			t.Errorf("that is more than %v", limit)
		}
	}
	stop()
	expectEachOnce(t, awaitRevisions(t, stack.Uncommitted, "killed", db))
}

func TestWokenOwnerLeavesNoOldValue(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "frozen", 3, shortSession)
	stack.Check(t, f.workers[0].Register("c", newShop(t, db, "frozen")))
	stop := keepWriting(t, db, "frozen", 0)
	stack.Must(broker.Await(3*rowsPerWriter, itemTopic("frozen")))(t)

	owner := f.owner("c", f.workers)
	stack.Check(t, owner.Freeze())
	for _, w := range f.others(owner) {
		stack.Check(t, says(text(t, w, "/connectors?expand=status&expand=info"), "topic.prefix:frozen"))
	}
	successor := f.owner("c", f.others(owner))
	// The frozen worker's socket holds changes that are old by now, and nothing will come to put them right.
	stop()
	awaitRevisions(t, stack.Uncommitted, "frozen", db)

	stack.Check(t, owner.Thaw())
	stack.Check(t, stack.Eventually(func() error { return says(owner.Log(), "went on without this worker", "the connector has stopped") }))
	f.awaitMembers()
	awaitRevisions(t, stack.Uncommitted, "frozen", db)
	if now := f.owner("c", f.workers); now != successor {
		t.Errorf("the connector went from %s to %s", successor.Addr(), now.Addr())
	}
}

// The shards have the same names for everything but their connectors.
func TestShardsWriteOneTopicAcrossKills(t *testing.T) {
	t.Parallel()
	shards := map[string]*stack.MySQL{"east": db, "west": stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)}
	f := newFleet(t, "shards", 2, shortSession)
	var stops []func()
	for name, server := range shards {
		stack.Check(t, f.workers[0].Register(name, newShop(t, server, "sharded")))
		stops = append(stops, keepWriting(t, server, "sharded", len(stops)*rowsPerWriter))
	}
	for _, name := range []string{"east", "west", "east"} {
		owner := f.owner(name, f.workers)
		owner.Kill()
		if name == "west" {
			// A change waits for a leader, whichever worker that was.
			stack.Check(t, f.others(owner)[0].Update(name, shards[name].Connector("sharded", "sharded")))
			f.owner(name, f.others(owner))
		}
		stack.Check(t, owner.Start())
	}
	for _, stop := range stops {
		stop()
	}
	expectEachOnce(t, awaitRevisions(t, stack.Uncommitted, "sharded", slices.Collect(maps.Values(shards))...))
}
