package metrics_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/binwire/binwire/internal/rest"
	"github.com/binwire/binwire/test/stack"
)

func TestAnyWorkerAnswersEvenIfAnotherIsFrozenOrDead(test *testing.T) {
	test.Parallel()
	config := stack.WorkerConfig{Group: "pair", Properties: []string{"session.timeout.ms=600000"}}
	owner := stack.Use(stack.StartWorker(broker, config))(test)
	t := &trial{test, "shared", db, owner}
	stack.Check(t, db.Exec("CREATE DATABASE shared; CREATE TABLE shared.item (id INT PRIMARY KEY)"))
	t.register(nil)
	other := stack.Use(stack.StartWorker(broker, config))(t)
	t.worker = other

	type glance struct {
		Answering      int
		State, Worker  string
		Silent, HasLag bool
		Rows           int64
	}
	look := func() (g glance) {
		var overview rest.Overview
		stack.Check(t, other.Call(http.MethodGet, "/overview", nil, &overview))
		for _, w := range overview.Workers {
			if w.Trouble == "" && w.Version != "" {
				g.Answering++
			}
		}
		c := overview.Connectors[0]
		if g.State, g.Worker, g.Silent = string(c.State), c.Worker, c.Silent; c.Figures != nil {
			g.HasLag, g.Rows = c.LagSeconds != nil, c.Rows
		}
		return g
	}
	well := glance{Answering: 2, State: "RUNNING", Worker: owner.Addr(), HasLag: true}
	awaitEqual(t, well, look)
	tail := t.watch("")
	t.exec("INSERT INTO item VALUES (1)")
	tail.next(1)
	if list := get[tableList](t, "tables"); list.Tables[0].Rows.Create != 1 {
		t.Errorf("the tables are %+v", list)
	}
	if _, found := stack.Must(other.Scrape())(t).Sum("binwire_connector_state"); found {
		t.Error("a worker's metrics have another's connector")
	}

	expectSilence := func() {
		t.Helper()
		awaitEqual(t, glance{Answering: 1, State: "RUNNING", Worker: owner.Addr(), Silent: true}, look)
		err := other.Call(http.MethodGet, "/connectors/shared/position", nil, nil)
		if refusal, _ := errors.AsType[*stack.HTTPError](err); refusal == nil || refusal.Code != http.StatusServiceUnavailable {
			t.Errorf("the position gives %v", err)
		}
	}
	stack.Check(t, owner.Freeze())
	expectSilence()
	stack.Check(t, owner.Thaw())
	well.Rows = 1
	awaitEqual(t, well, look)
	owner.Kill()
	expectSilence()
}
