package connector

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// gateModel is a table of one-byte keys and values, its gate, and a consumer that insists on a clean changelog.
type gateModel struct {
	t            *testing.T
	random       *rand.Rand
	gate         gate
	job          *agenda.Job
	table, topic map[byte]byte
}

const modelKeys = 24

func modelKey(key byte) snapshot.Key { return snapshot.Key([]byte{key}) }

func newGateModel(t *testing.T, seed uint64) *gateModel {
	m := &gateModel{t: t, random: rand.New(rand.NewPCG(seed, 0)), table: map[byte]byte{}, topic: map[byte]byte{}}
	m.job = &agenda.Job{Job: offsets.Job{Gated: true}, Progress: offsets.Progress{Order: []byte("{}")}}
	m.gate.atOrBelow = func(_ snapshot.Order, keys []snapshot.Key, bound snapshot.Key) (below []bool, _ error) {
		for _, key := range keys {
			below = append(below, key <= bound)
		}
		return below, nil
	}
	for range modelKeys {
		m.table[m.anyKey()] = 0
	}
	return m
}

func (m *gateModel) anyKey() byte { return byte(m.random.IntN(modelKeys)) }

func modelRow(key, value byte) []schemas.Value {
	return []schemas.Value{{Bits: uint64(key)}, {Bits: uint64(value)}}
}

// change inserts, updates, deletes or moves a row, and publishes what the gate leaves of that.
func (m *gateModel) change() {
	from, to, value := m.anyKey(), m.anyKey(), byte(m.random.Uint32())
	old, exists := m.table[from]
	c := envelope.Change{Op: envelope.OpUpdate, Before: modelRow(from, old), Source: &envelope.Source{}}
	if _, taken := m.table[to]; !exists {
		c.Op, c.Before, to = envelope.OpCreate, nil, from
	} else if m.random.IntN(4) == 0 {
		c.Op = envelope.OpDelete
	} else if taken {
		to = from
	}
	if delete(m.table, from); c.Op != envelope.OpDelete {
		m.table[to], c.After = value, modelRow(to, value)
	}
	s := &segment{op: c.Op, rows: 1}
	row := keyedRow{
		segment: s, images: []byte{to, value}, rekeyed: c.Op == envelope.OpUpdate && from != to,
		before: imageKey{modelKey(from), c.Before != nil}, after: imageKey{modelKey(to), c.After != nil},
	}
	if err := m.gate.judgeRows(m.job, []keyedRow{row}); err != nil {
		m.t.Fatal(err)
	}
	if s.fates == nil {
		m.consume(c.Before, c.After)
	} else {
		s.fates[0].publish(&c, func() bool { m.consume(c.Before, c.After); return true })
	}
}

func (m *gateModel) consume(before, after []schemas.Value) {
	if before != nil {
		if value, alive := m.topic[byte(before[0].Bits)]; !alive || value != byte(before[1].Bits) {
			m.t.Fatalf("the before image %v is not in %v", before, m.topic)
		}
		delete(m.topic, byte(before[0].Bits))
	}
	if after != nil {
		if _, alive := m.topic[byte(after[0].Bits)]; alive {
			m.t.Fatalf("the key of %v begins a second life in %v", after, m.topic)
		}
		m.topic[byte(after[0].Bits)] = byte(after[1].Bits)
	}
}

// pass reads up to a key. Each key has a view of its own, from any moment between the pass's start and its end.
func (m *gateModel) pass(through byte) {
	o := newOverlay(true, new(int))
	m.gate.overlays = map[*agenda.Job]*overlay{m.job: o}
	views := []map[byte]byte{maps.Clone(m.table)}
	for range m.random.IntN(12) {
		m.change()
		views = append(views, maps.Clone(m.table))
	}
	m.gate.overlays = nil
	for key := range through + 1 {
		_, omitted := o.changed[modelKey(key)]
		if value, found := views[m.random.IntN(len(views))][key]; found && !omitted && string(modelKey(key)) > string(m.job.Frontier) {
			m.consume(nil, modelRow(key, value))
		}
	}
	keys, err := m.gate.delivered(m.job, o.keys(), modelKey(through))
	if err != nil {
		m.t.Fatal(err)
	}
	for _, s := range o.take(keys) {
		m.consume(nil, modelRow(s.images[0], s.images[1]))
	}
	m.job.Frontier = []byte{through}
}

func TestATopicEqualsItsTableUpToTheFrontier(t *testing.T) {
	for seed := range uint64(300) {
		m := newGateModel(t, seed)
		for through := byte(0); through < modelKeys; {
			through += byte(1 + m.random.IntN(6))
			m.pass(through)
			for range m.random.IntN(12) {
				m.change()
			}
			want := maps.Clone(m.table)
			if maps.DeleteFunc(want, func(key, _ byte) bool { return key > through }); !maps.Equal(m.topic, want) {
				t.Fatalf("seed %d, up to %d: the topic has %v, and the table %v", seed, through, m.topic, want)
			}
		}
	}
}

func TestFates(t *testing.T) {
	for _, c := range []struct {
		op   envelope.Op
		fate fate
		want []string
	}{
		{envelope.OpCreate, afterAbove, nil},
		{envelope.OpUpdate, beforeAbove | afterAbove, nil},
		{envelope.OpDelete, beforeAbove, []string{"r true", "d "}},
		{envelope.OpUpdate, rekeyed | beforeAbove | afterAbove, []string{"r true", "d "}},
		{envelope.OpUpdate, rekeyed | afterAbove, []string{"d "}},
		{envelope.OpUpdate, rekeyed | beforeAbove, []string{"r true", "u "}},
		{envelope.OpUpdate, asRead, []string{"r "}},
	} {
		change := envelope.Change{Op: c.op, Source: &envelope.Source{}}
		var got []string
		c.fate.publish(&change, func() bool {
			got = append(got, fmt.Sprintf("%c %s", change.Op, change.Source.Snapshot))
			return true
		})
		if !slices.Equal(got, c.want) {
			t.Errorf("%c with the fate %04b gave %q, want %q", c.op, c.fate, got, c.want)
		}
	}
}

func TestAHotRowDoesNotUseUpTheOverlay(t *testing.T) {
	var size int
	o, key := newOverlay(true, &size), imageKey{"k", true}
	row := &keyedRow{segment: &segment{}, images: make([]byte, overlayBudget/10), before: key, after: key}
	for range 20 {
		o.note(row, beforeAbove|afterAbove)
	}
	if size < len(row.images) || size > 2*len(row.images) {
		t.Errorf("one row of %d bytes counts as %d", len(row.images), size)
	}
}
