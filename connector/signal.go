package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
)

// Signal is an order to a running connector, in Debezium's form.
type Signal struct {
	ID, Type string
	// Data is a JSON object, or empty.
	Data json.RawMessage
}

// MaxSignalBytes limits a signal's JSON.
const MaxSignalBytes = 1 << 20

const maxSignalID = 256

var (
	// ErrBadSignal is in the error for a signal that was refused, and would be again.
	ErrBadSignal = errors.New("the signal is refused")
	errHuge      = fmt.Errorf("it is over the limit of %d bytes for a signal; send several", MaxSignalBytes)
)

// ParseSignal reads {"id","type","data"}, whose data may also be a string that holds the object. Its error quotes nothing of the text.
func ParseSignal(text []byte) (Signal, error) {
	if len(text) > MaxSignalBytes {
		return Signal{}, errHuge
	}
	var parts struct {
		ID, Data json.RawMessage
		Type     string
	}
	if json.Unmarshal(text, &parts) != nil || parts.Type == "" {
		return Signal{}, errors.New(`it is not a JSON object with a type, such as {"id":"1","type":"execute-snapshot","data":{"data-collections":["db.table"]}}`)
	}
	return Signal{ID: unquoted(parts.ID), Type: parts.Type, Data: json.RawMessage(unquoted(parts.Data))}, nil
}

// unquoted gives the content of a JSON string, nothing for null, and any other value as it is.
func unquoted(value json.RawMessage) (content string) {
	if json.Unmarshal(value, &content) != nil {
		return string(value)
	}
	return content
}

// Known reports whether the signal has one of Debezium's types.
func (s Signal) Known() bool { return actionOf(s.Type) != nil }

// pendingSignal is on its way to the sequencer.
type pendingSignal struct {
	Signal
	ctx    context.Context
	answer chan error
	// hold, if set, takes the place of the signal.
	hold *hold
}

// Signal has the running connector act on a signal, and returns once its effect is stored. It may be called at any time.
// After an error other than ErrBadSignal the signal may or may not have been obeyed, and can be sent again.
func (c *Connector) Signal(ctx context.Context, signal Signal) error {
	pending := pendingSignal{Signal: signal, ctx: ctx, answer: make(chan error, 1)}
	select {
	case c.signals <- pending:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	select {
	case err := <-pending.answer:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// ReportSignal logs why a signal, or a part of one, is skipped, and keeps the latest cause in the status. It may be called at any time.
func (c *Connector) ReportSignal(cause error) {
	c.options.Log.Warn("a signal is skipped", "cause", cause)
	c.report(func(s *Status) { s.BadSignal = cause })
}

// ReportChannel logs a change in the health of a channel of signals, and keeps it in the status. It may be called at any time.
func (c *Connector) ReportChannel(name string, cause error) {
	if fmt.Sprint(cause) == fmt.Sprint(c.Status().Channels[name]) {
		return
	}
	if cause != nil {
		c.options.Log.Warn("a channel of signals is in trouble; streaming goes on", "channel", name, "cause", cause)
	} else {
		c.options.Log.Info("a channel of signals is well again", "channel", name)
	}
	c.report(func(s *Status) {
		channels := map[string]error{}
		maps.Copy(channels, s.Channels)
		if channels[name], s.Channels = cause, channels; cause == nil {
			delete(channels, name)
		}
	})
}

func (c *Connector) reportSignal(id string, cause error) {
	c.ReportSignal(fmt.Errorf("signal %.100q: %w", id, cause))
}

func (c *Connector) refuseSignal(id string, cause error) error {
	c.reportSignal(id, cause)
	return fmt.Errorf("%w: %w", ErrBadSignal, cause)
}

func (c *Connector) refuseAtRest(pending pendingSignal) error {
	if pending.hold != nil {
		return ErrResting
	}
	return c.refuseSignal(pending.ID, ErrResting)
}
