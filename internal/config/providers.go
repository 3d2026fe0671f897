package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
)

// Providers are a worker's config providers, by the names that references use.
type Providers map[string]provider

// A provider looks up what a reference stands for. Its errors quote nothing that it has read.
type provider interface {
	lookUp(path, key string) (string, error)
	isLimited() bool
}

const (
	providersKey    = "config.providers"
	providerPackage = "org.apache.kafka.common.config.provider."
)

// providerRows only describe the properties: startProviders reads them before any others, which may hold references.
var providerRows = table[Worker]{
	honour(providersKey, "", "the names of the [config providers](security.md#config-providers) that fill in ${name:path:key} and ${name:key}",
		anyText[Worker]()),
	providerRow("class", "FileConfigProvider, DirectoryConfigProvider or EnvVarConfigProvider, of "+strings.TrimSuffix(providerPackage, ".")),
	providerRow("param.allowed.paths", "the absolute paths below which a file or directory provider may read; unset, anywhere"),
	providerRow("param.allowlist.pattern", "a regular expression for the whole names of the variables that an environment provider may read; unset, all"),
}

func providerRow(option, about string) property[Worker] {
	return honourEach(providersKey+".*."+option, about, readElsewhere[Worker])
}

// startProviders sets up the providers that a worker's properties name, and fills in the references among those.
func (w *Worker) startProviders(properties map[string]string) (*resolution, error) {
	found := &findings{given: properties}
	for _, name := range commaList(properties[providersKey]) {
		if w.Providers == nil {
			w.Providers = Providers{}
		}
		w.Providers[name] = parseProvider(providersKey+"."+name+".", found)
	}
	if err := found.err(); err != nil {
		return nil, err
	}
	return w.Providers.resolve(properties), nil
}

func parseProvider(prefix string, found *findings) (parsed provider) {
	var err error
	limit := prefix + "param.allowed.paths"
	switch class := strings.TrimSpace(found.given[prefix+"class"]); strings.TrimPrefix(class, providerPackage) {
	case "FileConfigProvider":
		var allowed Paths
		allowed, err = allowedPaths(found.given[limit])
		parsed = fileProvider{allowed}
	case "DirectoryConfigProvider":
		var allowed Paths
		allowed, err = allowedPaths(found.given[limit])
		parsed = directoryProvider{allowed}
	case "EnvVarConfigProvider":
		limit = prefix + "param.allowlist.pattern"
		parsed, err = newEnvironmentProvider(found.given, limit)
	default:
		found.refuse(prefix+"class", "binwire runs no Java classes, and has three providers built in; use "+
			providerPackage+"FileConfigProvider, DirectoryConfigProvider or EnvVarConfigProvider")
		return nil
	}
	if err != nil {
		found.refuse(limit, err.Error())
	}
	for key := range found.given {
		// Left unused, a misspelt limit would let the provider read everything.
		if strings.HasPrefix(key, prefix) && key != prefix+"class" && key != limit && !strings.HasSuffix(key, ".plugin.version") {
			found.refuse(key, "this provider has no such property; did you mean "+limit+"?")
		}
	}
	return parsed
}

// fileProvider reads keys of properties files.
type fileProvider struct{ allowed Paths }

func (p fileProvider) lookUp(path, key string) (string, error) {
	if path == "" {
		return "", errors.New("write it as ${provider:file:key}")
	}
	text, err := readProvided(p.allowed, path)
	if err != nil {
		return "", err
	}
	properties, err := decodeProperties(text)
	if err != nil {
		return "", errors.New("the file cannot be read as Java properties; write a backslash as \\\\, and other characters as UTF-8")
	}
	value, found := properties[key]
	if !found {
		return "", errors.New("the file has no such key")
	}
	return value, nil
}

func (p fileProvider) isLimited() bool { return p.allowed != nil }

// directoryProvider reads whole files, as Kubernetes and Docker mount secrets.
type directoryProvider struct{ allowed Paths }

func (p directoryProvider) lookUp(path, key string) (string, error) {
	if path == "" || key != filepath.Base(key) {
		return "", errors.New("write it as ${provider:directory:file}, with no slash in the file's name")
	}
	text, err := readProvided(p.allowed, filepath.Join(path, key))
	// Editors and echo end a file with a line break, which is no part of a password.
	return strings.TrimRight(string(text), "\r\n"), err
}

func (p directoryProvider) isLimited() bool { return p.allowed != nil }

// readProvided reads a file that is among the allowed ones. Without any, all are.
func readProvided(allowed Paths, path string) ([]byte, error) {
	if len(allowed) > 0 && !allowed.Hold(path) {
		return nil, errors.New("the provider's allowed.paths do not cover that file")
	}
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadText(file)
}

// environmentProvider reads variables. Without a pattern, it reads any.
type environmentProvider struct{ allowed *regexp2.Regexp }

func newEnvironmentProvider(given map[string]string, key string) (provider, error) {
	expression, limited := given[key]
	if !limited {
		return environmentProvider{}, nil
	}
	allowed, err := compilePattern(strings.TrimSpace(expression), 0)
	if err != nil {
		return nil, fmt.Errorf("write a Java regular expression: %w", err)
	}
	return environmentProvider{allowed}, nil
}

func (p environmentProvider) lookUp(path, name string) (string, error) {
	if path != "" {
		return "", errors.New("write it as ${provider:VARIABLE}")
	}
	if p.allowed != nil {
		if matches, _ := p.allowed.MatchString(name); !matches {
			return "", errors.New("the provider's allowlist.pattern does not cover that variable")
		}
	}
	value, found := os.LookupEnv(name)
	if !found {
		return "", errors.New("the worker's environment has no such variable")
	}
	return value, nil
}

func (p environmentProvider) isLimited() bool { return p.allowed != nil }

// Unlimited names the providers that read whatever the process can.
func (providers Providers) Unlimited() (names []string) {
	for name, p := range providers {
		if !p.isLimited() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
