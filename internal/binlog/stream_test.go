package binlog

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEventsAreFramedWhateverTheirSizeAndTheReads(t *testing.T) {
	const overhead = 1 + headerSize + checksumSize
	random := rand.New(rand.NewPCG(5, 6))
	var wire []byte
	var bodies [][]byte
	for _, size := range []int{
		overhead, pageSize - packetHeaderSize, 100, pageSize - packetHeaderSize + 1, pageSize - 40, 3 * pageSize,
		fullPacket - 1, fullPacket, 100, fullPacket + 1, 2*fullPacket + 7, 100,
	} {
		body := make([]byte, size-overhead)
		_, _ = rand.NewChaCha8([32]byte{byte(len(bodies))}).Read(body) // it cannot fail
		bodies = append(bodies, body)
		for payload, n := append([]byte{0}, logged(Query, 0, body)...), fullPacket; n == fullPacket; payload = payload[n:] {
			n = min(len(payload), fullPacket)
			wire = append(append(wire, byte(n), byte(n>>8), byte(n>>16), 0), payload[:n]...)
		}
	}

	s := &Stream{parser: parser{checksums: true}, page: newPage(), free: make(chan *page, 1)}
	var got [][]byte
	for len(wire) > 0 {
		p := s.page
		n := min(1+random.IntN([]int{3, 30, pageSize}[random.IntN(3)]), len(wire), cap(p.data)-len(p.data))
		p.data, wire = append(p.data, wire[:n]...), wire[n:]
		need, err := s.frame(p)
		for _, e := range p.events[p.sent:] {
			if !e.Lasting {
				e.Body = bytes.Clone(e.Body)
			}
			got = append(got, e.Body)
		}
		if p.sent = len(p.events); err == nil && p.framed+need > cap(p.data) {
			s.free <- p
			err = s.turnPage(p.data[p.framed:])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.EqualFunc(got, bodies, bytes.Equal) {
		t.Errorf("%d events were framed of %d, or their bodies differ", len(got), len(bodies))
	}
}
