package binlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/fault"
	"github.com/binwire/binwire/internal/mysql"
)

const (
	pageSize = 256 << 10
	// pageCount bounds how far the socket is read ahead of the stream's user.
	pageCount = 4
)

// Stream is a binlog being read. One goroutine of its own decrypts, frames and
// verifies events, and hands them over in blocks, which point into the pages that it reads.
type Stream struct {
	conn    *mysql.Conn
	request Request
	blocks  chan Block
	free    chan *page
	closed  chan struct{}
	err     error // set before blocks is closed

	parser     parser
	skipTo     uint64
	page       *page
	large      largeEvent
	payloads   payloadReader
	translator translator
}

// page is a stretch of the stream. The events that point into it are valid until it is released.
type page struct {
	slab   *Slab
	data   []byte // the filled part of slab
	framed int    // data before this has become events
	// large holds the rows that were too large for a page, and ended on this one.
	large []*Slab
	// inflated holds the bodies of the events that were compressed.
	inflated []byte
	events   []Event
	sent     int // events before this are in a block
}

func newPage() *page {
	slab := NewSlab()
	return &page{slab: slab, data: slab.Bytes[:0]}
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
	s := newStream(request, conn.Server())
	s.conn, s.skipTo = conn, skipTo
	go s.run()
	return s, nil
}

func newStream(request Request, server mysql.Server) *Stream {
	s := &Stream{
		request: request, parser: parser{mariaDB: server.MariaDB}, page: newPage(),
		blocks: make(chan Block, 64), free: make(chan *page, pageCount), closed: make(chan struct{}),
	}
	if request.From.ByGTID && request.From.Server == server.UUID {
		s.parser.resume = request.From
	}
	for range pageCount - 1 {
		s.free <- newPage()
	}
	return s
}

// Blocks gives the events in order, and is closed when the stream ends. Each block has to be released.
func (s *Stream) Blocks() <-chan Block { return s.blocks }

// Release ends the life of a block's events, but for the bodies that are lasting or whose slab is held.
func (s *Stream) Release(b Block) {
	if b.finished == nil {
		return
	}
	for _, slab := range b.finished.large {
		slab.Release()
	}
	s.free <- b.finished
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
	for range s.blocks { // waits for the channel to close
	}
}

var errEnd = errors.New("end of the binlog")

func (s *Stream) run() {
	defer close(s.blocks)
	defer fault.Recover(&s.err)
	var err error
	for err == nil {
		err = s.advance(s.conn)
	}
	switch end, known := s.conn.SendableEnd(); {
	case !errors.Is(err, errEnd):
		s.err = s.conn.Needs("REPLICATION SLAVE", s.request.explain(err))
	case !s.request.StopAtEnd && s.request.ServerID != 0:
		s.err = mysql.Lost(fmt.Errorf("MySQL at %s ended the binlog stream, as it does when it shuts down", s.conn.Address()))
	case known && s.parser.isBefore(end.File, end.Pos): // the server's last packet is the same as at the true end
		s.err = endedBefore(s.conn, spot{end.File, end.Pos})
	}
}

// wire is a connection's packets.
type wire interface {
	io.Reader
	// Buffered reports whether more bytes have arrived.
	Buffered() bool
}

// advance reads what has arrived and hands over the events that it completes, even if a failure follows them.
func (s *Stream) advance(from wire) error {
	if err := s.bypassPage(from); err != nil {
		return err
	}
	readErr := s.page.fill(from)
	return cmp.Or(s.digest(), readErr)
}

// digest hands over the events that the page's bytes complete, and leaves room for more bytes.
func (s *Stream) digest() error {
	need, err := s.frame()
	if p := s.page; err == nil && p.framed+need > cap(p.data) {
		return s.turnPage()
	}
	return cmp.Or(s.handOver(s.page, nil), err)
}

func (s *Stream) handOver(p, finished *page) error {
	block := Block{Events: p.events[p.sent:], finished: finished}
	if p.sent = len(p.events); len(block.Events) == 0 && finished == nil {
		return nil
	}
	select {
	case s.blocks <- block:
		return nil
	case <-s.closed:
		return io.ErrClosedPipe
	}
}

// fill waits for bytes, and takes with them those that have also arrived.
func (p *page) fill(from wire) error {
	for {
		n, err := from.Read(p.data[len(p.data):cap(p.data)])
		p.data = p.data[:len(p.data)+n]
		if err != nil || len(p.data) == cap(p.data) || !from.Buffered() {
			return err
		}
	}
}

// turnPage hands over the page, and starts another with the bytes that are not framed yet.
// Those of the old one stay as they are until the next turn.
func (s *Stream) turnPage() error {
	old := s.page
	select {
	case s.page = <-s.free:
	case <-s.closed:
		return io.ErrClosedPipe
	}
	p := s.page
	clear(p.events) // they may hold a large event
	slab := p.slab.renew()
	*p = page{slab: slab, data: append(slab.Bytes[:0], old.data[old.framed:]...), inflated: p.inflated[:0], events: p.events[:0]}
	return s.handOver(old, old)
}

// receive takes a payload, and its slab if it has one to itself. Only that of plain rows is used again: any other event
// keeps it for good, since a compressed one is still being read when its page has been released.
func (s *Stream) receive(payload []byte, own *Slab) error {
	switch {
	case len(payload) == 0:
		return s.parser.damaged("a packet is empty")
	case payload[0] == gomysql.ERR_HEADER:
		return s.conn.PacketError(payload)
	case payload[0] == gomysql.EOF_HEADER:
		return errEnd
	}
	var e Event
	if err := s.parser.parse(payload[1:], &e); err != nil || s.skipTo > 0 && s.skips(&e) {
		return err
	}
	if own != nil && e.Type.isPlainRows() {
		s.page.addLarge(e, own)
		return nil
	}
	e.Lasting = packetHeaderSize+len(payload) > pageSize
	switch {
	case e.MariaDB:
		return s.translate(e)
	case e.Type == transactionPayload:
		return s.unpack(e)
	}
	s.add(e)
	return nil
}

func (s *Stream) add(e Event) {
	e.slab = s.page.slab
	s.page.events = append(s.page.events, e)
}

func (p *page) addLarge(e Event, own *Slab) {
	e.slab = own
	p.events, p.large = append(p.events, e), append(p.large, own)
}

func (s *Stream) skips(e *Event) bool {
	if e.File != s.request.From.File || e.Start >= s.skipTo {
		s.skipTo = 0
		return false
	}
	return e.Type != FormatDescription
}
