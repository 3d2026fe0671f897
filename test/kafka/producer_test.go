package kafka_test

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/test/stack"
)

// load sends numbered records, and checks at the end that each partition holds its own once and in order.
type load struct {
	*session
	producer   *kafka.Producer
	partitions []kafka.TopicPartition
	random     *rand.Rand
	sent       map[int32][]string
	ends       map[*kafka.Batch]int64
	receipts   []*kafka.Receipt
}

func newLoad(s *session, producer *kafka.Producer, partitions []kafka.TopicPartition) *load {
	return &load{
		session: s, producer: producer, partitions: partitions, random: rand.New(rand.NewPCG(1, 2)),
		sent: map[int32][]string{}, ends: map[*kafka.Batch]int64{},
	}
}

// send gives every partition some more batches.
func (l *load) send(rounds int) {
	for range rounds {
		var batches []*kafka.Batch
		for _, tp := range l.partitions {
			values := l.sent[tp.Partition]
			first := len(values)
			for range 1 + l.random.IntN(5) {
				values = append(values, strconv.Itoa(len(values)))
			}
			batch := batchOf(tp, values[first:]...)[0]
			l.sent[tp.Partition], l.ends[batch], batches = values, int64(len(values)), append(batches, batch)
		}
		l.receipts = append(l.receipts, l.producer.Send(batches))
	}
}

func (l *load) wait() {
	l.t.Helper()
	for _, receipt := range l.receipts {
		stack.Check(l.t, receipt.Wait(l.ctx))
	}
}

func (l *load) checkLog() {
	l.t.Helper()
	l.wait()
	found := peerValues(l.t, stack.Committed)
	for _, tp := range l.partitions {
		checkValues(l.t, found[tp.Partition], l.sent[tp.Partition]...)
	}
}

// unknownEnds checks the ends that the broker told, and counts the others.
func (l *load) unknownEnds() (unknown int) {
	l.t.Helper()
	for batch, want := range l.ends {
		if batch.End() == -1 {
			unknown++
		} else if batch.End() != want {
			l.t.Fatalf("a batch for %v ends at %d, want %d", batch.TopicPartition, batch.End(), want)
		}
	}
	return unknown
}

// unreliable loses about one in every so many requests or answers, except those that end a transaction.
func unreliable(oneIn int, faults *int) func(kmsg.Key, []byte) fate {
	random := rand.New(rand.NewPCG(3, 4))
	return func(api kmsg.Key, _ []byte) fate {
		if api == kmsg.EndTxn || random.IntN(oneIn) != 0 {
			return deliver
		}
		*faults++
		return []fate{loseRequest, loseAnswer}[random.IntN(2)]
	}
}

func TestCutConnectionsAndLostAcknowledgementsRepeatNothing(t *testing.T) {
	t.Parallel()
	link, faults := startProxy(t), 0
	link.rule(unreliable(8, &faults))
	s := connect(t, link.addr())
	l := newLoad(s, s.producer(), s.newTopic(4, nil))
	l.send(200)
	l.checkLog()
	link.rule(nil)
	if unknown := l.unknownEnds(); unknown > 0 || faults < 10 {
		t.Errorf("%d batches without an end after %d faults", unknown, faults)
	}
}

func TestConcurrentSendersKeepTheirOwnOrderAcrossTopics(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	producer := s.producer()
	var senders sync.WaitGroup
	for i := range 3 {
		senders.Go(func() {
			t.Run(strconv.Itoa(i), func(t *testing.T) {
				own := connect(t, broker.Addr())
				l := newLoad(own, producer, own.newTopic(2, nil))
				l.send(50)
				l.checkLog()
			})
		})
	}
	senders.Wait()
}

func TestARaisedEpochFencesTheOldProducerForGood(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	partitions, old := s.newTopic(2, nil), s.producer()
	stack.Check(t, s.write(old, partitions[0], "old"))
	successor := s.producerAs(kafka.Identity{ID: old.Identity().ID, Epoch: old.Identity().Epoch + 1})
	stack.Check(t, s.write(successor, partitions[0], "new"))

	err := s.write(old, partitions[0], "stale")
	checkError(t, err, kafka.ErrFenced)
	if failed, ok := errors.AsType[*kafka.PartitionError](err); !ok || failed.TopicPartition != partitions[0] {
		t.Errorf("the error does not carry its partition: %v", err)
	}
	checkError(t, s.write(old, partitions[1], "elsewhere"), kafka.ErrFenced)
	found := peerValues(t, stack.Uncommitted)
	checkValues(t, found[0], "old", "new")
	checkValues(t, found[1])
}

func TestAGapInTheSequenceIsFinal(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp, first := s.newTopic(1, nil)[0], s.producer()
	stack.Check(t, s.write(first, tp, "a", "b"))
	checkError(t, s.write(s.producerAs(first.Identity()), tp, "c"), kafka.ErrSequence)
}

func TestNothingGetsPastABatchThatIsTooLarge(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp, producer := s.newTopic(1, map[string]string{"max.message.bytes": "1000"})[0], s.producer()
	stack.Check(t, s.write(producer, tp, "before"))
	large, after := producer.Send(batchOf(tp, noise(5000))), producer.Send(batchOf(tp, "after"))
	checkError(t, large.Wait(s.ctx), nil, "max.message.bytes", tp.Topic)
	checkError(t, after.Wait(s.ctx), nil, "max.message.bytes")
	checkValues(t, peerValues(t, stack.Uncommitted)[0], "before")
}

func TestBatchesLargerThanAFetchMakeTheRoundTrip(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp, producer := s.newTopic(1, map[string]string{"max.message.bytes": "20000000"})[0], s.producer()
	want := []string{noise(300_000), noise(5_000_000), noise(400_000), noise(400_001)}
	for _, value := range want {
		stack.Check(t, s.write(producer, tp, value))
	}
	checkValues(t, s.values(tp, 0, 4, kafka.Uncommitted), want...)
}

func TestACompactedTopicSaysWhyItRefusesANullKey(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp := s.newTopic(1, map[string]string{"cleanup.policy": "compact"})[0]
	err := s.producer().Send(kafka.BuildBatches(tp, make([]kafka.Record, 1), 1000)).Wait(s.ctx)
	checkError(t, err, nil, "without key", "cleanup.policy")
}

func TestClosingFailsWhatIsPending(t *testing.T) {
	t.Parallel()
	link := startProxy(t)
	s := connect(t, link.addr())
	tp, first, second := s.newTopic(1, nil)[0], s.producer(), s.producer()
	stack.Check(t, first.Send(batchOf(tp)).Wait(s.ctx))
	link.always(kmsg.Produce, loseAnswers)

	pending := first.Send(batchOf(tp, "a"))
	first.Close()
	checkError(t, pending.Wait(s.ctx), kafka.ErrClosed)
	checkError(t, s.write(first, tp, "b"), kafka.ErrClosed)

	pending = second.Send(batchOf(tp, "c"))
	s.Close()
	checkError(t, pending.Wait(s.ctx), kafka.ErrClosed)
	_, err := s.ClusterID(s.ctx)
	checkError(t, err, kafka.ErrClosed)
}

// noise returns bytes that do not compress.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}
