package cli

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// completionTimeout keeps a worker that does not answer from freezing the shell.
const completionTimeout = 2 * time.Second

// addCompletion adds the library's command, which by itself answers an unknown shell with its help, for that shell to run.
// The root has to have its output already.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // it has just been added
	completion.Example = "  source <(binwire completion bash)\n  binwire completion fish | source"
	askForShell := func(*cobra.Command, []string) error {
		return usageErrorf("name the shell: binwire completion bash, zsh, fish or powershell")
	}
	completion.Args, completion.RunE = askForShell, askForShell
}

// completeName offers the worker's connectors as a command's first argument.
func (e *endpoint) completeName(command *cobra.Command, given []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(given) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return e.completeNames(command, given, typed)
}

// completeNames offers those of the worker's connectors that have not been named yet.
func (e *endpoint) completeNames(command *cobra.Command, given []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
	defer cancel()
	var names []string
	if worker, err := e.client(); err == nil {
		_ = worker.call(ctx, http.MethodGet, "/connectors", nil, &names) // the command itself will say what is wrong
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, typed) || slices.Contains(given, name) || printable(name) != name
	}), cobra.ShellCompDirectiveNoFileComp
}
