// Package filesink writes changes as lines of JSON.
package filesink

import (
	"context"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// Sink writes each record's value on a line. Its state is in memory: it
// outlasts a lost connection to MySQL, but not the process.
type Sink struct {
	out      io.Writer
	encoders sync.Pool
	buffers  sync.Pool
	state    map[string][]byte
}

// New makes a sink that writes to out.
func New(out io.Writer, settings *config.Connector, log *slog.Logger) *Sink {
	format := envelope.NewFormat(settings.Format, settings.Filter.Column, log)
	s := &Sink{out: out, state: map[string][]byte{}}
	s.encoders.New = func() any { return format.NewEncoder() }
	s.buffers.New = func() any { return &lines{sink: s} }
	return s
}

// Open implements connector.Sink.
func (s *Sink) Open(context.Context) (connector.Delivery, *offsets.State, error) {
	state, err := offsets.ReadState(s.state)
	return delivery{s}, state, err
}

// Route implements connector.Sink. Each line names its table, so no two tables clash.
func (s *Sink) Route(id schemas.TableID) string { return fmt.Sprintf("%q.%q", id.Database, id.Name) }

type delivery struct{ *Sink }

func (d delivery) Expect(context.Context, iter.Seq[schemas.TableID]) {}

func (d delivery) Prepare(_ context.Context, changes iter.Seq[*envelope.Change]) (connector.Batch, error) {
	encoder, batch := d.encoders.Get().(*envelope.Encoder), d.buffers.Get().(*lines) // the pools hold nothing else
	defer d.encoders.Put(encoder)
	encoder.Tick()
	add := batch.add
	for change := range changes {
		if err := encoder.Encode(change, add); err != nil {
			return nil, err
		}
	}
	return batch, nil
}

func (d delivery) Commit(_ context.Context, update offsets.Update) (connector.Pending, error) {
	before, checkpoint, after := update.Entries()
	for _, entry := range slices.Concat(before, []offsets.Entry{checkpoint}, after) {
		if d.state[entry.Key] = entry.Value; entry.Value == nil {
			delete(d.state, entry.Key)
		}
	}
	return nil, nil
}

func (d delivery) Cadence() connector.Cadence { return connector.Cadence{Interval: time.Second} }

func (d delivery) Close() {}

type lines struct {
	sink *Sink
	text []byte
}

func (l *lines) add(record *envelope.Record) error {
	if record.Value != nil {
		l.text = append(append(l.text, record.Value...), '\n')
	}
	return nil
}

func (l *lines) Findings() connector.Findings { return connector.Findings{} }

func (l *lines) Size() int { return len(l.text) }

// Write gives up when ctx ends, since a pipe whose reader has paused would keep the connector from stopping.
func (l *lines) Write(ctx context.Context) (connector.Pending, error) {
	written := make(chan error, 1)
	go func() {
		_, err := l.sink.out.Write(l.text)
		l.text = l.text[:0]
		l.sink.buffers.Put(l)
		written <- err
	}()
	select {
	case err := <-written:
		return nil, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
