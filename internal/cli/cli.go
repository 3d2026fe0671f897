// Package cli is binwire's command line. Results go to stdout; logs and errors go to stderr.
//
// A command either runs a part of binwire in this process, as worker and tail do, or is a client of a REST API and
// keeps no state. It ends by returning an error, which decides the exit status. Whatever a server or a file has
// supplied is escaped before it reaches a terminal.
//
// Each [Run] builds its own commands, whose fields belong to the goroutine that runs them.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Run runs a command line until it is done or ctx ends, and returns the exit status.
func Run(ctx context.Context, version string, arguments []string, stdout, stderr io.Writer) int {
	log := slog.New(slog.NewTextHandler(escapingWriter{stderr, printableLines}, nil))
	root := rootCommand(version, log)
	root.SetArgs(arguments)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root)
	addHelp(root)
	return conclude(root.ExecuteContextC(ctx))
}

// commandGroup is a heading of the help, with its commands.
type commandGroup struct {
	title    string
	commands []*cobra.Command
}

func commandGroups(version string, log *slog.Logger) []commandGroup {
	return []commandGroup{
		{"Run:", []*cobra.Command{
			workerCommand(version, log),
			standaloneCommand(version, log),
			containerCommand(version, log),
			tailCommand(log),
		}},
		{"Manage a worker's connectors:", append(orderCommands(),
			statusCommand(), applyCommand(), snapshotCommand(), flinkCommand(),
		)},
		{"Check and recover:", []*cobra.Command{
			doctorCommand(),
			verifyCommand(),
			savepointCommand(),
		}},
		{"Move from and to Debezium:", []*cobra.Command{
			adoptCommand(),
			handbackCommand(),
		}},
	}
}

func rootCommand(version string, log *slog.Logger) *cobra.Command {
	root := &cobra.Command{
		Use:   "binwire",
		Short: "Stream a MySQL binlog into Kafka as Debezium's change events",
		Long:  "Stream a MySQL binlog into Kafka as Debezium's change events.\n\n" + exitStatusHelp,
		Example: "  binwire tail mysql://root@127.0.0.1/shop    # see changes, without Kafka\n" +
			"  binwire worker worker.properties            # serve the console and the REST API\n" +
			"  binwire apply shop.json                     # create or update a connector\n" +
			"  binwire status\n" +
			"  source <(binwire completion bash)",
		Version: version,
		// Cobra's own error repeats the argument, which may be a URL with a password.
		Args: func(root *cobra.Command, arguments []string) error {
			if len(arguments) == 0 {
				return nil
			}
			if near := root.SuggestionsFor(arguments[0]); len(near) == 1 {
				return usageErrorf("unknown command; did you mean binwire %s?", near[0])
			}
			return usageErrorf("unknown command; see binwire --help")
		},
		SuggestionsMinimumDistance: 2,
		RunE:                       func(root *cobra.Command, _ []string) error { return root.Help() },
		SilenceUsage:               true,
		SilenceErrors:              true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		// The library's error repeats all of -pPASSWORD, which is how the mysql client takes one.
		if unknown, is := errors.AsType[*pflag.NotExistError](err); is && unknown.GetSpecifiedShortnames() != "" {
			err = fmt.Errorf("unknown flag: -%s", unknown.GetSpecifiedName())
		}
		return usageErrorf("%w; see %s --help", err, command.CommandPath())
	})
	for _, group := range commandGroups(version, log) {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

// withUsage adds the command's form to an error about its arguments.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if err := check(command, arguments); err != nil {
			return usageErrorf("%w; usage: %s", err, command.UseLine())
		}
		return nil
	}
}

// addHelp adds the library's command, which by itself answers an unknown topic with success.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it has just been added
	help.Args = func(_ *cobra.Command, arguments []string) error {
		topic, unknown, err := root.Find(arguments)
		if err == nil && len(unknown) > 0 && topic.HasSubCommands() {
			return topic.ValidateArgs(unknown)
		}
		return err
	}
}
