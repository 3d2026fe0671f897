package kafkasink

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

const faultsPerSeed = 8

// simulate runs a scenario in many worlds, and names the seed of the first that fails.
func simulate(t *testing.T, seeds uint64, scenario func(*world)) {
	t.Helper()
	t.Parallel()
	processes, lostAnswers := 0, 0
	for seed := range seeds {
		w := newWorld(t, seed)
		w.loseAnswers = 0.1
		if scenario(w); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
		processes, lostAnswers = processes+len(w.processes)-1, lostAnswers+w.lostAnswers
	}
	t.Logf("%d takeovers and %d lost acknowledgements", processes, lostAnswers)
}

func (w *world) wantExactlyOnce() {
	w.t.Helper()
	if got, want := w.published(), w.committed(); !maps.EqualFunc(got, want, slices.Equal) {
		w.t.Errorf("published\n%v\nand MySQL committed\n%v", got, want)
	}
}

func (w *world) wantNothingLostOrUndone() {
	w.t.Helper()
	published := w.published()
	for key, want := range w.committed() {
		got := published[key]
		if distinct := slices.Compact(slices.Sorted(slices.Values(got))); !slices.Equal(distinct, want) {
			w.t.Errorf("key %s has changes %v, and MySQL committed %v", key, got, want)
		} else if got[len(got)-1] != want[len(want)-1] {
			w.t.Errorf("key %s is left on an old value: %v", key, got)
		}
	}
}

// crashes kills the owner again and again. Its last requests arrive before its successor starts.
func crashes(w *world, exactlyOnce func() bool) {
	for range faultsPerSeed {
		w.start(exactlyOnce())
		w.run(w.random.IntN(90))
		w.quiesce()
	}
	w.start(exactlyOnce())
	w.finish()
}

func TestCrashesRepeatNothing(t *testing.T) {
	simulate(t, 400, func(w *world) {
		crashes(w, func() bool { return false })
		w.wantExactlyOnce()
	})
}

func TestCrashesAcrossChangesOfModeRepeatNothing(t *testing.T) {
	simulate(t, 400, func(w *world) {
		crashes(w, func() bool { return w.random.IntN(2) == 0 })
		w.wantExactlyOnce()
	})
}

// takeovers leaves old owners running, or their requests under way, beside their successors.
func takeovers(w *world, exactlyOnce bool) {
	// Fencing starts with the first producer id.
	for first := w.start(exactlyOnce); first.state == nil; {
		w.run(1)
	}
	for range faultsPerSeed {
		w.run(w.random.IntN(90))
		if w.random.IntN(2) == 0 {
			w.crash(w.owner())
		}
		w.start(exactlyOnce)
	}
	w.finish()
}

func TestStaleOwnersLeaveNoKeyOnAnOldValue(t *testing.T) {
	simulate(t, 800, func(w *world) {
		takeovers(w, false)
		w.wantNothingLostOrUndone()
	})
}

// The second owner does not see the first one's records, and its own arrive after the third has finished.
func TestTwoLateOwnersLeaveNoKeyOnAnOldValue(t *testing.T) {
	simulate(t, 200, func(w *world) {
		w.binlog = []row{{table: tables[0]}, {table: tables[0], transaction: 1}}
		late := make([]*process, 2)
		for i := range late {
			late[i] = w.start(false)
			late[i].delayed = true
			w.run(200)
			late[i].kill()
		}
		late[0].delayed = false
		w.finish()
		w.start(false)
		w.finish()
		late[1].delayed = false
		w.finish()
		w.wantNothingLostOrUndone()
	})
}

func TestStaleOwnersRepeatNothingInTransactions(t *testing.T) {
	simulate(t, 400, func(w *world) {
		takeovers(w, true)
		w.wantExactlyOnce()
	})
}

func TestRivalsAtAFirstStartLeaveNoKeyOnAnOldValue(t *testing.T) {
	simulate(t, 300, func(w *world) {
		w.start(false)
		w.run(1 + w.random.IntN(8))
		w.start(false)
		w.finish()
		w.wantNothingLostOrUndone()
	})
}

func TestTailsThatDifferFromTheReplayLoseNothing(t *testing.T) {
	simulate(t, 300, func(w *world) {
		first := w.start(false)
		w.run(40 + w.random.IntN(100))
		w.quiesce()
		before := w.published()
		dropped := w.random.IntN(3)
		w.start(false).omits = func(serial int) bool { return w.binlog[serial].key == dropped }
		w.finish()
		if first.state == nil {
			return
		}
		published := w.published()
		for key, want := range w.committed() {
			got := published[key]
			if w.binlog[want[0]].key == dropped {
				want = before[key]
			}
			if !slices.Equal(slices.Compact(slices.Sorted(slices.Values(got))), want) {
				w.t.Errorf("key %s has changes %v, want %v", key, got, want)
			}
		}
		last := w.start(false)
		if w.finish(); len(last.state.Published) > 0 || int(last.state.Checkpoint.Partial.Events) != len(w.binlog) {
			w.t.Errorf("the checkpoint is stuck at %+v", last.state.Checkpoint.Partial)
		}
	})
}

// moveOffset writes to the offsets topic as another program would.
func (w *world) moveOffset(value []byte) {
	key := offsets.ConnectKey("sim", "p")
	log := w.broker.topics[offsetsTopic][kafka.PartitionFor(key, 2)]
	log.records = append(log.records, storedRecord{Record: kafka.Record{Offset: log.end, Key: key, Value: value}})
	log.end++
}

func TestAMovedOffsetIsAdoptedOnce(t *testing.T) {
	simulate(t, 200, func(w *world) {
		exactlyOnce := w.random.IntN(2) == 0
		w.start(exactlyOnce)
		w.finish()
		w.moveOffset(map[bool][]byte{true: []byte(`{"file":"bin.000001","pos":0}`)}[w.random.IntN(2) == 0])
		crashes(w, func() bool { return exactlyOnce })
		published := w.published()
		for key, once := range w.committed() {
			if !slices.Equal(published[key], slices.Concat(once, once)) {
				w.t.Errorf("key %s has changes %v, want %v twice", key, published[key], once)
			}
		}
	})
}

func TestAShortenedPartitionIsReportedLost(t *testing.T) {
	w := newWorld(t, 1)
	w.start(false)
	w.finish()
	for _, log := range w.broker.topics["p.db.keyless"] {
		log.records, log.end = nil, 0
	}
	for range 2 { // the second owner no longer sees the shortening, and has to find it stored
		p := w.start(false)
		if w.finish(); !slices.Equal(p.state.Lost, []string{"p.db.keyless"}) {
			t.Errorf("lost topics: %v", p.state.Lost)
		}
	}
}

func TestAMissingStateTopicIsToldFromAMovedOffset(t *testing.T) {
	w := newWorld(t, 1)
	w.start(false)
	w.finish()
	delete(w.broker.topics, StateTopic("g", "sim", "p"))
	p := w.start(false)
	if w.finish(); p.state.Move == nil || !p.state.Move.StateMissing {
		t.Errorf("move: %+v", p.state.Move)
	}
	w.wantExactlyOnce()
}

func TestAWornOutEpochTakesANewID(t *testing.T) {
	w := newWorld(t, 1)
	w.broker.topic(StateTopic("g", "sim", "p"), 1)
	worn := offsets.NewEntry(ownerKey, owner{Producer: identity{ID: 77, Epoch: lastEpoch - 2}})
	log := w.broker.log(kafka.TopicPartition{Topic: StateTopic("g", "sim", "p")})
	log.records, log.end = []storedRecord{{Record: kafka.Record{Key: []byte(worn.Key), Value: worn.Value}}}, 1
	crashes(w, func() bool { return false })
	w.wantExactlyOnce()
	if last := log.records[len(log.records)-1].Producer; last.ID == 77 || log.producers[77].epoch != lastEpoch {
		t.Errorf("the last producer is %+v, and the old id ended at epoch %d", last, log.producers[77].epoch)
	}
}

func TestStateTopicNames(t *testing.T) {
	// Users' state is found by this name, so it may never change.
	if got, want := StateTopic("connect", "shop", "gmall"), "__binwire-state-connect-shop-gmall-de2b2291"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if StateTopic("g", "订单", "p") == StateTopic("g", "用户", "p") {
		t.Error("two connectors share a state topic")
	}
	if long := strings.Repeat("x", 300); len(StateTopic(long, long, long)) > 249 {
		t.Error("the name is too long for Kafka")
	}
}
