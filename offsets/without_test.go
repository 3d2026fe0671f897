package offsets

import (
	"math/rand/v2"
	"testing"

	"github.com/google/uuid"
)

func TestWithoutLeavesWhatTheOtherSetLacks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var from, other, want GTIDSet
		for source := range byte(2) {
			density := random.IntN(5)
			for number := range int64(20) {
				g := GTID{Source: Source{UUID: uuid.UUID{source}}, Number: number + 1}
				inFrom, inOther := random.IntN(3) > 0, random.IntN(4) < density
				for set, has := range map[*GTIDSet]bool{&from: inFrom, &other: inOther, &want: inFrom && !inOther} {
					if has {
						set.Add(g)
					}
				}
			}
		}
		if got := from.Without(&other); got.String() != want.String() {
			t.Fatalf("%s without %s is %s, want %s", &from, &other, got, &want)
		}
	}
}
