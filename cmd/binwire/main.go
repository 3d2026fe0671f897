// Binwire streams a MySQL binlog into Kafka as Debezium's change events.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/binwire/binwire/internal/cli"
)

// version is stamped at build time, with -ldflags "-X main.version=...".
var version = "dev"

func main() {
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal drains. Once it is released, a second one ends the process at once.
	context.AfterFunc(ctx, release)
	// A closed pipe is then an error from Write, and not the death of the process.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(cli.Run(ctx, version, os.Args[1:], os.Stdout, os.Stderr))
}
