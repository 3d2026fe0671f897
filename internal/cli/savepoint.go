package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/internal/files"
	"github.com/binwire/binwire/internal/savepoint"
)

const placeHelp = "is a path, or hdfs://host:port/path, which is used as $HADOOP_USER_NAME."

func savepointCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "savepoint {save | restore | show}",
		Short: "Save a connector's state in a file, or restore it in any cluster",
		Long: "A savepoint is one file with a connector's position, table definitions and snapshot progress, and no secret.\n" +
			"This command reads and writes it, so the worker needs no access to its place.",
		Example: "  binwire savepoint save shop shop.savepoint --stop\n  binwire savepoint restore shop shop.savepoint --url http://other:8083",
		Args: func(_ *cobra.Command, arguments []string) error {
			if len(arguments) > 0 {
				return usageErrorf("unknown command; see binwire savepoint --help")
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(saveCommand(), restoreCommand(), showSavepointCommand())
	return command
}

func saveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "save NAME DEST [--url URL] [--stop]",
		Short:   "Write a connector's state to a new file",
		Long:    "Write a connector's state to a new file. Missing folders are made, and an existing file is never overwritten.\nDEST " + placeHelp,
		Example: "  binwire savepoint save shop backups/shop.savepoint\n  binwire savepoint save shop hdfs://namenode:8020/savepoints/shop-1 --stop",
		Args:    withUsage(cobra.ExactArgs(2)),
	}
	url, out := workerFlags(command), outputFlag(command)
	command.ValidArgsFunction = url.completeName
	stop := command.Flags().Bool("stop", false, "stop the connector first, so that its topics end exactly at the savepoint")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		worker, err := url.client()
		if err != nil {
			return err
		}
		name := arguments[0]
		place, err := files.At(arguments[1])
		if err != nil {
			return err
		}
		defer place.Close()
		saved, err := save(command.Context(), worker, name, place, *stop)
		if err != nil {
			return err
		}
		if out.say("Saved %s at %s to %s.", name, saved.State.Checkpoint.Position, place); *stop {
			out.say("%s is stopped.", name)
		}
		return out.result(saved.Summary())
	}
	return command
}

// save goes through all but the last step before it stops a connector, so that it does not stop one in vain.
func save(ctx context.Context, worker *client, name string, place files.Path, stop bool) (savepoint.Savepoint, error) {
	saved, file, err := fetchSavepoint(ctx, worker, name)
	if err != nil {
		return saved, err
	}
	if !stop {
		return saved, place.Publish(file)
	}
	if err := place.Rehearse(file); err != nil {
		return saved, fmt.Errorf("%w. The connector has not been stopped", err)
	}
	if err := worker.call(ctx, http.MethodPut, connectorPath(name, "/stop"), nil, nil); err != nil {
		return saved, err
	}
	if saved, file, err = fetchSavepoint(ctx, worker, name); err == nil {
		err = place.Publish(file)
	}
	if err != nil {
		return saved, fmt.Errorf("%w. The connector is stopped and keeps its state: save it again, or resume it", err)
	}
	return saved, nil
}

func fetchSavepoint(ctx context.Context, worker *client, name string) (savepoint.Savepoint, []byte, error) {
	body, err := worker.open(ctx, http.MethodGet, connectorPath(name, "/savepoint"), nil)
	if err != nil {
		return savepoint.Savepoint{}, nil, err
	}
	defer func() { _ = body.Close() }()
	saved, file, err := savepoint.Read(body)
	if err != nil {
		err = fmt.Errorf("the worker's reply is refused: %w", err)
	}
	return saved, file, err
}

func readSavepoint(location string) (saved savepoint.Savepoint, file []byte, err error) {
	place, err := files.At(location)
	if err != nil {
		return saved, nil, err
	}
	defer place.Close()
	err = place.Read(func(r io.Reader) (err error) {
		if saved, file, err = savepoint.Read(r); err != nil {
			return fmt.Errorf("%s is refused: %w", place, err)
		}
		return nil
	})
	return saved, file, err
}

func restoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "restore NAME SRC [--url URL]",
		Short: "Give a stopped connector the state in a savepoint",
		Long: "Give a stopped connector the state in a savepoint. It may have another name, be in another cluster, and never have run;\n" +
			"its server has to have the savepoint's binlog. It stays stopped.\nSRC " + placeHelp,
		Example: "  binwire savepoint restore shop backups/shop.savepoint && binwire resume shop",
		Args:    withUsage(cobra.ExactArgs(2)),
	}
	url, out := workerFlags(command), outputFlag(command)
	command.ValidArgsFunction = url.completeName
	command.RunE = func(command *cobra.Command, arguments []string) error {
		worker, err := url.client()
		if err != nil {
			return err
		}
		saved, file, err := readSavepoint(arguments[1])
		if err != nil {
			return err
		}
		if err := worker.call(command.Context(), http.MethodPut, connectorPath(arguments[0], "/savepoint"), json.RawMessage(file), nil); err != nil {
			return err
		}
		out.say("Restored %s to %s. It is stopped; binwire resume has it go on.", arguments[0], saved.State.Checkpoint.Position)
		return out.result(saved.Summary())
	}
	return command
}

func showSavepointCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "show SRC",
		Short:   "Check a savepoint, and print what it holds",
		Long:    "Check a savepoint, and print what it holds. It needs no worker.\nSRC " + placeHelp,
		Example: "  binwire savepoint show backups/shop.savepoint --json",
		Args:    withUsage(cobra.ExactArgs(1)),
	}
	out := outputFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		saved, _, err := readSavepoint(arguments[0])
		if err != nil {
			return err
		}
		summary := saved.Summary()
		out.table(savepointRows(summary))
		return out.result(summary)
	}
	return command
}

func savepointRows(s savepoint.Summary) [][]string {
	var rows [][]string
	add := func(label, value string) {
		if value != "" {
			rows = append(rows, []string{label, value})
		}
	}
	add("Connector", s.Connector)
	add("Topic prefix", s.TopicPrefix)
	add("Saved", fmt.Sprintf("%s by binwire %s, in format %d", s.SavedAt.Format(time.RFC3339), s.Binwire, s.Format))
	add("Server", s.Position.Server)
	add("Position", fmt.Sprintf("%s:%d", s.Position.File, s.Position.Pos))
	add("GTIDs", s.Position.GTIDs)
	if !s.LastChangeAt.IsZero() {
		add("Last change", s.LastChangeAt.Format(time.RFC3339))
	}
	add("Delivered in part", s.Partial)
	add("Prepared XA", strings.Join(s.Prepared, "; "))
	add("Tables defined", fmt.Sprint(s.Tables))
	for _, reading := range s.Snapshot {
		add("Still to read", fmt.Sprintf("%s (%s, %d rows done)", reading.Table, strings.ToLower(string(reading.Kind)), reading.Rows))
	}
	for _, table := range slices.Sorted(maps.Keys(s.Diverged)) {
		add("Diverged", table+": "+s.Diverged[table])
	}
	return rows
}
