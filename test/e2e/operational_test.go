package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

// The new server has a file of the same name, with rows on both sides of the old offset.
func TestFailoverWithoutGTIDsStops(t *testing.T) {
	t.Parallel()
	p := streaming(t, plainByFile.setup)
	promoted := stack.Must(stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true, Options: []string{"--server-id=2"}}))(t)
	t.Cleanup(promoted.Close)
	p.check(promoted.Exec(`CREATE USER cdc IDENTIFIED BY 'right-secret';
		GRANT REPLICATION SLAVE, REPLICATION CLIENT, SELECT ON *.* TO cdc;
		CREATE DATABASE shop; CREATE TABLE shop.item (id INT PRIMARY KEY, rev INT, pad MEDIUMTEXT)`))
	for id := range 30 {
		p.check(promoted.Exec(insert(100 + id)))
	}
	c := startCutter(t, p.db)
	p.reconfigure(stack.Config{"database.port": c.port()})
	p.exec(insert(2))
	p.expectItems(1, 2)

	c.server.Store(promoted)
	p.db.Kill()
	p.expectCause(connector, "FAILED", "without GTIDs a position holds on one server only")
	p.expectItems(1, 2)
}

// The wait for the checkpoint is also an idle spell of several times the limit on a link's silence.
func TestQuietTablesOnABusyServer(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, plainByFile.setup)
	p.config["connect.keep.alive.interval.ms"] = "4000"
	p.register()
	p.exec("CREATE DATABASE other; CREATE TABLE other.t (id INT); FLUSH BINARY LOGS")
	p.exec(insert(1))
	p.awaitOffsetAtTheEnd()
	p.exec("INSERT INTO other.t VALUES (1); FLUSH BINARY LOGS; INSERT INTO other.t VALUES (2)")
	p.awaitOffsetAtTheEnd()
	if starts := strings.Count(p.worker.Log(), "msg=streaming"); starts != 1 {
		t.Errorf("a sound link was given up: the stream has started %d times", starts)
	}

	p.worker.Kill()
	p.purgeOldBinlogs()
	p.check(p.worker.Start())
	p.exec(insert(2))
	p.expectItems(1, 2)
}

func (p *pipeline) awaitOffsetAtTheEnd() {
	p.t.Helper()
	end := p.binlogEnd()
	p.check(stack.Eventually(func() error {
		stored, err := p.worker.AwaitOffset(connector)
		if stored.Offset["file"] != end["file"] || stored.Offset["pos"] != end["pos"] {
			return cmp.Or(err, fmt.Errorf("the offset is %v, and the binlog ends at %v", stored.Offset, end))
		}
		return nil
	}))
}

// A definition and its checkpoint are batches of their own. No kill can be timed between them, so the test takes the second back.
func TestKilledBetweenADefinitionAndItsCheckpoint(t *testing.T) {
	t.Parallel()
	p := streaming(t, setup{})
	p.awaitOffsetAtTheEnd()
	topics := stack.Must(p.broker.Topics())(t)
	state := topics[slices.IndexFunc(topics, func(name string) bool { return strings.HasPrefix(name, "__binwire-state-"+p.worker.Group+"-") })]
	before := stack.Must(p.broker.Read(stack.Committed, state))(t)
	p.exec("ALTER TABLE shop.item ADD COLUMN extra INT DEFAULT 7 FIRST")
	p.awaitOffsetAtTheEnd()
	p.worker.Kill()

	client := stack.Must(p.broker.Client())(t)
	defer client.Close()
	for _, r := range before {
		if key := string(r.Key); key == "checkpoint" || strings.HasPrefix(key, "end/") {
			p.check(client.ProduceSync(t.Context(), &kgo.Record{Topic: state, Key: r.Key, Value: r.Value, Headers: r.Headers}).FirstErr())
		}
	}
	p.check(p.worker.Start())
	p.exec(insert(2))
	p.expectItems(1, 2)
	for topic, text := range map[string]string{p.topic("item"): `"after":{"extra":7,"id":2,"rev":null,"pad":null}`, p.prefix: "ADD COLUMN extra"} {
		records := stack.Must(p.broker.Read(stack.Uncommitted, topic))(t)
		if found := slices.DeleteFunc(records, func(r *kgo.Record) bool { return !strings.Contains(string(r.Value), text) }); len(found) != 1 {
			t.Errorf("%s has %s %d times", topic, text, len(found))
		}
	}
}
