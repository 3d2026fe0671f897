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
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal drains. Once it is released, a second one ends the process at once.
	context.AfterFunc(ctx, release)
	// A closed pipe is then an error from Write, and not the death of the process.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(cli.Run(ctx, version, cli.Arguments(os.Args), os.Stdout, os.Stderr))
}
