package binlog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

// heartbeat is how often an idle server is to show that it is alive.
const heartbeat = time.Second

// Request says what to read.
type Request struct {
	From offsets.Position
	// ServerID is the reader's id among the server's replicas. A reader without one
	// disturbs no other, and is sent only what the binlog already holds.
	ServerID uint32
	// Host is the name under which the server lists a reader that has an id.
	Host string
	// StopAtEnd ends the stream when it has caught up.
	StopAtEnd bool
	// Statements keeps MariaDB's annotations, as RowsQuery events. Debezium's count of events has them only with include.query.
	Statements bool
}

// The flags of a request.
const (
	nonBlocking = 1
	// sendAnnotations is always asked of MariaDB: an event that gives no position can be placed only if none before it was left out.
	sendAnnotations = 2
)

// send asks the server for its binlog. It returns the position before which events of the first file are to be dropped.
func (r Request) send(conn *mysql.Conn) (skipTo uint64, err error) {
	gtids, err := offsets.ParseGTIDSet(r.From.GTIDs)
	if err != nil {
		return 0, err
	}
	mariaDB := conn.Server().MariaDB
	if err := conn.BeginStream(r.variables(mariaDB, gtids)); err != nil {
		return 0, err
	}
	if err := r.register(conn); err != nil {
		return 0, err
	}
	var flags uint16
	if r.StopAtEnd {
		flags |= nonBlocking
	}
	if mariaDB {
		flags |= sendAnnotations
	}
	le, file, pos := binary.LittleEndian, r.From.File, r.From.Pos
	switch {
	case r.From.ByGTID && mariaDB:
		file, pos = "", FirstPos
	case r.From.ByGTID:
		command := le.AppendUint32(le.AppendUint16([]byte{gomysql.COM_BINLOG_DUMP_GTID}, flags), r.ServerID)
		command = le.AppendUint64(le.AppendUint32(command, 0), FirstPos) // no file name
		encoded := gtids.Encode()
		return 0, conn.Command(append(le.AppendUint32(command, uint32(len(encoded))), encoded...))
	case pos > math.MaxUint32: // the command has room for 32 bits
		pos, skipTo = FirstPos, pos
	}
	command := le.AppendUint16(le.AppendUint32([]byte{gomysql.COM_BINLOG_DUMP}, uint32(pos)), flags)
	return skipTo, conn.Command(append(le.AppendUint32(command, r.ServerID), file...))
}

// variables are the part of a request that its command has no room for.
func (r Request) variables(mariaDB bool, gtids *offsets.GTIDSet) string {
	// NONE concerns only the first, made-up event: the others keep the checksums of their files.
	// MariaDB, and MySQL before 8.0.26, know the variables by their old names.
	variables := fmt.Sprintf("@source_binlog_checksum='NONE', @master_binlog_checksum='NONE', @source_heartbeat_period=%[1]d, @master_heartbeat_period=%[1]d", heartbeat)
	if mariaDB {
		variables += ", @mariadb_slave_capability=4" // GTID events are understood
	}
	if mariaDB && r.From.ByGTID {
		variables += ", @slave_connect_state='" + gtids.Brief() + "'"
	}
	return variables
}

func (r Request) register(conn *mysql.Conn) error {
	if r.ServerID == 0 {
		return nil
	}
	command := binary.LittleEndian.AppendUint32([]byte{gomysql.COM_REGISTER_SLAVE}, r.ServerID)
	command = append(append(command, byte(len(r.Host))), r.Host...)
	const unusedFields = 1 + 1 + 2 + 4 + 4 // user, password, port, rank, source id
	if err := conn.Command(append(command, make([]byte, unusedFields)...)); err != nil {
		return err
	}
	return conn.Needs("REPLICATION SLAVE", conn.ReadOK())
}

// ErrAnonymous is a server's refusal to send what it logged before it had GTIDs.
var ErrAnonymous = errors.New("gtid_mode was turned ON before the connector had read the transactions without GTIDs")

// ErrDisplaced ends a stream when the server is asked for another under the same server id.
var ErrDisplaced = errors.New("another reader, which has displaced this one")

// explain adds the way on to the server's refusal. MySQL has one code for every
// failure to send its binlog, so only the text tells them apart.
func (r Request) explain(err error) error {
	answer, ok := errors.AsType[*gomysql.MyError](err)
	switch {
	case !ok:
		return err
	case strings.Contains(answer.Message, "server_uuid/server_id"):
		return mysql.Lost(fmt.Errorf("server id %d is in use by %w; give each connector and replica its own database.server.id (%w)", r.ServerID, ErrDisplaced, err))
	case answer.Code != gomysql.ER_MASTER_FATAL_ERROR_READING_BINLOG:
		return err
	case strings.Contains(answer.Message, "max_allowed_packet"):
		return fmt.Errorf("the binlog holds an event of over 1 GiB, which no server can send, or a damaged length (%w); "+
			`a request by GTID would meet it again, so leave "gtids" out of any offset beyond it`, err)
	case strings.Contains(answer.Message, "anonymous transaction when @@GLOBAL.GTID_MODE = ON"):
		return fmt.Errorf("%w; run SET GLOBAL gtid_mode=ON_PERMISSIVE, restart the connector, and turn it ON again once that has caught up (%w)", ErrAnonymous, err)
	}
	return fmt.Errorf("cannot read the binlog from %s: %w; if that position is wrong or purged, stop the connector and change or delete its offsets", r.From, err)
}
