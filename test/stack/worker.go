package stack

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// WorkerConfig departs from the default worker, binwire's or Kafka Connect's: a group of
// its own, and JsonConverter with schemas.
type WorkerConfig struct {
	// Group is group.id. The storage topics are GROUP-configs, GROUP-offsets and GROUP-status.
	Group string
	// Properties are the worker's own, such as "exactly.once.source.support=enabled". They win over ours.
	Properties []string
	// Standalone runs `binwire standalone`, which has no use for the group and its topics.
	Standalone bool
	// Args follow the properties file on the command line: binwire's connector files.
	Args []string
	// JVM replaces the flags that favour a quick start of Kafka Connect.
	JVM []string
	// Binary, if set, is run in place of the one that the function Binary builds.
	Binary string
}

// Worker is a running binwire or Kafka Connect worker.
type Worker struct {
	*Server
	API
	// Group is its group.id.
	Group string

	properties []string
}

var lastGroup atomic.Uint32

// StartWorker builds binwire, runs `binwire worker`, and waits until it is healthy.
func StartWorker(broker *Kafka, config WorkerConfig) (_ *Worker, err error) {
	binary := config.Binary
	if binary == "" {
		if binary, err = Binary(); err != nil {
			return nil, err
		}
	}
	command := "worker"
	if config.Standalone {
		command = "standalone"
	}
	return startWorker("binwire", []string{binary, command}, broker, config)
}

func startWorker(name string, command []string, broker *Kafka, config WorkerConfig) (*Worker, error) {
	w := &Worker{Group: cmp.Or(config.Group, fmt.Sprint("group", lastGroup.Add(1)))}
	if _, err := launch(name, func(s *Server) error {
		w.Server, w.API = s, API{URL: "http://" + s.Addr()}
		s.command = slices.Concat(command, []string{w.PropertiesFile()}, config.Args)
		s.ready = w.Healthy
		return w.AddProperties(slices.Concat(w.defaults(broker), config.Properties)...)
	}); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Worker) defaults(broker *Kafka) []string {
	return []string{
		"bootstrap.servers=" + broker.Addr(),
		"listeners=" + w.URL,
		"group.id=" + w.Group,
		"key.converter=org.apache.kafka.connect.json.JsonConverter",
		"value.converter=org.apache.kafka.connect.json.JsonConverter",
		"config.storage.topic=" + w.Group + "-configs",
		"config.storage.replication.factor=1",
		"offset.storage.topic=" + w.Group + "-offsets",
		"offset.storage.replication.factor=1",
		"offset.storage.partitions=1",
		"status.storage.topic=" + w.Group + "-status",
		"status.storage.replication.factor=1",
		"status.storage.partitions=1",
	}
}

// PropertiesFile is the path of the worker's properties.
func (w *Worker) PropertiesFile() string { return filepath.Join(w.Dir, "worker.properties") }

// AddProperties adds to or overrides the worker's properties, from its next start on.
func (w *Worker) AddProperties(properties ...string) error {
	w.properties = append(w.properties, properties...)
	return writeLines(w.PropertiesFile(), w.properties...)
}

// Binary builds binwire, once in each process, and returns its path. The path is the same
// for each run in a checkout with the same GOFLAGS, which saves linking when nothing has changed.
func Binary() (string, error) { return buildOnce() }

// Root is the directory of binwire's source.
func Root() (string, error) {
	output, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find binwire's source: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(output))), nil
}

// Build builds binwire at a path, with further flags of go build.
func Build(binary string, flags ...string) error {
	root, err := Root()
	if err != nil {
		return err
	}
	return run(slices.Concat([]string{"go", "build", "-C", root, "-buildvcs=false", "-o", binary}, flags, []string{"./cmd/binwire"})...)
}

var buildOnce = sync.OnceValues(func() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	checkout := fmt.Sprintf("build-%.6x", sha256.Sum256([]byte(root+os.Getenv("GOFLAGS"))))
	held, err := lock(checkout, exclusive)
	if err != nil {
		return "", err
	}
	defer func() { _ = held.Close() }()
	binary, err := cachePath(checkout, "binwire")
	if err != nil {
		return "", err
	}
	return binary, Build(binary)
})
