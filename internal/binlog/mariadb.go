package binlog

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"

	"github.com/binwire/binwire/offsets"
)

// MariaDB's own event types. None of them leaves the stream.
const (
	annotateRows     EventType = 160
	binlogCheckpoint EventType = 161
	mariaDBGTID      EventType = 162
	gtidList         EventType = 163
	startEncryption  EventType = 164
	compressedQuery  EventType = 165
)

// plainTypes gives the type of what each compressed event holds, from compressedQuery on.
var plainTypes = [...]EventType{Query, WriteRowsV1, UpdateRowsV1, DeleteRowsV1, WriteRows, UpdateRows, DeleteRows}

// translator turns MariaDB's events into those that MySQL would have logged.
type translator struct {
	// undecided says that the next statement is an ALTER that has only been started, or has been rolled back.
	undecided  bool
	zlib       io.Reader
	compressed bytes.Reader
	scratch    [1]byte
}

// group is what MariaDB's GTID event says of its transaction.
type group struct {
	gtid offsets.GTID
	// standalone says that it is one statement, with no commit event.
	standalone, undecided bool
	// xid is set in the prepare of an XA transaction.
	xid string
}

func parseGroup(e *Event) (group, error) {
	const (
		standalone, hasCommitID, preparesXA, completesXA = 1, 2, 64, 128
		startsAlter, rollsBackAlter                      = 2, 8
	)
	f := fields{rest: e.Body}
	number, domain, flags := f.number(8), f.number(4), f.number(1)
	g := group{gtid: offsets.MariaDBGTID(uint32(domain), e.ServerID, number), standalone: flags&standalone != 0}
	if flags&hasCommitID != 0 {
		f.bytes(8)
	}
	if flags&(preparesXA|completesXA) != 0 {
		format, globalSize, branchSize := f.number(4), f.number(1), f.number(1)
		if global, branch := f.bytes(globalSize), f.bytes(branchSize); flags&preparesXA != 0 {
			g.xid = fmt.Sprintf("X'%x',X'%x',%d", global, branch, format) // as in its XA COMMIT
		}
	}
	if f.short {
		return g, cutShort(e)
	}
	g.undecided = f.number(1)&(startsAlter|rollsBackAlter) != 0 // older servers have no such byte, or a zero
	return g, nil
}

var beginBody, commitBody = statementBody("BEGIN"), statementBody("COMMIT")

// statementBody makes a Query event with no thread, settings or database.
func statementBody(text string) []byte { return append(make([]byte, queryFixedSize+1), text...) }

func (s *Stream) translate(e Event) error {
	switch {
	case e.Type == mariaDBGTID:
		return s.openGroup(e)
	case e.Type == startEncryption:
	case e.Type == binlogCheckpoint, e.Type == gtidList && e.artificial: // they tell only how far the server has come
		e.Type, e.Body = Heartbeat, nil
		s.add(e)
	case e.Type == gtidList:
		e.Type = PreviousGTIDs
		s.add(e)
	case e.Type == annotateRows:
		if e.Type = RowsQuery; s.request.Statements {
			s.add(e)
		}
	case s.translator.undecided && (e.Type == Query || e.Type == compressedQuery):
		s.translator.undecided = false
		s.addStatement(e, beginBody)
		s.addStatement(e, commitBody)
	case e.Type >= compressedQuery && int(e.Type-compressedQuery) < len(plainTypes):
		e.Type = plainTypes[e.Type-compressedQuery]
		return inflationError(&e, s.addCompressed(e))
	default:
		s.add(e)
	}
	return nil
}

func (s *Stream) openGroup(e Event) error {
	g, err := parseGroup(&e)
	if err != nil {
		return err
	}
	e.Type, s.translator.undecided = GTID, g.undecided
	s.add(e)
	if g.xid != "" {
		s.addStatement(e, statementBody("XA START "+g.xid))
	} else if !g.standalone {
		s.addStatement(e, beginBody)
	}
	return nil
}

// addStatement adds one in the place of another event.
func (s *Stream) addStatement(e Event, body []byte) {
	e.Type, e.Body, e.Lasting = Query, body, false
	s.add(e)
}

// addCompressed inflates an event of log_bin_compress, which leaves all but the text or the rows as it is.
func (s *Stream) addCompressed(e Event) (err error) {
	const lengthBits, zlibMark = 0x07, 0x80
	f := compressedPart(&e)
	head := e.Body[:len(e.Body)-len(f.rest)]
	mark, size := f.number(1), 0
	for _, digit := range f.bytes(min(mark&lengthBits, 4)) {
		size = size<<8 | int(digit)
	}
	if f.short || mark&^lengthBits != zlibMark || size > maxEvent {
		return errors.New("its header is not one of zlib's")
	}
	t := &s.translator
	t.compressed.Reset(f.rest)
	defer t.compressed.Reset(nil)
	if resetter, made := t.zlib.(zlib.Resetter); made {
		err = resetter.Reset(&t.compressed, nil)
	} else {
		t.zlib, err = zlib.NewReader(&t.compressed)
	}
	if err != nil {
		return err
	}
	if e.Body, e.Lasting, err = s.inflate(head, t.zlib, size); err != nil {
		return err
	}
	if err := expectEnd(t.zlib, t.scratch[:]); err != nil {
		return err
	}
	return s.addInflated(e)
}

// compressedPart passes over what precedes a statement's text, or an event's rows.
func compressedPart(e *Event) fields {
	if e.Type == Query {
		statement, err := ParseStatement(e)
		return fields{rest: statement.Text, short: err != nil}
	}
	const tableAndFlags = 6 + 2
	f := fields{rest: e.Body}
	f.bytes(tableAndFlags)
	if e.Type >= WriteRows {
		f.bytes(f.number(2) - 2) // extra data, whose length counts itself
	}
	bitmap := (f.packed() + 7) / 8
	f.bytes(bitmap)
	if e.Type == UpdateRowsV1 || e.Type == UpdateRows {
		f.bytes(bitmap)
	}
	return f
}

func parseGTIDList(e *Event) (*offsets.GTIDSet, error) {
	const countBits = 1<<28 - 1
	f, set := fields{rest: e.Body}, new(offsets.GTIDSet)
	for count := f.number(4) & countBits; count > 0 && !f.short; count-- {
		set.Add(offsets.MariaDBGTID(uint32(f.number(4)), uint32(f.number(4)), f.number(8)))
	}
	if f.short {
		return nil, cutShort(e)
	}
	return set, nil
}
