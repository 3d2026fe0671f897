package kafka

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var codecs = []kgo.CompressionCodec{
	kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression(),
}

// peerBatch has franz-go encode a batch that reaches to end. The records are what compaction has left of it.
func peerBatch(t *testing.T, header kmsg.RecordBatch, codec kgo.CompressionCodec, end int64, records []Record) wireBatch {
	t.Helper()
	for _, record := range records {
		encoded := kmsg.Record{OffsetDelta: int32(record.Offset - header.FirstOffset), Key: record.Key, Value: record.Value}
		for _, h := range record.Headers {
			encoded.Headers = append(encoded.Headers, kmsg.Header{Key: h.Key, Value: h.Value})
		}
		encoded.Length = int32(len(encoded.AppendTo(nil)) - 1)
		header.Records = encoded.AppendTo(header.Records)
	}
	compressor, err := kgo.DefaultCompressor(codec)
	if err != nil {
		t.Fatal(err)
	}
	if compressor != nil && len(records) > 0 {
		compressed, used := compressor.Compress(new(bytes.Buffer), header.Records)
		header.Records, header.Attributes = compressed, header.Attributes|int16(used)
	}
	header.Magic, header.NumRecords = batchMagic, int32(len(records))
	header.LastOffsetDelta = int32(end - header.FirstOffset - 1)
	header.Length = int32(batchHeaderSize - leaderEpochAt + len(header.Records))
	return withChecksum(header.AppendTo(nil))
}

func withChecksum(batch wireBatch) wireBatch {
	binary.BigEndian.PutUint32(batch[crcAt:], batch.checksum())
	return batch
}

// modelLog is a compacted log with interleaved transactions, and what a committed reader should find in it.
type modelLog struct {
	batches   []wireBatch
	aborted   map[abortedTransaction]int64 // to the offset of its marker
	committed []Record
	end       int64
}

func randomLog(t *testing.T, r *rand.Rand) *modelLog {
	log := &modelLog{aborted: map[abortedTransaction]int64{}}
	firstOffsets, undecided := map[int64]int64{}, map[int64][]Record{}
	finish := func(id int64) {
		kind := byte(r.IntN(2))
		if kind == abortMarker {
			log.aborted[abortedTransaction{id, firstOffsets[id]}] = log.end
		} else {
			log.committed = append(log.committed, undecided[id]...)
		}
		delete(undecided, id)
		header := kmsg.RecordBatch{FirstOffset: log.end, ProducerID: id, Attributes: transactionalBit | controlBit}
		marker := []Record{{Offset: log.end, Key: []byte{0, 0, 0, kind}}}
		log.end++
		log.batches = append(log.batches, peerBatch(t, header, kgo.NoCompression(), log.end, marker))
	}
	for range 25 {
		id := r.Int64N(3) // producer 0 uses no transactions
		_, open := undecided[id]
		if open && r.IntN(2) == 0 {
			finish(id)
			continue
		}
		base := log.end
		if records := log.appendData(t, r, id); id == 0 {
			log.committed = append(log.committed, records...)
		} else if undecided[id] = append(undecided[id], records...); !open {
			firstOffsets[id] = base
		}
	}
	for id := range int64(3) {
		if _, open := undecided[id]; open {
			finish(id)
		}
	}
	slices.SortFunc(log.committed, func(a, b Record) int { return int(a.Offset - b.Offset) })
	return log
}

func (l *modelLog) appendData(t *testing.T, r *rand.Rand, id int64) []Record {
	records := randomRecords(r, 1+r.IntN(3))
	header := kmsg.RecordBatch{FirstOffset: l.end, ProducerID: id}
	if id != 0 {
		header.Attributes = transactionalBit
	}
	for i := range records {
		records[i].Offset, records[i].Producer, records[i].Transactional = l.end, Identity{ID: id}, id != 0
		l.end++
	}
	records = slices.DeleteFunc(records, func(Record) bool { return r.IntN(3) == 0 })
	l.batches = append(l.batches, peerBatch(t, header, codecs[r.IntN(len(codecs))], l.end, records))
	return records
}

// fetch answers as a broker does: a whole first batch, and then a cut anywhere.
func (l *modelLog) fetch(r *rand.Rand, offset int64) fetched {
	first := slices.IndexFunc(l.batches, func(batch wireBatch) bool { return batch.end() > offset })
	log := slices.Concat(l.batches[first:]...)
	stretch := fetched{log: log[:min(len(log), len(l.batches[first])+r.IntN(3000))]}
	for transaction, marker := range l.aborted {
		if marker >= offset {
			stretch.aborted = append(stretch.aborted, transaction)
		}
	}
	return stretch
}

func TestScanFindsExactlyTheCommittedRecordsInItsRange(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 40 {
		log := randomLog(t, r)
		for range 5 {
			from, to := r.Int64N(log.end/2), log.end-r.Int64N(log.end/2)
			var want, got []Record
			for _, record := range log.committed {
				if record.Offset >= from && record.Offset < to {
					want = append(want, record)
				}
			}
			for scan := (logScan{next: from, to: to, visit: collectInto(&got)}); scan.next < to; {
				if err := scan.consume(log.fetch(r, scan.next)); err != nil {
					t.Fatal(err)
				}
			}
			checkRecords(t, want, got)
		}
	}
}

func scanAll(log []byte) (visited int, err error) {
	scan := logScan{to: math.MaxInt64, visit: func(*Record) error { visited++; return nil }}
	err = scan.consume(fetched{log: log})
	return visited, err
}

func smallRecords() []Record {
	return []Record{
		{Key: []byte("one"), Value: bytes.Repeat([]byte("value"), 9), Headers: []Header{{Key: "h", Value: []byte("v")}}},
		{Offset: 1, Key: []byte("two")},
	}
}

func TestAFlippedBitIsAnErrorAndYieldsNoRecord(t *testing.T) {
	batch := peerBatch(t, kmsg.RecordBatch{}, kgo.Lz4Compression(), 2, smallRecords())
	for bit := 8 * lengthAt; bit < 8*len(batch); bit++ {
		if at := bit / 8; at >= leaderEpochAt && at < magicAt {
			continue // the broker's own field, which no checksum covers
		}
		damaged := slices.Clone(batch)
		damaged[bit/8] ^= 1 << (bit % 8)
		if visited, err := scanAll(damaged); err == nil || visited > 0 {
			t.Fatalf("bit %d: %d records and error %v", bit, visited, err)
		}
	}
}

func TestDamageUnderAValidChecksumYieldsAnErrorOrSomeRecords(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for _, codec := range codecs {
		batch := peerBatch(t, kmsg.RecordBatch{}, codec, 2, smallRecords())
		refusals := 0
		for range 400 {
			damaged := slices.Clone(batch)
			damaged[recordCountAt+r.IntN(len(batch)-recordCountAt)] = byte(r.Uint32())
			visited, err := scanAll(withChecksum(damaged))
			if err != nil && !errors.Is(err, errDamaged) || visited > 2 {
				t.Fatalf("%d records and error %v from %x", visited, err, damaged)
			}
			if err != nil {
				refusals++
			}
		}
		if refusals == 0 {
			t.Errorf("codec %v: no damage was noticed", codec)
		}
	}
}

func TestScanReturnsTheVisitorsErrorAsItIs(t *testing.T) {
	stop := errors.New("seen enough")
	scan := logScan{to: 2, visit: func(*Record) error { return stop }}
	err := scan.consume(fetched{log: peerBatch(t, kmsg.RecordBatch{}, kgo.NoCompression(), 2, smallRecords())})
	if !errors.Is(err, stop) || err.Error() != stop.Error() {
		t.Errorf("got %v", err)
	}
}
