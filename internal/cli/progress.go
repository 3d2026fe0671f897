package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/binwire/binwire/connector"
)

// progressBar shows a snapshot on one line of a terminal.
type progressBar struct {
	// out is nil if there is no terminal to draw on.
	out   io.Writer
	shown bool
}

func newProgressBar(out *os.File) *progressBar {
	if !term.IsTerminal(int(out.Fd())) {
		return &progressBar{}
	}
	return &progressBar{out: out}
}

// show ends the line once no snapshot is running. It leaves the cursor at the line's start, so other output overwrites the bar.
func (b *progressBar) show(report *connector.SnapshotReport) {
	const eraseRest = "\x1b[K"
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
	}
}

func progressLine(report *connector.SnapshotReport) string {
	const width = 24
	var rows, estimate int64
	var left string
	for _, table := range report.Tables {
		rows, estimate = rows+table.Rows, estimate+table.Estimate
		if table.SecondsLeft != nil && report.Running {
			left = fmt.Sprintf(", %v left", time.Duration(*table.SecondsLeft)*time.Second)
		}
	}
	percent := 100
	if report.Running {
		percent = int(min(100*rows/max(estimate, 1), 99))
	}
	filled := percent * width / 100
	return fmt.Sprintf("snapshot [%s%s] %3d%% %d rows%s", strings.Repeat("#", filled), strings.Repeat("-", width-filled), percent, rows, left)
}
