package e2e

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	tombstone = "tombstone"
	// schemaChanges stands in a history's name where a table would.
	schemaChanges = ""
)

// history names a sequence of events whose order is promised: those of one key, or those
// of a table that has no key.
type history struct{ table, key string }

// ledger holds each history's events, as text.
type ledger map[history][]string

func (l ledger) add(h history, event string) { l[h] = append(l[h], event) }

func (l ledger) size() (events int) {
	for _, h := range l {
		events += len(h)
	}
	return events
}

// image is a row by column name. It is nil before an insert and after a delete.
type image map[string]any

func (i image) String() string {
	var text strings.Builder
	for _, column := range slices.Sorted(maps.Keys(i)) {
		value := i[column]
		if pad, ok := value.(string); ok {
			value = fmt.Sprintf("%d#%08x", len(pad), crc32.ChecksumIEEE([]byte(pad)))
		}
		fmt.Fprintf(&text, " %s=%v", column, value)
	}
	return "{" + strings.TrimSpace(text.String()) + "}"
}

func describe(op string, before, after image) string { return fmt.Sprint(op, " ", before, " ", after) }

// addRecord enters a record of one of the topics under prefix.
func (l ledger) addRecord(prefix string, record *kgo.Record) error {
	h := history{strings.TrimPrefix(record.Topic, prefix+".shop."), string(record.Key)}
	if len(record.Value) == 0 {
		l.add(h, tombstone)
		return nil
	}
	var event struct {
		Op, DDL       string
		Before, After image
	}
	decoder := json.NewDecoder(strings.NewReader(string(record.Value)))
	decoder.UseNumber()
	if err := decoder.Decode(&event); err != nil {
		return fmt.Errorf("%s/%d at %d is no event: %w", record.Topic, record.Partition, record.Offset, err)
	}
	switch {
	case record.Topic != prefix:
		l.add(h, describe(event.Op, event.Before, event.After))
	case strings.HasPrefix(event.DDL, "ALTER"): // The rest describes the tables at the start.
		l.add(history{table: schemaChanges}, event.DDL)
	}
	return nil
}

// differences says where each history first departs from the wanted one.
func (l ledger) differences(want ledger) []string {
	all := maps.Clone(want)
	maps.Copy(all, l)
	var found []string
	for h := range all {
		got, wanted := l[h], want[h]
		if slices.Equal(got, wanted) {
			continue
		}
		same := 0
		for same < min(len(got), len(wanted)) && got[same] == wanted[same] {
			same++
		}
		found = append(found, fmt.Sprintf("%v has %d events and should have %d; after %d alike come\n\t%q, but should come\n\t%q",
			h, len(got), len(wanted), same, got[same:min(same+3, len(got))], wanted[same:min(same+3, len(wanted))]))
	}
	slices.Sort(found)
	return found
}
