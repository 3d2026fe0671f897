package agenda

import "github.com/binwire/binwire/offsets"

// Step is the making of a request, or the end of one of its jobs.
type Step struct {
	Request offsets.Request
	// Jobs are those of a new request.
	Jobs []offsets.Job
	// Outcome has no Job unless one has ended, and Last says that its request has ended with it.
	Outcome
	Last bool
}

// TakeSteps returns the steps since it was last called, in order.
func (a *Agenda) TakeSteps() []Step {
	steps := a.steps
	a.steps = nil
	return steps
}

// Requests lists those that are unfinished.
func (a *Agenda) Requests() []offsets.Request {
	requests := make([]offsets.Request, len(a.requests))
	for i, r := range a.requests {
		requests[i] = r.Request
	}
	return requests
}
