package connector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// reread says what a start does about the rows that tables already hold.
type reread uint8

const (
	// goOn keeps the stored jobs, and adds the tables that the filters have gained.
	goOn reread = iota
	// readNone counts every captured table as done.
	readNone
	// readAll reads every captured table as if for the first time, and readAgain with no gate.
	readAll
	readAgain
)

// formerKey is where the stored filters list the tables that were captured once, and are no longer.
const formerKey = "former"

// plan draws up the session's agenda.
func (n *snapshots) plan(start *start, state *offsets.State) error {
	c, what := n.seq.connector, start.reread
	if err := n.review(what); err != nil {
		return err
	}
	gained, regained, err := n.compareFilters(state.TableLists)
	if err != nil {
		return err
	}
	if err := n.takeUp(start.unfinished); err != nil {
		return err
	}
	if c.settings.Snapshot.Always && !c.planned && c.handover == nil && (what == readNone || what == goOn && !state.Checkpoint.Snapshot.Has(offsets.Initial)) {
		what = readAgain
	}
	switch what {
	case readAll, readAgain:
		return n.enlist(n.seq.assembler.capturedTables(), what == readAll)
	case goOn:
		// A crash may have come after the jobs were stored, and before the filters were.
		idle := func(tables []schemas.TableID) []schemas.TableID {
			return slices.DeleteFunc(tables, func(id schemas.TableID) bool { return n.agenda.Current(id) != nil })
		}
		if err := n.enlist(idle(gained), true); err != nil {
			return err
		}
		if err := n.enlist(idle(regained), false); err != nil {
			return err
		}
		return n.enlist(idle(slices.DeleteFunc(start.unseen, func(id schemas.TableID) bool { return !n.seq.assembler.captures(id) })), true)
	}
	return nil
}

// review ends the stored jobs that this start has no use for.
func (n *snapshots) review(what reread) error {
	settings := &n.seq.connector.settings.Snapshot
	if what == readAll || what == readAgain {
		n.agenda.Clear()
	}
	for _, job := range n.agenda.Jobs() {
		listed, err := n.listed(job.Table)
		switch request, _ := n.agenda.Request(job); {
		case err != nil:
			return err
		case !n.seq.assembler.captures(job.Table):
			n.end(job, agenda.Dropped)
		case what == readNone, request.Kind == offsets.Initial && (settings.Abandons || !listed):
			n.stop(job)
		}
	}
	return nil
}

func sameFilters(filter *config.Filter, stored config.TableLists) bool {
	stored = maps.Clone(stored)
	delete(stored, formerKey)
	return stored != nil && maps.EqualFunc(filter.TableLists(), stored, slices.Equal)
}

// compareFilters has changed filters stored. It returns the tables that they
// have gained, apart from the regained ones, whose topics have rows from before.
func (n *snapshots) compareFilters(stored config.TableLists) (gained, regained []schemas.TableID, err error) {
	a := n.seq.assembler
	if sameFilters(a.settings.Filter, stored) {
		return nil, nil, nil
	}
	lists, former := a.settings.Filter.TableLists(), stored[formerKey]
	if n.seq.tableLists = lists; stored == nil { // with no filters to compare, every table counts as done
		return nil, nil, nil
	}
	earlier, err := stored.Filter()
	if err != nil {
		return nil, nil, fmt.Errorf("the stored filters are damaged; %s: %w", startAfresh, err)
	}
	for _, d := range a.history.catalog.Definitions() {
		if d.Table == nil {
			continue
		}
		_, isFormer := slices.BinarySearch(former, d.ID.String())
		switch was, is := earlier.Table(d.ID.Database, d.ID.Name), a.captures(d.ID); {
		case !is && (was || isFormer):
			lists[formerKey] = append(lists[formerKey], d.ID.String())
		case !is || was:
		case isFormer:
			a.markDiverged(d.ID, "it was outside the filters for a while, so its topic lacks the changes of that time, and keeps the rows that were deleted then")
			regained = append(regained, d.ID)
		default:
			gained = append(gained, d.ID)
		}
	}
	slices.Sort(lists[formerKey])
	return gained, regained, cmp.Or(earlier.Err(), a.settings.Filter.Err())
}

// listed reports whether snapshot.include.collection.list lets a table be read unasked.
func (n *snapshots) listed(id schemas.TableID) (bool, error) {
	if n.seq.connector.settings.Filter.Signals(id.Database, id.Name) { // as in Debezium
		return false, nil
	}
	tables := &n.seq.connector.settings.Snapshot.Tables
	if tables.Empty() {
		return true, nil
	}
	return tables.Matches(id.String())
}

// enlist puts tables on the agenda unasked, if the mode reads rows.
func (n *snapshots) enlist(tables []schemas.TableID, gated bool) error {
	if !n.seq.connector.settings.Snapshot.ReadsRows {
		return nil
	}
	var jobs []offsets.Job
	for _, id := range tables {
		listed, err := n.listed(id)
		if err != nil {
			return err
		}
		if listed {
			// The rows that a query leaves out would never be read, so the stream cannot leave them to it.
			jobs = append(jobs, offsets.Job{Table: id, Gated: gated && n.seq.assembler.overrideOf(id) == "" && n.agenda.Current(id) == nil})
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	ranks, err := n.ranks(tables)
	if err != nil {
		return err
	}
	slices.SortStableFunc(jobs, func(a, b offsets.Job) int { return cmp.Compare(ranks[a.Table], ranks[b.Table]) })
	n.seq.connector.options.Log.Info("tables are to be snapshotted", "tables", len(jobs))
	n.agenda.Add(offsets.Initial, "", jobs)
	n.seq.hurry()
	return nil
}

func (n *snapshots) ranks(tables []schemas.TableID) (map[schemas.TableID]int64, error) {
	settings := n.seq.connector.settings
	if settings.Snapshot.Order == config.AsListed {
		ranks := map[schemas.TableID]int64{}
		for _, id := range tables {
			ranks[id] = int64(settings.Filter.Rank(id.Database, id.Name))
		}
		return ranks, nil
	}
	ranks, err := n.connect().Estimates(n.seq.ctx, tables)
	if settings.Snapshot.Order == config.LargestFirst {
		for id := range ranks {
			ranks[id] = -ranks[id]
		}
	}
	return ranks, err
}

// snapshotStopped is the one divergence that a later reading of the whole table mends.
const snapshotStopped = "its snapshot was stopped, so rows may be missing; an execute-snapshot signal reads it again"

// stop gives up a job for good.
func (n *snapshots) stop(job *agenda.Job) {
	if request, _ := n.agenda.Request(job); job.Gated || request.Kind == offsets.Initial {
		n.seq.assembler.markDiverged(job.Table, snapshotStopped)
	}
	n.end(job, agenda.Stopped)
}
