package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/internal/verify"
)

// The exit statuses of verify, which are those of diff and cmp.
const exitDifferent, exitCannotTell = 1, 2

const (
	// verifyPoll is the longest pause between two looks at a verification, and verifyLine that between two lines of progress in a log.
	verifyPoll, verifyLine = 200 * time.Millisecond, 10 * time.Second
	// cancelTimeout bounds the call by which an interrupted command ends its verification.
	cancelTimeout = 5 * time.Second
)

func verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify NAME --url URL [--table db.table] [--repair]",
		Short: "Compare a connector's topics with its tables, and repair them",
		Long: "Compare what replaying each topic gives with its table at the same binlog position, while writes go on, and list the keys\n" +
			"that are missing, extra or different. The worker does the work.\n\n" +
			"Exit status:\n  0  they are equal, or have been repaired\n  1  they differ\n  2  it cannot tell, and says why",
		Example: "  binwire verify shop --url http://127.0.0.1:8083\n  binwire verify shop --table shop.orders --repair",
		Args:    withUsage(cobra.ExactArgs(1)),
	}
	url, out := workerFlags(command), outputFlag(command)
	command.ValidArgsFunction = url.completeName
	failsWith(command, exitCannotTell)
	var request verify.Request
	command.Flags().StringArrayVar(&request.Tables, "table", nil, "a table to compare, as db.table; it may be repeated (default all that are captured)")
	command.Flags().BoolVar(&request.Repair, "repair", false, "have the connector publish the differences, and wait until Kafka has them")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		worker, err := url.client()
		if err != nil {
			return err
		}
		v := &verification{worker: worker, path: connectorPath(arguments[0], "/verify"), out: out, stderr: command.ErrOrStderr()}
		return v.run(command.Context(), request)
	}
	return command
}

// verification follows one on a worker.
type verification struct {
	worker *client
	path   string
	out    *output
	stderr io.Writer
	report verify.Report
}

func (v *verification) run(ctx context.Context, request verify.Request) error {
	if err := v.worker.call(ctx, http.MethodPost, v.path, request, &v.report); err != nil {
		return err
	}
	if err := v.await(ctx); ctx.Err() != nil {
		return v.cancel(ctx)
	} else if err != nil {
		return err
	}
	if err := v.print(ctx); err != nil {
		return err
	}
	v.explain()
	switch v.report.Verdict {
	case verify.Equal, verify.Repaired:
		return nil
	case verify.Different:
		return withStatus(exitDifferent, nil)
	default:
		return withStatus(exitCannotTell, nil)
	}
}

// await shows progress on one line of a terminal, and otherwise on a line now and then.
func (v *verification) await(ctx context.Context) error {
	const eraseRest = "\x1b[K"
	terminal, shown := isTerminal(v.stderr), time.Time{}
	if terminal {
		defer v.tell(eraseRest)
	}
	for pause := verifyPoll / 8; v.report.State != verify.Done; pause = min(2*pause, verifyPoll) {
		if terminal {
			v.tell(verifyProgress(&v.report) + eraseRest + "\r")
		} else if time.Since(shown) >= verifyLine && v.report.Progress.Phase != verify.Waiting || v.report.Seconds >= verifyLine.Seconds() && shown.IsZero() {
			shown = time.Now()
			v.tell(verifyProgress(&v.report) + "\n")
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		var report verify.Report
		if err := v.worker.call(ctx, http.MethodGet, v.path+"?id="+v.report.ID, nil, &report); err != nil {
			return err
		}
		v.report = report
	}
	return nil
}

func (v *verification) tell(text string) {
	_, _ = io.WriteString(v.stderr, text) // a terminal that has gone is no reason to stop
}

func verifyProgress(report *verify.Report) string {
	p := &report.Progress
	line := fmt.Sprintf("verify: %s", printable(string(p.Phase)))
	if total := p.RowsEstimated + p.RecordsEstimated; p.Phase == verify.Reading && total > 0 {
		line += fmt.Sprintf(" %d%%", min(100*(p.Rows+p.Records)/total, 99))
	}
	if line += fmt.Sprintf(", %d rows, %d records", p.Rows, p.Records); report.Repair {
		line += fmt.Sprintf(", %d repaired", p.Repaired)
	}
	return line
}

func (v *verification) cancel(ctx context.Context) error {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer stop()
	if err := v.worker.call(ctx, http.MethodDelete, v.path+"?id="+v.report.ID, nil, nil); err != nil {
		return fmt.Errorf("interrupted, but the verification may go on: %w", err)
	}
	return errors.New("interrupted, and the verification is cancelled")
}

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
