package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/addpartitionstotxn"
	"github.com/segmentio/kafka-go/protocol/endtxn"
	"github.com/segmentio/kafka-go/protocol/initproducerid"
)

const (
	// coordinatorWait is how long a cluster may have no transaction coordinator before we conclude that it never will,
	// unless we have seen one.
	coordinatorWait = 30 * time.Second
	// abortWait is how long Close tries to abort a transaction.
	abortWait = 2 * time.Second
)

// transactionState numbers a producer's transactions from 1. Without transactions it stays zero.
type transactionState struct {
	filling  int        // the one that Send adds to
	sending  int        // the one whose batches may go out; behind filling while a commit is under way
	receipts []*Receipt // of filling
	open     bool       // the coordinator may have begun sending, and has not been asked to end it
}

// NewTransactionalProducer takes over a transactional id: it fences the id's earlier producers and aborts their
// open transaction. The broker aborts any of this producer's that outlasts the timeout.
func (c *Client) NewTransactionalProducer(
	ctx context.Context, transactionalID string, timeout time.Duration,
) (*Producer, error) {
	if transactionalID == "" {
		return nil, errors.New("start transactions: the transactional id is empty")
	}
	var identity Identity
	err := c.retry(ctx, func() error {
		err := c.withCoordinator(ctx, coordinatorKey{transactionCoordinator, transactionalID}, func(broker string) error {
			answer, err := call[*initproducerid.Response](ctx, c, broker, initRequest(transactionalID, timeout))
			if err != nil {
				return err
			}
			identity = Identity{ID: answer.ProducerID, Epoch: answer.ProducerEpoch}
			return refused(broker, answer.ErrorCode, "", aclWrite)
		})
		if errors.Is(err, kafkago.GroupCoordinatorNotAvailable) && !c.transacts.Load() {
			return &boundedError{err, coordinatorWait}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("start transactions under the id %q: %w", transactionalID, err)
	}
	c.transacts.Store(true)
	return c.startProducer(identity, transactionalID), nil
}

// Commit waits for everything that was sent before the call, and commits it. What is sent meanwhile belongs to the
// next transaction. Any error, the context's included, ends the producer.
//
// A commit that gets no answer is not repeated, and gives [ErrUnanswered]: a delayed copy could otherwise commit
// half of the next transaction. A new producer, with its higher epoch, settles the matter.
func (p *Producer) Commit(ctx context.Context) error {
	if !p.transactional() {
		return errors.New("commit: the producer has no transactional id")
	}
	p.committing.Lock()
	defer p.committing.Unlock()

	p.mu.Lock()
	receipts := p.txn.receipts
	if len(receipts) > 0 {
		p.txn.receipts = nil
		p.txn.filling++
	}
	p.mu.Unlock()
	if len(receipts) == 0 {
		return context.Cause(p.life)
	}

	if err := p.commit(ctx, receipts); err != nil {
		err = fmt.Errorf("commit a transaction under the id %q: %w", p.transactionalID, err)
		p.end(err)
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.txn.sending, p.txn.open = p.txn.filling, false
	p.changed.Broadcast()
	return nil
}

func (p *Producer) commit(ctx context.Context, receipts []*Receipt) error {
	for _, receipt := range receipts {
		if err := receipt.Wait(ctx); err != nil {
			return err
		}
	}
	if err := context.Cause(p.life); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.life, cancel)()
	err := p.endTransaction(ctx, true)
	if errors.Is(err, ErrUnanswered) || errors.Is(err, ErrFenced) {
		p.mu.Lock()
		p.txn.open = false // its outcome is no longer ours to choose
		p.mu.Unlock()
	}
	return err
}

// abort ends the open transaction, if any, of a producer that has stopped.
func (p *Producer) abort() {
	p.committing.Lock()
	defer p.committing.Unlock()
	p.mu.Lock()
	open := p.txn.open
	p.txn.open = false
	p.mu.Unlock()
	if !open {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), abortWait)
	defer cancel()
	_ = p.endTransaction(ctx, false) // failing that, the next producer or the timeout aborts it
}

func (p *Producer) endTransaction(ctx context.Context, commit bool) error {
	request := &endtxn.Request{
		TransactionalID: p.transactionalID, ProducerID: p.identity.ID, ProducerEpoch: p.identity.Epoch, Committed: commit,
	}
	return p.client.atCoordinator(ctx, p.coordinator(), func(broker string) error {
		answer, err := call[*endtxn.Response](ctx, p.client, broker, request)
		if lost, ok := errors.AsType[*linkError](err); ok && lost.sent {
			// Only the text of the cause is kept, which makes the error final.
			return errors.Join(fmt.Errorf("%w: %s", ErrUnanswered, lost.Error()), ctx.Err())
		}
		if err != nil {
			return err
		}
		return refused(broker, answer.ErrorCode, "", aclWrite)
	})
}

func (p *Producer) coordinator() coordinatorKey {
	return coordinatorKey{transactionCoordinator, p.transactionalID}
}

// enlistLanes adds each partition to a transaction before its first batch in it.
func (p *Producer) enlistLanes() {
	for {
		lanes := p.awaitLanes(func(l *lane) bool {
			return l.enlisted != p.txn.sending && l.queue[0].transaction == p.txn.sending
		})
		if lanes == nil {
			return
		}
		p.mu.Lock()
		p.txn.open = true
		p.mu.Unlock()

		if err := p.addPartitions(partitionsOf(lanes)); err != nil {
			p.end(fmt.Errorf("add to a transaction under the id %q: %w", p.transactionalID, err))
			return
		}

		p.mu.Lock()
		for _, l := range lanes {
			l.enlisted = p.txn.sending
		}
		p.changed.Broadcast()
		p.mu.Unlock()
	}
}

func (p *Producer) addPartitions(partitions []TopicPartition) error {
	request := &addpartitionstotxn.Request{
		TransactionalID: p.transactionalID, ProducerID: p.identity.ID, ProducerEpoch: p.identity.Epoch,
	}
	for name, numbers := range byTopic(partitions) {
		request.Topics = append(request.Topics, addpartitionstotxn.RequestTopic{Name: name, Partitions: numbers})
	}
	return p.client.atCoordinator(p.life, p.coordinator(), func(broker string) error {
		answer, err := call[*addpartitionstotxn.Response](p.life, p.client, broker, request)
		if err != nil {
			return err
		}
		return addPartitionsError(broker, answer)
	})
}

// addPartitionsError returns the reason why a request, which succeeds or fails as a whole, has failed.
func addPartitionsError(broker string, answer *addpartitionstotxn.Response) (err error) {
	// The code of the partitions that were not at fault. Kafka calls it OPERATION_NOT_ATTEMPTED.
	const notAttempted = kafkago.BrokerAuthorizationFailed
	for _, topic := range answer.Results {
		for _, partition := range topic.Results {
			tp := TopicPartition{topic.Name, partition.PartitionIndex}
			refusal := refused(broker, partition.ErrorCode, "", aclWrite)
			switch {
			case refusal == nil:
			case errors.Is(refusal, notAttempted):
				err = refusal
			case errors.Is(refusal, ErrNoTopic):
				return &PartitionError{tp, errTopicUnknown}
			case errors.Is(refusal, kafkago.TopicAuthorizationFailed):
				return &PartitionError{tp, refusal}
			default:
				return refusal
			}
		}
	}
	return err
}
