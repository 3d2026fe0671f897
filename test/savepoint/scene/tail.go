package scene

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

// keylessRows take long enough, at snapshotPace, for a kill to come among them.
const keylessRows, snapshotPace = 1500, 3000

// Output is where tail writes.
type Output struct {
	Folder, State string
	// Finished reads the files that are not hidden, by their paths.
	Finished func() map[string][]byte
}

// Tail is a running tail.
type Tail struct {
	*exec.Cmd
	log string
}

// StartTail returns once tail listens for changes.
func StartTail(t *testing.T, arguments ...string) Tail {
	t.Helper()
	tail := Tail{exec.CommandContext(t.Context(), stack.Must(stack.Binary())(t), append([]string{"tail"}, arguments...)...), t.TempDir() + "/log"}
	log := stack.Must(os.Create(tail.log))(t)
	defer func() { _ = log.Close() }()
	tail.Stderr = log
	stack.Check(t, tail.Start())
	stack.Check(t, stack.Eventually(func() error {
		switch text := tail.Log(); {
		case strings.Contains(text, "binwire:"):
			return stack.GiveUp(fmt.Errorf("tail has failed: %s", text))
		case !strings.Contains(text, "listening for changes"):
			return fmt.Errorf("tail has not started: %s", text)
		}
		return nil
	}))
	return tail
}

// Log is tail's stderr so far.
func (tail Tail) Log() string {
	text, _ := os.ReadFile(tail.log) // StartTail has made it
	return string(text)
}

// KillTail kills tail at seeded moments of a snapshot and a stream, and then lets it finish. The files have to hold
// each change exactly once, and none that a reader could have seen may change.
func (s Shop) KillTail(t *testing.T, out Output, seed uint64, kills int) {
	t.Helper()
	stack.Check(t, s.DB.Exec(fmt.Sprintf("CREATE TABLE %[1]s.keyless (n INT); INSERT INTO %[1]s.keyless SELECT id FROM %[1]s.numbered ORDER BY id LIMIT %d", s.Name, keylessRows)))
	arguments := []string{
		"--from", "initial", "--format", "record", "--output", out.Folder, "--state", out.State, "--roll-interval", "40ms", "--roll-size", "500KiB",
		"--set", "include.schema.changes=true", "--set", fmt.Sprint("snapshot.max.rows.per.second=", snapshotPace), s.URL(),
	}
	random, seen := rand.New(rand.NewPCG(seed, 1)), map[string][]byte{}
	look := func() {
		now := out.Finished()
		for name, text := range seen {
			if !bytes.Equal(text, now[name]) {
				t.Fatalf("%s has changed", name)
			}
		}
		seen = now
	}
	for kill := range kills {
		tail := StartTail(t, arguments...)
		steps, written := s.Draw(kill == kills-2), make(chan error)
		go func() { written <- s.Writer.Write(steps...) }()
		if kill%2 == 0 { // however slow the machine is, these come after a roll
			stack.Check(t, stack.Eventually(func() error {
				if len(out.Finished()) == len(seen) {
					return fmt.Errorf("no file has been finished: %s", tail.Log())
				}
				return nil
			}))
		} else {
			s.cutStreams(t)
		}
		time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
		stack.Check(t, tail.Process.Kill())
		if _ = tail.Wait(); tail.ProcessState.Exited() {
			t.Errorf("tail has ended by itself: %s", tail.Log())
		}
		stack.Check(t, <-written)
		look()
		t.Logf("after kill %d there are %d files", kill+1, len(seen))
	}
	stack.Must(Run(t, append([]string{"tail", "--exit-at-end"}, arguments...)...))(t)
	look()

	records := recordsIn(t, seen)
	var keyless []string
	records = slices.DeleteFunc(records, func(r *kgo.Record) bool {
		var value struct{ After json.RawMessage }
		if !strings.HasSuffix(r.Topic, ".keyless") || json.Unmarshal(r.Value, &value) != nil {
			return false
		}
		keyless = append(keyless, string(value.After))
		return true
	})
	if count, distinct := len(keyless), len(slices.Compact(slices.Sorted(slices.Values(keyless)))); count != keylessRows || distinct != keylessRows {
		t.Errorf("the table without a key has %d lines for %d of its %d rows", count, distinct, keylessRows)
	}
	stack.Check(t, s.Audit(s.DB))
	stack.Check(t, s.Judge("tail", records, ledger.ExactlyOnce{}).Err())
}

// cutStreams has the server drop those who read its binlog, so that a tail also recovers within its process.
func (s Shop) cutStreams(t *testing.T) {
	for _, reader := range stack.Must(s.DB.Query("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"))(t) {
		_ = s.DB.Exec("KILL " + reader[0]) // it may have ended meanwhile
	}
}

// recordsIn reads files of --format record in the order of their names.
func recordsIn(t *testing.T, files map[string][]byte) (records []*kgo.Record) {
	t.Helper()
	unlessNull := func(text json.RawMessage) []byte {
		if string(text) == "null" {
			return nil
		}
		return text
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for line := range bytes.Lines(files[name]) {
			var r struct {
				Topic      string
				Key, Value json.RawMessage
			}
			stack.Check(t, json.Unmarshal(line, &r))
			if folder := strings.ReplaceAll(strings.TrimPrefix(r.Topic, "tail"), ".", "/"); !strings.Contains(name, cmp.Or(folder, "/@metadata")+"/") {
				t.Fatalf("%s has a line of %s", name, r.Topic)
			}
			record := &kgo.Record{Topic: r.Topic, Key: unlessNull(r.Key), Value: unlessNull(r.Value)}
			records = append(records, record)
		}
	}
	identify(records)
	return records
}

// identify gives the stream's records the header by which the judge tells them from a snapshot's. The read that the
// stream puts before a delete has the place of that delete.
func identify(records []*kgo.Record) {
	type source struct {
		Snapshot, File string
		Pos, Row       int
	}
	var next source
	for i, record := range slices.Backward(records) {
		var value struct{ Source source }
		_ = json.Unmarshal(record.Value, &value) // a tombstone has none
		streamed := value.Source.Snapshot == "false"
		if value.Source.Snapshot = "false"; streamed || value.Source == next {
			record.Headers = []kgo.RecordHeader{{Key: ledger.IDHeader, Value: fmt.Append(nil, i)}}
		}
		if next = (source{}); streamed {
			next = value.Source
		}
	}
}
