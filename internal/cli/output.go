package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"
)

// output prints a command's results: as text for people or, with --json, as one document.
type output struct {
	command *cobra.Command
	json    bool
}

// outputFlag gives a command --json.
func outputFlag(command *cobra.Command) *output {
	o := &output{command: command}
	command.Flags().BoolVar(&o.json, "json", false, "print the result as JSON")
	return o
}

// say prints a line for people.
func (o *output) say(format string, arguments ...any) {
	if !o.json {
		o.command.Println(printableLines(fmt.Sprintf(format, arguments...)))
	}
}

// table prints rows for people, in columns.
func (o *output) table(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(printable(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			cell = printable(cell)
			line.WriteString(cell + strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)+2))
		}
		o.say("%s", strings.TrimRight(line.String(), " "))
	}
}

// result prints the document that --json asks for.
func (o *output) result(value any) error {
	if !o.json {
		return nil
	}
	return writeJSON(o.command.OutOrStdout(), value)
}

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(escapingWriter{out, printableJSON})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
