package worker

import (
	"cmp"
	"context"
	"errors"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/flink"
	"github.com/binwire/binwire/internal/kafka"
)

// ErrNeverRan is the error for a connector that has stored no table definitions.
var ErrNeverRan = errors.New("the connector has not read its tables' definitions yet; wait until its task is RUNNING")

// FlinkSQL reads a connector's tables from its state, so any worker can, and the connector need not be running.
// It makes the topics of tables that have had no row, since a job would fail without them.
func (w *Worker) FlinkSQL(ctx context.Context, name string, options flink.Options) (sql string, err error) {
	err = w.bounded(ctx, func(ctx context.Context) error {
		current := w.lookup(name)
		if current == nil {
			return ErrNotFound
		}
		// A filter remembers its failure, so this use parses its own.
		settings, err := w.parse(name, current.properties)
		if err != nil {
			return err
		}
		client := w.clientFor(settings)
		defer client.Close()
		sql, err = w.flinkSQL(ctx, client, settings, options)
		return conceal(err, settings.Provided)
	})
	return sql, err
}

func (w *Worker) flinkSQL(ctx context.Context, client *kafka.Client, settings *config.Connector, options flink.Options) (string, error) {
	state, err := kafkasink.PeekState(ctx, client, settings, w.settings.Group)
	if err != nil {
		return "", err
	}
	if state.Checkpoint == nil {
		return "", ErrNeverRan
	}
	tables := connector.CapturedTables(settings, state)
	sql, err := flink.SQL(flink.Source{Settings: settings, Tables: tables}, options)
	if err = cmp.Or(settings.Filter.Err(), err); err != nil {
		return "", err
	}
	topics := make([]string, len(tables))
	for i, table := range tables {
		topics[i] = flink.Topic(settings, table.ID)
	}
	return sql, kafkasink.MakeTopics(ctx, client, settings, topics)
}
