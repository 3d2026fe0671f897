// Package ledger knows what MySQL has committed, and judges topics by it.
//
// A Workload draws transactions and ALTERs from a seed, and enters the events that they make in its Ledger. A Writer
// has the server commit each exactly once, whatever happens to the server meanwhile. Judge then walks through each
// key's records beside its events. Nothing here uses binwire's code, and nothing is safe for concurrent use.
package ledger

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/binwire/binwire/test/stack"
)

// The operations of events: Debezium's, and those of the records that have none.
const (
	opRead, opCreate, opUpdate, opDelete = "r", "c", "u", "d"
	opTombstone, opAlter                 = "tombstone", "alter"
)

// history names a sequence of events whose order is promised: those of one key, those of a table that has no key,
// or, with no table, the ALTERs.
type history struct{ table, key string }

type event struct {
	op            string
	before, after row
	// shape is the version of the table's columns.
	shape int
	// preloaded marks an insert from before the connector's start, which only a snapshot can publish.
	preloaded bool
	statement string
}

// Ledger holds each history's events.
type Ledger struct {
	database  string
	tables    []*table
	histories map[history][]event
	size      int
}

// Size counts the events.
func (l *Ledger) Size() int { return l.size }

func (l *Ledger) add(h history, e event) {
	l.histories[h] = append(l.histories[h], e)
	l.size++
}

func (l *Ledger) table(name string) *table {
	for _, t := range l.tables {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Topics lists those that the events go to: one for each table, and last the one for schema changes.
func (l *Ledger) Topics(prefix string) (topics []string) {
	for _, t := range l.tables {
		topics = append(topics, prefix+"."+t.path)
	}
	return append(topics, prefix)
}

// Audit checks the ledger itself: its events have to add up to the server's tables.
func (l *Ledger) Audit(db *stack.MySQL) error {
	for _, t := range l.tables {
		surplus := map[string]int{}
		for h, events := range l.histories {
			for _, e := range events {
				if h.table == t.Name {
					surplus[fmt.Sprint(e.after.id, e.after.rev)]++
					surplus[fmt.Sprint(e.before.id, e.before.rev)]--
				}
			}
		}
		delete(surplus, fmt.Sprint(0, 0))
		rows, err := db.Query("SELECT CONCAT(id, ' ', rev) FROM " + t.path)
		if err != nil {
			return err
		}
		for _, r := range rows {
			surplus[r[0]]--
		}
		if maps.DeleteFunc(surplus, func(_ string, count int) bool { return count == 0 }); len(surplus) > 0 {
			return fmt.Errorf("the ledger of %s differs from the server in %d rows: %.500s", t.path, len(surplus), fmt.Sprint(surplus))
		}
	}
	return nil
}

// image is a row by column name. It is nil before an insert and after a delete.
type image map[string]any

func (i image) String() string {
	var text strings.Builder
	for _, column := range slices.Sorted(maps.Keys(i)) {
		value := i[column]
		if pad, ok := value.(string); ok && column == "pad" {
			value = fmt.Sprintf("%d#%08x", len(pad), crc32.ChecksumIEEE([]byte(pad)))
		}
		fmt.Fprintf(&text, " %s=%v", column, value)
	}
	return "{" + strings.TrimSpace(text.String()) + "}"
}

func describe(op string, before, after image) string { return fmt.Sprint(op, " ", before, " ", after) }
