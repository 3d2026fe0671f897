package agenda

import (
	"slices"
	"time"

	"github.com/binwire/binwire/schemas"
)

const (
	// passRows is more than one pass will read, and passTables bounds the tables on which it holds metadata locks.
	// By default MySQL keeps 250 tables open for a connection, and with more it would open each of them several times.
	passRows   = 1_500_000
	passTables = 240
)

// Next chooses the jobs of a pass, which alone may change their Progress. Tables that seem empty come along, so
// that a request's last row can be told. The first near jobs have fewer than nearRows before them, as far as is known.
func (a *Agenda) Next(now time.Time, nearRows int64) (chosen []*Job, near int) {
	var rows int64
	far := false
	for _, job := range a.jobs {
		if a.Paused || len(chosen) == passTables || rows >= passRows && job.Estimate > 0 {
			break
		}
		if a.Current(job.Table) != job || now.Before(job.restsTil) {
			continue
		}
		if !far {
			near++
		}
		chosen, rows, a.touched[job] = append(chosen, job), rows+job.rowsLeft(), struct{}{}
		// A table that has taken more than one pass may go on for long after its estimate.
		far = far || rows >= nearRows || len(job.Frontier) > 0 && !job.Ending
	}
	return chosen, near
}

// Following guesses at the tables of the next pass, if that of the chosen jobs was cut short by their number.
func (a *Agenda) Following(chosen []*Job) (tables []schemas.TableID) {
	if len(chosen) < passTables {
		return nil
	}
	rest := a.jobs[slices.Index(a.jobs, chosen[len(chosen)-1])+1:]
	for _, job := range rest[:min(len(rest), passTables)] {
		tables = append(tables, job.Table)
	}
	return tables
}

// rowsLeft takes a table that has outrun its estimate to be nearly done.
func (j *Job) rowsLeft() int64 {
	if j.Ending {
		return 0
	}
	return max(j.Estimate-j.Rows, 0)
}

// patience is how many times in a row a table may be found to differ from its definition.
// The DDL that explains it comes with the stream, which has caught up before each attempt.
const patience = 6

// Fail notes a failed attempt, after which the job rests a while. It reports whether there is still hope.
func (j *Job) Fail(cause error, now time.Time) bool {
	j.Trouble, j.restsTil = cause, now.Add(100*time.Millisecond<<j.failures)
	j.failures++
	return j.failures <= patience
}

// restTime is long beside the second for which an attempt on a locked table holds up the stream.
const restTime = 3 * time.Second

// Rest notes a hindrance that is no fault, and will pass.
func (j *Job) Rest(cause error, now time.Time) {
	j.Trouble, j.restsTil = cause, now.Add(restTime)
}

// Recover forgets the failed attempts.
func (j *Job) Recover() { j.Trouble, j.failures, j.restsTil = nil, 0, time.Time{} }
