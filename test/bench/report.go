package main

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

// The goals, against tuned Debezium. One for speed also holds at goalShare of the machine's limit.
const (
	goalRatio, goalBulkRatio = 5, 10
	goalShare                = 0.85
	goalBulkCPU              = 15
	goalMiB                  = 128
	goalLatency              = 0.5
)

// outcomes are the results of all workloads.
type outcomes []result

// of returns a result without rows if the contender has not run.
func (o outcomes) of(workload, contender string) result {
	if i := slices.IndexFunc(o, func(r result) bool { return r.workload == workload && r.contender == contender }); i >= 0 {
		return o[i]
	}
	return result{}
}

// against is a result's rate as a multiple of another contender's, or NaN without that.
func (o outcomes) against(r result, contender string) float64 {
	return r.rowsPerSecond() / o.of(r.workload, contender).rowsPerSecond()
}

// report prints every result, and then how binwire stands to its goals and to the limits.
func report(out io.Writer, results outcomes) error {
	if len(results) == 0 {
		return nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nMySQL, Kafka and the contender share %d cores. Every run published every row exactly once.\n", runtime.NumCPU())
	text.WriteString("\nworkload\tcontender\trows\truns\trows/s\tCPU s/million\tpeak RSS MiB\n")
	for _, r := range results {
		fmt.Fprintf(&text, "%s\t%s\t%d\t%d\t%.0f\t%.2f\t%s\n", r.workload, r.contender, r.rows, r.runs, r.rowsPerSecond(), r.cpuPerMillion(), figure("%.0f", r.peakMiB))
	}
	text.WriteString("\nbinwire on\ttimes " + tuned + "\tits CPU\tof the limit: machine\tMySQL\tbroker\tgoals\n")
	for _, r := range results {
		if r.contender == ours {
			fmt.Fprintf(&text, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", r.workload, figure("%.1f", results.against(r, tuned)), figure("1/%.1f", results.thrift(r)),
				share(results.against(r, limit)), share(results.against(r, mysqlLimit)), share(results.against(r, brokerLimit)), results.verdict(r))
		}
	}
	heading := "\nwithout Kafka\tcontender\ttimes " + tuned + "\tof MySQL's limit\n"
	for _, r := range results {
		if r.local {
			fmt.Fprintf(&text, "%s%s\t%s\t%s\t%s\n", heading, r.workload, r.contender, figure("%.1f", results.against(r, tuned)), share(results.against(r, mysqlLimit)))
			heading = ""
		}
	}
	return writeColumns(out, text.String())
}

// thrift is how many times as much CPU tuned Debezium takes for a row.
func (o outcomes) thrift(r result) float64 {
	return o.of(r.workload, tuned).cpuPerMillion() / r.cpuPerMillion()
}

func (o outcomes) verdict(r result) string {
	ratio, goal, headline := o.against(r, tuned), float64(goalRatio), r.workload == bulkWorkload
	if headline {
		goal = goalBulkRatio
	}
	switch machine := o.of(r.workload, limit); {
	case r.peakMiB > goalMiB:
		return fmt.Sprintf("MISSED: over %d MiB", goalMiB)
	case math.IsNaN(ratio):
		return "-"
	case headline && o.thrift(r) < goalBulkCPU:
		return fmt.Sprintf("MISSED: over 1/%d of the CPU", goalBulkCPU)
	case ratio >= goal:
		return "held"
	case o.against(r, limit) >= goalShare:
		return "held, at the limit"
	default:
		return fmt.Sprintf("MISSED: under %.0fx, and the limit is at %s", goal, figure("%.1fx", o.against(machine, tuned)))
	}
}

// figure shows a dash for what has not been measured.
func figure(format string, value float64) string {
	if value > 0 {
		return fmt.Sprintf(format, value)
	}
	return "-"
}

func share(ratio float64) string { return figure("%.0f%%", math.Floor(100*ratio)) }

// writeColumns lines up the cells between tabs.
func writeColumns(out io.Writer, text string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text); err != nil {
		return err
	}
	return table.Flush()
}
