package ledger

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// byEpoch lets a later epoch repeat anything.
type byEpoch struct{}

func (byEpoch) Rank(r *kgo.Record) int { return int(r.ProducerEpoch) }

func (byEpoch) Excuse(earlier, repeat *kgo.Record) string {
	if repeat.ProducerEpoch > earlier.ProducerEpoch {
		return "a new epoch"
	}
	return ""
}

// twoLives is a key's events: 0 preloaded, 1 update, 2 update, 3 delete, 4 tombstone, 5 insert, 6 update.
func twoLives() *Workload {
	w := NewWorkload(1, "d", Table{"t", IntegerKey})
	t := w.tables[0]
	w.Preload("t", 1)
	id := t.rows[0].id
	w.update(t, 0, id)
	w.update(t, 0, id)
	w.delete(t, 0)
	t.rows, _ = w.insert(t, 1, 1, func() int { return id })
	w.update(t, 0, id)
	return w
}

// publish makes records of a script. N is event N, sN its row in a snapshot, rN its row before a delete, and xN the
// event with a wrong value. "|" begins a new epoch, and ">" goes on to another partition.
func publish(t *testing.T, w *Workload, script string) (records []*kgo.Record) {
	table, h := w.tables[0], history{"t", `{"id":1}`}
	var epoch int16
	var partition int32
	for word := range strings.FieldsSeq(script) {
		if word == "|" {
			epoch++
			continue
		} else if word == ">" {
			partition++
			continue
		}
		n, _ := strconv.Atoi(word[len(word)-1:])
		e := w.histories[h][n]
		before, after := table.image(e.before, 0), table.image(e.after, 0)
		record := &kgo.Record{Topic: "p.d.t", Key: []byte(h.key), Partition: partition, ProducerEpoch: epoch}
		switch word[0] {
		case 's', 'r':
			e.op, before = opRead, nil
		case 'x':
			after["pad"] = "wrong"
		}
		if word[0] != 's' {
			record.Headers = []kgo.RecordHeader{{Key: IDHeader, Value: []byte(word)}}
		}
		if e.op != opTombstone {
			var err error
			if record.Value, err = json.Marshal(map[string]any{"op": e.op, "before": before, "after": after}); err != nil {
				t.Fatal(err)
			}
		}
		records = append(records, record)
	}
	return records
}

func TestJudge(t *testing.T) {
	for script, want := range map[string]Harm{
		"s0 1 2 3 4 5 6":             "",
		"s2 3 4 5 6":                 "",
		"r2 3 4 s6":                  "",
		"r2 3 4 5 6":                 "",
		"s0 | s1 2 3 4 5 6":          "",
		"s0 | r2 3 4 s5 6":           "",
		"s0 1 2 3 4 | 2 3 4 5 6":     "",
		"s0 1 2 3 4 5 | 4 5 6":       "",
		"s0 1 2 | > 3 4 5 6":         "",
		"":                           Lost,
		"s6":                         Lost,
		"s0 2 3 4 5 6":               Lost,
		"s0 1 2 3 5 6":               Lost,
		"s0 1 2 4 5 6":               Lost,
		"s0 1 2 3 4 5":               Lost,
		"0 1 2 3 4 5 6":              Invented,
		"s0 x1 2 3 4 5 6":            Invented,
		"s0 2 1 3 4 5 6":             Reordered,
		"s1 | s0 1 2 3 4 5 6":        Reordered,
		"s0 1 2 3 4 5 6 | 5":         Reordered,
		"s0 1 2 | 1 3 4 5 6":         Reordered,
		"s0 1 2 > 3 4 5 6":           Reordered,
		"s0 1 1 2 3 4 5 6":           Repeated,
		"s0 s1 2 3 4 5 6":            Repeated,
		"s0 1 2 3 4 4 5 6":           Repeated,
		"1 2 3 4 5 6":                Unclean,
		"s0 1 | s2 3 4 5 6":          Unclean,
		"s2 3 4 s6":                  Unclean,
		"s0 1 2 3 4 5 6 | 1 2 3 4 5": Reordered,
	} {
		w := twoLives()
		verdict := w.Judge("p", publish(t, w, script), byEpoch{})
		var got Harm
		if len(verdict.Flaws) > 0 {
			got = verdict.Flaws[0].Harm
		}
		if got != want {
			t.Errorf("%q is judged %q, want %q: %v", script, got, want, verdict.Err())
		}
	}
}
