// Package verify_test runs `binwire verify` on real servers. The differences are made behind the
// binlog's back, and an independent consumer judges what a repair publishes.
package verify_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
	"github.com/binwire/binwire/test/verify/lab"
)

// plain has GTIDs, and neither schemas nor Kafka transactions. other is the reverse in all three.
var plain, other lab.Servers

// The properties of their workers.
var (
	schemaless    = []string{"key.converter.schemas.enable=false", "value.converter.schemas.enable=false"}
	transactional = []string{"exactly.once.source.support=enabled"}
)

func TestMain(m *testing.M) {
	stack.Main(m, func() error {
		if err := flag.Set("test.parallel", "4"); err != nil {
			return err
		}
		options := []string{"--sync-binlog=0", "--innodb-flush-log-at-trx-commit=0"}
		var starting errgroup.Group
		starting.Go(func() (err error) {
			other.DB, err = stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true, Options: append([]string{"--general-log", "--log-output=TABLE"}, options...)})
			return err
		})
		starting.Go(func() (err error) {
			plain.DB, plain.Broker, err = stack.StartBoth(stack.MySQLConfig{Options: options}, stack.KafkaConfig{Properties: []string{"num.partitions=3", "log.cleaner.backoff.ms=100"}})
			return err
		})
		if err := starting.Wait(); err != nil {
			return err
		}
		other.Broker = plain.Broker
		starting.Go(func() (err error) {
			plain.Worker, err = stack.StartWorker(plain.Broker, stack.WorkerConfig{Properties: schemaless})
			return err
		})
		starting.Go(func() (err error) {
			other.Worker, err = stack.StartWorker(plain.Broker, stack.WorkerConfig{Properties: transactional})
			return err
		})
		return starting.Wait()
	})
}

// onBoth runs a test on each set of servers.
func onBoth(t *testing.T, test func(*testing.T, lab.Servers)) {
	t.Helper()
	t.Parallel()
	for name, servers := range map[string]lab.Servers{"plain": plain, "other": other} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, servers)
		})
	}
}

// withOwnWorker is for a test that kills its worker, or whose verification would keep the others waiting.
func withOwnWorker(t *testing.T, servers lab.Servers) lab.Servers {
	t.Helper()
	properties := schemaless
	if servers == other {
		properties = transactional
	}
	servers.Worker = stack.Use(stack.StartWorker(servers.Broker, stack.WorkerConfig{Properties: properties}))(t)
	return servers
}

type change struct {
	Op            string
	Before, After map[string]any
	Payload       *change
}

// replay wants a clean changelog, as Flink does, and returns the operations of the repairs in it. A tombstone is "-".
func replay(t *testing.T, l *lab.Lab, table string) (repairs map[string]string) {
	t.Helper()
	rows, repairs := map[string]map[string]any{}, map[string]string{}
	stack.Check(t, l.Broker.Scan(stack.Committed, func(r *kgo.Record) {
		var key struct{ ID, Payload any }
		stack.Check(t, json.Unmarshal(r.Key, &key))
		if payload, wrapped := key.Payload.(map[string]any); wrapped {
			key.ID = payload["id"]
		}
		id, c := fmt.Sprint(key.ID), &change{Op: "-"}
		if r.Value != nil {
			if stack.Check(t, json.Unmarshal(r.Value, c)); c.Payload != nil {
				c = c.Payload
			}
		}
		if last := r.Headers[len(r.Headers)-1]; last.Key == "__binwire.repair" {
			repairs[id] += c.Op
		}
		if !reflect.DeepEqual(c.Before, rows[id]) {
			t.Errorf("%s of row %s has the before %v, and the topic had %v", c.Op, id, c.Before, rows[id])
		}
		rows[id] = c.After
	}, l.Topic(table)))
	return repairs
}
