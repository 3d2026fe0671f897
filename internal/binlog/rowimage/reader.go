package rowimage

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

var (
	errCutShort   = errors.New("the event is damaged: it ends too early")
	errImpossible = errors.New("the event is damaged: it holds a value that MySQL cannot store")
)

// reader consumes the fields of a header. After a read past the end, it is failed and gives zeros.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.rest, r.failed = nil, true
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// fixed reads a little-endian integer of up to eight bytes.
func (r *reader) fixed(size uint64) uint64 { return shortWord(r.take(size)) }

// packed reads one of MySQL's length-encoded integers.
func (r *reader) packed() uint64 {
	switch first := r.fixed(1); first {
	case 0xFC:
		return r.fixed(2)
	case 0xFD:
		return r.fixed(3)
	case 0xFE:
		return r.fixed(8)
	default:
		return first
	}
}

// counted reads a length-encoded string.
func (r *reader) counted() []byte { return r.take(r.packed()) }

// word returns the first eight bytes of b in little-endian order, with zeros for those it lacks.
// One wide load and a shift are much quicker than a branch per width.
func word(b []byte) uint64 {
	if len(b) >= 8 {
		return binary.LittleEndian.Uint64(b)
	}
	return shortWord(b)
}

func shortWord(b []byte) (w uint64) {
	for i, c := range b {
		w |= uint64(c) << (8 * i)
	}
	return w
}

// littleEndian reads the first size bytes of a word, for a size from 1 to 8.
func littleEndian(w uint64, size uint8) uint64 { return w << spareBits(size) >> spareBits(size) }

// signed is littleEndian for a number in two's complement.
func signed(w uint64, size uint8) int64 { return int64(w<<spareBits(size)) >> spareBits(size) }

// bigEndian reads the first size bytes of a word, for a size from 1 to 8.
func bigEndian(w uint64, size uint8) uint64 { return bits.ReverseBytes64(w) >> spareBits(size) }

func spareBits(size uint8) uint8 { return (64 - 8*size) & 63 }

func isSet(bitmap []byte, i int) bool { return bitmap[uint(i)/8]>>(uint(i)%8)&1 != 0 }

func bitmapSize(columns int) int { return (columns + 7) / 8 }
