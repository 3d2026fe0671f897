package rowimage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// ErrPartialImage is wrapped by the error for a row image that lacks a wanted column.
var ErrPartialImage = errors.New("set binlog_row_image=FULL on the server and in every session that writes the table")

// partialJSON is the bit of binlog_row_value_options by which an after image may hold edits.
const partialJSON = 1

// complete rewrites images as Decode reads them. A row's first image has to hold every wanted
// column. What an after image lacks, the update did not change. Any other gap becomes a null.
func (d *Decoder) complete(images []byte, form *rowsForm) (whole []byte, rows int, err error) {
	for i := range d.columns {
		if d.columns[i].format != formatSkipped && !isSet(form.present[0], i) {
			return nil, 0, fmt.Errorf("a row image lacks the column %s; %w", d.table.Columns[i].Name, ErrPartialImage)
		}
	}
	whole = make([]byte, 0, 2*len(images))
	for r := (reader{rest: images}); len(r.rest) > 0; rows++ {
		left := len(r.rest)
		if whole, err = d.completeRow(whole, &r, form); err != nil {
			return nil, 0, err
		}
		if len(r.rest) == left { // images of no columns
			return nil, 0, errImpossible
		}
	}
	return whole, rows, nil
}

func (d *Decoder) completeRow(dst []byte, r *reader, form *rowsForm) ([]byte, error) {
	first := d.openImage(*r, form.present[0], nil)
	before := first
	dst, err := d.completeImage(dst, &first, nil)
	if *r = first.reader; err != nil || !form.update {
		return dst, err
	}
	var edited []byte
	if form.edited {
		switch r.packed() {
		case 0:
		case partialJSON:
			edited = r.take(uint64(bitmapSize(d.countJSON())))
		default:
			return nil, errors.New("the update was logged with binlog_row_value_options that binwire does not know; set them to '' or PARTIAL_JSON")
		}
	}
	after := d.openImage(*r, form.present[1], edited)
	dst, err = d.completeImage(dst, &after, &before)
	*r = after.reader
	return dst, err
}

func (d *Decoder) countJSON() (n int) {
	for i := range d.logged {
		if d.logged[i].json {
			n++
		}
	}
	return n
}

// completeImage appends an image, with what it lacks taken from the one before, if there is one.
func (d *Decoder) completeImage(dst []byte, image, before *imageReader) ([]byte, error) {
	nulls := len(dst)
	dst = append(dst, make([]byte, d.bitmapSize)...)
	for i := 0; i < len(d.logged) && !image.failed; i++ {
		c := &d.logged[i]
		value, old := image.next(i, c), cell{}
		if before != nil {
			old = before.next(i, c)
		}
		if !value.present || value.edits && len(value.stored) == int(c.size) {
			value = old
		}
		if i >= len(d.columns) || image.failed {
			continue
		}
		if value.stored == nil || c.format == formatSkipped && (value.edits || c.compressed) {
			dst[nulls+i/8] |= 1 << (i % 8)
			continue
		}
		var ok bool
		if dst, ok = c.appendCell(dst, value, old); !ok {
			return nil, fmt.Errorf("column %s: %w", d.table.Columns[i].Name, errImpossible)
		}
	}
	if image.failed {
		return nil, errCutShort
	}
	return dst, nil
}

func (c *column) appendCell(dst []byte, value, old cell) ([]byte, bool) {
	switch {
	case c.compressed:
		return c.appendPlain(dst, value.stored)
	case !value.edits:
		return append(dst, value.stored...), true
	}
	// The edits are only put beside their document, and left for Decode to apply.
	edits := value.stored[c.size:]
	size := 1 + uint64(len(old.stored)) + uint64(len(edits))
	dst = append(binary.LittleEndian.AppendUint32(dst, uint32(size)), jsonEdited)
	return append(append(dst, old.stored...), edits...), old.stored != nil && c.size == 4 && size <= math.MaxUint32
}

// imageReader steps through an image that may lack columns.
type imageReader struct {
	reader
	// present has a bit for each column, nulls for each present one, and edited for each of JSON.
	present, nulls, edited []byte
	presentRead, jsonRead  int
}

// cell is one column of an image.
type cell struct {
	// stored has the value's length too, if it is prefixed. It is nil for a null.
	stored         []byte
	present, edits bool
}

func (d *Decoder) openImage(r reader, present, edited []byte) imageReader {
	count := 0
	for i := range d.logged {
		if isSet(present, i) {
			count++
		}
	}
	nulls := r.take(uint64(bitmapSize(count)))
	return imageReader{reader: r, present: present, nulls: nulls, edited: edited}
}

// next reads column i. It is to be called for each column in turn, until the reader fails.
func (r *imageReader) next(i int, c *column) (value cell) {
	edits := c.json && r.edited != nil && isSet(r.edited, r.jsonRead)
	if c.json {
		r.jsonRead++
	}
	if !isSet(r.present, i) {
		return cell{}
	}
	if r.presentRead++; isSet(r.nulls, r.presentRead-1) {
		return cell{present: true}
	}
	size := uint64(c.size)
	if c.prefixed {
		size += littleEndian(word(r.rest), c.size)
	}
	return cell{stored: r.take(size), present: true, edits: edits}
}
