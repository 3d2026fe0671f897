package connector

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// localInterval separates the checkpoints of a capture.
const localInterval = 250 * time.Millisecond

// localSink delivers within this process. It is its own Delivery, since it has no connection to lose.
type localSink struct {
	store *offsets.Store
	// With an error, prepare gives the batch of the changes that precede it.
	prepare func(iter.Seq[*envelope.Change]) (Batch, error)
	// settle, if set, makes durable all that has been written.
	settle func() error
	// once keeps a run that fails from repeating anything, at the price of ending inside a transaction.
	once bool
	// failure is that of a write or a commit. It belongs to the goroutine that writes.
	failure error
}

func (s *localSink) Open(context.Context) (Delivery, *offsets.State, error) {
	state, err := s.store.State()
	return s, state, err
}

func (s *localSink) Route(id schemas.TableID) string { return ownRoute(id) }

// ownRoute lets no two tables clash, since each change names its own.
func ownRoute(id schemas.TableID) string { return fmt.Sprintf("%q.%q", id.Database, id.Name) }

func (s *localSink) Expect(context.Context, iter.Seq[schemas.TableID]) {}

// Prepare leaves its error to the write, if changes are to come once. Given it here, the connector replays
// from the checkpoint up to that transaction, and nothing skips what has been written since.
func (s *localSink) Prepare(_ context.Context, changes iter.Seq[*envelope.Change]) (Batch, error) {
	batch, err := s.prepare(changes)
	if err != nil && !s.once {
		return nil, err
	}
	return &localBatch{batch, s, err}, nil
}

type localBatch struct {
	Batch
	sink *localSink
	// refusal is why the change after the batch's last cannot be delivered.
	refusal error
}

func (b *localBatch) Write(ctx context.Context) (Pending, error) {
	_, err := b.Batch.Write(ctx)
	b.sink.failure = cmp.Or(err, b.refusal)
	return nil, b.sink.failure
}

func (s *localSink) Commit(_ context.Context, update offsets.Update) (Pending, error) {
	if s.settle != nil {
		if s.failure = s.settle(); s.failure != nil {
			return nil, s.failure
		}
	}
	s.failure = s.store.Save(update)
	return nil, s.failure
}

func (s *localSink) Cadence() Cadence { return Cadence{Interval: localInterval} }

func (s *localSink) Close() {}

// RecordFormat appends a record to dst. It is called on several goroutines at once, and must keep neither argument.
type RecordFormat func(dst []byte, r *envelope.Record) ([]byte, error)

// ValueLines is the format that has each record's value on a line, and no tombstones.
func ValueLines(dst []byte, r *envelope.Record) ([]byte, error) {
	if r.Value == nil {
		return dst, nil
	}
	return append(append(dst, r.Value...), '\n'), nil
}

// RecordSink is the Sink of [Capture.WriteRecords], except that a refused row has the connector replay up to its transaction.
func RecordSink(out io.Writer, format RecordFormat, settings *config.Connector, store *offsets.Store, log *slog.Logger) Sink {
	return recordSink(out, format, settings, store, log)
}

func recordSink(out io.Writer, format RecordFormat, settings *config.Connector, store *offsets.Store, log *slog.Logger) *localSink {
	return textSink(out, store, recordEncoders(format, settings, log))
}

func recordEncoders(format RecordFormat, settings *config.Connector, log *slog.Logger) func() textEncoder {
	records := envelope.NewFormat(settings.Format, settings.Filter.Column, log)
	return func() textEncoder {
		encoder := records.NewEncoder()
		return func(dst *[]byte, changes iter.Seq[*envelope.Change]) error {
			encoder.Tick()
			emit := func(r *envelope.Record) error { return appendTo(dst, format, r) }
			for change := range changes {
				if err := encoder.Encode(change, emit); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// appendTo calls the caller's format, and leaves dst as it is if that fails.
func appendTo[T any](dst *[]byte, format func([]byte, T) ([]byte, error), item T) (err error) {
	defer blameCaller(&err)
	text, err := format(*dst, item)
	if err == nil {
		*dst = text
	}
	return err
}

// blameCaller is deferred around the caller's function, whose panic would else be reported as a bug of binwire's.
func blameCaller(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the function that takes the changes has panicked: %v\n%s", cause, debug.Stack())
	}
}

// textEncoder appends changes to dst, up to one that fails. One goroutine at a time may use it.
type textEncoder func(dst *[]byte, changes iter.Seq[*envelope.Change]) error

func textSink(out io.Writer, store *offsets.Store, newEncoder func() textEncoder) *localSink {
	encoders, batches := &sync.Pool{New: func() any { return newEncoder() }}, new(sync.Pool)
	batches.New = func() any { return &textBatch{out: out, pool: batches} }
	return &localSink{
		store: store,
		prepare: func(changes iter.Seq[*envelope.Change]) (Batch, error) {
			encode, batch := encoders.Get().(textEncoder), batches.Get().(*textBatch) // the pools hold nothing else
			defer encoders.Put(encode)                                                //nolint:staticcheck // a func is a pointer
			batch.text = batch.text[:0]
			return batch, encode(&batch.text, changes)
		},
		settle: func() error { return settle(out, store.Lasts()) },
	}
}

func settle(out io.Writer, durably bool) error {
	switch out := out.(type) {
	case interface{ Flush() error }:
		return out.Flush()
	case *os.File:
		if info, err := out.Stat(); durably && err == nil && info.Mode().IsRegular() {
			return out.Sync()
		}
	}
	return nil
}

type textBatch struct {
	out  io.Writer
	pool *sync.Pool
	text []byte
}

func (b *textBatch) Findings() Findings { return Findings{} }

func (b *textBatch) Size() int { return len(b.text) }

// Write gives up when ctx ends, since a pipe whose reader has paused would keep the connector from stopping.
func (b *textBatch) Write(ctx context.Context) (Pending, error) {
	written := make(chan error, 1)
	go func() {
		_, err := b.out.Write(b.text)
		b.pool.Put(b)
		written <- err
	}()
	select {
	case err := <-written:
		return nil, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func eventSink(handle func(*envelope.Event) error, settings *config.Connector, store *offsets.Store, log *slog.Logger) *localSink {
	typers := sync.Pool{New: func() any { return newTyper(settings, log) }}
	return &localSink{store: store, prepare: func(changes iter.Seq[*envelope.Change]) (Batch, error) {
		t, batch := typers.Get().(*typer), &eventBatch{handle: handle} // the pool holds nothing else
		defer typers.Put(t)
		t.size = 0
		err := t.each(changes, func(e *envelope.Event) error {
			batch.events = append(batch.events, e)
			return nil
		})
		batch.size = t.size
		return batch, err
	}}
}

type eventBatch struct {
	handle func(*envelope.Event) error
	events []*envelope.Event
	size   int
}

func (b *eventBatch) Findings() Findings { return Findings{} }

func (b *eventBatch) Size() int { return b.size }

func (b *eventBatch) Write(ctx context.Context) (_ Pending, err error) {
	defer blameCaller(&err)
	for _, e := range b.events {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err := b.handle(e); err != nil {
			return nil, err
		}
	}
	return nil, nil
}
