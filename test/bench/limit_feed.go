package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/test/stack"
)

const (
	packetHeaderSize = 4
	feedBufferSize   = 128 << 10
	// commandsAhead is how many commands wait at the server, so that it never waits for a round trip.
	commandsAhead = 16
)

// feed receives a stretch's bytes from MySQL, and looks only for their end.
type feed struct {
	conn    *mysql.Conn
	packets *bufio.Reader
	// commands ask for the bytes.
	commands [][]byte
	arrived  func(bytes int)
}

// openFeed connects as binwire does, and does all that can be done before the first byte is asked for.
func (h heat) openFeed(ctx context.Context) (*feed, error) {
	properties := h.connector().With(stack.Config{"name": limit, "database.ssl.mode": h.sslMode})
	settings, err := config.ParseConnector(properties, &config.Worker{})
	if err != nil {
		return nil, err
	}
	conn, err := mysql.Dial(ctx, settings.Database)
	if err != nil {
		return nil, err
	}
	f := &feed{conn: conn, arrived: func(int) {}}
	f.packets = bufio.NewReaderSize(f, feedBufferSize)
	if h.stretch.start == nil {
		err = f.planSnapshot(h.stretch.load.captured())
	} else {
		err = f.planStream(h.stretch.start)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return f, nil
}

// planStream asks for the binlog up to its end, which is the stretch's.
func (f *feed) planStream(start map[string]any) error {
	const stopAtEnd, noServerID = 1, 0
	pos, err := strconv.ParseUint(fmt.Sprint(start["pos"]), 10, 32)
	if err != nil {
		return err
	}
	le := binary.LittleEndian
	dump := le.AppendUint16(le.AppendUint32([]byte{gomysql.COM_BINLOG_DUMP}, uint32(pos)), stopAtEnd)
	f.commands = [][]byte{fmt.Append(le.AppendUint32(dump, noServerID), start["file"])}
	return f.conn.BeginStream("@source_binlog_checksum='NONE'")
}

func (f *feed) planSnapshot(tables []string) error {
	for _, statement := range []string{"SET time_zone='+00:00', character_set_results=NULL", "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"} {
		if _, err := f.conn.Query(statement); err != nil {
			return err
		}
	}
	for _, table := range tables {
		// InnoDB scans a table in the order of its primary key.
		id, err := f.prepare("SELECT * FROM " + database + "." + table)
		if err != nil {
			return err
		}
		const noCursor, once = 0, 1
		execute := binary.LittleEndian.AppendUint32([]byte{gomysql.COM_STMT_EXECUTE}, id)
		f.commands = append(f.commands, append(execute, noCursor, once, 0, 0, 0))
	}
	return nil
}

// prepare returns the id of a statement that has no parameters.
func (f *feed) prepare(query string) (uint32, error) {
	if err := f.conn.Command(append([]byte{gomysql.COM_STMT_PREPARE}, query...)); err != nil {
		return 0, err
	}
	const idAt, fieldsAt = packetHeaderSize + 1, packetHeaderSize + 5
	answer, err := f.packets.Peek(fieldsAt + 2)
	if err != nil {
		return 0, err
	}
	id, fields := binary.LittleEndian.Uint32(answer[idAt:]), int(binary.LittleEndian.Uint16(answer[fieldsAt:]))
	for range 1 + fields {
		if _, err := f.skipPacket(); err != nil {
			return 0, err
		}
	}
	return id, nil
}

// drain sends the commands and discards their answers. It tells arrived of all bytes as they come.
func (f *feed) drain(arrived func(bytes int)) (err error) {
	f.arrived = arrived
	sent := 0
	for answered := range f.commands {
		for ; sent < min(answered+commandsAhead, len(f.commands)); sent++ {
			if err := f.conn.Command(f.commands[sent]); err != nil {
				return err
			}
		}
		for last := false; !last; {
			if last, err = f.skipPacket(); err != nil {
				return err
			}
		}
	}
	return nil
}

// skipPacket reports whether the packet ended an answer. No workload has a row or an event that takes several.
func (f *feed) skipPacket() (last bool, err error) {
	start, err := f.packets.Peek(packetHeaderSize + 1)
	if err != nil {
		return false, err
	}
	size, kind := packetHeaderSize+int(binary.LittleEndian.Uint32(start))&gomysql.MaxPayloadLen, start[packetHeaderSize]
	if kind == gomysql.ERR_HEADER {
		packet := make([]byte, size)
		_, err := io.ReadFull(f.packets, packet)
		return false, cmp.Or(err, f.conn.PacketError(packet[packetHeaderSize:]))
	}
	_, err = f.packets.Discard(size)
	return kind == gomysql.EOF_HEADER, err
}

// Read fills the buffer of packets.
func (f *feed) Read(p []byte) (int, error) {
	n, err := f.conn.Read(p)
	f.arrived(n)
	return n, err
}
