package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/rest"
	"github.com/binwire/binwire/internal/worker"
)

// restShutdownTimeout lets calls send their replies. By then the worker is gone, so none waits for it.
const restShutdownTimeout = time.Second

func workerCommand(version string, log *slog.Logger) *cobra.Command {
	return &cobra.Command{
		Use:   "worker FILE.properties [CONNECTOR_FILE...]",
		Short: "Run connectors, as a distributed Kafka Connect worker does",
		Long: "Run the connectors that are stored in Kafka, and serve Kafka Connect's REST API.\n\n" +
			"FILE.properties holds a distributed worker's properties. Each connector file, in Connect's JSON\n" +
			"or as properties, is created or updated at the start.\n\n" +
			"SIGTERM or an interrupt drains the connectors; a second one exits at once.",
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: func(command *cobra.Command, paths []string) error {
			settings, err := config.ReadWorker(paths[0])
			if err != nil {
				return err
			}
			definitions, err := readConnectors(paths[1:], settings)
			if err != nil {
				return err
			}
			return serve(command.Context(), settings, definitions, version, newProgressBar(command.ErrOrStderr()), log)
		},
	}
}

// readConnectors reports the problems of all files at once, before anything is stored.
func readConnectors(paths []string, settings *config.Worker) ([]config.Definition, error) {
	var (
		definitions []config.Definition
		problems    []error
		pathOf      = map[string]string{}
	)
	for _, path := range paths {
		definition, err := config.ReadConnector(path)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if _, err := config.ParseConnector(definition.Properties, settings); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", path, err))
		} else if other, taken := pathOf[definition.Name]; taken {
			problems = append(problems, fmt.Errorf("%s: %s defines the connector %q too; rename one of them", path, other, definition.Name))
		}
		pathOf[definition.Name] = path
		definitions = append(definitions, definition)
	}
	return definitions, errors.Join(problems...)
}

func serve(ctx context.Context, settings *config.Worker, definitions []config.Definition, version string, bar *progressBar, log *slog.Logger) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(settings.REST.Host, strconv.Itoa(settings.REST.Port)))
	if err != nil {
		return fmt.Errorf("cannot serve the REST API: %w; end what holds the address, or set listeners to another one", err)
	}
	defer func() { _ = listener.Close() }()
	id, err := advertisedAddress(settings.REST, listener.Addr().(*net.TCPAddr))
	if err != nil {
		return err
	}
	log.Info("starting", "version", version, "worker", id, "group", settings.Group, "rest", "http://"+listener.Addr().String())
	if len(settings.Unused) > 0 {
		log.Info("these worker properties have no effect", "properties", settings.Unused)
	}
	w := worker.New(worker.Options{Settings: settings, ID: id, Definitions: definitions, Log: log})
	server := rest.NewServer(rest.Options{Worker: w, Settings: settings.REST, Version: version, Log: log})

	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("serve the REST API: %w", err)
		}
		return nil
	})
	parts.Go(func() error {
		err := w.Run(ctx)
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), restShutdownTimeout)
		defer cancel()
		// Whoever is still connected after that is cut off by the exit.
		_ = server.Shutdown(closing)
		return err
	})
	parts.Go(func() error {
		bar.follow(ctx, w)
		return nil
	})
	return parts.Wait()
}

// advertisedAddress is the worker's id: the address under which others would reach its API.
func advertisedAddress(settings config.REST, bound *net.TCPAddr) (string, error) {
	host, port := settings.Host, bound.Port
	if settings.AdvertisedPort != 0 {
		port = settings.AdvertisedPort
	}
	switch {
	case settings.AdvertisedHost != "":
		host = settings.AdvertisedHost
	case bound.IP.IsUnspecified():
		var err error
		if host, err = os.Hostname(); err != nil {
			return "", fmt.Errorf("cannot tell this machine's name: %w; set rest.advertised.host.name", err)
		}
	}
	return net.JoinHostPort(host, strconv.Itoa(port)), nil
}
