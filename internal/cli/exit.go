package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
)

// The exit statuses. Scripts depend on them, and docs/cli.md lists them.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitUnreachable = 3
	exitNotFound    = 4
	exitPending     = 5
)

const exitStatusHelp = `Exit status:
  0  done
  1  refused or failed
  2  the command line is wrong
  3  the worker cannot be reached, or refuses the credentials
  4  there is no such connector
  5  the change was accepted, but has not taken effect yet`

// exitError ends a command with a status of its choice. Without a cause it is a verdict, which the command has printed itself.
type exitError struct {
	status int
	cause  error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return "exit status " + strconv.Itoa(e.status)
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

func (e *exitError) exitStatus() int { return e.status }

// withStatus chooses the exit status for an error. With a nil cause, nothing more is printed.
func withStatus(status int, cause error) error { return &exitError{status, cause} }

func usageErrorf(format string, arguments ...any) error {
	return withStatus(exitUsage, fmt.Errorf(format, arguments...))
}

const failureStatusKey = "failure status"

// failsWith gives every failure of a command one status, for a command whose verdicts need the others.
func failsWith(command *cobra.Command, status int) {
	command.Annotations = map[string]string{failureStatusKey: strconv.Itoa(status)}
}

// conclude prints the error with which a command has ended, if any, and gives the exit status.
func conclude(command *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if verdict, is := errors.AsType[*exitError](err); is && verdict.cause == nil {
		return verdict.status
	}
	command.PrintErrln("binwire:", printableLines(err.Error()))
	if status, unset := strconv.Atoi(command.Annotations[failureStatusKey]); unset == nil {
		return status
	}
	return exitStatusOf(err)
}

// exitStatusOf goes by the first of several errors that has a status.
func exitStatusOf(err error) int {
	type deciding interface {
		error
		exitStatus() int
	}
	if first, is := errors.AsType[deciding](err); is {
		return first.exitStatus()
	}
	return exitFailure
}
