package cli

import (
	"errors"
	"fmt"

	"github.com/binwire/binwire/internal/config"
)

// readConnectors reads the files that a worker starts with, and validates them before anything is stored.
func readConnectors(paths []string, settings *config.Worker) ([]config.Definition, error) {
	return readDefinitions(paths, func(definition config.Definition) error {
		_, err := config.ParseConnector(definition.Properties, settings)
		return err
	})
}

// readDefinitions reports the problems of all files at once.
func readDefinitions(paths []string, check func(config.Definition) error) ([]config.Definition, error) {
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
		if err := check(definition); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", path, definition.Lines.Locate(err)))
		} else if other, taken := pathOf[definition.Name]; taken {
			problems = append(problems, fmt.Errorf("%s: %s defines the connector %q too; rename one of them", path, other, definition.Name))
		}
		pathOf[definition.Name] = path
		definitions = append(definitions, definition)
	}
	return definitions, errors.Join(problems...)
}
