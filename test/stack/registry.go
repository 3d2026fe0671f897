package stack

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing/fstest"
)

const (
	registryVersion     = "2.3.1.Final"
	converterVersion    = "2.6.13.Final"
	pythonClientVersion = "2.16.0"
	apicurioConverter   = "io.apicurio.registry.utils.converter.AvroConverter"
)

// Registry is a running Apicurio Registry. It keeps its schemas in memory, so a restart forgets them.
// It checks no compatibility until a subject is given a level.
type Registry struct{ *Server }

// StartRegistry starts a schema registry with no subjects.
func StartRegistry() (*Registry, error) {
	r := &Registry{}
	if _, err := launch("the schema registry", func(s *Server) error {
		r.Server = s
		java, err := newestJava()
		if err != nil {
			return err
		}
		jar, err := registryJar()
		s.command = slices.Concat([]string{java}, quickJVM,
			[]string{"-Dquarkus.http.host=127.0.0.1", "-Dquarkus.http.port=" + strconv.Itoa(s.Port), "-jar", jar})
		s.ready = r.serves
		return err
	}); err != nil {
		return nil, err
	}
	return r, nil
}

// URL is that of the API which Confluent's clients speak: a schema.registry.url.
func (r *Registry) URL() string { return "http://" + r.Addr() + "/apis/ccompat/v6" }

// ApicurioURL is that of Apicurio's own API: an apicurio.registry.url.
func (r *Registry) ApicurioURL() string { return "http://" + r.Addr() + "/apis/registry/v2" }

func (r *Registry) serves() error {
	response, err := (&http.Client{Timeout: Patience}).Get(r.URL() + "/subjects")
	if err != nil {
		return err
	}
	if err := response.Body.Close(); err != nil || response.StatusCode == http.StatusOK {
		return err
	}
	return fmt.Errorf("the schema registry answers %s", response.Status)
}

// ConfluentAvro holds the connector properties for Avro keys and values under Confluent's class, which only binwire has here.
func (r *Registry) ConfluentAvro() Config {
	return bothConverters("io.confluent.connect.avro.AvroConverter", Config{"schema.registry.url": r.URL()})
}

// ApicurioAvro holds the connector properties for Avro keys and values, in Confluent's framing, under Apicurio's class.
// Kafka Connect needs the properties of ApicurioPlugin for it.
func (r *Registry) ApicurioAvro() Config {
	return bothConverters(apicurioConverter, Config{
		"apicurio.registry.url":             r.ApicurioURL(),
		"apicurio.registry.auto-register":   "true",
		"apicurio.registry.as-confluent":    "true",
		"apicurio.registry.use-id":          "contentId",
		"apicurio.registry.headers.enabled": "false",
	})
}

func bothConverters(class string, options Config) Config {
	config := Config{}
	for _, converter := range []string{"key.converter", "value.converter"} {
		config[converter] = class
		for option, value := range options {
			config[converter+"."+option] = value
		}
	}
	return config
}

// ApicurioPlugin installs Apicurio's Avro converter, and returns the WorkerConfig.Properties that add it to Kafka Connect.
func ApicurioPlugin() ([]string, error) {
	debezium, err := debeziumPlugins()
	if err != nil {
		return nil, err
	}
	runtime, err := kafkaHome()
	if err != nil {
		return nil, err
	}
	converter, err := cached("apicurio-converter-"+converterVersion, func(dir string) error {
		plugin := filepath.Join(dir, "apicurio")
		if err := fetchJars(plugin, artifact{"io.apicurio", "apicurio-registry-utils-converter", converterVersion}); err != nil {
			return err
		}
		if err := removeRuntimeJars(plugin, runtime); err != nil {
			return err
		}
		return writeManifest(filepath.Join(plugin, "manifest.jar"))
	})
	return []string{"plugin.path=" + debezium + "," + converter}, err
}

// writeManifest declares the converter as a service. It comes without that, and Connect takes many seconds to scan for it.
func writeManifest(path string) error {
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	if err := archive.AddFS(fstest.MapFS{
		"META-INF/services/org.apache.kafka.connect.storage.Converter": {Data: []byte(apicurioConverter + "\n")},
	}); err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, jar.Bytes(), 0o600)
}

func registryJar() (string, error) {
	dir, err := cached("apicurio-registry-"+registryVersion, func(dir string) error {
		if err := maven("dependency:copy", "-Dartifact=io.apicurio:apicurio-registry-app:"+registryVersion+":tar.gz:all", "-DoutputDirectory="+dir); err != nil {
			return err
		}
		archive := filepath.Join(dir, "apicurio-registry-app-"+registryVersion+"-all.tar.gz")
		if err := run("tar", "-xzf", archive, "-C", dir); err != nil {
			return err
		}
		return os.Remove(archive)
	})
	return filepath.Join(dir, "apicurio-registry-app-"+registryVersion+"-runner.jar"), err
}

// AvroPython returns an interpreter that has Confluent's Kafka client, with its Avro deserializer.
func AvroPython() (string, error) { return Python("confluent-kafka[avro]==" + pythonClientVersion) }
