// Binwire streams a MySQL binlog into Kafka as Debezium's change events.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/binwire/binwire/internal/cli"
)

// version is what go build stamps from the checkout, unless -ldflags "-X main.version=..." sets it.
var version string

func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector(0)
	}
	if build, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = build.Main.Version
	}
	signalled, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, drain := context.WithCancelCause(context.Background())
	// The first signal is released before the drain begins, so that a second one is sure to end the process at once.
	context.AfterFunc(signalled, func() {
		release()
		drain(context.Cause(signalled))
	})
	// A closed pipe is then an error from Write, and not the death of the process.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(cli.Run(ctx, version, cli.Arguments(os.Args), os.Stdout, os.Stderr))
}
