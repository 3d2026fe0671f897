package kafka

import (
	"errors"
	"math"
	"time"

	kafkago "github.com/segmentio/kafka-go"
)

const (
	// maxInFlight is how many of a producer's last batches a partition remembers, and so can recognise as repeats.
	maxInFlight = 5
	// idleSpell is how long after an acknowledgement we still rely on the broker to know our sequence.
	idleSpell = time.Second
)

// parcel is a batch that has not been acknowledged yet.
type parcel struct {
	batch       *Batch
	receipt     *Receipt
	transaction int  // the number of the transaction that it belongs to; 0 without transactions
	tried       bool // it has been sent, so the log may hold it
}

// lane decides what to send to one partition and what each answer means. It does no I/O. All its batches in flight
// are on one connection, so their outcomes arrive in the order that they were taken.
type lane struct {
	partition TopicPartition
	sequence  int32    // of the next record to be queued
	queue     []parcel // oldest first

	// queue[passed : passed+inFlight] is in flight, unless the lane is draining.
	inFlight int
	// passed counts the oldest batches that drew a sequence error after they had been sent before. A broker that
	// restarts remembers only a producer's last batch, and takes a repeat of an earlier one for a gap. If it accepts
	// a later batch, it holds these too.
	passed int
	// draining is set from a failure until the batches behind it are back. Their outcomes say nothing.
	draining bool
	// confirmed is when the broker last acknowledged a batch; zero after a failure. A broker that does not know a
	// producer accepts any sequence, so without recent proof a second batch could overtake a first that failed.
	confirmed time.Time

	leader   string // empty until the router has found it
	resting  bool   // backing off after a failure
	enlisted int    // the last transaction that the partition was added to
	failures streak
}

// push queues a batch and returns the sequence of its first record.
func (l *lane) push(p parcel) int32 {
	first := l.sequence
	l.sequence = int32((int64(first) + int64(p.batch.Len())) & math.MaxInt32)
	l.queue = append(l.queue, p)
	return first
}

// next returns the batch that may be sent now, if there is one.
func (l *lane) next(now time.Time) *parcel {
	window := 1
	if now.Sub(l.confirmed) < idleSpell {
		window = maxInFlight
	}
	at := l.passed + l.inFlight
	if l.draining || l.inFlight >= window || at >= len(l.queue) || l.queue[at].transaction != l.enlisted {
		return nil
	}
	return &l.queue[at]
}

// take marks the batch that next returned as in flight.
func (l *lane) take(p *parcel) {
	p.tried = true
	l.inFlight++
}

// settle takes the outcome of the oldest batch in flight: the offset of its first record, or an error. It returns
// the batches that are now known to be in the log, or the failure that the producer has to deal with.
func (l *lane) settle(baseOffset int64, err error, now time.Time) (stored []parcel, failure error) {
	l.inFlight--
	if l.draining {
		l.draining = l.inFlight > 0
		return nil, nil
	}
	if errors.Is(err, kafkago.DuplicateSequenceNumber) {
		baseOffset, err = -1, nil
	}
	following := l.passed + 1
	if err == nil {
		if batch := l.queue[l.passed].batch; baseOffset >= 0 {
			batch.end = baseOffset + int64(batch.Len())
		}
		stored, l.queue = l.queue[:following], l.queue[following:]
		l.passed, l.confirmed = 0, now
		return stored, nil
	}
	l.draining, l.confirmed = l.inFlight > 0, time.Time{}
	if errors.Is(err, kafkago.OutOfOrderSequenceNumber) && following < len(l.queue) && l.queue[following].tried {
		l.passed = following
		return nil, nil
	}
	l.passed = 0
	return nil, err
}
