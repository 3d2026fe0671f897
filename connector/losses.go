package connector

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// anyTable stands among the diverged tables for one that could not be named.
var anyTable = schemas.TableID{Database: "*", Name: "*"}

// lapses counts how often each table has diverged, across sessions. The diverged tables cannot show that one has done so again.
type lapses struct {
	mu      sync.Mutex
	byTable map[schemas.TableID]uint64
}

func (l *lapses) note(id schemas.TableID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byTable == nil {
		l.byTable = map[schemas.TableID]uint64{}
	}
	l.byTable[id]++
}

func (l *lapses) count(id schemas.TableID) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byTable[id]
}

func (l *lapses) counts() map[schemas.TableID]uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.byTable)
}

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
	a.markDiverged(table, fmt.Sprintf("events were passed over under %s=%s: %v", l.property, l.mode, l.cause))
	return nil
}

// unwraps reports whether a transform may take the envelope off records, which leaves nothing of a truncation.
func (a *assembler) unwraps() bool {
	return slices.ContainsFunc(a.settings.Format.Transforms, func(t config.Transform) bool {
		_, unwraps := t.Options.(*config.Unwrap)
		return unwraps
	})
}

func (a *assembler) diverge(id schemas.TableID, why string) {
	if a.captures(id) {
		a.markDiverged(id, why)
	}
}

func (a *assembler) markDiverged(id schemas.TableID, why string) {
	if a.lapses.note(id); a.diverged[id.String()] == why {
		return
	}
	a.log.Warn("a table's topic may no longer equal it", "table", id.String(), "cause", why)
	if !a.ownsDiverged {
		diverged := make(map[string]string, len(a.diverged)+1)
		maps.Copy(diverged, a.diverged)
		a.diverged, a.ownsDiverged = diverged, true
	}
	a.diverged[id.String()] = why
	a.out.hurry()
}
