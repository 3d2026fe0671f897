//go:build faults

package faults

import (
	"errors"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

const wholeRun = 6

var (
	seed       = flag.Uint64("seed", rand.Uint64N(1e9), "fixes the workload and the schedule")
	firstRound = flag.Int("first", 1, "the round to begin with")
	rounds     = flag.Int("rounds", wholeRun, "how many rounds to run")
	onlyKinds  = flag.String("kinds", "", "the kinds of fault, with commas between them; all if empty")
	given      = flag.String("binary", "", "the absolute path of a build of binwire to test, in place of this checkout")
)

// ownBinary is a build of the test's own, which no other run replaces between a worker's starts.
func ownBinary(t *testing.T) string {
	if *given != "" {
		return *given
	}
	path := filepath.Join(t.TempDir(), "binwire")
	stack.Check(t, stack.Build(path))
	return path
}

func chosenKinds(t *testing.T) (chosen []*kind) {
	if *onlyKinds == "" {
		return kinds
	}
	for name := range strings.SplitSeq(*onlyKinds, ",") {
		if kindNamed(name) == nil {
			t.Fatalf("there is no kind of fault %q; see kinds_test.go", name)
		}
		chosen = append(chosen, kindNamed(name))
	}
	return chosen
}

func TestFaults(t *testing.T) {
	t.Logf("the seed is %d; to repeat this run, make test-faults ARGS=-seed=%[1]d", *seed)
	chosen, path, counts := chosenKinds(t), ownBinary(t), newTally()
	g := stack.Must(sharedRig())(t)
	defer func() { t.Logf("with seed %d:\n%s", *seed, counts) }()
	for number := *firstRound; number < *firstRound+*rounds; number++ {
		r := g.newRound(t, counts)
		outcomes, err := r.play(draw(*seed, number, chosen), path, plain, exactlyOnce)
		for _, o := range outcomes {
			t.Logf("%s, %s: %d records by %d sessions, %d flaws, %d doubts, allowed repeats: %v", r.database, o.mode, o.records, o.sessions, len(o.Flaws), o.doubts, o.Excused)
			err = errors.Join(err, o.Err(), o.alarm)
		}
		err = r.keepLogs(err)
		if r.clear(); err != nil {
			t.Fatalf("%v\nTo repeat this round, give -seed=%d -first=%d -rounds=1", err, *seed, number)
		}
	}
	if *onlyKinds == "" && *rounds >= wholeRun {
		stack.Check(t, counts.shortfall())
	}
}

func TestASeedFixesAWholeSchedule(t *testing.T) {
	planned := newTally()
	for number := 1; number <= wholeRun; number++ {
		p := draw(*seed, number, kinds)
		if !reflect.DeepEqual(p, draw(*seed, number, kinds)) || reflect.DeepEqual(p, draw(*seed+1, number, kinds)) {
			t.Errorf("round %d does not follow from seed %d", number, *seed)
		}
		for in, bursts := range p.bursts {
			for _, b := range bursts {
				phases := map[mode]phase{plain: phase(in), exactlyOnce: phase(in)}
				planned.count(b, phases, phases)
			}
		}
	}
	stack.Check(t, planned.shortfall())
}
