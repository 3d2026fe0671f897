package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
)

// Environment is what a container is started with, in the manner of Debezium's or Confluent's image.
type Environment struct {
	// Variables are as [os.Environ] gives them.
	Variables []string
	// File is where a properties file may be mounted. The variables win over it.
	File string
	// Address is the container's own, which it advertises unless the variables name another.
	Address string
}

const (
	variablePrefix    = "CONNECT_"
	restPortKey       = "rest.port"
	advertisedHostKey = "rest.advertised.host.name"
)

// debeziumVariables are the variables of Debezium's image that have no prefix. They win over those that have.
var debeziumVariables = map[string]string{
	"BOOTSTRAP_SERVERS": "bootstrap.servers", "GROUP_ID": "group.id",
	"CONFIG_STORAGE_TOPIC": "config.storage.topic", "OFFSET_STORAGE_TOPIC": "offset.storage.topic", "STATUS_STORAGE_TOPIC": "status.storage.topic",
	"KEY_CONVERTER": "key.converter", "VALUE_CONVERTER": "value.converter",
	"REST_PORT": restPortKey, "ADVERTISED_HOST_NAME": advertisedHostKey, "ADVERTISED_PORT": "rest.advertised.port",
	"OFFSET_FLUSH_INTERVAL_MS": "offset.flush.interval.ms", "OFFSET_FLUSH_TIMEOUT_MS": "offset.flush.timeout.ms",
	"SHUTDOWN_TIMEOUT": "task.shutdown.graceful.timeout.ms",
}

var imageDefaults = map[string]string{"group.id": "1", "status.storage.topic": "connect-status", "key.converter": JSONConverter, "value.converter": JSONConverter}

var errExposedImage = errors.New("the REST API listens on all interfaces, so anyone who reaches the container could control the connectors; " +
	"set CONNECT_REST_AUTH_USERNAME and CONNECT_REST_AUTH_PASSWORD, or CONNECT_REST_AUTH=none if the network is trusted")

// Worker parses and validates the worker's properties that the environment gives. Its errors name variables.
func (e Environment) Worker() (*Worker, error) {
	properties, variables, err := e.properties()
	if err != nil {
		return nil, err
	}
	worker, err := ParseWorker(properties)
	problems, _ := errors.AsType[Problems](err)
	for i, problem := range problems {
		if problem.Cause == exposedCause {
			return nil, errExposedImage
		}
		problems[i].Key = cmp.Or(variables[problem.Key], variableOf(problem.Key))
	}
	return worker, err
}

// REST parses only where the API is served, which a health check needs even if the worker has a file of its own.
func (e Environment) REST() (REST, error) {
	properties, _, err := e.properties()
	if err != nil {
		return REST{}, err
	}
	properties[authKey] = "none"
	delete(properties, "rest.advertised.listener") // plain HTTP, if there is any, asks for no certificate
	w := &Worker{}
	resolved, err := w.startProviders(properties)
	if err != nil {
		return REST{}, err
	}
	found := restRows.parse(resolved.properties, w)
	w.REST.complete(found)
	resolved.report(found)
	return w.REST, found.err()
}

// properties also tells which variable set each.
func (e Environment) properties() (properties, variables map[string]string, err error) {
	properties, variables = maps.Clone(imageDefaults), map[string]string{}
	mounted, err := ReadProperties(e.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	maps.Copy(properties, mounted)
	address := e.Address
	for _, variable := range e.Variables {
		name, value, _ := strings.Cut(variable, "=")
		key := propertyOf(name, value)
		if name == "HOST_NAME" && value != "" {
			address = value
		}
		if key == "" || debeziumVariables[variables[key]] != "" {
			continue
		}
		if properties[key], err = unescape(key, value); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
		variables[key] = name
	}
	return properties, variables, listenEverywhere(properties, address)
}

var (
	// underscores follows Confluent's image.
	underscores = strings.NewReplacer("___", "-", "__", "_", "_", ".")
	// emptyHost finds a listener that Connect binds to all interfaces.
	emptyHost = regexp.MustCompile(`://(:\d)`)
)

// propertyOf gives the property that a variable sets, if any.
func propertyOf(name, value string) string {
	key, prefixed := strings.CutPrefix(name, variablePrefix)
	switch {
	// Kubernetes sets NAME_PORT for each service, so one that is called rest or connect-rest would set ours.
	case strings.HasSuffix(name, "_PORT") && strings.HasPrefix(value, "tcp://"):
		return ""
	// An empty variable is mostly one that compose could not fill in, but an empty value of these means something.
	case strings.TrimSpace(value) == "" && !slices.ContainsFunc([]string{"_LISTENERS", "_ALGORITHM", "_PATTERN"}, func(end string) bool { return strings.HasSuffix(name, end) }):
		return ""
	case prefixed:
		return underscores.Replace(strings.ToLower(key))
	}
	return debeziumVariables[name]
}

// variableOf gives the usual variable for a property.
func variableOf(key string) string {
	for name, property := range debeziumVariables {
		if property == key {
			return name
		}
	}
	return variablePrefix + strings.ToUpper(strings.NewReplacer("-", "___", "_", "__", ".", "_").Replace(key))
}

// bareLineBreak finds a line break that no backslash continues.
var bareLineBreak = regexp.MustCompile(`\\.|\\\r?\n|\r?\n`)

// unescape reads a value as Connect would, since both images copy it into a properties file. Our own password is taken as it is.
func unescape(key, value string) (string, error) {
	if key == passwordKey || !strings.Contains(value, `\`) {
		return value, nil
	}
	line := bareLineBreak.ReplaceAllStringFunc(strings.ReplaceAll(strings.TrimSpace(value), "\r\n", "\n"), func(found string) string {
		if found == "\n" {
			return `\n`
		}
		return found
	})
	decoded, err := decodeProperties([]byte("value=" + line + "\n"))
	if err != nil {
		return "", errors.New(`it is read as a value of a properties file, so write a backslash as \\`)
	}
	return decoded["value"], nil
}

// listenEverywhere gives the listeners the meaning that they have in Connect, and an address that other containers can reach.
func listenEverywhere(properties map[string]string, address string) error {
	if !isSet(properties, listenersKey) {
		port := cmp.Or(strings.TrimSpace(properties[restPortKey]), "8083")
		properties[listenersKey] = "http://" + net.JoinHostPort(allInterfaces, port)
		if _, err := parseListener(properties[listenersKey]); err != nil {
			return errors.New("REST_PORT or CONNECT_REST_PORT is not a port; use a whole number up to 65535")
		}
		delete(properties, restPortKey)
	}
	for _, key := range []string{listenersKey, adminListenersKey} {
		if isSet(properties, key) {
			properties[key] = emptyHost.ReplaceAllString(properties[key], "://"+allInterfaces+"$1")
		}
	}
	if !isSet(properties, advertisedHostKey) && strings.Contains(properties[listenersKey], "://"+allInterfaces+":") {
		properties[advertisedHostKey] = address
	}
	return nil
}
