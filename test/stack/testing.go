package stack

import (
	"fmt"
	"os"
	"testing"
	"time"
)

// Patience bounds every wait. It is long because a busy machine is not a failure.
const Patience = 2 * time.Minute

const pollInterval = 25 * time.Millisecond

// Main runs a package's tests after setUp has started the servers that they share.
// Those servers end with the process.
func Main(m *testing.M, setUp func() error) {
	if err := setUp(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must unwraps a result, as in Must(db.Query(q))(t).
func Must[V any](value V, err error) func(testing.TB) V {
	return func(t testing.TB) V {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Use hands a started server to a test, as in Use(StartMySQL(config))(t). The server is
// closed when the test ends, and the end of its log is shown if the test failed.
func Use[S interface{ server() *Server }](started S, err error) func(testing.TB) S {
	return func(t testing.TB) S {
		t.Helper()
		Check(t, err)
		t.Cleanup(started.server().Close)
		started.server().LogOnFailure(t)
		return started
	}
}

// LogOnFailure shows the end of the server's log if the test fails.
func (s *Server) LogOnFailure(t testing.TB) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the log of %s ends:\n%s", s.name, lastLines(s.Log()))
		}
	})
}

// Eventually calls try until it succeeds, and returns its last error after Patience.
func Eventually(try func() error) error {
	return Within(Patience, try)
}

// Within calls try until it succeeds, and returns its last error after limit.
func Within(limit time.Duration, try func() error) error {
	deadline := time.Now().Add(limit)
	for {
		err := try()
		if _, hopeless := err.(finalError); err == nil || hopeless { //nolint:errorlint // Never wrapped.
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", limit, err)
		}
		time.Sleep(pollInterval)
	}
}

// GiveUp marks an error that more waiting cannot cure, so that Eventually returns at once.
func GiveUp(err error) error { return finalError{err} }

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }
