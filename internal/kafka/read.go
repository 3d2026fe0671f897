package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	kafkago "github.com/segmentio/kafka-go"
)

// Isolation says what a reader makes of transactions. The values are the protocol's.
type Isolation int8

const (
	// Uncommitted reads every record, whatever becomes of its transaction.
	Uncommitted Isolation = 0
	// Committed leaves out aborted records, and waits for open transactions to end.
	Committed Isolation = 1
)

// abortMarker is the type in the key of the control record that ends an aborted transaction.
const abortMarker = 0

// Read calls visit, in order, for each record of a partition with an offset from "from" up to but not including
// "to". If the log starts after "from" it reads from the start, and if it stays short of "to" the error is [ErrSequence].
// Transaction markers are never visited. An error from visit ends the read and is returned as it is.
func (c *Client) Read(
	ctx context.Context, tp TopicPartition, from, to int64, isolation Isolation, visit func(*Record) error,
) error {
	scan := logScan{partition: tp, next: max(from, 0), to: to, visit: visit}
	for scan.next < to {
		stretch, err := c.fetch(ctx, tp, scan.next, isolation)
		switch {
		case err == nil:
			err = scan.consume(stretch)
		case errors.Is(err, kafkago.OffsetOutOfRange):
			scan.next, err = c.startAfter(ctx, tp, scan.next)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// startAfter returns the start of a log that does not hold an offset, provided that the offset lies before it.
func (c *Client) startAfter(ctx context.Context, tp TopicPartition, offset int64) (int64, error) {
	starts, err := c.StartOffsets(ctx, []TopicPartition{tp})
	if err != nil {
		return 0, err
	}
	if starts[tp] <= offset {
		return 0, fmt.Errorf("%s ends before offset %d: %w, or the topic was recreated", tp, offset, ErrSequence)
	}
	return starts[tp], nil
}

// logScan picks the records that a read wants out of fetched stretches of log.
type logScan struct {
	partition TopicPartition
	next, to  int64
	visit     func(*Record) error
	decoder   recordDecoder
}

func (s *logScan) consume(stretch fetched) error {
	aborts := newAbortFilter(stretch.aborted)
	start := s.next
	for log := stretch.log; s.next < s.to; {
		batch, rest, err := cutBatch(log)
		if err != nil {
			return s.located(err)
		}
		if batch == nil {
			break
		}
		if err := s.consumeBatch(batch, &aborts); err != nil {
			return err
		}
		log, s.next = rest, max(s.next, batch.end())
	}
	if len(stretch.log) > 0 && s.next == start {
		return s.located(fmt.Errorf("%w: the broker sent only a part of it", errDamaged))
	}
	return nil
}

func (s *logScan) consumeBatch(batch wireBatch, aborts *abortFilter) error {
	aborts.reach(batch.end())
	producerID := batch.producer().ID
	visit := s.visitWanted
	switch attributes := batch.attributes(); {
	case attributes&controlBit != 0:
		visit = func(marker *Record) error {
			key := cursor{rest: marker.Key}
			key.int16() // version
			if key.int16() == abortMarker {
				delete(aborts.open, producerID)
			}
			return nil
		}
	case attributes&transactionalBit != 0 && aborts.open[producerID]:
		return nil
	}
	err := s.decoder.each(batch, visit)
	if errors.Is(err, errDamaged) {
		return s.located(err)
	}
	return err
}

func (s *logScan) visitWanted(record *Record) error {
	if record.Offset < s.next || record.Offset >= s.to {
		return nil
	}
	return s.visit(record)
}

func (s *logScan) located(err error) error {
	return fmt.Errorf("read %s at offset %d: %w", s.partition, s.next, err)
}

// abortFilter follows which producers are inside an aborted transaction, as a scan moves through one stretch.
type abortFilter struct {
	ahead []abortedTransaction // by first offset
	open  map[int64]bool       // by producer id
}

func newAbortFilter(aborted []abortedTransaction) abortFilter {
	slices.SortFunc(aborted, func(a, b abortedTransaction) int { return cmp.Compare(a.firstOffset, b.firstOffset) })
	return abortFilter{ahead: aborted, open: map[int64]bool{}}
}

// reach opens the transactions that start before an offset.
func (f *abortFilter) reach(offset int64) {
	for len(f.ahead) > 0 && f.ahead[0].firstOffset < offset {
		f.open[f.ahead[0].producerID] = true
		f.ahead = f.ahead[1:]
	}
}
