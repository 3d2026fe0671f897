package binlog

import (
	"encoding/binary"
	"io"
)

const (
	packetHeaderSize = 4
	// eventAt is where an event starts in its first packet, after a status byte.
	eventAt = packetHeaderSize + 1
	// fullPacket is the size of a packet whose payload goes on in the next.
	fullPacket = 1<<24 - 1
	// maxEvent is the most that a server will send, with room for the event's header.
	maxEvent = 1<<30 + 1<<20
)

// largeEvent gathers an event that no page could hold.
type largeEvent struct {
	payload []byte
	// slab holds the payload, unless that is larger than any.
	slab *Slab
	// claimed is the size that the payload is to have. Beyond a slab, memory for it is taken only as its bytes arrive.
	claimed int
	// missing counts the bytes of the present packet that are still to come, and continued says that another packet follows it.
	missing   int
	continued bool
}

// frame turns the page's whole packets into events, and returns how many of the bytes that follow them it needs at once.
func (s *Stream) frame() (need int, err error) {
	for err == nil {
		p := s.page // inflating turns it
		rest := p.data[p.framed:]
		if s.large.missing > 0 {
			if len(rest) == 0 {
				return 1, nil
			}
			err = s.gather(p, rest[:min(len(rest), s.large.missing)])
			continue
		}
		if len(rest) < packetHeaderSize {
			return packetHeaderSize, nil
		}
		size := int(rest[0]) | int(rest[1])<<8 | int(rest[2])<<16
		switch need = packetHeaderSize + size; {
		case s.large.continued:
		case need <= pageSize && len(rest) < need:
			return need, nil
		case need <= pageSize:
			p.framed += need
			err = s.receive(rest[packetHeaderSize:need], nil)
			continue
		case size < fullPacket:
			s.large.claimed = size
		case len(rest) < eventAt+headerSize:
			return eventAt + headerSize, nil
		default: // only the event's own header says how many packets it takes
			s.large.claimed = int(min(1+int64(binary.LittleEndian.Uint32(rest[eventAt+sizeAt:])), maxEvent))
		}
		p.framed += packetHeaderSize
		s.large.missing, s.large.continued = size, size == fullPacket
		err = s.gather(p, nil) // the last packet can be empty
	}
	return 0, err
}

// gather takes bytes of a large event from the page.
func (s *Stream) gather(p *page, bytes []byte) error {
	large := &s.large
	size := len(large.payload) + len(bytes)
	if size > large.claimed {
		return s.parser.damaged("an event is longer than its header says, or than 1 GiB")
	}
	switch {
	case size <= cap(large.payload):
	case large.claimed <= largestSlab:
		large.slab = slabFor(large.claimed)
		large.payload = large.slab.Bytes[:0:large.claimed]
	default:
		const firstStep, growth = 2 * fullPacket, 8
		large.payload = append(make([]byte, 0, min(large.claimed, max(firstStep, growth*size))), large.payload...)
	}
	p.framed += len(bytes)
	large.payload, large.missing = append(large.payload, bytes...), large.missing-len(bytes)
	if large.missing > 0 || large.continued {
		return nil
	}
	payload, slab := large.payload, large.slab
	large.payload, large.slab = nil, nil
	return s.receive(payload, slab)
}

// bypassPage reads the rest of an event that has a slab straight into it. The last byte is left to the page,
// and is all that the page then has room for, so that the pages still bound how far the socket is read ahead.
func (s *Stream) bypassPage(from wire) error {
	large, p := &s.large, s.page
	if large.slab == nil || large.continued || large.missing <= 1 {
		return nil
	}
	whole := large.payload[:large.claimed-1]
	_, err := io.ReadFull(from, whole[len(large.payload):])
	large.payload, large.missing, p.data = whole, 1, p.data[:len(p.data):len(p.data)+1]
	return err
}
