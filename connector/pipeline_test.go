package connector

import (
	"context"
	"errors"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
)

// eagerDelivery stores a checkpoint whatever has become of its context.
type eagerDelivery struct {
	Delivery
	commits int
}

func (d *eagerDelivery) Commit(context.Context, offsets.Update) (Pending, error) {
	d.commits++
	return nil, nil
}

// The sequencer's last checkpoint covers the units that a failed pipeline did not take.
func TestAFailedPipelineStoresNoCheckpoint(t *testing.T) {
	ctx, fail := context.WithCancelCause(t.Context())
	fail(errUndrained)
	for range 100 {
		delivery := new(eagerDelivery)
		p := startPipeline(ctx, delivery, New(&config.Connector{Filter: new(config.Filter)}, nil, Options{}))
		if err := errors.Join(p.commit(offsets.Update{}, mark{}), p.close()); !errors.Is(err, errUndrained) || delivery.commits > 0 {
			t.Fatalf("%d checkpoints were stored, with the error %v", delivery.commits, err)
		}
	}
}
