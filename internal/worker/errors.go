package worker

import "errors"

// The errors that callers tell apart. Refused properties are a [config.Problems].
var (
	ErrStarting = errors.New("the worker is still starting")
	ErrStopping = errors.New("the worker is shutting down")
	ErrStandby  = errors.New("this worker stands by")
	ErrNotFound = errors.New("no such connector")
	ErrExists   = errors.New("the connector exists")
	// ErrNotStopped refuses to move the offsets of a connector that is not stopped.
	ErrNotStopped = errors.New("the connector is not stopped")
	// ErrNotRunning refuses a signal that nothing would act on.
	ErrNotRunning = errors.New("the connector is not running")
	ErrBadOffset  = errors.New("invalid offset")
)
