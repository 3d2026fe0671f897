package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/doctor"
)

func doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor CONNECTOR_FILE [--worker FILE.properties]",
		Short: "Check a connector, its MySQL server and Kafka before a first start",
		Long: "Check a connector's properties, the connection to MySQL, grants, binlog settings, server id, filters, keys and the\n" +
			"schema registry. With --worker, check Kafka too: its listeners, ACLs, replication and size limit.\n\n" +
			"Every finding is printed with the statement, command or property that fixes it. Nothing is changed on any server.\n" +
			"The exit status is 1 if there is a fault, and 0 if there are only warnings.",
		Example: "  binwire doctor connector.json\n" +
			"  binwire doctor connector.json --worker worker.properties\n" +
			"  binwire doctor connector.json --json | jq -r '.findings[].fix.steps[] | select(.kind == \"sql\").text'",
		Args: withUsage(cobra.ExactArgs(1)),
	}
	out := outputFlag(command)
	workerFile := command.Flags().String("worker", "", "the properties file of the worker that is to run the connector")
	command.RunE = func(command *cobra.Command, paths []string) error {
		definition, err := config.ReadConnector(paths[0])
		patient := doctor.Patient{Properties: definition.Properties, FileErr: err}
		if *workerFile != "" {
			patient.Worker, patient.WorkerErr = readAnyWorker(*workerFile, definition)
		}
		report := doctor.Examine(command.Context(), patient)
		if err := command.Context().Err(); err != nil {
			return fmt.Errorf("the examination was interrupted: %w", err)
		}
		diagnosis{out, paths[0], definition}.print(report)
		if err := out.result(report); err != nil || report.Faults == 0 {
			return err
		}
		return withStatus(exitFailure, nil)
	}
	return command
}

// readAnyWorker reads a distributed worker's properties, or a standalone one's, which it names without keeping the name.
func readAnyWorker(path string, definition config.Definition) (*config.Worker, error) {
	settings, err := config.ReadWorker(path)
	if err == nil {
		return settings, nil
	}
	if given, _ := config.ReadProperties(path); given["group.id"] != "" || given["offset.storage.file.filename"]+given["standalone.id"] == "" {
		return nil, err
	}
	if settings, err = config.ReadStandalone(path); err != nil {
		return nil, err
	}
	id := settings.Standalone.ID
	if id == "" {
		file, err := filepath.Abs(settings.Standalone.OffsetsFile + idFileSuffix)
		if err != nil {
			return nil, err
		}
		kept, _ := os.ReadFile(file) // there is none before a first start
		if id = trimID(kept); id == "" {
			if id, err = deriveID(file, []config.Definition{definition}); err != nil {
				return nil, err
			}
		}
	}
	if err := settings.NameStandalone(id); err != nil {
		return nil, err
	}
	return settings, nil
}

// diagnosis prints a report on a connector's file.
type diagnosis struct {
	out  *output
	path string
	file config.Definition
}

var stateLabels = map[doctor.State]string{doctor.Passed: "ok", doctor.State(doctor.Fault): "FAULT"}

func (d diagnosis) print(report *doctor.Report) {
	var rows [][]string
	skipped := 0
	for _, check := range report.Checks {
		label, special := stateLabels[check.State]
		if !special {
			label = string(check.State)
		}
		if rows = append(rows, []string{label, check.Title, check.Detail}); check.State == doctor.Skipped {
			skipped++
		}
	}
	d.out.table(rows)
	for _, finding := range report.Findings {
		d.printFinding(finding)
	}
	d.out.say("\nFaults: %d. Warnings: %d. Checks skipped in whole or in part: %d.", report.Faults, report.Warnings, skipped)
}

// printFinding keeps each text to its line, so that no name can pass for a step.
func (d diagnosis) printFinding(finding doctor.Finding) {
	place := ""
	if line := d.file.Lines[finding.Property]; line > 0 {
		place = fmt.Sprintf("  %s:%d", d.path, line)
	}
	d.out.say("\n%s [%s]%s\n  %s", strings.ToUpper(string(finding.Level)), finding.ID, printable(place), printable(finding.Message))
	for _, subject := range finding.Subjects {
		d.out.say("  - %s", printable(subject))
	}
	if finding.MoreSubjects > 0 {
		d.out.say("  - and %d more", finding.MoreSubjects)
	}
	d.out.say("  Fix: %s", printable(finding.Fix.Advice))
	for i, step := range finding.Fix.Steps {
		if i == 0 || step.Kind != finding.Fix.Steps[i-1].Kind {
			d.out.say("    %s", printable(d.heading(step.Kind)))
		}
		d.out.say("      %s", printable(d.stepText(step)))
	}
}

func (d diagnosis) heading(kind doctor.StepKind) string {
	return map[doctor.StepKind]string{
		doctor.SQL: "On MySQL, as an administrator:", doctor.OptionFile: "In my.cnf, under [mysqld]:", doctor.Shell: "In a shell:",
		doctor.ConnectorProperty: "In " + d.path + ":", doctor.WorkerProperty: "In the worker's properties:", doctor.BrokerProperty: "In the broker's properties:",
	}[kind]
}

// stepText writes a connector's property as its file has to have it.
func (d diagnosis) stepText(step doctor.Step) string {
	switch {
	case step.Kind != doctor.ConnectorProperty:
		return step.Text
	case !d.file.FromJSON:
		return strings.ReplaceAll(step.Text, `\`, `\\`)
	}
	key, _ := json.Marshal(step.Key) // a string always can be
	value, _ := json.Marshal(step.Value)
	return string(key) + ": " + string(value)
}
