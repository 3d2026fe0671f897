package main

import (
	"bytes"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

// readBack checks that the topic holds the stretch's rows, each once and in order, and
// returns the time from the first to the last.
func (h heat) readBack(topic string) (time.Duration, error) {
	var (
		count       int
		first, last time.Time
		fault       error
		want        []byte
	)
	err := h.broker.Scan(stack.Uncommitted, func(r *kgo.Record) {
		if count == 0 {
			first = r.Timestamp
		}
		want = fmt.Appendf(want[:0], `"after":{"id":%d,`, h.stretch.firstID+count)
		// The row follows the schema, if there is one.
		if fault == nil && bytes.LastIndex(r.Value, want) < 0 {
			fault = fmt.Errorf("record %d lacks %s: %s", count, want, r.Value)
		}
		count, last = count+1, r.Timestamp
	}, topic)
	switch {
	case err != nil:
		return 0, err
	case fault != nil:
		return 0, fault
	case count != h.stretch.rows:
		return 0, fmt.Errorf("%d records for %d rows", count, h.stretch.rows)
	}
	// Kafka's timestamps count milliseconds.
	return max(last.Sub(first), time.Millisecond), nil
}
