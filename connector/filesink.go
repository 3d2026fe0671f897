package connector

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/rolling"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// fileSink writes rolling files. It puts commits off until a roll, at which files and position become durable together.
// What has been written since the last roll can still be taken back, by a crash or by opening the sink again.
type fileSink struct {
	store    *offsets.Store
	interval time.Duration
	encoders sync.Pool
	batches  sync.Pool
	// abort ends the run, since a roll by the timer has nobody to return its failure to.
	abort func()

	// mu guards the rest, which the timer shares with the goroutine that writes.
	mu     sync.Mutex
	writer *rolling.Writer
	// withheld is all commits since the last roll, or nil. It covers every write unless ahead is set.
	withheld *offsets.Update
	ahead    bool
	// due is when the unfinished files are to be finished, and timer runs until then.
	due   time.Time
	timer *time.Timer
	// failure ends the sink for good: how much of a roll took effect shows only when the state is read again.
	failure error
}

func (s *fileSink) Open(context.Context) (Delivery, *offsets.State, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	state, err := s.store.State()
	if err = cmp.Or(s.failure, err); err != nil {
		return nil, nil, err
	}
	var stored *offsets.Output
	if state.Checkpoint != nil {
		stored = state.Checkpoint.Output
	}
	// With no time due, the first commit, which has the start position, is not put off.
	s.withheld, s.ahead, s.due = nil, false, time.Time{}
	return s, state, s.writer.Recover(stored)
}

func (s *fileSink) Route(id schemas.TableID) string { return ownRoute(id) }

func (s *fileSink) Expect(context.Context, iter.Seq[schemas.TableID]) {}

func (s *fileSink) Prepare(_ context.Context, changes iter.Seq[*envelope.Change]) (Batch, error) {
	encode, batch := s.encoders.Get().(textEncoder), s.batches.Get().(*fileBatch) // the pools hold nothing else
	defer s.encoders.Put(encode)                                                  //nolint:staticcheck // a func is a pointer
	batch.text, batch.runs = batch.text[:0], batch.runs[:0]
	return batch, encode(&batch.text, func(yield func(*envelope.Change) bool) {
		var last *schemas.Table
		for change := range changes {
			if change.Table != last || len(batch.runs) == 0 {
				last = change.Table
				batch.begin(last)
			}
			if !yield(change) {
				return
			}
		}
	})
}

// fileBatch is the lines of a unit, in runs of one table each.
type fileBatch struct {
	sink *fileSink
	text []byte
	runs []tableRun
}

type tableRun struct {
	table schemas.TableID
	start int
}

func (b *fileBatch) begin(table *schemas.Table) {
	run := tableRun{start: len(b.text)}
	if table != nil {
		run.table = table.ID
	}
	b.runs = append(b.runs, run)
}

func (b *fileBatch) Findings() Findings { return Findings{} }

func (b *fileBatch) Size() int { return len(b.text) }

func (b *fileBatch) Write(context.Context) (Pending, error) {
	s := b.sink
	s.mu.Lock()
	defer s.mu.Unlock()
	if first := !s.ahead && s.withheld == nil; first && !s.due.IsZero() {
		s.due = time.Now().Add(s.interval)
		s.timer.Reset(s.interval)
	}
	s.ahead = true
	for i := 0; i < len(b.runs) && s.failure == nil; i++ {
		end := len(b.text)
		if i+1 < len(b.runs) {
			end = b.runs[i+1].start
		}
		s.failure = s.writer.Write(b.runs[i].table, b.text[b.runs[i].start:end])
	}
	s.batches.Put(b)
	return nil, s.failure
}

func (s *fileSink) Commit(_ context.Context, update offsets.Update) (Pending, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.withheld != nil {
		update = update.After(*s.withheld)
	}
	if s.withheld, s.ahead = &update, false; !time.Now().Before(s.due) {
		s.rollLocked()
	}
	return nil, s.failure
}

// rollIfDue is for a stream that has fallen quiet. If a write is ahead of the commits, the next commit rolls.
func (s *fileSink) rollIfDue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !time.Now().Before(s.due) {
		if s.rollLocked(); s.failure != nil {
			s.abort()
		}
	}
}

func (s *fileSink) rollLocked() {
	if s.withheld == nil || s.ahead || s.failure != nil {
		return
	}
	update := *s.withheld
	s.withheld = nil
	s.failure = s.writer.Roll(func(output *offsets.Output) error {
		update.Checkpoint.Output = output
		return s.store.Save(update)
	})
	s.due = time.Now()
}

func (s *fileSink) Cadence() Cadence {
	return Cadence{Interval: localInterval, Atomic: true, Patient: true}
}

func (s *fileSink) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rollLocked()
	s.timer.Stop()
	s.withheld = nil
}
