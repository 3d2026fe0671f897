package connector

import (
	"log/slog"
	"maps"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// omissions accounts for the changes that a session's sink passes over. It belongs to the goroutine that writes.
type omissions struct {
	settings *config.Delivery
	log      *slog.Logger
	// diverged tells, by db.table, of each table's first.
	diverged map[string]string
}

func (o *omissions) note(omitted *Omission) {
	what := "passed over"
	if omitted.DeadLettered {
		what = "sent to the dead-letter topic " + o.settings.DeadLetters.Topic
	}
	table := omitted.Table.String()
	first := o.diverged[table] == ""
	if first && omitted.Table != (schemas.TableID{}) {
		o.diverged[table] = "rows were " + what + ", beginning with this one: " + omitted.Cause.Error()
	}
	if first || o.settings.LogFailures || !omitted.DeadLettered && o.settings.Unprocessable == config.FailureWarns {
		attributes := []any{"cause", omitted.Cause}
		if omitted.Row != "" {
			attributes = append(attributes, "row", omitted.Row)
		}
		o.log.Warn("a change was "+what, attributes...)
	}
}

// addTo returns a checkpoint's diverged tables, together with those that lack rows. It leaves the given map as it is.
func (o *omissions) addTo(diverged map[string]string) map[string]string {
	if len(o.diverged) == 0 {
		return diverged
	}
	all := map[string]string{}
	maps.Copy(all, diverged)
	maps.Copy(all, o.diverged)
	return all
}
