package kafkasink

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// test/samples opens the entries that all stores share. These are the sink's own.
func TestTheSinksEntriesInTheStoredSamplesOpenWhole(t *testing.T) {
	paths, _ := filepath.Glob("../../test/samples/testdata/*.topic")
	if len(paths) == 0 {
		t.Fatal("there are no samples")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		kinds := map[string]any{ownerKey: new(owner), senderKey: new(identity), "end": new(end)}
		for line := range bytes.Lines(text) {
			var record struct{ Key, Value string }
			if err := json.Unmarshal(line, &record); err != nil {
				t.Fatal(err)
			}
			kind, _, _ := strings.Cut(record.Key, "/")
			if value := kinds[kind]; value != nil {
				_, err := (&stateLog{values: map[string][]byte{record.Key: []byte(record.Value)}}).get(record.Key, value)
				if again, _ := json.Marshal(value); err != nil || !strings.HasSuffix(record.Value, `"value":`+string(again)+"}") {
					t.Errorf("%s: %s is read as %s: %v", path, record.Value, again, err)
				}
				delete(kinds, kind)
			}
		}
		if len(kinds) > 0 {
			t.Errorf("%s lacks %v", path, kinds)
		}
	}
}
