package connector

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
)

// panickingDelivery has a bug in its Commit, or else in the wait for one.
type panickingDelivery struct {
	Delivery
	inCommit bool
}

func (d panickingDelivery) Commit(context.Context, offsets.Update) (Pending, error) {
	if d.inCommit {
		panic("the sink's bug")
	}
	return func(context.Context) error { panic("the sink's bug") }, nil
}

func TestPanicFailsThePipelineAlone(t *testing.T) {
	for _, inCommit := range []bool{true, false} {
		c := New(&config.Connector{Filter: &config.Filter{}}, nil, Options{Log: slog.New(slog.DiscardHandler)})
		p := startPipeline(t.Context(), panickingDelivery{inCommit: inCommit}, c)
		_ = p.commit(offsets.Update{}, mark{}) // it may or may not see the failure yet
		<-p.ctx.Done()
		if cause := context.Cause(p.ctx); !strings.Contains(cause.Error(), "the sink's bug") || IsRetry(cause) {
			t.Errorf("the pipeline ends with %v", cause)
		}
	}
}
