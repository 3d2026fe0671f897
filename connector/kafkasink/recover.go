package kafkasink

import (
	"context"
	"errors"
	"slices"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

// lessons is what one delivery passes on to the next.
type lessons struct {
	// doubted says that the tails are not to be used.
	doubted bool
	// lost is a partition in which Kafka was seen to have lost records.
	lost kafka.TopicPartition
}

func (s *Sink) openIdempotent(ctx context.Context, log *stateLog) (connector.Delivery, *offsets.State, error) {
	delivery, state, err := s.recoverIdempotent(ctx, log)
	if err != nil {
		return nil, nil, err
	}
	return delivery, state, nil
}

func (s *Sink) recoverIdempotent(ctx context.Context, log *stateLog) (_ *idempotent, _ *offsets.State, err error) {
	p, mine, err := claim(ctx, log, s.worker.ExactlyOnce)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	session, state, err := s.load(ctx, log, p)
	if err != nil {
		return nil, nil, err
	}
	d := &idempotent{session: session, ends: newEnds()}
	if err := d.recoverEnds(ctx, mine, state); err != nil {
		return nil, nil, err
	}
	s.lessons = lessons{}
	state.Published = d.tails.transactions()
	return d, state, nil
}

// recoverEnds reads the tails, and stores how far it has looked before anything is sent.
func (d *idempotent) recoverEnds(ctx context.Context, mine owner, state *offsets.State) error {
	stored, err := readEnds(d.log)
	if err != nil {
		return err
	}
	partitions := make([]kafka.TopicPartition, len(stored))
	for i, e := range stored {
		partitions[i] = e.partition()
	}
	present, err := d.sink.cluster.EndOffsets(ctx, partitions)
	if err != nil {
		return err
	}
	if state.Move == nil && state.Checkpoint != nil && !d.sink.lessons.doubted {
		d.tails, err = readTails(ctx, d.log, mine, stored, present)
		if cause, doubted := errors.AsType[*doubt](err); doubted {
			d.sink.warnOfRepeats(cause)
		} else if err != nil {
			return err
		}
	}
	var entries []offsets.Entry
	for _, before := range stored {
		now := d.recoverEnd(before, present[before.partition()], state.Move != nil && state.Move.To == nil)
		if now != before {
			entries = append(entries, now.entry())
		}
		if now.Lost {
			state.Lost = append(state.Lost, now.Topic)
		}
	}
	state.Lost = slices.Compact(state.Lost)
	// The sender comes last: it vouches for the ends before it.
	return d.log.write(ctx, d.producer, append(entries, offsets.NewEntry(senderKey, mine.Producer))...)
}

// recoverEnd gives what is to be stored of one partition now. With the next checkpoint, its tail will have been used up.
func (d *idempotent) recoverEnd(before end, present int64, reset bool) end {
	tp, now := before.partition(), before.at(present)
	now.Lost = !reset && (before.Lost || present < before.Offset || tp == d.sink.lessons.lost)
	hasTail := len(d.tails[tp]) > 0
	if d.ends.set(now, !hasTail); hasTail {
		now.Offset = before.Offset
	}
	return now
}

func (s *Sink) warnOfRepeats(cause *doubt) {
	s.log.Warn("replaying from the last checkpoint without skipping, so changes since then may be repeated", "cause", cause.error)
}
