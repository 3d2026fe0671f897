// Package binlog reads a server's replication stream as verified events. They are
// MySQL's plain ones, whatever the server logged: compressed transactions and
// events arrive inflated, and MariaDB's GTID event as a GTID and a BEGIN or XA START.
// An event that is made in this way has the place of the one that it came from.
// The subpackage rowimage turns the rows in them into typed values.
//
// A [Stream] reads on a goroutine of its own, and never connects again. One other goroutine takes its
// blocks and releases them. The parsers keep no state, and any goroutine may release a [Slab].
package binlog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/binwire/binwire/offsets"
)

// EventType is the number that MySQL gives a kind of event.
type EventType uint8

// The event types that a reader has to tell apart.
const (
	Query              EventType = 2
	Stop               EventType = 3
	Rotate             EventType = 4
	IntVar             EventType = 5
	AppendBlock        EventType = 9
	DeleteFile         EventType = 11
	Rand               EventType = 13
	UserVar            EventType = 14
	FormatDescription  EventType = 15
	XID                EventType = 16
	BeginLoadQuery     EventType = 17
	ExecuteLoadQuery   EventType = 18
	TableMap           EventType = 19
	WriteRowsV1        EventType = 23
	UpdateRowsV1       EventType = 24
	DeleteRowsV1       EventType = 25
	Incident           EventType = 26
	Heartbeat          EventType = 27
	RowsQuery          EventType = 29
	WriteRows          EventType = 30
	UpdateRows         EventType = 31
	DeleteRows         EventType = 32
	GTID               EventType = 33
	AnonymousGTID      EventType = 34
	PreviousGTIDs      EventType = 35
	TransactionContext EventType = 36
	ViewChange         EventType = 37
	XAPrepare          EventType = 38
	PartialUpdateRows  EventType = 39
	transactionPayload EventType = 40
	HeartbeatV2        EventType = 41
	TaggedGTID         EventType = 42
)

func (t EventType) isPlainRows() bool {
	return WriteRowsV1 <= t && t <= DeleteRowsV1 || WriteRows <= t && t <= DeleteRows
}

// FirstPos is where the first event of a file starts.
const FirstPos = 4

const (
	headerSize     = 19
	sizeAt         = 9
	checksumSize   = 4
	flagsAt        = 17
	temporaryFlag  = 0x04
	artificialFlag = 0x20
	ignorableFlag  = 0x80
)

// ErrDamaged reports bytes that no server would have written.
var ErrDamaged = errors.New("the binlog is damaged")

// Event is one event, without its header and checksum.
type Event struct {
	Type EventType
	// Ignorable is the server's word that a reader which does not know the type loses nothing by skipping it.
	Ignorable bool
	// Lasting says that Body, being large, has memory of its own, and may be kept without a copy.
	Lasting bool
	// MariaDB says that the server is one. Its transactions name no thread.
	MariaDB bool
	// artificial marks an event that the server made up for this stream.
	artificial bool
	// usesTemporary marks a statement that depends on its session, as one about a temporary table does.
	usesTemporary bool
	Seconds       uint32
	ServerID      uint32
	// File, Start and End are the event's place. For a Rotate they are the place at which the stream goes on.
	File       string
	Start, End uint64
	Body       []byte
	// slab is that of the page which the event came with.
	slab *Slab
}

// Place is the event's file and position, for messages.
func (e *Event) Place() string { return fmt.Sprintf("%s:%d", e.File, e.Start) }

// OpensTransaction reports whether this is the first event of a transaction.
func (e *Event) OpensTransaction() bool {
	return e.Type == GTID || e.Type == AnonymousGTID || e.Type == TaggedGTID
}

func (e *Event) readHeader(header []byte) {
	e.Type, e.Seconds, e.ServerID = EventType(header[4]), binary.LittleEndian.Uint32(header), binary.LittleEndian.Uint32(header[5:])
	e.Ignorable, e.artificial = header[flagsAt]&ignorableFlag != 0, header[flagsAt]&artificialFlag != 0
	e.usesTemporary = header[flagsAt]&temporaryFlag != 0
}

// parser checks events and follows their place. It does no I/O.
type parser struct {
	mariaDB, checksums bool
	file               string
	pos                uint64
	// reported is how far into the file the server has said that it has come.
	reported uint64
	// resume is about where the first transaction is expected, if it was asked for by GTID and that is known.
	resume offsets.Position
}

func (p *parser) parse(raw []byte, event *Event) error {
	if len(raw) < headerSize || int(binary.LittleEndian.Uint32(raw[sizeAt:])) != len(raw) {
		return p.damaged("an event's length is not that of its packet")
	}
	kind, size := EventType(raw[4]), uint64(len(raw))
	if kind == FormatDescription {
		// It ends in the file's checksum algorithm, and in room for a checksum even if there is none.
		if len(raw) < headerSize+1+checksumSize {
			return p.damaged("a format description is cut short")
		}
		p.checksums = raw[len(raw)-checksumSize-1] != 0
	}
	if p.checksums {
		end := len(raw) - checksumSize
		if end < headerSize || crc32.ChecksumIEEE(raw[:end]) != binary.LittleEndian.Uint32(raw[end:]) {
			return p.damaged("an event's checksum is wrong")
		}
		raw = raw[:end]
	}
	*event = Event{MariaDB: p.mariaDB, Body: raw[headerSize:]}
	event.readHeader(raw)
	return p.place(event, size, binary.LittleEndian.Uint32(raw[13:]))
}

// place follows an event whose header gives the low 32 bits of its end.
func (p *parser) place(e *Event, size uint64, end uint32) error {
	e.Start = p.pos
	switch {
	case e.Type == Rotate:
		if len(e.Body) <= 8 {
			return p.damaged("a rotate event names no file")
		}
		p.file, p.pos = string(e.Body[8:]), binary.LittleEndian.Uint64(e.Body)
		e.Start, p.reported = p.pos, 0
	case e.Type == FormatDescription && end == 0, e.Type == startEncryption, e.Type == Heartbeat, e.Type == HeartbeatV2, e.artificial:
		// These take no room: the first two are sent out of their place, to a reader that starts in mid-file.
	case end == 0: // from 11.4 on, MariaDB leaves it out within a transaction
		p.pos += size
	default:
		// Positions only grow, and by less than 4 GiB at a time, but for the stretch that the server passes over at first.
		p.pos += uint64(end - uint32(p.pos))
		if p.resume.Pos != 0 && (e.OpensTransaction() || e.Type == mariaDBGTID) {
			if p.file == p.resume.File && p.resume.Pos > p.pos {
				p.pos += (p.resume.Pos - p.pos + 1<<31) &^ (1<<32 - 1)
			}
			p.resume.Pos = 0
		}
		e.Start = p.pos - min(size, p.pos)
	}
	e.File, e.End = p.file, p.pos
	// These say how far the server has come, past any events that it had no need to send.
	reports := e.Type == Heartbeat && string(e.Body) == p.file || e.Type == gtidList && e.artificial
	if ahead := int32(end - uint32(p.pos)); reports && ahead > 0 {
		e.End += uint64(ahead)
		p.reported = e.End
	}
	return nil
}

// isBefore reports whether the server has certainly not come as far as a place. Its reports can be followed for only 2 GiB.
func (p *parser) isBefore(file string, pos uint64) bool {
	if file != p.file {
		return offsets.CompareFiles(p.file, file) < 0
	}
	return pos <= math.MaxInt32 && max(p.pos, p.reported) < pos
}

const checkTheFile = "check the file with mysqlbinlog --verify-binlog-checksum, and read from a server whose copy is whole"

func (p *parser) damaged(how string) error {
	return fmt.Errorf("%w after %s:%d: %s; %s", ErrDamaged, p.file, p.pos, how, checkTheFile)
}

func cutShort(e *Event) error {
	return fmt.Errorf("%w: the event of type %d at %s is cut short", ErrDamaged, e.Type, e.Place())
}
