package stack

import (
	"context"
	"sync"
	"testing"
	"time"
)

// Repeat calls step again and again beside a test, with a pause after each call, until stop is called or the test ends.
// The first error fails the test, and ends the calls. Stop waits for the last call, and may be repeated.
func Repeat(t testing.TB, pause time.Duration, step func() error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			if err := step(); err != nil {
				t.Error(err)
				return
			}
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// KeepRunning is Repeat for a script, in a session of its own.
func (db *MySQL) KeepRunning(t testing.TB, pause time.Duration, script string) (stop func()) {
	t.Helper()
	session := Must(db.Session())(t)
	t.Cleanup(func() { _ = session.Close() })
	return Repeat(t, pause, func() error { return session.Exec(script) })
}
