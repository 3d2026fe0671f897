package connector

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/binwire/binwire/internal/fault"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

const (
	// budget bounds the bytes between the sequencer and the sink's acknowledgement.
	budget = 16 << 20
	// unitSize is the raw size at which a unit is cut, and batchSize the size that it should not outgrow once encoded.
	unitSize  = 256 << 10
	batchSize = 1 << 20
	// maxStretch bounds how many times larger a unit becomes for a sink that spreads it thinly, as over hundreds of topics.
	maxStretch = 8
	// queueLength bounds the items on their way, where they are too small to use up the budget.
	queueLength = 64
	// growthScale is the unit of pipeline.growth.
	growthScale = 64
)

// item is a unit, or else a checkpoint, on its way to the sink.
type item struct {
	unit     *unit
	update   *offsets.Update
	reserved int64
	// counted is a unit's for the monitor, and mark and receipt are a checkpoint's.
	counted counted
	mark    mark
	receipt *receipt

	turn     chan struct{} // closed once every earlier item is written
	prepared chan struct{} // closed once batch and err are set
	batch    Batch
	err      error
	pending  Pending
	stored   chan struct{} // closed once a checkpoint is acknowledged
}

// pipeline prepares units in parallel, and writes them and the checkpoints between them in order.
// Only the sequencer calls its methods.
type pipeline struct {
	ctx       context.Context // it is the pipeline's lifetime: it ends at the first failure
	group     *errgroup.Group
	delivery  Delivery
	connector *Connector
	omissions omissions
	budget    *semaphore.Weighted

	// ahead is the lifetime of work that no item is waiting for.
	ahead    context.Context
	endAhead context.CancelFunc

	toPrepare, toWrite, toSettle chan *item
	// unsettled counts the items that the sink has not acknowledged, and idle is signalled when it falls to 0.
	unsettled atomic.Int32
	idle      chan struct{}
	// growth is the latest ratio of a batch's size to its unit's weight, by which the next is estimated.
	growth atomic.Int64
	// cutAt is the size at which a unit is cut now.
	cutAt atomic.Int64
	// latest and earlier are the stored channels of the last two checkpoints.
	latest, earlier chan struct{}
}

// refusal is a change that can be neither delivered nor passed over.
type refusal struct {
	error
	transaction string
}

func (r *refusal) Unwrap() error { return r.error }

func startPipeline(ctx context.Context, delivery Delivery, c *Connector) *pipeline {
	p := &pipeline{
		delivery: delivery, connector: c, budget: semaphore.NewWeighted(budget), idle: make(chan struct{}, 1),
		omissions: omissions{&c.settings.Delivery, c.options.Log, map[string]string{}},
		toPrepare: make(chan *item, queueLength), toWrite: make(chan *item, queueLength), toSettle: make(chan *item, queueLength),
	}
	p.growth.Store(2 * growthScale) // until a unit has shown better
	p.cutAt.Store(unitSize)
	p.group, p.ctx = errgroup.WithContext(ctx)
	p.ahead, p.endAhead = context.WithCancel(p.ctx)
	for range runtime.GOMAXPROCS(0) {
		p.group.Go(fault.Guard(p.prepare))
	}
	p.group.Go(fault.Guard(p.write))
	p.group.Go(fault.Guard(p.settle))
	return p
}

func (p *pipeline) estimate(u *unit) int64 { return int64(u.weight) * p.growth.Load() / growthScale }

func (p *pipeline) full(u *unit) bool {
	cutAt := p.cutAt.Load()
	return int64(u.size()) >= cutAt || p.estimate(u) >= max(cutAt, batchSize)
}

// adapt sizes the units to come by one that has been prepared.
func (p *pipeline) adapt(u *unit, batch Batch) {
	p.growth.Store(int64(batch.Size()*growthScale/max(u.weight, 1)) + 1)
	p.cutAt.Store(int64(min(max(float64(u.size())*batch.Findings().Stretch, unitSize), maxStretch*unitSize)))
}

func (p *pipeline) busy() bool { return p.unsettled.Load() > 0 }

// expect has the sink get ready for tables whose rows are about to be read. It does not wait.
func (p *pipeline) expect(tables []schemas.TableID) {
	p.group.Go(func() (err error) {
		defer fault.Recover(&err)
		p.delivery.Expect(p.ahead, slices.Values(tables))
		return nil
	})
}

// send waits for room in the budget, which is how a slow sink slows the reading of the binlog.
func (p *pipeline) send(u *unit) error {
	next := &item{unit: u, reserved: min(int64(u.size())+p.estimate(u), budget), turn: make(chan struct{}), prepared: make(chan struct{})}
	if p.budget.Acquire(p.ctx, next.reserved) != nil {
		return context.Cause(p.ctx)
	}
	p.unsettled.Add(1)
	return cmp.Or(p.put(p.toWrite, next), p.put(p.toPrepare, next))
}

func (p *pipeline) commit(update offsets.Update, at mark) error {
	p.unsettled.Add(1)
	p.earlier, p.latest = p.latest, make(chan struct{})
	return p.put(p.toWrite, &item{update: &update, mark: at, stored: p.latest})
}

// waitForEarlier returns once the sink has acknowledged the last checkpoint but one, if there is one.
func (p *pipeline) waitForEarlier() error {
	if p.earlier == nil {
		return nil
	}
	select {
	case <-p.earlier:
		return nil
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
}

// wait returns once the sink has acknowledged everything.
func (p *pipeline) wait() error {
	for p.busy() {
		select {
		case <-p.idle:
		case <-p.ctx.Done():
			return context.Cause(p.ctx)
		}
	}
	return nil
}

// close lets what has been sent run its course, and returns the first failure.
func (p *pipeline) close() error {
	p.endAhead()
	close(p.toPrepare)
	close(p.toWrite)
	return p.group.Wait()
}

func (p *pipeline) put(queue chan<- *item, next *item) error {
	select {
	case queue <- next:
		return nil
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
}

// prepare leaves a failure in the item, so that the first to be reported is the first in the binlog.
func (p *pipeline) prepare() error {
	reader, tally := newRowReader(p.connector.settings), p.connector.options.Monitor.newTally(p.connector.settings)
	for next := range p.toPrepare {
		if p.ctx.Err() != nil {
			break
		}
		reader.unit, reader.err, reader.change.Source = next.unit, nil, nil
		p.delivery.Expect(p.ctx, next.unit.tables)
		next.batch, next.err = p.delivery.Prepare(tally.begin(context.WithValue(p.ctx, turnKey{}, next.turn)), reader.changes)
		next.counted, next.err = tally.end(), leaveToWrite(next.batch, cmp.Or(reader.err, next.err))
		if source := reader.change.Source; next.err == nil {
			p.adapt(next.unit, next.batch)
		} else if source != nil && len(source.Transaction) > 0 && !IsRetry(next.err) {
			next.err = &refusal{next.err, string(source.Transaction)}
		}
		reader.release()
		next.unit = nil
		close(next.prepared)
	}
	return nil
}

// write hands even a failure on to settle, so that what was written before it is waited for, and cannot arrive late.
func (p *pipeline) write() error {
	defer close(p.toSettle)
	for next := range p.toWrite {
		if next.update == nil {
			close(next.turn)
			select {
			case <-next.prepared:
			case <-p.ctx.Done():
				return context.Cause(p.ctx)
			}
		}
		// After a failure, a checkpoint could cover a unit that was not let in. A filter that has had to guess is one.
		switch next.err = cmp.Or(context.Cause(p.ctx), p.connector.settings.Filter.Err(), next.err); {
		case next.err != nil:
		case next.update != nil:
			next.pending, next.err = p.writeCheckpoint(next)
		default:
			next.pending, next.err = p.writeBatch(next.batch)
			p.connector.options.Monitor.sent(next.counted)
		}
		failed := next.err != nil
		if err := p.put(p.toSettle, next); err != nil || failed {
			return err
		}
	}
	return nil
}

func (p *pipeline) writeBatch(batch Batch) (Pending, error) {
	for _, omitted := range batch.Findings().Omissions {
		p.omissions.note(&omitted)
		p.connector.lapses.note(omitted.Table)
	}
	return batch.Write(p.ctx)
}

func (p *pipeline) writeCheckpoint(next *item) (Pending, error) {
	update := *next.update
	update.Checkpoint.Diverged = p.omissions.addTo(update.Checkpoint.Diverged)
	if diverged := update.Checkpoint.Diverged; !maps.Equal(diverged, p.connector.Status().Diverged) {
		p.connector.report(func(s *Status) { s.Diverged = diverged })
	}
	pending, err := p.delivery.Commit(p.ctx, update)
	next.receipt = p.connector.options.Monitor.committed(update, next.mark, p.delivery)
	return pending, err
}

func (p *pipeline) settle() error {
	for next := range p.toSettle {
		if next.err == nil && next.pending != nil {
			next.err = next.pending(p.ctx)
		}
		if next.err != nil {
			return cmp.Or(context.Cause(p.ctx), next.err)
		}
		if p.budget.Release(next.reserved); next.stored != nil {
			p.connector.options.Monitor.acknowledged(next.receipt)
			close(next.stored)
		}
		if p.unsettled.Add(-1) == 0 {
			select {
			case p.idle <- struct{}{}:
			default:
			}
		}
	}
	return nil
}
