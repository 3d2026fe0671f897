package cli

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/internal/rest"
	"github.com/binwire/binwire/internal/worker"
)

func workerCommand(version string, log *slog.Logger) *cobra.Command {
	return &cobra.Command{
		Use:   "worker FILE.properties [CONNECTOR_FILE...]",
		Short: "Run connectors, as a distributed Kafka Connect worker does",
		Long: "Run the connectors that are stored in Kafka, and serve Kafka Connect's REST API.\n\n" +
			"FILE.properties holds a distributed worker's properties. Each connector file, in Connect's JSON\n" +
			"or as properties, is created or updated at the start.\n\n" +
			"SIGTERM or an interrupt drains the connectors; a second one exits at once.",
		Example: "  binwire worker worker.properties\n" +
			"  binwire worker worker.properties shop.json billing.properties",
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: func(command *cobra.Command, paths []string) error {
			settings, err := config.ReadWorker(paths[0])
			if err != nil {
				return err
			}
			return runWorker(command, settings, paths[1:], version, log)
		},
	}
}

// runWorker runs a worker with the connectors of some files, until the command's context ends.
func runWorker(command *cobra.Command, settings *config.Worker, connectorFiles []string, version string, log *slog.Logger) error {
	definitions, err := readConnectors(connectorFiles, settings)
	if err != nil {
		return err
	}
	return serve(command, worker.Options{Settings: settings, Definitions: definitions, Log: log}, version)
}

func serve(command *cobra.Command, options worker.Options, version string) error {
	if options.Settings.JSONLog {
		options.Log = slog.New(slog.NewJSONHandler(escapingWriter{command.ErrOrStderr(), printableJSON}, nil))
	}
	ctx, settings, log := command.Context(), options.Settings, options.Log
	listeners, err := rest.Listen(ctx, settings.REST)
	if err != nil {
		return err
	}
	defer listeners.Close()
	id := listeners.Advertised.Host
	log.Info("starting", "version", version, "worker", id, "group", settings.Group, "rest", listeners.String(), "console", listeners.Console())
	if settings.REST.Confined {
		log.Warn("a listener without a host is served on 127.0.0.1 alone, since it has no authentication; to reach it from other machines, as in Connect, " +
			"set rest.auth.username and rest.auth.password, require client certificates, or set rest.auth=none if the network is trusted")
	}
	if unlimited := settings.Providers.Unlimited(); len(unlimited) > 0 {
		log.Warn("whoever may create connectors can read all that these config providers can; set their allowed.paths or allowlist.pattern", "providers", unlimited)
	}
	if len(settings.Unused) > 0 {
		log.Info("these worker properties have no effect", "properties", settings.Unused)
	}
	options.Advertised, options.Check = listeners.Advertised, doctor.Check
	w := worker.New(options)
	api := rest.Options{Worker: w, Cluster: w, Settings: settings.REST, Version: version, Log: log}

	parts, ctx := errgroup.WithContext(ctx)
	// The API answers for as long as the worker drains.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	parts.Go(func() error { return listeners.Serve(serving, api) })
	parts.Go(func() error {
		defer stopServing()
		return w.Run(ctx)
	})
	parts.Go(func() error {
		newProgressBar(command.ErrOrStderr()).follow(ctx, w)
		return nil
	})
	return parts.Wait()
}
