package binlog

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/google/uuid"

	"github.com/binwire/binwire/offsets"
)

func TestATaggedOpeningIsReadAsGoMySQLReadsIt(t *testing.T) {
	head := []byte{2, 0x78, 0, 0, 0, 2, 0x25, 2, 0xdc, 0xf0, 9, 2, 0x30, 0xf9, 3, 0x22, 0xbd, 3, 0xad, 2, 0x21, 2, 0x44, 0x44, 0x5a, 0x68, 0x51, 3, 0x22, 4, 4, 6, 2, 'a'}
	field := func(id byte, value uint64) []byte {
		return binary.LittleEndian.AppendUint64([]byte{id << 1}, value<<8|0x7f)
	}
	for _, original := range [][]byte{nil, field(7, 0), field(7, 1798887889000000)} {
		body := slices.Concat(head, field(4, 2), field(5, 4), field(6, 1798887889588000), original, field(8, 296), field(9, 80400))
		var theirs replication.GtidTaggedLogEvent
		if err := theirs.Decode(body); err != nil {
			t.Fatal(err)
		}
		want := Opening{
			GTID:   offsets.GTID{Source: offsets.Source{UUID: uuid.UUID(theirs.SID)}, Tag: "a", Number: theirs.GNO},
			Micros: int64(theirs.OriginalCommitTimestamp), LocalMicros: 1798887889588000, Length: 296, RowsOnly: true,
		}
		if have, err := ParseOpening(&Event{Type: TaggedGTID, Body: body}); err != nil || have != want {
			t.Errorf("have %+v, %v; want %+v", have, err, want)
		}
	}
}
