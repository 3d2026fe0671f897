package connector

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/rolling"
	"github.com/binwire/binwire/offsets"
)

// The defaults of a [Folder].
const (
	DefaultRollInterval = 10 * time.Second
	DefaultRollSize     = 128 << 20
)

// Folder is where a capture writes rolling files, as DATABASE/TABLE/NUMBER.jsonl.
// Such a file is whole and never changes, and the files hold each change exactly once, whenever the program dies.
type Folder struct {
	// Path is on disk, or hdfs://host:port/path. Without a StateFile, the state is kept in it too.
	Path string
	// RollInterval is how long after a change its file is finished, and the position saved.
	RollInterval time.Duration
	// RollSize is the number of bytes beyond which a table's next line goes to a new file.
	RollSize int64
}

// WriteFiles is [Capture.Write] into a folder. The format has to end each change with a line feed.
func (c Capture) WriteFiles(ctx context.Context, to Folder, format func(dst []byte, e *envelope.Event) ([]byte, error)) error {
	return c.runToFiles(ctx, true, to, func(settings *config.Connector, log *slog.Logger) func() textEncoder {
		return func() textEncoder { return newTyper(settings, log).writer(format) }
	})
}

// WriteRecordFiles is [Capture.WriteRecords] into a folder. The format has to end each record with a line feed.
func (c Capture) WriteRecordFiles(ctx context.Context, to Folder, format RecordFormat) error {
	return c.runToFiles(ctx, false, to, func(settings *config.Connector, log *slog.Logger) func() textEncoder {
		return recordEncoders(format, settings, log)
	})
}

func (c Capture) runToFiles(ctx context.Context, typed bool, to Folder, encoders func(*config.Connector, *slog.Logger) func() textEncoder) error {
	if to.Path == "" || to.RollInterval < 0 || to.RollSize < 0 {
		return errors.New("a folder needs a path, and its interval and size cannot be negative")
	}
	c.Log = cmp.Or(c.Log, slog.Default())
	c.StateFile = cmp.Or(c.StateFile, strings.TrimSuffix(to.Path, "/")+"/"+rolling.WorkFolder+"/state")
	return c.with(ctx, typed, func(settings *config.Connector, store *offsets.Store) error {
		writer, err := rolling.Open(to.Path, cmp.Or(to.RollSize, DefaultRollSize))
		if err != nil {
			return err
		}
		defer writer.Close()
		ctx, abort := context.WithCancel(ctx)
		defer abort()
		sink := &fileSink{store: store, writer: writer, interval: cmp.Or(to.RollInterval, DefaultRollInterval), abort: abort}
		newEncoder := encoders(settings, c.Log)
		sink.encoders.New = func() any { return newEncoder() }
		sink.batches.New = func() any { return &fileBatch{sink: sink} }
		sink.timer = time.AfterFunc(sink.interval, sink.rollIfDue)
		err = New(settings, sink, c.Options).Run(ctx)
		sink.mu.Lock()
		defer sink.mu.Unlock()
		return cmp.Or(sink.failure, err)
	})
}
