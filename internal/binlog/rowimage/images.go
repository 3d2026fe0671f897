package rowimage

import "fmt"

// Images returns the images in the body of a rows event, once it has found them sound, and the
// number of rows that they make. An update has two images per row: before, then after.
// Version 2 events are those that MySQL has written since 5.6.
//
// The images are a part of body, unless the server left columns out, added some or compressed them.
// Then they are a rewritten copy. If a wanted column is missing, the error wraps ErrPartialImage.
func (d *Decoder) Images(body []byte, version2, update bool) (images []byte, rows int, err error) {
	return d.images(body, rowsForm{version2: version2, update: update})
}

// EditedImages is Images for MySQL's partial update event, which has edits in place of JSON documents.
func (d *Decoder) EditedImages(body []byte) (images []byte, rows int, err error) {
	return d.images(body, rowsForm{version2: true, update: true, edited: true})
}

// rowsForm says how an event lays out its rows.
type rowsForm struct {
	version2, update, edited bool
	// present has a bitmap of the columns in each of a row's images.
	present [2][]byte
}

func (f *rowsForm) imagesPerRow() int {
	if f.update {
		return 2
	}
	return 1
}

func (d *Decoder) images(body []byte, form rowsForm) (images []byte, rows int, err error) {
	images, whole, err := d.readHeader(body, &form)
	switch {
	case err != nil:
	case whole:
		rows, err = d.countRows(images, form.imagesPerRow())
	default:
		images, rows, err = d.complete(images, &form)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("table %s: %w", d.table.ID, err)
	}
	return images, rows, nil
}

// readHeader fills form.present, and reports whether Decode can read the images as they are.
func (d *Decoder) readHeader(body []byte, form *rowsForm) (images []byte, whole bool, err error) {
	r := reader{rest: body}
	r.take(tableIDSize + flagsSize)
	if form.version2 {
		r.take(r.fixed(2) - 2) // the extra data's length counts itself
	}
	if columns := r.packed(); columns != uint64(len(d.logged)) && !r.failed {
		return nil, false, fmt.Errorf("the event is damaged: it has %d columns, and its table map %d", columns, len(d.logged))
	}
	whole = !form.edited && !d.rewrites
	for i := range form.imagesPerRow() {
		if form.present[i] = r.take(uint64(bitmapSize(len(d.logged)))); r.failed {
			return nil, false, errCutShort
		}
		whole = whole && allSet(form.present[i], len(d.logged))
	}
	return r.rest, whole, nil
}

// allSet reports whether a bitmap's first n bits are set. Its spare bits may hold anything.
func allSet(bitmap []byte, n int) bool {
	for _, b := range bitmap[:n/8] {
		if b != 0xFF {
			return false
		}
	}
	return n%8 == 0 || ^bitmap[n/8]<<(8-n%8) == 0
}

// stride steps over a run of columns whose size is certain, and then over one whose size is not.
type stride struct {
	certain  int
	nullByte int
	nullMask uint8
	size     uint8
	// lengthMask cuts the length of a prefixed value out of a word. It is 0 for other values.
	lengthMask uint32
	maxBytes   uint32
}

func planStrides(columns []column) []stride {
	var strides []stride
	certain := 0
	for i, c := range columns {
		if !c.nullable && !c.prefixed && i < len(columns)-1 {
			certain += int(c.size)
			continue
		}
		s := stride{certain: certain, nullByte: i / 8, nullMask: 1 << (i % 8), size: c.size, maxBytes: c.maxBytes}
		if c.prefixed {
			s.lengthMask = uint32(littleEndian(1<<64-1, c.size))
		}
		strides, certain = append(strides, s), 0
	}
	return strides
}

func (d *Decoder) countRows(images []byte, imagesPerRow int) (rows int, err error) {
	for ; len(images) > 0; rows++ {
		for range imagesPerRow {
			size, err := d.imageSize(images)
			if err != nil {
				return 0, err
			}
			images = images[size:]
		}
	}
	return rows, nil
}

// imageSize measures the first of images, without decoding it.
func (d *Decoder) imageSize(images []byte) (uint64, error) {
	size, available := uint64(d.bitmapSize), uint64(len(images))
	for i := range d.strides {
		s := &d.strides[i]
		if size += uint64(s.certain); size > available {
			return 0, errCutShort
		}
		if images[s.nullByte]&s.nullMask != 0 {
			continue
		}
		if s.lengthMask != 0 {
			length := uint32(word(images[size:])) & s.lengthMask
			if length > s.maxBytes {
				return 0, errImpossible
			}
			size += uint64(length)
		}
		size += uint64(s.size)
	}
	if size > available {
		return 0, errCutShort
	}
	return size, nil
}
