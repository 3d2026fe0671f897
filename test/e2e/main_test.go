// Package e2e tests the real binary between real MySQL and real Kafka: that changes
// arrive, that no crash or outage loses or repeats one, and that bad input is explained.
package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

const (
	connector   = "shop"
	exactlyOnce = "exactly.once.source.support=enabled"
)

var (
	brokerConfig   = stack.KafkaConfig{Properties: []string{"num.partitions=3"}}
	withoutSchemas = []string{"key.converter.schemas.enable=false", "value.converter.schemas.enable=false"}
)

// sharedBroker serves every test that does it no harm.
var sharedBroker *stack.Kafka

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		sharedBroker, err = stack.StartKafka(brokerConfig)
		return err
	})
}

// setup is how a pipeline departs from the default.
type setup struct {
	mysql stack.MySQLConfig
	// ownBroker is for a test that stops or freezes Kafka.
	ownBroker bool
	worker    []string
}

// pipeline is one test's MySQL server and worker, and the broker that it publishes to.
type pipeline struct {
	t      *testing.T
	setup  setup
	db     *stack.MySQL
	broker *stack.Kafka
	worker *stack.Worker
	prefix string
	// config captures the database shop. The connector is not registered yet.
	config stack.Config
}

var lastPrefix atomic.Uint32

func newPipeline(t *testing.T, s setup) *pipeline {
	t.Helper()
	p := &pipeline{t: t, setup: s, broker: sharedBroker, prefix: fmt.Sprint("test", lastPrefix.Add(1))}
	if s.ownBroker {
		p.broker = stack.Use(stack.StartKafka(brokerConfig))(t)
	}
	p.db = stack.Must(stack.StartMySQL(s.mysql))(t)
	t.Cleanup(p.db.Close)
	p.exec(`CREATE DATABASE shop;
		CREATE TABLE shop.item (id INT PRIMARY KEY, rev INT, pad MEDIUMTEXT);
		CREATE TABLE shop.note (id INT, rev INT, pad MEDIUMTEXT)`)
	p.worker = stack.Use(stack.StartWorker(p.broker, stack.WorkerConfig{Properties: slices.Concat(withoutSchemas, s.worker)}))(t)
	p.config = p.db.Connector(p.prefix, "shop")
	return p
}

func (p *pipeline) check(err error) {
	p.t.Helper()
	stack.Check(p.t, err)
}

func (p *pipeline) exec(script string) {
	p.t.Helper()
	p.check(p.db.Exec(script))
}

func (p *pipeline) topic(table string) string { return p.prefix + ".shop." + table }

func (p *pipeline) register() {
	p.t.Helper()
	p.check(p.worker.Register(connector, p.config))
}

func (p *pipeline) awaitTask(state string) stack.State {
	p.t.Helper()
	return stack.Must(p.worker.AwaitTask(connector, state))(p.t)
}

// expectCause waits for a task's state, and checks that both its status and the worker's
// log have all the phrases.
func (p *pipeline) expectCause(name, state string, phrases ...string) {
	p.t.Helper()
	task := stack.Must(p.worker.AwaitTask(name, state))(p.t)
	p.t.Logf("%s: %s", state, task.Trace)
	for _, phrase := range phrases {
		if !strings.Contains(task.Trace, phrase) {
			p.t.Errorf("the status lacks %q: %s", phrase, task.Trace)
		}
		if !strings.Contains(p.worker.Log(), phrase) {
			p.t.Errorf("the log lacks %q", phrase)
		}
	}
}
