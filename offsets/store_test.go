package offsets

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// saveAt returns the file as a crash would leave it.
func saveAt(t *testing.T, path string, positions ...uint64) []byte {
	t.Helper()
	store, err := OpenStore(path)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for _, pos := range positions {
		checkpoint := Checkpoint{Position: Position{File: "<b>.000001", Pos: pos}, Diverged: map[string]string{"a.b": strings.Repeat("é", int(pos))}}
		if err := store.Save(Update{Checkpoint: checkpoint, Removed: []uint64{pos}}); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func positionIn(t *testing.T, text []byte) (uint64, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	store, err := OpenStore(path)
	if err != nil {
		if left, _ := os.ReadFile(path); !bytes.Equal(left, text) {
			t.Error("a file that was refused has changed")
		}
		return 0, err
	}
	defer store.Close()
	state, err := store.State()
	if err != nil || state.Checkpoint == nil {
		return 0, err
	}
	return state.Checkpoint.Position.Pos, nil
}

func TestACutIsRefusedUnlessACrashCouldHaveMadeIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	text := saveAt(t, path, 1, 2)
	closed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for size := 1; size < len(closed)-1; size++ {
		if pos, err := positionIn(t, closed[:size]); err == nil {
			t.Fatalf("%d of a closed file's %d bytes give position %d", size, len(closed), pos)
		}
	}
	firstSave, last := len(saveAt(t, path+"2", 1)), uint64(1)
	for size := 1; size <= len(text); size += 7 {
		pos, err := positionIn(t, text[:size])
		if size < firstSave-1 && err != nil {
			continue
		}
		if err != nil || pos < last {
			t.Fatalf("%d bytes give position %d after %d: %v", size, pos, last, err)
		}
		last = pos
	}
	edited := append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)
	if pos, err := positionIn(t, edited); last != 2 || pos != 2 || err != nil {
		t.Errorf("the whole file gives %d, and with a BOM and CRLF %d: %v", last, pos, err)
	}
}

func TestAStateFileStaysSmall(t *testing.T) {
	text := saveAt(t, filepath.Join(t.TempDir(), "state"), 50_000, 50_001, 50_002, 50_003, 50_004, 50_005, 50_006, 50_007, 50_008, 50_009)
	if pos, err := positionIn(t, text); pos != 50_009 || err != nil || len(text) > 600_000 {
		t.Errorf("%d bytes give position %d: %v", len(text), pos, err)
	}
}

func TestBadStateFilesAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	text := saveAt(t, path, 1, 2)
	for cause, bad := range map[string][]byte{
		"not written by binwire": []byte("my notes"),
		"has 0 of its 1 entries": text[:bytes.IndexByte(text, '\n')+9],
		"line 2 is damaged":      bytes.Replace(text, []byte(`"pos":1`), []byte(`"pos":9`), 1),
		"newer binwire":          appendLine(nil, Entry{fileKey, []byte(`{"format":99}`)}),
	} {
		if _, err := positionIn(t, bad); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
	first, err := OpenStore(path)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	if _, err := OpenStore(path); err == nil || !strings.Contains(err.Error(), "another capture") {
		t.Errorf("a second opening gives %v", err)
	}
}
