//go:build faults

package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// phase is what a connector is doing.
type phase int

const (
	snapshotting phase = iota
	streaming
	phaseCount
)

func (p phase) String() string { return [...]string{"snapshot", "stream"}[p] }

// fault is one of a kind, with all that chance decides of it.
type fault struct {
	*kind
	// after is its distance from the start of its burst.
	after time.Duration
	// choice picks among the kind's victims and ways, and share, from 0 to 1, sizes it.
	choice int
	share  float64
}

func (f fault) between(least, most time.Duration) time.Duration {
	return least + time.Duration(f.share*float64(most-least))
}

// burst is faults that overlap.
type burst struct {
	faults []fault
	// large says that a large transaction comes with them.
	large bool
}

func (b burst) String() string {
	var parts []string
	for _, f := range b.faults {
		parts = append(parts, fmt.Sprintf("%s (%d)", f.name, f.choice))
	}
	if b.large {
		parts = append(parts, "with a large transaction")
	}
	return strings.Join(parts, ", ")
}

// plan is one round.
type plan struct {
	// seed is the workload's.
	seed uint64
	// rows is how many each keyed table holds for the snapshot.
	rows   int
	bursts [phaseCount][]burst
}

const (
	mostAtOnce = 4
	// stagger has a burst's later faults strike during the recovery from its first.
	stagger = 1500 * time.Millisecond
)

// draw plans one round of some kinds. It does not depend on the other rounds. A kind's faults take turns between the phases.
func draw(seed uint64, number int, kinds []*kind) plan {
	random := rand.New(rand.NewPCG(seed, uint64(number)))
	p := plan{seed: random.Uint64(), rows: 8000}
	var faults [phaseCount][]fault
	for i, k := range kinds {
		for n := range k.perRound {
			in := (number + i + n) % int(phaseCount)
			faults[in] = append(faults[in], fault{k, time.Duration(random.Int64N(int64(stagger))), random.IntN(12), random.Float64()})
		}
	}
	for in := range faults {
		p.bursts[in] = gather(faults[in], random)
	}
	return p
}

// gather puts each fault in the first burst that has room for it.
func gather(faults []fault, random *rand.Rand) (bursts []burst) {
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	for _, f := range faults {
		clashes := func(other fault) bool {
			return f.domain == other.domain || f.domain == everything || other.domain == everything
		}
		i := slices.IndexFunc(bursts, func(b burst) bool { return len(b.faults) < mostAtOnce && !slices.ContainsFunc(b.faults, clashes) })
		if i < 0 {
			i, bursts, f.after = len(bursts), append(bursts, burst{}), 0
		}
		bursts[i].faults = append(bursts[i].faults, f)
	}
	if len(bursts) > 0 {
		bursts[random.IntN(len(bursts))].large = true
	}
	return bursts
}
