package kafkasink

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// crowdOffsets adds other connectors' records to the offsets topic.
func (w *world) crowdOffsets(count int) {
	for _, log := range w.broker.topics[offsetsTopic] {
		for range count {
			log.records = append(log.records, storedRecord{Record: kafka.Record{Offset: log.end, Key: offsets.ConnectKey(string(rune(log.end)), "p")}})
			log.end++
		}
	}
}

// The offsets topic gains a record with each checkpoint, and by default is compacted only by the gigabyte.
func TestRecoveryReadsOnlyTheEndOfTheOffsetsTopic(t *testing.T) {
	const crowd = 20_000
	w := newWorld(t, 1)
	w.crowdOffsets(crowd)
	w.start(false)
	w.finish()
	w.broker.recordsRead = 0
	p := w.start(false)
	if w.finish(); w.broker.recordsRead > crowd/10 || p.state.Move != nil {
		t.Errorf("read %d records, and found the move %+v", w.broker.recordsRead, p.state.Move)
	}
}

func TestTheLastOfTwoMovesIsAdoptedHoweverFarBack(t *testing.T) {
	for _, crowd := range []int{0, 1, 254, 255, 256, 257, 2303, 2304, 5000} {
		w := newWorld(t, 1)
		w.start(false)
		w.finish()
		w.moveOffset(nil)
		w.moveOffset([]byte(`{"file":"bin.000001","pos":7}`))
		w.crowdOffsets(crowd)
		p := w.start(false)
		if w.finish(); p.state.Move == nil || p.state.Move.To == nil || p.state.Move.To.Position.Pos != 7 {
			t.Errorf("behind %d records, the move is %+v", crowd, p.state.Move)
		}
	}
}

func TestATopicThatIsNoLongerOursStopsNothing(t *testing.T) {
	simulate(t, 100, func(w *world) {
		w.start(false)
		w.run(40 + w.random.IntN(100))
		w.quiesce()
		w.broker.denied = "p.db.keyless"
		omits := func(serial int) bool { return w.binlog[serial].table.ID.Name == "keyless" }
		for range 2 {
			p := w.start(false)
			p.omits = omits
			if w.finish(); p.state != nil && len(p.state.Lost) > 0 {
				w.t.Errorf("lost topics: %v", p.state.Lost)
			}
		}
		published := w.published()
		for key, want := range w.committed() {
			if !omits(want[0]) && !slices.Equal(published[key], want) {
				w.t.Errorf("key %s has changes %v, want %v", key, published[key], want)
			}
		}
		if strings.Count(w.logged.String(), "may be repeated") > 1 {
			w.t.Errorf("warned at each start:\n%s", &w.logged)
		}
	})
}

// Retention may remove any number of a partition's first records while the connector is down.
func TestRepeatsAfterRetentionAreAnnounced(t *testing.T) {
	simulate(t, 300, func(w *world) {
		w.start(false)
		w.run(40 + w.random.IntN(100))
		w.quiesce()
		removed := map[*partitionLog][]storedRecord{}
		for _, log := range w.broker.topics["p.db.a"] {
			cut := min(w.random.IntN(2*len(log.records)+1), len(log.records))
			removed[log], log.records = log.records[:cut], log.records[cut:]
		}
		w.start(false)
		w.finish()
		for log, records := range removed { // a consumer had read them
			log.records = slices.Concat(records, log.records)
		}
		if w.wantNothingLostOrUndone(); !strings.Contains(w.logged.String(), "may be repeated") {
			w.wantExactlyOnce()
		}
	})
}

// fixedTopics gives every topic one shape.
type fixedTopics struct {
	cluster
	topic kafka.Topic
}

func (c fixedTopics) UseTopics(_ context.Context, names ...string) (map[string]kafka.Topic, error) {
	return map[string]kafka.Topic{names[0]: c.topic}, nil
}

func TestOnlyALimitThatWasReadRefusesARecord(t *testing.T) {
	table := newTable("blobs", "k")
	table.Columns = slices.Delete(table.Columns, 1, 2)
	noise := noise(5000)
	change := &envelope.Change{
		Op: envelope.OpCreate, Table: table, Source: &envelope.Source{},
		After: []schemas.Value{{Kind: schemas.KindInt}, {Kind: schemas.KindBytes, Bytes: noise}},
	}
	for _, assumed := range []bool{false, true} {
		sink := newSink(fixedTopics{topic: kafka.Topic{Partitions: 1, MaxBatchBytes: 1000, Assumed: assumed}}, Options{Connector: newWorld(t, 1).settings})
		batch, err := (&session{sink: sink, topics: newTopics(sink)}).prepare(t.Context(), slices.Values([]*envelope.Change{change}), nil)
		if assumed && (err != nil || batch.Size() < len(noise)) || !assumed && (err == nil || !strings.Contains(err.Error(), "max.message.bytes")) {
			t.Errorf("assumed %v: error %v", assumed, err)
		}
	}
}

// After a reset of the binlog, the tails name transactions that seem to lie ahead for ever.
func TestAConnectorThatStartsOverDoesNotWaitForItsTails(t *testing.T) {
	for first, wantDoubt := range map[uint64]bool{3: false, 9: true} {
		sink := newSink(nil, Options{Connector: newWorld(t, 1).settings, Log: slog.New(slog.DiscardHandler)})
		d := &idempotent{session: &session{sink: sink}, history: 3, tails: tails{{Topic: "p.db.a"}: {"bin.000007:90|0|db.a|0|c"}}}
		checkpoint := offsets.Checkpoint{Position: offsets.Position{File: "bin.000001", Pos: 4}, History: offsets.History{First: first}}
		if _, err := d.Commit(t.Context(), offsets.Update{Checkpoint: checkpoint}); (err != nil) != wantDoubt || sink.lessons.doubted != wantDoubt {
			t.Errorf("with definitions from %d on, a checkpoint gives %v", first, err)
		}
	}
}
