package offsets

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/binwire/binwire/schemas"
)

const (
	sourceA = "3e11fa47-71ca-11e1-9e33-c80aa9429562"
	sourceB = "8f1d6d6e-0000-11e1-9e33-c80aa9429562"
)

func TestAGTIDSetHoldsWhatWasAdded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() GTID {
		return GTID{Source{UUID: uuid.MustParse([]string{sourceA, sourceB}[random.IntN(2)])}, []string{"", "tag"}[random.IntN(2)], 1 + random.Int64N(40)}
	}
	for range 200 {
		set, _ := ParseGTIDSet("")
		added := map[GTID]bool{}
		for range random.IntN(8) {
			for g, run := pick(), random.IntN(5); run >= 0; g.Number, run = g.Number+1, run-1 {
				set.Add(g)
				added[g] = true
			}
		}
		decoded, err := DecodeGTIDSet(set.Encode())
		if err != nil || decoded.String() != set.String() {
			t.Fatalf("%s came back as %v, %v", set, decoded, err)
		}
		ahead := Position{ByGTID: true, GTIDs: set.String()}.Ahead()
		for range 50 {
			if g := pick(); ahead(g.String()) == added[g] {
				t.Fatalf("%s is ahead of %s: %v", g, set, added[g])
			}
		}
	}
}

func TestReached(t *testing.T) {
	file := func(server, name string, pos uint64) Position { return Position{Server: server, File: name, Pos: pos} }
	gtids := func(server, set string) Position { return Position{Server: server, ByGTID: true, GTIDs: set} }
	for _, c := range []struct {
		p, q Position
		want bool
	}{
		{file("a", "bin.000002", 4), file("a", "bin.000001", 900), true},
		{file("a", "bin.000002", 4), file("a", "bin.000002", 5), false},
		{file("a", "bin.1000000", 4), file("a", "bin.999999", 4), true},
		{file("b", "bin.000002", 4), file("a", "bin.000001", 4), false},
		{gtids("b", sourceA+":1-5"), gtids("a", sourceA+":1-4"), true},
		{gtids("a", sourceA+":1-5"), gtids("a", sourceA+":1-4,"+sourceB+":1"), false},
		{gtids("a", sourceA+":1"), gtids("a", ""), true},
	} {
		if got := c.p.Reached(c.q); got != c.want {
			t.Errorf("%+v has reached %+v: %v", c.p, c.q, got)
		}
	}
}

func TestConnectKey(t *testing.T) {
	if got, want := string(ConnectKey("a\"<华>\x1f🌵", "p")), `["a\"<华>\u001F\uD83C\uDF35",{"server":"p"}]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestConnectOffsetRoundTrips(t *testing.T) {
	text := `{"ts_sec":1767225600,"file":"mysql-bin.000003","pos":1520,"gtids":"` + sourceA + `:1-7","row":1,"server_id":1,"event":2}`
	checkpoint, err := ParseConnectOffset([]byte(text))
	if got := string(checkpoint.ConnectOffset()); err != nil || got != text {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAnOffsetSaysThatItsSnapshotIsUnfinished(t *testing.T) {
	for fields, want := range map[string]string{
		`,"snapshot":"INITIAL"`: `,"snapshot":"INITIAL"`, `,"snapshot":true`: `,"snapshot":"INITIAL"`,
		`,"snapshot":"INCREMENTAL"`: "", `,"snapshot":true,"snapshot_completed":true`: "", `,"snapshot":{}`: "",
	} {
		checkpoint, err := ParseConnectOffset([]byte(`{"file":"f.1","pos":4` + fields + "}"))
		if got := string(checkpoint.ConnectOffset()); err != nil || got != `{"file":"f.1","pos":4`+want+"}" {
			t.Errorf("%s: got %s, %v", fields, got, err)
		}
	}
}

func TestBadConnectOffsets(t *testing.T) {
	for text, cause := range map[string]string{
		`{"file":"f.1"`:                      "malformed",
		`{"file":"f.1","pos":-1}`:            "malformed",
		`{"file":"f.1"}`:                     `"pos"`,
		`{"file":"f.1","pos":4,"row":-1}`:    "negative",
		`{"file":"f.1","pos":4,"gtids":"x"}`: "gtids",
	} {
		if _, err := ParseConnectOffset([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAnUpdateThatIsCutShortLeavesAWholeState(t *testing.T) {
	update := func(first, next uint64, removed ...uint64) (Update, []Version) {
		u := Update{Checkpoint: Checkpoint{History: History{First: first, Next: next}}, Removed: removed}
		for n := first; n < next; n++ {
			u.Added = append(u.Added, Version{Number: n, Definition: schemas.Definition{Charset: fmt.Sprint(n)}})
		}
		return u, u.Added
	}
	log := map[string][]byte{}
	var want []Version
	for _, numbers := range [][]uint64{{0, 3}, {3, 12, 0, 1, 2}} {
		u, versions := update(numbers[0], numbers[1], numbers[2:]...)
		added, checkpoint, removed := u.Entries()
		for _, entry := range append(append(added, checkpoint), removed...) {
			if log[entry.Key] = entry.Value; entry.Value == nil {
				delete(log, entry.Key)
			} else if entry.Key == checkpoint.Key {
				want = versions
			}
			state, err := ReadState(log)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, state.Versions); diff != "" {
				t.Fatalf("after %s: %s", entry.Key, diff)
			}
		}
	}
}

func TestForeignEntriesAreRefused(t *testing.T) {
	for value, cause := range map[string]string{
		`{"format":2,"value":{}}`: "newer binwire",
		`{"position":{}}`:         "not written by binwire",
		`{"format":1,"value":{`:   "damaged",
		`{"format":1,"value":[]}`: "damaged",
	} {
		if _, err := ReadState(map[string][]byte{"checkpoint": []byte(value)}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", value, err)
		}
	}
}
