package kafka

import (
	"encoding/binary"
	"hash/crc32"
)

// Where the fields of a record batch's header start. The records follow it.
const (
	baseOffsetAt      = 0
	lengthAt          = 8 // of everything after this field
	leaderEpochAt     = 12
	magicAt           = 16
	crcAt             = 17 // of everything after this field
	attributesAt      = 21
	lastOffsetDeltaAt = 23
	baseTimestampAt   = 27
	maxTimestampAt    = 35
	producerIDAt      = 43
	producerEpochAt   = 51
	baseSequenceAt    = 53
	recordCountAt     = 57
	batchHeaderSize   = 61
)

// batchMagic is the version of the record format, which Kafka has used since 0.11.
const batchMagic = 2

// The bits of a batch's attributes.
const (
	codecMask        = 0x07
	transactionalBit = 0x10
	controlBit       = 0x20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Batch is a run of records for one partition, compressed and ready to send.
type Batch struct {
	TopicPartition

	wire    wireBatch
	records int
	end     int64
}

// Len returns the number of records.
func (b *Batch) Len() int { return b.records }

// Size returns the number of bytes on the wire, which is what a topic's max.message.bytes limits.
func (b *Batch) Size() int { return len(b.wire) }

// End returns, once the batch's receipt has succeeded, the offset past its last record. It is -1 before that, and
// if the broker confirmed a repeated batch without saying where it is.
func (b *Batch) End() int64 { return b.end }

// Records decodes the batch, sent or not, and calls visit for each record. Offsets count from zero.
func (b *Batch) Records(visit func(*Record) error) error {
	if b.records == 0 {
		return nil
	}
	if b.wire == nil {
		return errReleased
	}
	return new(recordDecoder).each(b.wire, visit)
}

// Release recycles the batch's bytes; End and Len stay valid. A batch that was sent must have its receipt first.
func (b *Batch) Release() {
	recycle(b.wire)
	b.wire = nil
}

// wireBatch is a whole record batch as Kafka stores it, at least a header long.
type wireBatch []byte

func (w wireBatch) baseOffset() int64  { return int64(binary.BigEndian.Uint64(w[baseOffsetAt:])) }
func (w wireBatch) attributes() uint16 { return binary.BigEndian.Uint16(w[attributesAt:]) }
func (w wireBatch) recordCount() int32 { return int32(binary.BigEndian.Uint32(w[recordCountAt:])) }
func (w wireBatch) checksum() uint32   { return crc32.Checksum(w[attributesAt:], castagnoli) }

// end returns the offset past the batch. Compaction keeps it, even when it removes every record.
func (w wireBatch) end() int64 {
	return w.baseOffset() + int64(binary.BigEndian.Uint32(w[lastOffsetDeltaAt:])) + 1
}

func (w wireBatch) producer() Identity {
	return Identity{
		ID:    int64(binary.BigEndian.Uint64(w[producerIDAt:])),
		Epoch: int16(binary.BigEndian.Uint16(w[producerEpochAt:])),
	}
}

func (w wireBatch) setProducer(id Identity, sequence int32) {
	binary.BigEndian.PutUint64(w[producerIDAt:], uint64(id.ID))
	binary.BigEndian.PutUint16(w[producerEpochAt:], uint16(id.Epoch))
	binary.BigEndian.PutUint32(w[baseSequenceAt:], uint32(sequence))
}

// stamp fills in what only the producer knows, and then the checksum.
func (w wireBatch) stamp(id Identity, sequence int32, transactional bool) {
	attributes := w.attributes() &^ transactionalBit
	if transactional {
		attributes |= transactionalBit
	}
	binary.BigEndian.PutUint16(w[attributesAt:], attributes)
	w.setProducer(id, sequence)
	binary.BigEndian.PutUint32(w[crcAt:], w.checksum())
}
