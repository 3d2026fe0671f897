package offsets

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// connectOffset is Debezium's offset record, with its fields in Debezium's order.
type connectOffset struct {
	Seconds           int64   `json:"ts_sec,omitempty"`
	File              string  `json:"file"`
	Pos               *uint64 `json:"pos"`
	GTIDs             string  `json:"gtids,omitempty"`
	Row               int64   `json:"row,omitempty"`
	ServerID          uint32  `json:"server_id,omitempty"`
	Event             int64   `json:"event,omitempty"`
	Snapshot          any     `json:"snapshot,omitempty"`
	SnapshotCompleted bool    `json:"snapshot_completed,omitempty"`
}

// ConnectKey is the key of a connector's record in Connect's offsets topic.
// The record's partition is a hash of it, so it has to be Connect's to the byte.
func ConnectKey(connector, topicPrefix string) []byte {
	key := schemas.AppendJSONText([]byte{'['}, connector)
	key = schemas.AppendJSONText(append(key, `,{"server":`...), topicPrefix)
	return append(key, "}]"...)
}

// ConnectOffset gives the checkpoint as Debezium's offset record.
func (c Checkpoint) ConnectOffset() []byte {
	offset := connectOffset{Seconds: c.Seconds, File: c.Position.File, Pos: &c.Position.Pos, GTIDs: c.Position.GTIDs, ServerID: c.ServerID}
	if gtids, err := ParseGTIDSet(offset.GTIDs); err == nil {
		offset.GTIDs = gtids.Brief()
	}
	if c.Partial != nil {
		offset.Event, offset.Row = c.Partial.Events, c.Partial.EventRows
	}
	if c.Snapshot.Has(Initial) {
		offset.Snapshot = Initial
	}
	text, err := json.Marshal(offset)
	if err != nil {
		panic(err) // it holds only numbers and strings
	}
	return text
}

// restartPrefix marks where an old Debezium was to go on while it read added tables beside the stream.
const restartPrefix = "RESTART_"

// decode takes the forms of every version. Debezium also reads numbers and truth values that are in quotes.
func (o *connectOffset) decode(value []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(value, &fields); err != nil {
		return err
	}
	_, restarts := fields[restartPrefix+"file"]
	plain := map[string]json.RawMessage{}
	for key, field := range fields {
		name, marked := strings.CutPrefix(key, restartPrefix)
		if marked != restarts {
			continue
		}
		if name != "file" && name != "gtids" && quotedScalar.Match(field) {
			field = field[1 : len(field)-1]
		}
		plain[name] = field
	}
	text, err := json.Marshal(plain)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, o)
}

var quotedScalar = regexp.MustCompile(`^"(0|[1-9][0-9]*|true|false)"$`)

// ParseConnectOffset reads Debezium's offset record. The result names no server, definitions or jobs.
func ParseConnectOffset(value []byte) (Checkpoint, error) {
	var offset connectOffset
	if err := offset.decode(value); err != nil {
		return Checkpoint{}, fmt.Errorf("the offset is malformed: %w", err)
	}
	switch {
	case offset.File == "" || offset.Pos == nil:
		return Checkpoint{}, errors.New(`the offset needs "file" and "pos", as in {"file":"mysql-bin.000003","pos":157}`)
	case offset.Event < 0 || offset.Row < 0:
		return Checkpoint{}, errors.New(`the offset's "event" and "row" cannot be negative`)
	}
	gtids, err := ParseGTIDSet(offset.GTIDs)
	if err != nil {
		return Checkpoint{}, fmt.Errorf(`the offset's "gtids": %w`, err)
	}
	checkpoint := Checkpoint{
		Position: Position{File: offset.File, Pos: *offset.Pos, ByGTID: offset.GTIDs != "", GTIDs: gtids.String()},
		ServerID: offset.ServerID,
		Seconds:  offset.Seconds,
	}
	if offset.Event > 0 || offset.Row > 0 {
		checkpoint.Partial = &Partial{Events: offset.Event, EventRows: offset.Row}
	}
	if (offset.Snapshot == true || offset.Snapshot == string(Initial)) && !offset.SnapshotCompleted {
		checkpoint.Snapshot = &Snapshot{Requests: []Request{{Kind: Initial}}}
	}
	return checkpoint, nil
}
