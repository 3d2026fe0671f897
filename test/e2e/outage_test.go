package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/test/stack"
)

// noticeLimit is far above the seconds that binwire takes to notice a silent server, and
// far below the minutes that TCP would take.
const noticeLimit = 30 * time.Second

func (v variant) withOwnBroker() variant {
	v.setup.ownBroker = true
	return v
}

// restart is a fault that ends a server, cleanly or not, and starts it again.
func (tr *trial) restart(server *stack.Server, cleanly bool) func() {
	return func() {
		if cleanly {
			tr.check(server.Stop())
		}
		server.Kill()
		tr.check(server.Start())
	}
}

func TestMySQLRestarted(t *testing.T) {
	survive(t, []variant{plainByGTID, plainByFile, transactedByFile}, func(tr *trial) {
		tr.round(large, tr.restart(tr.db.Server, false))
		tr.round(small, tr.restart(tr.db.Server, true))
		tr.round(small, func() {
			tr.db.Kill()
			tr.crash()
			tr.check(tr.db.Start())
		})
	})
}

func TestKafkaRestarted(t *testing.T) {
	survive(t, []variant{plainByGTID.withOwnBroker(), transactedByFile.withOwnBroker()}, func(tr *trial) {
		tr.write(small)
		tr.round(large, tr.restart(tr.broker.Server, false))
		tr.round(small, func() {
			tr.check(tr.broker.Stop())
			tr.worker.Kill()
			tr.check(tr.broker.Start())
			tr.check(tr.worker.Start())
		})
	})
}

func TestMySQLFrozen(t *testing.T) {
	survive(t, []variant{plainByGTID}, func(tr *trial) {
		tr.round(large, tr.freeze(tr.db.Server))
	})
}

func TestKafkaFrozen(t *testing.T) {
	survive(t, []variant{plainByFile.withOwnBroker(), transactedByGTID.withOwnBroker()}, func(tr *trial) {
		tr.round(large, tr.freeze(tr.broker.Server))
	})
}

// freeze is a fault that silences a server until the status names it.
func (tr *trial) freeze(server *stack.Server) func() {
	return func() {
		tr.check(server.Freeze())
		if server != tr.db.Server { // the round may be delivered already, and only a task that has a change misses Kafka
			tr.exec("CREATE TABLE shop.frozen (id INT PRIMARY KEY); INSERT INTO shop.frozen VALUES (1)")
		}
		tr.expectOutageNoticed(server)
		tr.check(server.Thaw())
		tr.awaitTask("RUNNING")
	}
}

func (p *pipeline) expectOutageNoticed(server *stack.Server) {
	p.t.Helper()
	p.check(stack.Within(noticeLimit, func() error {
		status, err := p.worker.Status(connector)
		if err != nil {
			return err
		}
		if len(status.Tasks) == 0 || status.Tasks[0].State != "RESTARTING" || !strings.Contains(status.Tasks[0].Trace, server.Addr()) {
			return fmt.Errorf("the status does not tell of the outage of %s: %+v", server.Addr(), status)
		}
		p.t.Log(status.Tasks[0].Trace)
		return nil
	}))
}
