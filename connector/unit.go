package connector

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/schemas"
)

// segment is one rows event, still undecoded, or one change that has no rows.
type segment struct {
	op      envelope.Op
	source  envelope.Source
	table   *schemas.Table
	decoder *rowimage.Decoder
	images  []byte
	// lasting says that nothing will overwrite images, so they need no copy.
	lasting bool
	// rows counts the event's rows, of which the first skip have been delivered before.
	rows, skip int
	// ordinal is the number of the first row among the transaction's rows in this table.
	ordinal int64
	schema  *schemas.SchemaChange
	// row is the source.row of a change that has no rows.
	row int
}

const (
	// segmentSize is about what a segment takes beside its images.
	segmentSize = 192
	// rowWeight and columnWeight are about what an event takes beside its values.
	rowWeight, columnWeight = 256, 16
)

// unit is the work of one call to Prepare: segments of as many transactions as fit, which own their bytes.
type unit struct {
	segments []segment
	bytes    []byte
	// raw counts those bytes, and the lasting images.
	raw int
	// weight is about the size of the changes as text. Unlike the raw size, it does not make light of narrow rows and nulls.
	weight int
}

var units = sync.Pool{New: func() any { return new(unit) }}

func (u *unit) add(s *segment) {
	u.segments = append(u.segments, *s)
	added := &u.segments[len(u.segments)-1]
	added.source.Transaction = u.keep(s.source.Transaction)
	if !s.lasting {
		added.images = u.keep(s.images)
	}
	u.raw += len(s.source.Transaction) + len(s.images)
	u.weight += len(s.images)
	if s.decoder == nil {
		u.weight += rowWeight
	} else {
		u.weight += (s.rows - s.skip) * (rowWeight + columnWeight*len(s.table.Columns))
	}
}

// keep copies bytes. Those kept earlier stay valid if the buffer has to move.
func (u *unit) keep(bytes []byte) []byte {
	u.bytes = append(u.bytes, bytes...)
	return u.bytes[len(u.bytes)-len(bytes):]
}

func (u *unit) size() int { return u.raw + len(u.segments)*segmentSize }

// rowReader decodes units into changes. Each worker has one.
type rowReader struct {
	unit          *unit
	change        envelope.Change
	before, after []schemas.Value
	scratch       []byte
	// err is why the changes ended early, unless their receiver ended them.
	err error
}

// release recycles the reader's unit. Nothing that a large row has stretched is kept.
func (r *rowReader) release() {
	u := r.unit
	if u.raw > 2*unitSize {
		*r = rowReader{}
		return
	}
	clear(u.segments)
	*u = unit{segments: u.segments[:0], bytes: u.bytes[:0]}
	units.Put(u)
}

// changes is an iter.Seq over the reader's unit. Afterwards, change is the last that it came to.
func (r *rowReader) changes(yield func(*envelope.Change) bool) {
	for i := range r.unit.segments {
		s := &r.unit.segments[i]
		r.change = envelope.Change{Op: s.op, Table: s.table, Schema: s.schema, Source: &s.source, Row: s.row, Ordinal: s.ordinal}
		if s.decoder == nil && !yield(&r.change) || s.decoder != nil && !r.rows(s, yield) {
			return
		}
	}
}

func (r *rowReader) rows(s *segment, yield func(*envelope.Change) bool) bool {
	columns := len(s.table.Columns)
	if s.op != envelope.OpCreate {
		r.before = slices.Grow(r.before[:0], columns)[:columns]
		r.change.Before = r.before
	}
	if s.op != envelope.OpDelete {
		r.after = slices.Grow(r.after[:0], columns)[:columns]
		r.change.After = r.after
	}
	images := s.images
	for row := range s.rows {
		var err error
		r.scratch = r.scratch[:0]
		if r.change.Before != nil {
			if images, err = s.decoder.Decode(images, r.change.Before, &r.scratch); err != nil {
				r.change.After = nil
			}
		}
		if r.change.After != nil {
			images, err = s.decoder.Decode(images, r.change.After, &r.scratch)
		}
		r.change.Row, r.change.Ordinal = row, s.ordinal+int64(row)
		if err != nil {
			r.err = fmt.Errorf("row %d of %s at %s:%d: %w", row, s.table.ID, s.source.File, s.source.Pos, err)
			if errors.Is(err, rowimage.ErrMismatch) { // the row is whole, so its key can be named
				r.err = fmt.Errorf("cannot publish %s: %w", r.change.Describe(), err)
			}
			return false
		}
		if row >= s.skip && !yield(&r.change) {
			return false
		}
	}
	return true
}
