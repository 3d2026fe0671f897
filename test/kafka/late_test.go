package kafka_test

import (
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/test/stack"
)

func TestAMemberOutlivesItsPredecessorsLateJoin(t *testing.T) {
	t.Parallel()
	link := startProxy(t)
	joined, overtaken := make(chan struct{}), make(chan struct{})
	var once atomic.Bool
	link.rule(func(api kmsg.Key, _ []byte) fate {
		if api == kmsg.SyncGroup && !once.Swap(true) {
			close(joined)
			<-overtaken
		}
		return deliver
	})
	s := connect(t, link.addr())
	successor := join(s, "a", forever)
	<-joined
	late := join(connect(t, broker.Addr()), "a", forever)
	late.await("a")
	close(overtaken)

	stack.Must(successor.Confirm(s.ctx))(t)
	checkError(t, <-late.ended, kafka.ErrFenced)
}

// Each connection that is half-open takes ten seconds to show it.
func TestAProducersLostConnectionTakesTheIdleOnesWithIt(t *testing.T) {
	t.Parallel()
	link := startProxy(t)
	s := connect(t, link.addr())
	tp, producer := s.newTopic(1, nil)[0], s.producer()
	stack.Check(t, s.write(producer, tp, "before"))
	var lost atomic.Bool
	var dialled atomic.Int32
	link.rule(func(api kmsg.Key, _ []byte) fate {
		if api == kmsg.ApiVersions {
			dialled.Add(1)
		}
		if api == kmsg.Produce && !lost.Swap(true) {
			return loseRequest
		}
		return deliver
	})
	stack.Check(t, s.write(producer, tp, "after"))
	if dialled.Load() < 2 {
		t.Error("the leader was looked for on a connection from before the failure")
	}
}
