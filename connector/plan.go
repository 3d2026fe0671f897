package connector

import (
	"cmp"
	"fmt"
	"reflect"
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

// plan draws up the session's agenda.
func (n *snapshots) plan(what reread, state *offsets.State) error {
	c, a := n.seq.connector, n.seq.assembler
	if what != goOn {
		n.agenda.Clear()
	}
	for _, job := range n.agenda.Jobs() {
		if !a.captures(job.Table) {
			n.end(job, agenda.Dropped)
		} else if job.Gated && !c.settings.Snapshot.ReadsRows {
			n.stop(job)
		}
	}
	if c.settings.Snapshot.Always && !c.planned && (what == readNone || what == goOn && !state.Checkpoint.Snapshot.Has(offsets.Initial)) {
		what = readAgain
	}
	lists := c.settings.Filter.TableLists()
	unchanged := reflect.DeepEqual(lists, config.TableLists(state.TableLists))
	if !unchanged {
		n.seq.tableLists = lists
	}
	if what == readNone || what == goOn && (unchanged || state.TableLists == nil) {
		return nil
	}
	earlier, err := config.TableLists(state.TableLists).Filter()
	if err != nil {
		return fmt.Errorf("the stored filters are damaged; %s: %w", startAfresh, err)
	}
	tables := a.capturedTables()
	if what == goOn {
		tables = slices.DeleteFunc(tables, func(id schemas.TableID) bool {
			return earlier.Table(id.Database, id.Name) || n.agenda.Current(id) != nil
		})
	}
	return cmp.Or(earlier.Err(), n.adopt(tables, what != readAgain))
}

func (a *assembler) capturedTables() (tables []schemas.TableID) {
	for _, d := range a.history.catalog.Definitions() {
		if d.Table != nil && a.captures(d.ID) {
			tables = append(tables, d.ID)
		}
	}
	return tables
}

// adopt puts tables on the agenda unasked, if the mode reads rows.
func (n *snapshots) adopt(tables []schemas.TableID, gated bool) error {
	settings := n.seq.connector.settings
	if !settings.Snapshot.ReadsRows || len(tables) == 0 {
		return nil
	}
	var jobs []offsets.Job
	for _, id := range tables {
		listed, err := settings.Snapshot.Tables.Matches(id.String())
		if err != nil {
			return err
		}
		if listed || settings.Snapshot.Tables.Empty() {
			// The rows that a query leaves out would never be read, so the stream cannot leave them to it.
			jobs = append(jobs, offsets.Job{Table: id, Gated: gated && settings.Snapshot.Selects[id.String()] == "" && n.agenda.Current(id) == nil})
		}
	}
	ranks, err := n.ranks(tables)
	if err != nil || len(jobs) == 0 {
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

// stop gives up a job for good.
func (n *snapshots) stop(job *agenda.Job) {
	if job.Gated {
		n.seq.assembler.markDiverged(job.Table, "its first snapshot was stopped, so rows are missing; an execute-snapshot signal reads it again")
	}
	n.end(job, agenda.Stopped)
}
