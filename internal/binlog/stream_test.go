package binlog

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/binwire/binwire/internal/mysql"
)

// appendPackets frames an event as a server sends it.
func appendPackets(wire, event []byte) []byte {
	for payload, n := append([]byte{0}, event...), fullPacket; n == fullPacket; payload = payload[n:] {
		n = min(len(payload), fullPacket)
		wire = append(append(wire, byte(n), byte(n>>8), byte(n>>16), 0), payload[:n]...)
	}
	return wire
}

// scriptedWire gives its bytes in reads of chosen sizes.
type scriptedWire struct {
	bytes.Reader
	readSize func() int
}

func (w *scriptedWire) Read(p []byte) (int, error) {
	return w.Reader.Read(p[:min(w.readSize(), len(p))])
}

func (w *scriptedWire) Buffered() bool { return false }

// digest feeds a stream with reads of the given sizes, and visits its events.
func digest(s *Stream, wire []byte, readSize func() int, visit func(*Event)) error {
	go func() {
		defer close(s.blocks)
		for from := (&scriptedWire{*bytes.NewReader(wire), readSize}); from.Len() > 0 && s.err == nil; {
			s.err = s.advance(from)
		}
	}()
	return s.Each(context.Background(), func(e *Event) (bool, error) {
		visit(e)
		return false, nil
	})
}

// digestAll gives the events of a stream with checksums.
func digestAll(wire []byte, server mysql.Server, readSize func() int) (events []Event, err error) {
	s := newStream(Request{Statements: true}, server)
	s.parser.checksums = true
	err = digest(s, wire, readSize, func(e *Event) {
		if events = append(events, *e); !e.Lasting {
			events[len(events)-1].Body = bytes.Clone(e.Body)
		}
	})
	return events, err
}

func TestEventsAreFramedWhateverTheirSizeAndTheReads(t *testing.T) {
	const overhead = 1 + headerSize + checksumSize
	random := rand.New(rand.NewPCG(5, 6))
	var wire []byte
	var bodies [][]byte
	for _, size := range []int{
		overhead, pageSize - packetHeaderSize, 100, pageSize - packetHeaderSize + 1, pageSize - 40, 3 * pageSize, largestSlab, largestSlab + 1,
		fullPacket - 1, fullPacket, 100, fullPacket + 1, 2*fullPacket + 7, 100,
	} {
		body := make([]byte, size-overhead)
		_, _ = rand.NewChaCha8([32]byte{byte(len(bodies))}).Read(body) // it cannot fail
		bodies = append(bodies, body)
		wire = appendPackets(wire, logged(Query, 0, body))
	}

	events, err := digestAll(wire, mysql.Server{}, func() int { return 1 + random.IntN([]int{3, 30, pageSize}[random.IntN(3)]) })
	if err != nil {
		t.Fatal(err)
	}
	var got [][]byte
	for _, e := range events {
		got = append(got, e.Body)
	}
	if !slices.EqualFunc(got, bodies, bytes.Equal) {
		t.Errorf("%d events were framed of %d, or their bodies differ", len(got), len(bodies))
	}
}

func TestABodyStaysAsItIsWhileItsSlabIsHeld(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var wire []byte
	for mark := range 2000 {
		size := 1 + random.IntN(20_000)
		if mark%40 == 39 { // so every other loan is of a slab for one event, and so are some that are not lent
			size = pageSize + random.IntN(2*pageSize)
		}
		wire = appendPackets(wire, logged(WriteRows, 0, bytes.Repeat([]byte{byte(mark)}, size)))
	}
	type loan struct {
		slab *Slab
		body []byte
		mark byte
	}
	var loans []loan
	var seen int
	s := newStream(Request{Statements: true}, mysql.Server{})
	s.parser.checksums = true
	err := digest(s, wire, wholePages, func(e *Event) {
		if bytes.Count(e.Body, []byte{byte(seen)}) != len(e.Body) {
			t.Errorf("event %d was overwritten before its block was released", seen)
		}
		if seen++; seen%60 != 0 { // so some pages are lent, and others are not
			return
		}
		lent := loan{e.SlabOf(e.Body), e.Body, byte(seen - 1)}
		lent.slab.Hold()
		if loans = append(loans, lent); len(loans) > 5 {
			if old := loans[0]; bytes.Count(old.body, []byte{old.mark}) != len(old.body) {
				t.Errorf("a body was overwritten by event %d", seen)
			}
			loans[0].slab.Release()
			loans = loans[1:]
		}
	})
	if err != nil || seen != 2000 {
		t.Errorf("%d events came: %v", seen, err)
	}
}

func TestLargeEventsAreReadNoFurtherAheadThanThereArePages(t *testing.T) {
	packets := appendPackets(nil, logged(WriteRows, 0, make([]byte, largestSlab/2)))
	from := &scriptedWire{*bytes.NewReader(bytes.Repeat(packets, 2*pageCount)), func() int { return 1000 }}
	s := newStream(Request{Statements: true}, mysql.Server{})
	s.parser.checksums = true
	for len(s.free) > 0 { // no block is released
		if err := s.advance(from); err != nil {
			t.Fatal(err)
		}
	}
	if read := int(from.Size()) - from.Len(); read > pageCount*len(packets) {
		t.Errorf("%d events were read ahead", read/len(packets))
	}
}
