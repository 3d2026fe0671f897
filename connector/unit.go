package connector

import (
	"bytes"
	"sync"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/schemas"
)

// rowDecoder reads the first of images into slots, and returns the rest, as rowimage.Decoder does.
type rowDecoder interface {
	Decode(images []byte, slots []schemas.Value, scratch *[]byte) (rest []byte, err error)
}

// segment is one rows event or some rows of a snapshot, still undecoded, or one change that has no rows.
type segment struct {
	op      envelope.Op
	source  envelope.Source
	table   *schemas.Table
	decoder rowDecoder
	images  []byte
	// lasting says that nothing will overwrite images, so they need no copy. Nor do those in a slab, while it is held.
	lasting bool
	slab    *binlog.Slab
	// rows counts the event's rows, of which the first skip have been delivered before.
	rows, skip int
	// ordinal is the number of the first row among the transaction's rows in this table.
	ordinal int64
	schema  *schemas.SchemaChange
	// row is the source.row of a change that has no rows.
	row int
	// preceding counts the transaction's events before the first row, skipped or not, if transaction metadata is on.
	preceding envelope.EventCount
	// tableMap is set for the rows of a rows event, and fates for them once a frontier has been found to lie below any.
	tableMap *rowimage.TableMap
	fates    []fate
	// counts belongs to a transaction's END. It is not copied, so it may not be changed afterwards.
	counts       []envelope.TableCount
	notification *envelope.Notification
	// repair is not copied either.
	repair []envelope.Record
}

// own makes the images lasting.
func (s *segment) own() {
	if !s.lasting {
		s.images, s.lasting, s.slab = bytes.Clone(s.images), true, nil
	}
}

const (
	// segmentSize is about what a segment takes beside its images.
	segmentSize = 256
	// rowWeight and columnWeight are about what an event takes beside its values.
	rowWeight, columnWeight = 256, 16
	// notificationWeight allows for a long list of tables.
	notificationWeight = 4 << 10
)

// unit is the work of one call to Prepare: segments of as many transactions as fit, which own their bytes.
type unit struct {
	segments []segment
	bytes    []byte
	slabs    slabs
	// copied counts those bytes, and raw the images that are elsewhere too.
	copied, raw int
	// weight is about the size of the changes as text. Unlike the raw size, it does not make light of narrow rows and nulls.
	weight int
}

var units = sync.Pool{New: func() any { return new(unit) }}

func (u *unit) add(s *segment) {
	if len(u.segments) == 0 || u.segments[len(u.segments)-1].source.Query != s.source.Query {
		u.raw += len(s.source.Query)
	}
	u.segments = append(u.segments, *s)
	added := &u.segments[len(u.segments)-1]
	added.source.Transaction = u.keep(s.source.Transaction)
	if s.slab != nil {
		u.slabs.hold(s.slab)
	} else if !s.lasting {
		added.images = u.keep(s.images)
	}
	u.raw += len(s.source.Transaction) + len(s.images)
	u.weight += len(s.images)
	if s.notification != nil {
		u.weight += notificationWeight
	}
	if s.decoder == nil {
		u.weight += rowWeight + len(s.source.Query)
	} else {
		u.weight += (s.rows - s.skip) * (rowWeight + len(s.source.Query) + columnWeight*len(s.table.Columns))
	}
}

// keep copies bytes. A buffer that is full is left to the segments that point into it, for one that will hold a whole such unit next time.
func (u *unit) keep(data []byte) []byte {
	if cap(u.bytes)-len(u.bytes) < len(data) {
		u.bytes = make([]byte, 0, (u.copied+len(data))*5/4)
	}
	u.bytes, u.copied = append(u.bytes, data...), u.copied+len(data)
	return u.bytes[len(u.bytes)-len(data):]
}

// size counts whole slabs where rows that were left out take much of them.
func (u *unit) size() int { return max(u.raw, u.slabs.size()) + len(u.segments)*segmentSize }

// tables is an iter.Seq over the tables that the unit has changes of. It may repeat one.
func (u *unit) tables(yield func(schemas.TableID) bool) {
	var last *schemas.Table
	for i := range u.segments {
		if table := u.segments[i].table; table != nil && table != last {
			if last = table; !yield(table.ID) {
				return
			}
		}
	}
}

// recycle keeps the unit's memory for another, unless that is much more than it has just needed.
func (u *unit) recycle() {
	u.slabs.release(0)
	if cap(u.bytes)+cap(u.segments)*segmentSize <= 4*min(max(u.size(), unitSize), maxStretch*unitSize) {
		clear(u.segments)
		*u = unit{segments: u.segments[:0], bytes: u.bytes[:0], slabs: u.slabs}
		units.Put(u)
	}
}
