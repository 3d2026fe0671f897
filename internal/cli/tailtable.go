package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/binwire/binwire/envelope"
)

// cellWidth is the most that is shown of one value, in a terminal's columns.
const cellWidth = 40

// tablePrinter prints changes in columns. It cannot see the rows to come, so columns widen as they have to,
// and the heading is repeated whenever it no longer fits.
type tablePrinter struct {
	out io.Writer
	// title and heading are those that were printed last.
	title   string
	heading []string
	widths  []int
}

func (p *tablePrinter) print(e *envelope.Event) error {
	heading, cells := []string{"time", "operation"}, []string{e.Time.Local().Format(time.TimeOnly), e.Op.String()}
	for i, field := range e.Row() {
		cell := cellOf(field.String())
		if e.After != nil && i < len(e.Before) && (e.Before[i].String() != field.String() || (e.Before[i].Value == nil) != (field.Value == nil)) {
			cell = cellOf(e.Before[i].String()) + " → " + cell
		}
		heading, cells = append(heading, cellOf(field.Name)), append(cells, cell)
	}
	var text strings.Builder
	title := printable(e.Database + "." + e.Table)
	other := title != p.title || !slices.Equal(heading, p.heading)
	if other {
		p.widths = make([]int, len(heading))
		p.widen(heading)
	}
	if p.widen(cells) || other {
		if p.title != "" {
			text.WriteString("\n")
		}
		fmt.Fprintln(&text, title)
		p.title, p.heading = title, heading
		p.writeLine(&text, heading)
	}
	p.writeLine(&text, cells)
	_, err := io.WriteString(p.out, text.String())
	return err
}

// widen leaves some room, or every few rows would need a new heading.
func (p *tablePrinter) widen(cells []string) (widened bool) {
	const step = 4
	for i, cell := range cells {
		if width := uniseg.StringWidth(cell); width > p.widths[i] {
			p.widths[i], widened = (width+step-1)/step*step, true
		}
	}
	return widened
}

func (p *tablePrinter) writeLine(text *strings.Builder, cells []string) {
	for i, cell := range cells {
		if text.WriteString(cell); i < len(cells)-1 {
			text.WriteString(strings.Repeat(" ", p.widths[i]-uniseg.StringWidth(cell)+2))
		}
	}
	text.WriteString("\n")
}

func cellOf(value string) string {
	const mostBytes = 32 * cellWidth // so a huge value is not measured to its end
	shown := printable(value[:min(len(value), mostBytes)])
	for rest, width, state := shown, 0, -1; rest != ""; {
		cut := len(shown) - len(rest)
		var more int
		_, rest, more, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if width += more; width > cellWidth || rest == "" && len(value) > mostBytes {
			return shown[:cut] + "…"
		}
	}
	return shown
}
