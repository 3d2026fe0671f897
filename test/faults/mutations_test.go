package faults

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

// mutation is a fault that is planted in a build of binwire, and that the suite has to find.
type mutation struct {
	name, file string
	// edits holds pairs of a text, which the file has once, and its replacement.
	edits []string
	// It shows as harm under a burst of these kinds.
	harm                    ledger.Harm
	burst                   []string
	transacted, inSnapshots bool
}

var mutations = []mutation{
	{
		name: "a checkpoint before the acknowledgement", file: "connector/kafkasink/idempotent.go",
		edits: []string{"return d.acknowledge(sent(ctx)) }", "_ = sent; return nil }"},
		harm:  ledger.Lost, burst: []string{"half-open-kafka", "kill-worker"},
	},
	{
		name: "a dropped batch", file: "connector/kafkasink/idempotent.go",
		edits: []string{"d.track(batches)", "if len(batches) > 1 && time.Now().UnixMicro()%20 == 0 { batches = batches[1:] }; d.track(batches)"},
		harm:  ledger.Lost, burst: []string{"cut-mysql"},
	},
	{
		name: "no skipping of tails", file: "connector/kafkasink/tails.go",
		edits: []string{"found[tp] = append(found[tp], string(id))", ""},
		harm:  ledger.Repeated, burst: []string{"kill-worker"},
	},
	{
		name: "a retry with a new sequence", file: "internal/kafka/dispatch.go",
		edits: []string{"p.setBackLocked(l, failure, f.started)", `if isLinkError(failure) {
				for _, queued := range l.queue {
					queued.batch.wire.stamp(p.identity, l.sequence, p.transactional())
					l.sequence += int32(queued.batch.Len())
				}
			}
			p.setBackLocked(l, failure, f.started)`},
		harm: ledger.Repeated, burst: []string{"lose-batch-ack"},
	},
	{
		name: "no fencing", file: "connector/kafkasink/claim.go",
		edits: []string{"!inherited || previous.Producer.Epoch >= lastEpoch", "true", "case last > 0 && ", "case false && "},
		harm:  ledger.Reordered, burst: []string{"cut-off-worker"},
	},
	{
		name: "a checkpoint outside its transaction", file: "connector/kafkasink/transactional.go",
		edits: []string{"start := time.Now()", "start := time.Now(); if err := t.producer.Commit(ctx); err != nil { return nil, t.recoverable(err) }"},
		harm:  ledger.Repeated, burst: []string{"lose-commit-ack"}, transacted: true,
	},
	{
		name: "a delete of a row that was never read", file: "connector/gate.go",
		edits: []string{"if !as(envelope.OpRead, nil, before) {", "if false {"},
		harm:  ledger.Unclean, burst: []string{"cut-mysql"}, inSnapshots: true,
	},
}

// overlay writes the changed file, and returns the flag by which go build takes it for the real one.
func (m mutation) overlay(t *testing.T) string {
	original := filepath.Join(stack.Must(stack.Root())(t), m.file)
	source := string(stack.Must(os.ReadFile(original))(t))
	for i := 0; i < len(m.edits); i += 2 {
		if count := strings.Count(source, m.edits[i]); count != 1 {
			t.Fatalf("%q no longer applies: %s has %q %d times; plant it anew", m.name, m.file, m.edits[i], count)
		}
		source = strings.Replace(source, m.edits[i], m.edits[i+1], 1)
	}
	changed, list := filepath.Join(t.TempDir(), "changed.go"), filepath.Join(t.TempDir(), "overlay.json")
	stack.Check(t, os.WriteFile(changed, []byte(source), 0o600))
	replacements := map[string]any{"Replace": map[string]string{original: changed}}
	stack.Check(t, os.WriteFile(list, stack.Must(json.Marshal(replacements))(t), 0o600))
	return fmt.Sprint("-overlay=", list)
}

func TestMutationsStillApply(t *testing.T) {
	for _, m := range mutations {
		m.overlay(t)
	}
}
