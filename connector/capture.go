package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"strconv"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
)

// Capture reads tables and their changes into this program, with no Kafka.
//
// Its methods run until ctx ends. They then deliver what has been read, save the position and return nil. They recover
// from lost connections, and return any other error, the first of the caller's own function included.
type Capture struct {
	// URL names the server and a database or a table, in [URLForm]. Without a password, MYSQL_PWD is used.
	// It may be empty if Properties name the server.
	URL string
	// From is where to start if no position has been saved, in one of the [FromForms].
	// If it is empty Properties decide, and by default the existing rows come first.
	From string
	// StateFile, on disk or HDFS, is where the position is saved, for each quarter second of reading and at the end. A later run goes on from
	// there, so after a crash or an error it repeats the changes since, and loses none. If it is empty nothing is saved.
	StateFile string
	// Properties are a connector's, under Debezium's names, and win over URL. Filters, masks and transforms apply.
	Properties map[string]string
	Options
}

// Each passes the changes of rows to handle, one at a time and in the order of their commits.
// The saved position never gets ahead of a call that has returned nil.
func (c Capture) Each(ctx context.Context, handle func(*envelope.Event) error) error {
	return c.run(ctx, true, func(settings *config.Connector, store *offsets.Store, log *slog.Logger) *localSink {
		return eventSink(handle, settings, store, log)
	})
}

// Write writes the changes of rows to out, in order, in the caller's own format: format appends a change to dst.
// It is called on several goroutines at once, and must keep neither argument, nor the event's rows.
// Before a position is saved, out is flushed if it has a Flush method, and synced if it is a file.
func (c Capture) Write(ctx context.Context, out io.Writer, format func(dst []byte, e *envelope.Event) ([]byte, error)) error {
	return c.run(ctx, true, func(settings *config.Connector, store *offsets.Store, log *slog.Logger) *localSink {
		return textSink(out, store, func() textEncoder { return newTyper(settings, log).writer(format) })
	})
}

// WriteRecords is Write for the records that a worker would send to Kafka, as JSON and by default without schemas.
func (c Capture) WriteRecords(ctx context.Context, out io.Writer, format RecordFormat) error {
	return c.run(ctx, false, func(settings *config.Connector, store *offsets.Store, log *slog.Logger) *localSink {
		return recordSink(out, format, settings, store, log)
	})
}

func (c Capture) run(ctx context.Context, typed bool, newSink func(*config.Connector, *offsets.Store, *slog.Logger) *localSink) error {
	c.Log = cmp.Or(c.Log, slog.Default())
	return c.with(ctx, typed, func(settings *config.Connector, store *offsets.Store) error {
		if store.HasOutput() {
			return fmt.Errorf("the state file %s belongs to a folder of files, which would lack these changes; name that folder too, or another state file", c.StateFile)
		}
		sink := newSink(settings, store, c.Log)
		sink.once = true
		// Once ctx has ended Run reports nothing, but the last writes can still fail.
		if err := New(settings, sink, c.Options).Run(ctx); err != nil || errors.Is(sink.failure, ctx.Err()) || errors.Is(sink.failure, errUndrained) {
			return err
		}
		return sink.failure
	})
}

// leaveToWrite has a capture's batch end in a failure that arose beside its sink, as in decoding a row, and returns what is left
// for the connector. That would replay from the last save up to the row's transaction, and so repeat what has been delivered since.
func leaveToWrite(batch Batch, failure error) error {
	local, isLocal := batch.(*localBatch)
	if failure == nil || !isLocal || !local.sink.once || IsRetry(failure) {
		return failure
	}
	local.refusal = cmp.Or(local.refusal, failure)
	return nil
}

// with calls run with the capture's settings and its open store.
func (c Capture) with(ctx context.Context, typed bool, run func(*config.Connector, *offsets.Store) error) error {
	settings, err := c.settings(ctx, typed)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	if len(settings.Unused) > 0 {
		c.Log.Warn("these properties have no effect", "properties", settings.Unused)
	}
	store := new(offsets.Store)
	if c.StateFile != "" {
		if store, err = offsets.OpenStore(c.StateFile); err != nil {
			return err
		}
		defer store.Close()
	}
	return run(settings, store)
}

func (c Capture) settings(ctx context.Context, typed bool) (*config.Connector, error) {
	given, err := c.properties(typed)
	if err != nil {
		return nil, err
	}
	if c.URL == "" {
		return parseOver(nil, given)
	}
	place, err := parseURL(c.URL)
	if err != nil {
		return nil, err
	}
	place.password = cmp.Or(place.password, os.Getenv("MYSQL_PWD"))
	settings, err := parseOver(place.properties(), given)
	if err != nil {
		return nil, err
	}
	if place, err = place.lookUp(ctx, settings.Database); err != nil {
		return nil, err
	}
	return parseOver(place.properties(), given)
}

// properties gives Properties together with those that From stands for.
func (c Capture) properties(typed bool) (map[string]string, error) {
	properties := map[string]string{}
	if c.From != "" {
		var err error
		if properties, err = startProperties(c.From); err != nil {
			return nil, err
		}
	}
	for key, value := range c.Properties {
		if _, taken := properties[key]; taken {
			return nil, fmt.Errorf("the start %q and a property both give %s; remove one of them", c.From, key)
		}
		properties[key] = value
	}
	if typed { // a transformed record is read back by its schema
		useJSON(properties, true)
	}
	return properties, nil
}

func useJSON(properties map[string]string, withSchemas bool) {
	for _, converter := range []string{"key.converter", "value.converter"} {
		properties[converter], properties[converter+".schemas.enable"] = config.JSONConverter, strconv.FormatBool(withSchemas)
	}
}

// parseOver parses properties that win over others, and those over what suits a program without Kafka.
func parseOver(others, given map[string]string) (*config.Connector, error) {
	properties := map[string]string{
		"name": "tail", "connector.class": config.MySQLConnector, "include.schema.changes": "false",
		"database.server.id": fmt.Sprint(spareServerID()),
	}
	if given["database.server.name"] == "" { // beside topic.prefix, the old names would not count
		properties["topic.prefix"] = "tail"
	}
	useJSON(properties, false)
	maps.Copy(properties, others)
	maps.Copy(properties, given)
	settings, err := config.ParseConnector(properties, nil)
	if err == nil && (settings.Format.Key.Encoding == config.AvroEncoding || settings.Format.Value.Encoding == config.AvroEncoding) {
		return nil, errors.New("only a worker writes Avro; remove key.converter and value.converter")
	}
	return settings, err
}
