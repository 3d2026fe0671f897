package compat

import (
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
)

var (
	// withGTIDs is MySQL 8.4, and withoutGTIDs is MySQL 9.
	withGTIDs, withoutGTIDs *stack.MySQL
	mariaDB                 *stack.MySQL
	broker                  *stack.Kafka
	debezium, binwire       *stack.Worker
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		var group errgroup.Group
		group.Go(func() (err error) {
			withGTIDs, err = stack.StartMySQL(stack.MySQLConfig{Version: stack.MySQL84})
			return err
		})
		group.Go(func() (err error) {
			withoutGTIDs, err = stack.StartMySQL(stack.MySQLConfig{Version: stack.MySQL9, WithoutGTIDs: true})
			return err
		})
		group.Go(func() (err error) {
			mariaDB, err = stack.StartMySQL(stack.MySQLConfig{Version: stack.MariaDB})
			return err
		})
		if broker, err = stack.StartKafka(stack.KafkaConfig{Properties: []string{"num.partitions=3"}}); err != nil {
			return err
		}
		group.Go(func() (err error) {
			// The producer waits this long for each topic that it has the broker create.
			debezium, err = stack.StartConnect(broker, stack.WorkerConfig{Properties: []string{"producer.retry.backoff.ms=20"}})
			return err
		})
		group.Go(func() (err error) {
			binwire, err = stack.StartWorker(broker, stack.WorkerConfig{})
			return err
		})
		return group.Wait()
	})
}
