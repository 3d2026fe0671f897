// Package agenda keeps the list of tables that are still to be read, and how
// far each has come. It does no I/O, and belongs to one goroutine.
//
// A table's first reading is gated: at every checkpoint its topic equals the
// table for the keys up to the frontier, and the stream leaves the other keys
// to the snapshot. Any later reading holds nothing back, and its rows are upserts.
package agenda

import (
	"cmp"
	"slices"
	"sort"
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
	// Ending says that a pass has come to the table's end, and left the last rows to another.
	Ending bool

	// Trouble is why the last attempts to read the table failed, which they did so many times in a row.
	Trouble  error
	failures int
	restsTil time.Time

	request *request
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
	// touched has the jobs that may have made progress, so that a checkpoint need not look at the others.
	touched map[*Job]struct{}
	// next numbers both jobs and requests.
	next uint64
	// finished lists the jobs that have ended since the agenda was last empty.
	finished []Outcome
	// steps are those that have not been taken yet.
	steps []Step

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
	a := &Agenda{byTable: map[schemas.TableID][]*Job{}, touched: map[*Job]struct{}{}, removed: slices.Clone(state.EndedJobs), next: 1}
	for _, number := range state.EndedJobs {
		a.next = max(a.next, number+1)
	}
	if len(state.Jobs) == 0 {
		return a
	}
	stored := state.Checkpoint.Snapshot
	a.Paused = stored.Paused
	requests := map[uint64]*request{}
	for _, r := range stored.Requests {
		requests[r.Number] = &request{Request: r}
		a.requests = append(a.requests, requests[r.Number])
	}
	for _, job := range state.Jobs {
		a.next = max(a.next, job.Number+1)
		a.insert(&Job{Job: job, Progress: stored.Progress[job.Number], Estimate: Unestimated, Definition: definition(job.Table), request: requests[job.Request]})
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
	stored := &offsets.Snapshot{Paused: a.Paused, Pending: a.spans(), Progress: map[uint64]offsets.Progress{}}
	for _, r := range a.requests {
		stored.Requests = append(stored.Requests, r.Request)
	}
	for job := range a.touched {
		if job.begun() {
			stored.Progress[job.Number] = job.Progress
		}
	}
	update.Checkpoint.Snapshot = stored
}

func (j *Job) begun() bool { return j.Rows > 0 || j.Repeated > 0 || len(j.Frontier) > 0 }

// spans finds the runs of the jobs' numbers by bisection.
func (a *Agenda) spans() (spans []offsets.Span) {
	for rest := a.jobs; len(rest) > 0; {
		first := rest[0].Number
		run := sort.Search(len(rest), func(i int) bool { return rest[i].Number != first+uint64(i) })
		spans, rest = append(spans, offsets.Span{first, rest[run-1].Number}), rest[run:]
	}
	return spans
}

// Empty reports whether nothing is left to read.
func (a *Agenda) Empty() bool { return len(a.jobs) == 0 }

// Jobs lists the jobs in their order. The list is the caller's.
func (a *Agenda) Jobs() []*Job { return slices.Clone(a.jobs) }

// Finished lists the jobs that have ended since the agenda was last given one while it was empty.
func (a *Agenda) Finished() []Outcome { return a.finished }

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
	a.steps = append(a.steps, Step{Request: r.Request, Jobs: jobs})
	for _, job := range jobs {
		job.Request = r.Number
		a.add(&Job{Job: job, Estimate: Unestimated, request: r})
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
	if job.request.jobs++; job.begun() {
		a.touched[job] = struct{}{}
	}
}

// Request returns the request that a pending job belongs to, and whether the job is the last that is left of it.
func (a *Agenda) Request(job *Job) (r *offsets.Request, last bool) {
	return &job.request.Request, job.request.jobs == 1
}

// Clear forgets every job.
func (a *Agenda) Clear() {
	for _, job := range a.Jobs() {
		a.remove(job)
	}
}

// Signalled reports whether the signal of this id has a request that is unfinished.
func (a *Agenda) Signalled(id string) bool {
	return id != "" && slices.ContainsFunc(a.requests, func(r *request) bool { return r.Signal == id })
}

// End takes a job off the agenda.
func (a *Agenda) End(job *Job, how State) {
	r, last := a.Request(job)
	a.steps = append(a.steps, Step{Request: *r, Outcome: Outcome{job, how}, Last: last})
	a.remove(job)
	job.Definition = nil // which would otherwise stay in memory after DDL has replaced it
	a.finished = append(a.finished, Outcome{job, how})
}

func (a *Agenda) remove(job *Job) {
	// Jobs end near the front, so that is the part to move.
	i, _ := slices.BinarySearchFunc(a.jobs, job.Number, func(j *Job, number uint64) int { return cmp.Compare(j.Number, number) })
	copy(a.jobs[1:], a.jobs[:i])
	a.jobs[0], a.jobs = nil, a.jobs[1:]
	delete(a.touched, job)
	if a.byTable[job.Table] = without(a.byTable[job.Table], job); len(a.byTable[job.Table]) == 0 {
		delete(a.byTable, job.Table)
	}
	a.removed = append(a.removed, job.Number)
	if job.request.jobs--; job.request.jobs == 0 {
		a.requests = without(a.requests, job.request)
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
	again := &Job{Job: job.Job, Estimate: job.Estimate, request: job.request, Progress: offsets.Progress{Repeated: job.Repeated + job.Rows}}
	again.Gated = false
	a.add(again)
	a.remove(job)
}
