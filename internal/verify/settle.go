package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// bucketBudget bounds the memory in which one bucket is replayed. A larger one is split, by the next byte of its identities.
	bucketBudget = 8 << 20
	// slotSize is about what a key takes there beside its entries.
	slotSize = 96
	// deepest is a depth at which a bucket has one identity, however large the table.
	deepest = 5
)

var errCrowded = errors.New("too many of its rows are alike in the columns that all of its records have")

// finding is a difference, with its entries. One of them is nil unless the row is different.
type finding struct {
	subject      *subject
	kind         Kind
	count        int64
	table, topic *entry
}

// settler replays the buckets of a ledger, and compares what is left of each identity.
type settler struct {
	*comparison
	// found borrows its finding.
	found    func(*finding) error
	pairings pairings

	// arena holds the entries that stand, and slots their places.
	arena   []byte
	slots   []slot
	indexes map[identity]int32
	bags    bags
	block   []byte
	// next is the entry in hand, and the others are room for those of a slot.
	next, table, topic entry
}

// slot holds the last entry of a key on each side.
type slot struct {
	table, topic span
	late         bool
}

// span is a place in the arena, and is empty for no entry.
type span struct{ offset, length, room int }

// settle passes the differences of the sound subjects to found, and counts them and the rows.
func (c *comparison) settle(ctx context.Context, found func(*finding) error) error {
	s := &settler{comparison: c, found: found, indexes: map[identity]int32{}, pairings: newPairings(), bags: newBags(c)}
	if err := s.settleLedger(ctx, &c.ledger); err != nil {
		return err
	}
	s.noteUnpaired()
	return nil
}

func (s *settler) settleLedger(ctx context.Context, l *ledger) error {
	err := l.seal()
	for i := 0; i < len(l.buckets) && err == nil; i++ {
		if err = context.Cause(ctx); err == nil {
			err = s.settleBucket(ctx, l, &l.buckets[i])
		}
	}
	return err
}

func (s *settler) settleBucket(ctx context.Context, l *ledger, bucket *pile) error {
	s.arena, s.slots = s.arena[:0], s.slots[:0]
	clear(s.indexes)
	s.bags.clear()
	err := bucket.each(&l.spool, 0, bucket.blocks(), &s.block, func(item []byte) error { return s.replay(item, l.depth) })
	if errors.Is(err, errCrowded) {
		finer := &ledger{depth: l.depth + 1}
		defer finer.spool.close()
		if err := bucket.each(&l.spool, 0, bucket.blocks(), &s.block, finer.add); err != nil {
			return err
		}
		return s.settleLedger(ctx, finer)
	}
	for i := 0; i < len(s.slots) && err == nil; i++ {
		err = s.compare(&s.slots[i])
	}
	if err != nil {
		return err
	}
	return s.compareBags()
}

func (s *settler) replay(item []byte, depth int) error {
	e := &s.next
	e.parse(item)
	switch of := s.layouts[e.layout].subject; {
	case !of.sound(), e.traits&ofTopic != 0 && of.truncated != nil && !e.after(*of.truncated):
	case of.matching != byCount:
		s.put(of, item)
	case depth == deepest && s.bags.size > bucketBudget && s.bags.kinds() > 2:
		of.fail(errCrowded)
	default:
		s.bags.put(e, item)
	}
	if depth < deepest && len(s.arena)+len(s.slots)*slotSize+s.bags.size > bucketBudget && len(s.slots)+s.bags.kinds() > 1 {
		return errCrowded
	}
	return nil
}

func (s *settler) put(of *subject, item []byte) {
	e := &s.next
	index, known := s.indexes[e.identity]
	if !known {
		index = int32(len(s.slots))
		s.indexes[e.identity], s.slots = index, append(s.slots, slot{})
	}
	switch at := &s.slots[index]; {
	case e.traits&late != 0:
		at.late = true
	case e.traits&ofTopic != 0:
		if !s.load(&s.topic, at.topic) || s.supersedes(of, e, &s.topic) {
			s.store(&at.topic, item)
		}
	case e.traits&removes != 0:
		at.table.length = 0
	case e.traits&inserts != 0 && at.table.length > 0 && of.relapse == "": // or else the first may have gone unseen
		of.fail(fmt.Errorf("several of its rows have the key %s, so a replay keeps only one of them; give its records a key that is unique", of.show(e.label)))
	default:
		s.store(&at.table, item)
	}
}

// supersedes is for a record that was read after the other.
func (s *settler) supersedes(of *subject, e, other *entry) bool {
	if e.partition == other.partition {
		return true
	}
	if own, others := s.topics.partitions[e.partition].Topic, s.topics.partitions[other.partition].Topic; own != others {
		return slices.Index(of.topics, own) > slices.Index(of.topics, others)
	}
	// A row that gets another key is deleted in one partition and made in another, at one place in the binlog. However
	// often that happens there, only the partition in which it ends up has a row as the last of those records.
	if of.matching == byColumns && e.stamp == other.stamp && (e.stamp != 0 || e.timestamp == other.timestamp) {
		return other.traits&removes != 0
	}
	return e.after(other.order)
}

func (s *settler) store(at *span, item []byte) {
	if at.length = len(item); at.length <= at.room {
		copy(s.arena[at.offset:], item)
		return
	}
	// With room to grow, a key that is written again and again takes no more than a few times its size.
	at.offset, at.room = len(s.arena), max(len(item), 2*at.room)
	s.arena = append(append(s.arena, item...), make([]byte, at.room-len(item))...)
}

func (s *settler) load(e *entry, at span) bool {
	if at.length > 0 {
		e.parse(s.arena[at.offset:][:at.length])
	}
	return at.length > 0
}

// compare passes over a key that has had a record since, which has put its whole row right.
func (s *settler) compare(at *slot) error {
	inTable, inTopic := s.load(&s.table, at.table), s.load(&s.topic, at.topic) && s.topic.traits&removes == 0
	if inTable {
		s.layouts[s.table.layout].subject.counts.Rows++
	}
	switch {
	case at.late || !inTable && !inTopic:
		return nil
	case !inTopic:
		return s.report(MissingRow, 1, &s.table, nil)
	case !inTable:
		return s.report(ExtraRow, 1, nil, &s.topic)
	}
	if p := s.pairings.of(s.layouts[s.table.layout], s.layouts[s.topic.layout]); p.same(&s.table, &s.topic) {
		p.rows++
		return nil
	}
	return s.report(DifferentRow, 1, &s.table, &s.topic)
}

func (s *settler) report(kind Kind, count int64, table, topic *entry) error {
	f := &finding{kind: kind, count: count, table: table, topic: topic}
	f.subject = s.layouts[f.entry().layout].subject
	switch counts := &f.subject.counts; kind {
	case MissingRow:
		counts.Missing += count
	case ExtraRow:
		counts.Extra += count
	case DifferentRow:
		counts.Different += count
	}
	return s.found(f)
}

// entry is the table's, if there is one.
func (f *finding) entry() *entry {
	if f.table != nil {
		return f.table
	}
	return f.topic
}

// noteUnpaired owns up to what could not be compared.
func (s *settler) noteUnpaired() {
	rows, columns := map[*subject]int64{}, map[*subject]map[string]bool{}
	for layouts, p := range s.pairings.all {
		of := layouts[0].subject
		if p.rows == 0 || len(p.unpaired) == 0 {
			continue
		}
		if rows[of] += p.rows; columns[of] == nil {
			columns[of] = map[string]bool{}
		}
		for _, name := range p.unpaired {
			columns[of][name] = true
		}
	}
	for of, count := range rows {
		of.notes = append(of.notes, fmt.Sprintf("%d rows were last published before these columns were added or changed, and are compared without them: %s",
			count, strings.Join(slices.Sorted(maps.Keys(columns[of])), ", ")))
	}
}
