package offsets

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryCutAndEveryChangedBitOfAnEntryIsRefused(t *testing.T) {
	sound := NewEntry("checkpoint", Checkpoint{Position: Position{File: "b.000001", Pos: 157}, Diverged: map[string]string{"a.b": `","value":}`}})
	if err := sound.Check(); err != nil {
		t.Fatal(err)
	}
	bad := []Entry{{"definition/1", sound.Value}}
	for i := range sound.Value {
		bad = append(bad, Entry{sound.Key, sound.Value[:i]})
		for bit := range 8 {
			altered := slices.Clone(sound.Value)
			altered[i] ^= 1 << bit
			bad = append(bad, Entry{sound.Key, altered})
		}
	}
	for _, entry := range bad {
		if entry.Check() == nil || entry.Decode(new(Checkpoint)) == nil {
			t.Errorf("%s passes as %s", entry.Value, entry.Key)
		}
	}
}

func TestAnEntryWithoutAChecksumOpensUnlessItIsCut(t *testing.T) {
	old := []byte(`{"format":1,"value":{"position":{"file":"b.1","pos":4}}}`)
	for size := range len(old) + 1 {
		if err := (Entry{"checkpoint", old[:size]}).Check(); (err == nil) != (size == len(old)) {
			t.Errorf("%s: %v", old[:size], err)
		}
	}
}

func TestAJobThatHasLostItsEntryIsRefused(t *testing.T) {
	checkpoint := NewEntry(checkpointKey, Checkpoint{Snapshot: &Snapshot{Requests: []Request{{}}, Pending: []Span{{1, 2}}}})
	_, err := ReadState(map[string][]byte{checkpointKey: checkpoint.Value, "snapshot/2": NewEntry("snapshot/2", Job{}).Value})
	if err == nil || !strings.Contains(err.Error(), "1 of the tables") {
		t.Errorf("got %v", err)
	}
}
