package agenda

import (
	"reflect"
	"slices"

	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// Follow brings the jobs in line with a statement. It returns the tables that a RENAME has
// brought into the filters from outside, whose rows no topic has seen.
//
// A job belongs to a topic, and so to a name. It stays when another table is swapped in under
// that name, since an online schema change keeps the rows, and it moves with a plain RENAME.
func (a *Agenda) Follow(effect *ddl.Effect, captures func(schemas.TableID) bool) (arrived []schemas.TableID) {
	swapped := func(id schemas.TableID) bool {
		left := slices.ContainsFunc(effect.Renamed, func(r ddl.Rename) bool { return r.From == id })
		return slices.ContainsFunc(effect.Renamed, func(r ddl.Rename) bool { return r.To == id && (left || r.Swap) || r.From == id && r.Swap })
	}
	for _, d := range effect.Definitions {
		if d.Table == nil || swapped(d.ID) || !captures(d.ID) {
			continue
		}
		switch from := origin(effect.Renamed, d.ID); {
		case from == d.ID || swapped(from):
		case a.Current(from) != nil:
			a.move(a.Current(from), d.ID)
		case !captures(from):
			arrived = append(arrived, d.ID)
		}
	}
	for _, d := range effect.Definitions {
		for _, job := range slices.Clone(a.byTable[d.ID]) {
			switch job.Recover(); {
			case slices.Contains(effect.Created, d.ID), d.Table == nil && !swapped(d.ID):
				a.End(job, Dropped)
			case d.Table != nil && !sameKey(job, d.Table):
				a.Restart(job)
			}
		}
	}
	return arrived
}

// origin is the name that a table had before the renames.
func origin(renames []ddl.Rename, id schemas.TableID) schemas.TableID {
	for _, rename := range slices.Backward(renames) {
		if rename.To == id {
			id = rename.From
		}
	}
	return id
}

// move has a table read from its start under a new name, since that name's topic has none of its rows.
func (a *Agenda) move(job *Job, to schemas.TableID) {
	a.add(&Job{Job: offsets.Job{Request: job.Request, Table: to, Gated: job.Gated, Where: job.Where, Key: job.Key}, Estimate: job.Estimate})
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
			if i := slices.IndexFunc(table.Columns, func(c schemas.Column) bool { return c.Name == name }); i >= 0 {
				c := table.Columns[i]
				c.Declared, c.Comment, c.Boolean = schemas.Declaration{}, "", false
				columns = append(columns, c)
			}
		}
		return columns
	}
	return job.Definition != nil && now.Unknown == "" && reflect.DeepEqual(key(job.Definition), key(now))
}
