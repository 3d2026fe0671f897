package binlog

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

// FuzzEvents reads bytes as packets, and as the body of an event of any type, which has to be followed by a sound one.
func FuzzEvents(f *testing.F) {
	query := slices.Concat([]byte{1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 20, 0, 0, 0, 0, 0, 1, 4, 8, 0, 8, 0, 8, 0, 12, 1, 'a', 0, 11, 1, 'u', 0}, []byte("c\x00"))
	events := slices.Concat(inner(Query, beginBody), inner(WriteRows, updateHead), inner(XID, make([]byte, 8)))
	for kind, body := range map[EventType][]byte{
		Query:               append(slices.Clone(query), "SAVEPOINT `a`"...),
		ExecuteLoadQuery:    make([]byte, 40),
		Rotate:              append(make([]byte, 8), "bin.000002"...),
		FormatDescription:   make([]byte, 90),
		GTID:                make([]byte, 70),
		TaggedGTID:          {2, 0x78, 0, 0, 0, 2, 0x25, 2, 0xdc, 0xf0, 9, 2, 0x30, 0xf9, 3, 0x22, 0xbd, 3, 0xad, 2, 0x21, 2, 0x44, 0x44, 0x5a, 0x68, 0x51, 3, 0x22, 4, 4, 6, 2, 'a'},
		transactionPayload:  payloadOf(f, len(events), events),
		XAPrepare:           {1},
		Incident:            {1, 0, 1, 'x'},
		mariaDBGTID:         groupBody(3, 64, 1, 0, 0, 0, 1, 1, 'a', 'b', 2),
		gtidList:            append([]byte{1, 0, 0, 0}, make([]byte, 16)...),
		annotateRows:        []byte("DO 1"),
		compressedQuery:     deflated(f, query, []byte("DROP TABLE t")),
		compressedQuery + 2: deflated(f, updateHead, []byte("rows")),
	} {
		f.Add(kind >= annotateRows, byte(kind), body)
		f.Add(kind >= annotateRows, byte(0), appendPackets(nil, inner(kind, body)))
	}
	f.Add(false, byte(transactionPayload), append([]byte{0}, events...))
	for _, text := range []string{"3e11fa47-71ca-11e1-9e33-c80aa9429562:1-4", "3e11fa47-71ca-11e1-9e33-c80aa9429562:1:tag:7"} {
		set, err := offsets.ParseGTIDSet(text)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(false, byte(PreviousGTIDs), set.Encode())
	}

	f.Fuzz(func(t *testing.T, mariaDB bool, kind byte, data []byte) {
		wire := data
		if kind != 0 {
			wire = appendPackets(appendPackets(nil, inner(EventType(kind), data)), inner(Query, commitBody))
		}
		if needsConnection(wire) {
			return
		}
		check := func(err error) {
			if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, errEnd) {
				t.Errorf("%x: %v", data, err)
			}
		}
		s := newStream(Request{Statements: true}, mysql.Server{MariaDB: mariaDB})
		used := allocated(func() { check(digest(s, wire, wholePages, func(e *Event) { check(parseBody(e)) })) })
		if used > 2*maxWindow {
			t.Errorf("%x took %d bytes", data, used)
		}
	})
}

// needsConnection reports whether one of the packets is a server's error.
func needsConnection(wire []byte) bool {
	for len(wire) > packetHeaderSize {
		if wire[packetHeaderSize] == gomysql.ERR_HEADER {
			return true
		}
		wire = wire[min(packetHeaderSize+int(binary.LittleEndian.Uint32(wire)&fullPacket), len(wire)):]
	}
	return false
}

// parseBody reads an event as its user would.
func parseBody(e *Event) (err error) {
	switch e.Type {
	case GTID, AnonymousGTID, TaggedGTID:
		var opening Opening
		opening, err = ParseOpening(e)
		set := new(offsets.GTIDSet)
		set.Add(opening.GTID)
		_ = set.String()
	case PreviousGTIDs:
		var set *offsets.GTIDSet
		if set, err = ParsePrevious(e); err == nil {
			_ = set.String()
		}
	case Query, ExecuteLoadQuery:
		var statement Statement
		statement, err = ParseStatement(e)
		statement.Query()
		statement.Control()
	case XAPrepare:
		_, err = CommitsInOnePhase(e)
	case RowsQuery:
		StatementText(e)
	case Incident:
		_ = IncidentError(e)
	}
	return err
}
