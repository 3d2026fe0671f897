package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"runtime"
	"strings"
	"sync"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

// stage is how far rows get.
type stage struct {
	name             string
	decodes, encodes bool
}

var stages = []stage{{name: "reader and sequencer"}, {name: "and decoding", decodes: true}, {name: "and encoding", decodes: true, encodes: true}}

// measureScaling has a connector in this process read the stream into nothing, on one core and on more.
func (b *bench) measureScaling(out io.Writer, w workload, s stretch) error {
	defer runtime.SetDefaultGOMAXPROCS()
	h := heat{bench: b, workload: w, stretch: s}
	var text strings.Builder
	fmt.Fprintf(&text, "\n%-22s %5s %9s\n", "without a sink", "cores", "rows/s")
	for _, stage := range stages {
		for cores := 1; cores <= runtime.NumCPU(); cores *= 2 {
			runtime.GOMAXPROCS(cores)
			r, err := h.median(ours, func() (sample, error) { return h.readInto(stage) })
			if err != nil {
				return err
			}
			fmt.Fprintf(&text, "%-22s %5d %9.0f\n", stage.name, cores, r.rowsPerSecond())
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func (h heat) readInto(stage stage) (sample, error) {
	properties := h.connector().With(h.workload.format()).With(stack.Config{
		"name": h.workload.name, "database.ssl.mode": h.sslMode, "include.schema.changes": "false",
		"scan.startup.mode": "specific-offset", "scan.startup.specific-offset.file": fmt.Sprint(h.stretch.start["file"]),
		"scan.startup.specific-offset.pos": fmt.Sprint(h.stretch.start["pos"]),
	})
	delete(properties, "snapshot.mode")
	settings, err := config.ParseConnector(properties, nil)
	if err != nil {
		return sample{}, err
	}
	quiet := slog.New(slog.DiscardHandler)
	void := &void{stage: stage, Sink: connector.RecordSink(io.Discard, func(dst []byte, _ *envelope.Record) ([]byte, error) { return dst, nil }, settings, new(offsets.Store), quiet)}
	err = connector.New(settings, void, connector.Options{StopAtEnd: true, Log: quiet}).Run(context.Background())
	if stage.decodes && void.clock.rows != h.stretch.rows {
		err = cmp.Or(err, fmt.Errorf("got %d of %d rows", void.clock.rows, h.stretch.rows))
	}
	return sample{rows: h.stretch.rows, elapsed: void.clock.elapsed()}, err
}

// void is a sink that keeps nothing. Rows are decoded only if a sink asks for them.
type void struct {
	connector.Sink
	connector.Delivery
	stage

	mu    sync.Mutex
	clock stopwatch
}

func (v *void) Open(ctx context.Context) (_ connector.Delivery, state *offsets.State, err error) {
	v.Delivery, state, err = v.Sink.Open(ctx)
	return v, state, err
}

func (v *void) Prepare(ctx context.Context, changes iter.Seq[*envelope.Change]) (connector.Batch, error) {
	rows := 0
	batch, err := v.Delivery.Prepare(ctx, func(encode func(*envelope.Change) bool) {
		if v.decodes {
			changes(func(change *envelope.Change) bool {
				rows++
				return !v.encodes || encode(change)
			})
		}
	})
	v.mu.Lock()
	defer v.mu.Unlock()
	v.clock.add(rows)
	return batch, err
}
