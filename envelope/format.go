package envelope

import (
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// Format is the form of one connector run's records. Any goroutine may use it.
type Format struct {
	settings config.Format
	captures func(database, table, column string) bool
	log      *slog.Logger
	// context holds the headers that every record carries.
	context []Header
	// plans maps each *schemas.Table that was in use lately to its *plan, and swept is when the others were last dropped.
	plans sync.Map
	swept atomic.Int64
}

// NewFormat returns the Format of a new run. Values hold the columns for which captures
// is true, and keys keep all of theirs. Stand-ins for unconvertible values are reported to log.
func NewFormat(settings config.Format, captures func(database, table, column string) bool, log *slog.Logger) *Format {
	f := &Format{settings: settings, captures: captures, log: log}
	if settings.ContextHeaders {
		f.context = []Header{
			{Key: "__debezium.context.connectorLogicalName", Value: []byte(settings.TopicPrefix)},
			{Key: "__debezium.context.taskId", Value: []byte("0")},
			{Key: "__debezium.context.connectorName", Value: []byte(f.connectorName())},
			{Key: "__debezium.context.runId", Value: []byte(uuid.Must(uuid.NewV7()).String())},
		}
	}
	return f
}

// Topic returns the topic of a table's changes. Two tables can map to one.
func (f *Format) Topic(table schemas.TableID) string {
	return f.settings.Topic(table.Database, table.Name)
}

// A plan holds the programs of one table version, each compiled when first needed.
type plan struct {
	topic string
	keyed bool
	// The programs of keys are nil unless keyed.
	oldKey, newKey, oldKeyHeader, newKeyHeader func() *program
	read, create, update, delete, truncate     func() *program
	// oldRow and newRow write the published columns alone, to tell whether an update changes any.
	oldRow, newRow func() *program
	// quietUntil is the time, in milliseconds since 1970, before which no further stand-in is logged.
	quietUntil atomic.Int64
	// used is the time at which an encoder last turned to the table.
	used atomic.Int64
}

// idleMillis is how long a plan is kept without use. One takes some 15 KB, and a snapshot may pass through
// thousands of tables; making it again costs as much as a few dozen rows.
const idleMillis = 3000

// planOf takes the time in milliseconds since 1970.
func (f *Format) planOf(table *schemas.Table, now int64) (*plan, error) {
	known, ok := f.plans.Load(table)
	if !ok {
		shapes, err := f.shapesOf(table)
		if err != nil {
			return nil, err
		}
		f.dropIdlePlans(now)
		withQuery := f.settings.Query && !table.Concealed(f.settings.Types) // the statement would give a masked value away
		known, _ = f.plans.LoadOrStore(table, f.newPlan(shapes, withQuery))
	}
	p := known.(*plan)
	if p.used.Load() < now {
		p.used.Store(now)
	}
	return p, nil
}

func (f *Format) dropIdlePlans(now int64) {
	if last := f.swept.Load(); now-last < idleMillis || !f.swept.CompareAndSwap(last, now) {
		return
	}
	for table, known := range f.plans.Range {
		if p := known.(*plan); max(p.used.Load()+idleMillis, p.quietUntil.Load()) <= now {
			f.plans.Delete(table)
		}
	}
}

func (f *Format) newPlan(shapes *tableShapes, withQuery bool) *plan {
	value := func(op Op) func() *program {
		return sync.OnceValue(func() *program { return f.valueNotation().compile(f.valueShape(shapes, op, withQuery)) })
	}
	key := func(n notation, image bank) func() *program {
		return sync.OnceValue(func() *program { return n.compile(f.routedKeyShape(shapes, image)) })
	}
	row := func(image bank) func() *program {
		return sync.OnceValue(func() *program { return notation{}.compile(rowShape("", shapes.value, image)) })
	}
	p := &plan{
		oldRow: row(beforeBank), newRow: row(afterBank),
		topic: shapes.topic, keyed: len(f.routedKeyShape(shapes, afterBank).parts) > 0,
		read: value(OpRead), create: value(OpCreate), update: value(OpUpdate), delete: value(OpDelete), truncate: value(OpTruncate),
	}
	if p.keyed {
		header := notation{Converter: config.Converter{Nulls: f.settings.Key.Nulls}, header: true}
		p.oldKey, p.newKey = key(f.keyNotation(), beforeBank), key(f.keyNotation(), afterBank)
		p.oldKeyHeader, p.newKeyHeader = key(header, beforeBank), key(header, afterBank)
	}
	return p
}

func (f *Format) keyNotation() notation   { return notation{Converter: f.settings.Key} }
func (f *Format) valueNotation() notation { return notation{Converter: f.settings.Value} }
