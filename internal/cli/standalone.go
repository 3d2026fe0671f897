package cli

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/takeover"
	"github.com/binwire/binwire/internal/worker"
)

// idFileSuffix makes the name of the file that keeps a standalone worker's id, from that of its offsets file.
const idFileSuffix = ".binwire"

func standaloneCommand(version string, log *slog.Logger) *cobra.Command {
	return &cobra.Command{
		Use:   "standalone FILE.properties [CONNECTOR_FILE...]",
		Short: "Run connectors, as a standalone Kafka Connect worker does",
		Long: "Run the connectors of the given files and no others, and serve Kafka Connect's REST API.\n\n" +
			"FILE.properties holds a standalone worker's properties. Positions are kept in Kafka, under an id that is\n" +
			"stored beside offset.storage.file.filename. What a Java worker has left in that file is taken over.",
		Example: "  binwire standalone connect-standalone.properties shop.json",
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE: func(command *cobra.Command, paths []string) (err error) {
			options := worker.Options{Log: log}
			if options.Settings, err = config.ReadStandalone(paths[0]); err != nil {
				return err
			}
			if options.Definitions, err = readConnectors(paths[1:], options.Settings); err != nil {
				return err
			}
			release, err := nameStandalone(options.Settings, options.Definitions)
			if err != nil {
				return err
			}
			defer release()
			if file := options.Settings.Standalone.OffsetsFile; file != "" {
				if options.JavaOffsets, err = takeover.ReadOffsetsFile(file); err != nil {
					return err
				}
			}
			return serve(command, options, version)
		},
	}
}

// nameStandalone gives a worker the id that its properties or its id file have, or else a new one. The file
// stays locked until release is called.
func nameStandalone(settings *config.Worker, definitions []config.Definition) (release func(), err error) {
	if id := settings.Standalone.ID; id != "" {
		return func() {}, settings.NameStandalone(id)
	}
	path, err := filepath.Abs(settings.Standalone.OffsetsFile + idFileSuffix)
	if err != nil {
		return nil, err
	}
	lock := flock.New(path)
	release = func() { _ = lock.Close() } // the exit that follows releases it too
	locked, err := lock.TryLock()
	if err == nil && !locked {
		return nil, fmt.Errorf("another standalone worker holds %s; stop it, or give this one an offset.storage.file.filename of its own", path)
	}
	var id string
	if err == nil {
		id, err = keepID(path, definitions)
	}
	if err == nil {
		err = settings.NameStandalone(id)
	}
	if err != nil {
		release()
		return nil, fmt.Errorf("cannot keep the worker's id in %s: %w; mend that, or set standalone.id", path, err)
	}
	return release, nil
}

func keepID(path string, definitions []config.Definition) (string, error) {
	text, err := os.ReadFile(path)
	if id := trimID(text); err != nil || id != "" {
		return id, err
	}
	id, err := deriveID(path, definitions)
	if err != nil {
		return "", err
	}
	return id, os.WriteFile(path, []byte(id+"\n"), 0o600)
}

func trimID(text []byte) string { return strings.Trim(string(text), "\uFEFF \t\r\n") }

// deriveID goes by what the worker captures, so that a new container without the id file still resumes, while
// workers whose offsets files have the same path on different machines stay apart.
func deriveID(path string, definitions []config.Definition) (string, error) {
	var sources []string
	for _, d := range definitions {
		sources = append(sources, fmt.Sprintf("%q", []string{d.Name, d.Properties["topic.prefix"], d.Properties["database.hostname"], d.Properties["database.port"]}))
	}
	if len(sources) == 0 {
		host, err := os.Hostname()
		if err != nil {
			return "", err
		}
		sources = append(sources, host)
	}
	slices.Sort(sources)
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q", path, sources))), nil
}
