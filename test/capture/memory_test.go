package capture_test

import (
	"context"
	"iter"
	"sync/atomic"
	"testing"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

// slowSink takes its time over each write, and notes the most bytes that have waited for one.
type slowSink struct {
	connector.Sink
	connector.Delivery
	waiting atomic.Int64
	most    int64
}

func (s *slowSink) Open(ctx context.Context) (_ connector.Delivery, state *offsets.State, err error) {
	s.Delivery, state, err = s.Sink.Open(ctx)
	return s, state, err
}

func (s *slowSink) Prepare(ctx context.Context, changes iter.Seq[*envelope.Change]) (connector.Batch, error) {
	batch, err := s.Delivery.Prepare(ctx, changes)
	if err != nil {
		return nil, err
	}
	s.waiting.Add(int64(batch.Size()))
	return slowBatch{batch, s}, nil
}

type slowBatch struct {
	connector.Batch
	sink *slowSink
}

func (b slowBatch) Write(context.Context) (connector.Pending, error) {
	time.Sleep(time.Duration(b.Size()) * 10 * time.Nanosecond)
	b.sink.most = max(b.sink.most, b.sink.waiting.Load())
	b.sink.waiting.Add(-int64(b.Size()))
	return nil, nil
}

func TestNarrowRowsAfterWideOnesStayWithinTheBudget(t *testing.T) {
	c := newCapture(t, withGTIDs, wideTable+"; CREATE TABLE narrow (n TINYINT) ENGINE=MyISAM", nil)
	c.catchUp()
	c.exec(fillLarge + "; INSERT INTO narrow SELECT 1 FROM t, (SELECT id FROM t LIMIT 20) AS few")
	c.staysWithinTheBudget()
}

// staysWithinTheBudget catches up through a slow sink.
func (c *capture) staysWithinTheBudget() {
	c.t.Helper()
	sink := &slowSink{Sink: c.Sink}
	stack.Check(c.t, connector.New(c.settings, sink, connector.Options{Log: c.logger(), StopAtEnd: true}).Run(c.t.Context()))
	if sink.most == 0 || sink.most > 32<<20 {
		c.t.Errorf("%d MiB waited for the sink", sink.most>>20)
	}
}
