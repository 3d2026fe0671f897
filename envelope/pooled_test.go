//go:build !race

package envelope

import "testing"

// The race detector has a sync.Pool drop some of what it is given.
func TestCommonChainsAllocateNothing(t *testing.T) {
	for name, encode := range commonChains(t) {
		allocations := testing.AllocsPerRun(100, func() {
			if err := encode(); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times for a row", name, allocations)
		}
	}
}
