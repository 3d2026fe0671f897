package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/worker"
)

const (
	actionCreate action = "create"
	actionUpdate action = "update"
	actionNone   action = "none"
)

func applyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "apply FILE...",
		Short: "Create or update connectors from files, and show the difference",
		Long: "Make the worker's connectors equal to the files, which hold Connect's JSON, flat or wrapped, or properties.\n" +
			"All are validated before any is applied. A connector whose config is equal already is left alone; any other\n" +
			"restarts, unless it is paused or stopped. Secrets are compared, but never shown.",
		Example: "  binwire apply shop.json\n" +
			"  binwire apply --dry-run connectors/*.json\n" +
			"  envsubst < shop.template.json | binwire apply /dev/stdin --json",
		Args: withUsage(cobra.MinimumNArgs(1)),
	}
	dryRun := command.Flags().Bool("dry-run", false, "validate and show the difference, but change nothing")
	managerFlags(command, func(ctx context.Context, m *manager, paths []string) error { return m.apply(ctx, paths, *dryRun) })
	return command
}

func (m *manager) apply(ctx context.Context, paths []string, dryRun bool) error {
	definitions, err := readDefinitions(paths, isNamed)
	var outcomes []*outcome
	if err == nil {
		outcomes, err = m.plan(ctx, paths, definitions)
	}
	if err != nil {
		return fmt.Errorf("nothing has been applied: %w", err)
	}
	for _, o := range outcomes {
		m.showPlan(o)
	}
	if dryRun {
		m.say("This was a dry run, so nothing has been applied.")
		return m.result(outcomes)
	}
	for i, o := range outcomes {
		if err := m.store(ctx, o.Action, definitions[i]); err != nil {
			o.err = fmt.Errorf("%s: %w", o.File, err)
		}
	}
	return m.finish(ctx, outcomes)
}

func isNamed(definition config.Definition) error {
	if definition.Name == "" {
		return errors.New(`the connector has no name; add the property "name"`)
	}
	return nil
}

// plan has the worker compare and validate each definition. It reports the problems of all at once.
func (m *manager) plan(ctx context.Context, paths []string, definitions []config.Definition) ([]*outcome, error) {
	var (
		outcomes []*outcome
		problems []error
	)
	for i, definition := range definitions {
		var difference struct {
			Exists   bool
			Changes  []config.Change
			Problems []struct{ Key, Message string }
		}
		if err := m.call(ctx, http.MethodPost, connectorPath(definition.Name, "/difference"), definition.Properties, &difference); err != nil {
			return nil, err
		}
		for _, problem := range difference.Problems {
			place := paths[i]
			if line := definition.Lines[problem.Key]; line > 0 {
				place += ": line " + strconv.Itoa(line)
			}
			problems = append(problems, fmt.Errorf("%s: %s", place, problem.Message))
		}
		o := &outcome{
			Name: definition.Name, File: paths[i], Action: actionUpdate, Changes: difference.Changes,
			goals: []worker.State{worker.Running, worker.Paused, worker.Stopped},
		}
		if !difference.Exists {
			o.Action = actionCreate
		} else if len(o.Changes) == 0 {
			o.Action = actionNone
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, errors.Join(problems...)
}

func (m *manager) store(ctx context.Context, action action, definition config.Definition) error {
	switch action {
	case actionCreate:
		body := map[string]any{"name": definition.Name, "config": definition.Properties, "initial_state": definition.InitialState}
		return m.call(ctx, http.MethodPost, "/connectors", body, nil)
	case actionUpdate:
		return m.call(ctx, http.MethodPut, connectorPath(definition.Name, "/config"), definition.Properties, nil)
	}
	return nil
}

func (m *manager) showPlan(o *outcome) {
	if o.Action == actionNone {
		m.say("%s: unchanged", o.Name)
		return
	}
	m.say("%s: %s from %s", o.Name, o.Action, printable(o.File))
	for _, change := range o.Changes {
		m.say("  %s", printable(describeChange(change)))
	}
}

func describeChange(change config.Change) string {
	switch {
	case change.From == nil:
		return "+ " + change.Key + " = " + shownValue(change.To)
	case change.To == nil:
		return "- " + change.Key + " = " + shownValue(change.From)
	case *change.From == *change.To:
		return "~ " + change.Key + " = " + shownValue(change.To) + " (changed)"
	}
	return "~ " + change.Key + " = " + shownValue(change.From) + " → " + shownValue(change.To)
}

// shownValue quotes a value whose ends could not be seen otherwise.
func shownValue(value *string) string {
	if value == nil || *value == "" {
		return `""`
	}
	if strings.TrimSpace(*value) != *value {
		return `"` + *value + `"`
	}
	return *value
}
