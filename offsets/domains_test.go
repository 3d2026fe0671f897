package offsets

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// The servers of a domain number their transactions each by itself, as they may without gtid_strict_mode.
func TestMariaDBPositionsFollowTheOrderOfTheBinlog(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 50 {
		set, numbers := new(GTIDSet), map[Source]uint64{}
		positions := []Position{{ByGTID: true}}
		for range 25 {
			g := MariaDBGTID(random.Uint32N(3), 1+random.Uint32N(3), 0)
			numbers[g.Source] += 1 + random.Uint64N(50)
			set.Add(MariaDBGTID(g.Source.Domain, g.Source.Server, numbers[g.Source]))
			positions = append(positions, Position{ByGTID: true, GTIDs: set.String()})
		}
		for i, p := range positions {
			for j, q := range positions {
				if p.Reached(q) != (i >= j) {
					t.Fatalf("%s has reached %s: %v", p.GTIDs, q.GTIDs, i < j)
				}
			}
		}
	}
}

func TestMariaDBOffsets(t *testing.T) {
	at := Position{File: "bin.000001", Pos: 9, ByGTID: true, GTIDs: "0-1-9,0-2-4,10-1-18446744073709551615"}
	offset := Checkpoint{Position: at}.ConnectOffset()
	if !strings.Contains(string(offset), `"gtids":"0-2-4,10-1-18446744073709551615"`) {
		t.Errorf("the offset is %s", offset)
	}
	adopted, err := ParseConnectOffset(offset)
	if err != nil || !adopted.Position.Reached(at) || !at.Reached(adopted.Position) {
		t.Errorf("it came back as %s: %v", adopted.Position, err)
	}
	for transaction, want := range map[string]bool{"0-1-9": false, "0-1-10": true, "0-2-4": false, "0-2-5": true, "1-1-1": true, "10-1-7": false} {
		if got := at.Ahead()(transaction); got != want {
			t.Errorf("%s is ahead: %v", transaction, got)
		}
	}
	for _, text := range []string{"0-1", "0-1-x", "4294967296-1-1", "0-1-1,", "0-1-1'", "0-1-1," + sourceA + ":1"} {
		if _, err := ParseGTIDSet(text); err == nil {
			t.Errorf("%q passes for a set", text)
		}
	}
}
