package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/connector/filesink"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
)

func tailCommand(log *slog.Logger) *cobra.Command {
	var options tailOptions
	command := &cobra.Command{
		Use:   "tail " + sourceForm,
		Short: "Print a database's or a table's changes as they happen",
		Long: "Print each change as one line of JSON: the payload of Debezium's event.\n" +
			"It needs no Kafka and stores nothing.\n\n" +
			"Names are literal; write a dot in a database's name as %2E. Percent-encode the password,\n" +
			"or leave it out and set MYSQL_PWD, which keeps it out of the list of processes.",
		Example: "  binwire tail mysql://root@127.0.0.1/shop.orders\n" +
			"  binwire tail --from initial --exit-at-end mysql://root@127.0.0.1/shop > shop.jsonl\n" +
			"  binwire tail --from 2027-01-31T09:00:00Z --set decimal.handling.mode=string mysql://root@127.0.0.1/shop",
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(command *cobra.Command, arguments []string) error {
			from, err := parseSource(arguments[0])
			if err != nil {
				return err
			}
			from.password = cmp.Or(from.password, os.Getenv("MYSQL_PWD"))
			err = tail(command.Context(), from, options, command.OutOrStdout(), newProgressBar(command.ErrOrStderr()), log)
			// An interrupt and a reader that has seen enough are the usual ways to end.
			if command.Context().Err() != nil || errors.Is(err, errReaderGone) {
				return nil
			}
			return err
		},
	}
	command.Flags().StringVar(&options.from, "from", "", "where to start: "+startForms+" (default latest)")
	command.Flags().StringArrayVar(&options.set, "set", nil, "a connector property, as key=value; it may be repeated")
	command.Flags().BoolVar(&options.exitAtEnd, "exit-at-end", false, "exit at the end of the binlog, instead of waiting for more")
	return command
}

type tailOptions struct {
	from      string
	set       []string
	exitAtEnd bool
}

// properties gives the connector properties that the options stand for.
func (o tailOptions) properties() (map[string]string, error) {
	properties := map[string]string{}
	for _, assignment := range o.set {
		key, value, assigned := strings.Cut(assignment, "=")
		if !assigned {
			return nil, errors.New("--set takes a connector property as key=value")
		}
		properties[key] = value
	}
	if o.from == "" && (properties["snapshot.mode"] != "" || properties[config.StartupModeKey] != "") {
		return properties, nil
	}
	start, err := startProperties(cmp.Or(o.from, "latest"))
	for key, value := range start {
		if _, set := properties[key]; set {
			return nil, fmt.Errorf("--from and --set both give %s; remove one of them", key)
		}
		properties[key] = value
	}
	return properties, err
}

func tail(ctx context.Context, from source, options tailOptions, out io.Writer, bar *progressBar, log *slog.Logger) error {
	properties, err := options.properties()
	if err != nil {
		return err
	}
	settings, err := from.settings(properties)
	if err != nil {
		return err
	}
	if from, err = from.lookUp(ctx, settings.Database); err != nil {
		return err
	}
	if settings, err = from.settings(properties); err != nil {
		return err
	}
	if len(settings.Unused) > 0 {
		log.Warn("these properties have no effect", "properties", settings.Unused)
	}
	announce := sync.OnceFunc(func() { log.Info("listening for changes", "database", from.database, "table", cmp.Or(from.table, "*")) })
	defer bar.show(nil)
	return connector.New(settings, filesink.New(pipe{out}, settings, log), connector.Options{
		Log:       log,
		StopAtEnd: options.exitAtEnd,
		OnStatus: func(status connector.Status) {
			if status.Phase == connector.Streaming {
				announce()
			}
			bar.show(status.Snapshot)
		},
	}).Run(ctx)
}

func (s source) settings(more map[string]string) (*config.Connector, error) {
	properties := map[string]string{
		"name":              "tail",
		"connector.class":   config.MySQLConnector,
		"topic.prefix":      "tail",
		"database.hostname": s.host,
		"database.port":     s.port,
		"database.user":     s.user,
		"database.password": s.password,
		// People number their servers and connectors from the bottom, and MySQL drops a replica whose id is taken.
		"database.server.id":             strconv.Itoa(math.MaxInt32 - rand.IntN(1<<30)),
		"database.include.list":          config.Literal(s.database),
		"table.ignore.builtin":           "false",
		"include.schema.changes":         "false",
		"tombstones.on.delete":           "false",
		"value.converter":                config.JSONConverter,
		"value.converter.schemas.enable": "false",
	}
	if s.table != "" {
		properties["table.include.list"] = config.Literal(s.database + "." + s.table)
	}
	maps.Copy(properties, more)
	return config.ParseConnector(properties, nil)
}

// lookUp returns s with its names as the server spells them. Without it, a slip in a name would
// look like a table in which nothing happens.
func (s source) lookUp(ctx context.Context, database config.Database) (source, error) {
	conn, err := mysql.Dial(ctx, database)
	if err != nil {
		return s, err
	}
	defer conn.Close()
	// As hex literals, the names cannot be taken for SQL under any sql_mode.
	rows, err := conn.Query(fmt.Sprintf("SELECT SCHEMA_NAME FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = _utf8mb4 x'%x'", s.database))
	if err != nil {
		return s, err
	}
	if len(rows) == 0 {
		return s, fmt.Errorf("%s has no database %q that %s may read; check the name and its case, or GRANT SELECT on it",
			conn.Address(), s.database, s.user)
	}
	if s.database = rows[0][0]; s.table == "" {
		return s, nil
	}
	rows, err = conn.Query(fmt.Sprintf("SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') "+
		"AND TABLE_SCHEMA = _utf8mb4 x'%x' AND TABLE_NAME = _utf8mb4 x'%x'", s.database, s.table))
	if err != nil {
		return s, err
	}
	if len(rows) == 0 {
		return s, fmt.Errorf("database %q has no table %q that %s may read; check the name and its case, and that it is not a view, "+
			"or leave it out to follow every table", s.database, s.table, s.user)
	}
	s.table = rows[0][0]
	return s, nil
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
