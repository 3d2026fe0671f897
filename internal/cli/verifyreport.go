package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/binwire/binwire/internal/verify"
)

// eachDifference holds one page at a time, since there may be millions.
func (v *verification) eachDifference(ctx context.Context, visit func(*verify.Difference) error) error {
	for number := 0; ; {
		var page verify.Page
		if err := v.worker.call(ctx, http.MethodGet, fmt.Sprintf("%s/differences?id=%s&page=%d", v.path, v.report.ID, number), nil, &page); err != nil {
			return err
		}
		for i := range page.Differences {
			if err := visit(&page.Differences[i]); err != nil {
				return err
			}
		}
		if page.Next <= number {
			return nil
		}
		number = page.Next
	}
}

func (v *verification) print(ctx context.Context) error {
	stdout := bufio.NewWriter(v.out.command.OutOrStdout())
	write := v.printText
	if v.out.json {
		write = v.printJSON
	}
	return errors.Join(write(ctx, stdout), stdout.Flush())
}

// printText and printJSON leave the failure of a write to the next, or to the flush.
func (v *verification) printText(ctx context.Context, stdout *bufio.Writer) error {
	err := v.eachDifference(ctx, func(d *verify.Difference) error {
		line := fmt.Sprintf("%s %s %s", d.Kind, d.Table, d.Key)
		if len(d.Columns) > 0 {
			line += " (" + strings.Join(d.Columns, ", ") + ")"
		}
		if d.Count > 1 {
			line += fmt.Sprintf(" (%d times)", d.Count)
		}
		_, err := stdout.WriteString(printable(line) + "\n")
		return err
	})
	for i := 0; i < len(v.report.Tables) && err == nil; i++ {
		_, err = stdout.WriteString(printable(summarize(&v.report.Tables[i])) + "\n")
	}
	return err
}

func summarize(t *verify.TableReport) string {
	switch t.Verdict {
	case verify.Unknown:
		return t.Table + ": cannot tell"
	case verify.Equal:
		return fmt.Sprintf("%s: equal, %d rows", t.Table, t.Rows)
	}
	counts := fmt.Sprintf("%d missing, %d extra and %d different, of %d rows", t.Missing, t.Extra, t.Different, t.Rows)
	if t.Verdict == verify.Repaired {
		return t.Table + ": repaired " + counts
	}
	return t.Table + ": " + counts
}

func (v *verification) printJSON(ctx context.Context, stdout *bufio.Writer) error {
	var report bytes.Buffer
	if err := writeJSON(&report, v.report); err != nil {
		return err
	}
	_, _ = stdout.WriteString(strings.TrimSuffix(report.String(), "\n}\n") + ",\n  \"differences\": [")
	encoder, separator := json.NewEncoder(escapingWriter{&report, printableJSON}), "\n    "
	encoder.SetEscapeHTML(false)
	err := v.eachDifference(ctx, func(d *verify.Difference) error {
		if report.Reset(); encoder.Encode(d) != nil {
			return errors.New("a difference cannot be written as JSON")
		}
		_, err := stdout.WriteString(separator + strings.TrimSuffix(report.String(), "\n"))
		separator = ",\n    "
		return err
	})
	if err == nil {
		_, err = stdout.WriteString("\n  ]\n}\n")
	}
	return err
}

// explain gives the reasons and the notes.
func (v *verification) explain() {
	say := func(format string, arguments ...any) {
		v.tell("binwire: " + printable(fmt.Sprintf(format, arguments...)) + "\n")
	}
	for _, t := range v.report.Tables {
		for _, note := range t.Notes {
			say("%s: %s", t.Table, note)
		}
		if t.Verdict == verify.Unknown {
			say("cannot tell whether %s equals its topic: %s", t.Table, t.Reason)
		} else if t.Reason != "" {
			say("%s: %s", t.Table, t.Reason)
		}
	}
	if v.report.Reason != "" {
		say("the verification did not finish: %s", v.report.Reason)
	}
}
