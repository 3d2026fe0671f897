// Package kafkasink delivers a connector's changes to Kafka with no loss and no
// repeats, and keeps its state in a compacted topic.
//
// By default it uses no Kafka transactions, whose markers and aborted records
// many consumers would read. An idempotent producer sends the records, each with
// an id; after a crash, those that are found beyond the checkpoint are not sent
// again. With exactly-once support enabled, records and checkpoint commit in one
// transaction. docs/delivery.md gives both protocols and their limits.
//
// A Sink has one delivery open at a time. Any number of goroutines may prepare
// units for it; one writes and commits them, in order, and one more waits for
// their acknowledgements, in the same order.
package kafkasink

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// Options are what a Sink works with.
type Options struct {
	// Client is the connector's. Home is the worker's, which keeps the offsets if the connector has other brokers.
	Client, Home *kafka.Client
	Connector    *config.Connector
	Worker       *config.Worker
	// Confirm proves, by a fresh heartbeat of the worker's group, that this worker owns the connector.
	Confirm func(context.Context) error
	// OnWrite, if set, is told the topic of each batch of events that is sent.
	OnWrite func(topic string)
	Log     *slog.Logger
}

// Sink implements connector.Sink.
type Sink struct {
	cluster  cluster
	settings *config.Connector
	worker   *config.Worker
	confirm  func(context.Context) error
	onWrite  func(topic string)
	log      *slog.Logger
	format   *envelope.Format
	schemas  *schemaIDs

	// lessons is what the last delivery found out. A crash may lose it: the next owner then finds out again.
	lessons lessons
	// refusals is lent to each delivery in turn.
	refusals refusals
}

// New makes a sink. It does no I/O.
func New(options Options) *Sink {
	var c cluster = realCluster{options.Client, options.Connector.TopicGroups}
	if !options.Connector.Clients.Producer.SameCluster(options.Worker.Kafka) {
		c = awayCluster{cluster: c, home: realCluster{Client: options.Home}, offsetsTopics: offsetsTopics(options.Connector, options.Worker)}
	}
	return newSink(c, options)
}

func newSink(c cluster, options Options) *Sink {
	settings := options.Connector
	format := envelope.NewFormat(settings.Format, settings.Filter.Column, options.Log)
	return &Sink{
		cluster: c, settings: settings, worker: options.Worker, confirm: options.Confirm, onWrite: options.OnWrite, log: options.Log, refusals: refusals{},
		format: format, schemas: newSchemaIDs(&settings.Format, format),
	}
}

// Route is the table's topic.
func (s *Sink) Route(id schemas.TableID) string {
	return s.settings.Format.Destination(s.format.Topic(id))
}

// Open confirms ownership, fences the last owner, and only then reads the state that it left.
func (s *Sink) Open(ctx context.Context) (connector.Delivery, *offsets.State, error) {
	if err := s.confirm(ctx); err != nil {
		return nil, nil, connector.Retry(fmt.Errorf("confirm that this worker owns the connector: %w", err))
	}
	if err := s.schemas.checkOutage(ctx); err != nil {
		return nil, nil, err
	}
	delivery, state, err := s.open(ctx)
	return delivery, state, recoverable(err)
}

func (s *Sink) open(ctx context.Context) (connector.Delivery, *offsets.State, error) {
	log, err := s.openStateLog(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer log.rewind() // a delivery only writes it, and need not hold every definition's text
	if !s.worker.ExactlyOnce {
		if err := s.readAsIdempotent(ctx, log); err != nil {
			return nil, nil, err
		}
		if err := log.check(); err != nil {
			return nil, nil, err
		}
		return s.openIdempotent(ctx, log)
	}
	p, err := s.fenceTransactions(ctx, log)
	if err != nil {
		return nil, nil, err
	}
	delivery, state, err := s.openTransactional(ctx, log, p)
	if _, kept := delivery.(*transactional); !kept {
		p.Close()
	}
	return delivery, state, err
}

// readAsIdempotent reads the state without waiting for a transaction that an owner in the other mode left open.
func (s *Sink) readAsIdempotent(ctx context.Context, log *stateLog) error {
	if err := log.readToEnd(ctx, kafka.Uncommitted); err != nil {
		return err
	}
	var previous owner
	if _, err := log.get(ownerKey, &previous); err != nil {
		return err
	}
	if log.anyTransactional {
		log.rewind()
	}
	if !previous.Transactional && !previous.Switching {
		return log.readToEnd(ctx, kafka.Committed)
	}
	p, err := s.fenceTransactions(ctx, log)
	if err == nil {
		p.Close()
	}
	return err
}

// TransactionalID is Connect's for a connector's one task.
func TransactionalID(group, connector string) string { return group + "-" + connector + "-0" }

// fenceTransactions takes over Connect's transactional id for the task, which aborts what is open under it, and reads the log.
func (s *Sink) fenceTransactions(ctx context.Context, log *stateLog) (producer, error) {
	p, err := s.cluster.transactionalProducer(ctx, TransactionalID(s.worker.Group, s.settings.Name))
	if err != nil {
		return nil, err
	}
	if err := log.readToEnd(ctx, kafka.Committed); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// load reads what both modes keep.
func (s *Sink) load(ctx context.Context, log *stateLog, p producer) (*session, *offsets.State, error) {
	state, err := offsets.TakeState(log.values)
	if err != nil {
		return nil, nil, log.unreadable(err)
	}
	mirror, adoption, err := s.readMirror(ctx, log, state)
	if err != nil {
		return nil, nil, err
	}
	topics := newTopics(s)
	if err := topics.openDeadLetters(ctx); err != nil {
		return nil, nil, err
	}
	return &session{sink: s, log: log, producer: p, mirror: mirror, topics: topics, withFirstCheckpoint: adoption}, state, nil
}
