package kafka

import (
	"context"
	"errors"
	"fmt"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/findcoordinator"
)

// coordinatorKind is the protocol's number for what a coordinator looks after.
type coordinatorKind int8

const (
	groupCoordinator       coordinatorKind = 0
	transactionCoordinator coordinatorKind = 1
)

type coordinatorKey struct {
	kind coordinatorKind
	name string
}

// atCoordinator is withCoordinator, retried.
func (c *Client) atCoordinator(ctx context.Context, key coordinatorKey, attempt func(broker string) error) error {
	return c.retry(ctx, func() error { return c.withCoordinator(ctx, key, attempt) })
}

// withCoordinator makes one attempt at something that needs the coordinator of a group or a transactional id.
func (c *Client) withCoordinator(ctx context.Context, key coordinatorKey, attempt func(broker string) error) error {
	broker, err := c.coordinator(ctx, key)
	if err == nil {
		err = attempt(broker)
	}
	if retriable(err) && !errors.Is(err, kafkago.ConcurrentTransactions) {
		c.mu.Lock()
		delete(c.coordinators, key)
		c.mu.Unlock()
	}
	if errors.Is(err, kafkago.GroupCoordinatorNotAvailable) {
		// A broker that cannot create the coordinator's own topic says no more than this, for ever.
		settings := "offsets.topic.replication.factor"
		if key.kind == transactionCoordinator {
			settings = "transaction.state.log.replication.factor and transaction.state.log.min.isr"
		}
		return fmt.Errorf("%w; check that enough brokers are running for their %s", err, settings)
	}
	return err
}

func (c *Client) coordinator(ctx context.Context, key coordinatorKey) (string, error) {
	c.mu.Lock()
	broker, known := c.coordinators[key]
	c.mu.Unlock()
	if known {
		return broker, nil
	}
	request := &findcoordinator.Request{Key: key.name, KeyType: int8(key.kind)}
	answer, source, err := callAny[*findcoordinator.Response](ctx, c, request)
	if err != nil {
		return "", err
	}
	if err := refused(source, answer.ErrorCode, "", ""); err != nil {
		return "", err
	}
	broker = address(answer.Host, answer.Port)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.coordinators[key] = broker
	return broker, nil
}
