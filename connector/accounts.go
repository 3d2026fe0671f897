package connector

import (
	"bytes"
	"slices"
	"time"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// MaxSeries bounds the tables that [Monitor.Series] counts apart.
const MaxSeries = 500

// accounts counts rows once a checkpoint that covers them is stored. So what a later session sends again is counted once.
type accounts struct {
	// sent is the units since the last checkpoint, and receipts the checkpoints that are not known to be stored.
	sent     []counted
	receipts []*receipt

	total  RowCounts
	rate   rateMeter
	tables map[schemas.TableID]*account
	// series counts the accounts that are listed, and unlisted the rows of all others.
	series   int
	unlisted RowCounts
}

type account struct {
	rows    RowCounts
	changed time.Time
	listed  bool
}

// receipt is a checkpoint on its way, with the units since the one before.
type receipt struct {
	update offsets.Update
	mark   mark
	units  []counted
	// withheld says that the sink has put it off.
	withheld bool
}

// sent follows the write of a unit.
func (m *Monitor) sent(unit counted) {
	if len(unit.tables) > 0 {
		m.update(func() { m.accounts.sent = append(m.accounts.sent, unit) })
	}
}

// committed follows a sink's Commit, whether or not that has failed.
func (m *Monitor) committed(update offsets.Update, at mark, delivery Delivery) *receipt {
	if m == nil {
		return nil
	}
	r := &receipt{update: update, mark: at, withheld: delivery.Cadence().Replaying}
	m.update(func() {
		a := &m.accounts
		r.units, a.sent, a.receipts = a.sent, nil, append(a.receipts, r)
	})
	return r
}

// acknowledged follows the acknowledgement of a checkpoint, and of all before it.
func (m *Monitor) acknowledged(r *receipt) {
	m.update(func() {
		now := time.Now()
		if m.gauge.advance(r.mark, now); !r.withheld {
			m.creditLocked(slices.Index(m.accounts.receipts, r), now)
		}
	})
}

// resolveLocked credits a checkpoint that was stored although its acknowledgement was lost. All after it will come again.
func (m *Monitor) resolveLocked(stored *offsets.Checkpoint) {
	a := &m.accounts
	if stored != nil && len(a.receipts) > 0 {
		text := offsets.NewEntry("", stored).Value
		m.creditLocked(slices.IndexFunc(a.receipts, func(r *receipt) bool {
			return bytes.Equal(offsets.NewEntry("", r.update.Checkpoint).Value, text)
		}), time.Now())
	}
	a.sent, a.receipts = nil, nil
}

// creditLocked counts the receipts up to and including the last, which is -1 for none.
func (m *Monitor) creditLocked(last int, now time.Time) {
	a := &m.accounts
	for _, r := range a.receipts[:last+1] {
		for _, unit := range r.units {
			a.credit(unit.tables, now)
			for _, f := range *m.feeds.Load() {
				f.publish(unit)
			}
		}
		for _, version := range r.update.Added {
			if version.Dropped {
				a.forget(version.ID)
			}
		}
		m.checkpoint, m.storedAt = new(r.update.Checkpoint), now
	}
	a.receipts = slices.Delete(a.receipts, 0, last+1)
}

func (a *accounts) credit(tables []countedTable, now time.Time) {
	if a.tables == nil {
		a.tables = map[schemas.TableID]*account{}
	}
	for i := range tables {
		id, rows := tables[i].table.ID, &tables[i].rows
		own := a.tables[id]
		if own == nil {
			own = &account{listed: a.series < MaxSeries}
			if a.tables[id] = own; own.listed {
				a.series++
			}
		}
		own.rows.add(rows)
		if own.changed = now; !own.listed {
			a.unlisted.add(rows)
		}
		a.total.add(rows)
		a.rate.add(rows.Sum(), now)
	}
}

// forget keeps tables that come and go from adding up.
func (a *accounts) forget(id schemas.TableID) {
	if own := a.tables[id]; own != nil && own.listed {
		a.series--
	}
	delete(a.tables, id)
}

// rateMeter holds the rows of each of the last seconds, and of the present one.
type rateMeter [rateSeconds + 1]struct{ second, rows int64 }

const rateSeconds = 5

func (r *rateMeter) add(rows int64, now time.Time) {
	slot := &r[now.Unix()%int64(len(r))]
	if slot.second != now.Unix() {
		slot.second, slot.rows = now.Unix(), 0
	}
	slot.rows += rows
}

func (r *rateMeter) perSecond(now time.Time) float64 {
	var rows int64
	for _, slot := range r {
		if age := now.Unix() - slot.second; age > 0 && age <= rateSeconds {
			rows += slot.rows
		}
	}
	return float64(rows) / rateSeconds
}

// TableCounts is what one table has had delivered.
type TableCounts struct {
	ID   schemas.TableID
	Rows RowCounts
	// Changed is when the last was counted, or zero.
	Changed time.Time
}

// Tables lists every captured table, in no order.
func (m *Monitor) Tables() []TableCounts {
	m.mu.Lock()
	defer m.mu.Unlock()
	tables := make([]TableCounts, 0, len(m.outline.captured))
	for id := range m.outline.captured {
		table := TableCounts{ID: id}
		if own := m.accounts.tables[id]; own != nil {
			table.Rows, table.Changed = own.rows, own.changed.UTC()
		}
		tables = append(tables, table)
	}
	return tables
}

// Series lists, in no order, the first [MaxSeries] tables to have had rows, and adds up the rows of all others.
func (m *Monitor) Series() (tables []TableCounts, others RowCounts) {
	m.mu.Lock()
	defer m.mu.Unlock()
	tables = make([]TableCounts, 0, m.accounts.series)
	for id, own := range m.accounts.tables {
		if own.listed {
			tables = append(tables, TableCounts{ID: id, Rows: own.rows})
		}
	}
	return tables, m.accounts.unlisted
}
