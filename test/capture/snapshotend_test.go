package capture_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

// shakyEnd is a sink that fails the first checkpoint to follow a snapshot, whether or not it stores it.
type shakyEnd struct {
	connector.Sink
	connector.Delivery
	storesIt, failed bool
	// stored says that the sink has a checkpoint from after the snapshot.
	stored atomic.Bool
}

func (s *shakyEnd) Open(ctx context.Context) (_ connector.Delivery, state *offsets.State, err error) {
	s.Delivery, state, err = s.Sink.Open(ctx)
	return s, state, err
}

func (s *shakyEnd) Commit(ctx context.Context, update offsets.Update) (connector.Pending, error) {
	if update.Checkpoint.Snapshot.Has(offsets.Initial) {
		return s.Delivery.Commit(ctx, update)
	}
	if s.failed || s.storesIt {
		if _, err := s.Delivery.Commit(ctx, update); err != nil {
			return nil, err
		}
		s.stored.Store(true)
	}
	if s.failed {
		return nil, nil
	}
	s.failed = true
	return nil, connector.Retry(errors.New("the sink did not answer"))
}

func TestASnapshotsEndIsToldOnceItIsStored(t *testing.T) {
	for name, storesIt := range map[string]bool{"the checkpoint is lost": false, "its answer is lost": true} {
		t.Run(name, func(t *testing.T) {
			c := newCapture(t, withGTIDs, plainTable+"; INSERT INTO t VALUES (1)", stack.Config{"snapshot.mode": "initial"})
			c.cadence.Interval = time.Hour
			sink := &shakyEnd{Sink: c, storesIt: storesIt}
			running := connector.New(c.settings, sink, connector.Options{Log: c.logger(), StopAtEnd: true, OnStatus: func(status connector.Status) {
				if status.Snapshot != nil && !status.Snapshot.Running && !sink.stored.Load() {
					t.Error("the status tells of an end that is not stored")
				}
			}})
			stack.Check(t, running.Run(t.Context()))
			if report := running.Status().Snapshot; !sink.failed || report == nil || report.Running {
				t.Errorf("the last status has %+v, and the sink has failed: %v", report, sink.failed)
			}
		})
	}
}
