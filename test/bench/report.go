package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
)

// report prints every result, then binwire's ratio to each other contender.
func report(out io.Writer, results []result) error {
	var text strings.Builder
	fmt.Fprintf(&text, "\nMySQL, Kafka and the contender share %d cores. Every run published every row exactly once.\n\n", runtime.NumCPU())
	fmt.Fprintf(&text, "%-22s %-17s %9s %5s %9s %14s %13s\n", "workload", "contender", "rows", "runs", "rows/s", "CPU s/million", "peak RSS MiB")
	for _, r := range results {
		fmt.Fprintf(&text, "%-22s %-17s %9d %5d %9.0f %14.1f %13.0f\n",
			r.workload, r.contender, r.rows, r.runs, r.rowsPerSecond(), r.cpuPerMillion(), r.peakMiB)
	}
	text.WriteString("\n")
	for _, us := range results {
		for _, them := range results {
			if us.contender == ours && them.contender != ours && us.workload == them.workload {
				fmt.Fprintf(&text, "%-22s binwire is %4.1fx as fast as %-17s with 1/%.1f of the CPU and 1/%.0f of the memory\n",
					us.workload, us.rowsPerSecond()/them.rowsPerSecond(), them.contender+",",
					them.cpuPerMillion()/us.cpuPerMillion(), them.peakMiB/us.peakMiB)
			}
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}
