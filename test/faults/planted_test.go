//go:build faults

package faults

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

// TestPlantedFaults passes only if the judge finds each mutation's harm. Any other failure of a round does not count.
func TestPlantedFaults(t *testing.T) {
	const attempts = 5
	for _, m := range mutations {
		t.Run(m.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "binwire")
			stack.Check(t, stack.Build(path, m.overlay(t)))
			g := stack.Must(sharedRig())(t)
			for attempt := range attempts {
				if m.shows(t, g.newRound(t, newTally()), path, *seed+uint64(attempt)) {
					return
				}
			}
			t.Errorf("%d rounds have not shown anything %s", attempts, m.harm)
		})
	}
}

func (m mutation) shows(t *testing.T, r *round, binary string, seed uint64) bool {
	defer r.clear()
	in, how := streaming, plain
	if m.inSnapshots {
		in = snapshotting
	}
	if m.transacted {
		how = exactlyOnce
	}
	p := plan{seed: seed, rows: 1000}
	for choice := range brokerCount { // so that each broker is hit
		var b burst
		for i, name := range m.burst {
			b.faults = append(b.faults, fault{kind: kindNamed(name), after: time.Duration(i) * 700 * time.Millisecond, choice: choice})
		}
		p.bursts[in] = append(p.bursts[in], b)
	}
	// Without fencing, a stale owner can store the last offset, which the connector would not replace on an idle
	// server; the round would then end without a verdict. So the binlog gets a statement that is not captured.
	stopTicking := stack.Repeat(t, time.Second, func() error { return r.primary().Exec("DROP DATABASE IF EXISTS tick") })
	outcomes, err := r.play(p, binary, how)
	stopTicking()
	stack.Check(t, r.keepLogs(err))
	flaws := outcomes[0].Flaws
	i := slices.IndexFunc(flaws, func(f ledger.Flaw) bool { return f.Harm == m.harm })
	if i >= 0 {
		t.Logf("the judge finds %d flaws, such as %s", len(flaws), flaws[i])
	}
	return i >= 0
}
