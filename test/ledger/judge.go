package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Harm is a way in which a topic can be wrong.
type Harm string

// The harms.
const (
	Lost Harm = "lost"
	// Invented is a record that is no event of its key, or differs from one in any value.
	Invented  Harm = "invented"
	Reordered Harm = "reordered"
	Repeated  Harm = "repeated"
	// Unclean is a life of a key that does not start with one r or c.
	Unclean Harm = "unclean"
)

// Flaw is the first thing that is wrong with one history.
type Flaw struct {
	Harm Harm
	Text string
}

func (f Flaw) String() string { return string(f.Harm) + ": " + f.Text }

// Sessions is what is known of the writers of some records.
type Sessions interface {
	// Rank orders records by their writers. Nothing else orders those of a key that has changed its partition.
	Rank(*kgo.Record) int
	// Excuse says why a record may be followed by a repeat of it. It is empty if it may not.
	Excuse(earlier, repeat *kgo.Record) string
}

// ExactlyOnce excuses no repeat, and no change of partition.
type ExactlyOnce struct{}

// Rank implements Sessions.
func (ExactlyOnce) Rank(*kgo.Record) int { return 0 }

// Excuse implements Sessions.
func (ExactlyOnce) Excuse(_, _ *kgo.Record) string { return "" }

// Verdict is what Judge has found.
type Verdict struct {
	Flaws []Flaw
	// Excused counts the repeats that were allowed, by their excuse.
	Excused map[string]int
}

// Err tells of the first few flaws, if there are any.
func (v Verdict) Err() error {
	if len(v.Flaws) == 0 {
		return nil
	}
	var text strings.Builder
	for _, flaw := range v.Flaws[:min(5, len(v.Flaws))] {
		fmt.Fprint(&text, "\n", flaw)
	}
	return fmt.Errorf("%d flaws:%s", len(v.Flaws), &text)
}

// IDHeader is on each record that was made from the binlog.
const IDHeader = "__binwire.id"

// ID is a record's IDHeader, or empty for a row of a snapshot.
func ID(r *kgo.Record) string {
	for _, header := range r.Headers {
		if header.Key == IDHeader {
			return string(header.Value)
		}
	}
	return ""
}

// witness is a record, read as an event.
type witness struct {
	*kgo.Record
	op string
	// rev is that of the after image, or else of the before image, and content is all that the record says.
	rev     int
	content string
	// turn is the highest rank up to here among its history's records in its partition.
	turn int
}

func (w witness) String() string {
	return fmt.Sprintf("%s/%d@%d by %d.%d [%s] %s", w.Topic, w.Partition, w.Offset, w.ProducerID, w.ProducerEpoch, ID(w.Record), w.content)
}

// Judge compares the ledger with all the records of its topics, which come by partition and offset.
func (l *Ledger) Judge(prefix string, records []*kgo.Record, sessions Sessions) Verdict {
	verdict, witnesses := Verdict{Excused: map[string]int{}}, map[history][]witness{}
	for h := range l.histories {
		witnesses[h] = nil
	}
	for _, record := range records {
		h, w := l.hear(prefix, record)
		if h == (history{}) && w.op != opAlter {
			continue // it describes a table at the start, or creates one
		}
		w.turn = sessions.Rank(record)
		if earlier := witnesses[h]; len(earlier) > 0 && earlier[len(earlier)-1].Partition == w.Partition {
			w.turn = max(w.turn, earlier[len(earlier)-1].turn)
		}
		witnesses[h] = append(witnesses[h], w)
	}
	byName := func(a, b history) int { return cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(a.key, b.key)) }
	for _, h := range slices.SortedFunc(maps.Keys(witnesses), byName) {
		slices.SortStableFunc(witnesses[h], func(a, b witness) int { return cmp.Compare(a.turn, b.turn) })
		if flaw := newWalk(l.table(h.table), l.histories[h], sessions, verdict.Excused).through(witnesses[h]); flaw != nil {
			flaw.Text = fmt.Sprintf("%s.%s %s: %s", l.database, h.table, h.key, flaw.Text)
			verdict.Flaws = append(verdict.Flaws, *flaw)
		}
	}
	return verdict
}

// hear takes a record that is not JSON for an event of no known kind.
func (l *Ledger) hear(prefix string, record *kgo.Record) (history, witness) {
	h, w := history{strings.TrimPrefix(record.Topic, prefix+"."+l.database+"."), string(record.Key)}, witness{Record: record}
	if len(record.Value) == 0 {
		w.op, w.content = opTombstone, opTombstone
		return h, w
	}
	var value struct {
		Op, DDL       string
		Before, After image
	}
	decoder := json.NewDecoder(bytes.NewReader(record.Value))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		w.content = err.Error()
		return h, w
	}
	if record.Topic == prefix {
		if strings.HasPrefix(value.DDL, "ALTER") {
			w.op, w.content = opAlter, value.DDL
		}
		return history{}, w
	}
	w.op, w.content = value.Op, describe(value.Op, value.Before, value.After)
	if rev, ok := cmp.Or(value.After["rev"], value.Before["rev"]).(json.Number); ok {
		number, _ := rev.Int64() // no event has a rev of 0
		w.rev = int(number)
	}
	return h, w
}
