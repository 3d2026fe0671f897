package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func TestConnectorCreatedAgainAndMovedTwice(t *testing.T) {
	t.Parallel()
	p := streaming(t, setup{worker: []string{exactlyOnce}})
	here := func() stack.Offset {
		return stack.Offset{Partition: map[string]any{"server": p.prefix}, Offset: p.binlogEnd()}
	}
	beforeTwo := here()
	p.check(p.worker.Delete(connector))
	p.exec(insert(2))
	beforeThree := here()
	p.exec(insert(3))
	p.register()
	p.expectItems(1, 2, 3)

	p.check(p.worker.StopConnector(connector))
	p.check(p.worker.SetOffset(connector, beforeTwo))
	p.moveOffset(beforeThree)
	p.expectItems(1, 2, 3, 3)
	p.whileStopped(insert(4))
	p.expectItems(1, 2, 3, 3, 4)
	p.moveOffset(beforeThree)
	p.expectItems(1, 2, 3, 3, 3, 4, 4)
}

func TestTopicDeleted(t *testing.T) {
	t.Parallel()
	p := streaming(t, setup{})
	p.check(p.worker.StopConnector(connector))
	p.deleteTopic(p.topic("item"))
	p.check(p.worker.Resume(connector))
	p.exec(insert(2) + "INSERT INTO shop.note (id) VALUES (1)")
	p.expectItems(2)
	p.expectDiverged("shop.item")

	// A consumer may have the broker create it again at once.
	stack.Must(p.broker.Await(1, p.topic("note")))(t)
	p.deleteTopic(p.topic("note"))
	admin := stack.Must(p.broker.Admin())(t)
	defer admin.Close()
	stack.Must(admin.CreateTopic(t.Context(), -1, -1, nil, p.topic("note")))(t)
	p.exec("INSERT INTO shop.note (id) VALUES (2)")
	p.expectDiverged("shop.note")
	p.exec(insert(3))
	p.expectItems(2, 3)
	records := stack.Must(p.broker.Await(1, p.topic("note")))(t)
	if last := records[len(records)-1].Value; !strings.Contains(string(last), `"id":2`) {
		t.Errorf("the new topic ends with %s", last)
	}
}

func (p *pipeline) deleteTopic(name string) {
	p.t.Helper()
	admin := stack.Must(p.broker.Admin())(p.t)
	defer admin.Close()
	stack.Must(admin.DeleteTopic(p.t.Context(), name))(p.t)
	p.check(stack.Eventually(func() error {
		if topics, err := p.broker.Topics(); err != nil || slices.Contains(topics, name) {
			return fmt.Errorf("%s may still exist: %w", name, err)
		}
		return nil
	}))
}

func (p *pipeline) expectDiverged(table string) {
	p.t.Helper()
	p.check(stack.Eventually(func() error {
		var status struct {
			Diverged map[string]string `json:"diverged_tables"`
		}
		err := p.worker.Call(http.MethodGet, "/connectors/"+connector+"/status", nil, &status)
		if err == nil && !strings.Contains(status.Diverged[table], "Kafka lost") {
			return fmt.Errorf("the diverged tables are %v", status.Diverged)
		}
		return err
	}))
}
