package kafkasink

import (
	"context"
	"errors"
	"maps"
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
	d.replaying.Store(len(d.tails) > 0)
	return d, state, nil
}

// recoverEnds reads the tails, and stores how far it has looked before anything is sent.
func (d *idempotent) recoverEnds(ctx context.Context, mine owner, state *offsets.State) error {
	stored, err := readEnds(d.log)
	if err != nil {
		return err
	}
	present, err := d.sink.cluster.EndOffsets(ctx, partitionsOf(stored))
	var entries []offsets.Entry
	if errors.Is(err, kafka.ErrDenied) {
		if stored, entries, err = d.forgetDenied(ctx, stored); err == nil {
			present, err = d.sink.cluster.EndOffsets(ctx, partitionsOf(stored))
		}
	}
	if err != nil {
		return err
	}
	ids, err := d.sink.cluster.TopicIDs(ctx, topicsOf(partitionsOf(stored)))
	if err != nil {
		return err
	}
	if state.Move == nil && state.Checkpoint != nil && !d.sink.lessons.doubted {
		d.history = state.Checkpoint.History.First
		d.tails, err = d.readTails(ctx, mine, stored, present)
		if cause, doubted := errors.AsType[*doubt](err); doubted {
			d.sink.warnOfRepeats(cause)
		} else if err != nil {
			return err
		}
	}
	for _, before := range stored {
		now := d.recoverEnd(before, present[before.partition()], ids[before.Topic], state.Move != nil && state.Move.To == nil)
		if now != before {
			entries = append(entries, now.entry())
		}
		if now.Lost {
			state.Lost, d.lost = append(state.Lost, now.Topic), append(d.lost, now.partition())
		}
	}
	state.Lost = slices.Compact(state.Lost)
	refused, err := d.recoverRefusals()
	if err != nil {
		return err
	}
	// The sender comes last: it vouches for the ends before it.
	return d.log.write(ctx, d.producer, slices.Concat(entries, refused, []offsets.Entry{offsets.NewEntry(senderKey, mine.Producer)})...)
}

// recoverRefusals stores what decides which rows become dead letters, and takes over the last owner's while there are
// tails, so that the replay decides alike. Otherwise a new sink starts afresh, since a limit may have been raised.
func (d *idempotent) recoverRefusals() ([]offsets.Entry, error) {
	if d.sink.settings.DeadLetters.Topic == "" {
		return nil, nil
	}
	stored := refusals{}
	if _, err := d.log.get(refusalsKey, &stored); err != nil {
		return nil, err
	}
	for topic, refused := range stored {
		if _, known := d.sink.refusals[topic]; !known && len(d.tails) > 0 {
			d.sink.refusals[topic] = refused
		}
	}
	if maps.Equal(stored, d.sink.refusals) {
		return nil, nil
	}
	return []offsets.Entry{offsets.NewEntry(refusalsKey, d.sink.refusals)}, nil
}

// forgetDenied lets go of the topics on which the connector no longer has any ACL, as may follow when a table is
// no longer captured. It returns the other ends, and the entries that erase these.
func (d *idempotent) forgetDenied(ctx context.Context, stored []end) (kept []end, erased []offsets.Entry, err error) {
	denied := map[string]bool{}
	for _, e := range stored {
		if _, asked := denied[e.Topic]; !asked {
			_, err := d.sink.cluster.EndOffsets(ctx, []kafka.TopicPartition{e.partition()})
			if denied[e.Topic] = errors.Is(err, kafka.ErrDenied); denied[e.Topic] {
				d.sink.warnOfUnseenTail(err)
			} else if err != nil {
				return nil, nil, err
			}
		}
		if denied[e.Topic] {
			erased = append(erased, offsets.Entry{Key: e.key()})
		} else {
			kept = append(kept, e)
		}
	}
	return kept, erased, nil
}

// recoverEnd gives what is to be stored of one partition now. With the next checkpoint, its tail will have been used up.
func (d *idempotent) recoverEnd(before end, present int64, topicID string, reset bool) end {
	tp, now := before.partition(), before.at(present)
	// A topic that is gone loses its id, or the one that we make in its place would count as another loss.
	if topicID != "" || present == 0 {
		now.TopicID = topicID
	}
	recreated := before.TopicID != "" && now.TopicID != before.TopicID && before.Offset > 0
	now.Lost = !reset && (before.Lost || recreated || present < before.Offset || tp == d.sink.lessons.lost)
	hasTail := len(d.tails[tp]) > 0
	if d.ends.set(now, !hasTail); hasTail {
		now.Offset = before.Offset
	}
	return now
}

func (s *Sink) warnOfRepeats(cause *doubt) {
	s.log.Warn("replaying from the last checkpoint without skipping, so changes since then may be repeated", "cause", cause.error)
}

// warnOfUnseenTail is no doubt: a partition that is sent everything again takes nothing from the others' tails.
func (s *Sink) warnOfUnseenTail(cause error) {
	s.log.Warn("cannot tell what a topic holds beyond the last checkpoint, so its changes since then may be repeated", "cause", cause)
}
