package envelope

import (
	"cmp"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

const (
	// idleMillis is how long a plan is kept without use. Making it again costs as much as a few dozen rows.
	idleMillis = 3000
	// A connector's plans, of 5 to 20 KB each, may take leastRoom, and more while the program has less than leanHeap in use.
	leastRoom, leanHeap = 4 << 20, 60 << 20
	// Past twice leanHeap, as in a worker with many connectors, dropping busy plans would cost much and save little.
	// They may then take one part in largeShare of the excess.
	largeShare = 4
	// sweepBytes is how far they can go beyond that.
	sweepBytes = 1 << 20
	// A plan takes about emptyPlanBytes, and for each output conversionBytes for each column beside its programs.
	emptyPlanBytes, conversionBytes = 2 << 10, 64
)

// A plan holds the outputs of one table version, each compiled when first needed.
type plan struct {
	read, create, update, delete, tombstone, truncate *outputs
	// A change of key gives these three, which tell of the other key in a header.
	departure, departureTombstone, arrival *outputs
	// keySlots are the key's columns. oldKey and newKey write them alone, to tell whether an update changes the key.
	keySlots       []int
	oldKey, newKey func() *program
	// oldRow and newRow write the published columns alone. They are set if updates that change none are left out.
	oldRow, newRow func() *program
	// quietUntil is the time, in milliseconds since 1970, before which no further stand-in is logged.
	quietUntil atomic.Int64
	// used is the time at which an encoder last turned to the table.
	used atomic.Int64
	// bytes is about what the plan holds.
	bytes atomic.Int64
	// shapes waits for the first compile. Later ones make their own, since it takes more memory than their results.
	shapes atomic.Pointer[tableShapes]
}

// planCache keeps the plans that were in use lately, as far as they fit.
type planCache struct {
	// byTable maps a *schemas.Table to its *plan.
	byTable sync.Map
	// swept is the time of the last sweep, and grown the bytes that plans have taken on since.
	swept, grown atomic.Int64
}

func (c *planCache) charge(p *plan, bytes int) {
	p.bytes.Add(int64(bytes))
	c.grown.Add(int64(bytes))
}

func (c *planCache) sweepIfDue(now int64) {
	if now-c.swept.Load() < idleMillis && c.grown.Load() < sweepBytes {
		return
	}
	c.swept.Store(now)
	c.grown.Store(0)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	c.sweep(now, leanHeap-int64(live[0].Value.Uint64()))
}

// sweep drops the idle plans. Of the others, it keeps the most lately used, as far as there is room.
// spare is what the live heap lacks of leanHeap, and is negative beyond it.
func (c *planCache) sweep(now, spare int64) {
	type candidate struct {
		table       any
		used, bytes int64
	}
	var busy []candidate
	room := spare
	for table, known := range c.byTable.Range {
		p := known.(*plan)
		if room += p.bytes.Load(); now < max(p.used.Load()+idleMillis, p.quietUntil.Load()) {
			busy = append(busy, candidate{table, p.used.Load(), p.bytes.Load()})
		} else {
			c.byTable.Delete(table)
		}
	}
	slices.SortFunc(busy, func(a, b candidate) int { return cmp.Compare(b.used, a.used) })
	room = max(room, leastRoom, (-spare-leanHeap)/largeShare)
	for _, p := range busy {
		if room -= p.bytes; room < 0 {
			c.byTable.Delete(p.table)
		}
	}
}

// planOf takes the time in milliseconds since 1970.
func (f *Format) planOf(table *schemas.Table, now int64) (*plan, error) {
	known, ok := f.plans.byTable.Load(table)
	if !ok || f.plans.grown.Load() >= sweepBytes {
		f.plans.sweepIfDue(now)
	}
	if !ok {
		made, err := f.newPlan(table)
		if err != nil {
			return nil, err
		}
		known, _ = f.plans.byTable.LoadOrStore(table, made)
	}
	p := known.(*plan)
	if p.used.Load() < now {
		p.used.Store(now)
	}
	return p, nil
}

func (f *Format) newPlan(table *schemas.Table) (*plan, error) {
	t, err := f.shapesOf(table)
	if err != nil {
		return nil, err
	}
	row := func(columns []shape.Field, image shape.Bank) func() *program {
		return sync.OnceValue(func() *program { return compilePlain(rowShape("", columns, image)) })
	}
	p := &plan{oldKey: row(t.key, shape.BeforeBank), newKey: row(t.key, shape.AfterBank)}
	if f.settings.SkipUnchanged {
		p.oldRow, p.newRow = row(t.value, shape.BeforeBank), row(t.value, shape.AfterBank)
	}
	for _, column := range t.key {
		p.keySlots = append(p.keySlots, column.Shape.Slot)
	}
	for kind, place := range map[eventKind]**outputs{
		{op: OpRead}: &p.read, {op: OpCreate}: &p.create, {op: OpUpdate}: &p.update, {op: OpTruncate}: &p.truncate,
		{op: OpDelete}: &p.delete, {op: OpDelete, tombstone: true}: &p.tombstone,
		{op: OpDelete, keyChange: true}:                  &p.departure,
		{op: OpDelete, keyChange: true, tombstone: true}: &p.departureTombstone,
		{op: OpCreate, keyChange: true}:                  &p.arrival,
	} {
		*place = f.eventOutputs(p, table, kind)
	}
	p.shapes.Store(t)
	f.plans.charge(p, emptyPlanBytes)
	return p, nil
}

func (f *Format) eventOutputs(p *plan, table *schemas.Table, kind eventKind) *outputs {
	return shape.NewPlan(&f.branches, func(r *shape.Record) (_ *output, _ int, err error) {
		t := p.shapes.Swap(nil)
		if t == nil {
			if t, err = f.shapesOf(table); err != nil {
				return nil, 0, err
			}
		}
		withQuery := f.settings.Query && !table.Concealed(&f.settings) // the statement would give a masked value away
		f.shapeEvent(r, t, kind, withQuery)
		o, bytes, err := f.finishOutput(r)
		f.plans.charge(p, bytes+conversionBytes*len(table.Columns))
		return o, bytes, err
	})
}
