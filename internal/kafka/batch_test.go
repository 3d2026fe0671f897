package kafka

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var somePartition = TopicPartition{"orders", 3}

// randomField is null, empty, text or noise, and now and then lands near the end of a block or spans several.
func randomField(r *rand.Rand) []byte {
	size := r.IntN(300)
	switch r.IntN(30) {
	case 0, 1, 2:
		return nil
	case 3, 4, 5:
		size = 0
	case 6:
		size = lz4BlockSize - r.IntN(40)
	case 7:
		size = r.IntN(3 * lz4BlockSize)
	}
	start := r.IntN(len(material) - size)
	return material[start : start+size]
}

// material is text in its first half and noise in its second.
var material = func() []byte {
	data := bytes.Repeat([]byte(`{"id":1,"n":"x"}`), lz4BlockSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data[len(data)/2:])
	return data
}()

func randomRecords(r *rand.Rand, count int) []Record {
	records := make([]Record, count)
	for i := range records {
		records[i] = Record{Offset: int64(i), Key: randomField(r), Value: randomField(r), Producer: noIdentity}
		for range r.IntN(3) {
			records[i].Headers = append(records[i].Headers, Header{Key: "名字"[:3*r.IntN(3)], Value: randomField(r)})
		}
	}
	return records
}

// collectInto copies the records that it is lent.
func collectInto(records *[]Record) func(*Record) error {
	return func(lent *Record) error {
		record := *lent
		record.Key, record.Value, record.Headers = bytes.Clone(lent.Key), bytes.Clone(lent.Value), nil
		for _, header := range lent.Headers {
			record.Headers = append(record.Headers, Header{Key: header.Key, Value: bytes.Clone(header.Value)})
		}
		*records = append(*records, record)
		return nil
	}
}

func checkRecords(t *testing.T, want, got []Record) {
	t.Helper()
	sameBytes := cmp.Comparer(func(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) })
	if diff := cmp.Diff(want, got, sameBytes, cmpopts.IgnoreFields(Record{}, "Timestamp")); diff != "" {
		t.Fatalf("records (-want +got):\n%.2000s", diff)
	}
}

func readWithFranz(t *testing.T, wire []byte) (records []Record) {
	t.Helper()
	partition, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{},
		&kmsg.FetchResponseTopicPartition{RecordBatches: wire}, kgo.DefaultDecompressor(), nil)
	if partition.Err != nil {
		t.Fatal(partition.Err)
	}
	for _, read := range partition.Records {
		record := Record{
			Offset: read.Offset, Key: read.Key, Value: read.Value,
			Producer: Identity{read.ProducerID, read.ProducerEpoch}, Transactional: read.Attrs.IsTransactional(),
		}
		for _, header := range read.Headers {
			record.Headers = append(record.Headers, Header(header))
		}
		records = append(records, record)
	}
	return records
}

func TestBatchesReadBackHereAndInFranzGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var builder BatchBuilder
	builder.Reset(somePartition)
	for range 150 {
		want := randomRecords(r, 1+r.IntN(1+r.IntN(90)))
		for _, record := range want {
			limit := builder.Size() + RecordSize(record.Key, record.Value, record.Headers)
			if builder.Append(record.Key, record.Value, record.Headers); builder.Size() > limit {
				t.Fatalf("Size is %d, and RecordSize promised at most %d", builder.Size(), limit)
			}
		}
		limit := min(builder.Size(), builder.PackedSize())
		batch := builder.Seal()
		if batch.Size() > limit || batch.Len() != len(want) || batch.TopicPartition != somePartition {
			t.Fatalf("%d records in %d bytes for %v, want %d in at most %d", batch.Len(), batch.Size(), batch.TopicPartition, len(want), limit)
		}
		var got []Record
		if err := batch.Records(collectInto(&got)); err != nil {
			t.Fatal(err)
		}
		checkRecords(t, want, got)

		identity, transactional := Identity{r.Int64(), int16(r.IntN(1 << 15))}, r.IntN(2) == 0
		batch.wire.stamp(identity, r.Int32(), transactional)
		for i := range want {
			want[i].Producer, want[i].Transactional = identity, transactional
		}
		checkRecords(t, want, readWithFranz(t, batch.wire))
		batch.Release()
	}
}

func TestEveryPositionOfABlockBoundary(t *testing.T) {
	for size := lz4BlockSize - 40; size <= lz4BlockSize; size++ {
		want := []Record{
			{Value: make([]byte, size), Producer: noIdentity},
			{Offset: 1, Key: []byte("key"), Headers: []Header{{Key: "name", Value: []byte("v")}}, Producer: noIdentity},
		}
		batch := BuildBatches(somePartition, want, 1<<20)[0]
		batch.wire.stamp(noIdentity, -1, false)
		checkRecords(t, want, readWithFranz(t, batch.wire))
	}
}

func TestBuildBatchesKeepsOrderAndTheLimit(t *testing.T) {
	const limit = 20_000
	want := randomRecords(rand.New(rand.NewPCG(2, 2)), 400)
	var got []Record
	for _, batch := range BuildBatches(somePartition, want, limit) {
		if batch.Size() > limit && batch.Len() > 1 {
			t.Errorf("a batch of %d records has %d bytes", batch.Len(), batch.Size())
		}
		if err := batch.Records(collectInto(&got)); err != nil {
			t.Fatal(err)
		}
	}
	for i := range got {
		got[i].Offset = int64(i)
	}
	checkRecords(t, want, got)
}

func TestAReleasedBatchKeepsItsLengthAndRefusesToDecode(t *testing.T) {
	batch := BuildBatches(somePartition, make([]Record, 2), 1<<20)[0]
	batch.Release()
	batch.Release()
	if err := batch.Records(nil); !errors.Is(err, errReleased) || batch.Len() != 2 || batch.End() != -1 {
		t.Errorf("Records gave %v, Len %d and End %d", err, batch.Len(), batch.End())
	}
}

func TestAppendDoesNotAllocate(t *testing.T) {
	var builder BatchBuilder
	builder.Reset(somePartition)
	key, value, headers := make([]byte, 20), make([]byte, 700), []Header{{Key: "id", Value: make([]byte, 40)}}
	if perRecord := testing.AllocsPerRun(5000, func() { builder.Append(key, value, headers) }); perRecord != 0 {
		t.Errorf("%v allocations for each record", perRecord)
	}
}

func TestPartitionForAgreesWithFranzGo(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	peer := kgo.StickyKeyPartitioner(nil).ForTopic("orders")
	for range 20_000 {
		key, partitions := make([]byte, r.IntN(70)), 1+r.IntN(1000)
		for i := range key {
			key[i] = byte(r.Uint32())
		}
		if got, want := PartitionFor(key, int32(partitions)), peer.Partition(&kgo.Record{Key: key}, partitions); int(got) != want {
			t.Fatalf("key %x of %d partitions: got %d, want %d", key, partitions, got, want)
		}
	}
}

func BenchmarkBatchBuilder(b *testing.B) {
	for name, prefix := range map[string]int{"payload": 0, "with schema": 45} {
		b.Run(name, func(b *testing.B) {
			values := benchmarkValues(prefix)
			headers := []Header{{Key: "__binwire.id", Value: make([]byte, 40)}}
			var builder BatchBuilder
			builder.Reset(somePartition)
			b.SetBytes(int64(len(values[0])))
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				value := values[i%len(values)]
				if builder.Append(value[len(value)-20:], value, headers); builder.Size() > 512<<10 {
					builder.Seal().Release()
				}
			}
		})
	}
}

// benchmarkValues resemble change events: a constant schema, then fields of which some vary.
func benchmarkValues(schemaFields int) [][]byte {
	r := rand.New(rand.NewPCG(4, 4))
	values := make([][]byte, 1000)
	for i := range values {
		for field := range schemaFields {
			values[i] = fmt.Appendf(values[i], `{"type":"string","optional":true,"name":"some.Type","field":"column_%d"},`, field)
		}
		for field := range 28 {
			number := uint32(1234567890)
			if field < 10 {
				number = r.Uint32()
			}
			values[i] = fmt.Appendf(values[i], `"column_%d":%d,`, field, number)
		}
	}
	return values
}
