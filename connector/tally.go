package connector

import (
	"context"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// RowCounts counts changes by their operation. An update of a key is one update, and a TRUNCATE counts once.
type RowCounts struct {
	Read     int64 `json:"read"`
	Create   int64 `json:"create"`
	Update   int64 `json:"update"`
	Delete   int64 `json:"delete"`
	Truncate int64 `json:"truncate"`
}

// Sum counts them all.
func (c RowCounts) Sum() int64 { return c.Read + c.Create + c.Update + c.Delete + c.Truncate }

func (c *RowCounts) add(more *RowCounts) {
	c.Read += more.Read
	c.Create += more.Create
	c.Update += more.Update
	c.Delete += more.Delete
	c.Truncate += more.Truncate
}

// counted is what a tally found in one unit.
type counted struct {
	tables  []countedTable
	samples []sample
}

type countedTable struct {
	table *schemas.Table
	rows  RowCounts
}

// Tally counts the changes for which a Delivery's Prepare has made records, and samples them
// for the live tail. It belongs to one call of Prepare at a time. A nil Tally does nothing.
type Tally struct {
	monitor  *Monitor
	settings *config.Connector

	counted
	// index gives each table's place in tables, and current is that of the last change's.
	index   map[*schemas.Table]int
	current *countedTable
	// feeds are those that may take more of this unit, and sampler is nil while none is open.
	feeds   []*feed
	sampler *sampler
}

type tallyKey struct{}

// TallyOf is for a Delivery's Prepare, with the context that it was given.
func TallyOf(ctx context.Context) *Tally {
	tally, _ := ctx.Value(tallyKey{}).(*Tally)
	return tally
}

func (m *Monitor) newTally(settings *config.Connector) *Tally {
	if m == nil {
		return nil
	}
	return &Tally{monitor: m, settings: settings, index: map[*schemas.Table]int{}}
}

// begin returns the context for one unit's Prepare.
func (t *Tally) begin(ctx context.Context) context.Context {
	if t == nil {
		return ctx
	}
	if t.feeds = append(t.feeds[:0], *t.monitor.feeds.Load()...); len(t.feeds) == 0 {
		t.sampler = nil
	}
	return context.WithValue(ctx, tallyKey{}, t)
}

// Add counts a change, unless it is not a table's.
func (t *Tally) Add(c *envelope.Change) {
	if t == nil || c.Table == nil || c.Op == envelope.OpRepair {
		return
	}
	if t.current == nil || t.current.table != c.Table {
		t.turnTo(c.Table)
	}
	switch rows := &t.current.rows; c.Op {
	case envelope.OpRead:
		rows.Read++
	case envelope.OpCreate:
		rows.Create++
	case envelope.OpUpdate:
		rows.Update++
	case envelope.OpDelete:
		rows.Delete++
	case envelope.OpTruncate:
		rows.Truncate++
	}
	if len(t.feeds) > 0 {
		t.sample(c)
	}
}

func (t *Tally) turnTo(table *schemas.Table) {
	i, known := t.index[table]
	if !known {
		i = len(t.tables)
		t.index[table], t.tables = i, append(t.tables, countedTable{table: table})
	}
	t.current = &t.tables[i]
}

// sample gives a feed the first changes of a unit, for as long as its allowance lasts.
func (t *Tally) sample(c *envelope.Change) {
	for i := len(t.feeds) - 1; i >= 0; i-- {
		switch f := t.feeds[i]; {
		case !f.follows(c.Table.ID):
		case f.allowance.Allow():
			if t.sampler == nil {
				t.sampler = newSampler(t.settings)
			}
			t.samples = append(t.samples, sample{f, t.sampler.show(c)})
		default:
			t.feeds = slices.Delete(t.feeds, i, i+1)
		}
	}
}

// end returns what the unit had.
func (t *Tally) end() counted {
	if t == nil {
		return counted{}
	}
	found := counted{tables: slices.Clone(t.tables), samples: t.samples}
	clear(t.index)
	clear(t.tables)
	t.tables, t.samples, t.current = t.tables[:0], nil, nil
	return found
}
