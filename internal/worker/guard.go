package worker

import (
	"context"
	"iter"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
)

// guardedSink stops a connector whose filter has had to guess, before a change or a checkpoint
// that may rest on the guess reaches the sink.
type guardedSink struct {
	connector.Sink
	filter *config.Filter
}

type guardedDelivery struct {
	connector.Delivery
	filter *config.Filter
}

func (s guardedSink) Open(ctx context.Context) (connector.Delivery, *offsets.State, error) {
	delivery, state, err := s.Sink.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	return guardedDelivery{delivery, s.filter}, state, nil
}

func (d guardedDelivery) Prepare(ctx context.Context, changes iter.Seq[*envelope.Change]) (connector.Batch, error) {
	batch, err := d.Delivery.Prepare(ctx, changes)
	// Encoding asks the filter too, so the check comes after it.
	if guess := d.filter.Err(); guess != nil {
		return nil, guess
	}
	return batch, err
}

func (d guardedDelivery) Commit(ctx context.Context, update offsets.Update) (connector.Pending, error) {
	if guess := d.filter.Err(); guess != nil {
		return nil, guess
	}
	return d.Delivery.Commit(ctx, update)
}
