package kafkasink

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/schemas"
)

// records gives the committed records of a topic, partition by partition.
func (w *world) records(topic string) []kafka.Record {
	var records []kafka.Record
	for _, log := range w.broker.topics[topic] {
		for _, record := range log.records {
			if record.visible() {
				records = append(records, record.Record)
			}
		}
	}
	return records
}

func noise(size int) []byte {
	bytes := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(bytes)
	return bytes
}

func TestCrashesRepeatNoBoundaryOfATransaction(t *testing.T) {
	simulate(t, 100, func(w *world) {
		w.settings.Format.Transactions = true
		crashes(w, func() bool { return w.random.IntN(4) == 0 })
		w.wantExactlyOnce()
		got, want := map[string]string{}, map[string]string{}
		for _, r := range w.binlog {
			want["file="+binlogFile+",pos="+strconv.Itoa(r.transaction)] = "BEGIN END "
		}
		for _, record := range w.records("p.transaction") {
			var boundary struct{ Status, ID string }
			if err := json.Unmarshal(record.Value, &boundary); err != nil {
				w.t.Fatal(err)
			}
			got[boundary.ID] += boundary.Status + " "
		}
		if !maps.Equal(got, want) {
			w.t.Errorf("the transaction topic holds %v", got)
		}
		beats := w.records("__debezium-heartbeat.p")
		if len(beats) == 0 || slices.ContainsFunc(beats, func(r kafka.Record) bool { return len(r.Headers) > 0 }) {
			w.t.Errorf("want heartbeats without headers, and there are %v", beats)
		}
	})
}

func TestCrashesRepeatNoDeadLetter(t *testing.T) {
	for name, limit := range map[string]func(*world){
		"known":  func(w *world) { w.settings.MaxRecordBytes = tooMuchPad },
		"hidden": func(w *world) { w.broker.hiddenLimit = tooMuchPad },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 80, func(w *world) {
				limit(w)
				w.settings.DeadLetters.Topic = "dead"
				var want, got []string
				for serial := range w.binlog {
					switch w.random.IntN(8) {
					case 0:
						w.binlog[serial].pad, want = noise(tooMuchPad+w.random.IntN(3000)), append(want, strconv.Itoa(serial))
					case 1, 2:
						w.binlog[serial].pad = noise(w.random.IntN(tooMuchPad / 2))
					}
				}
				crashes(w, func() bool { return w.random.IntN(4) == 0 })
				w.wantExactlyOnce()
				for _, record := range w.records("dead") {
					var letter struct{ After struct{ Serial string } }
					if err := json.Unmarshal(record.Value, &letter); err != nil {
						w.t.Fatal(err)
					}
					got = append(got, letter.After.Serial)
				}
				if w.broker.hiddenLimit > 0 {
					slices.Sort(got)
					slices.Sort(want)
				}
				if !slices.Equal(got, want) {
					w.t.Errorf("the dead letters are of rows %v, want %v", got, want)
				}
			})
		})
	}
}

func TestAChangeIsPublishedWholeOrNotAtAll(t *testing.T) {
	settings := newWorld(t, 1).settings
	settings.MaxRecordBytes, settings.DeadLetters.Topic = tooMuchPad, "dead"
	image := func(key int64, pad int) []schemas.Value {
		return []schemas.Value{schemas.IntValue(key), schemas.IntValue(0), {Kind: schemas.KindBytes, Bytes: noise(pad)}}
	}
	streamed := &envelope.Source{Transaction: []byte("bin.000001:4")}
	changes := []*envelope.Change{
		{Op: envelope.OpUpdate, Table: tables[0], Source: streamed, Before: image(1, 0), After: image(2, tooMuchPad)},
		{Op: envelope.OpRead, Table: tables[0], Source: &envelope.Source{}, After: image(3, tooMuchPad)},
		{Op: envelope.OpRead, Table: tables[0], Source: &envelope.Source{}, After: image(4, 0)},
	}
	sink := newSink(fixedTopics{topic: kafka.Topic{Partitions: 1, MaxBatchBytes: 1 << 20}}, Options{Connector: settings})
	batch, err := (&session{sink: sink, topics: newTopics(sink)}).prepare(t.Context(), slices.Values(changes), nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, each := range batch.(*prepared).batches {
		for _, record := range copyRecords(each) {
			got = append(got, each.Topic+" "+string(record.Key)+string(recordID(&record)))
		}
	}
	if want := []string{"dead bin.000001:4|0|db.a|0|dead", "dead ", `p.db.a {"k":4}`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if omitted := batch.Findings().Omissions; len(omitted) != 2 || !strings.Contains(omitted[1].Cause.Error(), "db.a (k=3)") {
		t.Errorf("omissions: %v", omitted)
	}
}

func TestAHalfThatTheBrokerTookRaisesNoDoubt(t *testing.T) {
	letters := kafka.TopicPartition{Topic: "dead"}
	withID := func(tp kafka.TopicPartition, id string) *kafka.Batch {
		return kafka.BuildBatches(tp, []kafka.Record{{Headers: []kafka.Header{{Key: idHeader, Value: []byte(id)}}}}, batchBytes)[0]
	}
	rows := kafka.TopicPartition{Topic: "p.db.a"}
	found := tails{rows: {"t|0|db.a|0|d", "t|0|db.a|0|tombstone", "t|0|db.a|1|c"}}
	unsent, err := found.skip([]*kafka.Batch{withID(rows, "t|0|db.a|1|c"), withID(letters, "t|0|db.a|0|dead")}, letters.Topic)
	if err != nil || len(found) > 0 || len(unsent) != 1 || unsent[0].TopicPartition != letters {
		t.Errorf("%d batches are to be sent, and the tails %v are left (%v)", len(unsent), found, err)
	}
}

func TestARecreatedTopicIsReportedLostHoweverFull(t *testing.T) {
	w := newWorld(t, 1)
	w.start(false)
	w.finish()
	w.broker.recreations = map[string]int{"p.db.keyless": 1}
	p := w.start(false)
	if w.finish(); !slices.Equal(p.state.Lost, []string{"p.db.keyless"}) {
		t.Errorf("lost topics: %v", p.state.Lost)
	}
}

func TestTheTopicThatReplacesADeletedOneIsNoSecondLoss(t *testing.T) {
	const name = "p.db.keyless"
	w := newWorld(t, 1)
	w.start(false)
	w.finish()
	for _, log := range w.broker.topics[name] {
		log.records, log.end = nil, 0
	}
	w.broker.gone, w.diverged = name, map[string]string{"db.keyless": "lost"}
	w.binlog = append(w.binlog, row{table: tables[2], transaction: 12})
	for _, want := range [][]string{{name}, nil} {
		p := w.start(false)
		if w.finish(); !slices.Equal(p.state.Lost, want) {
			t.Errorf("lost topics: %v, want %v", p.state.Lost, want)
		}
		w.broker.gone, w.broker.recreations = "", map[string]int{name: 1}
	}
}

// The ends of thousands of partitions do not fit in their checkpoint's batch, so a crash can come between any two records.
func TestALossIsForgottenOnlyAfterACheckpointHasToldOfIt(t *testing.T) {
	w := newWorld(t, 1)
	w.start(false)
	w.finish()
	earlier := w.records(StateTopic("g", "sim", "p"))
	w.broker.recreations, w.diverged = map[string]int{"p.db.a": 1}, map[string]string{"db.a": "lost"}
	w.binlog = append(w.binlog, row{table: tables[1], transaction: 12})
	w.start(false)
	for w.move() { // unlike finish, it compacts nothing
	}
	var steps []string
	for _, record := range w.records(StateTopic("g", "sim", "p")) {
		switch value := string(record.Value); {
		case record.Offset <= earlier[len(earlier)-1].Offset:
		case strings.Contains(value, `"db.a":"lost"`):
			steps = append(steps, "told")
		case strings.HasPrefix(string(record.Key), endPrefix+"p.db.a/0") && strings.Contains(value, `"lost":true`):
			steps = append(steps, "found")
		case strings.HasPrefix(string(record.Key), endPrefix+"p.db.a/0"):
			steps = append(steps, "forgotten")
		}
	}
	steps = slices.Compact(steps)
	if want := []string{"found", "told", "forgotten", "told"}; !slices.Equal(steps, want) {
		t.Errorf("the loss is %v, want %v", steps, want)
	}
}

func TestOnlyChangesThatAreSpreadThinlyAskForLargerUnits(t *testing.T) {
	for partitions, want := range map[int32]bool{1: false, 200: true} {
		sink := newSink(fixedTopics{topic: kafka.Topic{Partitions: partitions, MaxBatchBytes: 1 << 20}}, Options{Connector: newWorld(t, 1).settings})
		var changes []*envelope.Change
		for key := range int64(12_000) { // more than one request takes
			after := []schemas.Value{schemas.IntValue(key), schemas.IntValue(0), {Kind: schemas.KindBytes}}
			changes = append(changes, &envelope.Change{Op: envelope.OpCreate, Table: tables[0], Source: &envelope.Source{}, After: after})
		}
		batch, err := (&session{sink: sink, topics: newTopics(sink)}).prepare(t.Context(), slices.Values(changes), nil)
		if err != nil {
			t.Fatal(err)
		}
		if stretch := batch.Findings().Stretch; stretch > 1 != want {
			t.Errorf("%d partitions ask for units %.1f times as large", partitions, stretch)
		}
	}
}

func TestBatchesAreFilledByTheSizeThatTheBrokerStores(t *testing.T) {
	const limit = 200_000
	batches := func(verbatim bool) []*kafka.Batch {
		sink := newSink(fixedTopics{topic: kafka.Topic{Partitions: 1, MaxBatchBytes: limit, Verbatim: verbatim}}, Options{Connector: newWorld(t, 1).settings})
		var changes []*envelope.Change
		for key := range int64(20_000) {
			after := []schemas.Value{schemas.IntValue(key), schemas.IntValue(key * 2654435761 % 1e9), {Kind: schemas.KindBytes}}
			changes = append(changes, &envelope.Change{Op: envelope.OpCreate, Table: tables[0], Source: &envelope.Source{}, After: after})
		}
		batch, err := (&session{sink: sink, topics: newTopics(sink)}).prepare(t.Context(), slices.Values(changes), nil)
		if err != nil {
			t.Fatal(err)
		}
		return batch.(*prepared).batches
	}
	kept, compressedAnew := batches(true), batches(false)
	for _, batch := range kept {
		if batch.Size() > limit {
			t.Errorf("a batch has %d bytes, and the topic allows %d", batch.Size(), limit)
		}
	}
	if len(kept) < 2 || len(compressedAnew) < 4*len(kept) {
		t.Errorf("%d batches for a topic that keeps their compression, and %d for one that does not", len(kept), len(compressedAnew))
	}
}

// A broker that counts a batch's bytes before compression refuses one whose compressed size is far below its limit.
func TestARefusedFullBatchCondemnsNoRow(t *testing.T) {
	const name, compressed = "p.db.a", 20_000
	sink := newSink(fixedTopics{topic: kafka.Topic{Partitions: 1, MaxBatchBytes: 1 << 20, Verbatim: true}}, Options{Connector: newWorld(t, 1).settings})
	refuse := func() topic {
		t.Helper()
		before := newTopics(sink)
		_, err := before.use(t.Context(), name)
		refusal := &kafka.PartitionError{TopicPartition: kafka.TopicPartition{Topic: name}, Err: &kafka.SizeError{Bytes: compressed}}
		for range 2 { // everything that waits for the producer is given its failure
			if !before.learn(refusal) {
				t.Fatalf("the refusal is not noted: %v", err)
			}
		}
		after, _ := newTopics(sink).use(t.Context(), name)
		return after
	}
	if after := refuse(); after.limit() != 1<<20 || after.rawFill() > 1<<20 {
		t.Errorf("after one refusal, a row may take %d bytes, and a batch %d before compression", after.limit(), after.rawFill())
	}
	if after := refuse(); after.limit() >= compressed || after.rawFill() >= compressed {
		t.Errorf("after two, a row may take %d bytes, and a batch %d before compression", after.limit(), after.rawFill())
	}
}
