package kafka

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
)

func code(c kafkago.Error) error { return refused("broker:9092", int16(c), "", aclWrite) }

var errLost = &linkError{broker: "broker:9092", cause: errHungUp}

// modelPartition follows a broker's rules for one producer whose batches have one record each.
type modelPartition struct {
	log        []int32 // sequences, by offset
	remembered int     // how many of the last batches it can recognise; with none, it accepts any sequence
}

func (m *modelPartition) produce(sequence int32) outcome {
	known := len(m.log) - m.remembered
	if i := slices.Index(m.log[known:], sequence); i >= 0 {
		return outcome{baseOffset: int64(known + i)}
	}
	if m.remembered > 0 && sequence != m.log[len(m.log)-1]+1 {
		return outcome{err: code(kafkago.OutOfOrderSequenceNumber)}
	}
	m.log, m.remembered = append(m.log, sequence), min(m.remembered+1, maxInFlight)
	return outcome{baseOffset: int64(len(m.log) - 1)}
}

// laneTrial runs a lane against a model partition over one connection at a time.
type laneTrial struct {
	lane      lane
	partition modelPartition
	now       time.Time
	sequences map[*Batch]int32
	requests  []int32   // sent, and not yet seen by the broker
	answers   []outcome // on their way back
	stored    []*Batch
}

func newLaneTrial() *laneTrial { return &laneTrial{now: time.Now(), sequences: map[*Batch]int32{}} }

func (tr *laneTrial) push() {
	batch := &Batch{records: 1, end: -1}
	tr.sequences[batch] = tr.lane.push(parcel{batch: batch})
}

func (tr *laneTrial) send() {
	for next := tr.lane.next(tr.now); next != nil; next = tr.lane.next(tr.now) {
		tr.lane.take(next)
		tr.requests = append(tr.requests, tr.sequences[next.batch])
	}
}

// handle lets the broker see the oldest request. A refusal replaces the answer, after an append or instead of one.
func (tr *laneTrial) handle(appends bool, refusal error) {
	if len(tr.requests) == 0 {
		return
	}
	answer := outcome{err: refusal}
	if appends {
		if answer = tr.partition.produce(tr.requests[0]); refusal != nil && answer.err == nil {
			answer.err = refusal
		}
	}
	tr.requests, tr.answers = tr.requests[1:], append(tr.answers, answer)
}

func (tr *laneTrial) cut() {
	tr.answers = slices.Repeat([]outcome{{err: errLost}}, len(tr.requests)+len(tr.answers))
	tr.requests = nil
}

// receive settles the oldest answer, and returns a failure that would end the producer.
func (tr *laneTrial) receive() error {
	if len(tr.answers) == 0 {
		return nil
	}
	stored, failure := tr.lane.settle(tr.answers[0].baseOffset, tr.answers[0].err, tr.now)
	tr.answers = tr.answers[1:]
	for _, parcel := range stored {
		tr.stored = append(tr.stored, parcel.batch)
	}
	if retriable(failure) {
		return nil
	}
	return failure
}

func (tr *laneTrial) drain() error {
	for len(tr.lane.queue) > 0 {
		tr.send()
		tr.handle(true, nil)
		if err := tr.receive(); err != nil {
			return err
		}
	}
	return nil
}

func (tr *laneTrial) step(r *rand.Rand) error {
	switch n := r.IntN(100); {
	case n < 15:
		tr.push()
	case n < 35:
		tr.send()
	case n < 60:
		tr.handle(true, nil)
	case n < 63:
		tr.handle(false, code(kafkago.NotEnoughReplicas))
	case n < 66:
		tr.handle(true, code(kafkago.RequestTimedOut))
	case n < 69:
		tr.cut()
	case n < 71: // a restart
		tr.cut()
		tr.partition.remembered = min(tr.partition.remembered, 1)
	case n < 76 && len(tr.lane.queue) == 0: // the producer id expires
		tr.now, tr.partition.remembered = tr.now.Add(24*time.Hour), 0
	default:
		return tr.receive()
	}
	return nil
}

func TestLaneWritesEachBatchOnceAndInOrder(t *testing.T) {
	for seed := range uint64(2000) {
		r, trial := rand.New(rand.NewPCG(seed, 7)), newLaneTrial()
		for range 300 {
			if err := trial.step(r); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			if len(trial.stored) > len(trial.partition.log) {
				t.Fatalf("seed %d: a batch was confirmed before it was in the log", seed)
			}
		}
		if err := trial.drain(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if len(trial.partition.log) != len(trial.sequences) || len(trial.stored) != len(trial.sequences) {
			t.Fatalf("seed %d: %d batches gave the log %v", seed, len(trial.sequences), trial.partition.log)
		}
		for i, batch := range trial.stored {
			if trial.partition.log[i] != int32(i) || trial.sequences[batch] != int32(i) || batch.end != -1 && batch.end != int64(i+1) {
				t.Fatalf("seed %d: batch %d ends at %d in the log %v", seed, i, batch.end, trial.partition.log)
			}
		}
	}
}

func TestLaneReportsRecordsThatTheBrokerLost(t *testing.T) {
	for queued := 1; queued <= 2*maxInFlight; queued++ {
		trial := newLaneTrial()
		trial.push()
		trial.push()
		if err := trial.drain(); err != nil {
			t.Fatal(err)
		}
		trial.partition = modelPartition{log: []int32{0}, remembered: 1}
		for range queued {
			trial.push()
		}
		if err := trial.drain(); !errors.Is(err, ErrSequence) || len(trial.stored) != 2 {
			t.Errorf("with %d queued: error %v, and %d confirmed", queued, err, len(trial.stored))
		}
	}
}

func TestLaneOpensItsWindowAfterTheFirstAcknowledgement(t *testing.T) {
	trial := newLaneTrial()
	for range 10 {
		trial.push()
	}
	for _, want := range []int{1, maxInFlight} {
		if trial.send(); len(trial.requests) != want {
			t.Errorf("%d batches in flight, want %d", len(trial.requests), want)
		}
		trial.handle(true, nil)
		if err := trial.receive(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSequencesWrapToZero(t *testing.T) {
	l := lane{sequence: math.MaxInt32 - 1}
	var got []int32
	for _, records := range []int{1, 3, 1} {
		got = append(got, l.push(parcel{batch: &Batch{records: records}}))
	}
	if want := []int32{math.MaxInt32 - 1, math.MaxInt32, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
