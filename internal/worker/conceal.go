package worker

import (
	"errors"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
)

// concealedError is an error in other words. It tells its kind, but does not unwrap to the first ones.
type concealedError struct {
	text  string
	cause error
}

func (e concealedError) Error() string { return e.text }

func (e concealedError) Is(target error) bool { return errors.Is(e.cause, target) }

// conceal takes out of an error what config providers have filled in.
func conceal(err error, provided config.Provided) error {
	if err == nil {
		return nil
	}
	return concealedError{provided.Conceal(err.Error()), err}
}

// concealed returns a status whose warnings do not show what config providers gave.
func concealed(status connector.Status, provided config.Provided) connector.Status {
	conceal := func(cause error) error { return errorOf(provided.Conceal(textOf(cause))) }
	channels, unmatched := map[string]error{}, []string(nil)
	for name, cause := range status.Channels {
		channels[name] = conceal(cause)
	}
	for _, warning := range status.Unmatched {
		unmatched = append(unmatched, provided.Conceal(warning))
	}
	status.Heartbeat, status.BadSignal = conceal(status.Heartbeat), conceal(status.BadSignal)
	status.Channels, status.Unmatched = channels, unmatched
	return status
}
