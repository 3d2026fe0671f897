package binlog

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/mysql"
)

const (
	pageSize = 256 << 10
	// pageCount bounds how far the socket is read ahead of the stream's user.
	pageCount = 4

	packetHeaderSize = 4
	// fullPacket is the size of a packet whose payload goes on in the next.
	fullPacket = 1<<24 - 1
	// maxEvent is the most that a server will send, with room for the event's header.
	maxEvent = 1<<30 + 1<<20
)

// Stream is a binlog being read. One goroutine of its own decrypts, frames and
// verifies events, and hands them over in blocks; nothing else is copied.
type Stream struct {
	conn    *mysql.Conn
	request Request
	blocks  chan Block
	free    chan *page
	closed  chan struct{}
	err     error // set before blocks is closed

	parser parser
	skipTo uint64
	page   *page
	// joined gathers an event that spans packets.
	joined []byte
}

// page is a stretch of the stream. The events that point into it are valid until it is released.
type page struct {
	data   []byte
	framed int // data before this has become events
	events []Event
	sent   int // events before this are in a block
}

// Block is the events that arrived together.
type Block struct {
	Events []Event
	// finished is the page that this block is the last user of.
	finished *page
}

// Open asks for the binlog. The stream owns the connection from then on, even if it fails.
func Open(conn *mysql.Conn, request Request) (*Stream, error) {
	skipTo, err := request.send(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	s := &Stream{
		conn: conn, request: request, skipTo: skipTo, page: &page{data: make([]byte, 0, pageSize)},
		blocks: make(chan Block, 64), free: make(chan *page, pageCount), closed: make(chan struct{}),
	}
	for range pageCount - 1 {
		s.free <- &page{}
	}
	go s.run()
	return s, nil
}

// Blocks gives the events in order, and is closed when the stream ends. Each block has to be released.
func (s *Stream) Blocks() <-chan Block { return s.blocks }

// Release ends the life of a block's events.
func (s *Stream) Release(b Block) {
	if b.finished != nil {
		s.free <- b.finished
	}
}

// Err says why Blocks was closed. It is nil at the end of a stream that was to stop there.
func (s *Stream) Err() error { return s.err }

// Each visits events until visit reports that it is done, the stream ends, or ctx does.
func (s *Stream) Each(ctx context.Context, visit func(*Event) (done bool, err error)) error {
	for block := range s.blocks {
		for i := range block.Events {
			if done, err := visit(&block.Events[i]); done || err != nil {
				return err
			}
		}
		s.Release(block)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return s.err
}

// Close ends the stream and waits for its goroutine. Call it once.
func (s *Stream) Close() {
	close(s.closed)
	s.conn.Close()
	for range s.blocks { //nolint:revive // waits for the channel to close
	}
}

var errEnd = errors.New("end of the binlog")

func (s *Stream) run() {
	defer close(s.blocks)
	var err error
	for err == nil {
		err = s.advance()
	}
	switch {
	case !errors.Is(err, errEnd):
		s.err = s.request.explain(err)
	case !s.request.StopAtEnd && s.request.ServerID != 0:
		s.err = mysql.Lost(fmt.Errorf("MySQL at %s ended the binlog stream, as it does when it shuts down", s.conn.Address()))
	}
}

// advance reads what has arrived and hands over the events that it completes, even if a failure follows them.
func (s *Stream) advance() error {
	p := s.page
	readErr := s.fill(p)
	need, err := s.frame(p)
	block := Block{Events: p.events[p.sent:]}
	p.sent = len(p.events)
	if err == nil && p.framed+need > cap(p.data) {
		block.finished = p
		if err := s.turnPage(p.data[p.framed:], need); err != nil {
			return err
		}
	}
	if len(block.Events) > 0 || block.finished != nil {
		select {
		case s.blocks <- block:
		case <-s.closed:
			return io.ErrClosedPipe
		}
	}
	if err != nil {
		return err
	}
	return readErr
}

// fill waits for bytes, and takes with them those that have also arrived.
func (s *Stream) fill(p *page) error {
	for {
		n, err := s.conn.Read(p.data[len(p.data):cap(p.data)])
		p.data = p.data[:len(p.data)+n]
		if err != nil || len(p.data) == cap(p.data) || !s.conn.Buffered() {
			return err
		}
	}
}

// turnPage starts a page with the first bytes of a packet of the given size.
func (s *Stream) turnPage(begun []byte, size int) error {
	select {
	case s.page = <-s.free:
	case <-s.closed:
		return io.ErrClosedPipe
	}
	data := s.page.data[:0]
	if size = max(size, pageSize); cap(data) < size || cap(data) > 2*size {
		data = make([]byte, 0, size)
	}
	clear(s.page.events) // they may hold a joined event
	*s.page = page{data: append(data, begun...), events: s.page.events[:0]}
	return nil
}

// frame turns the page's whole packets into events, and returns the size of the first that is not whole.
func (s *Stream) frame(p *page) (need int, err error) {
	for {
		rest := p.data[p.framed:]
		if len(rest) < packetHeaderSize {
			return packetHeaderSize, nil
		}
		size := int(rest[0]) | int(rest[1])<<8 | int(rest[2])<<16
		if len(rest) < packetHeaderSize+size {
			return packetHeaderSize + size, nil
		}
		p.framed += packetHeaderSize + size
		payload := rest[packetHeaderSize : packetHeaderSize+size]
		if size == fullPacket || s.joined != nil {
			if s.joined == nil {
				s.joined = make([]byte, 0, min(1+int64(binary.LittleEndian.Uint32(payload[1+sizeAt:])), maxEvent))
			}
			if len(s.joined)+size > maxEvent {
				return 0, s.parser.damaged("an event is larger than 1 GiB")
			}
			if s.joined = append(s.joined, payload...); size == fullPacket {
				continue
			}
			payload, s.joined = s.joined, nil
		}
		if err := s.addEvent(p, payload); err != nil {
			return 0, err
		}
	}
}

func (s *Stream) addEvent(p *page, payload []byte) error {
	switch {
	case len(payload) == 0:
		return s.parser.damaged("a packet is empty")
	case payload[0] == gomysql.ERR_HEADER:
		return s.conn.PacketError(payload)
	case payload[0] == gomysql.EOF_HEADER:
		return errEnd
	}
	p.events = append(p.events, Event{})
	event := &p.events[len(p.events)-1]
	err := s.parser.parse(payload[1:], event)
	if err != nil || s.skipTo > 0 && s.skips(event) {
		p.events = p.events[:len(p.events)-1]
	}
	return err
}

func (s *Stream) skips(e *Event) bool {
	if e.File != s.request.From.File || e.Start >= s.skipTo {
		s.skipTo = 0
		return false
	}
	return e.Type != FormatDescription
}
