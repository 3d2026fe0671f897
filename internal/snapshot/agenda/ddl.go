package agenda

import (
	"reflect"
	"slices"

	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// Follow brings the jobs in line with a statement. It returns the tables that a RENAME has
// brought into the filters from outside, whose rows no topic has seen.
//
// A job belongs to a topic, and so to a name. It stays when another table is swapped in under
// that name, since an online schema change keeps the rows, and it moves with a plain RENAME.
func (a *Agenda) Follow(effect *ddl.Effect, captures func(schemas.TableID) bool) (arrived []schemas.TableID) {
	origins, swapped := traceRenames(effect.Renamed)
	for _, d := range effect.Definitions {
		switch from, renamed := origins[d.ID]; {
		case !renamed || d.Table == nil || swapped[d.ID] || swapped[from] || !captures(d.ID):
		case a.Current(from) != nil:
			a.move(from, d.ID)
		case !captures(from):
			arrived = append(arrived, d.ID)
		}
	}
	for _, d := range effect.Definitions {
		for _, job := range slices.Clone(a.byTable[d.ID]) {
			switch job.Recover(); {
			case slices.Contains(effect.Created, d.ID), d.Table == nil && !swapped[d.ID]:
				a.End(job, Dropped)
			case d.Table != nil && !sameKey(job, d.Table):
				a.Restart(job)
			}
		}
	}
	return arrived
}

// traceRenames gives the name that each renamed table had at first, and the names under which one table has taken another's place.
func traceRenames(renames []ddl.Rename) (origins map[schemas.TableID]schemas.TableID, swapped map[schemas.TableID]bool) {
	origins, swapped = map[schemas.TableID]schemas.TableID{}, map[schemas.TableID]bool{}
	vacated := map[schemas.TableID]bool{}
	for _, r := range renames {
		origin, again := origins[r.From]
		if !again {
			origin, vacated[r.From] = r.From, true
		}
		delete(origins, r.From)
		origins[r.To] = origin
		if r.Swap {
			swapped[r.From], swapped[r.To] = true, true
		}
	}
	for id := range origins {
		swapped[id] = swapped[id] || vacated[id]
	}
	return origins, swapped
}

// move has a table read from its start under a new name, since that name's topic has none of its rows.
func (a *Agenda) move(from, to schemas.TableID) {
	for _, job := range a.byTable[from] {
		moved := &Job{Job: job.Job, Estimate: job.Estimate, request: job.request}
		moved.Table = to
		a.add(moved)
	}
}

// KeyColumns names the columns by which the job reads a version of its table.
func (j *Job) KeyColumns(table *schemas.Table) []string {
	if j.Key != nil {
		return j.Key
	}
	return snapshot.KeyColumns(table)
}

// sameKey cannot see a change of collation alone, which the next pass will.
func sameKey(job *Job, now *schemas.Table) bool {
	key := func(table *schemas.Table) (columns []schemas.Column) {
		for _, name := range job.KeyColumns(table) {
			if i := table.Slot(name); i >= 0 {
				c := table.Columns[i]
				c.Declared, c.Comment, c.Boolean = nil, "", false
				columns = append(columns, c)
			}
		}
		return columns
	}
	return job.Definition != nil && now.Unknown == "" && reflect.DeepEqual(key(job.Definition), key(now))
}
