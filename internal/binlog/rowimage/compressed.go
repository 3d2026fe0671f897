package rowimage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

// The first byte of a value in one of MariaDB's COMPRESSED columns is 0 if the rest is plain.
// Otherwise it has these fields, and the plain value's size follows.
const (
	methodMask  = 0xF0
	methodZlib  = 0x80
	bareDeflate = 0x08 // without zlib's header and checksum
	widthMask   = 0x07 // of that size, in bytes

	// maxValueSize is the limit of max_allowed_packet, and so of any value.
	maxValueSize = 1 << 30
)

// appendPlain appends a compressed column's value as an ordinary one's. Both have their length first.
// It is done before rows are decoded, so that they are weighed against memory at their true size.
func (c *column) appendPlain(dst, stored []byte) (grown []byte, ok bool) {
	prefix, value := stored[:c.size], stored[c.size:]
	dst = append(dst, prefix...)
	if len(value) == 0 || value[0] == 0 {
		grown = append(dst, value[min(1, len(value)):]...)
	} else if grown, ok = appendInflated(dst, value, uint64(min(c.maxBytes, maxValueSize))); !ok {
		return nil, false
	}
	var size [4]byte
	binary.LittleEndian.PutUint32(size[:], uint32(len(grown)-len(dst)))
	copy(grown[len(dst)-len(prefix):len(dst)], size[:])
	return grown, true
}

func appendInflated(dst, stored []byte, limit uint64) ([]byte, bool) {
	const zlibHeaderSize = 2
	header, r := stored[0], reader{rest: stored[1:]}
	width := header & widthMask
	size := bigEndian(word(r.take(uint64(width))), width)
	wrapped := header&bareDeflate == 0
	if wrapped {
		r.take(zlibHeaderSize)
	}
	if r.failed || header&methodMask != methodZlib || size > limit {
		return nil, false
	}
	f, _ := inflaters.Get().(*inflater)
	defer inflaters.Put(f)
	grown, ok := f.appendStream(dst, r.rest, int(size))
	if ok && wrapped {
		ok = len(r.rest) >= adler32.Size && binary.BigEndian.Uint32(r.rest[len(r.rest)-adler32.Size:]) == adler32.Checksum(grown[len(dst):])
	}
	return grown, ok
}

type inflater struct {
	source bytes.Reader
	stream reusableReader
}

type reusableReader interface {
	io.Reader
	flate.Resetter
}

var inflaters = sync.Pool{New: func() any {
	f := new(inflater)
	f.stream, _ = flate.NewReader(&f.source).(reusableReader)
	return f
}}

// appendStream inflates a stream of exactly size bytes. That is only a claim, so room is made as they come.
func (f *inflater) appendStream(dst, deflated []byte, size int) ([]byte, bool) {
	const firstStep = 64 << 10
	f.source.Reset(deflated)
	defer f.source.Reset(nil)
	err := f.stream.Reset(&f.source, nil)
	start, end := len(dst), len(dst)+size
	for err == nil && len(dst) <= end {
		if len(dst) == cap(dst) {
			dst = slices.Grow(dst, min(end+1-len(dst), max(firstStep, len(dst)-start)))
		}
		var n int
		n, err = f.stream.Read(dst[len(dst):min(cap(dst), end+1)])
		dst = dst[:len(dst)+n]
	}
	return dst, errors.Is(err, io.EOF) && len(dst) == end
}
