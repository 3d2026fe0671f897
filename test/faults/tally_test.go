//go:build faults

package faults

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
)

// The least that a whole run has to inflict.
const leastInAll, leastOfEach = 200, 5

type cell struct {
	kind  *kind
	mode  mode
	phase phase
}

// tally counts the faults that have struck. One that strikes both modes counts once.
type tally struct {
	struck map[*kind]int
	cells  map[cell]int
}

func newTally() *tally { return &tally{struck: map[*kind]int{}, cells: map[cell]int{}} }

// count goes by the connectors' own offsets. A burst during which a snapshot ended counts for neither phase.
func (t *tally) count(b burst, before, after map[mode]phase) {
	for _, f := range b.faults {
		t.struck[f.kind]++
		for m, in := range before {
			if in == after[m] {
				t.cells[cell{f.kind, m, in}]++
			}
		}
	}
}

func (t *tally) total() (sum int) {
	for _, count := range t.struck {
		sum += count
	}
	return sum
}

func cellsOf(k *kind) (cells []cell) {
	for m := range modeCount {
		for in := range phaseCount {
			cells = append(cells, cell{k, m, in})
		}
	}
	return cells
}

// shortfall is what a whole run has left out.
func (t *tally) shortfall() (err error) {
	if t.total() < leastInAll {
		err = fmt.Errorf("%d faults have struck, want %d", t.total(), leastInAll)
	}
	for _, k := range kinds {
		if t.struck[k] < leastOfEach {
			err = errors.Join(err, fmt.Errorf("%s has struck %d times, want %d", k.name, t.struck[k], leastOfEach))
		}
		for _, c := range cellsOf(k) {
			if t.cells[c] == 0 {
				err = errors.Join(err, fmt.Errorf("%s has struck no %s in the %s mode", k.name, c.phase, c.mode))
			}
		}
	}
	return err
}

func (t *tally) String() string {
	var text strings.Builder
	text.WriteString("fault\tstruck")
	for _, c := range cellsOf(nil) {
		fmt.Fprintf(&text, "\t%s %s", c.mode, c.phase)
	}
	for _, k := range kinds {
		fmt.Fprintf(&text, "\n%s\t%d", k.name, t.struck[k])
		for _, c := range cellsOf(k) {
			fmt.Fprintf(&text, "\t%d", t.cells[c])
		}
	}
	fmt.Fprintf(&text, "\nall\t%d\t\n", t.total())

	var table strings.Builder
	aligned := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	_, _ = aligned.Write([]byte(text.String())) // a builder takes all
	_ = aligned.Flush()
	return table.String()
}
