package envelope

import (
	"log/slog"

	"github.com/google/uuid"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/internal/transform"
	"github.com/binwire/binwire/schemas"
)

// Format is the form of one connector run's records. Any goroutine may use it.
type Format struct {
	settings config.Format
	captures func(database, table, column string) bool
	log      *slog.Logger
	// context holds the headers that every record carries.
	context []shape.Field
	chain   transform.Chain
	plans   planCache
	// branches bounds what all outputs remember of the rows that transforms treat differently.
	branches shape.Memory
	ids      *schemaIDs
}

// NewFormat returns the Format of a new run. Values hold the columns for which captures
// is true, and keys keep all of theirs. Stand-ins for unconvertible values are reported to log.
func NewFormat(settings config.Format, captures func(database, table, column string) bool, log *slog.Logger) *Format {
	f := &Format{settings: settings, captures: captures, log: log, chain: transform.NewChain(settings.Transforms, log), ids: newSchemaIDs()}
	if settings.ContextHeaders {
		f.context = []shape.Field{
			shape.Named("__debezium.context.connectorLogicalName", shape.Text(settings.TopicPrefix)),
			shape.Named("__debezium.context.taskId", shape.Text("0")),
			shape.Named("__debezium.context.connectorName", shape.Text(f.connectorName())),
			shape.Named("__debezium.context.runId", shape.Text(uuid.Must(uuid.NewV7()).String())),
		}
	}
	return f
}

// Topic returns the topic of a table's changes. Two tables can map to one.
func (f *Format) Topic(table schemas.TableID) string {
	return f.settings.Topic(table.Database, table.Name)
}
