//go:build peers

package console

import (
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/binwire/binwire/test/stack"
)

// trade keeps changing some rows of each table, in waves, until the test ends.
func trade(t *testing.T, tables ...string) {
	t.Helper()
	session := stack.Must(db.Session())(t)
	var trading sync.WaitGroup
	t.Cleanup(trading.Wait)
	trading.Go(func() {
		defer func() { _ = session.Close() }()
		for tick := 0.0; t.Context().Err() == nil; tick++ {
			for i, table := range tables {
				rows := int(40+20*math.Sin(tick/20+2*float64(i))+8*math.Sin(tick/7)) / (i + 1)
				if err := session.Exec(fmt.Sprintf("UPDATE %s SET version = version + 1 WHERE id <= %d", table, rows)); err != nil {
					t.Error(err)
					return
				}
			}
			time.Sleep(250 * time.Millisecond)
		}
	})
}

// The overview in docs/console.png is this test's.
func TestACluster(t *testing.T) {
	t.Parallel()
	const columns = " (id INT PRIMARY KEY, version INT DEFAULT 0);"
	first := startWorker(t, "session.timeout.ms=60000")
	second := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Group: first.Group, Properties: []string{"session.timeout.ms=60000"}}))(t)
	for name, rows := range map[string]int{"orders": 100, "billing": 100, "inventory": 100, "catalog": 12_000} {
		exec(t, "CREATE DATABASE "+name+"; CREATE TABLE "+name+".entry"+columns+insertNumbers(name+".entry", rows))
		stack.Check(t, first.Register(name, db.Connector(name, name).With(stack.Config{"snapshot.mode": "initial", "snapshot.max.rows.per.second": "60"})))
	}
	other := stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	stack.Check(t, other.Exec("CREATE DATABASE crm; CREATE TABLE crm.entry"+columns))
	stack.Check(t, first.Register("crm", other.Connector("crm", "crm")))
	trade(t, "orders.entry", "billing.entry", "inventory.entry")

	p := visit(t, first)
	p.see("All is well", "4 running", "1 snapshotting", first.Addr()+" Leader This page Healthy", second.Addr()+" Healthy")
	if *screenshots != "" {
		time.Sleep(45 * time.Second) // fills the charts
	}
	other.Kill()
	p.see("1 of 5 needs attention", "crm is retrying", other.Addr())
	p.review("overview")
	p.click("Open crm")
	p.seeState("Retrying")
	p.seeNo("it has caught up")
	p.review("summary-retrying")
	stack.Check(t, other.Start())
	p.seeState("Running")

	// Any worker shows a connector that another one runs.
	owner := stack.Must(first.AwaitTask("orders", "RUNNING"))(t).WorkerID
	near, far := first, second
	if owner == first.Addr() {
		near, far = second, first
	}
	p.do(chromedp.Navigate(near.URL + "/ui/#/connectors/orders/tail"))
	p.see("On worker "+far.Addr(), "Update orders.entry")
	stack.Check(t, far.Freeze())
	p.seeState("No answer")
	p.see("Cannot read the tail just now")
	p.review("tail-no-answer")
	p.click("Connectors")
	p.see("cannot be reached", "The same goes for", "orders No answer", "Unhealthy")
	p.await("document.querySelectorAll('.notice').length === 1")
	p.review("overview-no-answer")
	stack.Check(t, far.Thaw())
	p.see("All is well")
}
