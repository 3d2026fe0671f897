package cli

import (
	"errors"
	"io"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestMistakenCommandLinesKeepThePassword(t *testing.T) {
	for line, cause := range map[string]string{
		"tail -phunter2":                      "unknown flag: -p;",
		"tail --password=hunter2":             "unknown flag: --password;",
		"tail mysql://u:hunter2@db/shop more": "usage: binwire tail",
		"mysql://u:hunter2@db/shop":           "unknown command",
		"stauts":                              "did you mean binwire status?",
		"help nosuch":                         "unknown command; see binwire --help",
		"help stauts":                         "did you mean binwire status?",
		"help mysql://u:hunter2@db/shop":      "unknown command",
		"help savepoint nosuch":               "unknown command; see binwire savepoint --help",
		"savepoint nosuch":                    "unknown command; see binwire savepoint --help",
		"help completion csh":                 "name the shell",
		"completion":                          "name the shell",
		"worker":                              "usage: binwire worker FILE.properties",
		"pause a --url http://u:hunter2@/":    "--url is not of the form",
		"completion csh":                      "name the shell",
		"snapshot a --pause --stop":           "only one of",
		"tail mysql://db/shop --set hunter2":  "--set takes a property as key=value",
	} {
		var stdout, stderr strings.Builder
		status := Run(t.Context(), "1", strings.Fields(line), &stdout, &stderr)
		if said := stderr.String(); status != exitUsage || stdout.Len() > 0 || !strings.Contains(said, cause) || strings.Contains(said, "hunter2") {
			t.Errorf("%s gives status %d, %q and %q", line, status, stdout.String(), said)
		}
	}
}

// TestEveryCommandHasExamplesThatItAccepts checks the flags and the number of arguments in the help's examples.
func TestEveryCommandHasExamplesThatItAccepts(t *testing.T) {
	line := regexp.MustCompile(`(?m) binwire ([^|&;>#\n]*)`)
	word := regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	for _, listed := range rootCommand("1", slog.Default()).Commands() {
		for _, described := range append(listed.Commands(), listed) {
			if !strings.Contains(described.Example, described.CommandPath()) && !described.HasSubCommands() {
				t.Errorf("%s has no example", described.CommandPath())
			}
			for _, example := range line.FindAllStringSubmatch(described.Example, -1) {
				command, arguments, err := rootCommand("1", slog.Default()).Find(word.FindAllString(example[1], -1))
				if err == nil {
					err = command.ParseFlags(arguments)
				}
				if err == nil {
					err = command.ValidateArgs(command.Flags().Args())
				}
				if err != nil {
					t.Errorf("%s: %v", example[0], err)
				}
			}
		}
	}
}

func TestEachShellGetsItsCompletionOnStdout(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		var stdout strings.Builder
		if status := Run(t.Context(), "1", []string{"completion", shell}, &stdout, io.Discard); status != 0 || !strings.Contains(stdout.String(), shell+" completion") {
			t.Errorf("%s gives status %d and %.100q", shell, status, &stdout)
		}
	}
}

func TestACommandCanKeepStatusesForItsVerdicts(t *testing.T) {
	for _, c := range []struct {
		err         error
		usual, kept int
	}{
		{nil, 0, 0},
		{withStatus(exitFailure, nil), 1, 1},
		{errors.New("broken"), 1, 2},
		{usageErrorf("wrong"), 2, 2},
		{errors.Join(&refusal{status: 404}, withStatus(exitPending, errors.New("late"))), 4, 2},
	} {
		command := &cobra.Command{}
		command.SetErr(io.Discard)
		usual := conclude(command, c.err)
		if failsWith(command, 2); usual != c.usual || conclude(command, c.err) != c.kept {
			t.Errorf("%v gives %d and %d", c.err, usual, conclude(command, c.err))
		}
	}
}

func TestHelpDescribesTheCommandThatItNames(t *testing.T) {
	for line, usage := range map[string]string{
		"help":                "binwire [command]",
		"help status":         "binwire status [NAME]",
		"help status shop":    "binwire status [NAME]",
		"help savepoint":      "binwire savepoint [command]",
		"savepoint":           "binwire savepoint [command]",
		"help savepoint show": "binwire savepoint show SRC",
		"help completion":     "binwire completion [command]",
	} {
		var stdout strings.Builder
		if status := Run(t.Context(), "1", strings.Fields(line), &stdout, io.Discard); status != 0 || !strings.Contains(stdout.String(), usage) {
			t.Errorf("%s gives status %d and %q", line, status, &stdout)
		}
	}
}
