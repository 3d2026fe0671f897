package verify

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linkedin/goavro/v2"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
)

func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(6) {
		text.WriteString([]string{`\`, `"`, " ", "{", "]", ",", "é", "\n", "a", "null"}[random.IntN(10)])
	}
	return text.String()
}

func randomJSON(random *rand.Rand, depth int) any {
	switch kind := random.IntN(6); {
	case kind == 0:
		return nil
	case kind == 1:
		return random.NormFloat64() * 1e20
	case kind == 2 && depth < 3:
		return []any{randomJSON(random, depth+1), randomJSON(random, depth+1)}
	case kind == 3 && depth < 3:
		return randomObject(random, depth+1)
	}
	return randomText(random)
}

func randomObject(random *rand.Rand, depth int) map[string]any {
	object := map[string]any{}
	for i := range random.IntN(5) {
		object[fmt.Sprint("f", i)] = randomJSON(random, depth)
	}
	return object
}

func TestJSONMembersAreThoseOfADecoder(t *testing.T) {
	random, n := rand.New(rand.NewPCG(1, 1)), new(jsonNotation)
	for range 2000 {
		text, _ := json.MarshalIndent(randomObject(random, 0), "", "\t"[:random.IntN(2)])
		var want map[string]json.RawMessage
		if err := json.Unmarshal(text, &want); err != nil {
			t.Fatal(err)
		}
		p, err := partOf(n, text, nil, "")
		if err != nil || !maps.EqualFunc(p.pieces(), want, func(p piece, raw json.RawMessage) bool { return bytes.Equal(p.bare, raw) }) {
			t.Fatalf("%s gives %v (%v)", text, p.pieces(), err)
		}
		if cut := text[:random.IntN(len(text))]; len(cut) > 0 {
			if _, err := partOf(n, cut, nil, ""); err == nil {
				t.Fatalf("%s is taken for whole", cut)
			}
		}
	}
}

func TestOnlyTheSpacesBetweenADocumentsTokensAreLeftOut(t *testing.T) {
	random, n := rand.New(rand.NewPCG(2, 2)), new(jsonNotation)
	for range 2000 {
		object := randomObject(random, 0)
		compact, _ := json.Marshal(object)
		spaced, _ := json.MarshalIndent(object, "", " ")
		spaced = bytes.ReplaceAll(spaced, []byte("\n"), nil)
		if got := appendWithoutSpaces(nil, spaced, false); !bytes.Equal(got, compact) {
			t.Fatalf("%s gives %s", spaced, got)
		}
		if got := appendWithoutSpaces(nil, []byte(n.text(string(spaced))), true); string(got) != n.text(string(compact)) {
			t.Fatalf("%s, as a string, gives %s", spaced, got)
		}
	}
}

const pairSchema = `{"type":"record","name":"Pair","namespace":"a","fields":[
	{"name":"before","type":["null",{"type":"record","name":"Row","fields":[{"name":"n","type":["long","null"]},{"name":"s","type":"string"},
		{"name":"v","type":{"type":"array","items":"float"}},{"name":"m","type":{"type":"map","values":"double"}},{"name":"b","type":"boolean"}]}]},
	{"name":"after","type":["null","Row"]}]}`

func TestAnAvroRowIsMovedAsGoavroReadsIt(t *testing.T) {
	codec, err := goavro.NewCodec(pairSchema)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(3, 3))
	n := newAvroNotation(&config.Avro{ShortID: true}, false, func(int64) (string, error) { return pairSchema, nil })
	encode := func(before, after any) []byte {
		data, err := codec.BinaryFromNative([]byte{0, 0, 0, 0, 1}, map[string]any{"before": before, "after": after})
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	for range 1000 {
		row := goavro.Union("a.Row", map[string]any{
			"n": []any{nil, goavro.Union("long", int64(random.Uint64()))}[random.IntN(2)], "s": randomText(random),
			"v": make([]float32, random.IntN(3)), "m": map[string]any{randomText(random): 1.5}, "b": true,
		})
		data := encode(nil, row)
		p, err := partOf(n, data, nil, "")
		if pieces := p.pieces(); err != nil || !bytes.Equal(p.graft(map[string]piece{"before": pieces["after"], "after": pieces["before"]}), encode(row, nil)) {
			t.Fatalf("%v is not moved (%v)", row, err)
		}
		if _, err := partOf(n, data[:random.IntN(len(data))], nil, ""); err == nil {
			t.Fatalf("a part of %v is taken for whole", row)
		}
		data[5+random.IntN(len(data)-5)] = byte(random.Uint32())
		_, _ = partOf(n, data, nil, "after") // which may succeed, and must not panic
	}
}

func TestASpoolShowsNothingOnDisk(t *testing.T) {
	var s spool
	var p pile
	defer s.close()
	for i := range 10_000 {
		if err := p.add(&s, fmt.Append(nil, "secret", i)); err != nil {
			t.Fatal(err)
		}
	}
	next := 0
	err := p.each(&s, 0, p.blocks(), new([]byte), func(item []byte) error {
		if string(item) != fmt.Sprint("secret", next) {
			return fmt.Errorf("item %d is %q", next, item)
		}
		next++
		return nil
	})
	if stored, _ := io.ReadAll(s.file); err != nil || next != 10_000 || len(stored) == 0 || bytes.Contains(stored, []byte("secret")) {
		t.Errorf("%d items come back from %d bytes (%v)", next, len(stored), err)
	}
}

func TestASpoolWithoutRoomSaysWhere(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "none"))
	if _, err := new(spool).put([]byte("x")); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("it gives %v", err)
	}
}

// All identities fall into one bucket, which so has to be split.
func TestACrowdedBucketIsReplayedAsAMapWouldBe(t *testing.T) {
	for _, how := range []matching{byKey, byCount} {
		c, s := &comparison{topics: &topicReader{partitions: make([]kafka.TopicPartition, 1)}}, &subject{matching: how}
		l := c.register(&layout{subject: s, columns: []column{{thread: 1}}})
		random, sides := rand.New(rand.NewPCG(4, 4)), [2]map[uint64]int64{{}, {}}
		for range 100_000 {
			key, side, version := random.Uint64N(40_000), random.IntN(2), 1+random.Int64N(2)
			e := entry{identity: identity{key << 8, key}, layout: l.number, traits: traits(side) * ofTopic, label: make([]byte, 100+random.IntN(100))}
			switch gone := sides[side][key] > 0 && random.IntN(3) == 0; {
			case how == byCount && gone:
				e.traits, version = e.traits|removes, 1
				sides[side][key]--
			case how == byCount:
				version = 1
				sides[side][key]++
			case gone:
				e.traits, sides[side][key] = e.traits|removes, 0
			default:
				sides[side][key] = version
			}
			e.hashes = binary.LittleEndian.AppendUint32(nil, uint32(version))
			if err := c.ledger.add(e.append(nil)); err != nil {
				t.Fatal(err)
			}
		}
		err := c.settle(t.Context(), func(*finding) error { return nil })
		if want := countsOf(how, sides[inTable], sides[inTopic]); err != nil || s.counts != want {
			t.Errorf("matching %d gives %+v, and not %+v (%v)", how, s.counts, want, err)
		}
		c.close()
	}
}

// countsOf takes each key's copies, or else its version, which is 0 for none.
func countsOf(how matching, table, topic map[uint64]int64) (want Counts) {
	for key := range uint64(40_000) {
		a, b := table[key], topic[key]
		if how == byKey {
			if a != b && a > 0 && b > 0 {
				want.Different++
			}
			a, b = min(a, 1), min(b, 1)
		}
		want.Rows, want.Missing, want.Extra = want.Rows+a, want.Missing+max(a-b, 0), want.Extra+max(b-a, 0)
	}
	return want
}
