package kafkasink

import (
	"context"
	"sync"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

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
	added, checkpoint, removed := update.Entries()
	together := append(append(before, checkpoint), s.withFirstCheckpoint...)
	s.withFirstCheckpoint = nil
	return s.log.batches(added, together, removed)
}

func (s *session) sendAndWait(ctx context.Context, batches []*kafka.Batch) error {
	_, err := s.producer.send(batches)(ctx)
	return recoverable(err)
}

// Close implements connector.Delivery.
func (s *session) Close() { s.producer.Close() }
