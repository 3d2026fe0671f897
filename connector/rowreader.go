package connector

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// versionedDecoder is a rowDecoder whose table may be system-versioned, and so hold history beside its rows.
type versionedDecoder interface {
	Versioned() bool
	Current(row []schemas.Value) bool
}

var _ versionedDecoder = (*rowimage.Decoder)(nil)

// versioning is nil unless the segment's table is system-versioned.
func (s *segment) versioning() versionedDecoder {
	if decoder, ok := s.decoder.(versionedDecoder); ok && decoder.Versioned() {
		return decoder
	}
	return nil
}

// rowReader decodes units into changes. Each worker has one, and so has whoever counts events.
type rowReader struct {
	format *envelope.Format
	// counter is nil unless transaction metadata is on.
	counter *envelope.Encoder

	unit          *unit
	change        envelope.Change
	before, after []schemas.Value
	scratch       []byte
	// err is why the changes ended early, unless their receiver ended them.
	err error
}

func newRowReader(settings *config.Connector) *rowReader {
	r := &rowReader{format: envelope.NewFormat(settings.Format, settings.Filter.Column, slog.New(slog.DiscardHandler))}
	if settings.Format.Transactions {
		r.counter = r.format.NewEncoder()
	}
	return r
}

// skips reports whether skipped.operations leaves nothing of a segment, whatever its rows hold.
func (r *rowReader) skips(s *segment) bool { return r.format.Skips(s.op) && s.versioning() == nil }

// events counts the events of all of a segment's rows, delivered before or not. Transaction metadata has to be on.
// A row that cannot be decoded ends the count, as it will end the stream when a worker comes to it.
func (r *rowReader) events(s *segment) int64 {
	if r.skips(s) {
		return 0
	}
	if (s.op == envelope.OpCreate || s.op == envelope.OpDelete) && s.versioning() == nil && s.fates == nil {
		return int64(s.rows)
	}
	r.read(s, func(*envelope.Change) bool { return true })
	events := r.change.Preceding.Total - s.preceding.Total
	r.forget(len(s.images))
	return events
}

// release recycles the reader's unit.
func (r *rowReader) release() {
	raw := r.unit.raw
	r.unit.recycle()
	r.forget(raw)
}

// forget lets go of all that a huge row may have stretched, once that many bytes have been read.
func (r *rowReader) forget(read int) {
	if read <= 2*maxStretch*unitSize {
		return
	}
	if *r = (rowReader{format: r.format, counter: r.counter}); r.counter != nil {
		r.counter = r.format.NewEncoder()
	}
}

// changes is an iter.Seq over the reader's unit. Afterwards, change is the last that it came to.
func (r *rowReader) changes(yield func(*envelope.Change) bool) {
	for i := range r.unit.segments {
		if !r.read(&r.unit.segments[i], yield) {
			return
		}
	}
}

func (r *rowReader) read(s *segment, yield func(*envelope.Change) bool) bool {
	c := &r.change
	*c = envelope.Change{
		Op: s.op, Table: s.table, Schema: s.schema, Source: &s.source,
		Row: s.row, Ordinal: s.ordinal, Preceding: s.preceding, Counts: s.counts, Notification: s.notification, Repair: s.repair,
	}
	if s.decoder == nil {
		return yield(c)
	}
	columns, images, versioning := len(s.table.Columns), s.images, s.versioning()
	r.before, r.after = slices.Grow(r.before[:0], columns)[:columns], slices.Grow(r.after[:0], columns)[:columns]
	for row := range s.rows {
		if c.Ordinal = s.ordinal + int64(row); s.op != envelope.OpRead { // a snapshot has no rows events to be a row of
			c.Row = row
		}
		var err error
		if images, err = r.decode(s, images); err != nil {
			r.err = fmt.Errorf("row %d of %s at %s:%d: %w", row, s.table.ID, s.source.File, s.source.Pos, err)
			if errors.Is(err, rowimage.ErrMismatch) { // the row is whole, so its key can be named
				r.err = fmt.Errorf("cannot publish %s: %w", r.format.Describe(c), err)
			}
			return false
		}
		if versioning != nil && !dropHistory(c, versioning) {
			continue
		}
		if s.fates == nil || s.fates[row] == 0 {
			if !r.pass(row >= s.skip, yield) {
				return false
			}
		} else if !s.fates[row].publish(c, func() bool { return r.pass(row >= s.skip, yield) }) {
			return false
		}
	}
	return true
}

// pass counts the reader's change, and yields it unless it has been delivered before.
func (r *rowReader) pass(due bool, yield func(*envelope.Change) bool) bool {
	c := &r.change
	if due && !yield(c) {
		return false
	}
	if r.counter != nil {
		c.Preceding = c.Preceding.Plus(r.counter.Events(c))
	}
	return true
}

// decode makes the first row of images the reader's change.
func (r *rowReader) decode(s *segment, images []byte) (rest []byte, err error) {
	c := &r.change
	c.Op, c.Before, c.After, r.scratch = s.op, nil, nil, r.scratch[:0]
	if s.op.HasBefore() {
		c.Before = r.before
		images, err = s.decoder.Decode(images, c.Before, &r.scratch)
	}
	if s.op.HasAfter() && err == nil {
		c.After = r.after
		images, err = s.decoder.Decode(images, c.After, &r.scratch)
	}
	return images, err
}

// dropHistory leaves of a change what SELECT can see, and reports whether that is anything.
// A system-versioned table deletes a row by updating the end of its life.
func dropHistory(c *envelope.Change, versioning versionedDecoder) bool {
	was := c.Before != nil && versioning.Current(c.Before)
	is := c.After != nil && versioning.Current(c.After)
	switch {
	case was && !is:
		c.Op, c.After = envelope.OpDelete, nil
	case is && !was:
		c.Op, c.Before = envelope.OpCreate, nil
	}
	return was || is
}
