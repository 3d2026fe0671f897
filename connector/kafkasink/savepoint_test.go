package kafkasink

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"log/slog"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// operate makes a process the owner that does one thing with a sink, and ends.
func (w *world) operate(exactlyOnce bool, act func(*Sink)) *process {
	p := &process{client: &client{broker: w.broker, loseCommitAnswer: w.losesAnswer}}
	sink := newSink(p.client, Options{
		Connector: w.settings, Log: slog.New(slog.DiscardHandler), Confirm: func(context.Context) error { return nil },
		Worker: &config.Worker{Group: "g", Offsets: config.StorageTopic{Name: offsetsTopic}, ExactlyOnce: exactlyOnce},
	})
	p.step, p.kill = iter.Pull(func(yield func(struct{}) bool) {
		p.client.pause = func() bool { return yield(struct{}{}) }
		act(sink)
		p.done = true
	})
	w.processes = append(w.processes, p)
	return p
}

// meaning leaves out the numbers of versions and jobs, which a restore changes.
func meaning(state *offsets.State, err error) string {
	if errors.Is(err, ErrNoState) {
		return "none"
	} else if err != nil {
		return err.Error()
	}
	var progress []offsets.Progress
	for _, job := range state.Jobs {
		progress = append(progress, state.Checkpoint.Snapshot.Progress[job.Number])
	}
	text, _ := json.Marshal([]any{state.Checkpoint.Position, state.Checkpoint.Partial, state.Versions, state.Jobs, progress, state.TableLists})
	return string(text)
}

func TestARestoreIsAllOrNothing(t *testing.T) {
	saved := &offsets.State{
		Checkpoint: &offsets.Checkpoint{
			Position: offsets.Position{File: binlogFile, Pos: 77}, History: offsets.History{Next: 2},
			Snapshot: &offsets.Snapshot{Requests: []offsets.Request{{Number: 1}}, Pending: []offsets.Span{{1, 1}}, Progress: map[uint64]offsets.Progress{1: {Rows: 5}}},
		},
		Versions:   []offsets.Version{{Definition: schemas.Definition{Charset: "first"}}, {Number: 1, Definition: schemas.Definition{Charset: "second"}}},
		Jobs:       []offsets.Job{{Number: 1, Request: 1, Table: tables[0].ID}},
		TableLists: map[string][]string{"table.include.list": {"saved"}},
	}
	simulate(t, 200, func(w *world) {
		w.broker.topic(StateTopic("g", "sim", "p"), 1)
		w.start(w.random.IntN(2) == 0)
		w.run(w.random.IntN(150))
		if w.quiesce(); w.random.IntN(3) == 0 {
			w.moveOffset(nil)
		}
		exactlyOnce, ctx := w.random.IntN(2) == 0, context.Background()
		read := func() (text string) {
			w.operate(exactlyOnce, func(s *Sink) { text = meaning(s.Saved(ctx)) })
			w.finish()
			return text
		}
		var failure error
		restore := func(s *Sink) { failure = s.Restore(ctx, saved) }
		// A transaction that the kill left open would keep a reader waiting.
		w.operate(exactlyOnce, func(s *Sink) { _, failure = s.cluster.transactionalProducer(ctx, "g-sim-0") })
		w.finish()
		before, after := read(), meaning(saved, nil)
		w.operate(exactlyOnce, restore)
		w.run(w.random.IntN(40))
		w.quiesce()
		if got := read(); got != before && got != after {
			w.t.Errorf("an interrupted restore has left\n%s\nin place of\n%s", got, before)
		}
		w.operate(exactlyOnce, restore)
		if w.finish(); failure != nil || read() != after {
			w.t.Errorf("a whole restore has left %s: %v", read(), failure)
		}
		w.operate(exactlyOnce, func(s *Sink) {
			if _, state, err := s.Open(ctx); err != nil || state.Move != nil || len(state.Published) > 0 {
				w.t.Errorf("the next start finds a move or tails in %+v: %v", state, err)
			}
		})
		w.finish()
	})
}
