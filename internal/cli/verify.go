package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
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
		Use:   "verify NAME [--url URL] [--table db.table] [--repair]",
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
	terminal, shown := isTerminal(v.stderr), time.Time{}
	if terminal {
		defer v.tell(eraseRest)
	}
	for wait := verifyPoll / 8; v.report.State != verify.Done; wait = min(2*wait, verifyPoll) {
		if terminal {
			v.tell(verifyProgress(&v.report) + eraseRest + "\r")
		} else if time.Since(shown) >= verifyLine && v.report.Progress.Phase != verify.Waiting || v.report.Seconds >= verifyLine.Seconds() && shown.IsZero() {
			shown = time.Now()
			v.tell(verifyProgress(&v.report) + "\n")
		}
		if err := pause(ctx, wait); err != nil {
			return err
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
