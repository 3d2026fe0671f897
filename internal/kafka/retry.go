package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// firstBackoff is short because every transaction that follows another closely is refused for a moment.
	firstBackoff = 2 * time.Millisecond
	maxBackoff   = time.Second
	// A failure is trouble once it has lasted this long: a redial cures many a broken link, and a broker refuses
	// requests for some moments whenever it creates a topic or loads a coordinator.
	linkGrace    = 500 * time.Millisecond
	refusalGrace = 5 * time.Second
)

// streak is one operation's unbroken run of failures. The zero value has none.
type streak struct {
	since        time.Time
	boundedSince time.Time // since when every failure has been a boundedError
	backoff      time.Duration
	reported     bool
}

// failed notes the failure of an attempt, and returns how long to pause before the next, if there is to be one.
func (s *streak) failed(board *troubleBoard, err error, attempted time.Time) (pause time.Duration, again bool) {
	if !retriable(err) || s.outlasted(err) {
		return 0, false
	}
	if s.since.IsZero() {
		s.since = time.Now()
	}
	grace := refusalGrace
	if isLinkError(err) {
		grace = linkGrace
	}
	if time.Since(s.since) >= grace || time.Since(attempted) >= silenceLimit {
		s.reported = true
		board.post(s, err)
	}
	s.backoff = min(max(2*s.backoff, firstBackoff), maxBackoff)
	return s.backoff, true
}

func (s *streak) outlasted(err error) bool {
	bounded, ok := errors.AsType[*boundedError](err)
	if !ok {
		s.boundedSince = time.Time{}
		return false
	}
	if s.boundedSince.IsZero() {
		s.boundedSince = time.Now()
	}
	return time.Since(s.boundedSince) >= bounded.limit
}

// end closes the streak, because the operation succeeded or is no longer wanted.
func (s *streak) end(board *troubleBoard) {
	if s.reported {
		board.withdraw(s)
	}
	*s = streak{}
}

// retry runs attempt until it succeeds, fails for good, or ctx ends.
func (c *Client) retry(ctx context.Context, attempt func() error) error {
	var failures streak
	defer failures.end(&c.trouble)
	var last error
	for ctx.Err() == nil {
		if c.life.Err() != nil {
			return ErrClosed
		}
		started := time.Now()
		err := attempt()
		if err == nil || !retriable(err) {
			return err
		}
		if ctx.Err() != nil || c.life.Err() != nil {
			continue // the failure was our own doing
		}
		pause, again := failures.failed(&c.trouble, err, started)
		if !again {
			return err
		}
		last = err
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		case <-c.life.Done():
		}
	}
	if last == nil {
		return ctx.Err()
	}
	// The last failure was not final, so it is told but cannot be matched.
	return fmt.Errorf("%w; the last failure was: %s", ctx.Err(), last.Error())
}
