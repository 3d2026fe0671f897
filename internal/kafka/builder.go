package kafka

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"github.com/segmentio/kafka-go/compress"
)

// maxVarintSize is the longest encoding of a length or an offset delta.
const maxVarintSize = binary.MaxVarintLen32

// BatchBuilder makes batches. It compresses as it goes, so it holds at most 64 KiB that is not compressed yet, and
// nothing between batches. The zero value is ready after Reset.
type BatchBuilder struct {
	partition TopicPartition
	frame     []byte  // room for the batch's header, then the finished blocks; nil until the first of them
	pages     []*page // the first records, until there is a block
	block     *block
	raw       []byte // the filled part of the block, or else of the last page; never all of that between calls
	records   int
	rawTotal  int
	// began is when the first record came, and latest the highest timestamp, in milliseconds since 1970.
	began, latest int64
}

// Reset discards what was appended and starts a batch for a partition.
func (b *BatchBuilder) Reset(tp TopicPartition) {
	recycle(b.frame)
	b.releasePages()
	if b.block != nil {
		blocks.Put(b.block)
	}
	*b = BatchBuilder{partition: tp, pages: b.pages}
}

// Len returns the number of records so far.
func (b *BatchBuilder) Len() int { return b.records }

// Size returns the size of the batch so far if nothing in it were to compress. The sealed batch is no larger.
func (b *BatchBuilder) Size() int {
	count := (b.rawTotal + lz4BlockSize - 1) / lz4BlockSize
	return batchHeaderSize + len(lz4Header) + b.rawTotal + (count+1)*lz4LengthSize
}

// PackedSize is Size, but for the blocks that are compressed already.
func (b *BatchBuilder) PackedSize() int {
	if b.frame == nil {
		return b.Size()
	}
	return len(b.frame) + len(b.raw) + 2*lz4LengthSize
}

// RecordSize returns an upper bound on what appending a record adds to a builder's Size or PackedSize.
func RecordSize(key, value []byte, headers []Header) int {
	size := 1 + binary.MaxVarintLen64 + 5*maxVarintSize + len(key) + len(value)
	for i := range headers {
		size += 2*maxVarintSize + len(headers[i].Key) + len(headers[i].Value)
	}
	return size + (size/lz4BlockSize+1)*lz4LengthSize
}

// Now stands for the time at which a batch got its first record.
const Now = -1

// Append copies a record into the batch, with the timestamp Now.
func (b *BatchBuilder) Append(key, value []byte, headers []Header) {
	b.AppendAt(Now, key, value, headers)
}

// AppendAt copies a record into the batch. Its timestamp is Now, or in milliseconds since 1970.
func (b *BatchBuilder) AppendAt(timestamp int64, key, value []byte, headers []Header) {
	if b.records == 0 {
		b.began = time.Now().UnixMilli()
	}
	if timestamp == Now {
		timestamp = b.began
	}
	b.latest = max(b.latest, timestamp)
	delta := int(timestamp - b.began)
	length := 1 + varintSize(max(delta, ^delta)) + varintSize(b.records) + fieldSize(len(key)) + fieldSize(len(value)) + varintSize(len(headers))
	for i := range headers {
		length += fieldSize(len(headers[i].Key)) + fieldSize(len(headers[i].Value))
	}
	size := varintSize(length) + length
	if len(b.raw)+size < cap(b.raw) {
		b.raw = appendHeaders(append(b.appendHead(b.raw, length, delta, key, value), value...), headers)
	} else {
		var spill [512]byte
		b.write(b.appendHead(spill[:0], length, delta, key, value))
		b.write(value)
		b.write(appendHeaders(spill[:0], headers))
	}
	b.records++
	b.rawTotal += size
}

// Seal finishes the batch, and starts another for the same partition.
func (b *BatchBuilder) Seal() *Batch {
	batch := &Batch{TopicPartition: b.partition, records: b.records, end: -1}
	if b.records == 0 {
		return batch
	}
	if b.block == nil {
		b.gather()
	}
	if len(b.raw) > 0 {
		b.finishBlock()
	}
	batch.wire = binary.LittleEndian.AppendUint32(b.frame, 0)
	writeBatchHeader(batch.wire, b.records, b.began, b.latest)
	b.frame = nil
	b.Reset(b.partition)
	return batch
}

// BuildBatches packs the records' keys, values and headers, in order, into batches of at most maxBytes. A record
// that is larger than that gets a batch to itself.
func BuildBatches(tp TopicPartition, records []Record, maxBytes int) []*Batch {
	var batches []*Batch
	var builder BatchBuilder
	builder.Reset(tp)
	for i := range records {
		r := &records[i]
		if builder.Len() > 0 && builder.Size()+RecordSize(r.Key, r.Value, r.Headers) > maxBytes {
			batches = append(batches, builder.Seal())
		}
		builder.Append(r.Key, r.Value, r.Headers)
	}
	if builder.Len() > 0 {
		batches = append(batches, builder.Seal())
	}
	return batches
}

func writeBatchHeader(w wireBatch, records int, base, latest int64) {
	clear(w[:batchHeaderSize])
	binary.BigEndian.PutUint32(w[lengthAt:], uint32(len(w)-leaderEpochAt))
	binary.BigEndian.PutUint32(w[leaderEpochAt:], math.MaxUint32) // -1: the broker fills it in
	w[magicAt] = batchMagic
	binary.BigEndian.PutUint16(w[attributesAt:], uint16(compress.Lz4))
	binary.BigEndian.PutUint32(w[lastOffsetDeltaAt:], uint32(records-1))
	binary.BigEndian.PutUint64(w[baseTimestampAt:], uint64(base))
	binary.BigEndian.PutUint64(w[maxTimestampAt:], uint64(latest))
	w.setProducer(noIdentity, -1)
	binary.BigEndian.PutUint32(w[recordCountAt:], uint32(records))
}

// appendHead appends what a record has before its value.
func (b *BatchBuilder) appendHead(dst []byte, length, delta int, key, value []byte) []byte {
	const noAttributes = 0
	dst = appendVarint(appendVarint(append(appendVarint(dst, length), noAttributes), delta), b.records)
	return appendVarint(append(appendVarint(dst, lengthOf(key)), key...), lengthOf(value))
}

func appendHeaders(dst []byte, headers []Header) []byte {
	dst = appendVarint(dst, len(headers))
	for i := range headers {
		h := &headers[i]
		dst = append(appendVarint(dst, len(h.Key)), h.Key...)
		dst = append(appendVarint(dst, lengthOf(h.Value)), h.Value...)
	}
	return dst
}

func appendVarint(dst []byte, n int) []byte { return binary.AppendVarint(dst, int64(n)) }

// lengthOf is -1 for null.
func lengthOf(field []byte) int {
	if field == nil {
		return -1
	}
	return len(field)
}

// write adds bytes to the open block, and compresses each block that they fill.
func (b *BatchBuilder) write(data []byte) {
	for len(b.raw)+len(data) >= cap(b.raw) {
		n := cap(b.raw) - len(b.raw)
		b.raw, data = append(b.raw, data[:n]...), data[n:]
		switch {
		case b.block != nil:
			b.finishBlock()
		case len(b.pages) == mostPages:
			b.gather()
		default:
			next := pages.Get().(*page)
			b.pages, b.raw = append(b.pages, next), next[:0]
		}
	}
	b.raw = append(b.raw, data...)
}

// gather moves the records from pages, of which there has to be one, to a block.
func (b *BatchBuilder) gather() {
	b.block = blocks.Get().(*block)
	raw := b.block[:0:lz4BlockSize]
	for _, full := range b.pages[:len(b.pages)-1] {
		raw = append(raw, full[:]...)
	}
	b.raw = append(raw, b.raw...)
	b.releasePages()
}

func (b *BatchBuilder) finishBlock() {
	if b.frame == nil {
		b.frame = append(newBuffer(batchHeaderSize + len(lz4Header))[:batchHeaderSize], lz4Header...)
	}
	b.frame, b.raw = appendBlock(b.frame, b.block, len(b.raw)), b.raw[:0]
}

func (b *BatchBuilder) releasePages() {
	for _, used := range b.pages {
		pages.Put(used)
	}
	clear(b.pages)
	b.pages = b.pages[:0]
}

// varintSize returns the size of a non-negative number in zigzag form. Zero and the -1 of a null take one byte each.
func varintSize(n int) int { return (bits.Len(uint(n)<<1|1) + 6) / 7 }

func fieldSize(length int) int { return varintSize(length) + length }
