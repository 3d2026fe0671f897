package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
)

func tailCommand(log *slog.Logger) *cobra.Command {
	var options tailOptions
	command := &cobra.Command{
		Use:   "tail {" + connector.URLForm + " | -c CONNECTOR_FILE}",
		Short: "Print a database's or a table's changes as they happen",
		Long: "Print each change, by default as one line of JSON: the payload of Debezium's event.\n" +
			"It needs no Kafka and writes nothing to MySQL.\n\n" +
			"With --output it writes files instead, DIR/DATABASE/TABLE/NUMBER.jsonl, which hold each change exactly once\n" +
			"across restarts and crashes. With --state alone it goes on where it ended, and a crash repeats a moment of changes.\n\n" +
			"Names are literal; write a dot in a database's name as %2E. Percent-encode the password,\n" +
			"or leave it out and set MYSQL_PWD, which keeps it out of the list of processes.\n\n" +
			"With -c, a connector's filters, masks and transforms apply. It is safe beside that connector.",
		Example: "  binwire tail --format table mysql://root@127.0.0.1/shop.orders\n" +
			"  binwire tail --from initial --exit-at-end mysql://root@127.0.0.1/shop > shop.jsonl\n" +
			"  binwire tail --from 2027-01-31T09:00:00Z --set decimal.handling.mode=string mysql://root@127.0.0.1/shop\n" +
			"  binwire tail --from initial --output hdfs://namenode:8020/lake --state shop.state mysql://root@127.0.0.1/shop\n" +
			"  binwire tail -c connector.json --set database.hostname=127.0.0.1 --format record",
		Args: withUsage(func(command *cobra.Command, arguments []string) error {
			if options.file == "" {
				return cobra.ExactArgs(1)(command, arguments)
			}
			if len(arguments) > 0 {
				return errors.New("give a URL or -c, not both; --set changes the file's server")
			}
			return nil
		}),
		RunE: func(command *cobra.Command, arguments []string) error {
			if err := options.checkOutputFlags(command.Flags()); err != nil {
				return err
			}
			options.url = strings.Join(arguments, "")
			err := options.tail(command.Context(), printTo(command.OutOrStdout()), newProgressBar(command.ErrOrStderr()), log)
			// An interrupt and a reader that has seen enough are the usual ways to end. But the last save may fail.
			if command.Context().Err() != nil && options.state == "" && options.folder.Path == "" || errors.Is(err, errReaderGone) {
				return nil
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVarP(&options.file, "config", "c", "", "a connector's file, in place of the URL")
	flags.StringVar(&options.format, "format", "json", "json, record (topic, key, value and headers), simple (database, table, operation and data), or table, for people")
	flags.StringVar(&options.from, "from", "", "where to start, unless a state says: "+connector.FromForms+" (default latest)")
	flags.StringArrayVar(&options.set, "set", nil, "a connector property, as key=value; it may be repeated")
	flags.BoolVar(&options.exitAtEnd, "exit-at-end", false, "exit at the end of the binlog, instead of waiting for more")
	options.addOutputFlags(flags)
	return command
}

type tailOptions struct {
	url, file, format, from string
	set                     []string
	exitAtEnd               bool
	state                   string
	folder                  connector.Folder
}

func (o tailOptions) tail(ctx context.Context, out io.Writer, bar *progressBar, log *slog.Logger) error {
	write, known := tailFormats[strings.ToLower(o.format)]
	if !known {
		return usageErrorf("--format is one of %s", strings.Join(slices.Sorted(maps.Keys(tailFormats)), ", "))
	}
	properties, lines, err := o.properties()
	if err != nil {
		return err
	}
	if properties["snapshot.mode"] == "" && properties[config.StartupModeKey] == "" {
		o.from = cmp.Or(o.from, "latest")
	}
	announce := sync.OnceFunc(func() { log.Info("listening for changes") })
	defer bar.show(nil)
	capture := connector.Capture{URL: o.url, From: o.from, StateFile: o.state, Properties: properties, Options: connector.Options{
		Log:       log,
		StopAtEnd: o.exitAtEnd,
		OnStatus: func(status connector.Status) {
			if status.Phase == connector.Streaming {
				announce()
			}
			bar.show(status.Snapshot)
		},
	}}
	if o.folder.Path != "" {
		return lines.Locate(tailFileFormats[strings.ToLower(o.format)](ctx, capture, o.folder))
	}
	return lines.Locate(write(ctx, capture, out))
}

// properties also gives the lines of those that come from the file.
func (o tailOptions) properties() (map[string]string, config.Lines, error) {
	set := map[string]string{}
	if err := assign(set, "--set", o.set); err != nil || o.file == "" {
		return set, nil, err
	}
	definition, err := config.ReadConnector(o.file)
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(definition.Properties, func(key, _ string) bool { return isForWorkerAlone(key) })
	for key, value := range set {
		definition.Properties[key] = value
		delete(definition.Lines, key)
	}
	return definition.Properties, definition.Lines, nil
}

// assign sets the properties that a repeated flag has given.
func assign(properties map[string]string, flag string, assignments []string) error {
	for _, assignment := range assignments {
		key, value, assigned := strings.Cut(assignment, "=")
		if !assigned {
			return usageErrorf("%s takes a property as key=value", flag)
		}
		properties[key] = value
	}
	return nil
}

// isForWorkerAlone picks, of a connector's properties, those that would disturb the connector itself if it is running,
// write to MySQL, or only concern Kafka. The start is --from's to choose, and records are JSON without schemas.
func isForWorkerAlone(key string) bool {
	if part, option, found := strings.Cut(key, ".converter"); found && slices.Contains([]string{"key", "value", "header"}, part) {
		return part == "header" || option != ".decimal.format" && option != ".replace.null.with.default"
	}
	return slices.Contains([]string{"database.server.id", "heartbeat.action.query", "snapshot.mode"}, key) ||
		slices.ContainsFunc(workerPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

var workerPrefixes = []string{
	"scan.startup.", "snapshot.mode.", "signal.", "notification.", "errors.deadletterqueue.", "exactly.once.", "topic.creation.",
	"producer.", "consumer.", "admin.", "schema.history.internal.kafka.", "schema.history.internal.producer.", "schema.history.internal.consumer.",
	"database.history.kafka.", "database.history.producer.", "database.history.consumer.",
}

var errReaderGone = errors.New("the output's reader is gone")

// pipe tells a closed output from a broken connection to MySQL, which is EPIPE too.
type pipe struct{ io.Writer }

func (p pipe) Write(line []byte) (int, error) {
	n, err := p.Writer.Write(line)
	if errors.Is(err, syscall.EPIPE) {
		return n, errReaderGone
	}
	return n, err
}
