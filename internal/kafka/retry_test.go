package kafka

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	kafkago "github.com/segmentio/kafka-go"
)

// failFor returns an attempt that fails for some time and then succeeds.
func failFor(d time.Duration, err error) func() error {
	until := time.Now().Add(d)
	return func() error {
		if time.Now().Before(until) {
			return err
		}
		return nil
	}
}

func TestTroubleIsReportedOnceAndOnlyIfItLasts(t *testing.T) {
	loading := code(kafkago.GroupLoadInProgress)
	type failure struct {
		lasts time.Duration
		err   error
	}
	for name, c := range map[string]struct {
		failures []failure
		want     []error
	}{
		"a cut connection":    {[]failure{{100 * time.Millisecond, errLost}}, nil},
		"a brief refusal":     {[]failure{{3 * time.Second, loading}}, nil},
		"a lasting refusal":   {[]failure{{time.Minute, loading}}, []error{loading, nil}},
		"an outage for two":   {[]failure{{time.Minute, errLost}, {time.Hour, errLost}}, []error{errLost, nil}},
		"one after the other": {[]failure{{time.Minute, errLost}, {time.Hour, loading}}, []error{errLost, loading, nil}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var got []error
				client := NewClient(Options{OnTrouble: func(err error) { got = append(got, err) }})
				var calls sync.WaitGroup
				for _, f := range c.failures {
					calls.Go(func() {
						if err := client.retry(t.Context(), failFor(f.lasts, f.err)); err != nil {
							t.Error(err)
						}
					})
				}
				calls.Wait()
				if synctest.Wait(); !slices.Equal(got, c.want) {
					t.Errorf("got %v, want %v", got, c.want)
				}
			})
		})
	}
}

func TestRetryGivesUpOnABoundedErrorAtItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		err := NewClient(Options{}).retry(t.Context(), failFor(time.Hour, errTopicUnknown))
		if took := time.Since(started); !errors.Is(err, ErrNoTopic) || took < topicSpread || took > topicSpread+maxBackoff {
			t.Errorf("got %v after %v", err, took)
		}
	})
}

func TestAnEndedContextTellsTheLastFailureWithoutMatchingIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := NewClient(Options{}).retry(ctx, failFor(time.Hour, errTopicUnknown))
		if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, ErrNoTopic) || !strings.Contains(err.Error(), ErrNoTopic.Error()) {
			t.Errorf("got %v", err)
		}
	})
}
