package binlog

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/klauspost/compress/zstd"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

var mariaDB = mysql.Server{MariaDB: true}

func wholePages() int { return pageSize }

// inner makes an event as a payload holds it: with no position and no checksum.
func inner(kind EventType, body []byte) []byte {
	raw := logged(kind, 0, body)
	raw = raw[:len(raw)-checksumSize]
	binary.LittleEndian.PutUint32(raw[sizeAt:], uint32(len(raw)))
	return raw
}

// payloadOf makes the body of a compressed transaction that claims a size.
func payloadOf(t testing.TB, size int, parts ...[]byte) []byte {
	t.Helper()
	claimed := gomysql.PutLengthEncodedInt(uint64(size))
	body := bytes.NewBuffer(slices.Concat([]byte{2, 1, 0, 3, byte(len(claimed))}, claimed, []byte{0}))
	writer, err := zstd.NewWriter(body, zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	for _, part := range parts {
		if err == nil {
			_, err = writer.Write(part)
		}
	}
	if err != nil || writer.Close() != nil {
		t.Fatal("cannot compress: ", err)
	}
	return body.Bytes()
}

// deflated makes the body of one of MariaDB's compressed events.
func deflated(t testing.TB, head, rest []byte) []byte {
	t.Helper()
	body := bytes.NewBuffer(binary.BigEndian.AppendUint32(append(slices.Clone(head), 0x84), uint32(len(rest))))
	writer := zlib.NewWriter(body)
	if _, err := writer.Write(rest); err != nil || writer.Close() != nil {
		t.Fatal("cannot compress: ", err)
	}
	return body.Bytes()
}

// updateHead precedes the rows of an update of nine columns.
var updateHead = []byte{1, 0, 0, 0, 0, 0, 1, 0, 9, 0xff, 1, 0xff, 1}

func TestInflatedEventsKeepTheirOrderAndBytes(t *testing.T) {
	for _, server := range []mysql.Server{{}, mariaDB} {
		random := rand.New(rand.NewPCG(7, 8))
		var wire []byte
		var want [][]byte
		rows := func() []byte {
			size := random.IntN([]int{30, 3000, pageSize / 2, 3 * pageSize}[random.IntN(4)])
			want = append(want, slices.Concat(updateHead, bytes.Repeat([]byte{byte(len(want))}, size)))
			return want[len(want)-1]
		}
		for range 60 {
			wire = appendPackets(wire, logged(UpdateRowsV1, 0, rows()))
			if server.MariaDB {
				wire = appendPackets(wire, logged(compressedQuery+2, 0, deflated(t, updateHead, rows()[len(updateHead):])))
				continue
			}
			var events []byte
			for range 1 + random.IntN(8) {
				events = append(events, inner(UpdateRowsV1, rows())...)
			}
			wire = appendPackets(wire, logged(transactionPayload, 0, payloadOf(t, len(events), events)))
		}
		events, err := digestAll(wire, server, func() int { return 1 + random.IntN(pageSize) })
		if err != nil || !slices.EqualFunc(events, want, func(e Event, body []byte) bool { return e.Type == UpdateRowsV1 && bytes.Equal(e.Body, body) }) {
			t.Errorf("%+v: %d events came of %d, or they differ: %v", server, len(events), len(want), err)
		}
	}
}

// allocated counts the bytes that a function allocates.
func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAPayloadInflatesInBoundedMemory(t *testing.T) {
	const count = 40_000
	event := inner(WriteRows, make([]byte, 8000))
	wire := appendPackets(nil, logged(transactionPayload, 0, payloadOf(t, count*len(event), slices.Repeat([][]byte{event}, count)...)))
	s := newStream(Request{}, mysql.Server{})
	s.parser.checksums = true
	var seen int
	var err error
	if used := allocated(func() { err = digest(s, wire, wholePages, func(*Event) { seen++ }) }); err != nil || seen != count || used > 16<<20 {
		t.Errorf("%d events took %d bytes: %v", seen, used, err)
	}
}

func TestDamagedPayloadsCommitNothing(t *testing.T) {
	events := slices.Concat(inner(WriteRows, make([]byte, 99)), inner(XID, make([]byte, 8)))
	whole, boastful := payloadOf(t, len(events), events), inner(WriteRows, nil)
	binary.LittleEndian.PutUint32(boastful[sizeAt:], 1<<30)
	for name, body := range map[string][]byte{
		"no header":       nil,
		"cut short":       whole[:len(whole)-9],
		"unknown method":  slices.Concat([]byte{2, 1, 7}, whole[3:]),
		"too long":        payloadOf(t, len(events), events, events),
		"inside an event": payloadOf(t, len(events)-1, events),
		"nested":          payloadOf(t, len(events)+len(whole)+headerSize, inner(transactionPayload, whole), events),
		"a huge event":    payloadOf(t, 1<<30, boastful, events),
	} {
		var got []Event
		var err error
		used := allocated(func() {
			got, err = digestAll(appendPackets(nil, logged(transactionPayload, 0, body)), mysql.Server{}, wholePages)
		})
		if !errors.Is(err, ErrDamaged) || slices.ContainsFunc(got, func(e Event) bool { return e.Type == XID }) || used > 32<<20 {
			t.Errorf("%s: %d events and %d bytes: %v", name, len(got), used, err)
		}
	}
}

func groupBody(sequence uint64, flags byte, rest ...byte) []byte {
	return append(append(binary.LittleEndian.AppendUint64(nil, sequence), 5, 0, 0, 0, flags), rest...)
}

func TestEventsWithoutAPositionFollowTheOneBefore(t *testing.T) {
	const overhead = headerSize + checksumSize
	wire := appendPackets(nil, logged(mariaDBGTID, 1000+overhead+19, groupBody(9, 0, make([]byte, 6)...)))
	for _, kind := range []EventType{annotateRows, TableMap, WriteRowsV1} {
		wire = appendPackets(wire, logged(kind, 0, make([]byte, 100-overhead)))
	}
	events, err := digestAll(wire, mariaDB, wholePages)
	var starts []uint64
	for _, e := range events {
		starts = append(starts, e.Start)
	}
	if err != nil || !slices.Equal(starts, []uint64{1000, 1000, 1042, 1142, 1242}) {
		t.Errorf("the events start at %v: %v", starts, err)
	}
}

func TestAStreamByGTIDFindsItsPlacePast4GiB(t *testing.T) {
	for _, start := range []uint64{500, 1<<32 + 500, 3<<32 - 10} {
		for _, expected := range []uint64{start, start + 300} { // the GTIDs of a first position can trail its file
			p := parser{checksums: true, file: "bin.1", pos: 200, resume: offsets.Position{File: "bin.1", Pos: expected}}
			var e Event
			if err := p.parse(logged(GTID, start+headerSize+checksumSize, nil), &e); err != nil || e.Start != start {
				t.Errorf("the event at %d was placed at %d: %v", start, e.Start, err)
			}
		}
	}
}
