package cluster_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

func handBack(w *stack.Worker, name string) (offset stack.Offset, err error) {
	if err = w.StopConnector(name); err == nil {
		err = w.Call(http.MethodPost, pathOf(name)+"/handback", nil, &offset)
	}
	return offset, err
}

// succeed stands in for Debezium: a connector that has nothing but the offset goes on in the same topics.
func succeed(t *testing.T, w *stack.Worker, config stack.Config, offset stack.Offset) {
	t.Helper()
	stack.Check(t, w.Call(http.MethodPost, "/connectors", map[string]any{"name": "heir", "config": config, "initial_state": "STOPPED"}, nil))
	stack.Check(t, w.SetOffset("heir", offset))
	stack.Check(t, w.Resume("heir"))
}

// prepareXA leaves a row of a shop waiting, in a transaction of the shop's name.
func prepareXA(t *testing.T, shop string) (commit func()) {
	t.Helper()
	session := stack.Must(db.Session())(t)
	t.Cleanup(func() { _ = session.Close() })
	stack.Check(t, session.Exec(fmt.Sprintf("XA START '%[1]s'; INSERT INTO %[1]s.item (id, rev) VALUES (100, 0); XA END '%[1]s'; XA PREPARE '%[1]s'", shop)))
	commit = sync.OnceFunc(func() { stack.Check(t, session.Exec("XA COMMIT '"+shop+"'")) })
	t.Cleanup(commit)
	return commit
}

// The killed worker leaves records beyond its checkpoint, or an open transaction, and its connector never runs again.
func TestHandBackAfterACrash(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"disabled", "enabled"} {
		t.Run("exactly-once "+mode, func(t *testing.T) {
			shop := "crashed" + mode
			w := newFleet(t, shop, 1, "exactly.once.source.support="+mode).workers[0]
			config := newShop(t, db, shop).With(broker.History(shop + "-history"))
			stack.Check(t, w.Register("c", config))
			stop := keepWriting(t, db, shop, 0)
			stack.Must(broker.Await(10*rowsPerWriter, itemTopic(shop)))(t)
			w.Kill()
			client := stack.Must(broker.Client(kgo.DefaultProduceTopic(shop + "-configs")))(t)
			defer client.Close()
			stack.Check(t, client.ProduceSync(t.Context(), kgo.KeyStringRecord("target-state-c", `{"state":"PAUSED","state.v2":"STOPPED"}`)).FirstErr())
			stack.Check(t, w.Start())

			succeed(t, w, config, stack.Must(handBack(w, "c"))(t))
			stop()
			isolation := map[string]stack.Isolation{"disabled": stack.Uncommitted, "enabled": stack.Committed}[mode]
			expectEachOnce(t, awaitRevisions(t, isolation, shop, db))
		})
	}
}

func TestForwardedHandBackWaitsForPreparedXA(t *testing.T) {
	t.Parallel()
	f, config := newFleet(t, "xa", 2), newShop(t, db, "xa").With(broker.History("xa-history"))
	stack.Check(t, f.workers[0].Register("c", config))
	stranger := f.others(f.owner("c", f.workers))[0]
	commit := prepareXA(t, "xa")
	stack.Check(t, db.Exec("INSERT INTO xa.item VALUES (2, 0)"))
	stack.Must(broker.Await(1, itemTopic("xa")))(t)

	var offset stack.Offset
	done := make(chan error, 1)
	go func() {
		var err error
		offset, err = handBack(stranger, "c")
		done <- err
	}()
	select {
	case err := <-done:
		t.Fatalf("the hand-back has not waited: %v", err)
	case <-time.After(time.Second):
	}
	commit()
	stack.Check(t, <-done)
	stack.Must(broker.Await(2, itemTopic("xa")))(t)
	succeed(t, stranger, config, offset)
	stack.Check(t, db.Exec("UPDATE xa.item SET rev = 1"))
	expectEachOnce(t, awaitRevisions(t, stack.Uncommitted, "xa", db))
}

func TestHandBackOfAConnectorThatFailedInsideATransaction(t *testing.T) {
	t.Parallel()
	w, config := newFleet(t, "failed", 1).workers[0], newShop(t, db, "failed").With(broker.History("failed-history"))
	stack.Check(t, db.Exec("ALTER TABLE failed.item ADD big BIGINT UNSIGNED"))
	stack.Check(t, w.Register("c", config))
	newShop(t, db, "unwatched")
	prepareXA(t, "unwatched") // it has nothing for Debezium, so it is not in the way
	stack.Check(t, db.Exec(`BEGIN; INSERT INTO failed.item VALUES (1, 0, 0);
		INSERT INTO failed.item VALUES (2, 0, 0), (3, 0, ~0), (4, 0, 0); INSERT INTO failed.item VALUES (5, 0, 0); COMMIT`))
	stack.Must(w.AwaitTask("c", "FAILED"))(t)

	succeed(t, w, config.With(stack.Config{"bigint.unsigned.handling.mode": "long"}), stack.Must(handBack(w, "c"))(t))
	expectEachOnce(t, awaitRevisions(t, stack.Uncommitted, "failed", db))
}

// Debezium publishes an XA transaction's rows at its prepare, so an offset beyond that would lose them.
func TestHandBackIsRefusedIfAFailureLiesBeforeAnXACommit(t *testing.T) {
	t.Parallel()
	w, config := newFleet(t, "stuck", 1).workers[0], newShop(t, db, "stuck").With(broker.History("stuck-history"))
	stack.Check(t, db.Exec("ALTER TABLE stuck.item ADD big BIGINT UNSIGNED"))
	stack.Check(t, w.Register("c", config))
	commit := prepareXA(t, "stuck")
	stack.Check(t, db.Exec("INSERT INTO stuck.item VALUES (1, 0, ~0)"))
	commit()
	stack.Must(w.AwaitTask("c", "FAILED"))(t)

	_, err := handBack(w, "c")
	if codeOf(t, err) != http.StatusBadRequest {
		t.Fatalf("the hand-back has ended in: %v", err)
	}
	stack.Check(t, says(err.Error(), fmt.Sprintf("XA transaction X'%x'", "stuck"), "bigint.unsigned.handling.mode"))

	config = config.With(stack.Config{"bigint.unsigned.handling.mode": "long"})
	stack.Check(t, w.Update("c", config))
	succeed(t, w, config, stack.Must(handBack(w, "c"))(t))
	expectEachOnce(t, awaitRevisions(t, stack.Uncommitted, "stuck", db))
}
