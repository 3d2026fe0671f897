package connector

import (
	"encoding/json"
	"fmt"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/schemas"
)

// fate says where a changed row stands to its table's frontier. The zero fate publishes it as it is.
type fate uint8

const (
	// beforeAbove and afterAbove mark an image whose key the snapshot has yet to come to.
	beforeAbove fate = 1 << iota
	afterAbove
	// rekeyed marks an update of the key.
	rekeyed
	// asRead publishes the after image as a row of the snapshot.
	asRead
)

// publish yields what a fate leaves of a change. The snapshot will find what is inserted or updated above the
// frontier, but not what is deleted there. That is published as a read and then a delete, so that a row which
// lives only for a moment, as in an outbox, is not lost, and whatever an interrupted pass exposed is cleared.
func (f fate) publish(c *envelope.Change, yield func() bool) bool {
	op, before, after, source := c.Op, c.Before, c.After, c.Source
	as := func(op envelope.Op, before, after []schemas.Value) bool {
		c.Op, c.Before, c.After = op, before, after
		return yield()
	}
	if f == asRead {
		return as(envelope.OpRead, nil, after)
	}
	if f&afterAbove != 0 && f&rekeyed == 0 {
		return true
	}
	if f&beforeAbove != 0 {
		read := *source
		read.Snapshot, c.Source = envelope.SnapshotTrue, &read
		if !as(envelope.OpRead, nil, before) {
			return false
		}
		c.Source = source
	}
	if f&afterAbove != 0 {
		return as(envelope.OpDelete, before, nil)
	}
	return as(op, before, after)
}

// gate judges the stream's rows against the frontiers, and shows them to the open pass.
type gate struct {
	agenda *agenda.Agenda
	types  config.Types
	// atOrBelow may have to ask the server, so it is given all of a unit's keys at once.
	atOrBelow func(snapshot.Order, []snapshot.Key, snapshot.Key) ([]bool, error)
	// overlays has the tables of the open pass.
	overlays map[*agenda.Job]*overlay
	readers  map[*agenda.Job]*keyReader
}

// judge gives fates to the rows of tables that are being read for the first time.
func (g *gate) judge(segments []segment) error {
	rows := map[*agenda.Job][]keyedRow{}
	for i := range segments {
		s := &segments[i]
		if s.tableMap == nil || s.fates != nil {
			continue
		}
		job := g.agenda.Current(s.table.ID)
		if job == nil || !job.Gated && g.overlays[job] == nil {
			continue
		}
		reader, err := g.readerFor(job, s)
		if err == nil {
			rows[job], err = reader.appendRows(rows[job], s)
		}
		if err != nil {
			return fmt.Errorf("the keys of %s at %s:%d: %w", s.table.ID, s.source.File, s.source.Pos, err)
		}
	}
	for job, changed := range rows {
		if err := g.judgeRows(job, changed); err != nil {
			return err
		}
	}
	return nil
}

func (g *gate) judgeRows(job *agenda.Job, rows []keyedRow) error {
	var keys []snapshot.Key
	for i := range rows {
		for _, image := range [...]imageKey{rows[i].before, rows[i].after} {
			if image.present && (len(keys) == 0 || keys[len(keys)-1] != image.key) {
				keys = append(keys, image.key)
			}
		}
	}
	delivered := map[snapshot.Key]bool{}
	if job.Gated {
		below, err := g.delivered(job, keys, snapshot.Key(job.Frontier))
		if err != nil {
			return err
		}
		for _, key := range below {
			delivered[key] = true
		}
	}
	overlay := g.overlays[job]
	for i := range rows {
		row := &rows[i]
		var f fate
		if row.before.present && !delivered[row.before.key] {
			f |= beforeAbove
		}
		if row.after.present && !delivered[row.after.key] {
			f |= afterAbove
		}
		if f == 0 {
			continue
		}
		if overlay != nil {
			overlay.note(row, f)
		}
		if row.rekeyed {
			f |= rekeyed
		}
		if s := row.segment; job.Gated {
			if s.fates == nil {
				s.fates = make([]fate, s.rows)
			}
			s.fates[row.index] = f
		}
	}
	return nil
}

// delivered returns those of the keys that are at or below a bound.
func (g *gate) delivered(job *agenda.Job, keys []snapshot.Key, bound snapshot.Key) ([]snapshot.Key, error) {
	if bound == "" || len(keys) == 0 {
		return nil, nil
	}
	order, err := orderOf(job)
	if err != nil {
		return nil, err
	}
	below, err := g.atOrBelow(order, keys, bound)
	if err != nil {
		return nil, fmt.Errorf("compare keys of %s with the snapshot's frontier: %w", job.Table, err)
	}
	var found []snapshot.Key
	for i, key := range keys {
		if below[i] {
			found = append(found, key)
		}
	}
	return found, nil
}

func orderOf(job *agenda.Job) (order snapshot.Order, err error) {
	if err := json.Unmarshal(job.Order, &order); err != nil {
		return order, fmt.Errorf("the stored frontier of %s is damaged; %s: %w", job.Table, startAfresh, err)
	}
	return order, nil
}
