package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/internal/rest"
	"github.com/binwire/binwire/internal/worker"
)

func statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show each connector's state, worker, lag and rate, or all about one",
		Long: "Show the connectors of a worker's whole cluster. With a name, also show that connector's error and the way on,\n" +
			"its warnings, its diverged tables and its snapshot.\n\n" +
			"The exit status is 1 if a connector that is shown has FAILED.",
		Example: "  binwire status\n" +
			"  binwire status shop\n" +
			"  BINWIRE_URL=https://cdc.internal:8083 BINWIRE_USER=admin BINWIRE_PASSWORD=... binwire status --json",
		Args: withUsage(cobra.MatchAll(cobra.MaximumNArgs(1), noneEmpty)),
	}
	url, out := workerFlags(command), outputFlag(command)
	command.ValidArgsFunction = url.completeName
	command.RunE = func(command *cobra.Command, names []string) error {
		api, err := url.client()
		if err != nil {
			return err
		}
		var overview rest.Overview
		if err := api.call(command.Context(), http.MethodGet, "/overview", nil, &overview); err != nil {
			return err
		}
		if len(names) > 0 {
			return showConnector(command.Context(), api, out, overview, names[0])
		}
		out.showOverview(overview)
		return out.verdict(overview, overview.Connectors...)
	}
	return command
}

// verdict ends the command with its document, and with a failure if any of the connectors has failed.
func (o *output) verdict(document any, connectors ...rest.ConnectorSummary) error {
	err := o.result(document)
	if err == nil && slices.ContainsFunc(connectors, func(c rest.ConnectorSummary) bool { return c.State == worker.Failed }) {
		return withStatus(exitFailure, nil)
	}
	return err
}

func (o *output) showOverview(overview rest.Overview) {
	if len(overview.Connectors) == 0 {
		o.say("There are no connectors; binwire apply FILE creates one.")
	} else {
		o.table(summaryRows(overview.Connectors...))
	}
	for _, w := range overview.Workers {
		if w.Trouble != "" {
			o.say("Worker %s: %s", printable(w.ID), printable(w.Trouble))
		}
	}
}

func summaryRows(connectors ...rest.ConnectorSummary) [][]string {
	rows := [][]string{{"NAME", "STATE", "WORKER", "LAG", "ROWS/S", "NOTE"}}
	for _, c := range connectors {
		lag, rate := "-", "-"
		if c.Figures != nil && c.LagSeconds != nil {
			lag = span(*c.LagSeconds)
		}
		if c.Figures != nil && c.State == worker.Running {
			rate = figure(c.RowsPerSecond)
		}
		rows = append(rows, []string{c.Name, string(c.State), c.Worker, lag, rate, noteOn(c)})
	}
	return rows
}

// noteOn is what is most worth knowing of a connector, in a few words.
func noteOn(c rest.ConnectorSummary) string {
	const mostRunes = 80
	switch cause := []rune(firstLine(c.Trace)); {
	case c.Silent:
		return "its worker does not answer"
	case len(cause) > mostRunes:
		return string(cause[:mostRunes]) + "…"
	case len(cause) > 0:
		return string(cause)
	case c.Snapshot != nil && c.Snapshot.Paused:
		return "snapshot paused"
	case c.Snapshot != nil && c.Snapshot.Running:
		return fmt.Sprintf("snapshot: %d of %d tables, %d rows", c.Snapshot.TablesDone, c.Snapshot.Tables, c.Snapshot.RowsDone)
	case c.Warnings == 1:
		return "1 warning"
	case c.Warnings > 1:
		return fmt.Sprint(c.Warnings, " warnings")
	}
	return ""
}

// figure has a decimal only where that tells something.
func figure(value float64) string {
	if value < 10 {
		return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0")
	}
	return strconv.FormatFloat(value, 'f', 0, 64)
}

func span(seconds float64) string {
	const day = 24 * 60 * 60
	switch {
	case seconds < 60:
		return figure(seconds) + "s"
	case seconds < 2*day:
		return (time.Duration(seconds) * time.Second).String()
	}
	return figure(seconds/day) + " days"
}

func showConnector(ctx context.Context, api *client, out *output, overview rest.Overview, name string) error {
	i := slices.IndexFunc(overview.Connectors, func(c rest.ConnectorSummary) bool { return c.Name == name })
	if i < 0 {
		return withStatus(exitNotFound, fmt.Errorf("%s has no connector %q; binwire status lists those that it has", api.base, name))
	}
	latest, err := api.latestStatus(ctx, name)
	if err != nil {
		return err
	}
	document := struct {
		rest.ConnectorSummary
		Status json.RawMessage `json:"status"`
	}{overview.Connectors[i], latest}
	var status connectorStatus
	if err := json.Unmarshal(document.Status, &status); err != nil {
		return err
	}
	out.showSummary(document.ConnectorSummary)
	out.showDetails(name, status)
	return out.verdict(document, document.ConnectorSummary)
}

// latestStatus asks the owner, since other workers learn of a change a moment later. While the owner or Kafka is down,
// what was last reported has to do.
func (c *client) latestStatus(ctx context.Context, name string) (status json.RawMessage, err error) {
	const ownerWait = 2 * time.Second
	brief, cancel := context.WithTimeout(ctx, ownerWait)
	defer cancel()
	if err = c.call(brief, http.MethodGet, connectorPath(name, "/status/current"), nil, &status); err != nil {
		err = c.call(ctx, http.MethodGet, connectorPath(name, "/status"), nil, &status)
	}
	return status, err
}

func (o *output) showSummary(c rest.ConnectorSummary) {
	brief := c
	brief.Trace, brief.Snapshot, brief.Warnings = "", nil, 0 // these follow in full
	if o.table(summaryRows(brief)); c.Figures != nil && c.PurgeSeconds != nil {
		o.say("\nMySQL may purge its position in %s.", span(*c.PurgeSeconds))
	}
	if c.Trace != "" {
		o.say("\nError:\n  %s", strings.ReplaceAll(strings.TrimSpace(c.Trace), "\n", "\n  "))
	}
	if wayOn := wayOn(c.Name, c.State); wayOn != "" {
		o.say("\n%s", wayOn)
	} else if c.State == worker.Restarting {
		o.say("\nIt keeps trying, and goes on by itself once the cause is gone.")
	}
}

func (o *output) showDetails(name string, status connectorStatus) {
	o.list("Diverged tables, which binwire verify "+shellWord(name)+" --repair puts right:", pairs(status.Diverged))
	o.list("Warnings:", status.Warnings)
	o.list("Tables whose foreign keys change rows without an event:", pairs(status.Cascades))
	o.list("Properties that have no effect:", status.Unused)
	o.list("Properties that have newer names:", pairs(status.Renamed))
	if status.Snapshot != nil {
		o.say("")
		o.showSnapshot(status.Snapshot)
	}
}

func (o *output) list(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	o.say("\n%s", heading)
	for _, item := range items[:min(len(items), mostListed)] {
		o.say("  %s", printable(item))
	}
	o.sayUnlisted(len(items))
}

func pairs[V any](values map[string]V) (lines []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, fmt.Sprintf("%s: %v", key, values[key]))
	}
	return lines
}
