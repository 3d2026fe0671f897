// Package agenda keeps the list of tables that are still to be read, and how
// far each has come. It does no I/O, and belongs to one goroutine.
//
// A table's first reading is gated: at every checkpoint its topic equals the
// table for the keys up to the frontier, and the stream leaves the other keys
// to the snapshot. Any later reading holds nothing back, and its rows are upserts.
package agenda

import (
	"slices"
	"time"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// Job is a table that is still to be read.
type Job struct {
	offsets.Job
	offsets.Progress
	// Estimate is the server's idea of the table's rows, or Unestimated.
	Estimate int64
	// Definition is a version of the table for which the frontier holds.
	Definition *schemas.Table
	// Disturbed counts the passes that were to read the table whole without a lock, and met a writer.
	Disturbed int

	// Trouble is why the last attempts to read the table failed, which they did so many times in a row.
	Trouble  error
	failures int
	restsTil time.Time
}

// Unestimated is the Estimate of a table that the server has not been asked about.
const Unestimated = -1

// Agenda is the jobs of all unfinished requests.
type Agenda struct {
	// Paused stops the reading, and not the stream. It ends with the last job.
	Paused bool

	jobs     []*Job // by number
	byTable  map[schemas.TableID][]*Job
	requests []*request
	// next numbers both jobs and requests.
	next uint64
	// finished lists the jobs that have ended since the agenda was last empty.
	finished []Outcome

	// added and removed are what the next checkpoint has to store.
	added   []offsets.Job
	removed []uint64
}

type request struct {
	offsets.Request
	jobs int
}

// Outcome is a job that has ended.
type Outcome struct {
	*Job
	State State
}

// Load rebuilds the agenda that a checkpoint describes.
func Load(state *offsets.State, definition func(schemas.TableID) *schemas.Table) *Agenda {
	a := &Agenda{byTable: map[schemas.TableID][]*Job{}, removed: slices.Clone(state.EndedJobs), next: 1}
	for _, number := range state.EndedJobs {
		a.next = max(a.next, number+1)
	}
	if len(state.Jobs) == 0 {
		return a
	}
	stored := state.Checkpoint.Snapshot
	a.Paused = stored.Paused
	for _, r := range stored.Requests {
		a.requests = append(a.requests, &request{Request: r})
	}
	for _, job := range state.Jobs {
		a.next = max(a.next, job.Number+1)
		a.insert(&Job{Job: job, Progress: stored.Progress[job.Number], Estimate: Unestimated, Definition: definition(job.Table)})
	}
	return a
}

// Store completes an update with the agenda, and its changes since the last one.
func (a *Agenda) Store(update *offsets.Update) {
	update.AddedJobs, update.EndedJobs = a.added, a.removed
	a.added, a.removed = nil, nil
	if a.Empty() {
		update.Checkpoint.Snapshot = nil
		return
	}
	stored := &offsets.Snapshot{Paused: a.Paused, Progress: map[uint64]offsets.Progress{}}
	for _, r := range a.requests {
		stored.Requests = append(stored.Requests, r.Request)
	}
	for _, job := range a.jobs {
		stored.AddPending(job.Number)
		if job.Rows > 0 || job.Repeated > 0 || len(job.Frontier) > 0 {
			stored.Progress[job.Number] = job.Progress
		}
	}
	update.Checkpoint.Snapshot = stored
}

// Empty reports whether nothing is left to read.
func (a *Agenda) Empty() bool { return len(a.jobs) == 0 }

// Jobs lists the jobs in their order. The list is the caller's.
func (a *Agenda) Jobs() []*Job { return slices.Clone(a.jobs) }

// Current returns the one of a table's jobs that is to be done first, or nil.
func (a *Agenda) Current(id schemas.TableID) *Job {
	if jobs := a.byTable[id]; len(jobs) > 0 {
		return jobs[0]
	}
	return nil
}

// Add makes a request of jobs that have no numbers yet.
func (a *Agenda) Add(kind offsets.RequestKind, signal string, jobs []offsets.Job) {
	if len(jobs) == 0 {
		return
	}
	if a.Empty() {
		a.finished = nil
	}
	r := &request{Request: offsets.Request{Number: a.next, Kind: kind, Signal: signal}}
	a.next++
	a.requests = append(a.requests, r)
	for _, job := range jobs {
		job.Request = r.Number
		a.add(&Job{Job: job, Estimate: Unestimated})
	}
}

func (a *Agenda) add(job *Job) {
	job.Number = a.next
	a.next++
	a.added = append(a.added, job.Job)
	a.insert(job)
}

func (a *Agenda) insert(job *Job) {
	a.jobs, a.byTable[job.Table] = append(a.jobs, job), append(a.byTable[job.Table], job)
	a.requestOf(job).jobs++
}

func (a *Agenda) requestOf(job *Job) *request {
	return a.requests[slices.IndexFunc(a.requests, func(r *request) bool { return r.Number == job.Request })]
}

// Request returns the request that a pending job belongs to, and whether the job is the last that is left of it.
func (a *Agenda) Request(job *Job) (r *offsets.Request, last bool) {
	owner := a.requestOf(job)
	return &owner.Request, owner.jobs == 1
}

// Clear forgets every job.
func (a *Agenda) Clear() {
	for _, job := range slices.Backward(a.Jobs()) {
		a.remove(job)
	}
}

// Signalled reports whether the signal of this id has a request that is unfinished.
func (a *Agenda) Signalled(id string) bool {
	return id != "" && slices.ContainsFunc(a.requests, func(r *request) bool { return r.Signal == id })
}

// End takes a job off the agenda.
func (a *Agenda) End(job *Job, how State) {
	a.remove(job)
	a.finished = append(a.finished, Outcome{job, how})
}

func (a *Agenda) remove(job *Job) {
	a.jobs = without(a.jobs, job)
	if a.byTable[job.Table] = without(a.byTable[job.Table], job); len(a.byTable[job.Table]) == 0 {
		delete(a.byTable, job.Table)
	}
	a.removed = append(a.removed, job.Number)
	owner := a.requestOf(job)
	if owner.jobs--; owner.jobs == 0 {
		a.requests = without(a.requests, owner)
	}
	a.Paused = a.Paused && !a.Empty()
}

func without[T comparable](list []T, item T) []T {
	i := slices.Index(list, item)
	return slices.Delete(list, i, i+1)
}

// Restart gives up a job's frontier, which no longer says which rows have been delivered.
// The stream can then hold nothing back, so the table is read again with no gate.
func (a *Agenda) Restart(job *Job) {
	if len(job.Frontier) == 0 {
		return
	}
	again := &Job{Job: job.Job, Estimate: job.Estimate, Progress: offsets.Progress{Repeated: job.Repeated + job.Rows}}
	again.Gated = false
	a.add(again)
	a.remove(job)
}

const (
	// passRows is more than one pass will read, and passTables bounds the tables on which it holds metadata locks.
	passRows   = 1_500_000
	passTables = 256
)

// Next chooses the jobs of a pass. Tables that seem empty come along, so that a request's last row can be told.
func (a *Agenda) Next(now time.Time) []*Job {
	var chosen []*Job
	var rows int64
	for _, job := range a.jobs {
		if a.Paused || len(chosen) == passTables || rows >= passRows && job.Estimate > 0 {
			break
		}
		if a.Current(job.Table) == job && !now.Before(job.restsTil) {
			chosen, rows = append(chosen, job), rows+job.rowsLeft()
		}
	}
	return chosen
}

// rowsLeft takes a table that has outrun its estimate to be nearly done.
func (j *Job) rowsLeft() int64 { return max(j.Estimate-j.Rows, 0) }

// patience is how many times in a row a table may be found to differ from its definition.
// The DDL that explains it comes with the stream, which has caught up before each attempt.
const patience = 6

// Fail notes a failed attempt, after which the job rests a while. It reports whether there is still hope.
func (j *Job) Fail(cause error, now time.Time) bool {
	j.Trouble, j.restsTil = cause, now.Add(100*time.Millisecond<<j.failures)
	j.failures++
	return j.failures <= patience
}

// Rest notes a hindrance that is no fault, and will pass.
func (j *Job) Rest(cause error, now time.Time) {
	j.Trouble, j.restsTil = cause, now.Add(250*time.Millisecond)
}

// Recover forgets the failed attempts.
func (j *Job) Recover() { j.Trouble, j.failures, j.restsTil = nil, 0, time.Time{} }
