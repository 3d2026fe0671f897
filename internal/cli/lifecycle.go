package cli

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/internal/worker"
)

const (
	actionPause   action = "pause"
	actionResume  action = "resume"
	actionStop    action = "stop"
	actionRestart action = "restart"
	actionDelete  action = "delete"
)

// order is a command that makes one call for each connector that it names.
type order struct {
	action       action
	method, path string
	goals        []worker.State

	short, long, example string
}

var orders = []order{
	{
		action: actionPause, method: http.MethodPut, path: "/pause", goals: []worker.State{worker.Paused},
		short: "Pause connectors",
		long: "Publish what has been read, store the position, and let go of MySQL until binwire resume.\n" +
			"MySQL has to keep its binlog until then.",
		example: "  binwire pause shop\n  binwire pause shop billing --url https://cdc.internal:8083 --user admin",
	},
	{
		action: actionResume, method: http.MethodPut, path: "/resume", goals: []worker.State{worker.Running},
		short:   "Resume paused or stopped connectors",
		long:    "Go on from the stored position, and wait until the connector streams.",
		example: "  binwire resume shop\n  binwire resume shop --timeout 5m --json",
	},
	{
		action: actionStop, method: http.MethodPut, path: "/stop", goals: []worker.State{worker.Stopped},
		short:   "Stop connectors, so that their offsets can be changed",
		long:    "As pause, but the connector gives up its task, so that its offset can be moved, reset or restored.",
		example: "  binwire stop shop",
	},
	{
		action: actionRestart, method: http.MethodPost, path: "/restart?includeTasks=true", goals: []worker.State{worker.Running},
		short: "Restart connectors, as after a failure",
		long: "Start a connector anew from its stored position, and wait until it streams. Its ${...} references are read again.\n" +
			"A paused or stopped connector stays so.",
		example: "  binwire restart shop",
	},
	{
		action: actionDelete, method: http.MethodDelete,
		short: "Delete connectors",
		long: "Drain a connector and remove its config. Its topics and its offset stay, so a connector with the same name and\n" +
			"topic.prefix goes on from there.",
		example: "  binwire delete shop",
	},
}

func orderCommands() (commands []*cobra.Command) {
	for _, o := range orders {
		commands = append(commands, o.command())
	}
	return commands
}

func (o order) command() *cobra.Command {
	command := &cobra.Command{
		Use: string(o.action) + " NAME...", Short: o.short, Long: o.long, Example: o.example,
		Args: withUsage(cobra.MatchAll(cobra.MinimumNArgs(1), noneEmpty)),
	}
	command.ValidArgsFunction = managerFlags(command, o.give).url.completeNames
	return command
}

// noneEmpty catches a shell's variable that was not set.
func noneEmpty(_ *cobra.Command, arguments []string) error {
	if slices.Contains(arguments, "") {
		return errors.New("an argument is empty")
	}
	return nil
}

func (o order) give(ctx context.Context, m *manager, names []string) error {
	var outcomes []*outcome
	for _, name := range names {
		err := m.call(ctx, o.method, connectorPath(name, o.path), nil, nil)
		outcomes = append(outcomes, &outcome{Name: name, Action: o.action, goals: o.goals, err: err})
	}
	return m.finish(ctx, outcomes)
}
