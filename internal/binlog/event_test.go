package binlog

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"testing"
)

// logged makes an event as a file with checksums holds it.
func logged(kind EventType, end uint64, body []byte) []byte {
	raw := append(make([]byte, headerSize), body...)
	raw[4] = byte(kind)
	binary.LittleEndian.PutUint32(raw[9:], uint32(len(raw)+checksumSize))
	binary.LittleEndian.PutUint32(raw[13:], uint32(end))
	return binary.LittleEndian.AppendUint32(raw, crc32.ChecksumIEEE(raw))
}

func TestPositionsGoOnPast4GiB(t *testing.T) {
	const size = headerSize + 8 + checksumSize
	p := parser{checksums: true, pos: 1<<32 - 40}
	for range 3 {
		start := p.pos
		var e Event
		if err := p.parse(logged(XID, start+size, make([]byte, 8)), &e); err != nil || e.Start != start || e.End != start+size {
			t.Fatalf("the event at %d was placed at %d-%d: %v", start, e.Start, e.End, err)
		}
	}
}

func TestEveryFlippedBitIsNoticed(t *testing.T) {
	raw := logged(Query, 100, []byte("some statement"))
	for bit := range 8 * len(raw) {
		raw[bit/8] ^= 1 << (bit % 8)
		if err := (&parser{checksums: true}).parse(raw, &Event{}); !errors.Is(err, ErrDamaged) {
			t.Errorf("bit %d: %v", bit, err)
		}
		raw[bit/8] ^= 1 << (bit % 8)
	}
}

func TestRandomBodiesAreReadOrCalledDamaged(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		body := make([]byte, random.IntN(70))
		for i := range body {
			body[i] = byte(random.IntN([]int{1, 20, 256}[random.IntN(3)]))
		}
		_, err := ParseOpening(&Event{Type: []EventType{GTID, AnonymousGTID}[random.IntN(2)], Body: body})
		statement, statementErr := ParseStatement(&Event{Type: Query, Body: body})
		if text := statement.Query().Text; len(text) > len(body) {
			t.Fatalf("%x has the text %q", body, text)
		}
		if err = errors.Join(err, statementErr); err != nil && !errors.Is(err, ErrDamaged) {
			t.Fatalf("%x: %v", body, err)
		}
	}
}
