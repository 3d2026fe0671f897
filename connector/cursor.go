package connector

import (
	"cmp"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/offsets"
)

// cursor is the place after the last whole transaction.
type cursor struct {
	// server is the one being read. After a failover, at.Server is another until the stream names a file.
	server      string
	at          offsets.Position // but for its GTIDs
	gtids       *offsets.GTIDSet
	fileCreated uint32
	serverID    uint32
	seconds     int64
	lastRow     int
	// moved is set by every move, for the owner to clear.
	moved bool
}

func newCursor(checkpoint offsets.Checkpoint, server string) (*cursor, error) {
	gtids, err := offsets.ParseGTIDSet(checkpoint.Position.GTIDs)
	return &cursor{
		server: server, at: checkpoint.Position, gtids: gtids,
		fileCreated: checkpoint.FileCreated, serverID: checkpoint.ServerID, seconds: checkpoint.Seconds, lastRow: checkpoint.LastRow,
	}, err
}

// pass moves beyond a transaction that ends with the given event.
func (c *cursor) pass(last *binlog.Event, gtid offsets.GTID) {
	c.moveTo(last.File, last.End)
	c.serverID, c.seconds = last.ServerID, int64(last.Seconds)
	if gtid.Number == 0 {
		c.at.ByGTID = false // no set could say whether this transaction has been read
	} else if c.at.ByGTID {
		c.gtids.Add(gtid)
	}
}

func (c *cursor) moveTo(file string, pos uint64) {
	if file != c.at.File || c.server != c.at.Server {
		c.fileCreated, c.lastRow = 0, 0
	}
	c.at.Server, c.at.File, c.at.Pos, c.moved = c.server, file, pos, true
}

// rotate follows the stream into a new file, so that an idle server can purge the old one.
// A stream that was asked for by GTID may begin before the cursor, which stays where it is.
func (c *cursor) rotate(e *binlog.Event) {
	if c.at.Server != c.server || offsets.CompareFiles(e.File, c.at.File) > 0 {
		c.moveTo(e.File, e.End)
	}
}

// checkFile compares a file's first event with the one that the file had when we were last in it.
// GTIDs are no help here: a reset has them numbered from 1 again.
func (c *cursor) checkFile(description *binlog.Event) error {
	if c.fileCreated != 0 && offsets.CompareFiles(description.File, c.at.File) < 0 {
		return lostf("the connector stopped in %s, and the server goes on from %s, so the binlog has been reset or restored; %s", c.at.File, description.File, startAfresh)
	}
	if description.File != c.at.File || description.Seconds == c.fileCreated {
		return nil
	}
	if c.fileCreated != 0 {
		return lostf("%s is not the file of that name in which the connector stopped, so the binlog has been reset or restored; %s", c.at.File, startAfresh)
	}
	c.fileCreated, c.moved = description.Seconds, true
	return nil
}

func (c *cursor) position() offsets.Position {
	position := c.at
	if position.GTIDs = ""; position.ByGTID {
		position.GTIDs = c.gtids.String()
	}
	return position
}

// after is where the cursor would be beyond a transaction.
func (c *cursor) after(file string, end uint64, gtid offsets.GTID) offsets.Position {
	ahead, _ := newCursor(offsets.Checkpoint{Position: c.position()}, c.server) // the set is of our own printing
	ahead.pass(&binlog.Event{File: file, End: end}, gtid)
	return ahead.position()
}

func (c *cursor) checkpoint() offsets.Checkpoint {
	return offsets.Checkpoint{Position: c.position(), FileCreated: c.fileCreated, ServerID: c.serverID, Seconds: c.seconds, LastRow: c.lastRow}
}

// compareOffsets orders two places in the files of one server, whatever their GTIDs.
func compareOffsets(a, b offsets.Position) int {
	return cmp.Or(offsets.CompareFiles(a.File, b.File), cmp.Compare(a.Pos, b.Pos))
}
