package mysql

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/go-mysql-org/go-mysql/client"
	gomysql "github.com/go-mysql-org/go-mysql/mysql"
)

// Rows is a result in the binary protocol, which has to be closed before the connection is used again.
type Rows struct {
	// Types has the protocol's number for the type of each field.
	Types []byte

	conn      *Conn
	statement *client.Stmt
	header    [4]byte
	// first says that no row has been read yet, and ended that none is left.
	first, ended bool
}

// FieldNames has the server check a query without running it, and returns the names of its fields.
func (c *Conn) FieldNames(sql string) ([]string, error) {
	statement, err := c.client.Prepare(sql)
	if err != nil {
		return nil, c.describe(err)
	}
	names := make([]string, len(statement.RawColumnFields))
	for i, packet := range statement.RawColumnFields {
		field, err := gomysql.FieldData(packet).Parse()
		if err != nil {
			return nil, c.describe(err)
		}
		names[i] = string(field.Name)
	}
	return names, c.describe(statement.Close())
}

// Select runs a query whose rows are wanted as the server sends them: with numbers and times in binary.
func (c *Conn) Select(sql string) (*Rows, error) {
	statement, err := c.client.Prepare(sql)
	if err != nil {
		return nil, c.describe(err)
	}
	const noCursor, once = 0, 1
	execute := binary.LittleEndian.AppendUint32([]byte{gomysql.COM_STMT_EXECUTE}, statement.ID)
	if err := c.Command(append(execute, noCursor, once, 0, 0, 0)); err != nil {
		return nil, err
	}
	rows := &Rows{conn: c, statement: statement}
	if err := rows.readTypes(); err != nil {
		rows.ended = true
		return nil, cmp.Or(err, rows.Close())
	}
	return rows, nil
}

func (r *Rows) readTypes() error {
	packet, err := r.appendPacket(nil)
	if err != nil {
		return err
	}
	count, _, _ := gomysql.LengthEncodedInt(packet)
	for range count {
		if packet, err = r.appendPacket(packet[:0]); err != nil {
			return err
		}
		field, err := gomysql.FieldData(packet).Parse()
		if err != nil {
			return r.conn.describe(err)
		}
		r.Types = append(r.Types, field.Type)
	}
	if count == 0 {
		return fmt.Errorf("MySQL at %s answered a query without any field", r.conn.Address())
	}
	r.first = true
	return nil
}

// Append appends the next row to dst. After the last one it returns dst as it was, and false.
func (r *Rows) Append(dst []byte) ([]byte, bool, error) {
	grown, err := r.appendPacket(dst)
	// Proxies that lack CLIENT_DEPRECATE_EOF also end the fields with a packet. A row starts with a 0.
	const oldEndSize = 5
	if r.first && len(grown) == len(dst)+oldEndSize && grown[len(dst)] == gomysql.EOF_HEADER {
		grown, err = r.appendPacket(dst)
	}
	r.first = false
	if r.ended = err != nil || grown[len(dst)] == gomysql.EOF_HEADER; r.ended {
		return dst, false, err
	}
	return grown, true, nil
}

// Close discards the remaining rows, which frees the connection for another query.
func (r *Rows) Close() (err error) {
	for row := []byte(nil); !r.ended; {
		row, _, err = r.Append(row[:0])
	}
	return cmp.Or(err, r.conn.describe(r.statement.Close()))
}

// appendPacket appends a packet that is neither empty nor an error, joining the parts of a long one.
func (r *Rows) appendPacket(dst []byte) ([]byte, error) {
	start := len(dst)
	for size := gomysql.MaxPayloadLen; size == gomysql.MaxPayloadLen; {
		if _, err := io.ReadFull(r.conn, r.header[:]); err != nil {
			return nil, err
		}
		size = int(binary.LittleEndian.Uint32(r.header[:])) & gomysql.MaxPayloadLen
		dst = slices.Grow(dst, size)[:len(dst)+size]
		if _, err := io.ReadFull(r.conn, dst[len(dst)-size:]); err != nil {
			return nil, err
		}
	}
	if len(dst) == start || dst[start] == gomysql.ERR_HEADER {
		return nil, r.conn.PacketError(dst[start:])
	}
	return dst, nil
}
