package verify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/binwire/binwire/internal/kafka"
)

// mostTouched bounds the keys of a repair that may change while it runs, before it starts again.
const mostTouched = 250_000

// topicReader replays a comparison's topics into its ledger.
type topicReader struct {
	digester
	c *comparison
	// next is how far each partition has been read. Entries name a partition by its place in partitions.
	next       extents
	partitions []kafka.TopicPartition
	numbers    map[kafka.TopicPartition]int
	// isLate says that the records are beyond the position that is compared. For a repair, their identities go into touched.
	isLate  bool
	touched map[identity]struct{}

	record  *kafka.Record
	origin  origin
	shelves shelves
}

func newTopicReader(c *comparison) *topicReader {
	return &topicReader{
		c: c, next: extents{}, numbers: map[kafka.TopicPartition]int{}, touched: map[identity]struct{}{},
		digester: digester{seeds: &c.seeds, key: document{notation: c.keys}, value: document{notation: c.values}},
	}
}

// readTo goes on in each partition, up to its end.
func (r *topicReader) readTo(ctx context.Context, ends extents) error {
	for _, tp := range slices.SortedFunc(maps.Keys(ends), func(a, b kafka.TopicPartition) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	}) {
		f := r.c.feeds[tp.Topic]
		if f == nil || !f.wanted() || ends[tp] == r.next[tp] {
			continue
		}
		switch err := r.readPartition(ctx, f, tp, ends[tp]); {
		case errors.Is(err, kafka.ErrDenied):
			f.fail(err)
		case err != nil:
			return err
		}
	}
	return nil
}

// readToPresent is for what follows the position that is compared.
func (r *topicReader) readToPresent(ctx context.Context) error {
	ends, err := r.c.endsOf(ctx, r.c.feeds.topics())
	if r.isLate = true; err != nil {
		return err
	}
	return r.readTo(ctx, ends)
}

func (r *topicReader) readPartition(ctx context.Context, f *feed, tp kafka.TopicPartition, end int64) error {
	if end < r.next[tp] {
		return fmt.Errorf("%s has become shorter while it was read: %w", tp, kafka.ErrSequence)
	}
	if _, known := r.numbers[tp]; !known {
		r.numbers[tp], r.partitions = len(r.partitions), append(r.partitions, tp)
	}
	r.entry.partition = r.numbers[tp]
	from := r.next[tp]
	r.c.count(func(p *Progress) { p.RecordsEstimated = max(p.RecordsEstimated, p.Records+end-from) })
	flush := func(reached int64) error {
		r.c.count(func(p *Progress) { p.Records += reached - from })
		items := r.items
		r.items, r.next[tp], from = r.items[:0], reached, reached
		return r.c.ledger.addAll(items)
	}
	err := r.c.client.Read(ctx, tp, from, end, kafka.Committed, func(record *kafka.Record) error {
		if err := r.visit(f, tp, record); err != nil || len(r.items) < 4*blockSize && record.Offset-from < 1<<16 {
			return err
		}
		return flush(record.Offset + 1)
	})
	if err != nil {
		return err
	}
	return flush(end)
}

// visit fails only for what concerns every table.
func (r *topicReader) visit(f *feed, tp kafka.TopicPartition, record *kafka.Record) error {
	r.record, r.origin.known = record, false
	keyErr, valueErr := r.key.open(record.Key, record.Headers), r.value.open(record.Value, record.Headers)
	for _, err := range [...]error{keyErr, valueErr} {
		if err != nil && !errors.Is(err, errAlien) {
			return fmt.Errorf("offset %d of %s: %w", record.Offset, tp, err)
		}
	}
	own, err := r.ownerOf(f), keyErr
	if own == nil || own.shared && !r.isRow(own.subject, valueErr) {
		return nil
	}
	s := own.subject
	if err == nil || s.matching != byKey {
		err = r.digest(s, r, valueErr)
	}
	switch {
	case err == nil:
	case errors.Is(err, errTruncation) && r.isLate:
		s.disturb(errors.New("it keeps being truncated"))
	case errors.Is(err, errTruncation):
		r.truncate(s)
	case errors.Is(err, errNoKey):
		s.keyless = true
		s.disturb(errors.New("its older records have no key"))
	default:
		s.fail(fmt.Errorf("cannot read offset %d of %s: %w", record.Offset, tp, err))
	}
	return nil
}

// isRow tells a table's changes from its schema changes, which name it too.
func (r *topicReader) isRow(s *subject, unreadable error) bool {
	if unreadable != nil || r.value.null() {
		return unreadable == nil
	}
	if s.outline.After != "" {
		_, err := r.value.find(s.outline.After)
		return err == nil
	}
	_, err := r.value.find("ddl")
	return err != nil || s.hasHad("ddl")
}

func (r *topicReader) truncate(s *subject) {
	if !s.stamped {
		s.stamped = true
		s.disturb(errors.New("its topic shows a truncation that was not expected"))
	}
	if at := r.orderOf(s); s.truncated == nil || at.after(*s.truncated) {
		s.truncated = &at
	}
}

func (r *topicReader) add(s *subject, l *layout) {
	e := &r.entry
	switch {
	case !r.isLate:
		e.traits |= ofTopic
		e.layout, e.order, e.payload = l.number, r.orderOf(s), e.payload[:0]
		if r.c.mending && e.traits&removes == 0 {
			e.payload = r.appendPayload(e.payload, l)
		}
		r.keep()
	case r.c.mending && len(r.touched) >= mostTouched:
		s.disturb(errRestless)
	case r.c.mending:
		r.touched[e.identity] = struct{}{}
	case s.matching != byCount:
		*e = entry{identity: e.identity, traits: late, layout: l.number, partition: e.partition, hashes: e.hashes[:0], label: e.label[:0]}
		r.keep()
	}
}

// sample is one whole value of a layout, and the place of its row. With another row in that place, it stands for any other.
type sample struct {
	data       []byte
	headers    []kafka.Header
	start, end int
}

// appendPayload keeps the record's key, without what its schema's keys share, and its row.
func (r *topicReader) appendPayload(dst []byte, l *layout) []byte {
	if r.key.data == nil || r.key.head == nil {
		dst = append(dst, 0)
	} else {
		dst = appendSized(binary.AppendUvarint(dst, uint64(r.key.head.number+1)), r.key.data[len(r.key.head.prefix):])
	}
	if len(l.columns) == 0 {
		return dst
	}
	if l.sample == nil {
		l.sample = &sample{bytes.Clone(r.value.data), r.value.head.headers, r.image.start, r.image.end}
	}
	return append(dst, r.value.data[r.image.start:r.image.end]...)
}

// relic is what a payload gives back of a record. The value is nil if it was alien.
type relic struct {
	key, value               []byte
	keyHeaders, valueHeaders []kafka.Header
}

func (c *comparison) relicOf(e *entry) (old relic) {
	number, row := cutNumber(e.payload)
	if number > 0 {
		var body []byte
		h := c.keys.numbered(int(number - 1))
		body, row = cutSized(row)
		old.key, old.keyHeaders = append(append([]byte{}, h.prefix...), body...), h.headers
	}
	if s := c.layouts[e.layout].sample; s != nil {
		old.value, old.valueHeaders = slices.Concat(s.data[:s.start], row, s.data[s.end:]), s.headers
	}
	return old
}
