package kafka_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/test/stack"
)

func TestCommittedReadersSeeOnlyCommittedTransactions(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp, first := s.newTopic(1, nil)[0], s.transactor()
	stack.Check(t, first.Commit(s.ctx))
	first.Send(batchOf(tp, "a", "b"))
	stack.Check(t, first.Commit(s.ctx))
	stack.Check(t, s.write(first, tp, "fenced"))
	stack.Check(t, s.write(s.producer(), tp, "plain"))

	second := s.transactor()
	checkError(t, first.Commit(s.ctx), kafka.ErrFenced)
	second.Send(batchOf(tp, "c"))
	stack.Check(t, second.Commit(s.ctx))
	stack.Check(t, s.write(second, tp, "closed"))
	second.Close()
	stack.Check(t, s.write(s.producer(), tp, "last"))

	end := s.end(tp)
	checkValues(t, s.values(tp, 0, end, kafka.Committed), "a", "b", "plain", "c", "last")
	checkValues(t, s.values(tp, 0, end, kafka.Uncommitted), "a", "b", "fenced", "plain", "c", "closed", "last")
	checkValues(t, peerValues(t, stack.Committed)[0], "a", "b", "plain", "c", "last")
}

func TestAFencedProducerCannotStartATransaction(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp, first := s.newTopic(1, nil)[0], s.transactor()
	s.transactor()
	checkError(t, s.write(first, tp, "stale"), kafka.ErrFenced)
}

func TestACommittedReadWaitsForAnOpenTransaction(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp, producer := s.newTopic(1, nil)[0], s.transactor()
	stack.Check(t, s.write(producer, tp, "open"))

	brief, cancel := context.WithTimeout(s.ctx, 700*time.Millisecond)
	defer cancel()
	err := s.Read(brief, tp, 0, 1, kafka.Committed, func(*kafka.Record) error { return errors.New("read too soon") })
	checkError(t, err, context.DeadlineExceeded)

	stack.Check(t, producer.Commit(s.ctx))
	stack.Check(t, s.Read(s.ctx, tp, 0, 1, kafka.Committed, func(record *kafka.Record) error {
		if record.Producer != producer.Identity() || !record.Transactional {
			t.Errorf("got %+v from the producer %+v", record, producer.Identity())
		}
		return nil
	}))
}

func TestTransactionsOverAnUnreliableLink(t *testing.T) {
	t.Parallel()
	link, faults := startProxy(t), 0
	link.rule(unreliable(12, &faults))
	s := connect(t, link.addr())
	l := newLoad(s, s.transactor(), s.newTopic(3, nil))
	for range 20 {
		l.send(5)
		stack.Check(t, l.producer.Commit(s.ctx))
	}
	stack.Check(t, awaitStable(s, l.partitions))
	l.checkLog()
	if link.rule(nil); faults < 5 {
		t.Errorf("only %d faults", faults)
	}
}

// awaitStable waits for the markers of decided transactions, which a broker writes after it has answered.
func awaitStable(s *session, partitions []kafka.TopicPartition) (err error) {
	for _, tp := range partitions {
		err = errors.Join(err, s.Read(s.ctx, tp, 0, s.end(tp), kafka.Committed, func(*kafka.Record) error { return nil }))
	}
	return err
}

func TestWhatIsSentDuringACommitBelongsToTheNextTransaction(t *testing.T) {
	t.Parallel()
	link := startProxy(t)
	s := connect(t, link.addr())
	tp, producer := s.newTopic(1, nil)[0], s.transactor()
	late := make(chan *kafka.Receipt, 1)
	link.rule(func(api kmsg.Key, _ []byte) fate {
		if api == kmsg.EndTxn && len(late) == 0 {
			late <- producer.Send(batchOf(tp, "late"))
		}
		return deliver
	})
	producer.Send(batchOf(tp, "early"))
	stack.Check(t, producer.Commit(s.ctx))
	link.rule(nil)
	stack.Check(t, (<-late).Wait(s.ctx))
	producer.Close()
	checkValues(t, s.values(tp, 0, s.end(tp), kafka.Committed), "early")
}

func TestAnUnansweredCommitIsNotRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		fate fate
		want []string
	}{
		"request": {loseRequest, nil},
		"answer":  {loseAnswer, []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			link, endings := startProxy(t), 0
			link.rule(func(api kmsg.Key, _ []byte) fate {
				if api != kmsg.EndTxn {
					return deliver
				}
				endings++
				return c.fate
			})
			s := connect(t, link.addr())
			tp, producer := s.newTopic(1, nil)[0], s.transactor()
			producer.Send(batchOf(tp, "a"))
			checkError(t, producer.Commit(s.ctx), kafka.ErrUnanswered)
			checkError(t, s.write(producer, tp, "b"), kafka.ErrUnanswered)
			producer.Close()
			if link.rule(nil); endings != 1 {
				t.Errorf("%d requests to end the transaction", endings)
			}
			s.transactor()
			checkValues(t, s.values(tp, 0, s.end(tp), kafka.Committed), c.want...)
		})
	}
}

func TestATransactionTimeoutAboveTheBrokersLimitIsNamed(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	_, err := s.NewTransactionalProducer(s.ctx, nameOf(t), 24*time.Hour)
	checkError(t, err, nil, "transaction.max.timeout.ms")
}

// Whichever request comes next, the error has to be one from which a new producer recovers.
func TestATransactionThatTimedOutIsFenced(t *testing.T) {
	for name, next := range map[string]func(*session, *kafka.Producer, []kafka.TopicPartition) error{
		"commit":          func(s *session, p *kafka.Producer, _ []kafka.TopicPartition) error { return p.Commit(s.ctx) },
		"same-partition":  func(s *session, p *kafka.Producer, tps []kafka.TopicPartition) error { return s.write(p, tps[0], "b") },
		"other-partition": func(s *session, p *kafka.Producer, tps []kafka.TopicPartition) error { return s.write(p, tps[1], "b") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := connect(t, broker.Addr())
			partitions := s.newTopic(2, nil)
			producer := stack.Must(s.NewTransactionalProducer(s.ctx, nameOf(t), 500*time.Millisecond))(t)
			defer producer.Close()
			err := s.write(producer, partitions[0], "a")
			if err == nil { // on a busy machine, even the first write can be too late
				stack.Check(t, awaitStable(s, partitions))
				err = next(s, producer, partitions)
			}
			checkError(t, err, kafka.ErrFenced)

			successor := s.transactor()
			successor.Send(batchOf(partitions[0], "c"))
			stack.Check(t, successor.Commit(s.ctx))
			checkValues(t, s.values(partitions[0], 0, s.end(partitions[0]), kafka.Committed), "c")
		})
	}
}

// To the partition, this looks like a transaction that the coordinator has ended without raising the epoch.
func TestAWriteOutsideTheTransactionIsFenced(t *testing.T) {
	t.Parallel()
	link := startProxy(t)
	link.rule(func(api kmsg.Key, request []byte) fate {
		if api == kmsg.AddPartitionsToTxn {
			request[len(request)-3] = 1 // the partition's number, in version 3
		}
		return deliver
	})
	s := connect(t, link.addr())
	checkError(t, s.write(s.transactor(), s.newTopic(2, nil)[0], "a"), kafka.ErrFenced, "ended the transaction")
}
