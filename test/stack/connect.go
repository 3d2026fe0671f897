package stack

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const debeziumVersion = "3.7.1.Final"

// StartConnect starts Kafka Connect with Debezium's MySQL and MariaDB connectors, and waits
// until it is healthy. Its connectors need the broker's History in their configuration.
func StartConnect(broker *Kafka, config WorkerConfig) (*Worker, error) {
	plugins, err := debeziumPlugins()
	if err != nil {
		return nil, err
	}
	command, err := kafkaCommand(config.JVM, "org.apache.kafka.connect.cli.ConnectDistributed")
	if err != nil {
		return nil, err
	}
	config.Properties = slices.Concat([]string{"plugin.path=" + plugins, "plugin.discovery=service_load"}, config.Properties)
	return startWorker("Kafka Connect", command, broker, config)
}

// History holds the properties that keep Debezium's schema history in a topic of this broker.
func (k *Kafka) History(topic string) Config {
	return Config{
		"schema.history.internal.kafka.bootstrap.servers": k.Addr(),
		"schema.history.internal.kafka.topic":             topic,
	}
}

func debeziumPlugins() (string, error) {
	runtime, err := kafkaHome()
	if err != nil {
		return "", err
	}
	return cached("debezium-plugins-"+debeziumVersion, func(dir string) error {
		for _, server := range []string{"mysql", "mariadb"} {
			plugin := filepath.Join(dir, server)
			if err := fetchJars(plugin, artifact{"io.debezium", "debezium-connector-" + server, debeziumVersion}); err != nil {
				return err
			}
			if err := removeRuntimeJars(plugin, runtime); err != nil {
				return err
			}
		}
		return nil
	})
}

// removeRuntimeJars takes out a plugin's own copies of Kafka Connect and its libraries,
// whose classes would clash with the worker's.
func removeRuntimeJars(plugin, runtime string) error {
	provided, err := jarsByLibrary(runtime)
	if err != nil {
		return err
	}
	bundled, err := jarsByLibrary(plugin)
	if err != nil {
		return err
	}
	for library, jar := range bundled {
		_, clashes := provided[library]
		if strings.HasPrefix(library, "jackson-") {
			// Debezium needs its own Jackson, less the parts that hook into the worker's REST server.
			clashes = strings.HasPrefix(library, "jackson-jakarta-") || strings.HasPrefix(library, "jackson-module-")
		}
		if clashes && library != "zstd-jni" {
			if err := os.Remove(jar); err != nil {
				return err
			}
		}
	}
	return nil
}

var jarName = regexp.MustCompile(`^(.+?)-\d.*\.jar$`)

func jarsByLibrary(dir string) (map[string]string, error) {
	entries, err := os.ReadDir(dir)
	jars := map[string]string{}
	for _, entry := range entries {
		if match := jarName.FindStringSubmatch(entry.Name()); match != nil {
			jars[match[1]] = filepath.Join(dir, entry.Name())
		}
	}
	return jars, err
}
