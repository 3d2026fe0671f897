package kafkasink

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// versionsAtOnce bounds the definitions whose text is held before it is compressed. A first start stores them all.
const versionsAtOnce = 256

// session is what a delivery is in either mode.
type session struct {
	sink      *Sink
	log       *stateLog
	producer  producer
	mirror    mirror
	topics    *topics
	preparers sync.Pool
	// withFirstCheckpoint is entries that take effect only with a checkpoint.
	withFirstCheckpoint []offsets.Entry
}

// checkpointBatches gives an update, with the entries that have to precede its checkpoint.
// If those do not fit in the checkpoint's batch, a crash between the two costs repeats, but no loss.
func (s *session) checkpointBatches(update offsets.Update, before []offsets.Entry) []*kafka.Batch {
	var batches []*kafka.Batch
	for versions := range slices.Chunk(update.Added, versionsAtOnce) {
		entries, _, _ := offsets.Update{Added: versions}.Entries()
		batches = append(batches, s.log.batches(entries)...)
	}
	update.Added = nil
	first, checkpoint, last := update.Entries()
	together := append(append(before, checkpoint), s.withFirstCheckpoint...)
	s.withFirstCheckpoint = nil
	return append(batches, s.log.batches(first, together, last)...)
}

func (s *session) sendAndWait(ctx context.Context, batches []*kafka.Batch) error {
	_, err := s.producer.send(batches)(ctx)
	return s.recoverable(err)
}

// recoverable is for the producer's failures. After one for a batch's size, the next delivery knows better.
func (s *session) recoverable(err error) error {
	if s.topics.learn(err) {
		return fmt.Errorf("%w: %w", err, connector.ErrReopen)
	}
	return recoverable(err)
}

// track tells the worker which topics the connector writes.
func (s *session) track(events []*kafka.Batch) {
	if s.sink.onWrite == nil {
		return
	}
	last := ""
	for _, batch := range events {
		if batch.Topic != last {
			last = batch.Topic
			s.sink.onWrite(last)
		}
	}
}

// Expect implements connector.Delivery.
func (s *session) Expect(ctx context.Context, tables iter.Seq[schemas.TableID]) {
	s.topics.expect(ctx, tables)
}

// Close implements connector.Delivery.
func (s *session) Close() { s.producer.Close() }
