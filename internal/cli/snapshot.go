package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/internal/worker"
)

func snapshotCommand() *cobra.Command {
	var r snapshotRequest
	command := &cobra.Command{
		Use:   "snapshot NAME [TABLE...]",
		Short: "Read a connector's tables again, while it streams",
		Long: "Publish the rows of some captured tables again, or of all. A TABLE is db.table, or a regular expression for that.\n" +
			"The command returns once the request is stored, or with --wait once the rows are in Kafka.\n\n" +
			"--pause and --resume hold and release all reading, a first snapshot's too. --stop ends the reading of the\n" +
			"given tables, or else of all that have been asked for.",
		Example: "  binwire snapshot shop shop.orders --wait\n" +
			"  binwire snapshot shop 'shop\\.order.*' --where 'id > 1000'\n" +
			"  binwire snapshot shop --pause",
		Args: withUsage(cobra.MatchAll(cobra.MinimumNArgs(1), noneEmpty, r.check)),
	}
	url, flags := workerFlags(command), command.Flags()
	r.output = outputFlag(command)
	flags.StringVar(&r.where, "where", "", "an SQL condition on the rows of each table")
	flags.BoolVar(&r.wait, "wait", false, "wait until all tables have been read, however long that takes")
	flags.BoolVar(&r.pause, "pause", false, "hold all reading")
	flags.BoolVar(&r.resume, "resume", false, "go on after --pause")
	flags.BoolVar(&r.stop, "stop", false, "end the reading")
	command.ValidArgsFunction = url.completeName
	command.RunE = func(command *cobra.Command, arguments []string) (err error) {
		if r.client, err = url.client(); err != nil {
			return err
		}
		r.name, r.tables, r.id = arguments[0], arguments[1:], uuid.NewString()
		return r.run(command.Context(), newProgressBar(command.ErrOrStderr()))
	}
	return command
}

// snapshotRequest is one signal about a connector's snapshots.
type snapshotRequest struct {
	*client
	*output
	name, id, where           string
	tables                    []string
	wait, pause, resume, stop bool
}

func (r *snapshotRequest) check(_ *cobra.Command, arguments []string) error {
	chosen := slices.DeleteFunc([]bool{r.pause, r.resume, r.stop, r.where != ""}, func(set bool) bool { return !set })
	switch {
	case len(chosen) > 1:
		return errors.New("give only one of --where, --pause, --resume and --stop")
	case (r.pause || r.resume) && len(arguments) > 1:
		return errors.New("--pause and --resume hold for all tables, so name none")
	case r.pause && r.wait:
		return errors.New("a paused snapshot does not end, so leave out --wait")
	}
	return nil
}

func (r *snapshotRequest) signal() (kind string, data map[string]any) {
	switch {
	case r.pause:
		return "pause-snapshot", nil
	case r.resume:
		return "resume-snapshot", nil
	case r.stop:
		return "stop-snapshot", map[string]any{"data-collections": r.tables}
	case len(r.tables) == 0:
		r.tables = []string{"(?s).*"}
	}
	return "execute-snapshot", map[string]any{"data-collections": r.tables, "additional-condition": r.where}
}

func (r *snapshotRequest) run(ctx context.Context, bar *progressBar) error {
	kind, data := r.signal()
	if err := r.call(ctx, http.MethodPost, connectorPath(r.name, "/signals"), map[string]any{"id": r.id, "type": kind, "data": data}, nil); err != nil {
		return err
	}
	status, err := r.current(ctx, r.name)
	if err != nil {
		return withStatus(exitPending, fmt.Errorf("the request is stored, but its effect is not known: %w", err))
	}
	if r.wait {
		status, err = r.follow(ctx, status, bar)
	}
	r.showSnapshot(status.Snapshot)
	printed := r.result(struct {
		Name     string                    `json:"name"`
		ID       string                    `json:"id"`
		Snapshot *connector.SnapshotReport `json:"snapshot"`
	}{r.name, r.id, status.Snapshot})
	return errors.Join(err, r.shortfall(status), printed)
}

// follow gives the last status that it has read. A snapshot outlasts a restart or a move of its connector, and so does the wait.
func (r *snapshotRequest) follow(ctx context.Context, status connectorStatus, bar *progressBar) (connectorStatus, error) {
	defer bar.show(nil)
	for {
		report := status.Snapshot
		if status.effective().State == worker.Running && (report == nil || !report.Running || report.Paused) {
			return status, nil
		}
		if err := status.deadEnd(r.name); err != nil {
			return status, err
		}
		if bar.show(report); pause(ctx, 2*settlePause) != nil {
			return status, withStatus(exitPending, errors.New("the snapshot goes on without this command"))
		}
		if next, err := r.current(ctx, r.name); err == nil {
			status = next
		} else if isLasting(err) || exitStatusOf(err) == exitUnreachable {
			return status, err
		}
	}
}

// shortfall says what the connector has not done of the request, though it has accepted it.
func (r *snapshotRequest) shortfall(status connectorStatus) error {
	if i := slices.IndexFunc(status.Warnings, func(warning string) bool { return strings.Contains(warning, r.id) }); i >= 0 {
		return errors.New(status.Warnings[i])
	}
	report := status.Snapshot
	switch {
	case report == nil, r.pause, r.stop:
	case report.Paused:
		return withStatus(exitPending, fmt.Errorf("the request is stored, but reading is paused; run binwire snapshot %s --resume", shellWord(r.name)))
	case r.wait && !report.Running:
		if i := slices.IndexFunc(report.Tables, func(table agenda.TableReport) bool { return table.State != agenda.Done }); i >= 0 {
			return fmt.Errorf("%s was %s before its end", printable(report.Tables[i].Table), report.Tables[i].State)
		}
	}
	return nil
}
