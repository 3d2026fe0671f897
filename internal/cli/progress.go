package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/worker"
)

// progressBar shows a snapshot on one line of a terminal.
type progressBar struct {
	// out is nil if there is no terminal to draw on.
	out   io.Writer
	shown bool
}

func newProgressBar(out io.Writer) *progressBar {
	if !isTerminal(out) {
		return &progressBar{}
	}
	return &progressBar{out: out}
}

// follow shows the snapshots of a worker's connectors as one, until ctx ends.
func (b *progressBar) follow(ctx context.Context, w *worker.Worker) {
	if b.out == nil {
		return
	}
	defer b.show(nil)
	shown := map[string]bool{}
	for ticks := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		connectors, _ := w.Connectors() // a worker that has not started has none
		var all *connector.SnapshotReport
		for _, c := range connectors {
			if report := c.Health.Snapshot; report != nil && !c.HasFailed() && (report.Running || shown[c.Name]) {
				all, shown[c.Name] = cmp.Or(all, &connector.SnapshotReport{}), true
				all.Running, all.Tables = all.Running || report.Running, append(all.Tables, report.Tables...)
			}
		}
		if b.show(all); !b.shown {
			clear(shown)
		}
	}
}

// show ends the line once no snapshot is running. It leaves the cursor at the line's start, so other output overwrites the bar.
func (b *progressBar) show(report *connector.SnapshotReport) {
	switch {
	case b.out == nil:
	case report != nil && report.Running:
		_, _ = fmt.Fprint(b.out, progressLine(report), eraseRest, "\r") // a terminal that has gone is no reason to stop
		b.shown = true
	case b.shown && report != nil:
		_, _ = fmt.Fprint(b.out, progressLine(report), eraseRest, "\n")
		b.shown = false
	case b.shown:
		_, _ = fmt.Fprint(b.out, eraseRest)
		b.shown = false
	}
}

func progressLine(report *connector.SnapshotReport) string {
	const width = 24
	var rows, estimate, seconds int64
	for _, table := range report.Tables {
		rows, estimate = rows+table.Rows, estimate+table.Estimate
		if table.SecondsLeft != nil {
			seconds = max(seconds, *table.SecondsLeft)
		}
	}
	var left string
	if seconds > 0 {
		left = fmt.Sprintf(", %v left", time.Duration(seconds)*time.Second)
	}
	percent := 100
	if report.Running {
		percent = int(min(100*rows/max(estimate, 1), 99))
	}
	filled := percent * width / 100
	return fmt.Sprintf("snapshot [%s%s] %3d%% %d rows%s", strings.Repeat("#", filled), strings.Repeat("-", width-filled), percent, rows, left)
}
