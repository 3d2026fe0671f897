package connector

import (
	"errors"
	"fmt"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// loss is why an event's rows cannot be published, and the setting that says what is done about it.
type loss struct {
	cause    error
	property string
	mode     config.FailureMode
}

// undefinedError says that the server, though it answered, cannot give the definition that a table had.
type undefinedError struct{ error }

func (e *undefinedError) Unwrap() error { return e.error }

func isUndefined(err error) bool {
	_, undefined := errors.AsType[*undefinedError](err)
	return undefined
}

func (a *assembler) unreadable(cause error) *loss {
	return &loss{cause, "event.deserialization.failure.handling.mode", a.settings.Capture.Unreadable}
}

func (a *assembler) unprocessable(cause error) *loss {
	return &loss{cause, "event.processing.failure.handling.mode", a.settings.Unprocessable}
}

// undecodable sorts the failures to make a decoder.
func (a *assembler) undecodable(cause error) *loss {
	if isUndefined(cause) || errors.Is(cause, rowimage.ErrMismatch) {
		return &loss{cause, "inconsistent.schema.handling.mode", a.settings.Capture.Undefined}
	}
	return a.unprocessable(cause)
}

// passOver goes on without an event, if the settings allow that.
func (a *assembler) passOver(e *binlog.Event, table schemas.TableID, l *loss) error {
	switch l.mode {
	case config.FailureWarns:
		a.log.Warn("passing over an event", "at", e.Place(), "cause", l.cause)
	case config.FailureSkips:
	default:
		return fmt.Errorf("the event at %s: %w (%s=warn drops such events)", e.Place(), l.cause, l.property)
	}
	why := fmt.Sprintf("events were passed over under %s=%s: %v", l.property, l.mode, l.cause)
	a.markDiverged(table, why)
	a.repeatAtCommit(consequence{table, why})
	return nil
}
