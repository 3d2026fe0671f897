package main

import (
	"cmp"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/test/stack"
)

// The most that binwire's Kafka sink puts in one batch, after and before compression, and in those that it fills side by side.
const (
	batchBytes, rawBatchBytes = 1 << 20, 4 << 20
	spreadBytes               = 6 << 20
)

// dueBatch is a batch that can be sent once MySQL has delivered so many rows.
type dueBatch struct {
	*kafka.Batch
	row int
}

// openBatch is a batch that is being filled.
type openBatch struct {
	kafka.BatchBuilder
	firstRow, lastRow int
}

// batcher packs records as they are read back.
type batcher struct {
	form
	// streamed says that the rows arrive in the order of their ids. A snapshot's come table by table.
	streamed bool
	open     map[partition]*openBatch
	sealed   []dueBatch
	headers  []kafka.Header
}

// rebatch packs what the topics hold into the largest batches that binwire may make, in the order that they fall due.
func (h heat) rebatch() ([]dueBatch, error) {
	b := batcher{form: h.workload.form, streamed: h.stretch.start != nil, open: map[partition]*openBatch{}}
	if err := h.broker.Scan(stack.Uncommitted, b.add, h.topics.names...); err != nil {
		return nil, err
	}
	for _, batch := range b.open {
		b.seal(batch)
	}
	if b.streamed {
		slices.SortStableFunc(b.sealed, func(x, y dueBatch) int { return cmp.Compare(x.row, y.row) })
		return b.sealed, nil
	}
	slices.SortStableFunc(b.sealed, func(x, y dueBatch) int { return cmp.Compare(x.Topic, y.Topic) })
	rows := 0
	for i := range b.sealed {
		rows += b.sealed[i].Len()
		b.sealed[i].row = rows
	}
	return b.sealed, nil
}

func (b *batcher) add(r *kgo.Record) {
	place := partition{r.Topic, r.Partition}
	batch := b.open[place]
	if batch == nil {
		batch = new(openBatch)
		batch.Reset(kafka.TopicPartition{Topic: r.Topic, Partition: r.Partition})
		b.open[place] = batch
	}
	b.headers = b.headers[:0]
	for _, header := range r.Headers {
		b.headers = append(b.headers, kafka.Header(header))
	}
	row, size := batch.lastRow, kafka.RecordSize(r.Key, r.Value, b.headers)
	if b.streamed && r.Value != nil { // a tombstone belongs to the row before it
		row = b.rowID(r)
	}
	// The rows since the batch's first, in whichever partition, are about as large as this one.
	if batch.PackedSize()+size > batchBytes || batch.Size()+size > rawBatchBytes || (row-batch.firstRow)*size > spreadBytes {
		b.seal(batch)
	}
	if batch.lastRow = row; batch.Len() == 0 {
		batch.firstRow = row
	}
	batch.Append(r.Key, r.Value, b.headers)
}

func (b *batcher) seal(batch *openBatch) {
	if batch.Len() > 0 {
		b.sealed = append(b.sealed, dueBatch{batch.Seal(), batch.lastRow})
	}
}
