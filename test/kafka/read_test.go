package kafka_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/test/stack"
)

func TestReadsEveryCodecAsTheBrokerWritesIt(t *testing.T) {
	for _, codec := range []string{"uncompressed", "gzip", "snappy", "lz4", "zstd"} {
		t.Run(codec, func(t *testing.T) {
			t.Parallel()
			s := connect(t, broker.Addr())
			tp := s.newTopic(1, map[string]string{"compression.type": codec})[0]
			peer := stack.Must(broker.Client(kgo.ProducerBatchCompression(kgo.NoCompression())))(t)
			defer peer.Close()
			want := []string{"a", strings.Repeat("long", 50_000), "b", "c"}
			var records []*kgo.Record
			for _, value := range want {
				records = append(records, &kgo.Record{Topic: tp.Topic, Value: []byte(value)})
			}
			stack.Check(t, peer.ProduceSync(s.ctx, records...).FirstErr())
			checkValues(t, s.values(tp, 0, 4, kafka.Committed), want...)
			checkValues(t, s.values(tp, 1, 3, kafka.Committed), want[1:3]...)
		})
	}
}

func TestReadsOutsideTheLog(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp := s.newTopic(1, nil)[0]
	stack.Check(t, s.write(s.producer(), tp, "a", "b", "c", "d"))
	var before kadm.Offsets
	before.AddOffset(tp.Topic, tp.Partition, 2, -1)
	stack.Check(t, stack.Must(admin.DeleteRecords(s.ctx, before))(t).Error())

	checkValues(t, s.values(tp, -1, 4, kafka.Uncommitted), "c", "d")
	checkValues(t, s.values(tp, 0, 2, kafka.Uncommitted))
	checkValues(t, s.values(tp, 4, 4, kafka.Uncommitted))
	checkError(t, s.Read(s.ctx, tp, 9, 10, kafka.Uncommitted, nil), kafka.ErrSequence, "ends before offset 9")
}

func TestAReadThatCannotFinishSaysWhy(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	partitions := s.newTopic(2, nil)
	short := make(chan error, 1)
	go func() { short <- connect(t, broker.Addr()).Read(s.ctx, partitions[0], 0, 1, kafka.Uncommitted, nil) }()

	producer, held := s.transactor(), make(chan error, 1)
	stack.Check(t, s.write(producer, partitions[1], "open"))
	go func() { held <- awaitStable(s, partitions) }()
	s.awaitTrouble(partitions[1].String(), "open transaction")
	stack.Check(t, producer.Commit(s.ctx))
	stack.Check(t, <-held)
	s.awaitTrouble()

	checkError(t, <-short, kafka.ErrSequence, "recreated")
}

func TestReadsACompactedLog(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp := s.newTopic(1, map[string]string{"cleanup.policy": "compact", "segment.ms": "50", "min.cleanable.dirty.ratio": "0"})[0]
	// The cleaner keeps each producer's last batch even when it is empty, so this leaves a run of empty batches.
	for range 5 {
		stack.Check(t, s.write(s.producer(), tp, "x", "y"))
	}
	producer := s.producer()
	stack.Check(t, s.write(producer, tp, "kept", "x", "y"))
	stack.Check(t, s.write(producer, tp, "x", "y"))
	end, fillers := s.end(tp), 0
	stack.Check(t, stack.Eventually(func() error {
		fillers++ // a segment is rolled, and so can be cleaned, only when something is written
		stack.Check(t, s.write(producer, tp, strconv.Itoa(fillers)))
		if values := s.values(tp, 0, end, kafka.Committed); len(values) > 3 {
			return fmt.Errorf("not compacted yet: %v", values)
		}
		return nil
	}))
	checkValues(t, s.values(tp, 0, end-2, kafka.Committed), "kept")
	checkValues(t, s.values(tp, end-4, end-2, kafka.Committed))
	checkValues(t, s.values(tp, 0, s.end(tp), kafka.Committed), peerValues(t, stack.Committed)[0]...)
}
